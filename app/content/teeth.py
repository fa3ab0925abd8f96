"""The table of a curve's teeth."""

from ..analysis.library import Curve
from ..project.units import Units, number


def teeth_table(curve: Curve, units: Units) -> tuple[list[str], list[list[str]]]:
    """The header and the rows."""
    length = units.length
    header = [
        "Tooth",
        "Ends in",
        "Samples",
        units.force.axis("Rupture force"),
        units.force.per(units.time).axis("Loading rate"),
        length.axis("Contour length"),
        length.axis("Increment"),
    ]
    rows = [
        [
            f"{index}{' (edited)' if tooth.edited else ''}",
            "no rupture" if tooth.kind == "unbroken" else tooth.kind,
            f"{len(tooth.trace):,}",
            number(tooth.rupture_force),
            number(units.force.per(units.time)(tooth.loading_rate)),
            f"{length(tooth.contour_length):.2f} ± {length(tooth.chain.contour_length_error):.2f}"
            if tooth.chain
            else "–",
            number(length(tooth.contour_increment)),
        ]
        for index, tooth in enumerate(curve.teeth, start=1)
    ]
    return header, rows
