"""The spectrum of a recording, and its derivatives.

With K the stiffness, m the mass and Γ(ω) = (1/σ²)·(1 + Σ wⱼ/(1 + iωτⱼ))/(1 + Σ wⱼ) the friction,

    S = Σ over aliases of |H|²·(2·Re Γ/|K − mω² + iωΓ/a|² + N + N₁/f) + vibration lines

where a is 1 if equipartition holds. The liquid that a fast probe drags along adds a wake to Γ,
in proportion to √(iω). S is two-sided and per sample, so its mean is the variance.
"""

from functools import cache

import numpy as np

from ..arrays import Floats, Ints, inner, kernel
from .candidates import (
    AMPLITUDE,
    CUTOFF,
    FILTER,
    FLICKER,
    LEVEL,
    LINE,
    MASS,
    MEMORY,
    NOISE,
    PROMPT,
    SIZE,
    UNSTEADY,
    WAKE,
    Candidate,
)

# The rows of a table that has one column for each frequency band. FREQUENCY and SPAN are in
# cycles per sample, and SINE is sin²(π·FREQUENCY). STEP is the time between samples, and DWELL the
# same before any thinning. OWN_LEVEL is added to ln σ², and DESIGN says which ln σ² applies.
FREQUENCY, SINE, SPAN, STEP, DWELL, STIFFNESS, OWN_LEVEL, POWER, COUNT, DESIGN = range(10)
ROWS = DESIGN + MASS
# Each place along a pull is a column: a factor on K, and what is added to ln σ² and to N.
AS_TABULATED = np.array([[1.0], [0.0], [0.0]])
NO_SLOPES, ALL_SLOPES = np.arange(0), np.arange(SIZE)
Structure = tuple[int, int, int, int]

_ALIASES = 3
# Further aliases are all but white, and are summed on a coarse logarithmic grid.
_TAIL_RATIO, _TAIL_NODES = 1.5, 4
# Over this factor in frequency, the steep filter takes off all but 10⁻¹² of the power.
_STEEP_REACH = 3.2
_PLAIN, _AVERAGED, _LOW_PASS, _SMOOTHED = range(4)

# Bands are worked on side by side, in rows that start at fixed places in one flat array. The
# compiler then sees that no two overlap, and vectorises the loops. The rows of the derivatives come
# first, in the order of the parameters.
_LANES, _VECTOR = 64, 8
_BY_MASS, _BY_WAKE, _BY_NOISE, _BY_FLICKER, _BY_AMPLITUDE, _BY_CUTOFF, _BY_FILTER = (
    index * _LANES for index in (MASS, WAKE, NOISE, FLICKER, AMPLITUDE, CUTOFF, FILTER)
)
(
    _CYCLES, _SINE, _SPAN, _RATE, _DWELL, _SPRING, _FRICTION, _LOUDER, _ALL_WHITE, _LINES,
    _THERMAL, _BY_LEVEL, _BY_REAL, _BY_IMAGINARY, _PASSED, _LOW, _HIGH, _END,
) = range(SIZE * _LANES, (SIZE + 18) * _LANES, _LANES)  # fmt: skip
# For each alias: its frequency; the weights of motion, N and N₁; (f/cutoff)² and the filter's gain;
# and Γ·σ².
_TICKS, _MOTION, _WHITE, _PINK, _RATIO, _GAIN, _REAL, _IMAGINARY, _NODE_END = range(
    0, 9 * _LANES, _LANES
)


@cache
def structure(candidate: Candidate) -> Structure:
    """What the kernels must know: the kind of detector, and how many of each term there are."""
    kinds = {"plain": _PLAIN, "averaged": _AVERAGED, "smoothed": _SMOOTHED}
    count = candidate.terms.count
    return kinds.get(candidate.detector, _LOW_PASS), count("wake"), count("memory"), count("line")


def new_table(frequency: Floats, step: float, dwell: float, stiffness: Floats | float) -> Floats:
    """For a pull. `frequency` and `stiffness` broadcast, and are flattened."""
    shape = np.broadcast(frequency, stiffness).shape
    table = np.zeros((ROWS, *shape))
    table[FREQUENCY], table[SINE] = frequency, np.sin(np.pi * frequency) ** 2
    table[STEP], table[DWELL], table[STIFFNESS], table[DESIGN + LEVEL] = step, dwell, stiffness, 1.0
    return table.reshape(ROWS, -1)


