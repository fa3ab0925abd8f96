"""The spectrum of a recording, and its derivatives.

With K the stiffness, m the mass and Γ(ω) = (1/σ²)·(1 + Σ wⱼ/(1 + iωτⱼ))/(1 + Σ wⱼ) the friction,

    S = Σ over aliases of |H|²·(2·Re Γ/|K − mω² + iωΓ/a|² + N + N₁/f) + vibration lines

where a is 1 if equipartition holds. The liquid that a fast probe drags along adds a wake to Γ,
in proportion to √(iω). S is two-sided and per sample, so its mean is the variance.
"""

from functools import cache

import numpy as np

from ..arrays import Floats, kernel
from .candidates import (
    AMPLITUDE,
    CUTOFF,
    FILTER,
    FILTER_POWERS,
    FLICKER,
    LEVEL,
    LINE,
    MASS,
    MEMORY,
    NOISE,
    SIZE,
    UNSTEADY,
    WAKE,
    Candidate,
)

# The rows of a table that has one column for each frequency band. FREQUENCY and SPAN are in
# cycles per sample. STEP is the time between samples, and DWELL the same before any thinning.
# OWN_LEVEL and OWN_NOISE are added to ln σ² and to N, and DESIGN says which ln σ² applies.
FREQUENCY, SPAN, STEP, DWELL, STIFFNESS, OWN_LEVEL, OWN_NOISE, POWER, COUNT, DESIGN = range(10)
ROWS = DESIGN + MASS
_ALIASES = 3
# Further aliases are all but white, and are summed on a coarse logarithmic grid.
_TAIL_RATIO, _TAIL_NODES = 1.5, 4
_PLAIN, _AVERAGED, _LOW_PASS, _SMOOTHED = range(4)


def response_kind(candidate: Candidate) -> int:
    kinds = {"plain": _PLAIN, "averaged": _AVERAGED, "smoothed": _SMOOTHED}
    return kinds.get(candidate.detector, _LOW_PASS)


@cache
def structure(candidate: Candidate) -> tuple[int, int, int, int]:
    """What the kernels must know: the filter's free coefficients (−1: no filter), and terms."""
    free = len(FILTER_POWERS) if candidate.free_shape else int(candidate.detector == "diode")
    shape = free if candidate.low_pass else -1
    count = candidate.terms.count
    return shape, count("wake"), count("memory"), count("line")


def new_table(frequency: Floats, step: float, dwell: float, stiffness: Floats | float) -> Floats:
    """For a pull. `frequency` and `stiffness` broadcast, and are flattened."""
    shape = np.broadcast(frequency, stiffness).shape
    table = np.zeros((ROWS, *shape))
    table[FREQUENCY], table[STEP], table[DWELL] = frequency, step, dwell
    table[STIFFNESS], table[DESIGN + LEVEL] = stiffness, 1.0
    return table.reshape(ROWS, -1)


def nodes_for(table: Floats, candidate: Candidate) -> Floats:
    """For each band's aliases: frequency, weights for motion, N and N₁, and filtered frequency."""
    return _nodes(table, response_kind(candidate))


def spectrum(
    table: Floats, candidate: Candidate, parameters: Floats, nodes: Floats | None = None
) -> tuple[Floats, Floats]:
    """S in each band, and its derivatives by each parameter."""
    value, slopes = np.empty(table.shape[1]), np.zeros((SIZE, table.shape[1]))
    nodes = nodes_for(table, candidate) if nodes is None else nodes
    evaluate(table, nodes, structure(candidate), parameters, value, slopes)
    return value, slopes


@kernel
def _nodes(table: Floats, kind: int) -> Floats:
    bands, near = table.shape[1], 2 * _ALIASES + 1
    longest = 1.0
    for band in range(bands):
        longest = max(longest, table[STEP, band])
    tail = _TAIL_NODES + int(np.log(longest) / np.log(_TAIL_RATIO) + 0.5)
    nodes = np.zeros((5, near + tail + 1, bands))
    edge = _ALIASES + 0.5
    for node in range(near + tail + 1):
        last = node == near + tail
        # Exact both where the spectrum is flat and where it falls as 1/f².
        far = 2 * edge if last else edge * np.sqrt(_TAIL_RATIO)
        width = 1.0 if node < near else 8 * edge if last else 2 * edge * (_TAIL_RATIO - 1)
        if node >= near:
            edge *= _TAIL_RATIO
        for band in range(bands):
            step = table[STEP, band]
            cycles = abs(table[FREQUENCY, band] + node - _ALIASES) if node < near else far
            nodes[0, node, band] = cycles / step
            nodes[1, node, band] = width / step
            nodes[2, node, band] = width / step if kind == _LOW_PASS else 1.0 * (node == _ALIASES)
            nodes[3, node, band] = 1 / cycles if node < near else 0.0
            # Smoothing comes after sampling, so it treats every alias as the band itself.
            folded = kind == _SMOOTHED and cycles * table[DWELL, band] > 0.5 * step
            nodes[4, node, band] = (table[FREQUENCY, band] if folded else cycles) / step
    if kind == _AVERAGED:
        for band in range(bands):
            dwell = table[DWELL, band]
            unthinned = table[STEP, band] < 1.5 * dwell
            # Every alias of an unthinned recording has the same sine.
            common = np.sin(np.pi * table[FREQUENCY, band]) ** 2
            for node in range(near + tail + 1):
                phase = np.pi * nodes[0, node, band] * dwell
                sine = common if unthinned else np.sin(phase) ** 2 if phase < 8 else 0.5
                nodes[1, node, band] *= sine / phase**2
                nodes[2, node, band] /= dwell
                nodes[3, node, band] *= sine / phase**2
    return nodes


