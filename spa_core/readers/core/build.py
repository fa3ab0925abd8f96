"""From a raw pull to a Trace: the user's values, the questions, the clock and the zero."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...curves import prepare_retract
from ...errors import InputError
from ...instrument.instrument import Instrument
from ...trace import LARGEST_VALUE, Origin, Source, SpringlessTrace, Trace, guess_origin
from ...units import ROOM_TEMPERATURE
from .clock import even_time
from .limits import MAX_SAMPLES, check_limit
from .questions import MissingValue
from .raw_pull import Constants, RawPull, position_of, refuse_blank_stretch
from .stiffness import Doubt, doubt_about
from .thermal import thermal_recording

SIMULATION_TEMPERATURE = 300.0
_FEWEST_SAMPLES = 8
_WORDS = {
    "spring_constant": "the spring constant (pN/nm)",
    "sensitivity": "the deflection sensitivity (nm/V)",
    "speed": "the pulling speed (nm/s) or the sampling rate (Hz)",
}


def missing_constants(pull: RawPull, given: Constants) -> tuple[str, ...]:
    known = merged(pull.stated, given)
    needs_spring = pull.force is None or pull.thermal or not (pull.trapped or pull.springless)
    needs_clock = not (pull.thermal or pull.trapped)
    lacks = {
        "spring_constant": needs_spring and not known.spring_constant,
        "sensitivity": pull.volts is not None and not known.sensitivity,
        "speed": needs_clock and pull.time is None and not (known.speed or known.sample_rate),
    }
    return tuple(name for name, lacking in lacks.items() if lacking)


def calibrate(pull: RawPull, given: Constants) -> tuple[Floats, Floats, Constants]:
    """The stage in nm, the force in pN and the constants, with the user's values applied."""
    if given.speed and given.speed < 0 and not pull.simulated:
        raise InputError(
            f"{pull.name}: the speed is {given.speed:g}, but this file shows its own direction. "
            "Give a positive number."
        )
    if names := missing_constants(pull, given):
        words = ", nor ".join(_WORDS[name] for name in names)
        raise MissingValue(
            f"{pull.name}: the file does not state {words}.",
            names,
        )
    stage, force, known = _forces(pull, given)
    if (doubt := _doubt(pull, given, force)) and doubt.certain:
        raise MissingValue(f"{pull.name}: {doubt.text}", ("spring_constant",))
    return stage, force, known


def origin_of(pull: RawPull, given: Constants, time_step: float) -> Origin:
    """A format that knows its origin is believed. Only for a bare table is it chosen or guessed."""
    guess = "tweezers" if pull.trapped else guess_origin(time_step)
    return pull.stated.origin or given.origin or guess


def _doubt(pull: RawPull, given: Constants, force: Floats) -> Doubt | None:
    if not given.spring_constant or pull.thermal or force.size < _FEWEST_SAMPLES:
        return None
    step = np.inf if pull.time is None else float(np.ptp(pull.time)) / force.size
    if origin_of(pull, given, step) == "simulation":
        return None
    stated, rescaled = pull.stated.spring_constant, pull.force is None
    return doubt_about(given.spring_constant, pull.stage, force, stated=stated, rescaled=rescaled)


def _forces(pull: RawPull, given: Constants) -> tuple[Floats, Floats, Constants]:
    known = merged(pull.stated, given)
    stiffness, stated = known.spring_constant, pull.stated
    if not stiffness:
        assert pull.force is not None
        return position_of(pull), pull.force, replace(known, sensitivity=None)
    exact = stated.spring_constant if pull.simulated else None
    if exact and abs(stiffness / exact - 1) > 0.01:
        raise InputError(
            f"{pull.name}: the simulation's spring constant is {exact:.6g} pN/nm, not "
            f"{stiffness:.6g}. It is exact, so leave the spring constant unset."
        )
    if pull.force is not None:
        force = pull.force
    elif pull.volts is not None:
        assert known.sensitivity
        force = stiffness * known.sensitivity * pull.volts
    elif pull.deflection is not None:
        correction = (known.sensitivity or 1) / stated.sensitivity if stated.sensitivity else 1
        force = stiffness * correction * pull.deflection
    else:
        assert pull.stage is not None
        assert pull.extension is not None
        force = stiffness * (pull.stage - pull.extension)
    if pull.volts is None and (pull.deflection is None or not stated.sensitivity):
        known = replace(known, sensitivity=None)
    if pull.stage is not None:
        return pull.stage, force, known
    assert pull.extension is not None
    return pull.extension + force / stiffness, force, known


