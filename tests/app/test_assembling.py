"""Files that arrive apart end up as the runs that they came from, and each run is there once."""

import io
import zipfile
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

import spa_core as spa
from spa_lab.analysis.intake import take_in
from spa_lab.project.project import OWN, Project, ReadOptions, Upload
from spa_lab.project_file import pack_project
from tests.app.support import new_state, sawtooth_file
from tests.readers import samples
from tests.readers.md_runs import changed, run, uploads

SHARED = Path(__file__).parents[3] / "shared/data/md"


def shared(folder, *names, inside=""):
    if not SHARED.is_dir():
        pytest.skip("../shared is absent")
    return [spa.InputFile(inside + name, (SHARED / folder / name).read_bytes()) for name in names]


def gromacs(folder, name="run001", **options):
    names = f"{name}_pullx.xvg", f"{name}_pullf.xvg", f"{name}.mdp"
    return shared(f"gromacs/{folder}", *names, **options)


def named(files, *names):
    return [spa.InputFile(name, file.data) for name, file in zip(names, files, strict=True)]


def restarted_colvar():
    """The two parts of `COLVAR_restarted`, each in a file of its own."""
    (whole,) = shared("plumed", "COLVAR_restarted")
    parts = [b"#! FIELDS" + part for part in whole.data.split(b"#! FIELDS")[1:]]
    return list(map(spa.InputFile, ["COLVAR", "COLVAR.part2"], parts))


def after(*drops):
    """The project that these drops lead to; a drop is a file or a list of files."""
    project = Project()
    for drop in drops:
        files = drop if isinstance(drop, list) else [drop]
        project = take_in(files, project.uploads).added_to(project)
    return project


def contents(project):
    return sorted(sorted(file.name for file in upload.files) for upload in project.uploads)


def page_after(*drops):
    state, pool = new_state()
    for drop in drops:
        state.add_files(drop if isinstance(drop, list) else [drop])
        pool.finish()
    return state, pool


def told(state):
    return " ".join(note.text for note in state.messages)


RESTART = [f"restart{part}_pull{kind}.xvg" for part in ("", ".part0002") for kind in "xf"]
RUNS = {
    "gromacs": lambda: gromacs("forward"),
    "gromacs, default names": lambda: named(gromacs("water"), "pullx.xvg", "pullf.xvg", "md.mdp"),
    "gromacs, three names": lambda: named(gromacs("reverse"), "x.xvg", "f.xvg", "pull.mdp"),
    "gromacs, positions only": lambda: gromacs("forward")[::2],
    "gromacs, restarted": lambda: shared("gromacs/variants", *RESTART, "restart.mdp"),
    "plumed": lambda: shared("plumed", "COLVAR", "plumed.dat", "md.mdp"),
    "plumed, restarted": lambda: restarted_colvar() + shared("plumed", "plumed.dat", "md.mdp"),
    "plumed, an include": lambda: uploads(run("plumed/include")),
    "colvars": lambda: shared("colvars", "md.colvars.traj", "smd.colvars", "md.mdp"),
    "gromacs, with an angle": lambda: uploads(run("gromacs/with_angle")),
    "colvars, with walls": lambda: uploads(run("colvars/walls")),
    "colvars, restarted": lambda: uploads(run("colvars/noappend", without=["state"])),
    "amber jar": lambda: shared("amber", "dist_vs_t", "jar.in", "dist.RST"),
    "amber smd": lambda: shared("amber", "smd.txt", "nfe.in", "cv.in"),
    "lammps": lambda: uploads(run("lammps/plain", without=["log."])),
    "lammps, in its log too": lambda: uploads(run("lammps/both")),
    "lammps, a printed table": lambda: uploads(run("lammps/titled", without=["log."])),
    "lammps, a captured screen": lambda: uploads(run("lammps/screen")),
    "namd with colvars": lambda: [
        spa.InputFile(path.name, path.read_bytes())
        for path in (
            Path(samples.__file__).parent / "md/faults/colvars_namd_tcl_temperature"
        ).iterdir()
    ],
}


