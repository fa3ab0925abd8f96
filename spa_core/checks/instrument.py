"""What the fit and the free baseline say about the instrument, whatever the Q-test says."""

from collections.abc import Iterator

import numpy as np

from ..display import Quantity, Statement
from ..fitting.model import Model, engine_parts
from ..recording.candidates import AMPLITUDE
from .findings import Finding, Remedy


def instrument_findings(model: Model) -> Iterator[Finding]:
    baseline, automatic = model.trace.baseline, engine_parts(model).automatic
    if automatic.level.cause == "calibration":
        ratio = float(np.exp(automatic.fluctuations.parameters[AMPLITUDE]))
        kind = "too little motion" if ratio < 1 else "too much motion"
        yield Finding(kind, {"ratio": Quantity(ratio, digits=2)}, cause="calibration")
    if engine_parts(model).curves.rejected and not model.drag_share:
        yield Finding("drag", cause="drag")
    if memory := model.memory:
        time = Quantity(max(memory.times), "s", 2)
        yield Finding("inertia" if memory.mass else "memory", {"time": time}, cause="inertia")
    if automatic.choice.reach < 0.5:
        highest = Quantity(automatic.choice.reach * model.recording.sample_rate, "Hz", 2)
        yield Finding("band", {"frequency": highest}, cause="band")
    if lines := [
        Statement(
            "line",
            {
                "amplitude": Quantity(line.amplitude, "nm", 2),
                "frequency": Quantity(line.frequency, "Hz"),
            },
        )
        for line in automatic.vibrations
    ]:
        yield Finding("vibration", {"lines": lines}, cause="vibration")
    if not model.resolution.resolved:
        yield _unresolved(model)
    if model.noise == automatic.scheme == "filtered":
        yield Finding("filter fitted", cause="filtering")
    if baseline and model.resolution.resolved and np.isfinite(baseline.diffusion):
        _, low, high = model.mean_diffusion()
        if low <= baseline.diffusion_interval[1] and high >= baseline.diffusion_interval[0]:
            free = Quantity(baseline.diffusion, "nm²/s")
            yield Finding("probe", {"diffusion": free}, cause="probe")


def _unresolved(model: Model) -> Finding:
    """The recording is blamed only if the user's own settings cannot be the cause."""
    automatic, rate = engine_parts(model).automatic, model.resolution.sample_rate_needed
    if automatic.level.resolved:
        names = {"scheme": model.noise, "preferred": automatic.scheme}
        remedy = Remedy(noise=automatic.scheme)
        return Finding("unresolved by scheme", names, cause="unresolved", remedy=remedy)
    if model.stride > 1 and automatic.level.cause not in ("calibration", "sharp"):
        stride = {"stride": str(model.stride)}
        return Finding("thinned", stride, cause="unresolved", remedy=Remedy(stride=1))
    facts: dict[str, Quantity | str] = {"reason": model.resolution.reason}
    if not np.isfinite(rate):
        return Finding("unresolved", facts, cause="unresolved")
    facts |= {"rate": Quantity(rate, "Hz", 2), "interval": Quantity(1 / rate, "s", 2)}
    kind = "save more often" if model.trace.origin == "simulation" else "sample faster"
    return Finding(kind, facts, cause="unresolved")
