"""The Population tab's logic, with its background jobs run by hand."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spa_core as spa
from spa_lab.analysis.companions import attach
from spa_lab.analysis.library import read_project
from spa_lab.analysis.members import make_membership, with_included, with_label
from spa_lab.analysis.pool import pool_project
from spa_lab.content import figures
from spa_lab.content.figures.bundles import nearest_pull
from spa_lab.content.population.listing import listing
from spa_lab.content.population.pages import PAGE_TEXTS
from spa_lab.content.population.results import PopulationResults
from spa_lab.content.population.shown import PoolShown
from spa_lab.content.tables.glossary import all_columns
from spa_lab.demos.lessons import DEMOS
from spa_lab.demos.population import two_basins
from spa_lab.export.catalogue import POPULATION
from spa_lab.project.project import Project
from spa_lab.session import jobs
from spa_lab.views.import_form import ColumnForm
from spa_lab.views.population.members import MembersPanel
from spa_lab.views.population.page import choose, set_pooling
from spa_lab.views.population.view import PopulationView
from tests.app.support import new_state, sawtooth_file
from tests.export.support import read_csv


def membership_of(state):
    return make_membership(state.project, state.library)


def sheets(state):
    pool = pool_project(state.project, state.library)
    subject = PoolShown(pool=pool, units=state.display.units(pool.pulls[0].curve.trace))
    charts = {name: figure.chart(subject) for name, figure in figures.POPULATION.figures.items()}
    return pool, charts | {title: describe(subject) for title, describe in PAGE_TEXTS.items()}


@pytest.fixture
def demo():
    state, workers = new_state()
    state.add_entries(two_basins)
    workers.finish()
    return state, workers


def test_a_column_named_like_an_icon_stays_text_in_the_menus():
    form, name = ColumnForm(lambda: None), ":material/delete:"
    form.fill([name], {"force": {"column": name, "unit": "pN"}})
    shown = list(form._rows["force"]["column"].options)[1]
    assert ":material/" not in shown
    assert shown.replace("\u200b", "") == f"1: {name}"
    assert form.answer()["force"]["column"] == name


def rmsd_file(name, slope):
    rows = "".join(f"{time},{slope * time}\n" for time in range(0, 201, 10))
    return spa.InputFile(name, f"time (ps),RMSD (nm)\n{rows}".encode())


def test_only_the_user_changes_the_data_set(demo):
    state, workers = demo
    state.add_files([sawtooth_file()])
    workers.finish()
    panel, selection = MembersPanel(state), state.project.selection
    panel.follow(membership_of(state))
    menu = panel.data_set
    current, other = menu.value, next(name for name in menu.options if name != menu.value)
    menu.value = other  # a late echo from the browser
    assert (state.project.selection, menu.value) == (selection, current)
    menu.dropdown_open = True
    menu.dropdown_open = False
    menu.value = other
    assert membership_of(state).current.title == other


def test_the_demo_shows_two_basins(demo):
    pool, found = sheets(demo[0])
    assert pool.membership.group_names == ["kinked helix", "straight helix"]
    assert "is mostly conformational" in found["Noise budget"].verdict.text
    assert "2 modes" in found["Work"].verdict.text
    assert "lower force" in found["Curves"].verdict.text
    assert "is only work" in found["Passage time"].verdict.text
    assert found["Passage time"].readouts["passage"][1].value == "unresolved"
    assert found["profiles"].y.label == "Work on the molecule (kT)"
    density = found["density"]["mixture"].data
    assert np.trapezoid(density["y"], density["x"]) == pytest.approx(1, abs=0.03)
    trace = pool.pulls[7].curve.trace
    end = (trace.stage[-1], trace.work[-1] / trace.thermal_energy)
    assert nearest_pull(found["paths"], end, (2, 70)) == 7
    assert nearest_pull(found["paths"], (1.4, 60), (2, 70)) is None


def test_the_work_is_described_by_its_measured_sd(demo):
    pool, found = sheets(demo[0])
    work = pool.population.work.final / pool.pulls[0].curve.trace.thermal_energy
    assert f"an sd of {work.std(ddof=1):.3g} kT" in found["Work"].verdict.text
    set_pooling(demo[0], with_included(demo[0].project.pooling, pool.pulls[2:], False))
    found = sheets(demo[0])[1]
    assert "too few to tell its spread" in found["Work"].verdict.text


def test_a_day_shows_and_exports_its_friction_and_residuals():
    project = Project(uploads=tuple(entry.upload for entry in DEMOS["day"].entries()))
    subject = PopulationResults(project=project, library=read_project(project))
    models, sheet = subject.pool.population.models, PAGE_TEXTS["Friction"](subject.shown)
    friction, residuals = spa.excess_friction(models), spa.pooled_residuals(models)
    assert sheet.verdict.text == friction.summary
    assert sheet.notes[0][0].text == residuals.summary()
    assert_allclose(figures.budget.scatter(subject.shown)["values"].data["y"], residuals.scatter)
    row = read_csv(POPULATION.file(subject, "friction.csv")).iloc[0]
    assert row.excess_friction_high == pytest.approx(friction.interval[1])
    assert np.isfinite(row.excess_friction) == friction.detected
    table = read_csv(POPULATION.file(subject, "residuals.csv"))
    assert_allclose(table.residual_force, residuals.residual)
    assert {*table, *row.index} <= set(all_columns())
    assert "be tested with so few samples" in " ".join(
        n.text for n, _ in PAGE_TEXTS["Curves"](subject.shown).notes
    )


def test_friction_and_residuals_say_why_they_do_not_apply(demo):
    pool, _ = sheets(demo[0])
    set_pooling(demo[0], with_included(demo[0].project.pooling, pool.pulls[:1], False))
    sheet = sheets(demo[0])[1]["Friction"]
    assert "a simulation has none" in sheet.verdict.text
    assert "at least 10" in sheet.notes[0][0].text


def test_choices_survive_json_and_go_with_their_curves(demo):
    state, _ = demo
    pulls = membership_of(state).current.pulls
    files = [rmsd_file(f"rmsd_run00{number}.csv", number) for number in (1, 2)]
    attached = attach([*files, rmsd_file("x.csv", 1)], pulls, "", ())
    series, problems = attached.series, attached.problems
    assert [problem[:6] for problem in problems] == ["x.csv:"]
    pooling = with_label(with_included(state.project.pooling, pulls[:2], False), pulls[5:], "late")
    set_pooling(state, pooling, companions=series)
    choose(state, group_by="label", work_share=0.5)
    description, contents = state.project.to_json()
    saved = Project.from_json(json.loads(json.dumps(description)), contents)
    assert saved.pooling == state.project.pooling

    pool, found = sheets(state)
    assert pool.pulls == pulls[2:]
    assert pool.membership.group_names == ["late", "no label"]
    assert pool.population.alignment.end == pytest.approx(2.3, abs=1e-3)
    drawn = found["companion"]["group 0"].data
    second = drawn["pull"] == [pull.name for pull in pool.pulls].index("run002")
    assert_allclose(drawn["y"][second], 200 * (drawn["x"][second] - 1.3), atol=0.01)
    state.remove([pull.curve.key for pull in pulls])
    left = state.project.pooling
    assert left == Project().pooling


def test_protocols_and_demos_are_kept_apart(demo):
    state, workers = demo
    state.add_files(
        [
            sawtooth_file(f"{speed}/{n}.csv", seed=n, speed=speed)
            for n, speed in enumerate([1e3, 1e3, 2e3])
        ]
    )
    workers.finish()
    sizes = [(len(found.pulls), found.mixed) for found in membership_of(state).sets]
    assert sorted(sizes) == [(3, False), (6, False), (9, True), (10, False)]
    assert not membership_of(state).current.mixed
    kin = membership_of(state).current.kin
    set_pooling(state, state.project.pooling.noting(kin, mix_protocols=True))
    choose(state, group_by="protocol")
    pool, found = sheets(state)
    assert len(pool.membership.group_names) == 2
    assert any("Protocols are mixed" in note.text for note, _ in found["Noise budget"].notes)
    assert "9 unfoldings" in found["Ruptures"].verdict.text
    bars = [layer.data for layer in found["increments"].layers]
    assert sum((table["y1"] - table["y0"]).sum() for table in bars) == 9
    assert all(26 < left < 31 for table in bars for left in table["x0"])


def test_fitting_can_be_stopped_and_passes_over_a_failure(demo, monkeypatch):
    state, workers = demo
    membership, fit = membership_of(state), spa.fit
    bad = membership.included[1].tooth.trace
    monkeypatch.setattr(
        spa, "fit", lambda trace, **options: fit(trace[:5] if trace is bad else trace)
    )
    monkeypatch.setattr(jobs, "TURN", -1)
    view = PopulationView(state)
    view.set_visible(True)
    for _ in range(2):
        workers.step()
    view._stop_or_resume(0)
    workers.finish()
    assert view.banner.items[0]["text"].startswith("Stopped at 1 of 10 pulls.")
    view._stop_or_resume(0)
    workers.finish()
    pool = view.pages.current.shown.results.pool
    assert len(pool.pulls) == 9
    flagged = [row for *_, rows in listing(pool, pooled=False) for row in rows if row[3]]
    assert [row[3] for row in flagged] == ["no fit"]
    assert "too few" in flagged[0][4]
