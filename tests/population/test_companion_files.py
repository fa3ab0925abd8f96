"""Which pull a companion file goes to, and whether it is drawn."""

from dataclasses import replace

import numpy as np
import pytest

import spa_core as spa
from spa_lab.analysis.companions import attach
from spa_lab.analysis.members import make_membership
from spa_lab.analysis.pool import pool_project
from spa_lab.content import figures
from spa_lab.content.population.shown import PoolShown
from tests.app.support import new_state
from tests.app.test_assembling import gromacs


@pytest.fixture(scope="module")
def state():
    files = [
        file
        for folder in ("forward", "reverse")
        for name in ("run001", "run002")
        for file in gromacs(folder, name, inside=f"day/{folder}/")
    ]
    return new_state(*files)[0]


def series(name, value=1):
    return spa.InputFile(name, f"time (ps),RMSD (nm)\n0.0,{value}\n200.0,{value}\n".encode())


def attached(state, *files, opened="forward/run001", taken=()):
    """The value that each pull got, the notices and the problems."""
    pulls = make_membership(state.project, state.library).current.pulls
    names = {pull.curve.key: f"{pull.folder}/{pull.name}" for pull in pulls}
    keys = {name: key for key, name in names.items()}
    outcome = attach(files, pulls, keys[opened], {keys[name] for name in taken})
    values = {names[key]: found.values[0] for key, found in outcome.series.items()}
    return values, " ".join(outcome.notices), " ".join(outcome.problems)


def test_a_folders_name_tells_runs_of_one_name_apart(state):
    files = series("rmsd_reverse_run001.csv", 1), series("forward/rmsd_run001.csv", 2)
    assert attached(state, *files) == ({"reverse/run001": 1, "forward/run001": 2}, "", "")


def test_without_it_the_open_pulls_folder_is_served_and_named(state):
    files = series("rmsd_run001.csv", 1), series("rmsd_run002.csv", 2)
    values, notices, _ = attached(state, *files, opened="reverse/run002")
    assert values == {"reverse/run001": 1, "reverse/run002": 2}
    assert "reverse/run001" in notices


def test_only_a_file_that_names_its_pull_replaces_a_series(state):
    values, notices, _ = attached(state, series("rmsd.csv"))
    assert (values, "forward/run001" in notices) == ({"forward/run001": 1}, True)
    for name in ("rmsd.csv", "rmsd_run099.csv", "rmsd_run001.csv"):
        values, _, problems = attached(state, series(name), taken=["forward/run001"])
        assert (values, "has a series already" in problems) == ({}, True)
    values, notices, _ = attached(state, series("forward_run001.csv"), taken=["forward/run001"])
    assert (values, "replaced" in notices) == ({"forward/run001": 1}, True)


def test_a_reverse_pull_shows_its_series(state):
    pulls = make_membership(state.project, state.library).current.pulls
    ramp = spa.InputFile("reverse_run001.csv", b"time (ps),RMSD (nm)\n0,0\n100,1\n200,2\n")
    found = attach([ramp], pulls, "", set()).series
    project = replace(state.project, pooling=replace(state.project.pooling, companions=found))
    pool = pool_project(project, state.library)
    shown = PoolShown(pool=pool, units=state.display.units(pulls[0].curve.trace))
    chart = figures.POPULATION.figures["companion"].chart(shown)
    (drawn,) = (layer for layer in chart.layers if layer.key == "reverse" and not layer.is_empty)
    x, y = (drawn.data[name][np.isfinite(drawn.data["y"])] for name in "xy")
    assert y.size >= 2
    assert x == pytest.approx(3.3 - y, abs=1e-3)
