"""What one page of the population shows, and the tables that draw many pulls at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from spa_core.arrays import Floats

from ...analysis.members import Member
from ...analysis.pool import Pool
from ...project.units import Units, count
from .. import theme
from ..notes import Note
from ..readouts import Readout
from ..tables import Drawing, Table

COLOURS = len(theme.GROUPS)


@dataclass(frozen=True, kw_only=True)
class PoolShown:
    """What every page is computed from."""

    pool: Pool
    units: Units
    selected: int | None = None
    """The open pull, as an index into the pool's."""

    @property
    def counting(self) -> str:
        """How the pulls are aligned, and over what range their work is counted."""
        return self.pool.population.alignment.text(self.units)


@dataclass(frozen=True, kw_only=True)
class Sheet:
    """`drawing.limits` has "NAME.x" and "NAME.y" for each figure, and `labels` its axes' titles."""

    verdict: Note
    drawing: Drawing = field(default_factory=Drawing)
    labels: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    notes: Sequence[tuple[Note, Member | None]] = ()
    """Each with the pull that its button opens."""
    readouts: Mapping[str, Sequence[Readout]] = field(default_factory=dict)


def bundle(
    name: str, shown: PoolShown, curves: Mapping[int, tuple[Floats, Floats]]
) -> dict[str, Table]:
    """Curves by pull, as a table for each colour, "NAME.0" and on. The outliers are also in
    "NAME.rare", and the open pull in "NAME.open"."""
    pool = shown.pool
    rare = {outlier.index for outlier in pool.outliers}
    tables = {f"{name}.open": joined({i: c for i, c in curves.items() if i == shown.selected})}
    for colour in range(COLOURS):
        own = {i: c for i, c in curves.items() if pool.group_numbers[i] % COLOURS == colour}
        tables[f"{name}.{colour}"] = joined(own)
    tables[f"{name}.rare"] = joined({i: c for i, c in curves.items() if i in rare})
    return tables


def joined(curves: Mapping[int, tuple[Floats, Floats]]) -> Table:
    """Several lines in one table, parted by NaN. "pull" says whose each point is."""
    parts = [np.empty((3, 0))]
    for index, (x, y) in curves.items():
        parts.append([np.r_[x, np.nan], np.r_[y, np.nan], np.full(x.size + 1, index)])  # type: ignore[arg-type]
    return dict(zip(("x", "y", "pull"), np.hstack(parts), strict=True))


def nearest_pull(
    drawing: Drawing, name: str, point: tuple[float, float], size: tuple[float, float]
) -> int | None:
    """Whose line in a bundle passes within 3% of the view's `size` from a point."""
    tables = [drawing.tables.get(f"{name}.{colour}") or joined({}) for colour in range(COLOURS)]
    x, y, pull = (np.concatenate([t[column] for t in tables]) for column in ("x", "y", "pull"))
    at = (x - point[0]) / size[0] + 1j * (y - point[1]) / size[1]
    step = np.diff(at)
    with np.errstate(invalid="ignore", divide="ignore"):
        distance = np.abs(at[:-1] + np.clip((-at[:-1] / step).real, 0, 1) * step)
    if not (distance < 0.03).any():
        return None
    return int(pull[np.nanargmin(distance)])


def plain(*texts: str) -> list[tuple[Note, Member | None]]:
    return [(Note(text=text), None) for text in texts if text]


def outlier_notes(pool: Pool) -> list[tuple[Note, Member | None]]:
    notes: list[tuple[Note, Member | None]] = []
    for rank, outlier in enumerate(pool.outliers, 1):
        pull = pool.pulls[outlier.index]
        text = f"Outlier {rank}, {pull.name}: {'; '.join(outlier.reasons[:3])}."
        notes.append((Note(text=text, tone="warning", action="Open"), pull))
    return notes


def irregular_sentence(pool: Pool) -> str:
    if not (skipped := pool.membership.current.irregular):
        return ""
    return f"Left out as irregular: {count(skipped, 'curve')}. Set Teeth to “All” to take them in."


def stage_axis(shown: PoolShown) -> str:
    return shown.units.length.axis("Aligned stage λ" if shown.pool.relative else "Stage λ")