@pytest.mark.parametrize("engine", RUNS)
def test_the_parts_of_a_run_join_in_every_order(engine):
    files = RUNS[engine]()
    (whole,), (together,) = spa.read(files), after(files).uploads
    for order in permutations(files):
        found = after(*order).uploads
        assert [upload.key for upload in found] == [together.key], [file.name for file in order]
    (trace,) = spa.read(found[0].files)
    assert (trace.spring_constant, trace.temperature) == (whole.spring_constant, whole.temperature)
    assert np.array_equal(trace.work, whole.work)


def test_the_page_takes_a_third_file_for_a_run_that_is_open():
    state, _ = page_after(*uploads(run("gromacs/plain", without=["mdp"])))
    assert state.analysis.curve.trace.source.assumed == {"temperature"}
    state, _ = page_after(*sorted(uploads(run("gromacs/plain")), key=lambda f: "mdp" in f.name))
    assert (len(state.project.uploads), state.analysis.curve.trace.temperature) == (1, 310)


def test_a_removed_coordinate_stays_removed_when_the_mdp_comes():
    files = run("gromacs/two")
    mdp = uploads({"md.mdp": files.pop("md.mdp")})
    project = after(uploads(files))
    project = project.without({f"{project.uploads[0].key}/1"})
    (upload,) = take_in(mdp, project.uploads).added_to(project).uploads
    assert (len(upload.files), upload.removed) == (3, {1})


def test_two_runs_dropped_file_by_file_stay_apart():
    files = gromacs("forward") + gromacs("forward", "run002")
    expected, rng = contents(after(files)), np.random.default_rng(0)
    for _ in range(15):
        assert contents(after(*rng.permutation(np.array(files)))) == expected


def test_a_second_run_with_the_same_names_takes_nothing_from_the_first():
    first, second = gromacs("water"), gromacs("forward")
    for order in permutations(second):
        assert {u.key for u in after(*first, *order).uploads} == {
            after(files).uploads[0].key for files in (first, second)
        }


def test_a_loose_file_completes_the_run_in_a_folder_that_it_fits():
    fast, slow = gromacs("forward", inside="fast/"), gromacs("water", inside="slow/")
    project = after(fast[:1], slow[:1], gromacs("forward")[1])
    assert contents(project) == [[fast[1].name, fast[0].name], [slow[0].name]]


def test_one_mdp_serves_the_replicas_that_lack_one():
    (*first, mdp), (*second, _) = gromacs("forward"), gromacs("forward", "run002")
    project = after(first + second, named([mdp], "pull.mdp"))
    assert [len(upload.files) for upload in project.uploads] == [3, 3]


def test_an_mdp_goes_on_to_the_run_that_it_is_named_after():
    a = named(gromacs("forward"), "a_pullx.xvg", "a_pullf.xvg", "a.mdp")
    b = named(gromacs("forward", "run002"), "b_pullx.xvg", "b_pullf.xvg", "b.mdp")
    assert contents(after(a[:2], b[2], b[:2], a[2])) == contents(after(a + b))


def test_a_late_input_corrects_the_units_and_the_edits_stay():
    files = run("plumed/units")
    (whole,) = spa.read(uploads(files))
    late = {"plumed.dat": files.pop("plumed.dat")}
    state, pool = page_after(uploads(files))
    key = state.entry.upload.key
    state.set_options({key: ReadOptions(temperature=333)})
    pooling = replace(state.project.pooling, labels={f"{key}/0": "mine"})
    state.project = replace(state.project, pooling=pooling)
    state.add_files(uploads(late))
    pool.finish()
    (curve,) = state.library.curves
    assert (curve.trace.spring_constant, curve.trace.temperature) == (whole.spring_constant, 333)
    assert state.project.pooling.labels == {curve.key: "mine"}
    assert "plumed.dat came apart from COLVAR" in told(state)


