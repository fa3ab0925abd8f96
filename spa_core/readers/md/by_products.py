"""The many files in a simulation's folder that are neither its pull nor its input."""

import re

from ..core.files import HEAD_BYTES, Head, base_name

_EXTENSIONS = (
    "gro g96 tpr top itp ndx edr cpt xtc trr tng rtp atp hdb tdb r2b arn vsd "
    "pdb psf dcd xsc xst coor vel prm rtf str pmf count grad xyz cif pqr "
    "prmtop parm7 inpcrd rst7 ncrst restrt mdcrd crd mol2 frcmod"
)
# Where a table could have the same name, only the content tells.
_CONTENT = re.compile(
    r"(?im):-\) +GROMACS|^Log file opened on|^@\s*(title|TYPE)\b|^PLUMED: |^\s*NSTEP =|^%VERSION"
    r"|^#!\s*/|^log started:|^(ATOM  |HETATM)[ \d]{5} |^MASS +-?\d|^BONDS\s*$|^#Frame |^L0 +Nsteps"
    r"|^# [\w -]+ (data|output) for fix |^ITEM: TIMESTEP|^(Masses|Atoms( +#.*)?)\s*$"
)
_BACKUP = re.compile(r"(?i)^bck\.\w+\.|\.colvars\.\w+\.(bak|old)$")
# A title, the number of atoms, and six coordinates to a line.
_AMBER_COORDINATES = re.compile(r".*\n *\d+( +\S+){0,2} *\r?\n( *-?\d+\.\d{7}){6}")
_TABLES = (".csv", ".tsv")
_LOGS = (".log", ".out", ".err")
_FEWEST_ROWS = 8
_NUMBER = re.compile(r"[-+]?[\d.,]*\d")


def is_engine_file(name: str) -> bool:
    """Structures, topologies, trajectories and checkpoints, by their extension."""
    start, _, extension = base_name(name).lower().rpartition(".")
    return bool(start) and extension in _EXTENSIONS.split()


def is_backup(name: str) -> bool:
    """PLUMED and NAMD keep overwritten output under such names."""
    return bool(_BACKUP.search(base_name(name)))


def is_by_product(head: Head) -> bool:
    """For a file of no known format beside a run: anything but a table of someone's own."""
    if head.name.lower().endswith(_TABLES):
        return False
    if head.name.lower().endswith(".xvg") or _CONTENT.search(head.words):
        return True
    if _AMBER_COORDINATES.match(head.text):
        return True
    # The rows of a long text may begin after the part that is looked at.
    is_whole, is_binary = len(head.data) < HEAD_BYTES, "\0" in head.text
    has_rows = sum(map(_is_row, head.text.split("\n"))) >= _FEWEST_ROWS
    return is_binary or (not has_rows and (is_whole or head.name.lower().endswith(_LOGS)))


def _is_row(line: str) -> bool:
    cells = re.split(r"[\s,;|]+", line.strip().replace('"', ""))
    numbers = sum(bool(_NUMBER.match(cell)) for cell in cells)
    return numbers >= 2 and 2 * numbers >= len(cells)
