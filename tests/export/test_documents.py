"""Figures, reports, scripts and the zip of them all."""

import ast
import io
import re
import runpy
import zipfile
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import spa_core as spa
from spa_lab.analysis.library import read_project
from spa_lab.content.population.results import PopulationResults
from spa_lab.export.catalogue import FIT, POPULATION, offered
from spa_lab.export.pictures import offered_figures, printable_figures
from spa_lab.project.project import Project, Selection, Settings, Upload
from spa_lab.render import print as canvas
from tests.app.support import sawtooth_file
from tests.export.support import MARKUP, subject_of, worked_project


@pytest.fixture(scope="module")
def project():
    return worked_project(f"night.zip/{MARKUP}.csv".replace("\\", ""))


@pytest.fixture(scope="module")
def subject(project):
    return subject_of(project)


@pytest.fixture(scope="module")
def pooled(project):
    return PopulationResults(project=project, library=read_project(project))


def svg_texts(data):
    return [node.text for node in ElementTree.fromstring(data).findall(".//{*}text")]


def run(script, folder, monkeypatch):
    (folder / "script.py").write_text(script, encoding="utf-8")
    monkeypatch.chdir(folder)
    return runpy.run_path(str(folder / "script.py"))


def test_a_figure_shows_the_model_in_each_format(subject):
    printed = printable_figures(subject)["gradient"]
    figure = canvas.to_matplotlib(printed.charts, printed.plate)
    lines = {line.get_label().strip(): line.get_data() for line in figure.axes[0].lines}
    x, y = lines["model"]
    assert_array_equal(y, subject.result.model.gradient(x))
    files = printed.render(canvas.FORMATS)
    assert {"Extension (nm)", "F′ (pN/nm)"} <= set(svg_texts(files["svg"]))
    assert b"/FontFile2" in files["pdf"]
    assert b"/Type3" not in files["pdf"]
    picture = Image.open(io.BytesIO(files["png"]))
    assert picture.width == pytest.approx(85 / 25.4 * 600, abs=1)
    assert subject.analysis.curve.trace.source.sha256[0] in picture.text["Description"]


def test_figures_that_no_report_holds_have_labelled_axes(subject):
    for name in ("work", "rejection_map", "window", "schemes", "strides"):
        printed = printable_figures(subject)[name]
        figure = canvas.to_matplotlib(printed.charts, printed.plate)
        assert all(
            axes.get_xlabel() and axes.get_ylabel() and axes.has_data() for axes in figure.axes
        )


def test_only_what_the_pulls_allow_is_offered():
    upload = Upload.of((sawtooth_file(domains=2, sample_rate=1e3, speed=100.0, diffusion=3e3),))
    project = Project(uploads=(upload,))
    figures = offered_figures(PopulationResults(project=project, library=read_project(project)))
    assert {"force", "ruptures"} <= figures.keys()
    assert figures.keys().isdisjoint({"density", "companion"})


def test_labels_stay_text_in_figures(pooled):
    texts = svg_texts(POPULATION.file(pooled, "companion.svg"))
    assert MARKUP in texts
    assert any(text.endswith("$\\frac$'\"&") and text != MARKUP for text in texts)
    assert "_wild type" in svg_texts(POPULATION.file(pooled, "force.svg"))


