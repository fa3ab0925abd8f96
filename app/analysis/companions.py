"""Giving each pull its companion series."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

import numpy as np

import spa_core as spa
from spa_core.display import count
from spa_core.population import Companion

from ..project.pooling import Series
from .decimation import decimate
from .members import Member


@dataclass(frozen=True)
class Attached:
    series: dict[str, Series] = field(default_factory=dict)
    """By curve key."""
    notices: list[str] = field(default_factory=list)
    """Where a file went that did not name its pull, and which series were replaced."""
    problems: list[str] = field(default_factory=list)
    """A sentence for each file that could not be used."""


def attach(
    files: Sequence[spa.InputFile], pulls: Sequence[Member], selected: str, taken: Container[str]
) -> Attached:
    """A file goes to the pull that its name singles out, or else to one near the `selected` curve.

    `taken` are the keys of the curves that have a series. A mere guess never replaces one.
    """
    curves = list({pull.curve: pull for pull in pulls}.values())
    outcome, guessed, replaced = Attached(), [], []
    for file in files:
        try:
            pull, is_sure = _pull_for(file.name, curves, selected, alone=len(files) == 1)
            key, name = pull.curve.key, f"{pull.folder}/{pull.curve.trace.name}".removeprefix("/")
            if key in outcome.series or (key in taken and not is_sure):
                raise spa.InputError(
                    f"{file.name}: {name} has a series already. To replace it, add a file with "
                    "that pull's name and folder in its own name."
                )
            outcome.series[key] = _series(file, pull.curve.trace)
        except spa.InputError as error:
            outcome.problems.append(str(error))
        else:
            guessed += [f"{file.name} went to {name}"] * (not is_sure)
            replaced += [f"{file.name} replaced the series of {name}"] * (key in taken)
    for first, *others in filter(None, (guessed, replaced)):
        likewise = f", and likewise for {count(len(others), 'more file')}" if others else ""
        outcome.notices.append(f"{first}{likewise}.")
    return outcome


def _series(file: spa.InputFile, trace: spa.Trace) -> Series:
    companion = spa.read_companion(file)
    companion.along(trace)  # which refuses a series of another time
    rows = decimate(companion.values)
    return Series(
        label=companion.label,
        timed=companion.timed,
        time=tuple(companion.time[rows].tolist()),
        values=tuple(companion.values[rows].tolist()),
    )


def as_companion(series: Series) -> Companion:
    time, values = np.array(series.time), np.array(series.values)
    return Companion(label=series.label, timed=series.timed, time=time, values=values)


def _pull_for(
    name: str, pulls: Sequence[Member], selected: str, *, alone: bool
) -> tuple[Member, bool]:
    """The pull, and whether the name alone settles it."""
    words = _words(name)

    def mentioned(*texts: str) -> int:
        return sum(len(text) for text in texts if text and _words(text) in words)

    scores = {p: (mentioned(p.curve.trace.name), mentioned(*p.folder.split("/"))) for p in pulls}
    best = max(scores.values(), default=(0, 0))
    named = [pull for pull in pulls if scores[pull] == best]
    if len(named) == 1 and any(best):
        return named[0], True
    folders = {pull.folder for pull in pulls if pull.curve.key == selected}
    near = [pull for pull in named if pull.folder in folders and best[0]]
    if len(near) != 1 and alone:
        near = [pull for pull in named if pull.curve.key == selected]
    if len(near) != 1:
        raise spa.InputError(
            f"{name}: its name does not single out a pull. Put the pull's name in it, or select "
            "the pull and add this file alone."
        )
    return near[0], False


def _words(name: str) -> str:
    """Spaced on both sides, so that run1 is no part of run10."""
    return " ".join(["", *re.findall(r"[^\W_]+", name.casefold()), ""])
