"""What the fit and the free baseline say about the instrument, whatever the Q-test says."""

from collections.abc import Iterator

import numpy as np

from ..fitting.model import Model
from ..fitting.resolution import blames_calibration
from .findings import Finding


def instrument_findings(model: Model) -> Iterator[Finding]:
    baseline, resolution = model.trace.baseline, model.resolution
    if (baseline and baseline.calibration == "suspect") or blames_calibration(model.default):
        ratio = baseline.equipartition if baseline else np.exp(model.default.dynamics.log_amplitude)
        yield Finding(
            cause="calibration",
            message=f"The {'free cantilever' if baseline else 'recording'}'s thermal motion has "
            f"{ratio:.2g} times the variance that the spring constant allows. The spring constant "
            "or the deflection sensitivity looks wrong, and forces may be wrong with it.",
        )
    if lines := model.default.vibrations:
        listed = " and ".join(
            f"{line.amplitude:.2g} nm at {line.frequency:,.0f} Hz" for line in lines
        )
        yield Finding(
            cause="vibration",
            message=f"A steady vibration ({listed}) was subtracted before the fit.",
        )
    if not resolution.resolved:
        message = resolution.reason
        if np.isfinite(resolution.sample_rate_needed):
            message += f" It would take {_sampling(model, resolution.sample_rate_needed)}."
        yield Finding(cause="unresolved", message=message)
    if model.noise == model.default.scheme == "filtered":
        yield Finding(
            cause="filtering",
            message="The recording is low-pass filtered or averaged, so the filter is part of "
            "the fit. Treating the noise as white would make σ² too small.",
        )
    if baseline and resolution.resolved and np.isfinite(baseline.diffusion):
        _, low, high = model.mean_diffusion()
        if low <= baseline.diffusion_interval[1] and high >= baseline.diffusion_interval[0]:
            yield Finding(
                cause="probe",
                message=f"σ² cannot be told from the free cantilever's {baseline.diffusion:.3g} "
                "nm²/s: it describes the probe, not the molecule.",
            )


def _sampling(model: Model, rate: float) -> str:
    rate = float(f"{rate:.2g}")
    if model.trace.kind == "smd":
        return f"a row every {float(f'{1e15 / rate:.2g}'):,g} fs or less, not averaged"
    return f"sampling at {rate / 1e3:,g} kHz or faster, without averaging"
