"""Which teeth of a set of curves go into a population."""

from collections.abc import Sequence
from typing import Literal

from ..curves import Tooth, Verdict, default_tooth
from ..curves.screening import Screening, screen
from ..errors import InputError, require, require_each


def choose_teeth(
    curves: Sequence[Sequence[Tooth]],
    which: Literal["unfolding", "best", "all"] = "unfolding",
    screening: Screening | None = None,
) -> list[list[int]]:
    """For what `find_teeth` found in each curve, the indices of the teeth to pool.

    Only the curves that `screening` accepts give any; by default they are screened here. "all"
    gives every tooth but adhesion. Otherwise teeth that do not show the pattern are left out, and
    a curve without an unfolding gives its best tooth. A tweezers sweep gives its folded branch.
    """
    if require(which, str, "choose_teeth") not in ("unfolding", "best", "all"):
        raise InputError(f'There are no {which!r} teeth. Use "unfolding", "best" or "all".')
    day = [
        require_each(teeth, Tooth, "choose_teeth")
        for teeth in require_each(curves, object, "choose_teeth")
    ]
    screening = screen(day) if screening is None else require(screening, Screening, "choose_teeth")
    if len(screening.verdicts) != len(day):
        raise InputError("This screening is of other curves. Pass `screen` the same list.")
    single = screening.rules.experiment == "single"
    return [
        _chosen(teeth, verdict, which, single=single) if verdict.accepted else []
        for teeth, verdict in zip(day, screening.verdicts, strict=True)
    ]


def _chosen(teeth: list[Tooth], verdict: Verdict, which: str, *, single: bool) -> list[int]:
    pulled = [index for index, tooth in enumerate(teeth) if tooth.kind != "adhesion"]
    if which == "all":
        return pulled
    if teeth[0].sweep:
        return [default_tooth(teeth)]
    if single:
        return pulled[-1:]
    # The rules do not thin out a curve that was accepted against them, nor hand-made teeth.
    if not verdict.reasons:
        pulled = [index for index in pulled if index in verdict.teeth or teeth[index].edited]
    unfoldings = [index for index in pulled if teeth[index].kind == "unfolding"]
    if which == "unfolding" and unfoldings:
        return unfoldings
    best = default_tooth(teeth)
    return [best if best in pulled else pulled[default_tooth([teeth[i] for i in pulled])]]
