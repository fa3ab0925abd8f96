"""How far apart the branches of a sweep lie at equal force.

At equal force the handles and the traps are stretched alike, whatever their elasticity. So the gap
is the molecule's alone, and is the same against the traps' position as against the beads'.
"""

from collections.abc import Callable

import numpy as np

from ...arrays import Floats
from .branches import Branches

# The branches are compared from this factor below the lowest step to as far above the highest.
_REACH = 1.6
_LEAST_FORCE = 0.3  # pN; below it a chain is slack, and the gap cannot be told


def gaps(found: Branches, forces: Floats, shape: Callable[[Floats], Floats]) -> Floats:
    """Rows of each step's gap at these forces, and of its standard error. NaN: cannot be told.

    All branches share one smooth position against force, and each adds a length times `shape`.
    """
    cells, unknown = found.cells, np.full((2, forces.size), np.nan)
    reach = np.abs(found.jumps)
    low = max((forces - reach).min() / _REACH, _LEAST_FORCE)
    high = (forces + reach).max() * _REACH
    used = (low < cells.fitted) & (cells.fitted < high)
    force = cells.fitted[used]
    if force.size < 6 + forces.size:
        return unknown
    ends = np.log([force.min(), force.max()])
    degree = 2 + int(np.ceil(np.ptp(ends)))
    after = cells.dwell[used, None] > np.arange(forces.size)

    def design(force: Floats) -> Floats:
        scaled = (2 * np.log(force) - ends.sum()) / np.ptp(ends)
        smooth = np.polynomial.legendre.legvander(scaled, degree)
        return np.hstack([smooth, after * shape(force)[:, None]])

    columns = design(force)
    slopes = (design(1.001 * force) - columns) / (0.001 * force[:, None])
    usual = 1 / found.points.slope
    compliance = np.full(force.size, usual)
    for _ in range(3):
        # The noise is in the force, so it is turned into position along the branch.
        position = cells.position[used] + (force - cells.force[used]) * compliance
        weighted = columns.T * (cells.weight[used] / compliance**2)
        inverse = np.linalg.pinv(weighted @ columns, hermitian=True)
        values = inverse @ (weighted @ position)
        compliance = np.maximum(slopes @ values, usual / 20)
    # The scatter shows any noise of the position, which that of the force leaves out.
    left = (position - columns @ values) / compliance
    scatter = cells.weight[used] @ left**2 / max(force.size - values.size, 1)
    errors = np.sqrt(np.abs(inverse.diagonal()) * max(found.points.noise.power[-1], scatter))
    table = np.array([values, errors])[:, degree + 1 :] * shape(np.maximum(forces, _LEAST_FORCE))
    seen = np.isin(np.arange(forces.size + 1), cells.dwell[used])
    return np.where(seen[1:] & seen[:-1] & (table[0] * found.jumps < 0), table, unknown)
