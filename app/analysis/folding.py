"""Which tweezers sweeps are of the molecule in view, and what its cycles give."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import spa_core as spa

from ..project.project import Project, upload_key
from .library import Curve, Library
from .members import Membership

_NO_SWEEPS = (
    "There are no sweeps from optical tweezers. Drop a file of stretch and relax cycles, or open "
    "the hairpin among the demos."
)


@dataclass(frozen=True, eq=False)
class Molecule:
    """Sweeps that may be taken together."""

    name: str
    sweeps: tuple[Curve, ...] = ()
    curves: tuple[Curve, ...] = ()
    """Those of them that the user did not exclude."""
    free: tuple[spa.Sweep, ...] = ()
    """The sweeps after its tether broke, which tell the zero of force."""

    @property
    def excluded(self) -> int:
        return len(self.sweeps) - len(self.curves)

    @cached_property
    def folding(self) -> spa.Folding:
        if not self.curves:
            raise spa.InputError("Every sweep is excluded." if self.excluded else _NO_SWEEPS)
        sweeps = [*filter(None, map(sweep_of, self.curves)), *self.free]
        return spa.fit_folding(sweeps, polymer=self.curves[0].polymer, one_molecule=True)


def sweep_of(curve: Curve) -> spa.Sweep | None:
    return curve.teeth[0].sweep if curve.teeth else None


def molecules(project: Project, library: Library, membership: Membership) -> list[Molecule]:
    """Among the curves that go with the selected one. Its own molecule comes first."""
    kin = set(membership.current.kin)
    found = {
        curve: sweep
        for curve in library.curves
        if curve.key in kin and (sweep := sweep_of(curve) or curve.free_sweep)
    }
    curves, labels = list(found), [project.pooling.labels.get(curve.key, "") for curve in found]
    pulls = (pull for each in membership.sets for pull in each.pulls)
    counted = {pull.curve for pull in pulls if not pull.is_among(project.pooling.excluded)}
    selected = project.selection.curve
    groups = spa.group_sweeps(list(found.values()), labels)

    def nearness(group: list[int]) -> tuple[bool, bool]:
        keys = [curves[index].key for index in group]
        return selected in keys, upload_key(selected) in map(upload_key, keys)

    return [
        Molecule(
            labels[group[0]] or molecule_name([found[curves[index]] for index in group]),
            tuple(curves[index] for index in group if curves[index].teeth),
            tuple(curves[index] for index in group if curves[index] in counted),
            tuple(filter(None, (curves[index].free_sweep for index in group))),
        )
        for group in sorted(groups, key=nearness, reverse=True)
    ] or [Molecule("")]


def molecule_name(sweeps: Sequence[spa.Sweep]) -> str:
    names = [sweep.name for sweep in sweeps if sweep.dwells]
    first, last = names[0], names[-1]
    return first if first == last else f"{first} to {last.removeprefix(first.rpartition('#')[0])}"
