"""The list of pulls, with what became of each."""

from typing import Any

import spa_core as spa

from ...analysis.members import Member
from ...analysis.pool import Pool
from .. import theme


def flags(pool: Pool, *, pooled: bool) -> dict[Member, tuple[str, str]]:
    """A word and a sentence for each pull that needs one. Only if `pooled` is work compared."""
    found = {p: ("no fit", fit) for p, fit in pool.fits.items() if not isinstance(fit, spa.Model)}
    if pooled:
        for index, reason in pool.population.alignment.left_out.items():
            word = "reverse" if pool.pulls[index].curve.trace.speed < 0 else "not pooled"
            found[pool.pulls[index]] = word, f"Its work is not pooled: {reason}."
        for rank, outlier in enumerate(pool.outliers, 1):
            found[pool.pulls[outlier.index]] = f"outlier {rank}", "; ".join(outlier.reasons)
    return found


def listing(pool: Pool, *, pooled: bool) -> list[list[Any]]:
    """[name, colour, rows] for each group; a row is [key, name, included, flag, explanation]."""
    membership, flagged = pool.membership, flags(pool, pooled=pooled)
    included = set(membership.included)
    rows: dict[str, list[list[Any]]] = {name: [] for name in membership.group_names}
    for pull, group in membership.groups.items():
        rows[group].append([pull.key, pull.name, pull in included, *flagged.get(pull, ("", ""))])
    return [
        [name, theme.GROUPS[number % len(theme.GROUPS)], members]
        for number, (name, members) in enumerate(rows.items())
    ]
