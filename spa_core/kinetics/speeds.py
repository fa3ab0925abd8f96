"""The ruptures of each speed beside what the fit expects, and their rates without any model."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints, floats, running_integral
from .likelihood import RateFit
from .sample import Ramp, Sample

_MOST_GROUPS = 5
_SAME_SPEED = 0.1  # in the logarithm
_POINTS = 200
_MOST_RAMPS = 500


@dataclass(frozen=True, kw_only=True, eq=False)
class MeasuredRates:
    """In each bin of force, the ruptures over the time that whole bonds spent there, per second."""

    force: Floats
    rate: Floats
    low: Floats
    high: Floats
    """95% limits from counting alone."""
    ruptures: Ints


@dataclass(frozen=True, kw_only=True, eq=False)
class SpeedGroup:
    """The ruptures at one speed, or at a band of speeds where there are many."""

    slowest: float
    fastest: float
    """In nm/s; in pN/s for a table that gives no speeds."""
    forces: Floats = field(repr=False)
    loading_rates: Floats = field(repr=False)
    """NaN where a tooth shows none."""
    folded: Floats = field(repr=False)
    """How many domains could have given way at each rupture."""
    curves: Ints = field(repr=False)
    """Whose each rupture is: an index of `Kinetics.names`."""
    edges: Floats = field(repr=False)
    """Bins of force, which all groups share."""
    grid: Floats = field(repr=False)
    density: Floats = field(repr=False)
    """The fit's distribution of these forces over `grid`, per pN."""
    rates: MeasuredRates = field(repr=False)


def speed_groups(sample: Sample, best: RateFit) -> tuple[SpeedGroup, ...]:
    forces = floats([ramp.forces[-1] for ramp in sample.ruptures])
    bands = _bands(sample.speeds)
    bins = int(np.clip(2.5 * (forces.size / np.unique(bands).size) ** (1 / 3), 6, 40))
    edges = np.histogram_bin_edges(forces, bins)
    by_band: dict[int, list[Ramp]] = {}
    for ramp in sample.ramps:
        by_band.setdefault(bands[ramp.curve], []).append(ramp)
    return tuple(
        _group(ramps, sample, best, edges)
        for _, ramps in sorted(by_band.items())
        if any(ramp.breaks for ramp in ramps)
    )


def _bands(speeds: Floats) -> Ints:
    logs, which = np.unique(np.log(speeds), return_inverse=True)
    bands = np.cumsum(np.diff(logs, prepend=logs[0]) > _SAME_SPEED)
    widest = max(np.ptp(logs[bands == band]) for band in range(min(bands[-1], _MOST_GROUPS) + 1))
    if bands[-1] >= _MOST_GROUPS or widest > np.log(2):
        count = min(int(np.ptp(logs) / np.log(2)) + 1, _MOST_GROUPS)
        bands = np.minimum((logs - logs[0]) / np.ptp(logs) * count, count - 1)
    return np.asarray(bands[which], np.int64)


def _group(ramps: list[Ramp], sample: Sample, best: RateFit, edges: Floats) -> SpeedGroup:
    broken = [ramp for ramp in ramps if ramp.breaks]
    curves = np.array([ramp.curve for ramp in broken])
    forces = floats([ramp.forces[-1] for ramp in broken])
    rates = floats([ramp.loading_rate for ramp in broken])
    grid = np.linspace(0, edges[-1] + 0.25 * np.ptp(edges), _POINTS)
    shown = broken[:: 1 + len(broken) // _MOST_RAMPS]
    density = np.mean([_density(ramp, sample, best, grid) for ramp in shown], axis=0)
    # Blurred over half a bin, since a ledge in a tooth would show as a spike.
    window = np.hanning(2 * round((edges[1] - edges[0]) / grid[1] / 4) + 3)
    return SpeedGroup(
        slowest=float(sample.speeds[curves].min()),
        fastest=float(sample.speeds[curves].max()),
        forces=forces,
        loading_rates=np.where(rates > 0, rates, np.nan),
        folded=best.hidden[curves] + [ramp.folded for ramp in broken],
        curves=curves,
        edges=edges,
        grid=(grid[1:] + grid[:-1]) / 2,
        density=np.convolve(density, window / window.sum(), "same"),
        rates=measured_rates(ramps, forces, best.hidden, edges),
    )


def _density(ramp: Ramp, sample: Sample, best: RateFit, grid: Floats) -> Floats:
    """Where this wait might have ended, had its force gone on rising as it did at the last."""
    scale = best.scales[min(sample.cantilevers[ramp.curve], best.scales.size - 1)]
    rate = np.exp(
        np.minimum(best.law.log_rate(grid * scale / sample.thermal_energies[ramp.curve]), 300)
    )
    time = np.interp(grid, ramp.forces, ramp.times)
    time += np.maximum(grid - ramp.forces[-1], 0) / max(ramp.loading_rate, 1e-9)
    whole = np.exp(-(ramp.folded + best.hidden[ramp.curve]) * running_integral(rate, time))
    return -np.diff(whole) / np.diff(grid)


def measured_rates(
    ramps: list[Ramp], forces: Floats, hidden: Floats, edges: Floats
) -> MeasuredRates:
    from scipy.special import gammaincinv

    # Each bin is cut finer, to place its point at the mean force that was borne within it.
    fine = np.append(np.linspace(edges[0], edges[-1], 8 * (edges.size - 1) + 1), np.inf)
    time = np.zeros(fine.size - 2)
    for ramp in ramps:
        time += (ramp.folded + hidden[ramp.curve]) * ramp.time_within(fine)[:-1]
    moment = (time * (fine[1:-1] + fine[:-2]) / 2).reshape(-1, 8).sum(axis=1)
    time, counts = time.reshape(-1, 8).sum(axis=1), np.histogram(forces, edges)[0]
    kept = (counts > 0) & (time > 0)
    time, counts = time[kept], counts[kept]
    return MeasuredRates(
        force=moment[kept] / time,
        rate=counts / time,
        low=gammaincinv(counts, 0.025) / time,
        high=gammaincinv(counts + 1, 0.975) / time,
        ruptures=counts,
    )
