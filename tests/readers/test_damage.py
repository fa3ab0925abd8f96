"""A damaged file gives a sound trace or an InputError, and nothing else."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spa_core as spa
from tests.readers import samples

KINDS = [*samples.AFM, *samples.MD]
# Half of the damage falls on the start, where the headers are.
PLACES = st.floats(0, 1, exclude_max=True) | st.floats(0, 0.05)


@cache
def intact(kind):
    return spa.read(samples.files(kind))[0]


def read_damaged(kind, damage):
    first, *others = samples.files(kind)
    try:
        traces = spa.read([spa.InputFile(first.name, damage(first.data)), *others])
    except spa.InputError:
        return []
    for trace in traces:
        assert np.isfinite(trace.force).all()
        assert np.count_nonzero(np.diff(trace.force) == 0) < 40, "filled with a constant"
    return traces


@pytest.mark.parametrize("kind", KINDS)
@given(place=PLACES)
def test_truncation(kind, place):
    for trace in read_damaged(kind, lambda data: data[: int(place * len(data))]):
        # What is left is the start of the same pull; only its zero may have moved.
        steps, whole = np.diff(trace.force), np.diff(intact(kind).force)
        np.testing.assert_allclose(steps, whole[: steps.size], atol=1)


@pytest.mark.parametrize("kind", KINDS)
@given(
    changes=st.lists(st.tuples(PLACES, st.binary(min_size=1, max_size=4)), min_size=1, max_size=3)
)
def test_corruption(kind, changes):
    def corrupt(data):
        for place, junk in changes:
            at = int(place * len(data))
            data = data[:at] + junk + data[at + len(junk) :]
        return data

    read_damaged(kind, corrupt)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("kept", [0.5, 0.8, 0.95])
def test_an_interrupted_copy_that_left_zeros(kind, kept):
    zeroed = read_damaged(kind, lambda data: data[: int(kept * len(data))].ljust(len(data), b"\0"))
    assert not zeroed
