"""The compiled parser against Python's `float`, and its hand-over to the general one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import spa_core as spa
from spa_core.readers.tables import rows
from spa_core.readers.tables.plain_numbers import parse_plain
from tests.readers.samples import clean_text, retract, upload


def parsed(text, width, separator=","):
    columns = np.full((width, text.count("\n") + 1), np.nan)
    accepted = parse_plain(memoryview(text.encode()), separator, ".", columns, 0)
    return columns if accepted else None


@given(
    value=st.floats(1e-4, 1e9) | st.floats(-1e9, -1e-4),
    style=st.sampled_from(["{!r}", "{:.18e}", "{:+.6E}", "{:14.5f}", "{:.0f}", "{:g}"]),
    separator=st.sampled_from(",;\t "),
)
def test_numbers_agree_with_python(value, style, separator):
    cell = style.format(value)
    columns = parsed(f"{cell}{separator}{cell}\r", 2, separator)
    assert_allclose(columns, float(cell), rtol=5e-16)


@given(st.text("0123456789.eE+- ,x", min_size=1, max_size=9))
def test_only_numbers_are_accepted(line):
    if (columns := parsed(line, 1)) is not None:
        assert_allclose(columns, float(line.rstrip(", ")), rtol=5e-16)


@pytest.mark.parametrize(
    "line", ["1", "1,", ",2", "1,2,3", "1,2e", "1,-", "1,2e999", "1," + "9" * 20]
)
def test_a_flawed_line_is_declined(line):
    assert parsed(line, 2) is None


def test_a_label_is_no_number_and_a_line_of_labels_no_row():
    assert_array_equal(parsed("way out,1,Z\r\nend,2,x", 3).T, [[np.nan, n, np.nan] for n in (1, 2)])
    for line in ("a,b,c", "1,a", "1,2,a,4", "1,2,a\0", '1,a"b,2'):
        assert parsed(line, 3) is None


def test_blocks_of_both_parsers_keep_their_rows_and_lines(monkeypatch, unzeroed):
    monkeypatch.setattr(rows, "_BLOCK_BYTES", 2000)
    lines = clean_text().splitlines()
    (clean,) = spa.read(upload(clean_text()))
    assert_allclose(clean.force, retract()[2], atol=1e-5)
    lines[300:300] = ["", "# 5 µm further", "paused"]
    (trace,) = spa.read(upload("\n".join(lines), encoding="cp1252"))
    assert_array_equal(trace.time, clean.time)
    for flaw, cause in (("0.1,NaN,3", "not a number"), ("0.1,\0\0,3", "zero bytes")):
        lines[1299] = flaw
        with pytest.raises(spa.InputError, match=rf"line 1300 .*{cause}"):
            spa.read(upload("\n".join(lines)))
