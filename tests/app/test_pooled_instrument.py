"""The page measures one instrument from all of the user's curves, with no click."""

import random
from dataclasses import replace
from functools import cache

import pytest

import spa_core as spa
from spa_core import CurveEdits
from spa_lab.analysis import measurement
from spa_lab.analysis.analysis import analyse
from spa_lab.analysis.library import UNCUT, Library, read_project, read_upload
from spa_lab.content.fit_results import FitResults
from spa_lab.content.tables.summary import summary_row
from spa_lab.demos.curves import DAY_CURVES, opening_demos, simulated_day
from spa_lab.project.project import Project, ReadOptions, Selection, Settings, Upload
from spa_lab.session.footprint import blocks_of
from tests.app.support import new_state


@cache
def day():
    return [upload.files[0] for upload in simulated_day()[:6]]


def counts(library):
    return [len(curve.trace.instrument.motions) for curve in library.curves]


def row_of(library, name):
    curve = next(curve for curve in library.curves if curve.trace.name.endswith(name))
    return repr(summary_row(FitResults(analysis=analyse(curve, Selection(), Settings()))))


def test_every_curve_gets_the_instrument_of_all_and_it_is_measured_once(monkeypatch):
    calls, together = [], measurement.measure_together
    monkeypatch.setattr(measurement, "measure_together", lambda m: calls.append(1) or together(m))
    monkeypatch.setattr("spa_lab.analysis.library._TURN", 0)
    state, pool = new_state()
    final = []

    def watch(*events):
        if state.analysis and not state.busy:
            final.append(len(state.analysis.result.model.instrument.motions))

    state.param.watch(watch, ["analysis", "busy"])
    state.add_files(day())
    pool.finish()
    assert (counts(state.library), calls, set(final)) == ([6] * 6, [1], {6})
    expected = spa.measure_instrument(spa.read(day()))
    assert state.analysis.result.model.instrument.diffusion == expected.diffusion
    state.edit(state.analysis.curve.key, CurveEdits(contact=1.0))
    pool.finish()
    assert (calls, set(final), state.activity) == ([1], {6}, ("", None))


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_drops_changes_no_digit(seed):
    files = random.Random(seed).sample(day(), len(day()))
    state, pool = new_state()
    for part in (files[:1], files[1:4], files[4:]):
        state.add_files(part)
        for _ in range(seed * 2):
            if pool.waiting:
                pool.step()
    pool.finish()
    at_once = read_project(Project(uploads=tuple(Upload.of((file,)) for file in day())))
    assert row_of(state.library, "03") == row_of(at_once, "03")


def test_many_files_are_cut_once_and_end_as_few_do(monkeypatch):
    few, _ = new_state(*day())
    monkeypatch.setattr("spa_lab.analysis.library._MANY", 2)
    monkeypatch.setattr("spa_lab.analysis.library._TURN", 1e9)
    state, pool = new_state()
    state.add_files(day())
    while not state.analysis:
        pool.step()
    assert state.analysis.result
    assert state.analysis.curve.key == few.library.curves[0].key
    assert [curve.status for curve in state.library.curves].count(UNCUT) == 3
    pool.finish()
    assert state.project.selection == few.project.selection
    for name in ("01", "04", "06"):
        assert row_of(state.library, name) == row_of(few.library, name)


def test_a_curve_that_waits_for_the_instrument_is_cut_when_it_is_opened():
    uploads = tuple(Upload.of((file,)) for file in day())
    library = Library().with_entries([read_upload(u, {}, cut=False) for u in uploads])
    project = Project(uploads=uploads, selection=Selection(curve=library.curves[3].key))
    assert {curve.status for curve in library.curves} == {UNCUT}
    ((curve,),) = (entry.curves for entry in library.read_some(project))
    assert (curve.key, curve.status) == (project.selection.curve, "sawtooth")
    assert row_of(library.pooled(), "04") == row_of(read_project(project), "04")


def test_removing_or_recalibrating_a_curve_measures_again():
    state, pool = new_state(*day())
    keys = [upload.key for upload in state.project.uploads]
    state.remove(keys[-1:])
    assert state.busy
    pool.finish()
    assert counts(state.library) == [5] * 5
    state.set_options({keys[-2]: ReadOptions(spring_constant=70.0)})
    pool.finish()
    assert counts(state.library) == [4, 4, 4, 4, 1]
    assert row_of(state.library, "01") == row_of(read_project(state.project), "01")


def test_demos_are_never_pooled_with_the_users_curves():
    state, pool = new_state()
    state.add_entries(opening_demos)
    state.add_files([replace(file, name=f"my {file.name}") for file in day()[:2]])
    pool.finish()
    afm = Library({k: e for k, e in state.library.entries.items() if e.free_parts})
    assert counts(afm) == [2, 2, *[DAY_CURVES] * DAY_CURVES, 1]
    assert list(state.library.entries.values())[2:] == list(opening_demos())


def test_a_fault_in_pooling_is_told_and_loses_nothing(monkeypatch):
    monkeypatch.setattr(measurement, "measure_together", lambda motions: 1 / 0)
    state, _ = new_state(*day()[:2])
    assert (counts(state.library), state.busy) == ([1, 1], False)
    assert "each uses its own baseline" in state.messages[0].text


def test_pooling_takes_no_more_memory_than_was_allowed_at_reading():
    uploads = [Upload.of((file,)) for file in day()]
    read = Library({upload.key: read_upload(upload, {}) for upload in uploads})
    before = sum(blocks_of(uploads, read.entries.values()).values())
    after = sum(blocks_of(uploads, read.pooled().entries.values()).values())
    assert 0.9 * before < after <= 1.01 * before
