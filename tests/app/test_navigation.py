"""Demos, links, arrow keys and results that fill in, without a browser."""

from dataclasses import replace
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spa_core as spa
from spa_core import CurveEdits
from spa_core.checks.planner import Setup
from spa_core.synthetic import CASES
from spa_lab.analysis.members import make_membership, with_included, with_label
from spa_lab.demos.experiment_sliders import CANTILEVERS, SLIDERS, cantilever_of
from spa_lab.demos.lessons import DEMOS, simulated_pull
from spa_lab.project.project import ReadOptions, Settings, upload_key
from spa_lab.session import jobs
from spa_lab.session.demo_changes import Changes
from spa_lab.session.links import NAMES, Link
from spa_lab.session.navigation import Navigator, step_curve, step_tooth
from spa_lab.views.population.page import choose, set_pooling
from tests.app.support import new_state, sawtooth_file

TABS = ("Fit", "Check", "Population", "Simulate")


def opened(name, /, **query):
    state, pool = new_state()
    navigator = Navigator(state)
    navigator.open_query({"demo": name, **query}, TABS)
    pool.finish()
    return state, pool, navigator


@pytest.mark.parametrize("name", DEMOS)
def test_every_demo_opens_with_its_guide_and_the_plainest_link(name):
    state, _, navigator = opened(name)
    assert (state.messages, state.tab) == ((), DEMOS[name].tab)
    assert (navigator.query, navigator.guide) == ({"demo": name}, DEMOS[name].text)
    assert name == "virtual" or state.analysis.result


def test_smoothing_misses_the_barrier_and_the_test_finds_it():
    result = opened("transition")[0].analysis.result
    (found,) = result.assessment.transitions
    assert found.extension == pytest.approx(42, abs=0.4)
    x = np.linspace(41, 43, 50)
    # The barrier is 60 pN high.
    assert np.abs(result.model.force(x) - CASES["A"].force(x)).max() < 6


def test_ignoring_noise_more_than_doubles_the_stated_truth():
    model = opened("noise")[0].analysis.result.model
    truth = np.exp(np.log(CASES["A"].diffusion_at(model.smoothed_extension)).mean())
    assert truth == pytest.approx(430, abs=15)
    assert model.mean_diffusion()[0] > 2 * truth


def test_a_kept_pull_is_the_simulated_one():
    experiment = Setup(cutoff=0.2, speed=400.0).experiment()
    (entry,) = simulated_pull("kept", experiment, 3)
    np.testing.assert_allclose(entry.curves[0].trace.force, experiment.simulate(3).force, atol=1e-3)


@pytest.mark.parametrize("name", CANTILEVERS)
def test_a_preset_lies_on_the_sliders_steps(name):
    assert all(value in SLIDERS[control].steps for control, value in CANTILEVERS[name].items())
    assert cantilever_of(Setup(speed=400.0, **CANTILEVERS[name])) == name


def test_a_link_brings_back_the_tooth_and_the_settings():
    state, pool, navigator = opened("titin")
    step_tooth(state, 1)
    state.set_settings(windows=7, noise="tsrv", alpha=0.01)
    state.param.update(tab="Check", section="Stride")
    pool.finish()
    again, _, _ = opened("titin", **navigator.query)
    assert again.project == state.project
    assert (again.tab, again.section) == ("Check", "Stride")
    assert again.analysis.tooth_index == state.analysis.tooth_index


def worked_on(name):
    """A demo in which something of every kind has been changed."""
    state, pool, navigator = opened(name)
    curves = state.library.curves
    state.remove([curves[1].key])
    state.set_options({upload_key(curves[2].key): ReadOptions(temperature=299.0)})
    state.edit(curves[0].key, CurveEdits(force_offset=1.5))
    pool.finish()
    pulls = make_membership(state.project, state.library).included
    set_pooling(
        state, with_label(with_included(state.project.pooling, pulls[-3:], False), pulls[:1], "é")
    )
    choose(state, work_share=0.5, group_by="label", passage_force=20.0)
    state.set_display(energy="kcal/mol", md_length="Å", chain=False)
    state.param.update(page="Free energy", window_at=2.125)
    return state, pool, navigator


@pytest.mark.parametrize("name", ["basins", "day"])
def test_a_link_brings_back_all_that_was_done_to_the_demo(name):
    state, _, navigator = worked_on(name)
    assert len(urlencode(navigator.query)) < 1000
    again, _, second = opened(name, **dict(parse_qsl(urlencode(navigator.query))))
    assert (again.project, again.messages) == (state.project, ())
    assert (again.page, again.window_at) == ("Free energy", 2.125)
    assert second.query == navigator.query


