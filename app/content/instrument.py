"""The measured instrument: its numbers, and the sentences that go with them."""

from collections.abc import Sequence

import numpy as np

import spa_core as spa
from spa_core.display import Unit, count, number
from spa_core.instrument import PooledSpectrum

from ..analysis.analysis import Analysis
from ..analysis.file_order import counting_order
from .notes import Note
from .readouts import Readout

KILOHERTZ = Unit("kHz", 1e3)
POWER = Unit("nm²/kHz", 1e-3)
_DIFFUSION, _STIFFNESS = Unit("nm²/s"), Unit("pN/nm")
_FRICTION = Unit("pN·s/nm")
_RINGING = 0.5
# Limits on the spring constant that are further apart than this say nothing of use.
_WIDEST_USEFUL = 10.0
# The gap between approach and retract over the first mode's friction, for a beam.
_USUAL_GAP = (0.8, 2.2)


def measured_from(instrument: spa.Instrument) -> str:
    amount = len(instrument.motions)
    if instrument.still:
        return count(amount, "thermal recording")
    return f"the free parts of {count(amount, 'curve')}"


def without_instrument(analysis: Analysis) -> tuple[Note, list[Note]]:
    """Why a curve has none, and what its fit does instead."""
    if analysis.curve.trace.origin == "simulation":
        why = "A simulation has no instrument: its spring is exact, and no detector adds noise."
        advice = "The Stride section of the Check tab shows any memory in the friction."
    elif analysis.curve.trace.origin == "tweezers":
        why = "No instrument is known, as this file holds no calibration of the beads' motion."
        advice = "Add a recording of the same beads without a tether, at the same sampling rate."
    else:
        why = "No instrument is measured, as the probe is never free in this curve."
        advice = (
            "Add curves from the same cantilever that end on a baseline or hold their approach "
            "(misses will do), or a thermal recording at the same sampling rate."
        )
    texts = [advice]
    if analysis.result:
        model = analysis.result.model
        texts.insert(0, f"The pull alone chose its model: {model.description}. {model.reason}")
    return Note(text=why), [Note(text=text) for text in texts]


def rate_labels(spectra: Sequence[PooledSpectrum]) -> list[str]:
    return [f"{KILOHERTZ(each.sample_rate):.4g} kHz" for each in spectra]


def _estimate(
    label: str, value: float, limits: tuple[float, float], unit: Unit, meaning: str, why: str = ""
) -> Readout:
    estimate = spa.Estimate(value, *limits)
    return Readout.of(label, estimate, unit, meaning, why * (estimate.kind == "unknown"))


def _diffusion(label: str, instrument: spa.Instrument, meaning: str) -> Readout:
    return _estimate(
        label, instrument.diffusion, instrument.diffusion_interval, _DIFFUSION, meaning
    )


def probe_readouts(instrument: spa.Instrument) -> list[Readout]:
    resolved = np.isfinite(instrument.diffusion)
    why = "the spectrum shows no clear mass" if resolved else "σ² is unresolved"
    readouts = [
        _diffusion("Free σ²", instrument, "The diffusion coefficient with nothing attached.")
    ]
    for direction, label in (("approach", "Approaches alone"), ("retract", "Retracts alone")):
        part = instrument.only(direction)  # type: ignore[arg-type]
        if part and _has_both_directions(instrument):
            readouts.append(_diffusion(label, part, "The two should agree."))
    readouts += [
        _estimate(
            "Resonance",
            instrument.resonance,
            instrument.resonance_interval,
            KILOHERTZ,
            "In the liquid.",
            why,
        ),
        _estimate(
            "Quality factor Q",
            instrument.quality,
            instrument.quality_interval,
            Unit(""),
            "Above 0.5 the probe rings.",
            why,
        ),
    ]
    if resolved and not instrument.quality > _RINGING:
        meaning = "Where the spectrum of a probe without mass would have fallen to half."
        readouts.append(Readout("Corner", KILOHERTZ.text(instrument.corner), "", meaning))
    if lines := instrument.vibrations:
        readouts.append(
            Readout(
                "Vibrations",
                f"{', '.join(number(KILOHERTZ(line.frequency)) for line in lines)} kHz",
                f"amplitude {', '.join(number(line.amplitude, 2) for line in lines)} nm",
                "Lines in the spectrum, or higher modes of the beam. Every fit allows for them.",
            )
        )
    return readouts