def build_trace(pull: RawPull, given: Constants, source: Source) -> Trace:
    if pull.springless:
        pull, given = _without_spring(pull, given)
    stage, force, known = calibrate(pull, given)
    _check_signals(pull, stage, force)
    time = _time(pull, stage, given) if pull.frequency is None else np.empty(0)
    origin = origin_of(pull, given, time[1] - time[0] if time.size else np.inf)
    simulated = origin == "simulation"
    if simulated and pull.thermal:
        raise InputError(f"{pull.name}: the target never moves. Use a steered run.")
    temperature = known.temperature or (SIMULATION_TEMPERATURE if simulated else ROOM_TEMPERATURE)
    source = replace(
        source,
        format=pull.format or source.format,
        assumed=frozenset() if known.temperature else frozenset({"temperature"}),
        sensitivity=known.sensitivity,
        averaged=pull.averaged,
        notes=pull.notes + pull.warnings + _unused(pull, given, known),
        warnings=pull.warnings,
        has_clock=pull.clock != "none",
        altered_noise=pull.altered_noise,
        stated_spring_constant=pull.stated.spring_constant,
        stated_sensitivity=pull.stated.sensitivity,
        stated_origin=pull.stated.origin,
        from_deflection=pull.force is None,
    )
    if not simulated and (doubt := _doubt(pull, given, force)):
        source = source.warned(doubt.text[0].upper() + doubt.text[1:])
    if not known.spring_constant:
        return SpringlessTrace(
            time=time,
            stage=stage,
            recorded_force=force,
            temperature=temperature,
            name=pull.name,
            origin=origin,
            source=source,
        )
    constants = replace(known, temperature=temperature, origin=origin)
    if pull.thermal:
        return thermal_recording(pull, time, force / known.spring_constant, constants, source)
    if pull.needs_zero and origin == "afm":
        trace = prepare_retract(
            time,
            stage,
            force,
            spring_constant=known.spring_constant,
            temperature=temperature,
            name=pull.name,
            origin=origin,
            source=source,
            approach=_approach(pull, given),
        )
        if trace.baseline is None:
            note = "No free baseline was found, so the zero of the force is not measured."
            return replace(trace, source=replace(source, notes=(*source.notes, note)))
        return trace
    # A calibration no longer holds once the user has replaced its stiffness.
    motion = pull.calibration if known.spring_constant == pull.stated.spring_constant else None
    return Trace(
        time=time,
        stage=stage,
        extension=stage - force / known.spring_constant,
        spring_constant=known.spring_constant,
        temperature=temperature,
        name=pull.name,
        origin=origin,
        source=source,
        free_motion=motion,
        instrument=Instrument.of(motion) if motion else None,
    )


def _without_spring(pull: RawPull, given: Constants) -> tuple[RawPull, Constants]:
    if given.spring_constant:
        note = "No spring is known for this pull, so the spring constant given was not used."
        pull = replace(pull, notes=(*pull.notes, note))
    # The speed is stated where the reader has built the stage from it.
    speed = None if pull.stated.speed else given.speed
    return pull, replace(given, spring_constant=None, speed=speed)


def _approach(pull: RawPull, given: Constants) -> tuple[Floats, Floats] | None:
    if pull.approach is None:
        return None
    stage, force, _ = _forces(replace(pull.approach, stated=pull.stated), given)
    usable = (np.abs(stage) < LARGEST_VALUE) & (np.abs(force) < LARGEST_VALUE)
    return stage[usable], force[usable]


def merged(stated: Constants, given: Constants) -> Constants:
    return replace(stated, **{name: value for name, value in vars(given).items() if value})


def check_length(name: str, samples: int) -> None:
    check_limit(name, samples, MAX_SAMPLES, "samples")
    if samples < _FEWEST_SAMPLES:
        raise InputError(
            f"{name}: it has only {samples} of the {_FEWEST_SAMPLES} samples needed. "
            "Use a complete recording."
        )


def refuse_constant(name: str, what: str, values: Floats) -> None:
    if values.size and values.min() == values.max():
        raise InputError(
            f"{name}: the {what} never changes, so this is not a pull. "
            "Use a recording in which the stage moves and the force is measured."
        )


def _check_signals(pull: RawPull, stage: Floats, force: Floats) -> None:
    check_length(pull.name, stage.size)
    for what, values in (("position", stage), ("force", force)):
        low, high = values.min(), values.max()
        if not -LARGEST_VALUE < low <= high < LARGEST_VALUE:
            where = pull.place(int(np.argmin(np.abs(values) < LARGEST_VALUE)))
            raise InputError(
                f"{pull.name}: the {what} is missing or impossibly large at {where}. "
                "Check the units, or copy the file again."
            )
        if what == "force" or not pull.thermal:
            refuse_constant(pull.name, what, values)
    if not pull.simulated:
        refuse_blank_stretch(pull.name, force)


def _time(pull: RawPull, stage: Floats, given: Constants) -> Floats:
    """The file's own clock comes first: a speed or a rate from the user only fills a blank."""
    if pull.time is not None:
        return even_time(pull.name, pull.time, pull.place)
    rate = pull.stated.sample_rate or given.sample_rate
    if pull.thermal and not rate:
        raise MissingValue(
            f"{pull.name}: the stage stands still, so a speed cannot time its rows.",
            ("sample_rate",),
        )
    if not rate:
        speed = given.speed or pull.stated.speed
        assert speed
        rate = abs(speed) / distance_per_sample(pull, stage)
    return np.arange(stage.size) / rate


def distance_per_sample(pull: RawPull, stage: Floats) -> float:
    if pull.simulated:  # the target is exact, but may stop before the run does
        moves = np.flatnonzero(np.diff(stage))
        return float(abs(stage[moves[-1] + 1] - stage[moves[0]]) / (moves[-1] + 1 - moves[0]))
    index = np.arange(stage.size) - (stage.size - 1) / 2
    slope = index @ stage / (index @ index)
    if np.std(stage - slope * index) > 0.15 * np.std(stage):
        raise MissingValue(
            f"{pull.name}: the stage does not move at one speed, so a speed cannot time its rows.",
            ("sample_rate",),
        )
    return float(abs(slope))


def _unused(pull: RawPull, given: Constants, known: Constants) -> tuple[str, ...]:
    notes = []
    timed = pull.clock == "own" and (pull.time is not None or pull.stated.sample_rate)
    if timed and (given.speed or given.sample_rate):
        notes.append("The file has its own timing, so the speed or rate given was not used.")
    changed = given.spring_constant not in (None, pull.stated.spring_constant)
    if changed and pull.force is not None and not pull.simulated:
        notes.append(
            "The file gives the force itself, so the spring constant given did not rescale it."
        )
    if given.sensitivity and not known.sensitivity:
        notes.append("The file has no sensitivity to correct, so the one given was not used.")
    if given.origin and pull.stated.origin not in (None, given.origin):
        notes.append("The file's format shows its origin, so the one given was not used.")
    return tuple(notes)
