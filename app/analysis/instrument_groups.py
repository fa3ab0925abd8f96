"""Which curves measure an instrument together. The page and the command share these rules."""

from collections.abc import Iterable

import spa_core as spa
from spa_core.curves import pooled_instrument
from spa_core.instrument import FreeMotion

from .file_order import counting_order


def measure_together(motions: Iterable[tuple[str, FreeMotion]]) -> spa.Instrument | None:
    """Each motion comes with its file's name, since names give the order of recording."""
    ordered = sorted(motions, key=lambda pair: counting_order(pair[0]))
    return pooled_instrument([motion for _, motion in ordered]) if ordered else None
