"""Which teeth and MD pulls make up the population, and the group of each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import TypeVar

from spa_core import Tooth, choose_teeth
from spa_core.population import find_protocols

from ..project.pooling import Choices, Pooling, Teeth
from ..project.project import OWN, Project, Provenance, upload_key
from .file_order import counting_order
from .library import Curve, Library
from .screening import Day, is_screened, screen_day

UNLABELLED = "no label"
_T = TypeVar("_T")


@dataclass(frozen=True)
class Member:
    """One tooth of a curve, or a whole MD pull. Equal pulls hold the same samples."""

    curve: Curve
    index: int
    folder: str

    @property
    def tooth(self) -> Tooth:
        return self.curve.teeth[self.index]

    @property
    def key(self) -> str:
        return f"{self.curve.key}#{self.index}"

    @property
    def name(self) -> str:
        tooth = f" · tooth {self.index + 1}" if len(self.curve.teeth) > 1 else ""
        return self.curve.trace.name + tooth

    @property
    def middle(self) -> float:
        return sum(self.tooth.time_range) / 2

    def is_among(self, times: Mapping[str, Sequence[float]]) -> bool:
        """`times` names teeth by a time within each, under their curves' keys."""
        return any(map(self.holds, times.get(self.curve.key, ())))

    def holds(self, time: float) -> bool:
        return self.tooth.time_range[0] <= time <= self.tooth.time_range[1]


@dataclass(frozen=True)
class PullSet:
    """Pulls that may be pooled: of one protocol unless `mixed`, and never demos with other data."""

    description: str
    pulls: tuple[Member, ...]
    mixed: bool = False
    day: Day | None = field(default=None, compare=False)
    """The screening that these pulls have passed; None for MD pulls."""
    kin: tuple[str, ...] = ()
    """The keys of all the curves that may be mixed with these, and of these."""
    teeth: Teeth = "unfolding"

    @property
    def curves(self) -> list[str]:
        return [pull.curve.key for pull in self.pulls]

    @property
    def title(self) -> str:
        kind = self.pulls[0].curve.provenance.kind if self.pulls else "own"
        return self.description if kind == "own" else f"{kind.capitalize()}: {self.description}"


@dataclass(frozen=True, kw_only=True)
class Membership:
    """The pulls that go with the selected curve, under the user's choices."""

    sets: tuple[PullSet, ...]
    current: PullSet
    pooling: Pooling
    choices: Choices
    """Those of the current set."""

    @property
    def every_speed(self) -> PullSet:
        """The current set with all the pulls that may be mixed with it."""
        mixed = (found for found in self.sets if found.mixed and found.kin == self.current.kin)
        return next(mixed, self.current)

    @cached_property
    def groups(self) -> dict[Member, str]:
        by = self.choices.group_by
        for way in ("label", "folder", "protocol", "tooth", "none") if by == "auto" else (by,):
            groups = self._grouped(way)
            if len(set(groups.values())) > 1:
                break
        return groups

    @cached_property
    def group_names(self) -> list[str]:
        """In the order of their colours, which excluding a pull does not change."""
        names = set(self.groups.values())
        return sorted(names, key=lambda name: (name == UNLABELLED, counting_order(name), name))

    @cached_property
    def included(self) -> tuple[Member, ...]:
        excluded = self.pooling.excluded
        return tuple(pull for pull in self.current.pulls if not pull.is_among(excluded))

    def _grouped(self, way: str) -> dict[Member, str]:
        pulls = self.current.pulls
        if way == "protocol":
            alone = (found for found in self.sets if not found.mixed)
            titles = {pull: found.title for found in alone for pull in found.pulls}
            return {pull: titles[pull] for pull in pulls}
        names = {
            "label": lambda pull: self.pooling.labels.get(pull.curve.key, UNLABELLED),
            "folder": lambda pull: pull.folder or "no folder",
            "tooth": lambda pull: (
                pull.curve.status if pull.tooth.sweep else f"tooth {pull.index + 1}"
            ),
            "none": lambda pull: "all pulls",
        }
        return {pull: names[way](pull) for pull in pulls}


