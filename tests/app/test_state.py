import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import spa_core as spa
from spa_core import CurveEdits, InputFile
from spa_core.synthetic import PICOFORCE
from spa_lab.analysis.analysis import analyse
from spa_lab.analysis.library import read_project
from spa_lab.demos.curves import DAY_CURVES, TITIN, opening_demos
from spa_lab.project.project import Project, ReadOptions
from tests.app.support import new_state, sawtooth_file


def test_of_many_slider_values_only_the_first_and_last_are_fitted():
    state, pool = new_state(sawtooth_file())
    seen = []
    state.param.watch(
        lambda event: seen.append((event.new.result.model.window_count, state.busy)), "analysis"
    )
    for windows in range(3, 12):
        state.set_settings(windows=windows)
    pool.finish()
    assert seen == [(3, True), (11, False)]


def test_a_result_for_another_curve_is_never_published():
    state, pool = new_state(sawtooth_file("a.csv"), sawtooth_file("b.csv", seed=1))
    seen = []
    state.param.watch(lambda event: seen.append(event.new.curve.trace.name), "analysis")
    state.set_settings(windows=4)
    state.select(state.library.curves[1].key)
    pool.finish()
    assert seen == ["b"]


def test_alpha_does_not_refit_and_windows_stop_at_the_most_possible():
    state, pool = new_state(sawtooth_file())
    model = state.analysis.result.model
    state.set_settings(alpha=0.01)
    pool.finish()
    assert state.analysis.result.model is model
    state.set_settings(windows=200)
    pool.finish()
    assert state.analysis.result.model.window_count == spa.max_windows(model.trace)


def test_a_drop_opens_its_best_curve_and_keeps_the_rest():
    state, pool = new_state(sawtooth_file("old.csv", seed=2))
    state.add_files(
        [InputFile("empty.csv", b""), sawtooth_file("miss.csv", attached=False), sawtooth_file()]
    )
    pool.finish()
    assert state.analysis.curve.trace.name == "saw"
    assert state.analysis.tooth_index > 0
    assert [curve.status for curve in state.library.curves] == ["miss", "sawtooth", "sawtooth"]
    assert ["empty.csv: the file is empty" in note.text for note in state.messages] == [True]


def test_drops_in_quick_succession_are_all_taken_in():
    state, pool = new_state()
    for seed in range(3):
        state.add_files([sawtooth_file(f"{seed}.csv", seed=seed)])
    pool.finish()
    assert [curve.trace.name for curve in state.library.curves] == ["2", "1", "0"]
    assert state.activity == ("", None)


def test_dropping_a_file_again_keeps_its_edits():
    state, pool = new_state(sawtooth_file())
    state.edit(state.analysis.curve.key, CurveEdits(contact=2.0))
    state.add_files([sawtooth_file()])
    pool.finish()
    assert [curve.edits.contact for curve in state.library.curves] == [2.0]


def test_a_later_drop_completes_an_md_run():
    positions, forces, _ = opening_demos()[-3].upload.files
    state, pool = new_state(positions)
    assert state.library.curves == []
    state.add_files([forces])
    pool.finish()
    assert len(state.project.uploads) == 1
    assert state.analysis.result.model.trace.kind == "smd"


def test_a_missing_constant_is_asked_for():
    state, pool = new_state(sawtooth_file(constants=False))
    assert (state.entry.error.names, state.analysis) == (("spring_constant",), None)
    state.set_options({state.entry.upload.key: ReadOptions(spring_constant=48.0)})
    assert state.busy
    pool.finish()
    assert state.analysis.result.model.trace.spring_constant == 48.0


@pytest.mark.parametrize("time_range", [(0.1, 0.1005), (50.0, 60.0)])
def test_a_range_too_short_gets_a_remedy_and_no_result(time_range):
    state, pool = new_state(sawtooth_file())
    state.select(time_range=time_range)
    pool.finish()
    assert state.analysis.result is None
    assert "Select a longer range" in state.analysis.problem


def test_a_fault_in_the_engine_replaces_the_old_result(monkeypatch):
    state, pool = new_state(sawtooth_file())
    monkeypatch.setattr(spa, "q_test", lambda *args, **options: 1 / 0)
    state.set_settings(windows=3)
    pool.finish()
    assert (state.analysis.result, state.busy) == (None, False)
    assert "ZeroDivisionError" in state.analysis.problem


