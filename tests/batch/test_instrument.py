"""The instrument of a batch depends only on the set of files, and is never mixed in silence."""

import shutil
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import spa_core as spa
from spa_core.synthetic import PICOFORCE
from spa_lab.analysis.analysis import analyse
from spa_lab.analysis.library import read_project
from spa_lab.batch import command, listing, plan
from spa_lab.batch.motions import MotionReader, pack_motions
from spa_lab.cli import main
from spa_lab.demos.curves import _as_table, opening_demos
from spa_lab.project.project import Project, Provenance, ReadOptions, Selection, Upload, curve_key
from spa_lab.project_file import save_project
from tests.export.support import read_csv


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(command, "run_report", lambda tally, *_: repr(tally.counts).encode())
    spa.assess(spa.fit(spa.find_teeth(spa.read(curve(0))[0])[0].trace))  # workers start warm


@cache
def curve(number, **changes):
    recording = replace(PICOFORCE, domains=1, **changes).simulate(number)
    return _as_table(f"c{number}.csv", recording, time_decimals=9)


def store(folder, numbers, **changes):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number in numbers:
        Path(folder, f"c{number}.csv").write_bytes(curve(number, **changes).data)


def analyze(*arguments, out="out"):
    return main(["analyze", *arguments, "--out", out, "--jobs", "1"])


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.name[0] != "."}


def fresh(*arguments):
    assert analyze(*arguments, out="fresh") == 0
    return contents("fresh")


def test_teeth_borrow_the_instrument_of_all_curves(capsys):
    store("day", range(5))
    store("day", [5], attached=False)
    store("day", [6], noise_sd=1.5)
    shutil.copy("day/c1.csv", "day/c0 again.csv")
    assert analyze("day") == 0
    curves = spa.read("day")
    instrument = spa.measure_instrument(curves)
    (row,) = read_csv("out/instrument.csv").itertuples()
    assert row.free_diffusion == pytest.approx(instrument.diffusion, rel=1e-9)
    assert row.free_diffusion == pytest.approx(PICOFORCE.diffusion, rel=0.1)
    roles = read_csv("out/instrument_curves.csv").set_index("curve").role
    assert (roles["c5"], roles["c6"]) == ("measured", "left out")
    assert {roles["c1"], roles["c0 again"]} == {"measured", "copy"}
    summary = read_csv("out/summary.csv")
    assert set(summary.instrument_id) == {row.instrument_id}
    tooth = spa.find_teeth(spa.use_instrument(spa.read("day/c2.csv")[0], instrument))[-1]
    last = summary[summary.curve == "c2"].iloc[-1]
    expected = spa.fit(tooth.trace).mean_diffusion()[1:]
    assert (last.diffusion_low, last.diffusion_high) == pytest.approx(expected, rel=1e-6)
    fits = summary[summary.table.notna()]
    passed, untested = (fits.passed & fits.tested).sum(), (fits.tested == False).sum()  # noqa: E712
    assert untested
    assert f"({passed} pass the Q-test, {untested} too short to test)" in capsys.readouterr().out


@pytest.mark.parametrize("second", [["monday", "tuesday"], ["tuesday"]])
def test_an_extended_folder_equals_a_fresh_run(second, capsys):
    store("monday", range(3))
    store("tuesday", range(3, 5))
    assert analyze("monday") == 0
    before = contents("out")
    assert analyze(*second) == 0
    assert "teeth of 3 earlier files are fitted again" in capsys.readouterr().err
    assert contents("out") == fresh("monday", "tuesday")
    assert contents("out")["c0_tooth2_windows.csv"] != before["c0_tooth2_windows.csv"]


def test_another_cantilever_leaves_earlier_teeth_alone(capsys):
    store("day", range(2))
    assert analyze("day") == 0
    store("day", [2, 3], spring_constant=40.0)
    assert analyze("day") == 0
    said = capsys.readouterr().err
    assert "2 of 4 were done before" in said
    assert "fitted again" not in said
    assert contents("out") == fresh("day")
    rows = read_csv("out/summary.csv").merge(read_csv("out/instrument.csv"), on="instrument_id")
    assert list(rows.spring_constant_x) == list(rows.spring_constant_y)
    assert set(rows.spring_constant_x) == {40.0, PICOFORCE.spring_constant}


def test_a_removed_or_changed_file_leaves_the_instrument(capsys):
    store("day", range(4))
    assert analyze("day") == 0
    Path("day/c3.csv").unlink()
    assert analyze("day") == 0
    assert "such as day/c3.csv, can no longer be found" in capsys.readouterr().err
    kept = {name: data for name, data in contents("out").items() if not name.startswith("c3_")}
    assert kept == fresh("day") != contents("out")
    shutil.rmtree("fresh")
    Path("day/c2.csv").write_bytes(curve(9).data)
    assert analyze("day", "--overwrite") == 0
    assert contents("out") == fresh("day")


def test_rows_whose_files_are_out_of_reach_keep_their_instrument_and_say_so(capsys):
    store("monday", range(3))
    store("tuesday", range(3, 5))
    assert analyze("monday") == 0
    before = read_csv("out/summary.csv")
    Path("monday").rename("archive")
    assert analyze("tuesday") == 0
    assert "The summary mixes instruments" in capsys.readouterr().out
    summary, listed = read_csv("out/summary.csv"), read_csv("out/instrument.csv")
    assert list(summary.diffusion_low[: len(before)]) == pytest.approx(
        list(before.diffusion_low), nan_ok=True
    )
    assert list(listed.instrument_status) == ["current", "outdated"]
    assert list(listed.instrument_curves) == [5, 3]
    assert list(listed.instrument_id) == list(summary.instrument_id.iloc[[-1, 0]])
    assert analyze("archive") == 0
    Path("archive").rename("monday")
    assert contents("out") == fresh("monday", "tuesday")


