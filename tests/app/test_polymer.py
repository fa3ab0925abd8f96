"""The polymer model, from the project to the files that are made of it."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import spa_core as spa
from spa_lab.analysis import library
from spa_lab.analysis.settings_file import Recipe, pack_settings
from spa_lab.cli import main
from spa_lab.content.fit_results import FitResults
from spa_lab.content.population.results import PopulationResults
from spa_lab.export.catalogue import FIT, POPULATION
from spa_lab.project_file import pack_project, unpack_project
from spa_lab.views.polymer_tools import PolymerTools
from tests.app.support import new_state, sawtooth_file
from tests.export.support import read_csv

POLYMER = spa.Polymer(
    persistence_length=0.45,
    persistence_error=0.02,
    stretch_modulus=20_000,
    series=[spa.Linker.freely_jointed(kuhn_length=0.7, contour_length=5)],
)


@pytest.fixture(scope="module")
def files():
    return [sawtooth_file(f"{seed}.csv", seed=seed, domains=2) for seed in range(2)]


@pytest.fixture(scope="module")
def chosen(files):
    state, workers = new_state(*files)
    state.project = replace(state.project, polymer=POLYMER)
    workers.finish()
    return state


def test_a_change_neither_reads_nor_looks_for_ruptures(files, monkeypatch):
    state, workers = new_state(*files)
    before = state.library.curves[0]
    expected = spa.find_teeth(before.trace, polymer=POLYMER)
    monkeypatch.setattr(library, "find_teeth", None)
    monkeypatch.setattr(spa, "read", None)
    state.project = replace(state.project, polymer=POLYMER)
    assert state.busy
    workers.finish()
    after = state.library.curves[0]
    assert [t.contour_length for t in after.teeth] == [t.contour_length for t in expected]
    assert after.teeth[1].contour_length < before.teeth[1].contour_length - 4
    assert after.teeth[1].trace is before.teeth[1].trace
    assert state.analysis.curve.polymer == POLYMER


def test_saved_files_carry_it(chosen):
    assert unpack_project(spa.InputFile("p", pack_project(chosen.project))).polymer == POLYMER
    settings = pack_settings(Recipe.of(chosen.project, chosen.library))
    state, _ = new_state(spa.InputFile("s.json", settings))
    assert state.project.polymer == POLYMER


def test_the_methods_and_the_script_follow_it(chosen, files, tmp_path, monkeypatch):
    results = FitResults(analysis=chosen.analysis)
    for fact in ("extensible worm-like", "0.450 ± 0.020 nm", "20000 pN", "Kuhn length of 0.7 nm"):
        assert fact in FIT.methods(results)
    monkeypatch.chdir(tmp_path)
    for file in files:
        Path(file.name).write_bytes(file.data)
    exec(FIT.script(results), names := {})
    assert names["tooth"].chain == chosen.analysis.tooth.chain


def test_the_population_follows_it(chosen):
    pooled = PopulationResults(project=chosen.project, library=chosen.library)
    lengths = [pull.tooth.contour_length for pull in pooled.pool.pulls]
    assert pooled.pool.population.contour_lengths == pytest.approx(lengths)
    assert "Kuhn length of 0.7 nm" in POPULATION.methods(pooled)
    peaks = read_csv(POPULATION.file(pooled, "length_peaks.csv"))
    assert list(peaks.curves_at_peak) == [2, 2, 2]
    assert list(peaks.contour_increment[:2]) == pytest.approx([28.4] * 2, abs=1.5)


def test_the_batch_takes_it_from_the_settings_and_the_options(chosen, files, tmp_path, capsys):
    (tmp_path / "0.csv").write_bytes(files[0].data)
    (tmp_path / "s.json").write_bytes(pack_settings(Recipe(polymer=POLYMER)))
    command = ["analyze", str(tmp_path / "0.csv"), "--out", str(tmp_path / "out"), "--jobs", "1"]
    assert main([*command, "--settings", str(tmp_path / "s.json"), "--length-fit", "tooth"]) == 0
    fitted = replace(POLYMER, fitted=True, persistence_error=0)
    teeth = spa.find_teeth(spa.read(files[0])[0], polymer=fitted)
    summary = read_csv(tmp_path / "out" / "summary.csv")
    errors = [tooth.chain.persistence_length_error for tooth in teeth]
    assert list(summary.persistence_length_error) == pytest.approx(errors)
    assert json.loads(summary.polymer[0])["fitted"]
    assert "fitted to each tooth" in (tmp_path / "out" / "report.html").read_text("utf-8")
    assert main(command) != 0  # those results are of another polymer
    with pytest.raises(SystemExit):
        main([*command, "--length-fit", "shared"])
    assert "needs all the accepted curves" in capsys.readouterr().err


@pytest.mark.parametrize("typed", ["", "-1", "soft", "1e9"])
def test_a_wrong_length_is_refused_and_the_field_goes_back(typed):
    state, _ = new_state()
    field = PolymerTools(state).panel[1]
    field.value = typed
    assert (state.project.polymer, field.value) == (spa.Polymer(), "0.4")
    assert "ersistence length" in state.messages[0].text