def test_a_reopened_demo_starts_clean_and_leaves_other_work_alone():
    state, pool, navigator = worked_on("basins")
    state.add_files([sawtooth_file()])
    pool.finish()
    own = state.project.selection.curve
    state.edit(own, CurveEdits(tilt=0.01))
    state.opening = "basins"
    pool.finish()
    assert list(state.project.edits) == [own]
    assert state.project.without({upload_key(own)}) == opened("basins")[0].project
    assert navigator.query == {"demo": "basins"}


def test_no_demo_is_pooled_with_another():
    found = [{entry.upload.provenance for entry in demo.entries()} for demo in DEMOS.values()]
    assert len(set().union(*found)) == sum(map(len, found))


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"demo": "titin", "curve": "1"}, "a curve that this demo does not have"),
        ({"demo": "titin", "changes": Changes(removed=("1",)).packed()}, "does not have"),
        ({"demo": "titin", "changes": Changes(removed=("0",)).packed()[:-2]}, "cut short"),
        ({"demo": "titin", "start": "1"}, "together"),
        ({"windows": "5"}, "“demo” must be one of day, titin"),
    ],
)
def test_a_refused_link_says_why(query, cause):
    state, pool = new_state()
    Navigator(state).open_query(query, TABS)
    pool.finish()
    assert cause in state.messages[0].text
    assert state.project.uploads == ()


def test_own_curves_get_no_link_and_survive_a_demo():
    state, pool, navigator = opened("titin")
    state.add_files([sawtooth_file()])
    pool.finish()
    own = state.project.selection.curve
    assert (navigator.query, navigator.guide) == ({}, "")
    state.opening = "titin"
    pool.finish()
    assert navigator.query == {"demo": "titin"}
    assert state.library.curve(own)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(DEMOS)),
    st.builds(
        Settings,
        windows=st.none() | st.integers(1, 200),
        noise=st.sampled_from(spa.NOISE_SCHEMES),
        alpha=st.floats(1e-6, 0.5),
    ),
    st.builds(Setup, **{name: st.sampled_from(control.steps) for name, control in SLIDERS.items()}),
    st.none() | st.floats(0, 100),
)
def test_links_survive_the_address_bar(name, chosen, setup, tooth_at):
    link = replace(Link.to_demo(name), settings=chosen, setup=setup, tooth_at=tooth_at)
    assert Link.from_query(dict(parse_qsl(urlencode(link.to_query()))), TABS) == link


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("value", ["", "nan", "<b>1e999"])
def test_a_damaged_link_is_explained_and_changes_nothing(name, value):
    state, _ = new_state()
    Navigator(state).open_query({"demo": "virtual", name: value}, TABS)
    assert "link" in state.messages[0].text
    assert (state.settings, state.setup, state.tab) == (Settings(), Setup(), "")


def test_steps_add_up_while_the_fit_lags_and_stop_at_the_ends():
    state, pool = new_state(sawtooth_file("a.csv"), sawtooth_file("b.csv", seed=1))
    for direction, presses, tooth in ((-1, 9, 0), (1, 2, 2), (1, 9, 3)):
        for _ in range(presses):
            step_tooth(state, direction)
        pool.finish()
        assert state.analysis.tooth_index == tooth
    for direction, curve in ((1, 1), (1, 1), (-1, 0), (-1, 0)):
        step_curve(state, direction)
        assert state.project.selection.curve == state.library.curves[curve].key


def test_a_stream_fills_in_lets_a_slider_through_and_drops_what_is_outdated(monkeypatch):
    monkeypatch.setattr(jobs, "TURN", -1)
    state, pool = new_state(sawtooth_file())
    seen = []
    rows = jobs.Stream(state.lane(), lambda: seen.append(rows.items))
    rows.follow("old", lambda: iter(range(100)))
    pool.step()
    state.set_settings(windows=2)
    pool.step()
    pool.step()
    assert seen == [(0,), (0, 1)]
    assert state.analysis.result.model.window_count == 2
    rows.follow("new", lambda: iter("abc"))
    rows.pause()
    pool.finish()
    assert rows.items == ()
    rows.follow("new", lambda: iter("never started"))
    pool.finish()
    assert (rows.items, rows.done) == (("a", "b", "c"), True)
