"""The tables of the Check tab."""

from typing import Any

import numpy as np

from spa_core import Estimate

from .. import check_memory
from ..fit_results import FitResults
from .fit import diffusion_kinds, estimate_columns, standing
from .glossary import BY_STRIDE
from .sheet import Sheet, columns_of


def schemes_table(results: FitResults) -> Sheet:
    comparison, alpha = results.schemes, results.analysis.settings.alpha
    rows = [
        {
            "scheme": scheme,
            "standing": found.standing,
            **estimate_columns("diffusion", Estimate(*found.model.mean_diffusion())),
            **estimate_columns("noise_sd", found.noise),
            "mean_q": float(found.test.statistic.mean()),
            "rejected_windows": int(found.test.rejected(alpha).sum()),
            "overall_p_value": float(found.test.overall_p_value),
            "tested": found.test.tested(alpha),
        }
        for scheme, found in comparison.fits.items()
    ]
    columns = columns_of(rows, rows[0])
    columns["diffusion_kind"] = diffusion_kinds(standing(results), columns)
    return Sheet(name="schemes", columns=columns, about=results.about_fit, long=True)


def memory_table(results: FitResults) -> Sheet:
    model = results.result.model
    names = ("long_time_friction", "long_time_friction_low", "long_time_friction_high")
    about = (
        dict(zip(names, check_memory.long_time_friction(model), strict=True)) | results.about_fit
    )
    return Sheet(name="memory", columns=check_memory.memory_columns(model), about=about, long=True)


def strides_table(results: FitResults) -> Sheet:
    scan = results.strides
    columns: dict[str, Any] = {
        "scanned_stride": scan.strides,
        "diffusion": scan.diffusion,
        "diffusion_low": scan.low,
        "diffusion_high": scan.high,
        "mean_q": scan.mean_statistic,
        "overall_p_value": scan.overall_p_value,
        "tested": [test.tested(results.analysis.settings.alpha) for test in scan.tests],
        "lag": [test.lag for test in scan.tests],
    }
    columns["diffusion_kind"] = diffusion_kinds("value" if scan.level else BY_STRIDE, columns)
    return Sheet(name="strides", columns=columns, about=results.about_fit, long=True)


def map_table(results: FitResults) -> Sheet:
    rows = results.rejections
    counts = [row.window_count for row in rows]
    fields = {"q": "statistic"} | {n: n for n in ("p_value", "extension_low", "extension_high")}
    columns = {"scanned_windows": np.repeat(counts, counts)} | {
        column: np.concatenate([getattr(row, name) for row in rows])
        for column, name in fields.items()
    }
    return Sheet(name="rejection_map", columns=columns, about=results.about_fit, long=True)
