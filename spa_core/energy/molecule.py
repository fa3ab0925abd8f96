"""From molecule and spring along λ to the molecule alone along ξ (Hummer and Szabo, 2001)."""

import numpy as np

from ..arrays import Bools, Floats
from .convergence import LARGEST_ERROR
from .courses import Course, Weighted, anchored, either_way
from .ensemble import CELLS, Ensemble

_POINTS = (15, 121)
_SAMPLES_A_POINT = 300
_MOST_STEPS_A_CELL = 200


class Molecule:
    """The weighted pulls sample the extension at each λ, and the spring's energy is divided out."""

    def __init__(self, ensemble: Ensemble, weighted: Weighted) -> None:
        self._ensemble, self._weighted = ensemble, weighted
        traces = [trace for batch in weighted.batches for trace in batch.traces]
        points = int(np.clip(sum(map(len, traces)) // _SAMPLES_A_POINT, *_POINTS))
        first, last = self._ends()
        self.position: Floats = np.linspace(first, last, points)
        visits = self._visits()
        total = visits.sum(axis=0)
        log_reach, self._shares = self._spring()
        # Where no pull has been, the profile is unknown.
        value = log_reach - np.log(np.where(total > 0, total, np.nan))
        drawn = weighted.reweighted @ (visits / np.maximum(total, 1e-300))
        scatter = anchored(-np.log(np.maximum(drawn, 1e-300)))
        self._own = Course(
            value=anchored(value), scatter=scatter, plausible=either_way(scatter, weighted.stretch)
        )

    @property
    def is_sampled(self) -> Bools:
        """Where enough pulls have been. A spring that is too soft lets them all skip a barrier."""
        return np.isfinite(self._own.value) & (self._local_scatter.std(axis=0) <= LARGEST_ERROR)

    def course(self, along_stage: Course) -> Course:
        """The molecule's profile that goes with any estimate along λ."""
        if along_stage is self._weighted:
            return self._own
        return Course(
            value=anchored(self.raised_to(along_stage.value)),
            scatter=self.carried(along_stage.scatter) + self._local_scatter,
            plausible=self.carried(along_stage.plausible)
            + np.resize(self._local_scatter, (len(along_stage.plausible), self.position.size)),
        )

    def raised_to(self, values: Floats) -> Floats:
        """The molecule's profile if that along λ were `values`."""
        rise = (values - self._weighted.value)[self._ensemble.edges]
        return self._own.value + rise @ self._shares

    def carried(self, at_edges: Floats) -> Floats:
        """A change along λ, as the change that it makes along ξ."""
        return anchored(at_edges @ self._shares)

    @property
    def _local_scatter(self) -> Floats:
        """The part of the scatter that comes from where the extension happened to be."""
        return self._own.scatter - self.carried(self._weighted.scatter)

    def _ends(self) -> Floats:
        """The mean extension at each end, of the pulls that begin there if there are any."""
        ends, batches = self._ensemble.stage[[0, -1]], self._weighted.batches
        near = abs(ends[1] - ends[0]) / CELLS
        return np.array(
            [
                np.mean([_extension_near(t.stage, t.extension, end, near) for t in batch.traces])
                for end, batch in zip(ends, (batches[0], batches[-1]), strict=True)
            ]
        )

    def _visits(self) -> Floats:
        """Pulls × positions: ∫ weight · δ(ξ − position) dλ, each sample shared by two positions."""
        stage, weighted = self._ensemble.stage, self._weighted
        sign, position = np.sign(stage[-1] - stage[0]), self.position
        step = (position[1] - position[0]) or np.inf
        rows: list[np.ndarray] = []
        for batch in weighted.batches:
            for trace, path in zip(batch.traces, batch.path, strict=True):
                along = sign * trace.stage
                exponent = np.interp(along, sign * stage, weighted.value - path)
                width = np.abs(np.gradient(along.clip(sign * stage[0], sign * stage[-1])))
                width[[0, -1]] /= 2
                weight = width * np.exp(exponent + weighted.log_weights[len(rows)])
                place = ((trace.extension - position[0]) / step + 2).clip(0, position.size + 2)
                below, size = place.astype(int), position.size + 4
                above = weight * (place - below)
                row = np.bincount(below, weight - above, size) + np.bincount(below + 1, above, size)
                rows.append(row[2:-2])
        return np.array(rows)

    def _spring(self) -> tuple[Floats, Floats]:
        """ln ∫ e^(F(λ) − spring's energy) dλ at each position, and each edge's share of it."""
        stage = self._ensemble.stage
        stiffness = self._ensemble.spring_constant / self._ensemble.thermal_energy
        needed = 2 * np.ptp(stage) / CELLS * np.sqrt(stiffness)
        steps = int(np.clip(needed + 1, 3, _MOST_STEPS_A_CELL))
        at = (np.arange(CELLS * steps) + 0.5) / (CELLS * steps)
        fine = stage[0] + at * (stage[-1] - stage[0])
        energy = np.interp(at, np.linspace(0, 1, stage.size), self._weighted.value)
        terms = energy[:, None] - stiffness / 2 * (self.position - fine[:, None]) ** 2
        top = terms.max(axis=0)
        cells = np.exp(terms - top).reshape(CELLS, steps, -1).sum(axis=1)
        total = cells.sum(axis=0)
        cells = np.pad(cells / total, ((1, 1), (0, 0)))
        return top + np.log(total), (cells[1:] + cells[:-1]) / 2


def _extension_near(stage: Floats, extension: Floats, end: float, near: float) -> float:
    distance = np.abs(stage - end)
    return float(np.average(extension, weights=np.maximum(distance.min() + near - distance, 0)))
