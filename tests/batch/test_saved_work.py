"""What a settings file carries to which files, and what becomes of earlier results."""

import shutil
import sqlite3
from dataclasses import replace
from pathlib import Path

import pytest

import spa_core as spa
from spa_lab.analysis.library import read_project
from spa_lab.analysis.settings_file import Recipe, pack_settings, unpack_settings
from spa_lab.batch import command
from spa_lab.cli import main
from spa_lab.project.project import Project, ReadOptions, Settings, Upload, curve_key
from spa_lab.project_file import save_project
from tests.app.support import sawtooth_file
from tests.export.support import COLUMNS, read_csv
from tests.readers import samples

SAMPLES = Path(__file__).with_name("samples")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(command, "run_report", lambda *_: b"report")


def analyze(*options, source="data"):
    return main(["analyze", source, "--out", "out", "--jobs", "1", *options])


def store(*files):
    Path("data").mkdir(exist_ok=True)
    for file in files:
        Path("data", file.name).write_bytes(file.data)


def saw(name, seed, **form):
    return sawtooth_file(name, seed=seed, domains=1, **form)


def peaks():
    return read_csv("out/summary.csv").groupby("curve").peak_force.max().to_dict()


def peak_of(file, **options):
    return max(tooth.peak_force for tooth in spa.find_teeth(spa.read(file, **options)[0]))


def save_settings(*uploads):
    project = Project(uploads=uploads)
    Path("s.json").write_bytes(pack_settings(Recipe.of(project, read_project(project))))


def test_a_correction_goes_to_its_own_file_alone():
    mine = spa.InputFile("mine.jpk-force", samples.jpk())
    other = spa.InputFile("other.ibw", samples.asylum())
    unseen = spa.InputFile("unseen.ibw", samples.asylum("Nan,1,-1"))
    save_settings(
        Upload.of((mine,), options=ReadOptions(spring_constant=40.0)), Upload.of((other,))
    )
    store(replace(mine, name="renamed.jpk-force"), other, unseen)
    assert analyze("--settings", "s.json") == 0
    expected = {"other": peak_of(other), "unseen": peak_of(unseen)}
    assert peaks() == pytest.approx(expected | {"renamed": peak_of(mine, spring_constant=40)})


def test_an_answer_goes_to_files_that_ask_the_same_and_only_for_what_they_lack():
    doubled = COLUMNS | {"force": {"column": 2, "unit": "pN", "scale": 2.0}}
    answer = ReadOptions(spring_constant=100.0, temperature=310.0, columns=doubled)
    seen, unseen = saw("seen.csv", 0, header=False), saw("unseen.csv", 1, header=False)
    stating = spa.InputFile("stating.csv", b"# k = 90 pN/nm\n" + unseen.data)
    save_settings(Upload.of((seen,), options=answer))
    store(seen, unseen, stating, clear := saw("clear.csv", 2))
    assert analyze("--settings", "s.json") == 0
    rows = read_csv("out/summary.csv").groupby("curve").first()
    assert rows.spring_constant.to_dict() == {
        "seen": 100,
        "unseen": 100,
        "stating": 90,
        "clear": 50,
    }
    assert rows.temperature.to_dict() == {"seen": 310, "unseen": 310, "stating": 310, "clear": 298}
    assert peaks()["clear"] == pytest.approx(peak_of(clear))
    assert peaks()["unseen"] == pytest.approx(peak_of(unseen, **vars(answer)))


@pytest.mark.parametrize("second", [ReadOptions(), ReadOptions(spring_constant=60.0)])
def test_an_answer_that_did_not_go_to_all_files_on_the_page_goes_to_no_new_one(second):
    files = [saw(f"{seed}.csv", seed, constants=False) for seed in range(3)]
    first = Upload.of((files[0],), options=ReadOptions(spring_constant=50.0))
    save_settings(first, Upload.of((files[1],), options=second))
    store(files[0], files[2])
    assert analyze("--settings", "s.json") == 1
    assert list(read_csv("out/failures.csv").source_file) == ["data/2.csv"]


def test_an_option_rescales_a_projects_baseline_shift():
    upload = Upload.of((spa.InputFile("a.jpk-force", samples.jpk()),))
    edits = spa.CurveEdits(force_offset=20)
    save_project(Project(uploads=(upload,), edits={curve_key(upload.key, 0): edits}), "p.spalab")
    assert analyze(source="p.spalab") == 0
    before = peaks()["a"]
    assert analyze("--spring-constant", "100", "--overwrite", source="p.spalab") == 0
    assert peaks()["a"] == pytest.approx(2 * before, abs=4)


def test_a_bad_curve_of_a_map_is_listed_and_the_others_are_analysed():
    store(spa.InputFile("map.jpk-force-map", samples.jpk_map()))
    assert analyze() == 1
    assert set(peaks()) == {"map #1", "map #3"}
    assert "map #2: the force never changes" in read_csv("out/failures.csv").cause.item()


