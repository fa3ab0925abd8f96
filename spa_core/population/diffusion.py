"""How far the models' σ², on which every thermal variance rests, can be trusted."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..checks.strides import scan_strides
from ..fitting.model import Model, engine_parts
from ..fitting.noise import NoiseScheme
from ..fitting.resolution import shared_variances
from ..units import Z_95

_SCANNED_PULLS = 5


def stride_factors(models: Sequence[Model]) -> tuple[float, float]:
    """The least and greatest factor by which another stride would change the thermal variance.

    That variance goes as 1/σ². A pull that borrows a measured instrument is not scanned, since
    its model has been checked on the free probe.
    """
    usable = [m for m in models if m.resolution.resolved and not m.instrument]
    usable.sort(key=lambda model: model.recording.work[-1])
    picks = np.unique(np.linspace(0, len(usable) - 1, min(_SCANNED_PULLS, len(usable))).round())
    picked = [usable[int(pick)] for pick in picks]
    scans = []
    for model in picked:
        scans.append(scan_strides(model.recording, noise=_asked(model)))
        if 2 * sum(scan.level for scan in scans) >= len(picked):
            return 1.0, 1.0
    ratios: dict[int, list[float]] = {}
    for model, scan in zip(picked, scans, strict=True):
        for stride, ratio in zip(
            scan.strides, model.mean_diffusion()[0] / scan.diffusion, strict=True
        ):
            if np.isfinite(ratio):
                ratios.setdefault(int(stride), []).append(ratio)
    typical = [float(np.median(found)) for found in ratios.values() if 2 * len(found) > len(scans)]
    return min([1.0, *typical]), max([1.0, *typical])


def _asked(model: Model) -> NoiseScheme:
    return "auto" if engine_parts(model).chosen is engine_parts(model).automatic else model.noise


def log_diffusion_error(model: Model) -> float:
    """The standard error of the mean ln σ²; infinite for a bound."""
    _, low, high = model.mean_diffusion(0.6827)
    return float(np.log(high / low) / 2) if low > 0 else np.inf


def pooled_log_error(models: Sequence[Model], weights: Floats) -> float:
    """The standard error of a weighted mean of the models' ln σ². A bound has no weight.

    What comes from a borrowed instrument is the same error in every tooth that borrowed it.
    """
    own_variance, shared = 0.0, defaultdict[frozenset[str], float](float)
    for model, weight in zip(models, weights / max(weights.sum(), 1e-300), strict=True):
        if not weight:
            continue
        variance = log_diffusion_error(model) ** 2
        if model.instrument:
            level = model.instrument.level
            probe = ((level.high - level.low) / (2 * Z_95)) ** 2
            common = float(
                np.nanmin([np.mean(shared_variances(engine_parts(model).chosen)), probe, variance])
            )
            shared[model.instrument.keys] += weight * np.sqrt(common)
            variance -= common
        own_variance += weight**2 * variance
    return float(np.sqrt(own_variance + sum(error**2 for error in shared.values())))