def make_membership(project: Project, library: Library) -> Membership:
    pooling, selected = project.pooling, project.selection.curve
    batches: dict[tuple[Provenance, str], dict[Curve, str]] = {}
    for entry in library.entries.values():
        folder = entry.upload.name.replace("\\", "/").rpartition("/")[0]
        for curve in entry.curves:
            batches.setdefault((curve.provenance, curve.trace.origin), {})[curve] = folder
    sets = [found for folders in batches.values() for found in _sets_in(folders, project)]

    def shown_with(key: str, mixed: bool | None = None) -> PullSet:
        opened = library.entries.get(upload_key(key))
        provenance = opened.upload.provenance if opened else OWN

        def merit(found: PullSet) -> tuple[bool, ...]:
            alike = found.pulls[0].curve.provenance == provenance
            wanted = _noted(pooling.mix_protocols, found.kin, False) if mixed is None else mixed
            return key in found.curves, alike, found.mixed == wanted

        return max(sets, key=merit, default=PullSet("No pulls", ()))

    current = shown_with(selected)
    noted = pooling.mixed_choices if current.mixed else pooling.choices
    following = (
        key
        for key, choices in noted.items()
        if choices.follows_curve and shown_with(key, current.mixed) is current
    )
    choices = _noted(noted, [*current.curves, *following], Choices())
    return Membership(sets=tuple(sets), current=current, pooling=pooling, choices=choices)


def with_choices(pooling: Pooling, data_set: PullSet, choices: Choices) -> Pooling:
    name = "mixed_choices" if data_set.mixed else "choices"
    return pooling.noting(data_set.curves, **{name: replace(choices, follows_curve=False)})


def with_included(pooling: Pooling, pulls: Iterable[Member], included: bool) -> Pooling:
    excluded = dict(pooling.excluded)
    for pull in pulls:
        times = [time for time in excluded.pop(pull.curve.key, ()) if not pull.holds(time)]
        if times := times + [pull.middle] * (not included):
            excluded[pull.curve.key] = tuple(times)
    return replace(pooling, excluded=excluded)


def with_label(pooling: Pooling, pulls: Iterable[Member], label: str) -> Pooling:
    """Label the pulls' curves. A blank one takes the label away."""
    labels = {**pooling.labels, **{pull.curve.key: label.strip()[:60] for pull in pulls}}
    return replace(pooling, labels={key: text for key, text in labels.items() if text})


def _noted(by_curve: Mapping[str, _T], curves: Iterable[str], default: _T) -> _T:
    """What was chosen for these curves. Those that have joined them since have no note."""
    return next((by_curve[key] for key in curves if key in by_curve), default)


def _sets_in(folders: Mapping[Curve, str], project: Project) -> list[PullSet]:
    """`folders` has the curves of one origin and one provenance."""
    kin = tuple(curve.key for curve in folders)
    teeth = _noted(project.pooling.teeth, kin, "unfolding")
    screened = list(filter(is_screened, folders))
    day = screen_day(screened, project.screening) if screened else None
    chosen = {curve: list(range(len(curve.teeth))) for curve in folders}
    if day:
        indices = choose_teeth([curve.teeth for curve in screened], teeth, day.screening)
        chosen |= zip(screened, indices, strict=True)
    pulls = [Member(c, index, folders[c]) for c in folders for index in chosen[c]]
    sets = _sets_of(_with_short_folders(pulls)) if pulls else []
    return [replace(found, day=day, kin=kin, teeth=teeth) for found in sets]


def _sets_of(pulls: Sequence[Member]) -> list[PullSet]:
    """`pulls` are of one origin and one provenance."""
    sets = []
    for protocol in find_protocols([pull.tooth.trace for pull in pulls]):
        members = tuple(pulls[index] for index in protocol.members)
        sets.append(PullSet(str(protocol), members))
    if len(sets) > 1:
        everything = tuple(pull for found in sets for pull in found.pulls)
        sets.append(PullSet(f"{len(pulls)} pulls, protocols mixed", everything, mixed=True))
    return sets


def _with_short_folders(pulls: Sequence[Member]) -> list[Member]:
    """Without the start that all their paths share."""
    levels = zip(*(pull.folder.split("/")[:-1] for pull in pulls), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return [replace(pull, folder="/".join(pull.folder.split("/")[shared:])) for pull in pulls]
