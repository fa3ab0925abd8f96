"""The fit of a whole pull: its mean path, the model of its fluctuations, and σ² along it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..instrument.instrument import Vibration, lines_of
from ..recording.bands import COARSE, Bands, Whitened
from ..recording.candidates import FREE, LEVEL, LINE, NOISE, UNSTEADY
from ..recording.choice import (
    AVERAGED_SIMULATION,
    LONE_BEAD,
    LONE_PULL,
    SIMULATION,
    Choice,
    borrow,
    choose,
)
from ..recording.detector_noise import noise_limits, passed_noise
from ..recording.evidence import Evidence, band_table
from ..recording.fluctuations import Fluctuations, LocalState, WindowSpectra
from ..recording.innovations import innovations
from ..recording.limits import Level, diffusion_level
from ..thresholds import FASTEST_RESOLVED_RATE
from ..units import Z_95
from .diffusion import DiffusionSpline, fit_diffusion, noise_varies
from .mean_path import PLACES, Blocks, MeanPath, deviation_from
from .noise import NoiseScheme
from .vibration import find_vibrations
from .windows import FEWEST_SAMPLES, Partition, ScaledTrace, variogram

_MOST_WINDOWS = 16
_MOST_PARTS = 4
_MOST_TURNS = 3
# The spectra are measured again if the mean path's stiffness has moved by more than this share,
# or its degrees of freedom by half of one in each window.
_SAME_PATH = 0.04


@dataclass(frozen=True, eq=False)
class Scatter:
    """The extension about a mean path, and its spectrum in each window."""

    scaled: ScaledTrace
    windows: Partition
    path: MeanPath
    deviation: Floats

    @cached_property
    def whitened(self) -> Whitened:
        return Whitened(self.deviation)

    @cached_property
    def stiffness(self) -> Floats:
        return self.path.stiffness_in(self.windows)

    @cached_property
    def bands(self) -> Bands:
        return self.whitened.bands(
            self.windows.edges, self.path.power_left(len(self.windows)), COARSE
        )

    def evidence(self, *, with_probe: bool = True) -> Evidence:
        scaled, parts = self.scaled, min(len(self.windows), _MOST_PARTS)
        edges = np.arange(parts + 1) * len(self.windows) // parts
        stiffness = (
            np.add.reduceat(self.stiffness**-2, edges[:-1]) / (edges[1:] - edges[:-1])
        ) ** -0.5
        table = band_table(self.bands.joined(edges), scaled.step, scaled.dwell, stiffness)
        free = scaled.instrument.tables if scaled.instrument and with_probe else []
        return Evidence.of(free, table, parts)

    def fluctuations(self, choice: Choice) -> Fluctuations:
        return Fluctuations(
            candidate=choice.best.candidate,
            parameters=choice.best.parameters,
            step=self.scaled.step,
            dwell=self.scaled.dwell,
            reach=choice.reach * self.scaled.step / self.scaled.dwell,
            beyond=self.whitened.colour,
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Solution:
    scatter: Scatter
    """What the fluctuations were fitted to."""
    path: MeanPath
    choice: Choice
    fluctuations: Fluctuations
    level: Level
    """Of the mean ln σ², in thermal widths² per sample, allowing for all that is uncertain."""
    spline: DiffusionSpline
    scheme: NoiseScheme
    steady: tuple[Vibration, ...] = ()
    """Vibrations that are already taken out of the extension in `scaled`."""

    @property
    def scaled(self) -> ScaledTrace:
        return self.scatter.scaled

    @property
    def windows(self) -> Partition:
        return self.scatter.windows

    @property
    def vibrations(self) -> tuple[Vibration, ...]:
        lines = self.fluctuations.parameters[LINE:].reshape(-1, 3)
        # Those that are too fast for this recording are left for the instrument to list.
        lines = lines[lines[:, 0] * self.scaled.dwell <= 0.5]
        return self.steady + lines_of(lines, self.scaled.tick, self.scaled.width**2)

    @property
    def deviance(self) -> float:
        """Of the windows' spectra; the same up to a constant as −2 times the log likelihood."""
        return float(self.spline.scores.deviance.sum())

    @property
    def rejected(self) -> bool:
        """Whether the data deny the model that σ² comes from."""
        return not self.choice.fits or self.level.cause == "calibration"

    @cached_property
    def state(self) -> LocalState:
        return self.state_in(self.windows)

    def state_in(self, windows: Partition) -> LocalState:
        log_diffusion = np.add(*self.spline.at(windows.nodes)) / 2
        noise = windows.resampled(self.spline.noise, self.windows)
        return LocalState(self.path.stiffness_in(windows), log_diffusion, noise)

    @cached_property
    def deviation(self) -> Floats:
        """Measured minus mean extension, per sample."""
        rate = np.exp(self.state.log_diffusion) * self.state.stiffness
        return deviation_from(self.path, self.scaled, self.windows, rate)

    @cached_property
    def whitened(self) -> Whitened:
        return Whitened(self.deviation)

    @cached_property
    def innovations(self) -> Floats:
        """Of the whole pull's model. Unlike the windows' own, they keep what its mean missed."""
        pieces = self.scaled.cut(min(_MOST_WINDOWS, len(self.scaled.trace) // 6))
        covariance = self.fluctuations.covariances(self.state_in(pieces))
        starts: Ints = np.zeros(len(pieces), np.int64)
        return innovations(self.deviation, pieces.edges, starts, covariance)[0]

    @cached_property
    def noise_variances(self) -> Floats:
        """The white noise as recorded, after any filter, and then its two 95% limits."""
        steps = self.scaled.step, self.scaled.dwell
        best = self.choice.best
        mean = passed_noise(best.candidate, best.parameters, *steps) * self.spline.noise.mean()
        if self.scheme not in ("joint", "filtered"):
            return np.full(3, mean)
        limits = noise_limits(self.choice, *steps)
        limits += mean - limits[0]
        # No more can be noise than all the scatter from one sample to the next.
        most = variogram(self.deviation, self.windows.edges[[0, -1]], 1)[0]
        if not self.level.resolved:
            limits[1:] = 0.0, most
        return limits.clip(0, max(most, mean) * 1.5)

    def plateau(self, state: LocalState, samples: float) -> Floats:
        """`samples` times the variance of a mean over that many."""
        return self.fluctuations.total(np.array([0.25 / samples]), 0.5 / samples, state)[:, 0]


def solve(scaled: ScaledTrace) -> Solution:
    """The force always comes from this fit, whichever noise scheme is asked for."""
    blocks = Blocks(scaled)
    scatter = _first_scatter(blocks)
    steady: list[Vibration] = []
    if scaled.trace.origin != "simulation" and not scaled.instrument:
        steady, motion = find_vibrations(scaled, scatter.deviation, scatter.whitened)
        if steady:
            trace = replace(scaled.trace, extension=scaled.trace.extension - motion)
            blocks = Blocks(replace(scaled, trace=trace))
            scatter = _first_scatter(blocks)
    for _ in range(_MOST_TURNS):
        solution = _weighted(blocks, fitted(scatter, _choose(scatter)))
        moved = np.abs(solution.state.stiffness / scatter.stiffness - 1).mean()
        freed = abs(solution.path.spline.freedom - scatter.path.spline.freedom)
        if freed < len(scatter.windows) / 2 and moved < _SAME_PATH:
            break
        scatter = Scatter(blocks.scaled, scatter.windows, solution.path, solution.deviation)
    return replace(solution, steady=tuple(steady)) if steady else solution


def _first_scatter(blocks: Blocks) -> Scatter:
    scaled, path = blocks.scaled, blocks.rough_path()
    windows = scaled.cut(int(min(max(np.sqrt(len(scaled.trace)) / 6 + 0.5, 1), _MOST_WINDOWS)))
    return Scatter(
        scaled, windows, path, deviation_from(path, scaled, windows, np.ones(len(windows)))
    )


def _choose(scatter: Scatter) -> Choice:
    scaled, evidence = scatter.scaled, scatter.evidence()
    if scaled.instrument and scaled.instrument.samples > len(scaled.trace):
        return borrow(scaled.instrument.choice, evidence)
    if scaled.instrument:
        # A pull that is longer than the baseline may show what that could not.
        return choose(evidence, scaled.instrument.repertoire)
    if scaled.trace.origin == "simulation":
        return choose(evidence, AVERAGED_SIMULATION if scaled.trace.source.averaged else SIMULATION)
    return choose(evidence, LONE_BEAD if scaled.trace.origin == "tweezers" else LONE_PULL)


def fitted(scatter: Scatter, choice: Choice) -> Solution:
    """σ² along the pull, under the model that was chosen for it."""
    instrument = scatter.scaled.instrument
    seen = bool(
        instrument and instrument.samples > len(scatter.scaled.trace) and instrument.level.resolved
    )
    level = diffusion_level(choice, LEVEL, probe_seen=seen and choice.evidence.holds_probe)
    level = level.shifted(np.log(scatter.scaled.step))
    if level.resolved:
        # The slow fluctuations give σ² times the stiffness squared. A tether that is far stiffer
        # than its spring hardly stretches, and the mean path then leaves that stiffness open.
        error, variance = scatter.path.stiffness_error(scatter.scaled.travel)
        level = level.widened(2 * Z_95 * error + variance)
    if level.resolved and _samples_are_independent(scatter, choice):
        level = replace(level, high=np.inf, cause="fast")
    if level.resolved and len(scatter.scaled.trace) < FEWEST_SAMPLES:
        level = replace(level, high=np.inf, cause="short")
    fluctuations = scatter.fluctuations(choice)
    spectra = WindowSpectra(scatter.bands, fluctuations, scatter.stiffness)
    problem = spectra, scatter.windows, scatter.path.abscissa, level.value
    parameters, unsteady = choice.best.parameters, "unsteady" in choice.best.candidate.terms
    noise = np.full(len(scatter.windows), parameters[NOISE] * np.exp(parameters[UNSTEADY]))
    spline = fit_diffusion(*problem, noise, held=unsteady or not level.resolved)
    if level.resolved and noise[0] > 0 and (unsteady or noise_varies(spline.scores)):
        spline = fit_diffusion(*problem, noise, own_noise=True)
    return Solution(
        scatter=scatter,
        path=scatter.path,
        choice=choice,
        fluctuations=fluctuations,
        level=level,
        spline=spline,
        scheme="joint" if choice.best.candidate.detector == "plain" else "filtered",
    )


def _samples_are_independent(scatter: Scatter, choice: Choice) -> bool:
    """Whether the free probe shows that. A slower motion in the pull is then not the probe's."""
    scaled = scatter.scaled
    if not (scaled.instrument and choice.evidence.holds_probe):
        return False
    if scaled.instrument.level.cause == "fast":
        return scaled.instrument.samples > len(scaled.trace)
    rate = np.exp(choice.best.parameters[FREE]) * scaled.step
    unfiltered = choice.best.candidate.detector == "plain" or scaled.stride > 1
    return unfiltered and bool(rate > FASTEST_RESOLVED_RATE)


def _weighted(blocks: Blocks, solution: Solution) -> Solution:
    """With the mean path fitted again, now that its errors are known."""
    middles = (solution.windows.edges[1:] + solution.windows.edges[:-1]) / 2
    samples = PLACES * len(blocks.scaled.trace)
    progress = blocks.scaled.progress_of(samples.astype(int))
    state = LocalState(
        1 / solution.path.compliance_at(progress),
        solution.spline.at(progress),
        np.interp(samples, middles, solution.spline.noise),
    )
    return replace(solution, path=blocks.path(solution.fluctuations, state))
