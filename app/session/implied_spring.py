"""Giving curves the spring constant that their instrument's thermal motion implies."""

from dataclasses import dataclass, replace

import numpy as np

import spa_core as spa
from spa_core.curves import alike_in_stiffness
from spa_core.display import count, number

from ..analysis.library import Curve, Library
from ..content.notes import Note
from ..project.project import Provenance, ReadOptions

# A smaller change is lost in the three digits that are shown.
_LEAST_CHANGE = 0.003


@dataclass(frozen=True, kw_only=True)
class Offer:
    note: Note
    options: dict[str, ReadOptions]
    """By upload key; empty if there is nothing to apply."""


def offer_for(instrument: spa.Instrument, library: Library, provenance: Provenance) -> Offer | None:
    """`provenance` names the set of files that measured the instrument."""
    value = float(f"{instrument.implied_spring_constant:.4g}")
    ratio = value / instrument.spring_constant
    if not np.isfinite(value) or abs(ratio - 1) < _LEAST_CHANGE:
        return None
    entries = [
        entry
        for entry in library.entries.values()
        if entry.upload.provenance == provenance
        and any(_served(c, instrument) for c in entry.curves)
    ]
    # With the force fixed, a new constant would change the deflection, and widen the mismatch.
    options = {
        entry.upload.key: replace(entry.upload.options, spring_constant=value)
        for entry in entries
        if entry.sources[0].from_deflection
    }
    sentences = []
    if options:
        sentences.append(
            f"The implied value multiplies the forces in {count(len(options), 'file')} by "
            f"{number(ratio)}."
        )
    if fixed := len(entries) - len(options):
        sentences.append(
            f"The implied value cannot be applied to {count(fixed, 'file')} in units of force, "
            "which it would not rescale: export the data again with it. If those forces are right "
            f"as they are, the spring constant is {number(instrument.spring_constant / ratio)} "
            "pN/nm instead."
        )
    action = f"Use {number(value)} pN/nm" if options else ""
    return Offer(note=Note(text=" ".join(sentences), action=action), options=options)


def _served(curve: Curve, instrument: spa.Instrument) -> bool:
    """A thermal recording calibrates every curve that states the same cantilever."""
    trace = curve.trace
    if instrument.still:
        alike = alike_in_stiffness(trace.spring_constant, instrument.spring_constant)
        return alike and trace.origin != "simulation"
    return bool(trace.instrument and trace.instrument.keys == instrument.keys)
