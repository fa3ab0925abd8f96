"""What the fit and the free baseline say about the instrument, whatever the Q-test says."""

from collections.abc import Iterator

import numpy as np

from ..fitting.model import Model, engine_parts
from ..recording.candidates import AMPLITUDE
from .findings import Finding


def instrument_findings(model: Model) -> Iterator[Finding]:
    baseline, resolution = model.trace.baseline, model.resolution
    if engine_parts(model).automatic.level.cause == "calibration":
        ratio = np.exp(engine_parts(model).automatic.fluctuations.parameters[AMPLITUDE])
        yield Finding(
            cause="calibration",
            message=f"The {'free cantilever' if baseline else 'recording'}'s thermal motion has "
            f"{ratio:.2g} times the variance that the spring constant allows. The spring constant "
            "or the deflection sensitivity looks wrong, and forces may be wrong with it."
            + " Heavy smoothing would do the same."
            * bool(ratio < 1),
        )
    if engine_parts(model).curves.rejected and not model.drag_share:
        yield Finding(
            cause="drag",
            message="The data reject the model that σ² comes from, so no drag is subtracted. The "
            "force includes the drag, and its band allows for that.",
        )
    if memory := model.memory:
        slowest = float(f"{max(memory.times) * 1e12:.2g}")
        yield Finding(
            cause="inertia",
            message=f"The friction has memory, of about {slowest:g} ps"
            f"{', and the motion is inertial' * bool(memory.mass)}. σ² is the long-time one, "
            "which sets the spread of the work.",
        )
    if engine_parts(model).automatic.choice.reach < 0.5:
        highest = float(
            f"{engine_parts(model).automatic.choice.reach * model.recording.sample_rate:.2g}"
        )
        simulated = model.trace.origin == "simulation"
        faster = f"periods under {1e12 / highest:.2g} ps" if simulated else f"over {highest:,g} Hz"
        yield Finding(
            cause="band",
            message=f"No model describes the fastest motion ({faster}), so σ² comes from the "
            "slower. The Q-test takes the faster motion's spectrum as it was measured.",
        )
    if lines := engine_parts(model).automatic.vibrations:
        listed = " and ".join(
            f"{line.amplitude:.2g} nm at {line.frequency:,.0f} Hz" for line in lines
        )
        yield Finding(
            cause="vibration",
            message=f"The fit allows for a vibration ({listed}).",
        )
    if not resolution.resolved:
        message = resolution.reason
        if np.isfinite(resolution.sample_rate_needed):
            message += f" It would take {_sampling(model, resolution.sample_rate_needed)}."
        yield Finding(cause="unresolved", message=message)
    if model.noise == engine_parts(model).automatic.scheme == "filtered":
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
                message="σ² cannot be told from the free cantilever's "
                f"{float(f'{baseline.diffusion:.3g}'):,g} nm²/s: it describes the probe, not "
                "the molecule.",
            )


def _sampling(model: Model, rate: float) -> str:
    rate = float(f"{rate:.2g}")
    if model.trace.origin == "simulation":
        return f"a row every {float(f'{1e15 / rate:.2g}'):,g} fs or less, not averaged"
    return f"sampling at {rate / 1e3:,g} kHz or faster, without averaging"
