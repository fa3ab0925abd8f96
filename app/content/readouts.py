"""The numbers that are printed beside the figures."""

from dataclasses import dataclass

import numpy as np

import spa_core as spa
from spa_core.display import Unit, Units, count, number

from ..analysis.analysis import Analysis, Result
from ..analysis.library import THERMAL


@dataclass(frozen=True)
class Readout:
    label: str
    value: str
    detail: str = ""
    help: str = ""

    @classmethod
    def of(
        cls, label: str, estimate: spa.Estimate, unit: Unit, help: str = "", why: str = ""
    ) -> "Readout":
        """`why` stands where an estimate that has limits gives them."""
        quoted, limits = estimate.parts(unit)
        return cls(label, quoted, limits or why, help)


def fit_readouts(analysis: Analysis, units: Units) -> list[Readout]:
    if analysis.curve.status == THERMAL:
        return []
    if not analysis.result:
        return curve_readouts(analysis.curve.trace, units)
    result, tooth = analysis.result, analysis.tooth
    readouts = [
        _diffusion(result.assessment.diffusion, units),
        _noise(result, units),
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
                "Of the chain fitted to this tooth. Its model is chosen on the Curve tab.",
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
    stiffness = "none known"
    if not isinstance(trace, spa.SpringlessTrace):
        stiffness = units.stiffness.text(trace.spring_constant) + assumed("spring_constant")
    speed = units.speed.text(trace.speed) + assumed("speed")
    if not trace.has_clock:
        speed, sampling = "not known", "with no clock"
    return [
        Readout("Spring constant", stiffness),
        Readout("Temperature", f"{number(trace.temperature)} K{assumed('temperature')}"),
        Readout(
            "Speed",
            speed,
            f"{count(len(trace), 'sample')} {sampling}{assumed('sample_rate')}",
        ),
    ]


def _diffusion(diffusion: spa.Estimate, units: Units) -> Readout:
    meaning = "The effective diffusion coefficient: its geometric mean along the selection."
    why = {"limits": "depends on the stride: no single value", "lower bound": "only a bound"}
    return Readout.of("σ²", diffusion, units.diffusion, meaning, why.get(diffusion.kind, ""))


def _noise(result: Result, units: Units) -> Readout:
    noise = result.assessment.noise
    meaning = "The standard deviation of the noise on the extension."
    why = {"value": f"set by “{result.model.noise}”", "upper limit": "cannot be told from none"}
    return Readout.of("Instrument noise", noise, units.length, meaning, why.get(noise.kind, ""))


def _q_test(result: Result, alpha: float) -> Readout:
    test, windows = result.test, count(result.model.window_count, "window")
    detail = f"{test.rejected(alpha).sum()} of {windows} rejected"
    meaning = "For the whole selection, allowing for the number of windows."
    if not result.assessment.tested:
        detail, meaning = "too few samples to test", "A wrong model would pass on so few as well."
    return Readout("Q-test p-value", test.text(alpha), detail, meaning)


def _drag(model: spa.Model) -> Readout:
    meaning = "The friction's share of the spring's mean force. The internal force leaves it out."
    if not (share := model.drag_share):
        return Readout("Drag", "not subtracted", help=meaning)
    shown = "< 0.1" if share < 0.001 else number(100 * share, 2)
    return Readout("Drag", f"{shown}% of the force", help=meaning)


def work_readouts(work: spa.WorkSample, checkpoint: int, units: Units) -> list[Readout]:
    values, energy = work.values[:, checkpoint], units.energy
    noise = np.sqrt(work.instrument_variance[checkpoint])
    return [
        Readout("Stage λ", units.length.text(work.stage[checkpoint])),
        Readout("Measured work", energy.text(work.measured[checkpoint], 4)),
        Readout("Simulated mean", energy.text(values.mean(), 4), f"of {values.size:,} paths"),
        Readout.of("Standard deviation", work.spread(checkpoint), energy),
        Readout(
            "From instrument noise",
            energy.text(noise) if noise else "none found",
            help="The standard deviation that instrument noise gives to a measured work.",
        ),
    ]
