"""The table of windows, in pN, nm and s."""

import numpy as np
from numpy.typing import NDArray

from ..recording.detector_noise import passed_noise
from ..thresholds import WIDEST_LIMITS
from ..units import Z_95
from .curves import Curves
from .local import LocalFits
from .resolution import shared_variances
from .solution import Solution
from .spline import GRID


def window_columns(
    automatic: Solution, chosen: Solution, local: LocalFits, curves: Curves
) -> dict[str, NDArray]:
    scaled, windows = automatic.scaled, local.windows
    trace, middle = scaled.trace, windows.progress[:, 0]
    edges = middle + windows.progress[:, 1] * np.array([[-1.0], [1.0]])
    ends = np.interp(edges, GRID, curves.extension)
    compliance = automatic.path.compliance_at(middle)
    half_range = windows.progress[:, 1] * scaled.travel * compliance
    half_range = np.where(half_range == 0, np.nan, half_range)
    extension = scaled.stage_low + scaled.width * (
        middle * scaled.travel - scaled.force_in(windows)[:, 0]
    )

    # A window that lies further out than the mean path pulls less at that extension.
    on_path = extension - local.offset[:, 0] * scaled.width
    stiffness, length = trace.spring_constant / compliance, len(trace) / len(windows)
    # A mean feels the slowest fluctuations, and a slope those of about the window's length.
    power = automatic.fluctuations.total(
        np.array([0.25, 0.65]) / length, 0.5 / length, automatic.state_in(windows)
    )
    offset_error = np.sqrt(power * [1, 3] / windows.lengths[:, None])
    own_error = stiffness * offset_error[:, 0] * scaled.width

    value = np.exp(local.state.log_diffusion) * scaled.diffusion_unit
    if chosen.level.resolved:
        below, above = shared_variances(chosen)
        low = value * np.exp(-Z_95 * np.sqrt(local.level_errors(-1) ** 2 + below))
        high = value * np.exp(Z_95 * np.sqrt(local.level_errors(1) ** 2 + above))
        error = np.sqrt(local.errors[0] ** 2 + (below + above) / 2)
    else:
        low = np.interp(middle, GRID, curves.diffusion.limits(0.95)[0]) * scaled.diffusion_unit
        high, error = np.full(middle.size, np.inf), np.full(middle.size, np.nan)
    resolved = high < WIDEST_LIMITS * low
    diffusion = np.where(resolved, value, np.nan)
    change = np.subtract(*chosen.spline.at(edges)) / -2

    model = chosen.fluctuations
    passed = passed_noise(model.candidate, model.parameters, model.step, model.dwell)
    noise, margin = passed * local.state.noise, passed * Z_95 * local.errors[1]
    # Where a window does not estimate its noise, it has the whole pull's limits.
    whole = chosen.noise_variances
    held = np.isinf(local.noise_precision) | (not chosen.level.resolved)
    limits = np.where(
        held, noise + (whole[1:] - whole[0])[:, None], [noise - margin, noise + margin]
    )
    noise_low, noise_high = np.sqrt(np.maximum(limits, 0)) * scaled.width
    return {
        "start_time": trace.time[windows.edges[:-1]],
        "end_time": trace.time[windows.edges[1:] - 1],
        "samples": windows.lengths,
        "extension": extension,
        "extension_low": np.minimum(*ends),
        "extension_high": np.maximum(*ends),
        "stage": scaled.stage_low + scaled.width * scaled.travel * middle,
        "force": curves.force(on_path) - local.offset[:, 0] * scaled.force_unit,
        "force_error": np.hypot(own_error, curves.at(curves.shared_error, extension)),
        "gradient": curves.gradient(on_path) - stiffness * local.offset[:, 1] / half_range,
        "gradient_error": stiffness * offset_error[:, 1] / np.abs(half_range),
        "diffusion": diffusion,
        "diffusion_error": diffusion * error,
        "diffusion_low": low,
        "diffusion_high": np.where(resolved, high, np.inf),
        "diffusion_slope": diffusion * change / (half_range * scaled.width),
        "noise_sd": np.sqrt(noise) * scaled.width,
        "noise_sd_low": noise_low,
        "noise_sd_high": noise_high,
        "resolved": resolved,
    }
