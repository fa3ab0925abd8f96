"""Screening a project's curves under the user's rules and decisions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import spa_core as spa
from spa_core.curves import Verdict

from ..project.project import OWN, Project, Selection, upload_key
from ..project.screening import ScreeningChoices
from .library import THERMAL, UNCUT, Curve, Library


@dataclass(frozen=True, kw_only=True, eq=False)
class Day:
    """Curves that are screened together: those of one origin and one provenance."""

    curves: tuple[Curve, ...] = field(repr=False)
    given: spa.ScreeningRules
    """The user's own part of the rules."""
    screening: spa.Screening

    @property
    def is_demo(self) -> bool:
        return self.curves[0].provenance.kind == "demo"

    @cached_property
    def verdicts(self) -> dict[Curve, Verdict]:
        return dict(zip(self.curves, self.screening.verdicts, strict=True))

    @cached_property
    def by_score(self) -> list[Curve]:
        """A decision changes no score, so a curve stays in its place when it is decided."""
        return sorted(self.curves, key=lambda curve: -self.verdicts[curve].score)

    @property
    def refused(self) -> int:
        """How many curves have teeth and still do not count."""
        return sum(v.score > 0 and not v.accepted for v in self.screening.verdicts)


def is_screened(curve: Curve) -> bool:
    return curve.trace.origin != "simulation" and curve.status not in (THERMAL, UNCUT)


def screen_day(curves: Sequence[Curve], choices: ScreeningChoices) -> Day:
    """`curves` are one or more, of one origin and one provenance."""
    given = choices.rules_for(demo=curves[0].provenance.kind == "demo")
    keys = enumerate(curve.key for curve in curves)
    decisions = {index: choices.decisions[key] for index, key in keys if key in choices.decisions}
    screening = _screened(tuple(curve.features for curve in curves), given)
    return Day(curves=tuple(curves), given=given, screening=screening.decided(decisions))


def selected_day(project: Project, library: Library) -> Day | None:
    """The day of the selected curve or, if that is not screened, another of its provenance."""
    opened = library.entries.get(upload_key(project.selection.curve))
    provenance = opened.upload.provenance if opened else OWN
    curves = [c for c in library.curves if c.provenance == provenance and is_screened(c)]
    if not curves:
        return None
    origin = next((c for c in curves if c.key == project.selection.curve), curves[0]).trace.origin
    return screen_day([c for c in curves if c.trace.origin == origin], project.screening)


def worth_opening(key: str, uploads: Collection[str], project: Project, library: Library) -> str:
    """This curve or, if screening refuses it, the best that it accepts of these uploads."""
    day = selected_day(replace(project, selection=Selection(curve=key)), library)
    curve = library.curve(key)
    if not (day and curve and curve in day.verdicts) or day.verdicts[curve].accepted:
        return key
    accepted = (curve.key for curve in day.by_score if day.verdicts[curve].accepted)
    return next((found for found in accepted if upload_key(found) in uploads), key)


@lru_cache(maxsize=8)
def _screened(features: tuple[spa.CurveFeatures, ...], rules: spa.ScreeningRules) -> spa.Screening:
    """Choosing or deciding a curve changes neither argument."""
    return spa.screen(features, rules)
