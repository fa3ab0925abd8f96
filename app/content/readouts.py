"""The numbers that are printed beside the figures."""

from dataclasses import dataclass

import numpy as np

import spa_core as spa

from ..analysis.analysis import Analysis, Result
from ..analysis.library import THERMAL
from ..project.units import Unit, Units, count, number, probability


@dataclass(frozen=True)
class Readout:
    label: str
    value: str
    detail: str = ""
    help: str = ""


def fit_readouts(analysis: Analysis, units: Units) -> list[Readout]:
    if analysis.curve.status == THERMAL:
        return []
    if not analysis.result:
        return curve_readouts(analysis.curve.trace, units)
    result, tooth = analysis.result, analysis.tooth
    readouts = [
        _diffusion(result, units),
        noise_readout(result.model, units),
        _q_test(result, analysis.settings.alpha),
        _drag(result.model),
    ]
    if tooth and np.isfinite(tooth.rupture_force):
        meaning = "The force on the molecule when it gave way, allowing for the cantilever's drag."
        readouts.append(
            Readout("Rupture force", units.force.text(tooth.rupture_force), "", meaning)
        )
    if tooth and tooth.chain:
        gain = tooth.contour_increment
        readouts.append(
            Readout(
                "Contour length",
                units.length.text(tooth.contour_length),
                f"unfolding adds {units.length.text(gain)}" if np.isfinite(gain) else "",
                "Of the worm-like chain fitted to this tooth.",
            )
        )
    return readouts + curve_readouts(result.model.trace, units)


def curve_readouts(trace: spa.Trace, units: Units) -> list[Readout]:
    def assumed(name: str) -> str:
        return " (assumed)" if name in trace.source.assumed else ""

    if trace.origin == "simulation":
        sampling = f"every {units.time.text(trace.time_step)}"
    else:
        sampling = f"at {Unit('kHz', 1e3).text(trace.sample_rate)}"
    return [
        Readout(
            "Spring constant",
            units.stiffness.text(trace.spring_constant) + assumed("spring_constant"),
        ),
        Readout("Temperature", f"{number(trace.temperature)} K{assumed('temperature')}"),
        Readout(
            "Speed",
            units.speed.text(trace.speed) + assumed("speed"),
            f"{count(len(trace), 'sample')} {sampling}{assumed('sample_rate')}",
        ),
    ]


def _diffusion(result: Result, units: Units) -> Readout:
    model, unit = result.model, units.diffusion
    scan = result.assessment.stride_scan
    if scan and not scan.level:
        return Readout("σ²", unit.interval(*scan.range), "depends on the stride: no single value")
    middle = float(np.mean(model.extension_range))
    value = float(model.diffusion(middle))
    low, high = (float(limit) for limit in model.band("diffusion", middle))
    meaning = "The effective diffusion coefficient in the middle of the selection."
    where = f"at {units.length.text(middle)}"
    if np.isfinite(value):
        return Readout("σ²", unit.text(value), f"{where}; 95%: {unit.interval(low, high)}", meaning)
    if low > 0:
        return Readout("σ²", unit.interval(low, np.inf), f"{where}; only a bound", meaning)
    return Readout("σ²", "unresolved", help=meaning)


def _q_test(result: Result, alpha: float) -> Readout:
    label = "Q-test p-value"
    if not result.assessment.tested:
        meaning = "On so few samples, a wrong model would pass as well."
        return Readout(label, "untested", "too few samples to test", meaning)
    return Readout(
        label,
        probability(result.test.overall_p_value),
        f"{result.test.rejected(alpha).sum()} of "
        f"{count(result.model.window_count, 'window')} rejected",
        "For the whole selection, allowing for the number of windows.",
    )


def _drag(model: spa.Model) -> Readout:
    meaning = "The friction's share of the spring's mean force. The internal force leaves it out."
    if not (share := model.drag_share):
        return Readout("Drag", "not subtracted", help=meaning)
    shown = "< 0.1" if share < 0.001 else number(100 * share, 2)
    return Readout("Drag", f"{shown}% of the force", help=meaning)


def noise_readout(model: spa.Model, units: Units) -> Readout:
    label, meaning = "Instrument noise", "The standard deviation of the noise on the extension."
    low, high = model.noise_interval()
    if low == high:
        return Readout(label, units.length.text(model.noise_sd), f"set by “{model.noise}”", meaning)
    if not np.isfinite(high):
        return Readout(label, "unresolved", help=meaning)
    if low < high / 100:
        return Readout(label, f"≤ {units.length.text(high)}", "cannot be told from none", meaning)
    interval = f"95%: {units.length.interval(low, high)}"
    return Readout(label, units.length.text(model.noise_sd), interval, meaning)
