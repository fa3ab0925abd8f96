"""The tables of curves laid over each other."""

from typing import Any

import numpy as np

from spa_core.arrays import Floats

from ..polymer import polymer_cell
from ..population.results import PopulationResults
from .sheet import Sheet

_SHARED = ("source_file", "source_sha256", "spa_lab_version")


def peaks(pooled: PopulationResults) -> Sheet:
    found = pooled.pool.superposition.peaks
    columns = {
        "peak": list(range(1, len(found) + 1)),
        "curves_at_peak": [peak.curves for peak in found],
        "aligned_length": [peak.contour_length.value for peak in found],
        "aligned_length_error": [peak.contour_length.error for peak in found],
        "contour_increment": [peak.increment.value for peak in found],
        "contour_increment_error": [peak.increment.error for peak in found],
    }
    return _sheet("length_peaks", columns, pooled)


def histogram(pooled: PopulationResults) -> Sheet:
    found = pooled.pool.superposition
    columns = {"aligned_length": _middles(found.length_edges), "length_density": found.histogram}
    return _sheet("length_histogram", columns, pooled)


def density(pooled: PopulationResults) -> Sheet:
    found = pooled.pool.superposition
    column, row = np.nonzero(found.density)
    columns = {
        "aligned_extension": _middles(found.extension_edges)[column],
        "force": _middles(found.force_edges)[row],
        "share_of_points": found.density[column, row],
    }
    return _sheet("superposition", columns, pooled)


def shifts(pooled: PopulationResults) -> Sheet:
    found, curves = pooled.pool.superposition, list(pooled.pool.superposed)
    names = [curves[index].trace.name for index in found.members]
    return _sheet("length_shifts", {"curve": names, "length_shift": found.shifts}, pooled)


def _middles(edges: Floats) -> Floats:
    return (edges[1:] + edges[:-1]) / 2


def _sheet(name: str, columns: dict[str, Any], pooled: PopulationResults) -> Sheet:
    about = {"polymer": polymer_cell(pooled.pool.polymer)} | {n: pooled.about[n] for n in _SHARED}
    return Sheet(name=name, columns=columns, about=about, long=True)
