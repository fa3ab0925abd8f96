"""What only many teeth together can show: the molecule's friction, and residuals by force."""

import numpy as np

import spa_core as spa
from spa_core.units import Z_95

from ...project.units import Unit
from ..notes import Note
from ..readouts import Readout
from ..tables import Drawing, Limits, Table, span
from .sheet import PoolShown, Sheet, irregular_sentence, plain

_UNIT = Unit("pN·s/nm")
_NOTHING = "None, for the reason under Findings."


def friction_sheet(shown: PoolShown) -> Sheet:
    pool, force = shown.pool, shown.units.force
    friction, residuals, alpha = pool.friction, pool.residuals, pool.settings.alpha
    if isinstance(residuals, str):
        finding = Note(text=residuals)
        drawing = Drawing(remarks=dict.fromkeys(("residual", "scatter"), _NOTHING))
    else:
        tone = "warning" if residuals.p_value < alpha else "info"
        finding = Note(text=residuals.summary(alpha), tone=tone)  # type: ignore[arg-type]
        drawing = _by_force(residuals, shown)
    if isinstance(friction, str):
        verdict, readouts = Note(text=friction), []
        drawing |= Drawing(remarks={"friction": "None, for the reason at the top."})
    else:
        verdict, readouts = Note(text=friction.summary), _readouts(friction, len(pool.pulls))
    across = force.axis("Internal force")
    return Sheet(
        verdict=verdict,
        drawing=drawing,
        labels={
            "residual": (across, force.axis("Residual force")),
            "scatter": (across, "Variance / predicted"),
        },
        notes=[(finding, None), *plain(irregular_sentence(pool))],
        readouts={"friction": readouts},
    )


def _readouts(friction: spa.ExcessFriction, models: int) -> list[Readout]:
    why = {"upper limit": "an upper limit", "unknown": "less friction than the bare probe has"}
    added = friction.estimate
    where = "at the teeth's distances" if friction.controlled else "far from the surface"
    return [
        Readout.of("The molecule adds", added, _UNIT, why=why.get(added.kind, "")),
        Readout("The bare probe has", _UNIT.text(friction.bare), where),
        Readout("Teeth", f"{friction.teeth:,} of {models:,}", "those whose σ² has a value"),
    ]


def _by_force(found: spa.PooledResiduals, shown: PoolShown) -> Drawing:
    unit = shown.units.force
    tables: dict[str, Table] = {}
    limits: dict[str, Limits] = {}
    for name, expected, value, error in (
        ("residual", 0.0, unit(found.residual), unit(found.residual_error)),
        ("scatter", 1.0, found.scatter, found.scatter_error),
    ):
        low, high = value - Z_95 * error, value + Z_95 * error
        tables[name] = {"force": unit(found.force), "value": value, "low": low, "high": high}
        tables[f"{name}.expected"] = {"value": np.array([expected])}
        limits |= {f"{name}.x": span(unit(found.force)), f"{name}.y": span(expected, low, high)}
    humps = [found.at_force] * (found.p_value < shown.pool.settings.alpha)
    tables["residual.hump"] = {"force": unit(np.array(humps))}
    return Drawing(tables=tables, limits=limits)
