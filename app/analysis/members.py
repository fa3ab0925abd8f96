"""Which teeth and MD pulls make up the population, and the group of each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from spa_core import Tooth, choose_teeth
from spa_core.population import find_protocols

from ..project.pooling import Pooling
from ..project.project import OWN, Project, Provenance, upload_key
from .file_order import counting_order
from .library import Curve, Library

UNLABELLED = "no label"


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

    def holds(self, time: float) -> bool:
        return self.tooth.time_range[0] <= time <= self.tooth.time_range[1]


@dataclass(frozen=True)
class PullSet:
    """Pulls that may be pooled: of one protocol unless `mixed`, and never demos with other data."""

    description: str
    pulls: tuple[Member, ...]
    mixed: bool = False
    irregular: int = 0
    """How many curves were passed over as irregular."""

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

    @cached_property
    def groups(self) -> dict[Member, str]:
        by = self.pooling.group_by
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
        return tuple(
            pull
            for pull in self.current.pulls
            if not any(map(pull.holds, excluded.get(pull.curve.key, ())))
        )

    def _grouped(self, way: str) -> dict[Member, str]:
        pulls = self.current.pulls
        if way == "protocol":
            alone = (found for found in self.sets if not found.mixed)
            titles = {pull: found.title for found in alone for pull in found.pulls}
            return {pull: titles[pull] for pull in pulls}
        names = {
            "label": lambda pull: self.pooling.labels.get(pull.curve.key, UNLABELLED),
            "folder": lambda pull: pull.folder or "no folder",
            "tooth": lambda pull: f"tooth {pull.index + 1}",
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
    sets = []
    for folders in batches.values():
        teeth = choose_teeth([curve.teeth for curve in folders], pooling.teeth)
        chosen = dict(zip(folders, teeth, strict=True))
        pulls = [Member(c, index, folders[c]) for c in folders for index in chosen[c]]
        skipped = sum(curve.status == "irregular" and not chosen[curve] for curve in folders)
        if pulls:
            sets += [replace(s, irregular=skipped) for s in _sets_of(_with_short_folders(pulls))]
    opened = library.entries.get(upload_key(selected))
    provenance = opened.upload.provenance if opened else OWN

    def merit(found: PullSet) -> tuple[bool, ...]:
        holds = any(pull.curve.key == selected for pull in found.pulls)
        alike = found.pulls[0].curve.provenance == provenance
        return holds, alike, found.mixed == pooling.mix_protocols

    current = max(sets, key=merit, default=PullSet("No pulls", ()))
    return Membership(sets=tuple(sets), current=current, pooling=pooling)


def with_included(pooling: Pooling, pulls: Iterable[Member], included: bool) -> Pooling:
    excluded = dict(pooling.excluded)
    for pull in pulls:
        times = [time for time in excluded.pop(pull.curve.key, ()) if not pull.holds(time)]
        if times := times + [pull.middle] * (not included):
            excluded[pull.curve.key] = tuple(times)
    return replace(pooling, excluded=excluded)


def with_label(pooling: Pooling, pulls: Iterable[Member], label: str) -> Pooling:
    """Label the pulls' curves, and group by label. A blank one takes the label away."""
    labels = {**pooling.labels, **{pull.curve.key: label.strip()[:60] for pull in pulls}}
    return replace(
        pooling, labels={k: text for k, text in labels.items() if text}, group_by="label"
    )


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
