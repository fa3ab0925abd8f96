"""Sorting curves into those of one instrument: a new cantilever or alignment starts another."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints
from ..recording.spectrum import COUNT, FREQUENCY, NO_SLOPES, POWER, spectrum
from ..thresholds import CHANGE_EVIDENCE, INSTRUMENT_CHANGE
from .free_motion import FreeMotion
from .instrument import Instrument, by_time_step

# Curves are compared by their power in these bands, in cycles per sample.
_COARSE_EDGES = np.array([0.003, 0.03, 0.12, 0.3])
_FEWEST_ALIKE = 3


def sort_into_instruments(motions: Sequence[FreeMotion]) -> list[Instrument]:
    """`motions` are in the order of recording. The instrument with most curves comes first.

    Thermal recordings stay apart from pulls. They are taken further from the surface, where the
    friction is lower, often through another filter, and their many samples would outweigh all else.
    """
    stated: dict[tuple[str, ...], list[FreeMotion]] = {}
    for motion in {motion.key: motion for motion in motions}.values():
        constants = motion.spring_constant, motion.temperature, motion.sensitivity or 0.0
        own_step = f"{motion.stretches[0].time_step:.3g}" if motion.still else ""
        stated.setdefault((*(f"{value:.4g}" for value in constants), own_step), []).append(motion)
    found = [instrument for same in stated.values() for instrument in _split(same)]
    return sorted(found, key=lambda instrument: (instrument.still, -len(instrument.motions)))


def _split(motions: list[FreeMotion]) -> list[Instrument]:
    together = Instrument.of(*motions)
    if len(motions) == 1:
        return [together]
    level, variance = np.array([_departure(motion, together) for motion in motions]).swapaxes(0, 1)
    first = _before_change(level, variance)
    if first is None:
        first = _one_kind(level, variance)
    if first is None and not together.choice.fits:
        first = _fastest(motions)
    if first is not None:
        chosen = np.isin(np.arange(len(motions)), first)
        parts = ([m for m, c in zip(motions, chosen, strict=True) if c == side] for side in (1, 0))
        return [instrument for part in parts for instrument in _split(part)]
    odd = _odd(level, variance)
    if not odd.any():
        return [together]
    kept = [motion for motion, is_odd in zip(motions, odd, strict=True) if not is_odd]
    return [Instrument.of(*kept, left_out=(motions[index] for index in np.flatnonzero(odd)))]


def _departure(motion: FreeMotion, instrument: Instrument) -> tuple[Floats, Floats]:
    """ln of a curve's power over the model's in each coarse band, and the variance of that."""
    best = instrument.choice.best
    table = np.hstack([instrument.table(s.bands, s.time_step) for s in motion.stretches])
    ratio = table[POWER] / spectrum(table, best.candidate, best.parameters, NO_SLOPES)[0]
    band = np.searchsorted(_COARSE_EDGES, table[FREQUENCY])
    count, total = (
        np.bincount(band, weights, _COARSE_EDGES.size + 1)[1:] + 1e-6
        for weights in (table[COUNT], table[COUNT] * ratio)
    )
    return np.log(total / count), 2 / count


def _scatter(level: Floats, variance: Floats) -> Floats:
    """Each value's variance, with what successive curves differ by beyond chance."""
    if len(level) < 2 * _FEWEST_ALIKE:
        return variance
    steps = np.diff(level, axis=0) ** 2 / (variance[1:] + variance[:-1])
    return variance * np.maximum(np.median(steps, axis=0) / 0.455, 1.0)


def _odd(level: Floats, variance: Floats) -> np.ndarray:
    """Curves far from the rest, as where the tip trailed something or the table was knocked."""
    if len(level) < _FEWEST_ALIKE:
        return np.zeros(len(level), bool)
    gap = np.abs(level - np.median(level, axis=0))
    limit = np.maximum(
        CHANGE_EVIDENCE * np.sqrt(_scatter(level, variance)), np.log(INSTRUMENT_CHANGE)
    )
    odd = (gap > limit).any(axis=1)
    return odd & (2 * odd.sum() < odd.size)


def _before_change(level: Floats, variance: Floats) -> Ints | None:
    """The curves before the clearest lasting change, if there is one."""
    if len(level) >= 2 * _FEWEST_ALIKE:
        # A running median leaves out single disturbed curves, and keeps a step where it is.
        around = np.pad(level, ((1, 1), (0, 0)), mode="reflect")
        variance = _scatter(level, variance)
        level = np.median([around[:-2], level, around[2:]], axis=0)
    weight, total = (1 / variance).cumsum(axis=0), (level / variance).cumsum(axis=0)
    later = np.maximum(weight[-1] - weight[:-1], 1e-12)
    change = np.abs((total[-1] - total[:-1]) / later - total[:-1] / weight[:-1])
    clearness = change / np.sqrt(1 / later + 1 / weight[:-1]) * (change > np.log(INSTRUMENT_CHANGE))
    best = int(clearness.max(axis=1).argmax())
    return np.arange(best + 1) if clearness[best].max() > CHANGE_EVIDENCE else None


def _one_kind(level: Floats, variance: Floats) -> Ints | None:
    """The quieter curves, if files from two instruments are mixed in no order."""
    for values, variances in zip(level.T, variance.T, strict=True):
        order = np.argsort(values)
        gaps = np.diff(values[order])[_FEWEST_ALIKE - 1 : 1 - _FEWEST_ALIKE]
        if gaps.size:
            low, high = np.split(order, [int(gaps.argmax()) + _FEWEST_ALIKE])
            # Sorted values always part somewhere, so the yardstick is the scatter of single curves.
            spread = max(values[low].var(), values[high].var(), np.median(variances))
            change = values[high].mean() - values[low].mean()
            if change > max(CHANGE_EVIDENCE * np.sqrt(spread), np.log(INSTRUMENT_CHANGE)):
                return low
    return None


def _fastest(motions: list[FreeMotion]) -> Ints | None:
    """Some controllers change their filter with the rate, and each rate then stands alone."""
    rates = list(by_time_step(motion.stretches[0] for motion in motions).values())
    chosen = [index for index, motion in enumerate(motions) if motion.stretches[0] in rates[0]]
    return np.array(chosen) if len(rates) > 1 else None
