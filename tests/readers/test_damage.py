"""A damaged file gives a sound trace or an InputError, and nothing else."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spa_core as spa
from spa_core.readers.tables import hdf5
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


def examples(kind):
    """Each HDF5 file costs the start of a process."""
    return settings(max_examples=6 if kind == "hdf5" else 30)


@pytest.mark.parametrize("kind", KINDS)
def test_truncation(kind):
    @examples(kind)
    @given(PLACES)
    def check(place):
        for trace in read_damaged(kind, lambda data: data[: int(place * len(data))]):
            # What is left is the start of the same pull; only its zero may have moved.
            steps, whole = np.diff(trace.force), np.diff(intact(kind).force)
            np.testing.assert_allclose(steps, whole[: steps.size], atol=1)

    check()


@pytest.mark.parametrize("kind", KINDS)
def test_corruption(kind):
    @examples(kind)
    @given(st.lists(st.tuples(PLACES, st.binary(min_size=1, max_size=4)), min_size=1, max_size=3))
    def check(changes):
        def corrupt(data):
            for place, junk in changes:
                at = int(place * len(data))
                data = data[:at] + junk + data[at + len(junk) :]
            return data

        read_damaged(kind, corrupt)

    check()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("kept", [0.5, 0.8, 0.95])
def test_an_interrupted_copy_that_left_zeros(kind, kept):
    zeroed = read_damaged(kind, lambda data: data[: int(kept * len(data))].ljust(len(data), b"\0"))
    assert not zeroed


@pytest.mark.parametrize(
    ("landmark", "offset", "value"),
    [(b"GCOL", 24, 0), (b"units\0", 9, 255)],
    ids=["endless heap", "impossible string type"],
)
def test_hdf5_damage_that_hangs_or_crashes_its_library(monkeypatch, landmark, offset, value):
    monkeypatch.setattr(hdf5, "_PATIENCE", 0.5)
    data = bytearray(samples.hdf5())
    data[data.index(landmark) + offset] = value
    with pytest.raises(spa.InputError, match="damaged") as refusal:
        spa.read(samples.upload(bytes(data)))
    assert refusal.value.__cause__.returncode != 0