@kernel
def evaluate(
    table: Floats,
    nodes: Floats,
    parts: tuple[int, int, int, int],
    parameters: Floats,
    value: Floats,
    slopes: Floats,
) -> None:
    """Each loop runs over all the bands and does one thing, so that it can be vectorised."""
    shape, wake, memories, lines = parts
    bands = table.shape[1]
    work = np.empty((12, bands))
    friction, noise, gain, real, imaginary = work[0], work[1], work[2], work[3], work[4]
    by_real, by_imaginary, passed, by_level, factor = work[5], work[6], work[7], work[8], work[9]
    level, louder = work[10], work[11]
    for band in range(bands):
        level[band], louder[band] = table[OWN_LEVEL, band], 0.0
        gain[band], value[band], by_level[band] = 1.0, 0.0, 0.0
    for index in range(MASS):
        own, unsteady = parameters[index], parameters[UNSTEADY + index - LEVEL] * (index >= LEVEL)
        for band in range(bands if own or unsteady else 0):
            level[band] += table[DESIGN + index, band] * own
            louder[band] += table[DESIGN + index, band] * unsteady
    for band in range(bands):
        # The bands of one spectrum follow each other, and share these exponentials.
        if band and level[band] == level[band - 1] and louder[band] == louder[band - 1]:
            friction[band], factor[band] = friction[band - 1], factor[band - 1]
        else:
            friction[band], factor[band] = np.exp(-level[band]), np.exp(louder[band])
        noise[band] = parameters[NOISE] * factor[band] + table[OWN_NOISE, band]
    for index in range(MASS, LINE):
        for band in range(bands):
            slopes[index, band] = 0.0
    mass, flicker, narrow = parameters[MASS], parameters[FLICKER], np.exp(-parameters[AMPLITUDE])
    weights = 1.0
    for term in range(memories):
        weights += np.exp(parameters[MEMORY + 2 * term])
    scale = np.exp(-2 * parameters[CUTOFF])
    stiffness = table[STIFFNESS]

    for node in range(nodes.shape[1]):
        frequency, motion = nodes[0, node], nodes[1, node]
        white, pink, filtered = nodes[2, node], nodes[3, node], nodes[4, node]
        # Only memory and a wake make the friction depend on the frequency.
        for band in range(bands if node == 0 or memories or wake else 0):
            real[band], imaginary[band] = friction[band] / weights, 0.0
        for term in range(memories):
            share = np.exp(parameters[MEMORY + 2 * term]) / weights
            time = 2 * np.pi * np.exp(parameters[MEMORY + 2 * term + 1])
            for band in range(bands):
                lag = time * frequency[band]
                part = share * friction[band] / (1 + lag * lag)
                real[band] += part
                imaginary[band] -= part * lag
        if wake:
            for band in range(bands):
                part = parameters[WAKE] * friction[band] / weights * np.sqrt(frequency[band])
                real[band] += part
                imaginary[band] += part
        if shape >= 0:
            a1, a2, a3 = parameters[FILTER], parameters[FILTER + 1], parameters[FILTER + 2]
            a4, a12 = parameters[FILTER + 3], parameters[FILTER + 4]
            for band in range(bands):
                x = scale * filtered[band] * filtered[band]
                x4 = x * x * x * x
                gain[band] = 1 / (1 + x * (a1 + x * (a2 + x * a3)) + x4 * (a4 + a12 * x4 * x4))
        by_mass, by_amplitude = slopes[MASS], slopes[AMPLITUDE]
        for band in range(bands):
            omega = 2 * np.pi * frequency[band]
            elastic = stiffness[band] - omega * (mass * omega + narrow * imaginary[band])
            viscous = narrow * omega * real[band]
            inverse = 1 / (elastic * elastic + viscous * viscous)
            response = 2 * motion[band] * gain[band] * inverse
            passed[band] = response * real[band]
            bend = 2 * passed[band] * inverse * omega
            by_real[band] = response - bend * viscous * narrow
            by_imaginary[band] = bend * elastic * narrow
            by_mass[band] += bend * elastic * omega
        for band in range(bands):
            by_friction = by_real[band] * real[band] + by_imaginary[band] * imaginary[band]
            by_level[band] -= by_friction
            by_amplitude[band] += passed[band] - by_friction
        by_noise, by_flicker = slopes[NOISE], slopes[FLICKER]
        for band in range(bands):
            by_noise[band] += gain[band] * white[band]
            by_flicker[band] += gain[band] * pink[band]
        for band in range(bands):
            passed[band] += gain[band] * (noise[band] * white[band] + flicker * pink[band])
            value[band] += passed[band]
        for term in range(memories):
            share = np.exp(parameters[MEMORY + 2 * term]) / weights
            time = 2 * np.pi * np.exp(parameters[MEMORY + 2 * term + 1])
            by_weight, by_time = slopes[MEMORY + 2 * term], slopes[MEMORY + 2 * term + 1]
            for band in range(bands):
                lag = time * frequency[band]
                kept = 1 / (1 + lag * lag)
                part = share * friction[band] * kept
                by_weight[band] += by_real[band] * (part - share * real[band])
                by_weight[band] -= by_imaginary[band] * (part * lag + share * imaginary[band])
                by_time[band] -= part * lag * kept * 2 * lag * by_real[band]
                by_time[band] -= part * lag * kept * (1 - lag * lag) * by_imaginary[band]
        if wake:
            by_wake = slopes[WAKE]
            for band in range(bands):
                part = friction[band] / weights * np.sqrt(frequency[band])
                by_wake[band] += part * (by_real[band] + by_imaginary[band])
        if shape >= 0:
            by_cutoff = slopes[CUTOFF]
            for band in range(bands):
                x = scale * filtered[band] * filtered[band]
                x4 = x * x * x * x
                rise = x * (a1 + x * (2 * a2 + 3 * x * a3)) + x4 * (4 * a4 + 12 * a12 * x4 * x4)
                by_cutoff[band] += 2 * passed[band] * gain[band] * rise
        for term in range(shape):
            for band in range(bands):
                x = scale * filtered[band] * filtered[band]
                slopes[FILTER + term, band] -= passed[band] * gain[band] * x ** FILTER_POWERS[term]

    for index in range(MASS):
        for band in range(bands):
            slopes[index, band] = by_level[band] * table[DESIGN + index, band]
    for band in range(bands):
        slopes[NOISE, band] *= factor[band]
    white_noise = parameters[NOISE]
    for index in range(MASS - LEVEL):
        for band in range(bands):
            along = table[DESIGN + LEVEL + index, band]
            slopes[UNSTEADY + index, band] = slopes[NOISE, band] * white_noise * along
    for line in range(lines):
        _add_line(table, parameters, LINE + 3 * line, value, slopes)


