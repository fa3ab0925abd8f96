"""Rows of text as numbers, against Python's `float`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import spa_core as spa
from spa_core.readers.tables import rows
from spa_core.readers.tables.cells import Layout
from tests.readers.samples import clean_text, retract, upload


def parsed(text, width, separator=","):
    return rows.parse_rows("a", text.encode(), Layout(width=width, separator=separator)).columns


@given(
    value=st.floats(1e-18, 1e9) | st.floats(-1e9, -1e-18),
    style=st.sampled_from(["{!r}", "{:.18e}", "{:+.6E}", "{:14.5f}", "{:.24f}", "{:.0f}", "{:g}"]),
    separator=st.sampled_from(",;\t "),
)
def test_numbers_agree_with_python(value, style, separator):
    cell = style.format(value)
    columns = parsed(f"{cell}{separator}{cell}\r", 2, separator)
    assert_allclose(columns, np.full((2, 1), float(cell)), rtol=1e-15)


@pytest.mark.parametrize("line", ["1", "1,", ",2", "1,2,3", "1,2e", "1,-", "1,2e999"])
def test_a_flawed_line_is_no_whole_row(line):
    assert not np.isfinite(parsed(line, 2)).all()


def test_a_label_is_no_number_and_a_line_of_labels_no_row():
    columns = parsed("way out,1,Z\r\na,b,c\nend,2,x", 3)
    assert_array_equal(columns.T, [[np.nan, n, np.nan] for n in (1, 2)])


def test_blocks_keep_their_rows_and_lines(monkeypatch, unzeroed):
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
