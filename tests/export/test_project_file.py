import io
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spa_core import CurveEdits, InputError, InputFile
from spa_lab import project_file
from spa_lab.analysis.library import read_project
from spa_lab.analysis.members import make_membership
from spa_lab.analysis.settings_file import Recipe, pack_settings, unpack_settings
from spa_lab.content.population.results import PopulationResults
from spa_lab.export.catalogue import FIT, POPULATION
from spa_lab.project.project import EARLIER, OWN, Project, Provenance, ReadOptions, Settings, Upload
from spa_lab.project_file import open_project, pack_project, save_project, unpack_project
from spa_lab.views.sidebar import list_rows
from tests.app.support import new_state, sawtooth_file
from tests.export.support import CHOICES, subject_of, worked_project
from tests.readers.test_trap_tables import table
from tests.readers.tethers import cycles

SAMPLES = Path(__file__).parent / "samples"
SMALL = Project(uploads=(Upload.of((InputFile("a.csv", b"1,2,3\n" * 50),)),))


def reopened(data, **limits):
    return unpack_project(InputFile("work.spalab", data), **limits)


def rewritten(change, project=SMALL, version=project_file.FORMAT):
    """A sound zip in which `change` has altered the description or the members."""
    with zipfile.ZipFile(io.BytesIO(pack_project(project))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    saved = json.loads(members.pop("project.json"))
    change(saved, members)
    stream = io.BytesIO()
    stream.write(b"SPA Lab project, format %d\n" % version)
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in ({"project.json": json.dumps(saved)} | members).items():
            archive.writestr(name, data)
    return stream.getvalue()


def test_everything_round_trips_to_identical_tables(tmp_path):
    project = worked_project()
    for part in (project, project.settings, project.display, project.pooling):
        untouched = [
            f.name for f in fields(part) if vars(part)[f.name] == vars(type(part)())[f.name]
        ]
        assert untouched == [], "give these a value in worked_project, so that they are tested"
    save_project(project, tmp_path / "work.spalab")
    again = open_project(tmp_path / "work.spalab")
    assert again == project
    assert pack_project(again) == (tmp_path / "work.spalab").read_bytes()
    for name in ("windows.csv", "paths.csv", "teeth.csv"):
        assert FIT.file(subject_of(again), name) == FIT.file(subject_of(project), name)


def tables_of(project):
    subject, pooled = (
        subject_of(project),
        PopulationResults(project=project, library=read_project(project)),
    )
    return b"".join(
        [FIT.file(subject, f"{name}.csv") for name in ("windows", "curves", "paths", "teeth")]
        + [POPULATION.file(pooled, f"{name}.csv") for name in ("pulls", "budget", "density")]
    )


def test_a_new_process_reopens_to_identical_tables(tmp_path):
    save_project(worked_project(), tmp_path / "work.spalab")
    program = (
        f"import sys; from {__name__} import open_project, tables_of;"
        "sys.stdout.buffer.write(tables_of(open_project(sys.argv[1])))"
    )
    expected = tables_of(worked_project())
    restarted = subprocess.run(
        [sys.executable, "-c", program, tmp_path / "work.spalab"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "random"},
        capture_output=True,
    )
    assert restarted.stdout == expected, restarted.stderr.decode()


@pytest.mark.parametrize("version", range(1, project_file.FORMAT + 1))
def test_a_sample_of_every_format_opens(version):
    project = open_project(SAMPLES / f"format{version}.spalab")
    assert project.settings == Settings(
        windows=5, noise="joint", stride=2, alpha=0.01, lag=2, paths=500, seed=7
    )
    assert project.uploads[1].name == "day 2/µ.csv"
    assert project.edits[project.selection.curve].force_offset == 2.5
    assert project.display.energy == "kT"
    membership = make_membership(project, read_project(project))
    assert replace(membership.choices, follows_curve=False) == CHOICES
    assert (membership.current.teeth, len(membership.included)) == ("all", 7)
    analysis = subject_of(project).analysis
    assert (analysis.tooth_index, analysis.tooth.edited) == (1, True)
    assert analysis.curve.trace.temperature == 295
    assert analysis.result.model.window_count == 5


def test_format_1_is_converted_whole():
    """Version 0.2.0 wrote the sample, with settings beyond what its fit used."""
    project = open_project(SAMPLES / "format1_provenance.spalab")
    found = [upload.provenance for upload in project.uploads]
    assert found == [OWN, Provenance("demo", "A demo."), EARLIER]
    assert project.settings == Settings(windows=200, stride=100, paths=2, seed=2**31)
    assert reopened(pack_project(project)) == project


@pytest.mark.parametrize(("version", "origin", "curves"), [(2, "afm", 3), (3, None, 6)])
def test_edits_of_a_tweezers_table_stay_on_their_stretch(version, origin, curves):
    run = cycles()
    header = "time (s),trap position (nm),force (pN)"
    mapping = {
        "time": {"column": 0, "unit": "s"},
        "stage": {"column": 1, "unit": "nm", "sign": 1},
        "force": {"column": 2, "unit": "pN", "sign": 1},
    }
    options = ReadOptions(spring_constant=0.15, columns=mapping)
    edited, untouched = (
        Upload.of((table(header, *columns),), options=options)
        for columns in [(run.time, run.trap + shift, run.force) for shift in (0, 1)]
    )
    project = Project(uploads=(edited, untouched), edits={f"{edited.key}/1": CurveEdits()})
    again = reopened(rewritten(lambda *_: None, project, version))
    assert [upload.options.origin for upload in again.uploads] == [origin, None]
    assert again.edits == project.edits
    assert len(read_project(again).entries[edited.key].curves) == curves


def test_a_demo_is_not_taken_for_an_earlier_copy_whatever_it_says():
    upload = replace(SMALL.uploads[0], provenance=Provenance("demo", EARLIER.note))
    assert reopened(pack_project(Project(uploads=(upload,)))).uploads == (upload,)


def test_fields_missing_from_an_older_file_take_their_defaults():
    def strip(saved, members):
        description = saved["project"]
        del description["pooling"], description["display"], description["settings"]["seed"]
        del (
            description["uploads"][0]["options"]["sensitivity"],
            description["uploads"][0]["provenance"],
        )

    assert reopened(rewritten(strip)) == SMALL


@given(st.data())
def test_damage_gives_a_message_or_the_same_project(data):
    whole = pack_project(SMALL)
    at, bit = data.draw(st.integers(0, len(whole) - 1)), data.draw(st.integers(0, 7))
    with pytest.raises(InputError, match=r"work\.spalab"):
        reopened(whole[:at])
    try:
        outcome = reopened(whole[:at] + bytes([whole[at] ^ 1 << bit]) + whole[at + 1 :])
    except InputError as error:
        outcome = "work.spalab" in str(error) and SMALL
    assert outcome == SMALL


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s, m: m.update(dict.fromkeys(m, b"other data")), "damaged.*missing"),
        (lambda s, m: s["project"]["settings"].update(alpha="5%"), "damaged.*alpha"),
        (lambda s, m: s["project"]["settings"].update(paths=10**9), "damaged.*paths"),
        (lambda s, m: s["project"]["display"].update(energy="eV"), "damaged.*energy"),
        (lambda s, m: s["project"]["uploads"][0].update(names=[], checksums=[]), "damaged"),
        (lambda s, m: s.update(project=[]), "damaged"),
        (lambda s, m: (s.update(saved_by="9.0"), s["project"].update(tilt=1)), "9.0.*tilt.*Update"),
    ],
)
def test_a_wrong_description_is_refused_with_its_cause(change, message):
    with pytest.raises(InputError, match=message):
        reopened(rewritten(change))


