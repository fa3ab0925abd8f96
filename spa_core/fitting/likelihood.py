"""The exact-step Kalman likelihood of the fluctuations about the mean path, window by window.

Lengths are in thermal widths √(kT/k) and time is in samples, so that AFM and MD look alike.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, kernel

# The local parameters: ln σ², its change from a window's middle to its end, the noise
# variance, and the logarithm of a factor on every variance.
LEVEL, SLOPE, NOISE, SCALE = range(4)
# Where in a window, on a scale of -1 to 1, its rates and variances are given.
NODES = np.array([-1.0, 1.0]) / np.sqrt(3)


@dataclass(frozen=True)
class Likelihood:
    """One pass of the filter. The first axis counts windows."""

    value: Floats
    score: Floats
    information: Floats
    series: Floats
    """Per sample, as many as were asked for of: the standardised innovation, and the
    standardised change of its prediction with LEVEL and with NOISE."""


def evaluate(
    deviation: Floats, edges: Ints, rate: Floats, variance: Floats, noise: Floats, series: int = 0
) -> Likelihood:
    """Filter each window, starting from its stationary distribution.

    `rate` (κΔt) and the thermal `variance` are given at the two NODES of each window and change
    geometrically along it. `noise` is each window's white-noise variance.
    """
    count = edges.size - 1
    result = Likelihood(
        np.empty(count),
        np.empty((count, 4)),
        np.empty((count, 4, 4)),
        np.empty((series, deviation.size)),
    )
    _filter(
        deviation, edges, rate, variance, noise,
        result.value, result.score, result.information, result.series,
    )  # fmt: skip
    return result


# Windows run side by side in vector lanes. All state sits in one scratch array at constant
# offsets, since only then can the compiler prove that no two quantities overlap.
_LANES = 16
_TILE = 32
(
    _MEAN, _VAR, _MEAN_C, _VAR_C, _MEAN_R, _VAR_R,
    _DECAY, _DECAY_STEP, _THERMAL, _THERMAL_STEP, _DPHI, _DPHI_STEP, _R, _POSITION, _STEP,
    _PRODUCT, _LOG, _SQUARES, _G_C, _G_D, _G_R, _I_CC, _I_CD, _I_DD, _I_CR, _I_DR, _I_RR,
    _I_CS, _I_DS, _I_RS, _INPUT, _OUTPUT, _OUTPUT_C, _OUTPUT_R, _STATE_SIZE,
) = range(0, 35 * _LANES, _LANES)  # fmt: skip


@kernel
def _filter(
    deviation: Floats,
    edges: Ints,
    rate: Floats,
    variance: Floats,
    noise: Floats,
    value: Floats,
    score: Floats,
    information: Floats,
    series: Floats,
) -> None:
    state = np.empty(_STATE_SIZE)
    tile = np.zeros((4, _TILE, _LANES))
    for first in range(0, edges.size - 1, _LANES):
        lanes = min(_LANES, edges.size - 1 - first)
        vector_lanes = min(_LANES, (lanes + 7) // 8 * 8)
        state[:] = 0.0
        longest = 0
        for lane in range(vector_lanes):
            window = first + min(lane, lanes - 1)
            length = edges[window + 1] - edges[window]
            longest = max(longest, length)
            _start(state, lane, length, rate[window], variance[window], noise[window])
        for offset in range(0, longest, _TILE):
            for lane in range(lanes):
                start = edges[first + lane] + offset
                for step in range(min(_TILE, edges[first + lane + 1] - start)):
                    tile[0, step, lane] = deviation[start + step]
            _advance(state, tile, min(_TILE, longest - offset), vector_lanes, series.shape[0])
            for lane in range(lanes):
                state[_LOG + lane] += np.log(state[_PRODUCT + lane])
                state[_PRODUCT + lane] = 1.0
                start = edges[first + lane] + offset
                for row in range(series.shape[0]):
                    for step in range(min(_TILE, edges[first + lane + 1] - start)):
                        series[row, start + step] = tile[row + 1, step, lane]
        for lane in range(lanes):
            window = first + lane
            length = edges[window + 1] - edges[window]
            value[window] = _collect(state, lane, length, score[window], information[window])


@kernel
def _start(
    state: Floats, lane: int, length: int, rate: Floats, variance: Floats, noise: float
) -> None:
    position = 1.0 / length - 1.0
    for slot, early, late in (
        (_DECAY, -np.expm1(-rate[0]), -np.expm1(-rate[1])),
        (_THERMAL, variance[0], variance[1]),
        (_DPHI, -rate[0] * np.exp(-rate[0]), -rate[1] * np.exp(-rate[1])),
    ):
        growth = np.log(late / early) / (NODES[1] - NODES[0])
        state[slot + lane] = early * np.exp(growth * (position - NODES[0]))
        state[slot + _LANES + lane] = np.exp(growth * 2.0 / length)
    state[_VAR + lane] = state[_THERMAL + lane]
    state[_R + lane] = noise
    state[_POSITION + lane] = position
    state[_STEP + lane] = 2.0 / length
    state[_PRODUCT + lane] = 1.0


@kernel
def _advance(state: Floats, tile: Floats, steps: int, lanes: int, series: int) -> None:
    """Kalman steps, with the derivatives of mean and variance by LEVEL (_c) and NOISE (_r)."""
    for step in range(steps):
        for i in range(lanes):
            state[_INPUT + i] = tile[0, step, i]
        for i in range(lanes):
            mean, var, noise = state[_MEAN + i], state[_VAR + i], state[_R + i]
            mean_c, var_c = state[_MEAN_C + i], state[_VAR_C + i]
            mean_r, var_r = state[_MEAN_R + i], state[_VAR_R + i]
            position = state[_POSITION + i]
            inverse = 1.0 / (var + noise)
            # A window that is one sample shorter than its neighbours sits the last step out.
            weight = inverse if position < 1.0 else 0.0
            error = state[_INPUT + i] - mean
            square = error * error * weight
            spread_c, spread_r = var_c * weight, (var_r + 1.0) * weight
            gradient_c = 0.5 * spread_c * (square - 1.0) + error * mean_c * weight
            cc = 0.5 * spread_c * spread_c + mean_c * mean_c * weight
            cr = 0.5 * spread_c * spread_r + mean_c * mean_r * weight
            state[_PRODUCT + i] *= var + noise if position < 1.0 else 1.0
            state[_SQUARES + i] += square
            state[_G_C + i] += gradient_c
            state[_G_D + i] += gradient_c * position
            state[_G_R + i] += 0.5 * spread_r * (square - 1.0) + error * mean_r * weight
            state[_I_CC + i] += cc
            state[_I_CD + i] += cc * position
            state[_I_DD + i] += cc * position * position
            state[_I_CR + i] += cr
            state[_I_DR + i] += cr * position
            state[_I_RR + i] += 0.5 * spread_r * spread_r + mean_r * mean_r * weight
            state[_I_CS + i] += spread_c
            state[_I_DS + i] += spread_c * position
            state[_I_RS + i] += spread_r
            state[_INPUT + i] = inverse
            state[_OUTPUT + i] = error
            state[_OUTPUT_C + i] = mean_c
            state[_OUTPUT_R + i] = mean_r

            gain = var * inverse
            keep = 1.0 - gain
            filtered, filtered_var = mean + gain * error, gain * noise
            phi = max(1.0 - state[_DECAY + i], 0.0)
            thermal, dphi = state[_THERMAL + i], state[_DPHI + i]
            pull = error * inverse
            state[_MEAN + i] = phi * filtered
            state[_VAR + i] = thermal + phi * phi * (filtered_var - thermal)
            state[_MEAN_C + i] = phi * keep * (mean_c + var_c * pull) + dphi * filtered
            state[_MEAN_R + i] = phi * (keep * (mean_r + var_r * pull) - gain * pull)
            state[_VAR_C + i] = phi * (
                phi * keep * keep * var_c + 2.0 * dphi * (filtered_var - thermal)
            )
            state[_VAR_R + i] = phi * phi * (keep * keep * var_r + gain * gain)
            state[_DECAY + i] *= state[_DECAY_STEP + i]
            state[_THERMAL + i] = thermal * state[_THERMAL_STEP + i]
            state[_DPHI + i] = dphi * state[_DPHI_STEP + i]
            state[_POSITION + i] = position + state[_STEP + i]
        for row in range(series):
            outputs = state[_OUTPUT + row * _LANES :]
            for i in range(lanes):
                tile[row + 1, step, i] = outputs[i] * np.sqrt(state[_INPUT + i])


@kernel
def _collect(state: Floats, lane: int, length: int, score: Floats, information: Floats) -> float:
    score[LEVEL] = state[_G_C + lane]
    score[SLOPE] = state[_G_D + lane]
    score[NOISE] = state[_G_R + lane]
    score[SCALE] = 0.5 * (state[_SQUARES + lane] - length)
    for row, column, total in (
        (LEVEL, LEVEL, state[_I_CC + lane]),
        (LEVEL, SLOPE, state[_I_CD + lane]),
        (SLOPE, SLOPE, state[_I_DD + lane]),
        (LEVEL, NOISE, state[_I_CR + lane]),
        (SLOPE, NOISE, state[_I_DR + lane]),
        (NOISE, NOISE, state[_I_RR + lane]),
        (LEVEL, SCALE, 0.5 * state[_I_CS + lane]),
        (SLOPE, SCALE, 0.5 * state[_I_DS + lane]),
        (NOISE, SCALE, 0.5 * state[_I_RS + lane]),
        (SCALE, SCALE, 0.5 * length),
    ):
        information[row, column] = information[column, row] = total
    return -0.5 * (state[_LOG + lane] + state[_SQUARES + lane] + length * np.log(2.0 * np.pi))