def test_removing_the_open_curve_opens_another_and_at_last_none():
    state, pool = new_state(sawtooth_file("a.csv"), sawtooth_file("b.csv", seed=1))
    state.remove([state.analysis.curve.key])
    pool.finish()
    assert state.analysis.curve.trace.name == "b"
    state.remove([state.analysis.curve.key])
    pool.finish()
    assert (state.analysis, state.project.uploads) == (None, ())


def test_a_project_survives_json_and_replays_without_the_page():
    state, pool = new_state(sawtooth_file(header=False))
    roles = [("time", "s"), ("stage", "nm"), ("force", "pN")]
    columns = {role: {"column": i, "unit": unit} for i, (role, unit) in enumerate(roles)}
    state.set_options({state.entry.upload.key: ReadOptions(spring_constant=50, columns=columns)})
    pool.finish()
    curve = state.analysis.curve
    start, end = curve.teeth[2].time_range
    state.edit(curve.key, CurveEdits(force_offset=5).remove_tooth(curve.teeth[0].time_range))
    state.select(time_range=(start + 0.01, end))
    state.set_settings(windows=4, noise="tsrv", seed=7)
    pool.finish()

    description, contents = state.project.to_json()
    project = Project.from_json(json.loads(json.dumps(description)), contents)
    assert project == state.project
    curve = read_project(project).curve(project.selection.curve)
    replayed = analyse(curve, project.selection, project.settings)
    assert replayed.result.model.windows.equals(state.analysis.result.model.windows)
    reopened, pool = new_state()
    reopened.project = project
    pool.finish()
    assert reopened.analysis.result.model.windows.equals(replayed.result.model.windows)


def test_edits_outlive_a_new_temperature_but_not_a_new_clock():
    state, _ = new_state(sawtooth_file())
    state.edit(state.analysis.curve.key, CurveEdits(added=((0.1, 0.2),)))
    key, warm = state.entry.upload.key, ReadOptions(temperature=310)
    assert state.project.with_options({key: warm}).edits == state.project.edits
    assert state.project.with_options({key: replace(warm, speed=100)}).edits == {}


def test_the_page_opens_on_a_good_tooth_of_a_day_with_misses():
    state, pool = new_state()
    state.add_entries(opening_demos)
    pool.finish()
    day, analysis = state.library.curves[:DAY_CURVES], state.analysis
    assert Counter(curve.status for curve in day) == {"sawtooth": 8, "miss": 4}
    assert analysis.curve is day[0]
    assert day[0].teeth[analysis.tooth_index].kind == "unfolding"
    x = np.linspace(*analysis.result.model.extension_range)[5:-5]
    truth = PICOFORCE.force(x, tooth=analysis.tooth_index)
    assert analysis.result.model.force(x) == pytest.approx(truth, abs=20)


def test_the_titin_demo_recovers_its_own_truth():
    state, pool = new_state()
    state.add_entries(lambda: opening_demos()[DAY_CURVES:])
    pool.finish()
    model = state.analysis.result.model
    x = np.linspace(*model.extension_range)[5:-5]
    assert model.force(x) == pytest.approx(TITIN.force(x, tooth=state.analysis.tooth_index), abs=5)
    assert model.diffusion(x).mean() == pytest.approx(TITIN.diffusion, rel=0.15)
    assert [curve.trace.kind for curve in state.library.curves] == ["afm", "smd", "smd", "smd"]


def test_a_drop_is_listed_in_counting_order():
    state, _ = new_state(*(InputFile(name, b"") for name in ("c.10", "C.9", "b.100")))
    assert [upload.name for upload in state.project.uploads] == ["b.100", "C.9", "c.10"]


def test_a_drop_opens_a_curve_that_screening_accepts():
    odd = sawtooth_file("0.csv", seed=9, increment=60.0)
    state, _ = new_state(odd, *(sawtooth_file(f"{seed}.csv", seed=seed) for seed in (1, 2, 3)))
    assert state.library.curves[0].status == "sawtooth"
    assert state.analysis.curve in state.library.curves[1:]
