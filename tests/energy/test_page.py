import subprocess
import sys
import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import spa_core as spa
from spa_lab.analysis.members import make_membership, with_included
from spa_lab.cli import main
from spa_lab.content.energy.results import EnergyResults
from spa_lab.content.tables.glossary import all_columns
from spa_lab.export.catalogue import ENERGY
from spa_lab.project_file import pack_project, unpack_project
from spa_lab.server.page import TabSwitch
from spa_lab.views.population.page import choose, set_pooling
from tests.app.support import new_state


def opened(*folders):
    state, workers = new_state()
    for folder in folders:
        state.add_files([file for group in spa.group_files(folder) for file in group])
        workers.finish()
    tabs = TabSwitch(state)
    state.param.update(tab="Population", page="Free energy")
    workers.finish()
    return state, workers, tabs.views.current.pages.current


def table(state, name):
    results = EnergyResults(project=state.project, library=state.library)
    return pd.read_csv(BytesIO(ENERGY.file(results, f"{name}.csv")))


def test_pulls_far_from_equilibrium_get_no_number_anywhere(shared_data):
    state, _, page = opened(shared_data / "md/gromacs/forward_high_friction")
    assert page.shown.verdict.tone == "warning"
    assert "has not converged" in page.shown.verdict.text
    assert page.shown.panels["values"][0].value.startswith("≤")
    assert page.shown.charts["profile"]["profile"].style == "dashed"
    profile, change = table(state, "profile"), table(state, "free_energy")
    assert profile.profile.isna().all()
    assert not profile.converged[0]
    assert change[["free_energy", "quoted_free_energy"]].isna().all(axis=None)
    results = EnergyResults(project=state.project, library=state.library)
    for name in ("report.html", "profile.svg"):
        assert "not converged" in ENERGY.file(results, name).decode().lower()


def test_the_page_takes_every_speed_and_follows_the_user(shared_data):
    runs = shared_data / "md/gromacs"
    state, workers, page = opened(runs / "reverse", runs / "forward_slow", runs / "forward")
    assert page.shown.heading == "31 pulls at 2 speeds"
    assert page.shown.results.profile.method == "bidirectional"
    choose(state, estimator="zero-speed")
    workers.finish()
    assert "at each of two speeds" in page.shown.verdict.text
    choose(state, estimator="cumulant")
    pulls = make_membership(state.project, state.library).every_speed.pulls
    others = [pull for pull in pulls if pull.curve.trace.speed < 5e9]
    set_pooling(state, with_included(state.project.pooling, others, False))
    workers.finish()
    alone = spa.pmf(spa.read(runs / "forward"), "cumulant")
    assert page.shown.charts["profile"].y.label == "Estimate, with spring (kT)"
    assert_allclose(table(state, "profile").unconverged_estimate, alone.energy, atol=1e-6)
    saved = spa.InputFile("saved.spa", pack_project(state.project))
    assert unpack_project(saved).pooling == state.project.pooling


def test_everything_holds_explained_tables_and_a_script_that_agrees(shared_data, tmp_path):
    state, _, page = opened(shared_data / "md/gromacs/forward_two_basins")
    results = EnergyResults(project=state.project, library=state.library)
    zipfile.ZipFile(BytesIO(ENERGY.bundle(results, state.project.uploads))).extractall(tmp_path)
    tables = {path.stem: pd.read_csv(path) for path in tmp_path.glob("*/tables/*.csv")}
    assert {column for each in tables.values() for column in each} <= set(all_columns())
    assert set(tables["profile"]["mode"].astype(str)) == {"all", "1", "2"}
    assert np.isfinite(tables["dissipation"].fitted_friction).mean() > 0.9
    script = tmp_path / "free-energy/script.py"
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == page.shown.verdict.text


def test_the_command_gives_the_pages_profile_of_a_folder_of_runs(tmp_path, capsys):
    zipfile.ZipFile(Path(__file__).parents[2] / "assets/demos/both_ways.zip").extractall(tmp_path)
    for run in tmp_path.glob("*/*[23][0-9]*"):
        run.unlink()
    state, _, page = opened(tmp_path)
    assert main(["analyze", str(tmp_path), "--out", str(tmp_path / "out"), "--jobs", "1"]) == 0
    assert page.shown.verdict.tone == "good"
    assert page.shown.verdict.text in capsys.readouterr().out
    for name in ("profile", "dissipation"):
        written = pd.read_csv(tmp_path / f"out/free_energy_{name}.csv").select_dtypes(float)
        assert_allclose(written, table(state, name)[written.columns])


def test_the_command_takes_constraint_pulls_and_an_estimator(shared_data, tmp_path, capsys):
    options = ["--speed=1e9", "--temperature=300", "--estimator=jarzynski", "--jobs=1"]
    main(["analyze", str(shared_data / "public/constraint"), *options, "--out", str(tmp_path)])
    assert "With 18 pulls it stays uncertain" in capsys.readouterr().out
    profile = pd.read_csv(tmp_path / "free_energy_profile.csv")
    assert (profile.estimator[0], profile.profile.isna().all()) == ("jarzynski", True)
    assert "has not converged" in (tmp_path / "report.html").read_text("utf-8")
