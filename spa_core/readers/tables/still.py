"""Tables in which the stage stands still: thermal recordings, unless something is attached."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...thresholds import STIFFEST_TRAP
from ..core.build import merged, refuse_constant
from ..core.raw_pull import RawPull
from ..core.thermal import THERMAL_REMEDY, Tethered, as_thermal
from .mapping import ColumnPlan


def thermal_pull(plan: ColumnPlan, pull: RawPull) -> RawPull:
    file, force = plan.table.file, _signal(pull)
    refuse_constant(file, "force", force)
    stiffness = merged(pull.stated, plan.options.given).spring_constant or np.inf
    try:
        return as_thermal(file, replace(pull, trapped=stiffness < STIFFEST_TRAP), force)
    except Tethered as held:
        if not plan.has_no_position:
            raise
        raise plan.question(
            "no column holds the stage or the extension, and it is no thermal recording: "
            f"{held.sign}. {THERMAL_REMEDY}"
        ) from held


def with_still_stage(pull: RawPull) -> RawPull:
    """For a table that has no position at all."""
    return replace(pull, stage=np.zeros(_signal(pull).size))


def _signal(pull: RawPull) -> Floats:
    signals = pull.force, pull.deflection, pull.volts, pull.extension
    return next(signal for signal in signals if signal is not None)
