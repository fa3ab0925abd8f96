"""Correcting a file's constants on the page."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spa_core as spa
from spa_lab.analysis.answers import column_question
from spa_lab.content.readouts import curve_readouts
from spa_lab.project.project import ReadOptions, Selection
from spa_lab.ui.widgets import typed_number
from spa_lab.views.calibration import Calibration
from tests.app.support import new_state, sawtooth_file
from tests.readers import samples
from tests.readers.test_trap_tables import RUN, table

JPK = spa.InputFile("a.jpk-force", samples.jpk())
SHIFT = spa.CurveEdits(force_offset=20, tilt=0.1, contact=1.5)


def page_with(file):
    state, pool = new_state(file)
    state.edit(state.analysis.curve.key, SHIFT)
    pool.finish()
    section = Calibration(state)

    def apply(**typed):
        for name, text in typed.items():
            section._fields[name].value = text
        section._apply.clicks += 1
        pool.finish()

    return state, pool, apply


def test_a_baseline_shift_follows_the_force():
    state, pool, apply = page_with(JPK)
    apply(spring_constant="62,5")
    assert state.analysis.curve.edits == replace(SHIFT, force_offset=25, tilt=0.125)
    apply(sensitivity="80")
    assert state.analysis.curve.edits.force_offset == pytest.approx(50)
    state.set_options({state.entry.upload.key: ReadOptions()})
    pool.finish()
    assert state.analysis.curve.edits.force_offset == pytest.approx(20)


def test_a_force_column_keeps_its_shift_and_the_page_says_so():
    state, _, apply = page_with(sawtooth_file())
    apply(spring_constant="60")
    assert state.analysis.curve.edits == SHIFT
    assert "does not rescale" in state.messages[0].text


def test_only_a_typed_temperature_is_no_longer_assumed():
    state, _, apply = page_with(JPK)
    apply(spring_constant="55")
    assert state.analysis.curve.trace.source.assumed == {"temperature"}
    apply(temperature="25")
    assert "°C" in state.messages[0].text
    assert state.entry.curves
    apply(temperature="298")
    assert not state.analysis.curve.trace.source.assumed


def test_a_spring_constant_in_newtons_per_metre_is_asked_again_and_loses_no_edit():
    state, pool, apply = page_with(JPK)
    apply(spring_constant="0.1")
    assert "Was 100 pN/nm meant" in str(state.entry.error)
    state.set_options({state.entry.upload.key: ReadOptions(spring_constant=100.0)})
    pool.finish()
    assert state.analysis.curve.edits.force_offset == pytest.approx(40)


def test_the_page_reports_a_curve_that_was_left_out():
    with pytest.warns(UserWarning, match="could not be read"):
        state, _ = new_state(spa.InputFile("map.jpk-force-map", samples.jpk_map()))
    assert len(state.library.curves) == 2
    assert "map #2" in state.messages[0].text


@given(st.integers(-(10**7), 10**7), st.sampled_from([0, 1, 2, 4]))
def test_a_decimal_comma_is_a_decimal_point(whole, decimals):
    text = f"{whole / 10**decimals:.{decimals}f}"
    assert typed_number(text.replace(".", ","), "x") == typed_number(text, "x") == float(text)


@pytest.mark.parametrize("text", ["2,500", "1,234.5", "1,2,3", "nan", "inf", "5 pN"])
def test_what_is_not_one_clear_number_is_refused(text):
    with pytest.raises(spa.InputError, match="Shift"):
        typed_number(text, "Shift")


def test_a_tweezers_table_takes_its_stiffness_and_its_clock_afterwards():
    state, pool = new_state(table("Force (pN),Distance (nm)", RUN.force, RUN.extension))
    state.project = replace(state.project, selection=Selection(curve=state.library.curves[0].key))
    pool.finish()
    section = Calibration(state)
    shown = curve_readouts(trace := state.entry.curves[0].trace, spa.units_for(trace))
    assert [readout.value for readout in shown[::2]] == ["none known", "not known"]
    assert column_question(state.entry).suggestion["extension"]["column"] == "Distance (nm)"
    for name, text in (("spring_constant", "0.15"), ("sample_rate", "1000")):
        assert section._fields[name].visible
        assert not section._fields[name].disabled
        section._fields[name].value = text
    section._apply.clicks += 1
    pool.finish()
    speeds = [curve.trace[20:-20].speed for curve in state.entry.curves]
    assert speeds == pytest.approx([100, -100] * 3, rel=1e-3)
