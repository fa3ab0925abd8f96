"""Which curves, or which table, the rates are fitted to, and that fit."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

import spa_core as spa

from ..project.pooling import RateChoices
from ..project.project import OWN, Project, Provenance, upload_key
from .file_order import counting_order
from .folding import molecules
from .library import Curve, Library
from .members import Membership
from .screening import Day

_NO_CURVES = (
    "There are no force curves to take rates from. Drop curves pulled at several speeds, or a "
    "table of rupture forces and loading rates."
)
_histories: WeakKeyDictionary[Curve, dict[int, spa.ForceHistory]] = WeakKeyDictionary()


@dataclass(frozen=True, kw_only=True, eq=False)
class RateData:
    keys: tuple[str, ...]
    """What the choices are noted on: all curves that may be mixed, or the table's upload."""
    choices: RateChoices
    curves: tuple[tuple[Curve, int], ...] = ()
    """Each with the first of its teeth that counts."""
    excluded: int = 0
    """How many more curves the user excluded."""
    table: spa.RuptureTable | None = None
    provenance: Provenance = OWN
    day: Day | None = None
    """The screening that the curves have passed."""

    @cached_property
    def kinetics(self) -> spa.Kinetics:
        if not (self.table or self.curves):
            raise spa.InputError("Every curve is excluded." if self.excluded else _NO_CURVES)
        return _fitted(self.table or tuple(_history(*each) for each in self.curves), self.choices)


def rate_data(project: Project, library: Library, membership: Membership) -> RateData:
    """The selected table, or else the curves of every speed that go with the selected one."""
    key = upload_key(project.selection.curve)
    noted = project.pooling.kinetics
    if (entry := library.entries.get(key)) and entry.ruptures:
        return RateData(keys=(key,), choices=noted.get(key, RateChoices()), table=entry.ruptures)
    kin, listed, first = membership.current.kin, dict[Curve, int](), dict[Curve, int]()
    sets = (found for found in membership.sets if found.kin == kin and not found.mixed)
    for pull in (pull for found in sets for pull in found.pulls):
        if pull.curve.trace.origin != "simulation":
            listed[pull.curve] = max(listed.get(pull.curve, 0), pull.index)
    if any(curve.trace.origin == "tweezers" for curve in listed):
        # Unlike a day's AFM curves, each file of cycles may well hold another kind of molecule.
        own = set(molecules(project, library, membership)[0].sweeps)
        listed = {curve: index for curve, index in listed.items() if curve in own}
    for curve in listed:
        # If a tooth is in doubt, so is the number of domains that were folded before it.
        times = project.pooling.excluded.get(curve.key, ())
        ranges = enumerate(tooth.time_range for tooth in curve.teeth)
        doubted = [i for i, (start, end) in ranges if any(start <= t <= end for t in times)]
        if (start := max(doubted, default=-1) + 1) <= listed[curve]:
            first[curve] = start
    return RateData(
        keys=kin,
        choices=next((noted[key] for key in kin if key in noted), RateChoices()),
        curves=tuple(sorted(first.items(), key=lambda each: _order(each[0]))),
        excluded=len(listed) - len(first),
        provenance=next((curve.provenance for curve in listed), OWN),
        day=membership.current.day,
    )


def fit_options(choices: RateChoices) -> dict[str, object]:
    """The keywords of `spa.fit_kinetics`."""
    return {name: value for name, value in asdict(choices).items() if name != "temperature"}


def _order(curve: Curve) -> tuple[object, str]:
    """Resampling goes by position, and must not depend on the order in which files were dropped."""
    return counting_order(curve.trace.name), curve.key


def _history(curve: Curve, first: int) -> spa.ForceHistory:
    known = _histories.setdefault(curve, {})
    if first not in known:
        known[first] = spa.force_history(curve.teeth[first:])
    return known[first]


@lru_cache(maxsize=4)
def _fitted(
    data: spa.RuptureTable | tuple[spa.ForceHistory, ...], choices: RateChoices
) -> spa.Kinetics:
    if isinstance(data, spa.RuptureTable) and choices.temperature:
        source = replace(data.source, assumed=frozenset())
        data = replace(data, temperature=choices.temperature, source=source)
    return spa.fit_kinetics(data, **fit_options(choices))  # type: ignore[arg-type]
