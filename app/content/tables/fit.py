"""The tables of one analysis."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from spa_core import Estimate, Tooth

from ..fit_results import FitResults
from ..model_curves import CURVE_POINTS
from .glossary import BY_STRIDE
from .sheet import Sheet, columns_of

TOOTH_COLUMNS = (
    "tooth",
    "ends_in",
    "start_time",
    "end_time",
    "samples",
    "peak_force",
    "rupture_time",
    "rupture_force",
    "loading_rate",
    "contour_length",
    "contour_length_error",
    "contour_increment",
    "contour_increment_error",
    "persistence_length",
    "persistence_length_error",
    "chain_start_time",
    "edited",
)


def windows(results: FitResults) -> Sheet:
    model, test, alpha = results.result.model, results.result.test, results.analysis.settings.alpha
    own = model.columns
    columns = own | {
        "diffusion_kind": diffusion_kinds(standing(results), own),
        "noise_sd_kind": [noise.kind for noise in window_noises(own)],
        "q": test.statistic,
        "p_value": test.p_value,
        "q_critical": test.critical_value(alpha),
        "rejected": test.rejected(alpha),
    }
    return Sheet(name="windows", columns=columns, about=results.about_fit)


def curves(results: FitResults) -> Sheet:
    model = results.result.model
    x = np.linspace(*model.extension_range, CURVE_POINTS)
    columns: dict[str, Any] = {"extension": x}
    for name in ("force", "gradient", "diffusion"):
        low, high = model.band(name, x)
        columns |= {name: getattr(model, name)(x), f"{name}_low": low, f"{name}_high": high}
    columns["diffusion_kind"] = diffusion_kinds(standing(results), columns)
    return Sheet(name="curves", columns=columns, about=results.about_fit, long=True)


def residuals(results: FitResults) -> Sheet:
    model = results.result.model
    columns = {
        "time": model.trace.time,
        "stage": model.trace.stage,
        "extension": model.trace.extension,
        "measured_force": model.trace.force,
        "smoothed_force": model.smoothed_force,
        "residual": model.residuals,
        "window": np.repeat(np.arange(1, model.window_count + 1), np.diff(model.edges)),
    }
    return Sheet(name="residuals", columns=columns, about=results.about_fit, long=True)


def work(results: FitResults) -> Sheet:
    sample = results.work
    low, high = np.percentile(sample.values, [2.5, 97.5], axis=0)
    columns = {
        "stage": sample.stage,
        "measured_work": sample.measured,
        "simulated_mean": sample.values.mean(axis=0),
        "simulated_sd": sample.values.std(axis=0, ddof=1),
        "simulated_low": low,
        "simulated_high": high,
        "instrument_sd": np.sqrt(sample.instrument_variance),
    }
    return Sheet(name="work", columns=columns, about=_about_work(results))


def paths(results: FitResults) -> Sheet:
    final = results.work.values[:, -1]
    columns = {"path": np.arange(1, final.size + 1), "final_work": final}
    return Sheet(name="paths", columns=columns, about=_about_work(results), long=True)


def teeth(results: FitResults) -> Sheet:
    curve = results.analysis.curve
    rows = [tooth_row(tooth, number) for number, tooth in enumerate(curve.teeth, start=1)]
    return Sheet(name="teeth", columns=columns_of(rows, TOOTH_COLUMNS), about=results.about_curve)


def tooth_row(tooth: Tooth, number: int) -> dict[str, Any]:
    chain = tooth.chain
    values = (
        number,
        tooth.kind,
        *tooth.time_range,
        len(tooth.trace),
        tooth.peak_force,
        tooth.rupture_time,
        tooth.rupture_force,
        tooth.loading_rate,
        tooth.contour_length,
        chain.contour_length_error if chain else None,
        tooth.contour_increment,
        tooth.contour_increment_error,
        chain.persistence_length if chain else None,
        (chain.persistence_length_error or None) if chain else None,
        float(tooth.trace.time[chain.start]) if chain else None,
        bool(tooth.edited),
    )
    return dict(zip(TOOTH_COLUMNS, values, strict=True))


def estimate_columns(name: str, estimate: Estimate) -> dict[str, Any]:
    cells = estimate.value, estimate.low, estimate.high, estimate.kind
    return dict(zip((name, f"{name}_low", f"{name}_high", f"{name}_kind"), cells, strict=True))


def diffusions(columns: Mapping[str, Any]) -> Iterator[Estimate]:
    return map(Estimate, *(columns[f"diffusion{end}"] for end in ("", "_low", "_high")))


def window_noises(columns: Mapping[str, Any]) -> Iterator[Estimate]:
    return map(Estimate.of_noise, *(columns[f"noise_sd{end}"] for end in ("", "_low", "_high")))


def diffusion_kinds(values_are: str, columns: Mapping[str, Any]) -> list[str]:
    """How the σ² of each row may be quoted, where `values_are` is what `standing` gives."""
    return [values_are if found.kind == "value" else found.kind for found in diffusions(columns)]


def standing(results: FitResults) -> str:
    by_stride = results.result.assessment.diffusion.kind == "limits"
    return BY_STRIDE if by_stride else "value"


def _about_work(results: FitResults) -> dict[str, Any]:
    settings = results.analysis.settings
    kind = "upper limit" if results.work.spread_is_bound else standing(results)
    return {"spread_kind": kind, "paths": settings.paths, "seed": settings.seed} | results.about_fit
