"""How far chains in series stretch under a force, and the compiled fits of their lengths.

A tether is a table with a row for each chain. The first row is the molecule, which is fitted.
"""

import numpy as np

from ..arrays import Floats, inner, kernel

JOINTED, CONTOUR, PERSISTENCE, MODULUS = range(4)
SHORTEST, LONGEST = 0.01, 1000.0  # persistence lengths, nm
LARGEST_STEP = 0.7  # in the logarithm of a persistence length


@kernel
def worm_like(load: float) -> tuple[float, float]:
    """Solves Marko and Siggia's load = 1/(4(1 − z)²) − 1/4 + z. Gives z and its slope."""
    # Both starts lie above the root, from where Newton's method cannot overshoot.
    z = min(load / 1.5, 1 - 0.5 / np.sqrt(max(load, 0.0) + 0.25))
    slope = 1.0
    for _ in range(30):
        pole = 1 / (1 - z)
        slope = 1 / (0.5 * pole**3 + 1)
        change = (load - 0.25 * pole**2 + 0.25 - z) * slope
        z += change
        if not abs(change) * pole > 1e-7:
            break
    return z, slope


@inner
def _langevin(load: float) -> tuple[float, float]:
    if abs(load) < 1e-3:
        return load / 3, 1 / 3
    cotangent = 1 / np.tanh(load)
    return cotangent - 1 / load, 1 / load**2 + (1 - cotangent**2)


@inner
def _stretch(tether: Floats, row: int, kT: float, force: float) -> tuple[float, float, float]:
    """Extension over contour length, and its slopes by the force and by ln(persistence length)."""
    per_force, modulus = tether[row, PERSISTENCE] / kT, tether[row, MODULUS]
    if tether[row, JOINTED]:
        z, slope = _langevin(2 * per_force * force)
        longer = 1 + force / modulus
        slope *= 2 * per_force * longer
        return z * longer, slope + z / modulus, slope * force
    z, slope = worm_like(per_force * force)
    return z + force / modulus, slope * per_force + 1 / modulus, slope * per_force * force


@inner
def _extension(tether: Floats, kT: float, force: float) -> tuple[float, float, float, float]:
    """The extension, and its slopes by the force, the molecule's length and its ln(persistence)."""
    z, slope, stiffening = _stretch(tether, 0, kT, force)
    length = tether[0, CONTOUR]
    extension, compliance = length * z, length * slope
    for row in range(1, len(tether)):
        other, slope, _ = _stretch(tether, row, kT, force)
        extension += tether[row, CONTOUR] * other
        compliance += tether[row, CONTOUR] * slope
    return extension, compliance, z, length * stiffening


@kernel
def stretches(tether: Floats, kT: float, forces: Floats) -> Floats:
    """Rows of the extension, the compliance, and the molecule's extension over its length."""
    table = np.empty((3, forces.size))
    for i in range(forces.size):
        table[0, i], table[1, i], table[2, i], _ = _extension(tether, kT, forces[i])
    return table


@inner
def _balance(
    tether: Floats, kT: float, stage: float, k: float, drag: float, force: float
) -> tuple[float, float, float, float]:
    """Where a spring balances the tether, searched from `force`.

    Gives the tether's force, the measured force, and the slopes of that as in `_extension`.
    """
    lag = by_length = by_persistence = give = 0.0
    for _ in range(200):
        extension, compliance, by_length, by_persistence = _extension(tether, kT, force)
        # The tip's drag is the free one, less the share of the motion that bends the spring.
        lag, give = drag / (1 + k * compliance), compliance + 1 / k
        change = (stage - extension - (force - lag) / k) / give
        # The extension is concave in a pulling force, so a step down can overshoot far.
        force = max(force + change, force / 4) if force > 1e-3 else force + change
        if not abs(change) > 1e-6 * abs(force):
            break
    return force, force - lag, -by_length / give, -by_persistence / give


