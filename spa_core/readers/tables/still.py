"""Tables in which the stage stands still: thermal recordings, unless something is attached."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ..core.build import refuse_constant
from ..core.files import base_name
from ..core.raw_pull import RawPull
from ..core.thermal import sign_of_tether
from .mapping import ColumnPlan

_TAKEN = "The stage stands still, so this is taken as a thermal recording with nothing attached."


def thermal_pull(plan: ColumnPlan, pull: RawPull) -> RawPull:
    """A tether that only holds looks like a free probe with an offset, so the name decides that."""
    file, force = plan.table.file, _signal(pull)
    refuse_constant(file, "force", force)
    if "thermal" in base_name(file).lower():
        return replace(pull, thermal=True)
    if not (sign := sign_of_tether(force)):
        return replace(pull, thermal=True, notes=(*pull.notes, _TAKEN))
    remedy = "If nothing was attached, put the word “thermal” in the file's name."
    if plan.has_no_position:
        raise plan.question(
            f"no column holds the stage or the extension, and it is no thermal recording: {sign}. "
            + remedy
        )
    raise InputError(
        f"{file}: the position never changes, so this is not a pull; nor is it a thermal "
        f"recording: {sign}. Force clamps and hopping tethers cannot be analysed. {remedy}"
    )


def with_still_stage(pull: RawPull) -> RawPull:
    """For a table that has no position at all."""
    return replace(pull, stage=np.zeros(_signal(pull).size))


def _signal(pull: RawPull) -> Floats:
    signals = pull.force, pull.deflection, pull.volts, pull.extension
    return next(signal for signal in signals if signal is not None)
