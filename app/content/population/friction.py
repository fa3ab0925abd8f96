"""What only many teeth together can show: the molecule's friction, and residuals by force."""

import spa_core as spa
from spa_core.display import Unit

from ..notes import Note
from ..readouts import Readout
from .shown import PageText, PoolShown, plain, refused_sentence

_UNIT = Unit("pN·s/nm")


def friction_text(shown: PoolShown) -> PageText:
    pool = shown.pool
    friction, residuals, alpha = pool.friction, pool.residuals, pool.settings.alpha
    if isinstance(residuals, str):
        finding = Note(text=residuals)
    else:
        tone = "warning" if residuals.p_value < alpha else "info"
        finding = Note(text=residuals.summary(alpha), tone=tone)  # type: ignore[arg-type]
    if isinstance(friction, str):
        simulated = pool.pulls[0].curve.trace.origin == "simulation"
        elsewhere = " The Free energy page has the friction profile of these pulls." * simulated
        verdict, readouts = Note(text=friction + elsewhere), []
    else:
        verdict, readouts = Note(text=friction.summary), _readouts(friction, len(pool.pulls))
    return PageText(
        verdict=verdict,
        notes=[(finding, None), *plain(refused_sentence(pool))],
        readouts={"friction": readouts},
    )


def _readouts(friction: spa.ExcessFriction, models: int) -> list[Readout]:
    why = {"upper limit": "an upper limit", "unknown": "less friction than the bare probe has"}
    added = friction.estimate
    elsewhere = "far from the surface" if friction.has_surface else "without a tether"
    where = "at the teeth's distances" if friction.controlled else elsewhere
    return [
        Readout.of("The molecule adds", added, _UNIT, why=why.get(added.kind, "")),
        Readout("The bare probe has", _UNIT.text(friction.bare), where),
        Readout("Teeth", f"{friction.teeth:,} of {models:,}", "those whose σ² has a value"),
    ]
