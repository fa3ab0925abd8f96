"""The table of a curve's teeth."""

import math

from spa_core import Estimate, Tooth
from spa_core.display import Units, number

from ..analysis.library import Curve
from .polymer import stiffness_length


def teeth_table(curve: Curve, units: Units) -> tuple[list[str], list[list[str]]]:
    """The header and the rows."""
    if curve.trace.origin == "tweezers":
        return _rips_table(curve, units)
    length, rate = units.length, units.force.per(units.time)
    name, factor = stiffness_length(curve.polymer)

    def measured(value: float, error: float) -> str:
        return Estimate(value, error=error).text(length.bare) if math.isfinite(value) else "–"

    def of_chain(tooth: Tooth) -> list[str]:
        if not (chain := tooth.chain):
            return ["–"] * (2 + curve.polymer.fitted)
        own = factor * chain.persistence_length, factor * chain.persistence_length_error
        return [
            measured(chain.contour_length, chain.contour_length_error) + " *" * bool(chain.start),
            measured(tooth.contour_increment, tooth.contour_increment_error),
            *[measured(*own)] * curve.polymer.fitted,
        ]

    header = [
        "Tooth",
        "Ends in",
        "Samples",
        units.force.axis("Rupture force"),
        rate.axis("Loading rate"),
        length.axis("Contour length"),
        length.axis("Increment"),
        *[length.axis(name.capitalize())] * curve.polymer.fitted,
    ]
    rows = [
        [
            *_naming(index, tooth),
            number(tooth.rupture_force),
            number(rate(tooth.loading_rate)),
            *of_chain(tooth),
        ]
        for index, tooth in enumerate(curve.teeth, start=1)
    ]
    return header, rows


def _rips_table(curve: Curve, units: Units) -> tuple[list[str], list[list[str]]]:
    def of_rip(tooth: Tooth) -> list[str]:
        if not (rip := tooth.rip):
            return [number(tooth.rupture_force), *["–"] * 5]
        change = Estimate(rip.contour_change, error=rip.contour_change_error)
        return [
            *map(number, (rip.force, rip.force_after, rip.distance_change, rip.gap)),
            change.text(units.length.bare) if math.isfinite(rip.contour_change) else "–",
            number(units.energy(rip.work)),
        ]

    header = [
        *("Tooth", "Ends in", "Samples", "Force (pN)", "After (pN)", "Jump (nm)", "Gap (nm)"),
        *("Contour change (nm)", units.energy.axis("Work")),
    ]
    teeth = enumerate(curve.teeth, start=1)
    return header, [[*_naming(index, tooth), *of_rip(tooth)] for index, tooth in teeth]


def _naming(index: int, tooth: Tooth) -> list[str]:
    return [
        f"{index}{' (edited)' if tooth.edited else ''}",
        "no rupture" if tooth.kind == "unbroken" else tooth.kind,
        f"{len(tooth.trace):,}",
    ]