def test_a_zip_or_a_project_of_an_earlier_run_is_found_again():
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("in/c0.csv", curve(0).data)
    Path("day").mkdir()
    save_project(Project(uploads=(Upload.of((curve(1),)),)), "day/p.spalab")
    store("day", [2])
    assert analyze("a.zip", "day/p.spalab") == 0
    assert analyze("day") == 0
    assert contents("out") == fresh("a.zip", "day/p.spalab", "day")


@pytest.mark.parametrize("stop", range(1, 8, 2))
def test_an_interrupted_refit_is_made_good_even_after_more_files_came(stop, monkeypatch):
    for day, numbers in (("a", [0, 1]), ("b", [2]), ("c", [3])):
        store(day, numbers)
    assert analyze("a") == 0
    put_in_place, tables = Path.replace, []

    def interrupted(partial, path):
        put_in_place(partial, path)
        tables.extend([path] * ("tooth" in path.name))
        if len(tables) == min(stop, 6):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupted)
        assert analyze("b") == 130
    assert analyze("b", "c") == 0
    assert contents("out") == fresh("a", "b", "c")


def test_a_projects_demos_and_its_data_measure_apart_as_on_the_page():
    demos = [
        Upload.of((curve(number),), provenance=Provenance("demo", "A demo.")) for number in range(3)
    ]
    own = [Upload.of((curve(number),)) for number in (3, 4)]
    selection = Selection(curve=curve_key(demos[0].key, 0))
    project = Project(uploads=(*demos, *own), selection=selection)
    save_project(project, "p.spalab")
    assert analyze("p.spalab") == 0
    rows = read_csv("out/summary.csv").groupby("curve").last()
    assert rows.instrument_curves.to_dict() == {"c0": 3, "c3": 2, "c4": 2}
    for page in read_project(project).curves:
        if page.trace.name in rows.index:
            tooth = Selection(tooth_at=np.mean(page.teeth[-1].time_range))
            low = analyse(page, tooth, project.settings).result.model.mean_diffusion()[1]
            assert rows.diffusion_low[page.trace.name] == pytest.approx(low, rel=1e-12)


def test_a_tooths_report_names_the_files_that_measure_its_instrument():
    store("day", [0])
    store("day", [1], attached=False)
    assert analyze("day", "--also", "report") == 0
    assert "day/c1.csv" in Path("out/c0_tooth1_report.html").read_text("utf-8")


def test_stored_motions_keep_every_digit():
    (trace,) = spa.read(replace(curve(0), name="\udce9.csv"))
    options = ReadOptions(temperature=300.0, columns={"force": {"column": 2}})
    parts = MotionReader().unpack(pack_motions([trace], options, frozenset())).free_parts
    assert (parts.source.files, parts.options) == (trace.source.files, options)
    (stored,), motion = parts.motions, trace.free_motion
    assert (stored.key, stored.gap_friction) == (motion.key, motion.gap_friction)
    assert np.array_equal(spa.Instrument.of(stored).tables, spa.Instrument.of(motion).tables)


def test_a_thermal_recording_is_measured_and_is_no_failure(shared_data):
    path = shared_data / "public/thermal/jpk_PFQNM_water.tnd"
    store("day", [0])
    shutil.copy(path, "day")
    assert analyze("day") == 0
    thermal = read_csv("out/summary.csv").query("status == 'thermal'").instrument_id.item()
    resonance = read_csv("out/instrument.csv").set_index("instrument_id").resonance[thermal]
    assert resonance == pytest.approx(spa.measure_instrument(spa.read(path)).resonance)


def test_a_real_day_gives_values(shared_data):
    assert analyze(str(shared_data / "public/picoforce_day")) == 0
    assert 1200 < read_csv("out/instrument.csv").free_diffusion.item() < 1600
    teeth = read_csv("out/summary.csv").query("samples >= 60 and ends_in != 'adhesion'")
    assert (teeth.diffusion_kind == "value").mean() >= 0.9


def test_a_long_run_is_measured_block_by_block_in_the_order_of_recording(monkeypatch, capsys):
    monkeypatch.setattr(listing, "MOST_AT_ONCE", 4)
    store("night", range(5, 12))
    assert analyze("night") == 0
    summary = read_csv("out/summary.csv").set_index(["curve", "tooth"]).sort_index()
    assert len(read_csv("out/instrument.csv")) == 3
    for name, block in (("first", [5, 6]), ("last", [9, 10, 11])):
        store(name, block)
        assert analyze(name, out=f"{name}_out") == 0
        alone = read_csv(f"{name}_out/summary.csv").set_index(["curve", "tooth"]).sort_index()
        columns = ["instrument_id", "diffusion_low", "rupture_force"]
        assert summary.loc[alone.index, columns].equals(alone[columns])
    store("night", [12])
    capsys.readouterr()
    assert analyze("night") == analyze("night", out="fresh") == 0
    assert "the teeth of 3 earlier files are fitted again" in capsys.readouterr().err
    assert contents("out") == contents("fresh")


def test_a_simulation_among_too_many_files_and_a_run_past_the_limit_are_refused(
    monkeypatch, capsys
):
    monkeypatch.setattr(listing, "MOST_AT_ONCE", 4)
    store("night", range(3))
    for file in opening_demos()[-1].upload.files:
        Path("night", Path(file.name).name).write_bytes(file.data)
    assert analyze("night") == 1
    assert "belongs to a simulation" in capsys.readouterr().err
    monkeypatch.setattr(plan, "MOST_FILES", 5)
    assert analyze("night") == 1
    assert "up to 5 files" in capsys.readouterr().err
    assert not Path("out").exists()