def test_a_newer_format_is_named():
    with pytest.raises(InputError, match=r"newer SPA Lab.*format 12.*Update"):
        reopened(b"SPA Lab project, format 12\nanything")


def test_unpacking_is_bounded_also_when_many_files_share_their_data():
    zeros = bytes(100_000)
    files = (InputFile(f"{n}.csv", zeros) for n in range(20))
    data = pack_project(Project(uploads=tuple(Upload.of((file,)) for file in files)))
    assert len(data) < 10_000
    for limit in (50_000, 1_000_000):
        with pytest.raises(InputError, match="over the limit"):
            reopened(data, max_unpacked_bytes=limit)


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "work.spalab"
    save_project(SMALL, path)

    def full_disk(descriptor):
        raise OSError("no space left")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        save_project(Project(), path)
    assert open_project(path) == SMALL
    assert list(tmp_path.iterdir()) == [path]


def test_a_dropped_project_opens_as_saved_and_loses_nothing():
    saved = worked_project()
    state, pool = new_state(sawtooth_file("mine.csv", seed=5), *saved.uploads[1].files)
    mine, shared = (next(c.key for c in state.library.curves if n in c.trace.name) for n in "mµ")
    state.edit(mine, CurveEdits(contact=1.0))
    state.edit(shared, CurveEdits(contact=2.0))
    dropped = [InputFile("renamed (1)", pack_project(saved)), InputFile("cut.spalab", b"SPA")]
    for _ in range(2):
        state.add_files(dropped)
        pool.finish()
        assert ["cut.spalab" in note.text for note in state.messages] == [True]
        assert state.project.uploads[:2] == saved.uploads
        assert replace(state.project, uploads=saved.uploads, edits=saved.edits) == saved
        contacts = {curve.trace.name: curve.edits.contact for curve in state.library.curves}
        assert contacts == {"saw": 0.5, "µ": 0.0, "mine": 1.0, "earlier µ": 2.0}
    details = {name: detail for _, name, _, detail, _ in list_rows(state.library)}
    assert details["day 2/earlier µ"] == "earlier"
    titles = [found.title for found in make_membership(state.project, state.library).sets]
    assert [title.partition(":")[0] for title in titles if ":" in title] == ["Earlier"]
    expected = subject_of(saved).result.model.windows
    assert state.analysis.result.model.windows.equals(expected)


def test_settings_round_trip_and_can_be_dropped():
    recipe = Recipe(settings=worked_project().settings, read=ReadOptions(speed=400.0))
    text = pack_settings(recipe).decode()
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert unpack_settings(InputFile("s.json", text.encode(encoding))) == recipe
    state, pool = new_state(InputFile("s.json", text.encode()))
    pool.finish()
    assert state.settings == recipe.settings
    for old, new, cause in (
        ('"windows"', '"window"', "“window” is not known"),
        ('"joint"', '"Joint"', "Joint"),
        ('settings": 3', 'settings": 4', "newer"),
        ("}", "", "s.json"),
    ):
        with pytest.raises(InputError, match=cause):
            unpack_settings(InputFile("s.json", text.replace(old, new).encode()))