@kernel
def _add_line(table: Floats, parameters: Floats, first: int, value: Floats, slopes: Floats) -> None:
    """A Lorentzian at its aliased frequency, averaged over each band."""
    centre, variance, bands = parameters[first], parameters[first + 2], table.shape[1]
    own_width, work = np.exp(parameters[first + 1]), np.empty((3, bands))
    frequency, step, span = table[FREQUENCY], table[STEP], table[SPAN]
    middle, half, unit = work[0], work[1], work[2]
    by_centre, by_width, area = slopes[first], slopes[first + 1], slopes[first + 2]
    for band in range(bands):
        half[band] = span[band] / (2 * own_width * step[band])
        unit[band] = 1 / (2 * np.pi * span[band])
    by_centre[:], by_width[:], area[:] = 0.0, 0.0, 0.0
    for image in (-1.0, 1.0):
        for band in range(bands):
            gap = frequency[band] - image * centre * step[band]
            middle[band] = (gap - np.floor(gap + 0.5)) / (own_width * step[band])
        for band in range(bands):
            low, high = middle[band] - half[band], middle[band] + half[band]
            at_low, at_high = unit[band] / (1 + low * low), unit[band] / (1 + high * high)
            by_centre[band] += variance * image / own_width * (at_low - at_high)
            by_width[band] += variance * (low * at_low - high * at_high)
        for band in range(bands):
            # The difference between the arctangents at the band's two edges.
            rise, run = 2 * half[band], 1 + middle[band] ** 2 - half[band] ** 2
            area[band] += unit[band] * _angle(rise, run)
    for band in range(bands):
        value[band] += variance * area[band]


@kernel
def _angle(rise: float, run: float) -> float:
    """arctan2. Most bands lie far from a line, where a series is as exact and much quicker."""
    if rise < 0.02 * run:
        slope = rise / run
        square = slope * slope
        return slope * (1 - square * (1 / 3 - square * (1 / 5 - square * (1 / 7))))
    return float(np.arctan2(rise, run))
