"""How well screening finds the clean curves: `python -m benchmarks.validation.screening`."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import spa_core as spa
from spa_core.synthetic import PICOFORCE, SINGLE_RUPTURES, MixedDay

from ..pages import write
from .tables import percent, table

DAYS = {
    "Polyprotein": MixedDay(),
    "Polyprotein, one curve in twelve clean": MixedDay(shares=(1, 1, 6, 4)),
    "Polyprotein, 18 nm at 140 ± 30 pN": MixedDay(
        settings=replace(PICOFORCE, increment=18, unfolding_force=140, unfolding_force_sd=30)
    ),
    "Single ruptures": SINGLE_RUPTURES,
}


def mixed_day(day: MixedDay, seeds: Iterable[int]) -> tuple[list[str], list[spa.CurveFeatures]]:
    """What each curve truly is, and its features."""
    kinds: list[str] = []
    features = []
    for kind, raw in map(day.simulate, seeds):
        curve = spa.prepare_retract(
            raw.time,
            raw.stage,
            raw.force,
            spring_constant=day.settings.spring_constant,
            approach=raw.approach,
        )
        kinds.append(kind)
        features.append(spa.curve_features(spa.find_teeth(curve)))
    return kinds, features


@dataclass(frozen=True)
class Sorting:
    rules: spa.ScreeningRules
    clean: int
    precision: float
    """The share of the accepted curves that are clean."""
    recall: float
    """The share of the clean curves that are accepted."""
    doubles_flagged: float


def sorting(kinds: list[str], features: list[spa.CurveFeatures]) -> Sorting:
    screening = spa.screen(features)
    total, accepted = Counter(kinds), Counter(kinds[index] for index in screening.accepted)
    flagged = Counter(k for k, v in zip(kinds, screening.verdicts, strict=True) if v.double)
    return Sorting(
        screening.rules,
        total["clean"],
        accepted["clean"] / max(accepted.total(), 1),
        accepted["clean"] / total["clean"],
        flagged["double"] / total["double"],
    )


def screening_table(seeds: Iterable[int]) -> str:
    seeds = list(seeds)
    found = {name: sorting(*mixed_day(day, seeds)) for name, day in DAYS.items()}
    return table(
        "Day | Taken for | Clean curves | Precision | Recall | Doubles flagged as such",
        (
            [name, s.rules.experiment, s.clean, *percent(s.precision, s.recall, s.doubles_flagged)]
            for name, s in found.items()
        ),
    )


def section(seeds: range) -> list[str]:
    return [
        "## Screening",
        "",
        f"Each simulated day has {len(seeds):,} curves (seeds {seeds.start} to {seeds[-1]}) "
        "and is screened with no setting. Unless stated, 25% of its curves are clean, 15% hold two "
        "molecules, 30% hold only unspecific strands and 30% are misses. The strands reach 90 nm "
        "on the polyprotein days. On the day of single ruptures they reach 35 nm and the tether "
        "is 60 nm long; one strand as long as the tether could not be told from it. Precision is "
        "the share of the accepted curves that are clean, and recall is the share of the clean "
        "curves that are accepted.",
        "",
        screening_table(seeds),
    ]


if __name__ == "__main__":
    write("validation.md", section(range(20_000, 21_000)))