def spectrum(
    table: Floats, candidate: Candidate, parameters: Floats, wanted: Ints = ALL_SLOPES
) -> tuple[Floats, Floats]:
    """S in each band, and its derivatives by the `wanted` parameters."""
    found = evaluate(table, structure(candidate), parameters, AS_TABULATED, wanted)[:, 0]
    return found[0], found[1:]


@kernel
def evaluate(
    table: Floats, parts: Structure, parameters: Floats, places: Floats, wanted: Ints
) -> Floats:
    """S and then its derivatives by the `wanted` parameters, each as places × bands."""
    # With a plain False, numba would compile `_respond` a second time for that constant.
    bands, longest, shaping = table.shape[1], 1.0, np.bool_(False)
    for band in range(bands):
        longest = max(longest, table[STEP, band])
    for row in range(wanted.size):
        shaping |= wanted[row] == WAKE or CUTOFF <= wanted[row] < UNSTEADY
    count = 2 * _ALIASES + 2 + _TAIL_NODES + int(np.log(longest) / np.log(_TAIL_RATIO) + 0.5)
    if parts[0] == _LOW_PASS and parameters[FILTER + 4] >= 1:
        reach = _STEEP_REACH * max(np.exp(parameters[CUTOFF]) * longest, 0.5)
        count = 2 * int(reach + 0.5) + 1 if reach < _ALIASES + 0.5 else count
    result = np.empty((1 + wanted.size, places.shape[1], bands))
    work, nodes = np.empty(_END), np.empty((count, _NODE_END))
    for first in range(0, bands, _LANES):
        used = min(bands - first, _LANES)
        lanes = (used + _VECTOR - 1) // _VECTOR * _VECTOR
        _load(table, first, parameters, lanes, work)
        _fold(parts, parameters, lanes, work, nodes)
        _add_lines(parts[3], parameters, lanes, work)
        for place in range(places.shape[1]):
            noise = places[2, place]
            state = places[0, place], np.exp(-places[1, place]), noise
            _respond(parts, parameters, state, shaping, lanes, work, nodes)
            value = result[0, place, first:]
            for lane in range(used):
                white = parameters[NOISE] * work[_BY_NOISE + lane] + noise * work[_ALL_WHITE + lane]
                pink = parameters[FLICKER] * work[_BY_FLICKER + lane]
                value[lane] = work[_THERMAL + lane] + white + pink + work[_LINES + lane]
            for row in range(wanted.size):
                index, slope = wanted[row], result[1 + row, place, first:]
                if index < MASS or UNSTEADY <= index < LINE:
                    # These act through a row of the design.
                    level = index < MASS
                    along = table[DESIGN + (index if level else index - UNSTEADY + LEVEL), first:]
                    source = work[_BY_LEVEL if level else _BY_NOISE :]
                    factor = 1.0 if level else parameters[NOISE]
                    for lane in range(used):
                        slope[lane] = factor * source[lane] * along[lane]
                else:
                    source = work[index * _LANES :]
                    for lane in range(used):
                        slope[lane] = source[lane]
    return result


@inner
def _load(table: Floats, first: int, parameters: Floats, lanes: int, work: Floats) -> None:
    """Lanes beyond the table repeat its last band."""
    last_level = last_louder = friction = factor = np.nan
    for lane in range(lanes):
        band = np.uint64(min(first + lane, table.shape[1] - 1))
        level, louder = table[OWN_LEVEL, band] + table[DESIGN, band] * parameters[0], 0.0
        for index in range(LEVEL, MASS):
            level += table[DESIGN + index, band] * parameters[index]
            louder += table[DESIGN + index, band] * parameters[UNSTEADY + index - LEVEL]
        # The bands of one spectrum follow each other, and share these exponentials.
        if level != last_level or louder != last_louder:
            last_level, last_louder = level, louder
            friction, factor = np.exp(-level), np.exp(louder)
        work[_FRICTION + lane], work[_LOUDER + lane] = friction, factor
        work[_CYCLES + lane], work[_SINE + lane] = table[FREQUENCY, band], table[SINE, band]
        work[_SPAN + lane], work[_RATE + lane] = table[SPAN, band], 1 / table[STEP, band]
        work[_DWELL + lane], work[_SPRING + lane] = table[DWELL, band], table[STIFFNESS, band]


