import os
import subprocess
import sys
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import spa_core as spa
from spa_lab.analysis.settings_file import Recipe, pack_settings
from spa_lab.batch import command, passes, worker
from spa_lab.batch.journal import Journal
from spa_lab.batch.plan import find_inputs
from spa_lab.cli import main
from spa_lab.export.catalogue import FIT
from spa_lab.project.project import Selection
from spa_lab.project_file import save_project
from tests.app.support import sawtooth_file
from tests.export.support import read_csv, subject_of, worked_project

needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux only")


@pytest.fixture(scope="module")
def saw():
    file = sawtooth_file(domains=1)
    spa.assess(spa.fit(spa.find_teeth(spa.read(file)[0])[0].trace))  # forked workers start warm
    return file


@pytest.fixture
def data(tmp_path, saw):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "saw.csv").write_bytes(saw.data)
    return tmp_path / "data"


@pytest.fixture
def quick(monkeypatch):
    """Drawing the report's figure would take most of each run's time."""
    monkeypatch.setattr(command, "run_report", lambda tally, *_: repr(tally.counts).encode())


def analyze(*arguments):
    return main(["analyze", *map(str, arguments)])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name[0] != "."}


def test_tables_equal_the_engines_and_a_bad_file_stops_no_other(data, saw, tmp_path, capsys):
    out = tmp_path / "out"
    (data / "empty.csv").write_bytes(b"")
    (data / "bare.csv").write_bytes(sawtooth_file(domains=1, constants=False).data)
    assert analyze(data, tmp_path / "gone.csv", "--out", out, "--windows", 4, "--xlsx") == 1
    assert "empty.csv: the file is empty" in capsys.readouterr().err
    causes = read_csv(out / "failures.csv").set_index("source_file").cause
    assert list(causes.index) == ["data/bare.csv", "data/empty.csv", "gone.csv"]
    assert "--spring-constant" in causes["data/bare.csv"]
    summary = read_csv(out / "summary.csv")
    teeth = spa.find_teeth(spa.read(saw)[0])
    assert list(summary.table) == ["saw_tooth1_windows.csv", "saw_tooth2_windows.csv"]
    for row, tooth in zip(summary.itertuples(), teeth, strict=True):
        model = spa.fit(tooth.trace, windows=4)
        written = pd.read_csv(out / row.table)
        pd.testing.assert_frame_equal(written[model.windows.columns], model.windows)
        assert row.rupture_force == pytest.approx(tooth.rupture_force)
        assert (row.diffusion_low, row.diffusion_high) == pytest.approx(model.mean_diffusion()[1:])
    assert list(pd.read_excel(out / "summary.xlsx").table) == list(summary.table)
    report = (out / "report.html").read_text("utf-8")
    for fact in ("cut into 4 windows", "the temperature was assumed", "the file is empty"):
        assert fact in report
    assert str(tmp_path) not in "".join(map(str, contents(out).values()))


def test_a_project_or_its_settings_give_the_pages_numbers(tmp_path, quick):
    project = worked_project()
    upload, curve = project.uploads[0], project.selection.curve
    start, end = subject_of(project).analysis.tooth.time_range
    ranged = replace(project, selection=Selection(curve=curve, time_range=(start + 0.005, end)))
    save_project(ranged, tmp_path / "work.spalab")
    assert analyze(tmp_path / "work.spalab", "--out", tmp_path / "a", "--also", "work") == 0
    (tmp_path / "saw.csv").write_bytes(upload.files[0].data)
    recipe = Recipe(
        settings=replace(project.settings, windows=3), polymer=project.polymer, read=upload.options
    )
    (tmp_path / "s.json").write_bytes(pack_settings(recipe))
    options = ("--settings", tmp_path / "s.json", "--windows", 5)
    assert analyze(tmp_path / "saw.csv", "--out", tmp_path / "b", *options) == 0
    for page, path, table in (
        (project, "a/saw_tooth2_windows.csv", "windows.csv"),
        (project, "a/saw_tooth2_work.csv", "work.csv"),
        (ranged, "a/saw_range_windows.csv", "windows.csv"),
        (replace(project, uploads=(upload,), edits={}), "b/saw_tooth2_windows.csv", "windows.csv"),
    ):
        expected = read_csv(FIT.file(subject_of(page), table))
        pd.testing.assert_frame_equal(read_csv(tmp_path / path), expected, rtol=1e-10)


