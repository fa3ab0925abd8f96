"""A chosen model of the recording, ready to be evaluated anywhere along a pull."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, kernel
from .bands import Bands
from .candidates import FLICKER, LEVEL, LINE, MASS, NOISE, SIZE, UNSTEADY, Candidate
from .innovations import FREQUENCIES, WEIGHTS, covariances
from .spectrum import NO_SLOPES, SPAN, evaluate, new_table, structure

# All but the thermal motion is linear in one of these, so its derivative gives its share.
LINEAR = np.r_[NOISE, FLICKER, LINE + 2 : SIZE : 3]
_LOCAL = np.array([LEVEL, NOISE])


@dataclass(frozen=True)
class LocalState:
    """What changes along a pull, at some places. ln σ² is in thermal widths² per sample."""

    stiffness: Floats
    log_diffusion: Floats
    noise: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Fluctuations:
    """Results are places × frequencies, and frequencies are in cycles per sample."""

    candidate: Candidate
    parameters: Floats
    """σ² and the white noise are not read from here, but from a LocalState."""
    step: float
    dwell: float
    reach: float
    """The highest frequency that the model describes."""
    beyond: Callable[[Floats], Floats] = field(repr=False)
    """The spectrum as measured, at every place or for all, which stands in above `reach`."""

    @cached_property
    def _shared(self) -> Floats:
        parameters = self.parameters.copy()
        parameters[:MASS] = parameters[NOISE] = parameters[UNSTEADY:LINE] = 0.0
        return parameters

    def table(self, frequency: Floats, span: Floats | float) -> Floats:
        table = new_table(frequency, self.step, self.dwell, 1.0)
        table[SPAN] = span
        return table

    def at(self, table: Floats, state: LocalState, wanted: Ints) -> Floats:
        """The spectrum, and then its derivatives by the `wanted` parameters."""
        places = np.array([state.stiffness, state.log_diffusion - np.log(self.step), state.noise])
        return evaluate(table, structure(self.candidate), self._shared, places, wanted)

    def parts(self, frequency: Floats, span: Floats | float, state: LocalState) -> Floats:
        """The thermal motion, the white noise, the 1/f noise and the vibrations."""
        linear = LINEAR[: 2 + self.candidate.terms.count("line")]
        found = self.at(self.table(frequency, span), state, linear)
        return split(found[0], found[1:], self.parameters, state.noise[:, None])

    def total(self, frequency: Floats, span: Floats | float, state: LocalState) -> Floats:
        value = self.at(self.table(frequency, span), state, NO_SLOPES)[0]
        if (outside := frequency > self.reach).any():
            value[:, outside] = self.beyond(frequency[outside])
        return value

    def covariances(self, state: LocalState) -> Floats:
        return covariances(self.total(FREQUENCIES, WEIGHTS / 2, state))


def split(value: Floats, slopes: Floats, parameters: Floats, noise: Floats | float) -> Floats:
    """`slopes` are by LINEAR, as far as there are lines."""
    white, pink = noise * slopes[0], parameters[FLICKER] * slopes[1]
    lines = (slopes[2:].T @ parameters[LINEAR[2 : len(slopes)]]).T
    return np.array([np.maximum(value - white - pink - lines, 0), white, pink, lines])


@dataclass(frozen=True)
class Scores:
    """For each window, by its ln σ² and its noise."""

    deviance: Floats
    score: Floats
    information: Floats


class WindowSpectra:
    """The measured spectra of windows, against the model's."""

    def __init__(self, bands: Bands, fluctuations: Fluctuations, stiffness: Floats) -> None:
        self._fluctuations, self.stiffness = fluctuations, stiffness
        self._table = fluctuations.table(bands.frequency, bands.span)
        self._power, self._count = (
            bands.power,
            bands.count * (bands.frequency <= fluctuations.reach),
        )

    def scores(self, log_diffusion: Floats, noise: Floats) -> Scores:
        state = LocalState(self.stiffness, log_diffusion, noise)
        model = self._fluctuations.at(self._table, state, _LOCAL)
        return Scores(*_scores(self._power, self._count, model))


@kernel
def _scores(power: Floats, count: Floats, model: Floats) -> tuple[Floats, Floats, Floats]:
    windows, bands = power.shape
    deviance, score = np.zeros(windows), np.zeros((windows, 2))
    information = np.zeros((windows, 2, 2))
    for window in range(windows):
        for band in range(bands):
            if count[band] > 0:
                inverse, half = 1 / model[0, window, band], count[band] / 2
                ratio = power[window, band] * inverse
                level, noise = model[1, window, band] * inverse, model[2, window, band] * inverse
                deviance[window] += 2 * half * (ratio - 1 - np.log(ratio))
                score[window, 0] += half * level * (ratio - 1)
                score[window, 1] += half * noise * (ratio - 1)
                information[window, 0, 0] += half * level * level
                information[window, 0, 1] += half * level * noise
                information[window, 1, 1] += half * noise * noise
        information[window, 1, 0] = information[window, 0, 1]
    return deviance, score, information
