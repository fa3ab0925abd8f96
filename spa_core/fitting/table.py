"""The table of windows, in pN, nm and s."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..arrays import floats
from .curves import Curves
from .likelihood import LEVEL, NOISE, SLOPE
from .local import LocalFits
from .resolution import detector_variance, is_sharp, judged
from .solution import Solution
from .spline import GRID

_Z_95 = 1.959964


def window_columns(
    default: Solution, chosen: Solution, local: LocalFits, curves: Curves
) -> dict[str, NDArray]:
    pull, windows = default.pull, local.windows
    trace, middle = pull.trace, windows.progress[:, 0]
    ends = np.interp(windows.progress_at(np.array([-1.0, 1.0])), GRID, curves.extension)
    compliance = default.path.compliance_at(middle)
    half_range = windows.progress[:, 1] * pull.travel * compliance
    half_range = np.where(half_range == 0, np.nan, half_range)
    extension = pull.stage_low + pull.width * (middle * pull.travel - windows.force[:, 0])

    # A window that lies further out than the mean path pulls less at that extension.
    on_path = extension - local.offset[:, 0] * pull.width
    stiffness = trace.spring_constant / compliance
    noise = windows.resampled(default.dynamics.noise, default.windows)
    fluctuations = replace(default.dynamics.fluctuations(default.path, windows), noise=noise)
    offset_error = np.sqrt(fluctuations.trend_variance(windows.lengths))
    own_error = stiffness * offset_error[:, 0] * pull.width

    curve = judged(
        floats(local.parameters[:, LEVEL]),
        np.sqrt(local.errors[:, LEVEL] ** 2 + detector_variance(chosen)),
        compliance,
        trusted=bool(curves.diffusion.resolved.any()),
    )
    sharp = curve.resolved & is_sharp(curve)
    curve = curve if sharp.all() else replace(curve, resolved=sharp)
    low, high = curve.limits(0.95)
    if chosen.anomaly:
        low = np.interp(middle, GRID, curves.diffusion.limits(0.95)[0])
    diffusion = np.where(curve.resolved, np.exp(curve.log_value) * pull.diffusion_unit, np.nan)
    return {
        "start_time": trace.time[windows.edges[:-1]],
        "end_time": trace.time[windows.edges[1:] - 1],
        "samples": windows.lengths,
        "extension": extension,
        "extension_low": ends.min(axis=1),
        "extension_high": ends.max(axis=1),
        "stage": pull.stage_low + pull.width * pull.travel * middle,
        "force": curves.force(on_path) - local.offset[:, 0] * pull.force_unit,
        "force_error": np.hypot(own_error, curves.at(curves.shared_error, extension)),
        "gradient": curves.gradient(on_path) - stiffness * local.offset[:, 1] / half_range,
        "gradient_error": stiffness * offset_error[:, 1] / np.abs(half_range),
        "diffusion": diffusion,
        "diffusion_error": diffusion * curve.log_error,
        "diffusion_low": low * pull.diffusion_unit,
        "diffusion_high": high * pull.diffusion_unit,
        "diffusion_slope": diffusion * local.parameters[:, SLOPE] / (half_range * pull.width),
        **dict(
            zip(
                ("noise_sd", "noise_sd_low", "noise_sd_high"),
                chosen.noise_limits(local.parameters[:, NOISE], _Z_95 * local.errors[:, NOISE]),
                strict=True,
            )
        ),
        "resolved": curve.resolved,
    }
