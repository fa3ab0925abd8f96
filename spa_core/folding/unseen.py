"""Changes of length that no rip accounts for, from the two ends of each sweep."""

import math
from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, floats
from ..curves import Polymer
from ..curves.tweezers import Sweep, strand

# Below this share of a sweep's highest force, the force says little about the length.
_TAUT = 0.1
_DEGREE, _FEWEST_SWEEPS, _FEWEST_PARTS = 4, 4, 6


class Tether:
    """The position against force that all sweeps share, once the released chain is taken out."""

    def __init__(self, known: Sequence[tuple[Sweep, Floats]], polymer: Polymer) -> None:
        """`known` has sweeps whose states are sure, each with the length released in its dwells."""
        self._polymer, self._shape = polymer, np.full(_DEGREE + 1, np.nan)
        self.scatter = math.inf
        """Of `unseen` among the known sweeps."""
        parts = [self._parts(*each) for each in known]
        parts = [part for part in parts if part[0].size >= _FEWEST_PARTS]
        if len(parts) < _FEWEST_SWEEPS:
            return
        # Each sweep has its own zero of position, since that drifts.
        tables = [np.column_stack([_powers(force), rest]) for force, rest, _ in parts]
        table = np.vstack([each - each.mean(axis=0) for each in tables])
        self._shape = floats(np.linalg.lstsq(table[:, :-1], table[:, -1], rcond=None)[0])
        self.scatter = 1.4826 * float(np.nanmedian([abs(self.unseen(*each)) for each in known]))

    def unseen(self, sweep: Sweep, levels: Floats) -> float:
        """The contour length that the sweep gained beyond its rips; NaN if it cannot be told."""
        force, rest, share = self._parts(sweep, levels)
        if force.size < _FEWEST_PARTS:
            return math.nan
        left = rest - _powers(force) @ self._shape
        return float((left[-1] - left[0]) / share[-1])

    def _parts(self, sweep: Sweep, levels: Floats) -> tuple[Floats, Floats, Floats]:
        """The force, the position less the released chain, and that chain's relative extension."""
        force = np.concatenate([dwell.mean_forces for dwell in sweep.dwells])
        position = np.concatenate([dwell.mean_positions for dwell in sweep.dwells])
        released = np.repeat(levels, [len(dwell.mean_forces) for dwell in sweep.dwells])
        taut = force > _TAUT * force.max(initial=0)
        if not taut.any():
            return np.empty(0), np.empty(0), np.empty(0)
        share = strand(self._polymer, force[taut], sweep.thermal_energy).extension
        return force[taut], position[taut] - released[taut] * share, share


def _powers(force: Floats) -> Floats:
    return floats(np.vander(np.log(force), _DEGREE + 1))
