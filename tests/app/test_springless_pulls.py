"""A pull without a spring, on the page and in a batch."""

import pandas as pd
import pytest

import spa_core as spa
from spa_lab.cli import main
from spa_lab.content.fit_results import FitResults
from spa_lab.export.catalogue import FIT
from spa_lab.project_file import pack_project
from tests.app.support import new_state
from tests.app.test_import_panel import Panel
from tests.readers.md_runs import run

FORCES = [
    spa.InputFile(f"{name}_pullf.xvg", run(f"gromacs/{name}")["md_pullf.xvg"].encode())
    for name in ("held_bare", "held_reverse")
]


def test_one_answer_opens_all_and_is_saved_with_the_project():
    panel = Panel(*FORCES)
    rows = panel.view._constants._rows
    assert [name for name in rows if rows[name].visible] == ["speed", "temperature"]
    rows["speed"][0].value, rows["temperature"][0].value = "-5e10", "280"
    panel.press(panel.view._open)
    assert panel.calibration._fields["spring_constant"].disabled

    state, _ = new_state(spa.InputFile("a.spalab", pack_project(panel.state.project)))
    traces = [curve.trace for curve in state.library.curves]
    assert [(t.speed, t.temperature) for t in traces] == [pytest.approx((-5e10, 280))] * 2
    assert "no spring" in state.analysis.problem
    assert b"no spring" in FIT.file(FitResults(analysis=state.analysis), "report.html")


def test_a_batch_lists_why_there_is_no_fit_and_does_not_fail(tmp_path):
    (tmp_path / FORCES[1].name).write_bytes(FORCES[1].data)
    arguments = [tmp_path / FORCES[1].name, "--speed=-5e10", "--jobs=1", "--out", tmp_path / "out"]
    assert main(["analyze", *map(str, arguments)]) == 0
    (row,) = pd.read_csv(tmp_path / "out/summary.csv").itertuples()
    assert "no spring" in row.problem
    assert (row.speed, pd.isna(row.spring_constant)) == (pytest.approx(-5e10), True)
