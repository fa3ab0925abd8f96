import io

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spa_core as spa
from spa_core.kinetics import holds_ruptures
from tests.app.support import sawtooth_file

FORCES, RATES = [35.25, 47.5, 136.75, 46.125], [80.5, 910.25, 8500.5, 90.75]


def saved(heading, separator=",", decimal=".", scale=1.0, above=""):
    rows = (f"{f / scale}{separator}{r / scale}" for f, r in zip(FORCES, RATES, strict=True))
    text = "\n".join(rows).replace(".", decimal)
    return spa.InputFile("bonds.csv", f"{above}{separator.join(heading)}\n{text}\n".encode())


@given(
    heading=st.sampled_from(
        [
            ("force_{}", "loading_rate_{}_per_s"),
            ("Rupture force ({})", "Loading rate ({}/s)"),
            ("F [{}]", "r [{} s^-1]"),
            ("UNBINDING FORCE IN {}", "LR ({}/sec)"),
        ]
    ),
    unit=st.sampled_from([("pN", 1.0), ("nN", 1e3), ("N", 1e12)]),
    marks=st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ",")]),
    above=st.sampled_from(["", "Biotin, second day\n\n"]),
)
def test_a_table_as_people_save_it(heading, unit, marks, above):
    file = saved([name.format(unit[0]) for name in heading], *marks, unit[1], above)
    table = spa.read_ruptures(file)
    assert holds_ruptures(file)
    assert np.allclose([table.forces, table.loading_rates], [FORCES, RATES])
    assert table.source.assumed == {"temperature"}


def test_a_temperature_above_the_table_or_from_the_user():
    file = saved(["force (pN)", "loading rate (pN/s)"], above="Temperature: 37 °C\n")
    assert spa.read_ruptures(file).temperature == pytest.approx(310.15)
    assert spa.read_ruptures(file, temperature=280).temperature == pytest.approx(280)


def test_optional_columns_may_be_left_empty():
    file = saved(["force (pN)", "loading rate (pN/s)", "speed (nm/s)", "temperature (K)"])
    table = spa.read_ruptures(file)
    assert (list(table.forces), table.speeds, table.source.assumed) == (
        FORCES,
        None,
        {"temperature"},
    )


def test_a_workbook():
    book, data = openpyxl.Workbook(), io.BytesIO()
    sheet = book.create_sheet("ruptures")
    for row in [("Loading rate (pN/s)", "Force (pN)"), *zip(RATES, FORCES, strict=True)]:
        sheet.append(row)
    book.save(data)
    file = spa.InputFile("bonds.xlsx", data.getvalue())
    assert holds_ruptures(file)
    assert list(spa.read_ruptures(file).forces) == FORCES


@pytest.mark.parametrize(
    ("heading", "cause"),
    [
        (["force", "loading rate (pN/s)"], '"force" has no unit'),
        (["force (pN)", "ln loading rate (pN/s)"], "no column is headed as the loading rate"),
        (["force (pN)", "peak force (pN)"], "may be the force"),
    ],
)
def test_an_unclear_heading_is_refused(heading, cause):
    with pytest.raises(spa.InputError, match=cause):
        spa.read_ruptures(saved(heading))


def test_a_bad_row_is_named():
    data = saved(["force (pN)", "loading rate (pN/s)"]).data.replace(b"47.5", b"-47.5")
    with pytest.raises(spa.InputError, match="line 3 the force"):
        spa.read_ruptures(spa.InputFile("bonds.csv", data))


@pytest.mark.parametrize("rates", [[1.0, 2.0], [1.0, np.nan, 2.0], "fast", None])
def test_bad_arrays_are_refused(rates):
    with pytest.raises(spa.InputError, match="loading rates"):
        spa.RuptureTable(forces=[1.0, 2.0, 3.0], loading_rates=rates)


def test_a_curve_is_no_table_of_ruptures():
    assert not holds_ruptures(sawtooth_file(domains=1))