class Page(HTMLParser):
    def __init__(self, data):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(data.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        assert not any(name.startswith("on") for name, _ in attributes)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_reports_are_self_contained_and_state_the_settings_used(subject, pooled):
    fit, population = Page(FIT.report(subject)), Page(POPULATION.report(pooled))
    for page in (fit, population):
        assert "script" not in page.tags
        assert len(page.addresses) > 4
        assert all(address.startswith("data:") for address in page.addresses)
        assert subject.analysis.curve.trace.name in page.text
        assert all(checksum in page.text for checksum in subject.checksums)
        for fact in ("5 windows", "lag 2", "α = 0.01", "500 simulated", "seed 7", "295 K"):
            assert fact in page.text
    for fact in ("keeping one in 2", "moved by 2.50 pN", "pN/nm (entered by the user)"):
        assert fact in fit.text
    assert "excluded 1 pull" in population.text
    assert pooled.pool.population.noise_budget().summary in population.text


def test_methods_give_what_the_data_chose_and_not_what_was_asked():
    project = Project(uploads=(Upload.of((sawtooth_file(),)),), settings=Settings(windows=200))
    subject = subject_of(project)
    methods = FIT.methods(subject)
    assert f"cut into {spa.max_windows(subject.analysis.trace)} windows" in methods
    assert "298 K (assumed)" in methods


@pytest.mark.parametrize("noise", ["auto", "joint", "filtered", "none"])
def test_methods_say_where_the_force_comes_from(noise):
    settings = Settings(noise=noise)
    methods = FIT.methods(
        subject_of(Project(uploads=(Upload.of((sawtooth_file(),)),), settings=settings))
    )
    assert ("come from the default fit" in methods) == (noise != "auto")


def test_a_curve_without_a_fit_still_has_a_report():
    project = Project(uploads=(Upload.of((sawtooth_file(),)),))
    key = read_project(project).curves[0].key
    subject = subject_of(replace(project, selection=Selection(curve=key, time_range=(0, 2e-4))))
    assert {key.partition("_")[0] for key in offered(FIT.tables, subject)} == {
        "teeth",
        "instrument",
    }
    assert "too few" in Page(FIT.report(subject)).text


@pytest.mark.parametrize("by_range", [False, True])
def test_the_script_repeats_the_page_through_public_names(project, by_range, tmp_path, monkeypatch):
    if by_range:
        start, end = subject_of(project).analysis.tooth.time_range
        selection = Selection(curve=project.selection.curve, time_range=(start + 0.005, end))
        project = replace(project, selection=selection)
    subject, file = subject_of(project), project.uploads[0].files[0]
    script = FIT.script(subject)
    assert set(re.findall(r"\bspa\.(\w+)", script)) <= set(spa.__all__)
    imports = [n for n in ast.walk(ast.parse(script)) if isinstance(n, ast.Import | ast.ImportFrom)]
    assert [ast.unparse(n) for n in imports if "spa" in ast.unparse(n)] == [
        "import spa_core as spa"
    ]
    with pytest.raises(SystemExit, match="Set FOLDER"):
        run(script, tmp_path, monkeypatch)
    with zipfile.ZipFile(tmp_path / "night.zip", "w") as archive:
        archive.writestr(file.name.removeprefix("night.zip/"), file.data)
    (other,) = project.uploads[1].files
    with pytest.raises(SystemExit, match="day 2"):  # it measures the instrument too
        run(script, tmp_path, monkeypatch)
    (tmp_path / "µ.csv").write_bytes(other.data)
    found = run(script, tmp_path, monkeypatch)
    assert found["model"].windows.equals(subject.result.model.windows)
    assert_array_equal(found["test"].p_value, subject.result.test.p_value)
    assert_array_equal(found["work"].values, subject.work.values)
    assert found["assessment"].verdict == subject.result.assessment.verdict


def test_the_zip_holds_a_script_that_repeats_the_population(project, pooled, tmp_path, monkeypatch):
    brief = replace(POPULATION, report=lambda _: b"")
    shares = {"shares": printable_figures(pooled)["shares"]}
    monkeypatch.setattr("spa_lab.export.catalogue.offered_figures", lambda _: shares)
    with zipfile.ZipFile(io.BytesIO(brief.bundle(pooled, project.uploads))) as archive:
        names = archive.namelist()
        archive.extractall(tmp_path)
    assert all(re.fullmatch(r"population(/\w[\w.-]*)+", name) for name in names)
    assert {"population/figures/shares.pdf", "population/tables/pulls.csv"} <= set(names)
    found = runpy.run_path(str(tmp_path / "population" / "script.py"))
    population = pooled.pool.population
    assert found["population"].groups == population.groups
    assert_array_equal(found["population"].work.simulated, population.work.simulated)
    assert found["budget"].intervals == population.noise_budget().intervals