@pytest.mark.parametrize("with_the_pair", [False, True])
def test_a_refused_mdp_reaches_no_other_run(with_the_pair):
    *pair, _ = named(gromacs("forward"), "pullx.xvg", "pullf.xvg", "md.mdp")
    wrong = named(gromacs("forward_slow")[2:], "md.mdp")
    state, pool = page_after(*([pair + wrong] if with_the_pair else [pair, wrong]))
    assert "belongs to another run" in told(state)
    state.add_files(named(gromacs("forward", "run002")[:1], "pullx.xvg"))
    pool.finish()
    assert "positions only" in str(state.entry.error)
    speeds = [curve.trace.speed for curve in state.library.curves]
    assert speeds == ([] if with_the_pair else [pytest.approx(1e10, rel=1e-3)])


def test_an_mdp_of_another_name_waits_for_its_own_run():
    slow, fast = named(gromacs("forward_slow")[2:], "slow.mdp"), gromacs("forward")[0]
    state, _ = page_after(slow, fast)
    assert [entry.status for entry in state.library.entries.values()] == ["needs input"] * 2


def test_the_forces_expose_an_mdp_that_the_positions_could_not_check():
    positions, forces, _ = gromacs("forward")
    state, _ = page_after(gromacs("forward_slow")[2], positions, forces)
    assert [curve.trace.speed for curve in state.library.curves] == [pytest.approx(1e10, rel=1e-3)]
    assert "run001.mdp was not kept" in told(state)


def test_a_corrected_mdp_replaces_the_one_that_was_refused():
    files = run("gromacs/plain")
    wrong = changed(files, "md.mdp", "pull-coord1-k", "pull-coord1-k = 7\n;")
    state, _ = page_after(uploads(wrong), uploads({"md.mdp": files["md.mdp"]}))
    assert [entry.status for entry in state.library.entries.values()] == ["read"]


def test_backups_and_hidden_files_of_a_folder_are_passed_over():
    files = {f"day/{name}": text for name, text in run("gromacs/plain").items()}
    backups = {
        f"day/#md_pull{kind}.xvg.1#": run("gromacs/xavg")[f"md_pull{kind}.xvg"] for kind in "xf"
    }
    hidden = {"day/.DS_Store": "\0\0\0\1Bud1", "day/.git/config": "[core]", "day/~$a.xlsx": "x"}
    state, _ = page_after(uploads(files | backups | hidden))
    assert (contents(state.project), state.messages) == ([sorted(files)], ())


def test_an_office_document_is_one_refusal():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as document:
        for member in ("[Content_Types].xml", "word/document.xml", "docProps/app.xml"):
            document.writestr(member, f"<{member}/>")
    state, _ = page_after(spa.InputFile("notes.docx", stream.getvalue()))
    assert contents(state.project) == [["notes.docx"]]
    assert "notes.docx: it is an office document" in told(state)


def pooled(state):
    return sorted(c.trace.name for c in state.library.curves if c.provenance == OWN)


def test_the_same_bytes_under_two_paths_are_there_once():
    files = [sawtooth_file(), *uploads(run("gromacs/plain"))]
    copies = [spa.InputFile(f"copy/{file.name}", file.data) for file in files]
    for drops in ([files, copies], [files + copies], [copies[2], files]):
        state, _ = page_after(*drops)
        assert pooled(state) == ["md", "saw"]
        assert len(state.project.uploads) == 2
        assert "came a second time" in told(state)


def test_a_project_and_its_raw_files_are_pooled_once():
    files = [sawtooth_file(), *uploads(run("gromacs/plain"))]
    project = spa.InputFile("a.spalab", pack_project(after(files)))
    raw = [spa.InputFile(f"raw/{file.name}", file.data) for file in files]
    for drops in ([project, raw], [raw, project], [[project, *raw]]):
        state, _ = page_after(*drops)
        assert (pooled(state), len(state.project.uploads)) == (["md", "saw"], 2)


def test_a_project_saved_with_a_copy_opens_whole_and_pools_it_once():
    twice = tuple(Upload.of((sawtooth_file(name),)) for name in ("a.csv", "b.csv"))
    state, _ = page_after(spa.InputFile("a.spalab", pack_project(Project(uploads=twice))))
    assert (pooled(state), len(state.library.curves)) == (["a"], 2)
