"""The examples in the pages on batches, exports and populations run as they stand."""

import re
import shlex
from pathlib import Path

import spa_core as spa
from spa_lab.analysis.settings_file import Recipe, pack_settings
from spa_lab.cli import main
from spa_lab.project_file import open_project, save_project
from tests.app.support import sawtooth_file
from tests.export.support import read_csv, worked_project

ROOT = Path(__file__).parents[2]


def example(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return "\n".join(re.findall(f"```{language}\n(.*?)```", text, re.DOTALL))


def test_the_batch_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("curves").mkdir()
    Path("curves/saw.csv").write_bytes(sawtooth_file(domains=1).data)
    Path("spa-settings.json").write_bytes(pack_settings(Recipe(settings=worked_project().settings)))
    program, *arguments = shlex.split(example("batch.md", "sh"))
    assert (program, main(arguments)) == ("spa", 0)
    assert list(read_csv("results/summary.csv").windows) == [5, 5]


def test_copying_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_project(worked_project(), "titin.spalab")
    exec(example("export.md", "python"), {})
    assert open_project("copy.spalab") == worked_project()


def test_a_shared_length_and_a_superposition(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("day").mkdir()
    for seed in range(3):
        Path(f"day/{seed}.csv").write_bytes(sawtooth_file(seed=seed).data)
    exec(example("polymers.md", "python"), names := {})
    assert [peak.curves for peak in names["together"].peaks] == [3] * 4


def test_pooling_a_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("pulls").mkdir()
    for group in spa.group_files(ROOT / "assets" / "demos" / "two_basins.zip"):
        for file in group:
            Path("pulls", file.name.replace("/", "_")).write_bytes(file.data)
    exec(example("population.md", "python"), {})
    assert "mostly conformational" in capsys.readouterr().out