@pytest.mark.parametrize("changed", [saw("a.csv", 5), spa.InputFile("a.csv", b"spoilt")])
def test_the_rows_of_a_changed_input_leave_the_summary(changed):
    store(saw("a.csv", 0), saw("b.csv", 1))
    assert analyze() == 0
    before = Path("out/summary.csv").read_bytes()
    store(changed)
    for _ in range(2):
        assert analyze() == 1
        assert set(peaks()) == {"b"}
    store(saw("a.csv", 0))
    assert analyze() == 0
    assert Path("out/summary.csv").read_bytes() == before


def read_only(connect):
    return lambda path, **options: connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)


def full(connect):
    def connect_without_room(path, **options):
        database = connect(":memory:")
        database.execute("PRAGMA max_page_count = 1")
        return database

    return connect_without_room


@pytest.mark.parametrize("disk", [read_only, full])
def test_a_disk_that_takes_nothing_is_not_blamed_on_the_journal(disk, monkeypatch, capsys):
    store(saw("a.csv", 0))
    assert analyze() == 0
    with monkeypatch.context() as patch:
        sound, broken = sqlite3.connect, disk(sqlite3.connect)
        patch.setattr(sqlite3, "connect", lambda path, **k: (broken if path else sound)(path, **k))
        assert analyze() == 1
    said = capsys.readouterr().err
    assert "cannot be written" in said
    assert "Delete" not in said
    assert analyze() == 0
    assert "done before" in capsys.readouterr().err
    Path("out/.spa-journal").write_bytes(b"damage" * 1000)
    assert analyze() == 1
    assert "Delete that file" in capsys.readouterr().err


def test_a_settings_file_of_format_1_opens():
    assert unpack_settings(spa.InputFile("s", (SAMPLES / "settings1.json").read_bytes())) == Recipe(
        settings=Settings(windows=3, alpha=0.01),
        read=ReadOptions(spring_constant=50.0, temperature=295.0),
    )


def files_in(folder):
    return {p.name: p.read_bytes() for p in Path(folder).iterdir() if p.is_file()}


@pytest.mark.parametrize("options", [(), ("--overwrite",)])
@pytest.mark.parametrize("interrupted", [False, True])
def test_a_results_folder_of_the_first_release_is_kept_whole_and_apart(
    options, interrupted, capsys
):
    shutil.copytree(SAMPLES / "results1", "out")
    Path("out/notes.txt").write_text("mine")
    if interrupted:
        Path("out/spa-lab-0.1.0").mkdir()
        Path("out/report.html").rename("out/spa-lab-0.1.0/report.html")
    store(saw("new.csv", 1))
    assert analyze("--settings", "out/settings.json", *options) == 0
    assert "moved, whole, to" in capsys.readouterr().err
    assert files_in("out/spa-lab-0.1.0") == files_in(SAMPLES / "results1")
    assert set(peaks()) == {"new"}
    assert not list(Path("out").glob("saw_*"))
    assert Path("out/notes.txt").read_text() == "mine"


def test_results_that_were_set_aside_before_are_not_replaced():
    shutil.copytree(SAMPLES / "results1", "out")
    Path("out/spa-lab-0.1.0").mkdir()
    Path("out/spa-lab-0.1.0/summary.csv").write_text("earlier")
    store(saw("new.csv", 1))
    assert analyze() == 0
    assert files_in("out/spa-lab-0.1.0") == {"summary.csv": b"earlier"}
    assert files_in("out/spa-lab-0.1.0_2") == files_in(SAMPLES / "results1")


@pytest.mark.parametrize("version", [2, 3])
def test_later_results_are_kept_whole_and_their_settings_still_serve(version):
    shutil.copytree(SAMPLES / f"results{version}", "out")
    store(saw("new.csv", 1))
    assert analyze("--settings", "out/settings.json") == 0
    assert files_in(f"out/spa-lab-0.{version}.0") == files_in(SAMPLES / f"results{version}")
    assert set(read_csv("out/summary.csv").windows) == {3}


def test_a_results_folder_with_an_instrument_is_continued(monkeypatch, capsys):
    monkeypatch.setattr(command, "VERSION", "0.3.0")
    shutil.copytree(SAMPLES / "results3", "out")
    before, (instrument,) = peaks(), read_csv("out/instrument.csv").itertuples()
    Path("new.csv").write_bytes(saw("new.csv", 1).data)
    assert analyze("--settings", "out/settings.json", source="new.csv") == 0
    assert (set(peaks()), peaks()["saw"]) == ({"saw", "new"}, before["saw"])
    current, outdated = read_csv("out/instrument.csv").itertuples()
    assert current.instrument_curves == 2
    assert (outdated.instrument_id, outdated.free_diffusion) == (
        instrument.instrument_id,
        instrument.free_diffusion,
    )
    shutil.copytree(SAMPLES / "data", "data")
    assert analyze("--settings", "out/settings.json") == 0
    assert "1 earlier file are fitted again" in capsys.readouterr().err
    assert set(read_csv("out/summary.csv").instrument_id) == {current.instrument_id}