@inner
def _fold(parts: Structure, parameters: Floats, lanes: int, work: Floats, nodes: Floats) -> None:
    """Fill in each alias, and all else that is the same at every place."""
    kind, wake, memories, _ = parts
    a1, a2, a3 = parameters[FILTER], parameters[FILTER + 1], parameters[FILTER + 2]
    a4, a12, scale = parameters[FILTER + 3], parameters[FILTER + 4], np.exp(-2 * parameters[CUTOFF])
    prompt = parameters[PROMPT] * a1
    instant, edge, thinned = _instant_share(parameters, memories), _ALIASES + 0.5, False
    for lane in range(lanes):
        work[_ALL_WHITE + lane] = work[_BY_FLICKER + lane] = 0.0
        thinned |= 1.5 * work[_DWELL + lane] * work[_RATE + lane] <= 1
    for node in range(len(nodes)):
        # The band itself, then its aliases from the nearest outwards.
        own, near, width = nodes[node], 1.0, 1.0
        shift = (node + 1) // 2 * (1.0 - 2 * (node % 2))
        if node > 2 * _ALIASES:
            # Exact both where the spectrum is flat and where it falls as 1/f².
            last = node == len(nodes) - 1
            near, shift = 0.0, edge * (2.0 if last else np.sqrt(_TAIL_RATIO))
            width = edge * (8.0 if last else 2 * (_TAIL_RATIO - 1))
            edge *= _TAIL_RATIO
        for lane in range(lanes):
            cycles, rate = abs(near * work[_CYCLES + lane] + shift), work[_RATE + lane]
            own[_TICKS + lane], own[_MOTION + lane] = cycles * rate, width * rate
            own[_WHITE + lane] = width * rate if kind == _LOW_PASS else 1.0 * (node == 0)
            own[_PINK + lane], own[_GAIN + lane] = near / cycles, 1.0
            own[_REAL + lane], own[_IMAGINARY + lane] = instant, 0.0
        if kind == _AVERAGED:
            # Every alias of an unthinned recording has the same sine.
            for lane in range(lanes):
                own[_RATIO + lane] = work[_SINE + lane]
            for lane in range(lanes * thinned):
                if 1.5 * work[_DWELL + lane] * work[_RATE + lane] <= 1:
                    phase = np.pi * own[_TICKS + lane] * work[_DWELL + lane]
                    own[_RATIO + lane] = np.sin(phase) ** 2 if phase < 8 else 0.5
            for lane in range(lanes):
                phase = np.pi * own[_TICKS + lane] * work[_DWELL + lane]
                kept = own[_RATIO + lane] / (phase * phase)
                own[_MOTION + lane] *= kept
                own[_PINK + lane] *= kept
            for lane in range(lanes * (node == 0)):
                own[_WHITE + lane] /= work[_DWELL + lane]
        for lane in range(lanes * (kind >= _LOW_PASS)):
            # Smoothing comes after sampling, so it treats every alias as the band itself.
            ticks, band = own[_TICKS + lane], work[_CYCLES + lane] * work[_RATE + lane]
            ticks = band if (kind == _SMOOTHED) & (ticks * work[_DWELL + lane] > 0.5) else ticks
            x = scale * ticks * ticks
            x4 = x * x * x * x
            gain = (1 + prompt * x) / (1 + x * (a1 + x * (a2 + x * a3)) + x4 * (a4 + a12 * x4 * x4))
            own[_RATIO + lane], own[_GAIN + lane] = x, gain
        for lane in range(lanes):
            work[_ALL_WHITE + lane] += own[_GAIN + lane] * own[_WHITE + lane]
            work[_BY_FLICKER + lane] += own[_GAIN + lane] * own[_PINK + lane]
        for term in range(memories):
            share, time = _memory(parameters, term, instant)
            for lane in range(lanes):
                lag = time * own[_TICKS + lane]
                part = share / (1 + lag * lag)
                own[_REAL + lane] += part
                own[_IMAGINARY + lane] -= part * lag
        strength = parameters[WAKE] * instant
        for lane in range(lanes * wake):
            part = strength * np.sqrt(own[_TICKS + lane])
            own[_REAL + lane] += part
            own[_IMAGINARY + lane] += part
    for lane in range(lanes):
        work[_BY_NOISE + lane] = work[_ALL_WHITE + lane] * work[_LOUDER + lane]


