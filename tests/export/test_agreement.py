"""The page, its script, its saved project and the command give one day the same numbers."""

import runpy
from dataclasses import replace

import pandas as pd
import pytest

from spa_core import InputFile
from spa_lab.cli import main
from spa_lab.content.fit_results import FitResults
from spa_lab.demos.curves import simulated_day
from spa_lab.export.catalogue import FIT
from spa_lab.project_file import pack_project
from tests.app.support import new_state
from tests.export.support import read_csv
from tests.readers.test_thermal import tnd


def test_page_script_project_and_batch_agree(tmp_path, monkeypatch):
    day = [upload.files[0] for upload in simulated_day()[:6]]
    files = [replace(file, name=f"day/{5 + number}.csv") for number, file in enumerate(day)]
    files.append(replace(tnd(), name="day/tune.tnd"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "day").mkdir()
    for file in files:
        (tmp_path / file.name).write_bytes(file.data)
    state, pool = new_state(*files[3:])
    state.add_files(files[:3])
    pool.finish()
    results = FitResults(analysis=state.analysis)
    model = results.result.model
    assert len(model.instrument.motions) == 6

    (tmp_path / "script.py").write_text(FIT.script(results), encoding="utf-8")
    assert runpy.run_path("script.py")["model"].windows.equals(model.windows)

    reopened, _ = new_state(InputFile("saved.spalab", pack_project(state.project)))
    assert reopened.analysis.result.model.windows.equals(model.windows)

    assert main(["analyze", "day", "--out", "out", "--jobs", "1"]) == 0
    (table,) = (tmp_path / "out").rglob(f"{results.stem}_windows.csv")
    page = read_csv(FIT.file(results, "windows.csv"))
    pd.testing.assert_frame_equal(read_csv(table), page, rtol=1e-10)
    batch = read_csv("out/instrument.csv").free_diffusion[0]
    assert batch == pytest.approx(model.instrument.diffusion, rel=1e-10)
