"""The Folding page, its exports, and the same results from `spa analyze`."""

import runpy
from dataclasses import replace
from functools import cache

import pytest

import spa_core as spa
from spa_core.synthetic import Hairpin, Tweezers
from spa_lab import notebook
from spa_lab.analysis.kinetics import rate_data
from spa_lab.analysis.library import read_project
from spa_lab.analysis.members import make_membership
from spa_lab.cli import main
from spa_lab.content.folding_results import FoldingResults
from spa_lab.content.tables.glossary import all_columns
from spa_lab.content.teeth import teeth_table
from spa_lab.export.catalogue import FOLDING
from spa_lab.project_file import pack_project, unpack_project
from spa_lab.server.page import TabSwitch
from tests.app.support import new_state
from tests.export.support import read_csv

KT = Tweezers().thermal_energy


@cache
def cycles_file(energy):
    """Force against the trap's position, with no stiffness."""
    hairpin = Hairpin(energies=(energy,), hopping_rate=12)
    run = Tweezers(hairpin=hairpin, cycles=12, speed=300, sample_rate=1000).simulate()
    rows = zip(run.time, run.stage, run.force, strict=True)
    text = "time (s),trap position (nm),force (pN)\n"
    text += "".join(f"{time:.3f},{stage:.3f},{force:.3f}\n" for time, stage, force in rows)
    return spa.InputFile(f"hairpin{energy}.csv", text.encode())


def results_of(project):
    return FoldingResults(project=project, library=read_project(project))


def test_the_page_keeps_files_apart_until_they_share_a_label():
    state, workers = new_state(cycles_file(45), cycles_file(38))
    tabs = TabSwitch(state)
    state.tab = "Population"
    workers.finish()
    view = tabs.views.current
    assert (view.menu.value, "Free energy" in view.menu.options) == ("Folding", False)
    page = view.pages.current
    for energy in (45, 38):
        own = [c for c in state.library.curves if c.trace.name.startswith(f"hairpin{energy}")]
        state.select(own[3].key)
        workers.finish()
        assert page.shown.results.folding.free_energy.value / KT == pytest.approx(energy, abs=1.2)
        assert "1 other molecule" in page.shown.panels["findings"][0].text
        assert all(chart.shown for chart in page.shown.charts.values())
        membership = make_membership(state.project, state.library)
        assert {c for c, _ in rate_data(state.project, state.library, membership).curves} == set(
            own
        )
    assert view._fits == {}
    assert teeth_table(own[0], spa.Units())[0][3:5] == ["Force (pN)", "After (pN)"]

    labels = {curve.key: "one" for curve in state.library.curves}
    state.project = replace(state.project, pooling=replace(state.project.pooling, labels=labels))
    workers.finish()
    assert "differ in their work" in page.shown.verdict.text


def test_the_exports_follow_the_chain_and_the_exclusions(tmp_path):
    project = new_state(cycles_file(45))[0].project
    whole = results_of(project)
    first = whole.curves[0]
    pooling = replace(project.pooling, excluded={first.key: (sum(first.teeth[0].time_range) / 2,)})
    project = replace(project, pooling=pooling, tweezers_polymer=spa.Polymer(persistence_length=2))
    results = results_of(unpack_project(spa.InputFile("a.spalab", pack_project(project))))
    folding = results.cycles.folding
    assert folding.length.value < 0.95 * whole.cycles.folding.length.value
    assert "persistence length of 2 nm" in results.methods
    assert "excluded 1 sweep" in results.methods

    tables = {name: read_csv(FOLDING.file(results, f"{name}.csv")) for name in FOLDING.tables}
    assert {name for table in tables.values() for name in table} <= set(all_columns())
    assert tables["folding"].unfolding_energy[0] == pytest.approx(folding.free_energy.value)
    assert len(tables["sweeps"]) == 23
    assert len(tables["rips"]) == tables["sweeps"].events.sum()
    assert notebook.figures(folding)["crooks"]

    script = tmp_path / "script.py"
    script.write_bytes(
        FOLDING.file(results, "script.py").replace(b'"."', repr(str(tmp_path)).encode())
    )
    (tmp_path / "hairpin45.csv").write_bytes(cycles_file(45).data)
    assert runpy.run_path(str(script))["folding"].free_energy == folding.free_energy


def test_the_command_gives_each_molecule_its_own_row(tmp_path, capsys):
    files = [cycles_file(45), cycles_file(38)]
    for file in files:
        (tmp_path / file.name).write_bytes(file.data)
    paths = [str(tmp_path / file.name) for file in files]
    options = ["--out", str(tmp_path / "out"), "--jobs", "1", "--persistence-length", "1.2"]
    assert main(["analyze", *paths, *options]) == 0
    polymer = spa.Polymer(persistence_length=1.2)
    found = [spa.fit_folding(spa.read(file), polymer=polymer) for file in files[::-1]]
    table = read_csv(tmp_path / "out" / "folding.csv")
    assert list(table.unfolding_energy) == pytest.approx([f.free_energy.value for f in found])
    rips = sum(len(sweep.rips) for folding in found for sweep in folding.sweeps)
    assert len(read_csv(tmp_path / "out" / "rips.csv")) == rips
    assert "Crooks plot" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert not (tmp_path / "out" / "kinetics.csv").exists()
