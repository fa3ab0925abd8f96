"""Giving each pull its companion series."""

import re
from collections.abc import Sequence

import numpy as np

import spa_core as spa
from spa_core.population import Companion

from ..project.pooling import Series
from .decimation import decimate
from .library import Curve


def attach(
    files: Sequence[spa.InputFile], curves: Sequence[Curve], selected: str
) -> tuple[dict[str, Series], list[str]]:
    """The series by curve key, and a sentence for each file that could not be used.

    A file goes to the curve whose name is part of its own; a lone file, failing that, goes to the
    selected curve.
    """
    found: dict[str, Series] = {}
    problems = []
    for file in files:
        try:
            curve = _curve_for(file.name, curves, selected, alone=len(files) == 1)
            if curve.key in found:
                raise spa.InputError(f"{file.name}: {curve.trace.name} has a series in this batch.")
            companion = spa.read_companion(file)
            companion.along(curve.trace)
        except spa.InputError as error:
            problems.append(str(error))
        else:
            rows = decimate(companion.values)
            found[curve.key] = Series(
                label=companion.label,
                timed=companion.timed,
                time=tuple(companion.time[rows].tolist()),
                values=tuple(companion.values[rows].tolist()),
            )
    return found, problems


def as_companion(series: Series) -> Companion:
    time, values = np.array(series.time), np.array(series.values)
    return Companion(label=series.label, timed=series.timed, time=time, values=values)


def _curve_for(name: str, curves: Sequence[Curve], selected: str, *, alone: bool) -> Curve:
    words = _words(name)
    named = [curve for curve in curves if _words(curve.trace.name) in words]
    longest = max((len(curve.trace.name) for curve in named), default=0)
    named = [curve for curve in named if len(curve.trace.name) == longest]
    if len(named) != 1 and alone:
        named = [curve for curve in named or curves if curve.key == selected]
    if len(named) != 1:
        raise spa.InputError(
            f"{name}: its name does not single out a pull. Put the pull's name in it, or select "
            "the pull and add this file alone."
        )
    return named[0]


def _words(name: str) -> str:
    """Spaced on both sides, so that run1 is no part of run10."""
    return " ".join(["", *re.findall(r"[^\W_]+", name.casefold()), ""])
