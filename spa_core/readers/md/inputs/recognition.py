"""Which files are an engine's input, and which other files they call for."""

import re

from ...core.files import Head

_PLUMED_KEYS = r"ARG|ATOMS?|FILE|LENGTH|ENERGY|TIME|ENTITY0|NDX_FILE|STRUCTURE|REFERENCE|STEP0"
# How a line that only such a file has begins. A script may hold Colvars blocks, so it comes first.
_SIGNS = {
    "mdp": r"(integrator|nsteps|ref[-_]?t|tcoupl|pull[-_]?coord1[-_]?\w+)[ \t]*=",
    "lammps": r"(units[ \t]+(real|metal|nano|electron|lj|si|cgs|micro)[ \t]*(#.*)?\r?$"
    r"|(atom|pair)_style[ \t]+\w|read_(data|restart)[ \t]+\S|fix[ \t]+\S+[ \t]+\S+[ \t]+smd[ \t])",
    "amber": r"[&$]cntrl\b",
    "restraint": r"[&$](rst|colvar)\b",
    "namd": r"(structure|coordinates|parmfile|outputName|colvarsConfig|langevinTemp|cv configfile)"
    r"[ \t=]+\S+[ \t;]*(#.*)?\r?$",
    "colvars state": r"configuration\s*\{\s*step\s",
    "colvars": r"(colvar|harmonic)\s*\{",
    "plumed": rf"([^\s#]+:[ \t]+)?(?:(?-i:[A-Z_]{{3,}})|units|movingrestraint)[ \t]+"
    rf"(\.\.\.\s|NATURAL|([^\s#]+[ \t]+){{0,4}}({_PLUMED_KEYS})=\S)",
}
_CALL = re.compile(
    r"(?im)(?:\bFILE=|^[ \t]*(source|(?-i:include))[ \t]|colvarsConfig[ \t]|configfile[ \t=]"
    r"""|DISANG[ \t]*=|cv_file[ \t]*=)[ \t="'{]*([^\s"'},;]+)"""
)
# No table has such a line above it, however many numbers follow: they are lists of atoms.
_UNMISTAKABLE = r"(?im)^[ \t]*(colvar\s*\{|&(rst|colvar|cntrl)\b|(\S+: +)?(?-i:[A-Z_]+) +\.\.\.)"
_GROMACS_LOG = r"(?m)^(Input Parameters:|Log file opened)"

SOURCED = "sourced"
"""The kind of a script that is known only by a configuration's calling for it."""


def settings_kind(head: Head) -> str | None:
    if len(head.words) < len(head.text) / 2 and not re.search(_UNMISTAKABLE, head.words):
        return None  # a table, whatever its title says
    if head.text.startswith("#!/") and "namd" not in head.text.partition("\n")[0]:
        return None  # a job script
    if "GROMACS" in head.words and re.search(_GROMACS_LOG, head.words):
        return None  # the log lists the parameters, but by other names
    for kind, sign in _SIGNS.items():
        if re.search(rf"(?im)^[ \t]*{sign}", head.words):
            return kind
    return None


def called_for(head: Head) -> dict[str, bool]:
    """The paths that an input file names, and for each whether it is a script to be sourced."""
    return {path: bool(source) for source, path in _CALL.findall(head.words)}
