"""Which teeth of a set of curves go into a population."""

from collections.abc import Sequence
from typing import Literal

from ..curves import Tooth, curve_status, default_tooth
from ..errors import InputError, require, require_each


def choose_teeth(
    curves: Sequence[Sequence[Tooth]], which: Literal["unfolding", "best", "all"] = "unfolding"
) -> list[list[int]]:
    """For what `find_teeth` found in each curve, the indices of the teeth to pool.

    A curve without an unfolding gives its best tooth, and a miss gives none. Unless "all" are
    asked for, irregular curves give none either, if there are proper sawtooths to prefer to them.
    """
    if require(which, str, "choose_teeth") not in ("unfolding", "best", "all"):
        raise InputError(f'There are no {which!r} teeth. Use "unfolding", "best" or "all".')
    kinds = {"unfolding": ["unfolding"], "best": [], "all": ["unfolding", "detachment", "unbroken"]}
    chosen, regular, unfolds = [], [], False
    for curve in require_each(curves, object, "choose_teeth"):
        teeth = require_each(curve, Tooth, "choose_teeth")
        status = curve_status(teeth).label
        indices = [index for index, tooth in enumerate(teeth) if tooth.kind in kinds[which]]
        chosen.append([] if status == "miss" else indices or [default_tooth(teeth)])
        regular.append(chosen[-1] if status == "sawtooth" else [])
        unfolds |= any(teeth[index].kind == "unfolding" for index in regular[-1])
    return regular if unfolds and which != "all" else chosen