def _has_both_directions(instrument: spa.Instrument) -> bool:
    return len({s.direction for motion in instrument.motions for s in motion.stretches}) > 1


def calibration_readouts(instrument: spa.Instrument) -> list[Readout]:
    label = "Implied spring constant"
    meaning = "From equipartition, if the deflection sensitivity is right."
    value, limits = instrument.implied_spring_constant, instrument.implied_spring_constant_interval
    if np.isnan(value) and not limits[1] < _WIDEST_USEFUL * limits[0]:
        limits = 0.0, limits[1]
    implied = _estimate(label, value, limits, _STIFFNESS, meaning)
    readouts = [Readout("Spring constant in use", _STIFFNESS.text(instrument.spring_constant))]
    readouts.append(implied)
    low, high = (instrument.thermal_energy / limit for limit in instrument.diffusion_interval[::-1])
    if np.isfinite(instrument.friction):
        meaning = "kT/σ², from the thermal motion."
        readouts.append(_estimate("Friction", instrument.friction, (low, high), _FRICTION, meaning))
    if not instrument.still:
        readouts.append(
            _estimate(
                "Drag from the gap",
                instrument.gap_friction,
                instrument.gap_friction_interval,
                _FRICTION,
                "The gap between the baselines of approach and retract, over twice the speed.",
                "it takes six curves with both sweeps",
            )
        )
    return readouts


def calibration_notes(instrument: spa.Instrument) -> list[Note]:
    return [note for note in (_equipartition(instrument), _gap(instrument)) if note]


def _equipartition(instrument: spa.Instrument) -> Note:
    value, used = instrument.implied_spring_constant, instrument.spring_constant
    low, high = instrument.implied_spring_constant_interval
    if instrument.calibration == "suspect":
        return Note(
            text=f"The thermal motion has {number(instrument.equipartition, 2)} times the variance "
            "that the spring constant allows. Either that constant or the deflection sensitivity "
            "is wrong, and forces with it.",
            tone="warning",
        )
    if np.isfinite(value):
        if low <= used <= high:
            return Note(text="The thermal motion agrees with the spring constant.", tone="good")
        return Note(
            text=f"The thermal motion implies a spring {abs(value / used - 1):.0%} "
            f"{'stiffer' if value > used else 'softer'} than the one in use. An error of "
            f"{abs((value / used) ** 0.5 - 1):.0%} in the sensitivity would do the same."
        )
    return Note(
        text="Equipartition gives no spring constant here, since the recording does not show how "
        "much of the thermal motion the detector has lost or added. A faster recording or a "
        "thermal spectrum would give one."
    )


def _gap(instrument: spa.Instrument) -> Note | None:
    ratio = instrument.gap_friction / instrument.friction
    if not np.isfinite(ratio):
        return None
    low, high = (limit / instrument.friction for limit in instrument.gap_friction_interval)
    if low <= 0:
        return Note(text="The gap between approach and retract is too small to check the friction.")
    usual = low < _USUAL_GAP[1] and high > _USUAL_GAP[0]
    return Note(
        text=f"The gap gives {number(ratio, 2)} times the thermal friction. Expect 1 for a bead "
        "and about 1.6 for a cantilever, whose whole beam is dragged."
        + " Drift between the sweeps, or a wrong speed or calibration, could explain this."
        * (not usual),
        tone="good" if usual else "warning",
    )


