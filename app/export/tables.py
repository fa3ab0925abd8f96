"""The tables of one analysis."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spa_core.curves import Tooth

from ..content.fit_results import FitResults
from ..content.model import CURVE_POINTS
from ..render.spreadsheets import Sheet, columns_of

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
    "persistence_length",
    "edited",
)


def windows(results: FitResults) -> Sheet:
    model, test, alpha = results.result.model, results.result.test, results.analysis.settings.alpha
    own = model.columns
    limits = own["diffusion"], own["diffusion_low"], own["diffusion_high"]
    columns = own | {
        "diffusion_kind": diffusion_kind(results, *limits),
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
    columns["diffusion_kind"] = diffusion_kind(results, columns["diffusion"], low, high)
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
        chain.persistence_length if chain else None,
        bool(tooth.edited),
    )
    return dict(zip(TOOTH_COLUMNS, values, strict=True))


def diffusion_kind(
    results: FitResults, value: ArrayLike, low: ArrayLike, high: ArrayLike
) -> NDArray[np.str_]:
    """How each σ² may be quoted."""
    known = [np.isfinite(value), np.isfinite(high), np.greater(low, 0)]
    return np.select(known, [_standing(results), "limits", "lower bound"], "unknown")


def _standing(results: FitResults) -> str:
    scan = results.result.assessment.stride_scan
    return "this stride only" if scan and not scan.level else "value"


def _about_work(results: FitResults) -> dict[str, Any]:
    settings = results.analysis.settings
    kind = "upper limit" if results.work.spread_is_bound else _standing(results)
    return {"spread_kind": kind, "paths": settings.paths, "seed": settings.seed} | results.about_fit
