"""Headings, constants and mappings in the words that labs use."""

import io

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spa_core as spa
from spa_core.readers.core.constants import stated_constants
from spa_core.readers.tables.headings import parse_heading
from spa_core.synthetic import Sawtooth
from tests.readers.samples import RATE, K, clean_text, retract, rows, table, upload

pytestmark = pytest.mark.usefixtures("unzeroed")


def assert_is_the_retract(file, **keywords):
    (trace,) = spa.read(file, **{"spring_constant": K} | keywords)
    assert trace.sample_rate == pytest.approx(RATE)
    assert_allclose(trace.stage, retract()[1], atol=1e-5)
    assert_allclose(trace.force, retract()[2], atol=1e-4)


@pytest.mark.parametrize(
    ("heading", "role", "unit"),
    [
        ("TimeMs", "time", "ms"),
        ("Time (10^-3 s)", "time", "ms"),
        ("Time (0.1 ms)", "time", None),
        ("Time x 10^3 (s)", "time", None),
        ("Loading rate (pN/min)", None, "pN/min"),
        ("Z piezo [µm]", "stage", "µm"),
        ("Height (measured & smoothed) (m)", "stage", "m"),
        ("Extension x (nm)", "extension", "nm"),
        ("Force (x10^-12 N)", "force", "pN"),
        ("Force [1e-9 N]", "force", "nN"),
        ("Force (1e-10 N)", "force", None),
        ("Force (100 pN)", "force", None),
        ("force (kJ mol^-1 nm^-1)", "force", "kJ/mol/nm"),
        ("force (kJ/(mol·nm))", "force", "kJ/mol/nm"),
        ("vDeflection", "deflection", None),
    ],
)
def test_a_heading(heading, role, unit):
    assert (parse_heading(heading).role, parse_heading(heading).unit) == (role, unit)


def test_the_only_column_in_newtons_is_the_force_unless_it_says_otherwise():
    assert_is_the_retract(table("Zeit (s),Piezo (nm),Kraft (pN)", *retract()))
    with pytest.raises(spa.MappingNeeded):
        spa.read(table("t (s),Piezo (nm),Lateral force (pN)", *retract()), spring_constant=K)


@pytest.mark.parametrize(
    ("line", "name", "value"),
    [
        ("k = .05 N/m", "spring_constant", 50),
        ("k = 50 ± 2 pN/nm", "spring_constant", 50),
        ("Cantilever stiffness: 0.05 N m^-1 (thermal)", "spring_constant", 50),
        ('# {"k_pN_per_nm": 50}', "spring_constant", 50),
        ("k (pN/nm) = 5 000", "spring_constant", None),
        ("k (N/m) = 5 x 10^-2", "spring_constant", None),
        ("k=50pN/nm, T=310K", "temperature", 310),
        ("Temperature: 37 degC", "temperature", 310.15),
        ("Temperature: 37 ºC", "temperature", 310.15),
        ("temperature = 310", "temperature", 310),
        ("temperature = 37", "temperature", None),
        ("t = 310", "temperature", None),
    ],
)
def test_a_constant(line, name, value):
    assert getattr(stated_constants(line), name) == pytest.approx(value)


def test_constants_in_columns_of_their_own():
    steady = (np.full(retract()[0].size, value) for value in (K, 310))
    (trace,) = spa.read(table("t_s,z_nm,f_pN,k_pN_per_nm,temperature_K", *retract(), *steady))
    assert (trace.spring_constant, trace.temperature) == pytest.approx((K, 310))


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("a (s),z (nm),b (pN)", {"time": 0, "stage": "z", "force": -1}),
        ("a,b,c", {"Time": (0, "s"), "Stage": ("b", "nm"), "Force": [2, "pN"]}),
        ("a,b,c", {"time_s": 0, "stage_nm": 1, "force_pN": 2}),
        ("", ["time_s", "stage_nm", "force_pN"]),
    ],
)
def test_short_ways_to_give_a_mapping(header, columns):
    assert_is_the_retract(table(header, *retract()), columns=columns)


def test_a_rate_stands_in_for_the_unit_of_even_times_only():
    time, stage, force = retract()
    assert_is_the_retract(table("time,z_nm,f_pN", time * 1e3, stage, force), sample_rate=RATE)
    with pytest.raises(spa.MappingNeeded, match="no unit"):
        assert_is_the_retract(table("time,z_nm,f_pN", time**2, stage, force), sample_rate=RATE)


def test_labels_notes_and_row_numbers_beside_the_columns():
    header, lines = "Time (s),Z (nm),Force (pN)", rows(*retract()).splitlines()
    labelled = [f"name,{header}", *(f"curve #1,{line}" for line in lines)]
    padded = [f"{header},,,", f"{lines[0]},,mean,12.5", *(f"{line},,," for line in lines[1:])]
    from_r = [header, *(f'"{index + 1}",{line}' for index, line in enumerate(lines))]
    for text in (labelled, padded, from_r):
        assert_is_the_retract(upload("\n".join(text) + "\n"))


@pytest.mark.parametrize(("length", "force"), [(1e-9, 1e-12), (1, 1e3)])
def test_numbers_that_belie_their_units_are_asked_about(length, force):
    file = table("t_s,z_nm,f_pN", retract()[0], retract()[1] * length, retract()[2] * force)
    with pytest.raises(spa.MappingNeeded, match="not credible"):
        spa.read(file, spring_constant=K)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("lead", [5, 60, 200])
def test_ruptures_tell_the_sign_of_a_curve_without_its_contact(sign, lead):
    for seed in range(6):
        truth = Sawtooth(domains=4).simulate(seed)
        part, stream = slice(truth.ruptures[0] - lead, None), io.BytesIO()
        force = truth.force[part]
        np.savez(stream, t_s=truth.time[part], z_nm=truth.stage[part], f_pN=sign * force)
        (trace,) = spa.read(upload(stream.getvalue()), spring_constant=K)
        assert_allclose(trace.force, force, atol=1e-6)


def test_slips_in_the_call_are_explained():
    for path in (None, b"1,2", io.BytesIO(b"1,2")):
        with pytest.raises(spa.InputError, match="InputFile"):
            spa.read(path)
    with pytest.raises(spa.InputError, match=r"25 °C is 298\.15 K"):
        spa.read(upload(clean_text()), temperature=25)
    with pytest.raises(spa.MissingValue, match=r"^day 2/pull\.csv: "):
        spa.read(upload("z_nm,f_pN\n" + rows(*retract()[1:]), "day 2/pull.csv"))
