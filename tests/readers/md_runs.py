"""Output of real MD engines, to be read whole or with files changed or left out.

`md/engine_runs.zip` has runs of GROMACS 2026.3 (with Colvars and PLUMED 2.10) on a chain of four
beads, and of AmberTools 26 on capped alanine. Each differs from its engine's "plain" run in the
option that it is named for. Those called `held_*` are constraints on a bond between two beads.
Those of LAMMPS (22 Jul 2025) pull on three beads, and some come with their log.
`md/faults` has runs that were once misread.
"""

import zipfile
from functools import cache
from pathlib import Path

import spa_core as spa

FOLDER = Path(__file__).parent / "md"


@cache
def _members():
    with zipfile.ZipFile(FOLDER / "engine_runs.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def run(name, without=()):
    """File names and texts, less those whose name holds one of the words in `without`."""
    own = {
        path.rpartition("/")[2]: text
        for path, text in _members().items()
        if path.startswith(f"{name}/")
    }
    assert own
    return {file: text for file, text in own.items() if not any(word in file for word in without)}


def changed(files, name, old, new):
    assert old in files[name]
    return files | {name: files[name].replace(old, new)}


def uploads(files):
    return [spa.InputFile(name, text.encode()) for name, text in files.items()]


def read(files, **answers):
    return spa.read(uploads(files), **answers)


def work_in_kt(trace):
    return trace.work[-1] / trace.thermal_energy
