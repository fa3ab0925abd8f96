import csv
import hashlib
import io
import re
from pathlib import PureWindowsPath

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import spa_core as spa
from spa_core.checks.strides import StrideScan
from spa_lab.analysis.library import read_project
from spa_lab.content.population.results import PopulationResults
from spa_lab.content.tables.glossary import all_columns, define
from spa_lab.demos.curves import md_pull
from spa_lab.demos.population import two_basins
from spa_lab.export.catalogue import FIT, POPULATION, offered
from spa_lab.project.project import Project, ReadOptions, Settings, Upload
from spa_lab.project.safe_text import printable, safe_stem
from spa_lab.project.saved import VERSION
from spa_lab.render import spreadsheets as sheets
from spa_lab.render.spreadsheets import Sheet, to_csv, to_xlsx
from tests.app.support import sawtooth_file
from tests.export.support import read_csv, subject_of, worked_project


def pooled(project):
    return PopulationResults(project=project, library=read_project(project))


def test_tables_hold_the_engines_numbers_and_their_provenance():
    file = sawtooth_file()
    settings = Settings(windows=200, stride=2, lag=3, paths=300, seed=4)
    subject = subject_of(Project(uploads=(Upload.of((file,)),), settings=settings))
    teeth = spa.find_teeth(spa.read(file)[0])
    trace = teeth[spa.default_tooth(teeth)].trace
    model = spa.fit(trace, windows=spa.max_windows(trace, 2), stride=2)
    work = spa.simulate_work(model, paths=300, seed=4)
    names = ("windows", "curves", "residuals", "work", "paths", "teeth")
    table = {name: read_csv(FIT.file(subject, f"{name}.csv")) for name in names}

    windows, curves = table["windows"], table["curves"]
    pd.testing.assert_frame_equal(windows[model.windows.columns], model.windows, check_exact=True)
    assert_array_equal(windows.p_value, spa.q_test(model, lag=3).p_value)
    assert_array_equal(curves.force, model.force(curves.extension))
    assert_array_equal(curves.gradient_high, model.band("gradient", curves.extension)[1])
    assert_array_equal(table["residuals"].residual, model.residuals)
    assert_array_equal(table["residuals"].groupby("window").size(), model.windows.samples)
    assert_array_equal(table["work"].measured_work, work.measured)
    assert_array_equal(table["paths"].final_work, work.values[:, -1])
    assert_array_equal(table["teeth"].rupture_force, [tooth.rupture_force for tooth in teeth])
    for found in table.values():
        assert found.source_sha256[0] == hashlib.sha256(file.data).hexdigest()
        assert (found.spa_lab_version[0], found.assumed[0]) == (VERSION, "temperature")
    assert set(windows.windows) == {model.window_count}
    assert set(windows.noise_scheme) == {model.noise}
    assert re.search(r"nm\^2/s: diffusion .*K: temperature", windows.units[0])

    book = pd.read_excel(io.BytesIO(FIT.file(subject, "windows.xlsx")), sheet_name=None)
    pd.testing.assert_frame_equal(
        book["windows"][model.windows.columns], model.windows, check_dtype=False, rtol=1e-14
    )
    assert book["About"].set_index("name").value["source_sha256"] == windows.source_sha256[0]
    assert book["Columns"].set_index("column").unit["gradient"] == "pN/nm"


def test_an_unresolved_diffusion_leaves_as_a_bound_with_the_rate_it_needs():
    upload = Upload.of((sawtooth_file(sample_rate=1000.0, speed=100.0, diffusion=3000.0),))
    subject = subject_of(Project(uploads=(upload,)))
    for name in ("windows", "curves"):
        table = read_csv(FIT.file(subject, f"{name}.csv"))
        assert table.diffusion.isna().all()
        assert set(table.diffusion_kind) == {"lower bound"}
        assert (table.diffusion_low < 3000).all()
        assert np.isposinf(table.diffusion_high).all()
        assert table.sample_rate_needed[0] > 1000
        assert "lower bound" in table.findings[0]
    assert set(read_csv(FIT.file(subject, "work.csv")).spread_kind) == {"upper limit"}
    assert "only a lower bound" in FIT.methods(subject)


def test_a_suspect_calibration_travels_with_the_numbers():
    options = ReadOptions(spring_constant=12.0)
    subject = subject_of(Project(uploads=(Upload.of((sawtooth_file(),), options=options),)))
    for name in ("windows", "teeth", "work"):
        assert "looks wrong" in read_csv(FIT.file(subject, f"{name}.csv")).findings[0]
    assert "disagrees with the stated calibration" in FIT.methods(subject)


def test_inertia_and_a_dependence_on_the_stride_travel_with_the_numbers(monkeypatch):
    monkeypatch.setattr(StrideScan, "level", False)
    subject = subject_of(Project(uploads=(md_pull("inertial", "run001", ""),)))
    table = read_csv(FIT.file(subject, "windows.csv"))
    scan = spa.scan_strides(subject.result.model.recording)
    assert set(table.diffusion_kind) - {"lower bound", "unknown"} == {"this stride only"}
    assert list(table.diffusion_kind == "unknown") == list(table.diffusion_low == 0)
    assert (table.diffusion_least[0], table.diffusion_greatest[0]) == scan.range
    assert table.findings.str.contains("inertial").all()
    assert "no single value" in FIT.methods(subject)


