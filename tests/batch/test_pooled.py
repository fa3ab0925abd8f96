"""The batch's screening, statistics, budget and rates are those of the page."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from spa_lab.analysis.library import read_project
from spa_lab.analysis.settings_file import Recipe, pack_settings
from spa_lab.batch import command, listing, pooled
from spa_lab.cli import main
from spa_lab.content.kinetics_results import KineticsResults
from spa_lab.content.population.results import PopulationResults
from spa_lab.export.catalogue import KINETICS, POPULATION
from spa_lab.project.project import Project, Selection, Upload
from tests.app.support import sawtooth_file
from tests.export.support import read_csv

SPEEDS = (500.0,) * 4 + (4000.0,) * 3
FILES = [
    sawtooth_file(f"day/{n}.csv", seed=n, speed=speed, sample_rate=10 * speed, domains=4)
    for n, speed in enumerate(SPEEDS)
]
FILES += [sawtooth_file("day/other.csv", seed=20, speed=500.0, sample_rate=5e3, increment=60.0)]


@pytest.fixture
def day(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("day").mkdir()
    for file in FILES:
        Path(file.name).write_bytes(file.data)
    project = Project(uploads=tuple(Upload.of((file,)) for file in FILES))
    library = read_project(project)
    return replace(project, selection=Selection(curve=library.curves[0].key)), library


@pytest.fixture
def _no_report(monkeypatch):
    monkeypatch.setattr(command, "run_report", lambda *_: b"report")
    monkeypatch.setattr("spa_lab.export.pictures.render", lambda *_: {"svg": b""})


def analyze(*arguments, out="out"):
    return main(["analyze", "day", *arguments, "--out", out, "--jobs", "1"])


def assert_as_on_the_page(project, library):
    population = PopulationResults(project=project, library=library)
    rates = KineticsResults(project=project, library=library)
    for name, on_page in (
        ("screening", POPULATION.file(population, "screening.csv")),
        ("ruptures", POPULATION.file(population, "ruptures.csv")),
        ("budget", POPULATION.file(population, "budget.csv")),
        ("kinetics", KINETICS.file(rates, "parameters.csv")),
    ):
        ours, theirs = (
            read_csv(f"out/{name}.csv"),
            read_csv(on_page).select_dtypes(["number", bool]),
        )
        assert len(theirs.columns) > 3
        for column in theirs.columns.drop("findings", errors="ignore"):
            assert list(ours[column]) == pytest.approx(list(theirs[column]), nan_ok=True), column


def test_the_pooled_results_are_the_pages_and_a_copy_counts_once(day, capsys, monkeypatch):
    shutil.copy("day/0.csv", "day/again.csv")
    with monkeypatch.context() as patch:
        patch.setattr("spa_lab.analysis.pool.fit_pull", None)  # the workers have fitted them all
        assert analyze() == 0
    assert_as_on_the_page(*day)
    screening = read_csv("out/screening.csv").set_index("curve")
    assert list(screening.index[~screening.accepted]) == ["other"]
    assert "Not pooled: 1 curve that" in capsys.readouterr().out
    report = Path("out/report.html").read_text(encoding="utf-8")
    for words in ("Noise budget", "Rupture force", "Rate against force", "Of 8 curves, 7 were"):
        assert words in report


@pytest.mark.usefixtures("_no_report")
def test_decisions_reach_the_batch_and_stay_in_later_runs(day, capsys):
    project, library = day
    choices = project.screening.deciding(library.curves[1].key, False)
    project = replace(project, screening=choices.deciding(library.curves[-1].key, True))
    Path("settings.json").write_bytes(pack_settings(Recipe.of(project, library)))
    assert analyze() == analyze("--settings", "settings.json") == 0
    assert "8 of 8 were done before" in capsys.readouterr().err
    assert_as_on_the_page(project, library)
    first = Path("out/screening.csv").read_bytes()
    assert analyze() == 0
    assert Path("out/screening.csv").read_bytes() == first
    assert list(read_csv(first).decided_by).count("user") == 2


@pytest.mark.usefixtures("_no_report")
def test_a_long_run_is_screened_whole_and_says_that_it_pools_a_sample(day, monkeypatch):
    monkeypatch.setattr(listing, "MOST_AT_ONCE", 6)
    monkeypatch.setattr(pooled, "MOST_CURVES", 2)
    assert analyze("--experiment", "polyprotein") == 0
    assert read_csv("out/screening.csv").accepted.sum() == 7
    assert "2 of the 7 accepted curves" in read_csv("out/budget.csv").findings[0]
    assert "4 of the 7 accepted curves" in read_csv("out/kinetics.csv").findings[0]
    assert analyze("--calibration-error", "10") == 2


@pytest.mark.usefixtures("_no_report")
def test_a_real_day_has_one_mode_of_force_and_titins_increment(shared_data, tmp_path):
    folder = shared_data / "public" / "picoforce_day"
    assert main(["analyze", str(folder), "--out", str(tmp_path)]) in (0, 1)
    accepted = read_csv(tmp_path / "screening.csv").set_index("curve").accepted
    wanted = {161: True, 199: True, 135: False, 150: False}
    assert {n: accepted[f"20071120a_i27_t33.{n}"] for n in wanted} == wanted
    medians = read_csv(tmp_path / "ruptures.csv").set_index("quantity")["median"]
    assert 170 < medians["rupture_force"] < 230
    assert medians["contour_increment"] == pytest.approx(28.4, abs=1.5)
