"""Overlays of the models' curves, where two groups differ, and Q by window."""

from collections.abc import Mapping

import numpy as np

from spa_core.population import QUANTITIES, Difference, Quantity

from ...analysis.members import Member
from ...analysis.pool import Pool
from ...project.units import Unit, count, number, probability
from ..notes import Note
from ..tables import Drawing, span
from .sheet import PoolShown, Sheet, bundle, joined, outlier_notes, plain

_WORDS = {"force": "force", "gradient": "gradient", "diffusion": "σ²"}
_MOST_REJECTIONS_NAMED = 8


def compared_groups(pool: Pool) -> tuple[str, ...]:
    """The chosen two, or the first two that could be aligned; none if there is only one."""
    present = [name for name in pool.membership.group_names if name in pool.population.groups]
    chosen = pool.membership.pooling.compared
    if chosen and set(chosen) <= set(present):
        return chosen
    aligned = {pool.population.groups[index] for index in pool.population.alignment.members}
    present.sort(key=lambda name: name not in aligned)
    return tuple(present[:2]) if len(present) > 1 else ()


def curves_sheet(results: PoolShown) -> Sheet:
    pool, units = results.pool, results.units
    length = Unit("") if pool.relative else units.length
    axis = "Extension / contour length" if pool.relative else length.axis("Extension")
    shown: dict[Quantity, tuple[str, Unit]] = {
        "force": ("Internal force", units.force),
        "gradient": ("Gradient × L", units.force)
        if pool.relative
        else ("Gradient", units.stiffness),
        "diffusion": ("σ²", units.diffusion),
    }
    pair, alpha = compared_groups(pool), pool.settings.alpha
    differences = (
        pool.population.compare(*pair, relative=pool.relative, alpha=alpha) if pair else {}
    )
    drawing, rejections = _q(results)
    for quantity in QUANTITIES:
        drawing |= _overlay(
            results, quantity, length, shown[quantity][1], differences.get(quantity)
        )
    unaligned = int(np.isnan(pool.population.contour_lengths).sum()) if pool.relative else 0
    return Sheet(
        verdict=Note(text=_difference_sentence(pair, differences, length)),
        drawing=drawing,
        labels={name: (axis, unit.axis(title)) for name, (title, unit) in shown.items()}
        | {"q": ("Window", "Q")},
        notes=[
            *(outlier_notes(pool) or plain(_no_outliers(pool))),
            *rejections,
            *plain(f"No chain fits {count(unaligned, 'pull')}, not drawn." if unaligned else ""),
        ],
    )


def _overlay(
    results: PoolShown, quantity: Quantity, length: Unit, unit: Unit, difference: Difference | None
) -> Drawing:
    overlay = results.pool.population.overlay(quantity, relative=results.pool.relative)
    x, values, bounds = length(overlay.x), unit(overlay.values), unit(overlay.lower_bound)
    tables = bundle(quantity, results, dict(enumerate(zip(x, values, strict=True))))
    bounded = np.flatnonzero(np.isfinite(bounds).any(axis=1))
    tables[f"{quantity}.bounds"] = joined({int(i): (x[i], bounds[i]) for i in bounded})
    stretches = np.reshape(difference.stretches if difference else [], (-1, 3))
    tables[f"{quantity}.differs"] = {
        "start": length(stretches[:, 0]),
        "end": length(stretches[:, 1]),
    }
    finite = np.r_[values[np.isfinite(values)], bounds[np.isfinite(bounds)]]
    # The loose end of one curve must not flatten all the others.
    trimmed = 0.0 if quantity == "force" or not finite.size else 1.0
    low, high = span(np.percentile(finite, [trimmed, 100 - trimmed]) if finite.size else [])
    remark = f"Only a lower bound in {count(bounded.size, 'pull')}." if bounded.size else ""
    return Drawing(
        tables=tables,
        limits={
            f"{quantity}.x": span(x),
            f"{quantity}.y": (0.0, 1.1 * high) if quantity == "diffusion" else (low, high),
        },
        remarks={quantity: remark},
    )


def _q(results: PoolShown) -> tuple[Drawing, list[tuple[Note, Member | None]]]:
    pool, alpha = results.pool, results.pool.settings.alpha
    q = pool.population.q_test(alpha, lag=pool.settings.lag)
    curves = {i: (q.positions[i], test.statistic) for i, test in enumerate(q.tests)}
    lines = np.array([q.critical_value(0.05), q.critical_value(0.01)])
    tables = bundle("q", results, curves) | {
        "q.mean": {"x": q.windows, "y": q.mean},
        "q.lines": {"five": lines[:1], "one": lines[1:]},
        "q.rejected": joined(
            {i: tuple(a[q.tests[i].rejected(alpha)] for a in curves[i]) for i in q.rejected}  # type: ignore[misc]
        ),
    }
    limits = {
        "q.x": span(*q.positions),
        "q.y": span(1.2 * lines, *(test.statistic for test in q.tests)),
    }
    total = len(q.tests)
    summary = (
        f"The Q-test rejects {len(q.rejected)} of {count(total, 'model')} at α = {alpha:g}; chance "
        f"alone would reject up to {alpha * total:.2g} on average."
    )
    if q.untested:
        passed = total - len(q.rejected) - len(q.untested)
        which = f"{passed} passed, and {len(q.untested)} cannot" if passed else "none can"
        summary += (
            f" Of the others, {which} be tested with so few samples. The Friction page pools "
            "their residuals."
        )
    notes = plain(summary)
    # Where most fail, the fault is the model's and no single pull is of interest.
    for index in q.rejected[:_MOST_REJECTIONS_NAMED] if 2 * len(q.rejected) <= total else ():
        test, pull = q.tests[index], pool.pulls[index]
        text = (
            f"{pull.name} is rejected (p {probability(test.overall_p_value)}), most of all in "
            f"window {test.p_value.argmin() + 1} of {test.p_value.size}."
        )
        notes.append((Note(text=text, tone="warning", action="Open"), pull))
    if 2 * len(q.rejected) > total:
        text = (
            "Most models are rejected, so the cause is one that they share. The Fit tab names it."
        )
        notes.append((Note(text=text, tone="warning", action="Open"), pool.pulls[q.rejected[0]]))
    return Drawing(tables=tables, limits=limits), notes


def _no_outliers(pool: Pool) -> str:
    if len(pool.population.alignment.members) < 4:
        return "Finding outliers takes at least 4 comparable pulls."
    return "No pull stands out from the others."


def _difference_sentence(
    pair: tuple[str, ...], differences: Mapping[str, Difference], length: Unit
) -> str:
    if not pair:
        return "Click a curve to open it. Put the pulls in groups to see where those differ."
    unit = length.label or "of the contour length"
    parts = [
        f"{'higher' if sign > 0 else 'lower'} {_WORDS[quantity]} at {number(length(start))}–"
        f"{number(length(end))} {unit}"
        for quantity, difference in differences.items()
        for start, end, sign in sorted(difference.stretches, key=lambda s: s[0] - s[1])[:1]
    ]
    skipped = [_WORDS[quantity] for quantity, found in differences.items() if not found.compared]
    if len(skipped) == len(differences):
        return f"“{pair[0]}” and “{pair[1]}” share no stretch on this axis to be compared on."
    caveat = f" They cannot be compared in {' or '.join(skipped)}." if skipped else ""
    if not parts:
        return f"“{pair[0]}” and “{pair[1]}” differ nowhere by more than their errors.{caveat}"
    return f"“{pair[1]}” differs from “{pair[0]}” where shaded: {', '.join(parts)}.{caveat}"