def test_a_share_that_is_only_a_range_is_not_given_as_a_number(monkeypatch):
    monkeypatch.setattr(StrideScan, "level", False)
    subject = pooled(Project(uploads=tuple(entry.upload for entry in two_basins())))
    population = spa.Population(spa.fit(curve.trace) for curve in subject.library.curves)
    budget = read_csv(POPULATION.file(subject, "budget.csv")).set_index("source")
    assert set(budget.share_kind) == {"range"}
    assert budget.share.isna().all()
    shown = budget.loc["thermal", ["share_least", "share_greatest"]]
    assert_allclose(list(shown), population.noise_budget().ranges["thermal"])
    pulls = read_csv(POPULATION.file(subject, "pulls.csv"))
    assert_array_equal(pulls.pooled_work, population.work.final)
    density = read_csv(POPULATION.file(subject, "density.csv"))
    assert_allclose(density.density_mixture, population.work_density(density.work))
    energy = read_csv(POPULATION.file(subject, "free_energy.csv"))
    assert energy.free_energy.isna().all()
    assert energy.expected_bias.isna().all()
    assert energy.free_energy_high[0] == population.free_energy().change.high


def test_every_column_is_explained():
    project = worked_project()
    for catalogue, subject in ((FIT, subject_of(project)), (POPULATION, pooled(project))):
        for kind in offered(catalogue.tables, subject).values():
            sheet = kind.make(subject)
            table = read_csv(to_csv(sheet))
            assert len(table) == len(sheet) > 0
            assert [name for name in table if name not in all_columns()] == []
    assert all(define(name)[1] for name in all_columns())


@given(st.text(st.characters(exclude_categories=()), min_size=1))
@example("=HYPERLINK(1)")
@example(' "@a;+b\r\n-1')
@example("#N/A")
@example("\udcff\x00")
def test_text_stays_text_in_cells(text):
    sheet = Sheet(
        name="t", columns={"curve": [text, "b"], "force": [-1.5, 2]}, about={"group": text}
    )
    written = to_csv(sheet).decode("utf-8-sig")
    _, first, _ = csv.reader(io.StringIO(written))
    assert first[0].replace("'", "") == printable(text).replace("'", "")
    assert first[1] == "-1.5"
    for cell in (*first[0].split(";"), *first[2].split(";")):
        assert not cell.lstrip(' "').startswith(("=", "+", "-", "@"))
    book = openpyxl.load_workbook(io.BytesIO(to_xlsx([sheet])))
    for cell in (book["t"]["A2"], book["About"]["B2"]):
        assert (cell.data_type, cell.value) == ("s", printable(text))


@given(st.text(st.characters(exclude_categories=())))
@example("../../etc/passwd")
@example("C:\\nul.txt")
@example("nul")
@example("σ" * 300)
def test_any_name_gives_one_harmless_path_component(name):
    stem = safe_stem(name)
    assert PureWindowsPath(stem).parts == (stem,)
    assert not re.match(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", stem, re.IGNORECASE)
    assert stem[0] not in ".-"
    assert len(stem.encode()) <= 101


@pytest.mark.parametrize("rows", [0, 1, 3])
@pytest.mark.parametrize("long", [False, True])
def test_any_length_is_a_plain_csv(rows, long):
    columns = {"time": np.arange(rows) / 3, "force": np.full(rows, np.nan)}
    table = read_csv(to_csv(Sheet(name="t", columns=columns, about={"seed": 1}, long=long)))
    assert_array_equal(table.time, columns["time"])
    assert table.seed.count() == (min(rows, 1) if long else rows)


def test_a_table_too_long_for_a_workbook_says_so(monkeypatch):
    monkeypatch.setattr(sheets, "MOST_CELLS", 5)
    book = openpyxl.load_workbook(io.BytesIO(to_xlsx([Sheet(name="t", columns={"q": [1] * 6})])))
    assert "6 rows" in book["t"]["A1"].value


def test_tables_say_how_each_number_may_be_quoted():
    project = worked_project()
    strides = read_csv(FIT.file(subject := subject_of(project), "strides.csv"))
    model = spa.fit(subject.analysis.trace, windows=5, noise="joint")
    assert strides.overall_p_value[0] == spa.q_test(model, strides.lag[0]).overall_p_value
    curves = read_csv(POPULATION.file(pooled(project), "curves.csv"))
    for table in (strides, curves, read_csv(FIT.file(subject, "schemes.csv"))):
        has_value = table.diffusion_kind.isin(["value", "this stride only"])
        assert_array_equal(has_value, table.diffusion.notna())


def test_a_noise_that_cannot_be_told_from_none_is_not_given_as_zero():
    subject = subject_of(Project(uploads=(Upload.of((sawtooth_file(noise_sd=0.0),)),)))
    high = subject.result.model.columns["noise_sd_high"]
    assert set(read_csv(FIT.file(subject, "windows.csv")).noise_sd_kind) == {"upper limit"}
    assert f"≤ {high[0]:#.3g}</td>" in FIT.report(subject).decode()
