"""The Kinetics page and its exports."""

import io
import runpy
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import spa_core as spa
from spa_lab import notebook
from spa_lab.analysis.library import read_project
from spa_lab.content.kinetics_results import KineticsResults
from spa_lab.content.tables.glossary import all_columns
from spa_lab.export.catalogue import KINETICS
from spa_lab.project.pooling import RateChoices
from spa_lab.project_file import pack_project, unpack_project
from spa_lab.server.page import TabSwitch
from spa_lab.views.sidebar import list_rows
from tests.app.support import new_state, sawtooth_file
from tests.export.support import read_csv
from tests.export.test_manual import example
from tests.kinetics.files import curve_files, table_file


def opened(*files):
    state, workers = new_state(*files)
    tabs = TabSwitch(state)
    state.param.update(tab="Population", page="Kinetics")
    workers.finish()
    return state, workers, tabs.views.current


@pytest.fixture(scope="module")
def project():
    return new_state(*curve_files())[0].project


def results_of(project):
    return KineticsResults(project=project, library=read_project(project))


def test_the_page_takes_every_speed_and_fits_no_tooth():
    state, workers, view = opened(*curve_files())
    page = view.pages.current
    teeth = [curve.teeth for curve in state.library.curves]
    assert page.shown.results.distance == pytest.approx(spa.fit_kinetics(teeth).distance, rel=1e-3)
    assert len(page.shown.results.groups) == 3
    assert all(chart.shown for chart in page.shown.charts.values())
    assert view._fits == {}

    page._fields["model"].value = "dudko"
    page._fields["domains"].value = "2.5"
    workers.finish()
    assert "whole number" in state.messages[-1].text
    saved = unpack_project(spa.InputFile("a.spalab", pack_project(state.project)))
    assert page.shown.results.model == results_of(saved).kinetics.model == "dudko"


def test_an_excluded_tooth_takes_the_earlier_ones_along(project, tmp_path):
    first, second, *_ = read_project(project).curves
    excluded = {
        curve.key: (sum(curve.teeth[index].time_range) / 2,)
        for curve, index in ((first, 1), (second, -2))
    }
    whole = results_of(project)
    fewer = results_of(replace(project, pooling=replace(project.pooling, excluded=excluded)))
    assert whole.kinetics.ruptures - fewer.kinetics.ruptures == 2 + len(second.teeth) - 1
    assert "excluded 1 curve and the early teeth of 1 curve" in fewer.methods

    brief = replace(KINETICS, report=lambda _: b"")
    zipfile.ZipFile(io.BytesIO(brief.bundle(fewer, project.uploads))).extractall(tmp_path)
    repeated = runpy.run_path(str(tmp_path / "kinetics/script.py"))["kinetics"]
    assert repeated.estimates == fewer.kinetics.estimates


def test_the_exports_hold_the_fit(project):
    results = results_of(project)
    fit = results.kinetics
    tables = {name: read_csv(KINETICS.file(results, f"{name}.csv")) for name in KINETICS.tables}
    assert {name for table in tables.values() for name in table} <= set(all_columns())
    assert tables["parameters"].transition_distance[0] == pytest.approx(fit.distance)
    assert tables["parameters"].rate_at_rest_high[0] == pytest.approx(fit.interval("rate")[1])
    assert len(tables["ruptures"]) == tables["histograms"].ruptures.sum() == fit.ruptures
    assert tables["histograms"].fitted_ruptures.sum() == pytest.approx(fit.ruptures, rel=0.1)
    assert KINETICS.file(results, "report.html").count(b"image/svg") == 3
    assert KINETICS.file(results, "tables.xlsx")
    assert set(notebook.figures(fit)) == {"force_spectrum", "force_histograms", "rates"}


def test_a_dropped_table_opens_the_page(tmp_path, monkeypatch):
    state, workers = new_state(sawtooth_file(domains=1))
    tabs = TabSwitch(state)
    state.add_files([file := table_file()])
    workers.finish()
    page, expected = tabs.views.current.pages.current, spa.fit_kinetics(file)
    assert (state.tab, state.page) == ("Population", "Kinetics")
    assert page.shown.results.estimates == expected.estimates
    assert "298 K is assumed" in page.shown.verdict.text
    assert list_rows(state.library)[0][3] == "300 ruptures"

    page._fields["temperature"].value = "277"
    workers.finish()
    assert page.shown.results.distance == pytest.approx(expected.distance * 277 / 298, rel=1e-3)
    assert page.shown.verdict.tone == "good"
    state.tab = "Export"
    workers.finish()
    monkeypatch.chdir(tmp_path)
    (tmp_path / file.name).write_bytes(file.data)
    exec(tabs.views.current.shown.panels["script"], names := {})
    assert names["kinetics"].distance == pytest.approx(page.shown.results.distance)


def test_values_that_one_speed_cannot_support_are_in_no_export():
    results = results_of(new_state(table_file(rates=[1e3]))[0].project)
    row = read_csv(KINETICS.file(results, "parameters.csv")).iloc[0]
    assert np.isnan([row.transition_distance, row.rate_at_rest]).all()
    assert "x‡ ≥" in results.methods


def test_the_manuals_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "day").mkdir()
    for file in curve_files():
        (tmp_path / "day" / file.name).write_bytes(file.data)
    (tmp_path / "ruptures.csv").write_bytes(table_file().data)
    exec(example("kinetics.md", "python"), {})
    assert float(capsys.readouterr().out.split()[0]) == pytest.approx(0.25, rel=0.2)


def test_impossible_choices_are_refused():
    with pytest.raises(spa.InputError, match="kelvin"):
        RateChoices(temperature=25)