def test_like_names_get_their_own_tables_inside_the_folder(saw, tmp_path, quick):
    with zipfile.ZipFile(tmp_path / "night.zip", "w") as archive:
        for name in ("a/=saw.csv", "b/=SAW.csv", "../../saw.csv"):
            archive.writestr(name, saw.data)
    assert analyze(tmp_path / "night.zip", "--out", tmp_path / "out") == 0
    assert len({p.name.casefold() for p in (tmp_path / "out").glob("*_windows.csv")}) == 6
    assert {path.name for path in tmp_path.iterdir()} == {"night.zip", "out"}
    assert set(read_csv(tmp_path / "out" / "summary.csv").curve) == {"'=saw", "'=SAW", "saw"}


@pytest.mark.parametrize("name", ["saw_tooth1_windows.csv", "summary.csv"])
@pytest.mark.parametrize("after_a_run", [False, True])
def test_a_file_of_the_users_is_not_overwritten_unasked(data, name, after_a_run, quick):
    out = data.parent / "out"
    out.mkdir()
    if after_a_run:
        assert analyze(data, "--out", out) == 0
    (out / name).write_text("mine")
    assert analyze(data, "--out", out) == 1
    assert (out / name).read_text() == "mine"
    assert analyze(data, "--out", out, "--overwrite") == 0
    assert len(pd.read_csv(out / name)) > 1


def test_other_settings_or_data_do_not_mix_with_earlier_results(data, quick, capsys):
    out = data / "results"
    assert analyze(data, "--out", out, "--also", "curves") == 0
    before = contents(out)
    assert analyze(data, "--out", out, "--windows", 3) == 1
    assert "other settings" in capsys.readouterr().err
    assert contents(out) == before
    (data / "saw.csv").write_bytes(sawtooth_file(domains=1, seed=9).data)
    assert analyze(data, "--out", out, "--also", "curves") == 1
    assert contents(out)["saw_tooth1_windows.csv"] == before["saw_tooth1_windows.csv"]
    assert analyze(data, "--out", out, "--windows", 3, "--overwrite") == 0
    assert analyze(data, "--out", data / "fresh", "--windows", 3) == 0
    assert contents(out) == contents(data / "fresh")


def test_a_second_run_adds_new_files_and_redoes_only_what_is_missing(data, saw, quick, capsys):
    out = data.parent / "out"
    (data / "b.csv").write_bytes(saw.data)
    (data / "c.csv").write_bytes(saw.data[:10])
    assert analyze(data, "--out", out) == 1
    written = (out / "saw_tooth1_windows.csv").stat().st_mtime_ns
    (out / "b_tooth2_windows.csv").unlink()
    (data / "c.csv").write_bytes(saw.data)
    assert analyze(data, "--out", out) == 0
    assert "1 of 3 were done before" in capsys.readouterr().err
    assert (out / "saw_tooth1_windows.csv").stat().st_mtime_ns == written
    assert analyze(data, "--out", data.parent / "fresh") == 0
    assert contents(out) == contents(data.parent / "fresh")


def test_an_interruption_between_two_tables_of_one_curve_is_made_good(data, quick, monkeypatch):
    out, put_in_place = data.parent / "out", Path.replace

    def interrupted(partial, path):
        if "tooth2" in path.name:
            raise KeyboardInterrupt
        return put_in_place(partial, path)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupted)
        assert analyze(data, "--out", out) == 130
    assert "summary.csv" not in contents(out)
    assert analyze(data, "--out", out) == 0
    assert analyze(data, "--out", data.parent / "fresh") == 0
    assert contents(out) == contents(data.parent / "fresh")