@inner
def _instant_share(parameters: Floats, memories: int) -> float:
    """Of the friction, the share that has no memory."""
    weights = 1.0
    for term in range(memories):
        weights += np.exp(parameters[MEMORY + 2 * term])
    return 1 / weights


@inner
def _memory(parameters: Floats, term: int, instant: float) -> tuple[float, float]:
    """Its share of the friction, and 2π times its time."""
    first = MEMORY + 2 * term
    return instant * np.exp(parameters[first]), 2 * np.pi * np.exp(parameters[first + 1])


@inner
def _respond(
    parts: Structure,
    parameters: Floats,
    state: tuple[float, float, float],
    shaping: np.bool_,
    lanes: int,
    work: Floats,
    nodes: Floats,
) -> None:
    """The thermal motion at one place. `shaping` asks for the slopes by filter, memory and wake."""
    kind, wake, memories, _ = parts
    stiffer, slower, own_noise = state
    mass, narrow = parameters[MASS], np.exp(-parameters[AMPLITUDE])
    white, flicker = parameters[NOISE], parameters[FLICKER]
    a1, a2, a3 = parameters[FILTER], parameters[FILTER + 1], parameters[FILTER + 2]
    a4, a12 = parameters[FILTER + 3], parameters[FILTER + 4]
    instant, prompt = _instant_share(parameters, memories), parameters[PROMPT]
    for lane in range(lanes):
        work[_THERMAL + lane] = work[_BY_LEVEL + lane] = 0.0
        work[_BY_MASS + lane] = work[_BY_WAKE + lane] = 0.0
    for index in range((UNSTEADY - CUTOFF) * _LANES * shaping):
        work[_BY_CUTOFF + index] = 0.0
    for node in range(len(nodes)):
        own = nodes[node]
        for lane in range(lanes):
            omega, friction = 2 * np.pi * own[_TICKS + lane], slower * work[_FRICTION + lane]
            real, imaginary = friction * own[_REAL + lane], friction * own[_IMAGINARY + lane]
            elastic = stiffer * work[_SPRING + lane] - omega * (mass * omega + narrow * imaginary)
            viscous = narrow * omega * real
            inverse = 1 / (elastic * elastic + viscous * viscous)
            response = 2 * own[_MOTION + lane] * own[_GAIN + lane] * inverse
            passed = response * real
            bend = 2 * passed * inverse * omega
            by_real, by_imaginary = response - bend * viscous * narrow, bend * elastic * narrow
            work[_THERMAL + lane] += passed
            work[_BY_LEVEL + lane] -= by_real * real + by_imaginary * imaginary
            work[_BY_MASS + lane] += bend * elastic * omega
            work[_BY_REAL + lane] = by_real * friction
            work[_BY_IMAGINARY + lane], work[_PASSED + lane] = by_imaginary * friction, passed
        if not shaping:
            continue
        for term in range(memories):
            share, time = _memory(parameters, term, instant)
            slopes = work[(MEMORY + 2 * term) * _LANES :]
            for lane in range(lanes):
                by_real, by_imaginary = work[_BY_REAL + lane], work[_BY_IMAGINARY + lane]
                lag = time * own[_TICKS + lane]
                kept = 1 / (1 + lag * lag)
                on_real, on_imaginary = (
                    kept - own[_REAL + lane],
                    kept * lag + own[_IMAGINARY + lane],
                )
                slopes[lane] += share * (by_real * on_real - by_imaginary * on_imaginary)
                turned = 2 * lag * by_real + (1 - lag * lag) * by_imaginary
                slopes[_LANES + lane] -= share * kept * kept * lag * turned
        for lane in range(lanes * wake):
            both = work[_BY_REAL + lane] + work[_BY_IMAGINARY + lane]
            work[_BY_WAKE + lane] += instant * np.sqrt(own[_TICKS + lane]) * both
        for lane in range(lanes * (kind >= _LOW_PASS)):
            x, gain = own[_RATIO + lane], own[_GAIN + lane]
            noise = (white * work[_LOUDER + lane] + own_noise) * own[_WHITE + lane]
            delayed = work[_PASSED + lane] + gain * (noise + flicker * own[_PINK + lane])
            delayed /= 1 + prompt * a1 * x
            lost, gained = gain * delayed, x * delayed
            x4 = x * x * x * x
            rise = x * (a1 + x * (2 * a2 + 3 * x * a3)) + x4 * (4 * a4 + 12 * a12 * x4 * x4)
            work[_BY_CUTOFF + lane] += 2 * (lost * rise - gained * prompt * a1)
            work[_BY_FILTER + lane] += gained * prompt - lost * x
            work[PROMPT * _LANES + lane] += gained * a1
            work[_BY_FILTER + _LANES + lane] -= lost * x * x
            work[_BY_FILTER + 2 * _LANES + lane] -= lost * x * x * x
            work[_BY_FILTER + 3 * _LANES + lane] -= lost * x4
            work[_BY_FILTER + 4 * _LANES + lane] -= lost * x4 * x4 * x4
    for lane in range(lanes):
        work[_BY_AMPLITUDE + lane] = work[_THERMAL + lane] + work[_BY_LEVEL + lane]


