"""A simulation's whole folder gives its pull, and nothing to complain of."""

import pytest

import spa_core as spa
from spa_lab.analysis.intake import take_in
from spa_lab.analysis.library import read_upload
from tests.readers import samples
from tests.readers.md_runs import FOLDER, read, run, uploads

ROWS = "".join(f"{row} 1.5 2.5\n" for row in range(20))
BINARY = "\0\0\7\1@ \0" * 50
ANY_ENGINE = {
    "job.sh": "#!/bin/bash\nexport FILE=md\nsource env.sh\n",
    "slurm-12.out": "starting\n",
    "slurm-12.err": "",
    "README": "Pulled along z.\n",
    "start.pdb": "ATOM      1  N   ALA     1       1.000   2.000   3.000\n" * 20,
}
GROMACS = {
    "md.gro": (FOLDER / "faults/gromacs_folder_with_gro/md.gro").read_text(),
    **dict.fromkeys(["md.tpr", "md.cpt", "md.edr", "md.xtc", "pull_x.tpr"], BINARY),
    **dict.fromkeys(["topol.top", "index.ndx", "mine.ff/table.dat"], "[ atoms ]\n" + ROWS),
    "md.log": ":-) GROMACS - gmx mdrun (-:\nInput Parameters:\n integrator = md\n dt = 1\n" + ROWS,
    "energy.xvg": '@    title "GROMACS Energies"\n' + ROWS,
    "em.mdp": "integrator = steep\n",
    "heat.mdp": "integrator = sd\nnsteps = 100\nref-t = 100\n",
}
NAMD = {
    "eq.log": "Info: NAMD 2.14\nInfo: TIMESTEP 1\nInfo: LANGEVIN TEMPERATURE 100\n",
    "eq.conf": "structure a.psf\nlangevin on\nlangevinTemp 100\n",
    **dict.fromkeys(["a.psf", "a.xst", "toppar/par.inp"], ROWS),
    "a.dcd": BINARY,
}
AMBER = {
    "heat.in": "Heating\n&cntrl ntt=3, temp0=100 /\n",
    "md.rst": "ACE\n    22\n" + "   2.0000010   1.0000000  -0.0000013" * 2 + "\n" + ROWS,
    "md.nc": BINARY,
    "mdinfo": " NSTEP = 2000\n" + ROWS,
    "m.prmtop": ROWS,
}
FOLDERS = {
    "gromacs": lambda: run("gromacs/plain") | GROMACS,
    "plumed": lambda: run("plumed/include") | GROMACS | {"PLUMED.OUT": "PLUMED: 1\n" + ROWS},
    "colvars": lambda: run("colvars/plain") | GROMACS,
    "amber": lambda: run("amber/plain") | AMBER,
    "namd": lambda: {"smd.log": samples.namd(), "smd.conf": "structure a.psf\n"} | NAMD,
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("engine", FOLDERS)
def test_a_whole_run_folder(engine, tmp_path):
    files = FOLDERS[engine]() | ANY_ENGINE
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (group,), (upload,) = spa.group_files(tmp_path), take_in(uploads(files)).uploads
    (curve,) = read_upload(upload, {}).curves
    for (trace,) in (spa.read(tmp_path), spa.read(group), [curve.original]):
        assert (trace.temperature, trace.source.assumed) == (310, set())
        assert trace.spring_constant == curve.original.spring_constant


def test_a_table_beside_a_run_is_still_read_or_asked_about():
    files = run("gromacs/plain")
    assert len(read(files | {"curve.txt": samples.clean_text()})) == 2
    with pytest.raises(spa.MappingNeeded):
        read(files | {"curve.txt": ROWS})


def test_a_structure_alone_is_named_for_what_it_is():
    with pytest.raises(spa.InputError, match="structure or settings, but no pull"):
        read({"md.gro": GROMACS["md.gro"]})


def test_an_include_is_found_beside_an_input_of_the_runs_own_name():
    files = run("plumed/include")
    files = {"a.colvar": files.pop("COLVAR"), "a.dat": files.pop("plumed.dat"), **files}
    assert read(files)[0].stage[-1] == pytest.approx(1.5)


def test_a_fixed_window_among_pulls_is_passed_over_with_a_warning():
    time, _, position = samples.steered()
    window = {
        "window_pullx.xvg": samples.xvg("COM", time, position),
        "window_pullf.xvg": samples.xvg("force", time, 1000 * (2 - position)),
    }
    with pytest.warns(UserWarning, match="never moves"):
        assert len(read(run("gromacs/plain") | window)) == 1


@pytest.mark.parametrize(("name", "file"), [("plain", "f"), ("plain", "x"), ("xavg", "f")])
def test_one_gromacs_file_cut_short_is_noted(name, file):
    files, file = run(f"gromacs/{name}"), f"md_pull{file}.xvg"
    assert "cut short" not in " ".join(read(files)[0].source.notes)
    files[file] = files[file].partition("\n5.0500")[0] + "\n"
    (trace,) = read(files)
    assert len(trace) == 101
    assert "cut short" in " ".join(trace.source.notes)