@needs_fork
def test_a_killed_run_resumes_to_identical_output(data, saw, quick, capsys):
    for number in range(96):
        (data / f"{number}.csv").write_bytes(saw.data if number % 12 else b"")
    out = data.parent / "out"
    launch = "import sys; from spa_lab.cli import main; sys.exit(main())"
    arguments = [sys.executable, "-c", launch, "analyze", data, "--out", out]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE) as process:
        while len(list(out.glob("*_windows.csv"))) < 12 and process.poll() is None:
            time.sleep(0.005)
        process.kill()
        process.communicate(timeout=60)  # returns only when the workers have gone too
    assert not (out / "summary.csv").exists()
    assert analyze(data, "--out", out) == 1
    assert "were done before" in capsys.readouterr().err
    assert analyze(data, "--out", data.parent / "whole", "--jobs", 1) == 1
    assert contents(out) == contents(data.parent / "whole")


@needs_fork
@pytest.mark.parametrize("step", ["first_pass", "fit"])
def test_a_file_that_kills_its_worker_fails_alone(data, saw, step, quick, monkeypatch):
    def dies_on_b(job, task):
        if job.key.endswith("b.csv"):
            os._exit(1)
        return getattr(worker, step)(job, task)

    for name in "abc":
        (data / f"{name}.csv").write_bytes(saw.data)
    monkeypatch.setattr(passes, step, dies_on_b)
    assert analyze(data, "--out", data.parent / "out") == 1
    assert list(read_csv(data.parent / "out" / "failures.csv").source_file) == ["data/b.csv"]
    assert set(read_csv(data.parent / "out" / "summary.csv").curve) == {"a", "c", "saw"}


def test_a_file_reached_by_another_path_is_counted_once(data, saw, quick):
    out = data.parent / "out"
    assert analyze(data, "--out", out) == 0
    first = contents(out)
    moved = data.rename(data.parent / "monday")
    for paths in ([moved], [moved / "saw.csv"], data.parent.glob("*")):
        assert analyze(*paths, "--out", out) == 0
        assert contents(out) == first
    (moved / "other").mkdir()
    (moved / "other" / "saw.csv").write_bytes(sawtooth_file(domains=1, seed=1).data)
    assert analyze(moved, "--out", out) == 0
    sources = read_csv(out / "summary.csv").source_file
    assert list(sources) == ["data/saw.csv"] * 2 + ["monday/other/saw.csv"] * 2


def test_a_folder_that_is_named_along_with_a_link_to_it_is_read_once(tmp_path):
    (tmp_path / "day").mkdir()
    (tmp_path / "day" / "a.csv").write_text("0,1,2")
    (tmp_path / "latest").symlink_to("day")
    inputs = find_inputs([tmp_path / "day", tmp_path / "latest"], tmp_path / "out")
    assert [file.name for file in inputs.files] == ["day/a.csv"]


def test_what_cannot_be_run_is_refused_with_its_cause(data, capsys):
    out = data.parent / "out"
    (data.parent / "cut.spalab").write_bytes(b"SPA Lab project, format 1\nPK")
    (data.parent / "none").mkdir()
    for arguments, cause in (
        ((data, "--out", data), "folder of its own"),
        ((data.parent, "--out", data), "among the input"),
        ((data, "--out", data / "saw.csv"), "cannot be written"),
        ((data, "--out", out, "--settings", data / "saw.csv"), "settings cannot be used"),
        ((data.parent / "cut.spalab", "--out", out), "damaged"),
        ((data.parent / "none", "--out", out), "no recordings"),
    ):
        assert analyze(*arguments) == 1
        assert cause in capsys.readouterr().err
    assert analyze(data, "--out", out, "--alpha", 5) == 2
    assert "--alpha must be" in capsys.readouterr().err
    assert not out.exists()
    running = Journal(out, '["another run"]', [], overwrite=False)
    assert analyze(data, "--out", out) == 1
    assert "another spa analyze" in capsys.readouterr().err
    running.close()


def test_the_command_and_the_exports_need_no_web_library():
    script = (
        "import sys, spa_lab.cli, spa_lab.session.state, spa_lab.export.catalogue; "
        "assert not {'panel', 'bokeh', 'holoviews'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