@kernel
def forces_at(tether: Floats, kT: float, extensions: Floats) -> Floats:
    """NaN beyond the reach of a tether that cannot stretch."""
    reach = 0.0
    for row in range(len(tether)):
        reach += tether[row, CONTOUR] if np.isinf(tether[row, MODULUS]) else np.inf
    forces = np.full(extensions.size, np.nan)
    for i in range(extensions.size):
        if extensions[i] < reach:
            forces[i] = _balance(tether, kT, extensions[i], np.inf, 0.0, 0.0)[0]
    return forces


@kernel
def forces_held(tether: Floats, kT: float, stage: Floats, k: float, drag: float) -> Floats:
    """Rows of the tether's force and of the measured force, at each position of the stage."""
    table = np.empty((2, stage.size))
    for i in range(stage.size):
        table[0, i], table[1, i], _, _ = _balance(tether, kT, stage[i], k, drag, 0.0)
    return table


@kernel
def fit_length(
    tether: Floats, kT: float, stage: Floats, force: Floats, k: float, drag: float
) -> Floats:
    """Gauss–Newton on the molecule's contour length, which is written into `tether`.

    Gives rows of the residuals, and of the slopes by that length and by ln(persistence length).
    """
    top = max(force[-1], 0.1 * kT / tether[0, PERSISTENCE])
    tether[0, CONTOUR] = 0.0
    others, _, z, _ = _extension(tether, kT, top)
    tether[0, CONTOUR] = max(stage[-1] - force[-1] / k - others, 0.1) / z
    table, internal = np.empty((3, stage.size)), np.maximum(force, 0.0)
    for _ in range(30):
        score = information = 0.0
        for i in range(stage.size):
            internal[i], measured, table[1, i], table[2, i] = _balance(
                tether, kT, stage[i], k, drag, max(internal[i], 0.0)
            )
            table[0, i] = force[i] - measured
            score += table[0, i] * table[1, i]
            information += table[1, i] ** 2
        length = tether[0, CONTOUR]
        change = min(max(score / information, -0.3 * length), 0.5 * length)
        tether[0, CONTOUR] += change
        if not abs(change) > 1e-6 * length:
            break
    return table


@kernel
def persistence_score(table: Floats) -> tuple[float, float, float]:
    """From `fit_length`'s table: the score and information of ln(persistence length) for unit
    noise, and how the best contour length changes with it."""
    cross = own = 0.0
    for i in range(table.shape[1]):
        cross += table[1, i] * table[2, i]
        own += table[1, i] ** 2
    score = information = 0.0
    for i in range(table.shape[1]):
        slope = table[2, i] - cross / own * table[1, i]
        score += slope * table[0, i]
        information += slope**2
    return score, information, -cross / own


@kernel
def fit_both(
    tether: Floats, kT: float, stage: Floats, force: Floats, k: float, drag: float
) -> Floats:
    """As `fit_length`, with the persistence length too. The table is NaN if that never settles."""
    largest, last = LARGEST_STEP, 0.0
    for _ in range(60):
        table = fit_length(tether, kT, stage, force, k, drag)
        score, information, _ = persistence_score(table)
        if score * last < 0:
            largest = abs(last) / 2
        last = min(max(score / information, -largest), largest)
        if abs(last) < 1e-4:
            return table
        tether[0, PERSISTENCE] *= np.exp(last)
        if not SHORTEST < tether[0, PERSISTENCE] < LONGEST:
            break
    return np.full((3, stage.size), np.nan)


@kernel
def variances(table: Floats, both: bool) -> tuple[float, float]:
    """Of the contour length and of ln(persistence length), if the residuals are independent."""
    _, information, coupling = persistence_score(table)
    own = (table[1] ** 2).sum()
    of_length = of_persistence = 0.0
    # Block by block, since the force is quietest near the peak, where it tells the most.
    for i in range(table.shape[1]):
        slope = table[2, i] + coupling * table[1, i]
        on_persistence = slope / information if both else 0.0
        on_length = table[1, i] / own + coupling * on_persistence
        square = table[0, i] ** 2 / (1 - table[1, i] ** 2 / own - slope * on_persistence)
        of_length += on_length**2 * square
        of_persistence += on_persistence**2 * square
    return of_length, of_persistence