@inner
def _add_lines(lines: int, parameters: Floats, lanes: int, work: Floats) -> None:
    """Each is a Lorentzian at its aliased frequency, averaged over each band."""
    for lane in range(lanes):
        work[_LINES + lane] = 0.0
    for index in range(3 * lines * _LANES):
        work[LINE * _LANES + index] = 0.0
    for turn in range(2 * lines):
        first, image = LINE + 3 * (turn // 2), 2.0 * (turn % 2) - 1
        centre, variance = parameters[first], parameters[first + 2]
        sharpness, slopes = np.exp(-parameters[first + 1]), work[first * _LANES :]
        for lane in range(lanes):
            gap = work[_CYCLES + lane] - image * centre / work[_RATE + lane]
            middle, half = gap - np.floor(gap + 0.5), work[_SPAN + lane] / 2
            work[_LOW + lane] = (middle - half) * sharpness * work[_RATE + lane]
            work[_HIGH + lane] = (middle + half) * sharpness * work[_RATE + lane]
        for lane in range(lanes):
            low, high, span = work[_LOW + lane], work[_HIGH + lane], work[_SPAN + lane]
            unit = 1 / (2 * np.pi * span)
            at_low, at_high = unit / (1 + low * low), unit / (1 + high * high)
            slopes[lane] += variance * image * sharpness * (at_low - at_high)
            slopes[_LANES + lane] += variance * (low * at_low - high * at_high)
        # The difference between the arctangents at the band's two edges. Most bands lie far from
        # a line, where a series is as exact and much quicker.
        for lane in range(lanes):
            rise = work[_SPAN + lane] * sharpness * work[_RATE + lane]
            slope = rise / (1 + work[_LOW + lane] * work[_HIGH + lane])
            square = slope * slope
            series = 1 - square * (1 / 3 - square * (1 / 5 - square * (1 / 7 - square * (1 / 9))))
            work[_LOW + lane], work[_HIGH + lane] = slope, slope * series
        for lane in range(lanes):
            slope = work[_LOW + lane]
            if slope < 0 or slope > 0.05:
                work[_HIGH + lane] = np.arctan(slope) + np.pi * (slope < 0)
        for lane in range(lanes):
            area = work[_HIGH + lane] / (2 * np.pi * work[_SPAN + lane])
            slopes[2 * _LANES + lane] += area
            work[_LINES + lane] += variance * area
