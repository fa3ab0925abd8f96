"""AMBER's run input, and the restraints and collective variables that it points to."""

import re
from dataclasses import dataclass

from ....units import PICOSECOND
from ...core.raw_pull import positive
from .host import UNKNOWN, Host
from .namelists import Namelist, namelists
from .texts import Text

_LENGTHS = ("DISTANCE", "COM_DISTANCE", "DF_COM_DISTANCE", "LCOD", "R_OF_GYRATION", "MULTI_RMSD")


@dataclass(frozen=True, kw_only=True)
class SteeredVariable:
    is_length: bool
    path: list[float | None]
    """Where its target is sent, from first to last."""
    stiffnesses: list[float | None]


class Mdin:
    def __init__(self, file: Text) -> None:
        self.name, self._text = file.name, file.text
        self._lists = namelists(file.text)
        self.control = self._first("cntrl")
        # An mdout repeats its input with long lines cut, and then lists the values it used.
        if used := re.search(r"(?s)2\.\s+CONTROL\s+DATA(.*?)3\.\s+ATOMIC", file.text):
            for key, value in re.findall(r"\b(dt|nstlim|temp0)\s*=\s*([\d.]+)", used[1]):
                self.control.values[key] = {1: value}
            self.control.values["ntt"] = {1: "1" if "temp0" in used[1] else "0"}
        self.smd = self._first("smd")

    def _first(self, name: str) -> Namelist:
        return next((found for found in self._lists if found.name == name), Namelist(name))

    def _changes(self, kind: str) -> list[Namelist]:
        """The &wt lists of one type. Those after the type END are not read."""
        changes = [found for found in self._lists if found.name == "wt"]
        kinds = [change.word("type").upper() for change in changes]
        read = [*kinds, "END"].index("END")
        return [changes[index] for index in range(read) if kinds[index] == kind]

    @property
    def dump_every(self) -> float | None:
        return next((change.number("istep1") for change in self._changes("DUMPFREQ")), None)

    def redirected(self, key: str) -> str:
        """The file named on a line such as `DISANG=dist.RST`."""
        line = re.search(rf"(?im)^[ \t]*{key}[ \t]*=[ \t]*(\S+)", self._text)
        return line[1] if line else ""

    @property
    def own_variables(self) -> list[SteeredVariable]:
        """Before AMBER 16, they were written in the input itself, in a block `ncsu_smd`."""
        block = re.search(r"(?ims)^\s*ncsu_smd\b(.*?)^\s*end\s+ncsu_smd", self._text)
        kinds = re.findall(
            r"(?i)\btype\s*=\s*(\w+)", re.sub("[#!].*", "", block[1] if block else "")
        )
        return [
            SteeredVariable(is_length=k.upper() in _LENGTHS, path=[], stiffnesses=[]) for k in kinds
        ]

    def _temperatures(self) -> tuple[float, ...]:
        control = self.control
        if not control.number("ntt"):
            return ()
        changes = (
            self._changes("TEMP0") if control.number("nmropt") or control.number("jar") else []
        )
        held = []
        for change in changes:
            # With no last step, the first value holds for the whole run.
            keys = ("value1", "value2") if change.number("istep2") else ("value1",)
            held += [change.number(key) for key in keys]
        first = min((change.number("istep1") or 0 for change in changes), default=2)
        last = max((change.number("istep2") or float("inf") for change in changes), default=0)
        if first > 1 or last < (control.number("nstlim") or 0):
            held.append(control.number("temp0", 300))
        return tuple(positive(kelvin) or UNKNOWN for kelvin in held)

    @property
    def host(self) -> Host:
        return Host(
            name=self.name,
            time_step=positive(self.control.number("dt", 0.001), PICOSECOND),
            steps=self.control.number("nstlim"),
            temperatures=self._temperatures(),
            plumed=(self.control.word("plumedfile"),) if self.control.number("plumed") else None,
        )


def steered_restraint(file: Text) -> SteeredVariable | None:
    """With `jar=1`, the first restraint of the file is the one that moves."""
    first = next((found for found in namelists(file.text) if found.name == "rst"), None)
    if not first or "r2a" not in first.values:
        return None
    atoms = [*first.numbers("iat"), 0].index(0)
    worded = first.word("restraint").lower()
    # With weights, the atoms are the pairs of a sum of distances.
    on_distances = atoms <= 2 or any(first.numbers("rstwt"))
    return SteeredVariable(
        is_length=not re.search("angle|torsion", worded) if worded else on_distances,
        path=[first.number("r2"), first.number("r2a")],
        stiffnesses=[],
    )


def collective_variables(file: Text) -> list[SteeredVariable]:
    return [
        SteeredVariable(
            is_length=found.word("cv_type").upper() in _LENGTHS,
            path=found.numbers("path"),
            stiffnesses=found.numbers("harm"),
        )
        for found in namelists(file.text)
        if found.name == "colvar"
    ]
