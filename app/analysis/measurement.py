"""The instrument that a set of files measures together, and which files those are."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import spa_core as spa
from spa_core.curves import alike_in_stiffness, motion_of
from spa_core.instrument import FreeMotion

from ..project.project import ReadOptions
from .file_order import counting_order
from .instrument_groups import measure_together

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True, eq=False)
class FreeParts:
    """What one upload adds to an instrument, and how to read it again."""

    source: spa.Source
    options: ReadOptions
    motions: tuple[FreeMotion, ...]
    removed: frozenset[int] = frozenset()
    """The upload's curves that have no part in `motions`, because the user removed them."""

    @classmethod
    def of(
        cls, traces: Sequence[spa.Trace], options: ReadOptions, removed: frozenset[int]
    ) -> "FreeParts | None":
        if not (motions := tuple(filter(None, map(motion_of, traces)))):
            return None
        return cls(source=traces[0].source, options=options, motions=motions, removed=removed)

    @property
    def name(self) -> str:
        return self.source.files[0]


@dataclass(frozen=True, kw_only=True, eq=False)
class Measurement:
    parts: tuple[FreeParts, ...]
    """In the order in which they were pooled."""
    instrument: spa.Instrument | None = None
    problem: str = ""

    @property
    def instruments(self) -> tuple[spa.Instrument, ...]:
        return (self.instrument, *self.instrument.others) if self.instrument else ()

    def parts_for(self, traces: Iterable[spa.Trace]) -> list[FreeParts]:
        """Those that bear on these curves' instruments; other cantilevers' do not."""
        springs = {trace.spring_constant for trace in traces}
        return [
            part
            for part in self.parts
            if any(alike_in_stiffness(m.spring_constant, k) for m in part.motions for k in springs)
        ]


def measure(parts: Iterable[FreeParts]) -> Measurement:
    """The same for the same files, in any order. It never raises, and leaves nothing to fit."""
    ordered = tuple(sorted(parts, key=lambda p: (counting_order(p.name), p.name, p.source.sha256)))
    try:
        pooled = measure_together((p.name, motion) for p in ordered for motion in p.motions)
        for instrument in (pooled, *pooled.others) if pooled else ():
            _ = instrument.diffusion
    except Exception as error:
        _log.exception("Measuring the instrument failed")
        problem = (
            f"The curves could not be pooled into one instrument ({error!r}), so each uses its "
            "own baseline. Please report this."
        )
        return Measurement(parts=ordered, problem=problem)
    return Measurement(parts=ordered, instrument=pooled)
