"""Which curves measure an instrument together. The page and the command share these rules."""

from collections.abc import Iterable

import spa_core as spa
from spa_core.curves.free_parts import instrument_for, pooled_instrument
from spa_core.instrument.free_motion import FreeMotion

from .file_order import counting_order


def measure_together(motions: Iterable[tuple[str, FreeMotion]]) -> spa.Instrument | None:
    """Each motion comes with its file's name, since names give the order of recording."""
    ordered = sorted(motions, key=lambda pair: counting_order(pair[0]))
    return pooled_instrument([motion for _, motion in ordered]) if ordered else None


def with_instrument(trace: spa.Trace, instrument: spa.Instrument | None) -> spa.Trace:
    """A curve that cannot be matched to the instrument keeps its own."""
    found = (
        instrument_for(trace, instrument) if instrument and trace.origin != "simulation" else None
    )
    # A thermal recording at another rate says nothing of the filter that this curve went through.
    if not (instrument and found) or (found.still and abs(found.tick / trace.time_step - 1) > 0.01):
        return trace
    return spa.use_instrument(trace, instrument)