def verdict(instrument: spa.Instrument) -> Note:
    opening = f"Measured from {measured_from(instrument)}:"
    if instrument.calibration == "suspect":
        text = f"{opening} the calibration looks wrong, and forces with it."
        return Note(text=text, tone="warning")
    if not np.isfinite(instrument.diffusion):
        return Note(text=f"{opening} the free probe's σ² is unresolved.")
    text = f"{opening} the free probe has σ² = {_DIFFUSION.text(instrument.diffusion)}."
    if not instrument.choice.fits:
        return Note(text=f"{text} No model follows its spectrum closely.", tone="warning")
    return Note(text=text, tone="good")


def findings(instrument: spa.Instrument, family: Sequence[spa.Instrument]) -> list[Note]:
    """`family` holds every instrument of the same set of files."""
    fastest = f" This holds for the highest rate, {KILOHERTZ.text(1 / instrument.tick)}."
    notes = [
        Note(text=f"The model is {instrument.model}. {instrument.reason}"),
        Note(text=spa.settings_advice(instrument) + fastest * (len(instrument.spectra) > 1)),
    ]
    if _directions_disagree(instrument):
        text = "Approaches and retracts disagree, as when the tip trails something after contact."
        notes.append(Note(text=text, tone="warning"))
    if left_out := len(instrument.left_out):
        notes.append(
            Note(
                text=f"{count(left_out, 'curve')} with a disturbed baseline "
                f"{'was' if left_out == 1 else 'were'} left out, but can still use the result."
            )
        )
    others = [other for other in family if other.keys != instrument.keys]
    notes += dict.fromkeys(_difference(instrument, other) for other in others)
    return notes


def _directions_disagree(instrument: spa.Instrument) -> bool:
    parts = instrument.only("approach"), instrument.only("retract")
    limits = [part.diffusion_interval for part in parts if part]
    return len(limits) == 2 and max(low for low, _ in limits) > min(high for _, high in limits)


def _difference(instrument: spa.Instrument, other: spa.Instrument) -> Note:
    if instrument.still != other.still:
        return Note(
            text="Thermal recordings are measured apart from pulls, since they are taken further "
            "from the surface, and often through another filter."
        )
    first, second = (each.motions[0] for each in (instrument, other))
    constants = ("spring_constant", "temperature", "sensitivity")
    if any(f"{getattr(first, n) or 0:.4g}" != f"{getattr(second, n) or 0:.4g}" for n in constants):
        return Note(
            text="Files that state other constants, such as another spring, are measured apart."
        )
    if abs(instrument.tick / other.tick - 1) > 0.01 and len(instrument.spectra) == 1:
        return Note(
            text="Files at another sampling rate, whose filter differs, are measured apart."
        )
    return Note(
        text="The spectrum changes among curves with the same constants, as after a change of "
        "cantilever or of laser alignment. Each group is measured apart.",
        tone="warning",
    )


def curves_table(instrument: spa.Instrument) -> tuple[list[str], list[list[str]]]:
    """The curves that were left out come first."""
    rows = [
        [
            motion.name,
            KILOHERTZ.text(1 / motion.stretches[0].time_step),
            use
            or ("thermal" if motion.still else ", ".join(s.direction for s in motion.stretches)),
        ]
        for motions, use in ((instrument.left_out, "left out"), (instrument.motions, ""))
        for motion in sorted(motions, key=lambda motion: counting_order(motion.name))
    ]
    return ["Curve", "Rate", "Free parts"], rows


def family_table(family: Sequence[spa.Instrument]) -> tuple[list[str], list[list[str]]]:
    rows = [
        [
            min(each.curves, key=counting_order),
            f"{len(each.motions):,}",
            number(each.spring_constant),
            spa.Estimate(each.diffusion, *each.diffusion_interval).parts(_DIFFUSION.bare)[0],
        ]
        for each in family
    ]
    header = ["First curve", "Curves", _STIFFNESS.axis("k"), _DIFFUSION.axis("σ²")]
    return [name.replace(" ", "\u00a0") for name in header], rows
