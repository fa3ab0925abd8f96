"""A chosen model of the recording, ready to be evaluated anywhere along a pull."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Floats, kernel
from .bands import Bands
from .candidates import FLICKER, LEVEL, LINE, MASS, NOISE, SIZE, UNSTEADY, Candidate
from .evidence import band_table
from .innovations import FREQUENCIES, WEIGHTS, covariances
from .spectrum import (
    COUNT,
    OWN_LEVEL,
    OWN_NOISE,
    POWER,
    SPAN,
    STIFFNESS,
    evaluate,
    new_table,
    nodes_for,
    spectrum,
    structure,
)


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

    def at(
        self, table: Floats, state: LocalState, nodes: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """The spectrum and its derivatives in a table that has the same bands for each place."""
        by_place = table.reshape(len(table), state.noise.size, -1)
        by_place[OWN_LEVEL] = (state.log_diffusion - np.log(self.step))[:, None]
        by_place[OWN_NOISE] = state.noise[:, None]
        value, slopes = spectrum(table, self.candidate, self._shared, nodes)
        return value.reshape(by_place.shape[1:]), slopes.reshape(SIZE, *by_place.shape[1:])

    def parts(self, frequency: Floats, span: Floats | float, state: LocalState) -> Floats:
        """The thermal motion, the white noise, the 1/f noise and the vibrations."""
        table = new_table(frequency, self.step, self.dwell, state.stiffness[:, None])
        table[SPAN].reshape(state.noise.size, -1)[:] = span
        return split(*self.at(table, state), self.parameters, state.noise[:, None])

    def total(self, frequency: Floats, span: Floats | float, state: LocalState) -> Floats:
        table = new_table(frequency, self.step, self.dwell, 1.0)
        table[SPAN] = span
        places = np.array([state.stiffness, state.log_diffusion - np.log(self.step), state.noise])
        nodes, parts = nodes_for(table, self.candidate), structure(self.candidate)
        value = _place_by_place(table, nodes, parts, self._shared, places)
        if (outside := frequency > self.reach).any():
            value[:, outside] = self.beyond(frequency[outside])
        return value

    def covariances(self, state: LocalState) -> Floats:
        return covariances(self.total(FREQUENCIES, WEIGHTS / 2, state))


@kernel
def _place_by_place(
    table: Floats, nodes: Floats, parts: tuple[int, int, int, int], shared: Floats, places: Floats
) -> Floats:
    """One small table stays in the cache, where one for all places would not."""
    value, slopes = np.empty((places.shape[1], table.shape[1])), np.empty((SIZE, table.shape[1]))
    for place in range(places.shape[1]):
        for band in range(table.shape[1]):
            table[STIFFNESS, band], table[OWN_LEVEL, band] = places[0, place], places[1, place]
            table[OWN_NOISE, band] = places[2, place]
        evaluate(table, nodes, parts, shared, value[place], slopes)
    return value


def split(value: Floats, slopes: Floats, parameters: Floats, noise: Floats | float) -> Floats:
    """All but the thermal motion is linear in a parameter, so its derivative gives its share."""
    white, pink = noise * slopes[NOISE], parameters[FLICKER] * slopes[FLICKER]
    lines = np.tensordot(parameters[LINE + 2 :: 3], slopes[LINE + 2 :: 3], 1)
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
        self._table = band_table(bands, fluctuations.step, fluctuations.dwell, stiffness)
        self._table[COUNT] *= np.tile(bands.frequency <= fluctuations.reach, stiffness.size)
        self._nodes = nodes_for(self._table, fluctuations.candidate)

    def scores(self, log_diffusion: Floats, noise: Floats) -> Scores:
        state = LocalState(self.stiffness, log_diffusion, noise)
        value, slopes = self._fluctuations.at(self._table, state, self._nodes)
        power, count = (self._table[row].reshape(value.shape) for row in (POWER, COUNT))
        return Scores(*_scores(power, count, value, slopes[LEVEL], slopes[NOISE]))


@kernel
def _scores(
    power: Floats, count: Floats, value: Floats, by_level: Floats, by_noise: Floats
) -> tuple[Floats, Floats, Floats]:
    windows, bands = value.shape
    deviance, score = np.zeros(windows), np.zeros((windows, 2))
    information = np.zeros((windows, 2, 2))
    for window in range(windows):
        for band in range(bands):
            if count[window, band] > 0:
                inverse, half = 1 / value[window, band], count[window, band] / 2
                ratio = power[window, band] * inverse
                level, noise = by_level[window, band] * inverse, by_noise[window, band] * inverse
                deviance[window] += 2 * half * (ratio - 1 - np.log(ratio))
                score[window, 0] += half * level * (ratio - 1)
                score[window, 1] += half * noise * (ratio - 1)
                information[window, 0, 0] += half * level * level
                information[window, 0, 1] += half * level * noise
                information[window, 1, 1] += half * noise * noise
        information[window, 1, 0] = information[window, 0, 1]
    return deviance, score, information
