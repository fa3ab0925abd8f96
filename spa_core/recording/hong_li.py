"""The Hong–Li statistic (Review of Financial Studies 18, 37–84, 2005).

It measures how far the joint density of (Z_t, Z_{t−lag}) is from uniform on the unit square.
Pairs are spread over a grid with cubic interpolation weights. Linear binning would blur the
kernel and bias Q by several tenths; this stays within 0.01 of direct quadrature.
"""

import math

import numpy as np

from ..arrays import Floats, Ints, inner, kernel
from ..threads import in_parallel

_KERNEL_ENERGY = 5 / 7
_BOUNDARY_ENERGY = 0.9198592727
_VARIANCE = 0.5333671436
_CELLS_PER_BANDWIDTH = 7
_MOST_CELLS = 250
_SAMPLES_IN_A_JOB = 2**17
# Rows are padded to a multiple of this, so that vectorised loops leave no slow remainder.
_VECTORS = 32
_NORMAL_REACH = 8.0
_NORMAL_CDF = np.array(
    [math.erfc(-z / math.sqrt(2)) / 2 for z in np.linspace(-_NORMAL_REACH, _NORMAL_REACH, 8193)]
)


def hong_li(residuals: Floats, edges: Ints, lag: int = 1) -> Floats:
    """Q for each window of standardised innovations."""
    parts = max(min(residuals.size // _SAMPLES_IN_A_JOB, edges.size - 1), 1)

    def some(part: int) -> Floats:
        first, last = ((edges.size - 1) * n // parts for n in (part, part + 1))
        return _statistics(residuals, edges[first : last + 1], lag, _NORMAL_CDF)

    return np.concatenate(in_parallel(some, parts))


@kernel
def _statistics(residuals: Floats, edges: Ints, lag: int, normal_cdf: Floats) -> Floats:
    statistics = np.empty(edges.size - 1)
    scale = (normal_cdf.size - 1) / (2 * _NORMAL_REACH)
    for window in range(edges.size - 1):
        part = residuals[edges[window] : edges[window + 1]]
        uniform = np.empty(part.size)
        total = squares = 0.0
        for index in range(part.size):
            position = min(max((part[index] + _NORMAL_REACH) * scale, 0.0), normal_cdf.size - 1.001)
            cell = np.uint64(position)
            below, above = normal_cdf[cell], normal_cdf[cell + np.uint64(1)]
            value = below + (position - cell) * (above - below)
            uniform[index] = value
            total += value
            squares += value * value
        spread = np.sqrt(max(squares / part.size - (total / part.size) ** 2, 0.0))
        # A bandwidth finer than the grid means that Z has collapsed, and Q is huge either way.
        bandwidth = max(spread * part.size ** (-1 / 6), 2.0 / _MOST_CELLS)
        cells = min(int(_CELLS_PER_BANDWIDTH / bandwidth) + 1, _MOST_CELLS)
        pairs = part.size - lag
        distance = _distance_from_uniform(_pair_weights(uniform, lag, cells), pairs, bandwidth)
        centre = ((1 / bandwidth - 2) * _KERNEL_ENERGY + 2 * _BOUNDARY_ENERGY) ** 2 - 1
        statistics[window] = bandwidth * (pairs * distance - centre) / np.sqrt(_VARIANCE)
    return statistics


@inner
def _cubic(value: float, cells: int) -> tuple[np.uint64, tuple[float, float, float, float]]:
    """The first of four grid nodes around `value`, and their Lagrange weights."""
    first = min(max(int(value * cells) - 1, 0), cells - 3)
    t = value * cells - first
    low, high = t * (t - 1), (t - 2) * (t - 3)
    outer = (1 - t) * high * (1 / 6), low * (t - 2) * (1 / 6)
    return np.uint64(first), (outer[0], t * high / 2, low * (3 - t) / 2, outer[1])


@inner
def _pair_weights(uniform: Floats, lag: int, cells: int) -> Floats:
    """The table, then its transpose beside it, and three spare rows below."""
    nodes = cells + 1
    weights = np.zeros((nodes + 3, -(-2 * nodes // _VECTORS) * _VECTORS))
    for chain in range(lag):
        column, before = _cubic(uniform[chain], cells)
        for index in range(chain + lag, uniform.size, lag):
            row, now = _cubic(uniform[index], cells)
            for i in range(4):
                for j in range(4):
                    weights[row + np.uint64(i), column + np.uint64(j)] += now[i] * before[j]
            column, before = row, now
    for i in range(nodes):
        for j in range(nodes):
            weights[i, nodes + j] = weights[j, i]
    return weights


@inner
def _mass_below(u: float) -> float:
    u = min(max(u, -1.0), 1.0)
    return 0.5 + 15 / 16 * u * (1 - u * u * (2 / 3 - u * u / 5))


@inner
def _distance_from_uniform(weights: Floats, pairs: int, bandwidth: float) -> float:
    """∫∫ (ĝ − 1)², from the integrals of each node's kernel and of each pair of kernels."""
    nodes, columns = weights.shape[0] - 3, weights.shape[1]
    cells, reach = nodes - 1, int(2 * bandwidth * (nodes - 1)) + 1
    # At two Gauss points in every cell. The second ones mirror the first, and are added later.
    values, mass, overlap = np.empty(nodes), np.zeros(nodes), np.zeros((nodes, nodes))
    for cell in range(cells):
        x = (cell + 0.5 - 0.5 / np.sqrt(3.0)) / cells
        first = max(int((x - bandwidth) * cells) + 1, 0) if x > bandwidth else 0
        count = min(int((x + bandwidth) * cells), cells) + 1 - first
        inside = _mass_below(x / bandwidth) - _mass_below((x - 1) / bandwidth)
        height, spacing = 15 / 16 / (bandwidth * inside), 1 / (cells * bandwidth)
        for near in range(count):
            u = x / bandwidth - (first + near) * spacing
            values[near] = value = height * (1 - u * u) ** 2
            own = np.uint64(first + near)
            mass[own] += value
            mass[cells - first - near] += value
            for other in range(near + 1):
                overlap[own, np.uint64(first + other)] += value * values[other]
    product, band = np.zeros((nodes, columns)), np.empty(2 * reach + 4)
    for row in range(nodes):
        first, stop = max(row - reach, 0), min(row + reach + 1, nodes)
        band[:] = 0.0
        for node in range(first, stop):
            high, low = max(row, node), min(row, node)
            band[node - first] = overlap[high, low] + overlap[cells - low, cells - high]
        for near in range(0, stop - first, 4):
            a, b, c, d = band[near], band[near + 1], band[near + 2], band[near + 3]
            node = first + near
            for column in range(columns):
                early = a * weights[node, column] + b * weights[node + 1, column]
                late = c * weights[node + 2, column] + d * weights[node + 3, column]
                product[row, column] += early + late
    squares = linear = 0.0
    for row in range(nodes):
        for column in range(nodes):
            squares += product[row, column] * product[column, nodes + row]
            linear += mass[row] * mass[column] * weights[row, column]
    return 1 + (squares - 2 * pairs * linear) / (2 * cells * pairs) ** 2
