"""Removing one curve of a file that holds several."""

import io
import runpy
import zipfile
from dataclasses import replace

import pandas as pd
import pytest

from spa_core import CurveEdits, InputFile
from spa_lab.analysis.library import read_project
from spa_lab.cli import main
from spa_lab.content.fit_results import FitResults
from spa_lab.export.catalogue import FIT
from spa_lab.project.project import Project, ReadOptions, Upload
from spa_lab.project_file import open_project, save_project
from tests.app.support import new_state
from tests.export.support import read_csv
from tests.readers.samples import jpk, zipped


def force_map(pixels=3):
    """Each pixel has a curve of its own."""
    members = {}
    for pixel in range(pixels):
        with zipfile.ZipFile(io.BytesIO(jpk(seed=pixel))) as curve:
            for name in curve.namelist():
                place = name if name == "header.properties" else f"index/{pixel}/{name}"
                members[place] = curve.read(name)
    return InputFile("day.jpk-force-map", zipped(members))


MAP = force_map()


def listed(library):
    return [int(curve.key[-1]) for curve in library.curves]


def test_only_that_curve_goes_and_the_file_goes_with_the_last():
    state, pool = new_state(MAP)
    first, second, third = (curve.key for curve in state.library.curves)
    for key in (first, second):
        state.edit(key, CurveEdits(force_offset=1))
    state.remove([second])
    pool.finish()
    assert (listed(state.library), list(state.project.edits)) == ([0, 2], [first])

    state.set_options({state.project.uploads[0].key: ReadOptions(temperature=290.0)})
    pool.finish()
    assert listed(state.library) == [0, 2]
    state.add_files([MAP])
    pool.finish()
    assert listed(state.library) == [0, 1, 2]

    for key in (third, first, second):  # faster than the list follows
        state.remove([key])
    pool.finish()
    assert (state.project.uploads, state.library.entries) == ((), {})


def test_a_file_with_nothing_left_is_listed_as_refused():
    upload = replace(Upload.of((MAP,)), removed=frozenset(range(3)))
    (entry,) = read_project(Project(uploads=(upload,))).entries.values()
    assert "all its curves were removed" in str(entry.error)


def test_it_stays_out_of_the_instrument_the_project_the_script_and_the_batch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / MAP.name).write_bytes(MAP.data)
    state, pool = new_state(MAP)
    with_all = state.analysis.instrument.diffusion
    state.remove([state.library.curves[0].key])
    pool.finish()
    results = FitResults(analysis=state.analysis)
    model = results.result.model
    assert len(model.instrument.motions) == 2
    assert model.instrument.diffusion != pytest.approx(with_all, rel=1e-6)

    save_project(state.project, "work.spalab")
    assert listed(read_project(open_project("work.spalab"))) == [1, 2]

    (tmp_path / "script.py").write_text(FIT.script(results), encoding="utf-8")
    assert runpy.run_path("script.py")["model"].windows.equals(model.windows)

    assert main(["analyze", "work.spalab", "--out", "out", "--jobs", "1"]) == 0
    assert set(read_csv("out/summary.csv").curve) == {c.trace.name for c in state.library.curves}
    (table,) = (tmp_path / "out").rglob(f"*{results.stem}_windows.csv")
    page = read_csv(FIT.file(results, "windows.csv"))
    pd.testing.assert_frame_equal(read_csv(table), page, rtol=1e-10)
