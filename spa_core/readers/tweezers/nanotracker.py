"""JPK NanoTracker force ramps: each move of the sample or of a trap is one sweep."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ..core.files import stem
from ..core.jpk_archive import JpkArchive, Segment
from ..core.raw_pull import Constants, RawPull, numbered
from ..core.sweeps import block_means
from .shape import force_span, stretching_sign, tension_sign

# In order of preference: the sample's sensor, what its piezo was told, and the traps' mirrors.
_POSITIONS = (
    ("capacitiveSensorXPosition", "capacitiveSensorYPosition"),
    ("xPiezoOutput", "yPiezoOutput"),
    *((f"xLaserOutput{trap}", f"yLaserOutput{trap}") for trap in (1, 2)),
)
_SETTINGS = "settings.segment-settings."
# In pN: the force on a slack tether, with some room for its noise.
_SLACK = 2.0


def is_nanotracker(archive: JpkArchive) -> bool:
    return "jpk-data-file=pfm-" in archive.text("header.properties")


def read_nanotracker(archive: JpkArchive) -> list[RawPull]:
    segments = [Segment(archive, folder) for curve in archive.curves for folder in curve]
    starts = np.cumsum([0.0, *(segment.duration for segment in segments)])
    ramps = {
        float(start): segment
        for start, segment in zip(starts, segments, strict=False)
        if segment.style == "motion" and "ramp" in segment.header.get(f"{_SETTINGS}type", "")
    }
    if not ramps:
        raise InputError(
            f"{archive.name}: it has no ramp. Force clamps and hopping tethers cannot be analysed."
        )
    first = next(iter(ramps.values()))
    theta, phi = (float(first.header[f"{_SETTINGS}direction.{key}"]) for key in ("theta", "phi"))
    axis = np.array([np.cos(phi), np.sin(phi)])
    scanners = [pair for pair in _POSITIONS if _is_recorded(first, pair, axis)]
    spans = [np.ptp(_along(first, pair, axis, 1e9)) for pair in scanners]
    moved = [pair for pair, span in zip(scanners, spans, strict=True) if span > max(spans) / 2]
    traps = [pair for trap in (1, 2) if _is_recorded(first, pair := _signals(trap), axis)]
    if abs(np.cos(theta)) > 0.1 or not (moved and traps):
        raise InputError(
            f"{archive.name}: it lacks a position or a force along a ramp in x or y. "
            "Save the position and the force as a plain table."
        )
    stiffnesses = [_stiffness(archive.name, first, pair, axis) for pair in traps]
    stiffness = stiffnesses[0] if len(traps) == 1 else None
    trap = max(traps, key=lambda pair: force_span(_along(first, pair, axis, 1.0)))
    positions = [_along(ramp, moved[0], axis, 1e9) for ramp in ramps.values()]
    forces = [_along(ramp, trap, axis, 1e12) for ramp in ramps.values()]
    tension = tension_sign(np.concatenate(forces))
    forces = [tension * force for force in forces]
    sign = stretching_sign(np.concatenate(positions), np.concatenate(forces))
    common = _described(stem(archive.name), stiffness, forces)
    pulls = []
    for (start, ramp), position, force in zip(ramps.items(), positions, forces, strict=True):
        time = start + np.arange(ramp.samples) * ramp.duration / ramp.samples
        pull = replace(common, time=time, stage=sign * position, force=force)
        # As a deflection, the force follows a corrected stiffness.
        pulls.append(replace(pull, force=None, deflection=force / stiffness) if stiffness else pull)
    return numbered(pulls)


def _signals(trap: int) -> tuple[str, str]:
    return f"xSignal{trap}", f"ySignal{trap}"


def _parts(labels: tuple[str, str], axis: Floats) -> list[tuple[str, float]]:
    return [(label, share) for label, share in zip(labels, axis, strict=True) if abs(share) > 1e-6]


def _is_recorded(segment: Segment, labels: tuple[str, str], axis: Floats) -> bool:
    return all(label in segment.labels for label, _ in _parts(labels, axis))


def _along(segment: Segment, labels: tuple[str, str], axis: Floats, unit: float) -> Floats:
    channels = [(segment.channel(label), share) for label, share in _parts(labels, axis)]
    slot = "force" if "Signal" in labels[0] else "distance"
    return unit * np.sum([share * channel.values(slot) for channel, share in channels], axis=0)


def _stiffness(file: str, segment: Segment, labels: tuple[str, str], axis: Floats) -> float:
    """Along the ramp, pN/nm."""
    compliance = 0.0
    for label, share in _parts(labels, axis):
        if not (stiffness := segment.channel(label).multiplier("force", 1e3)):
            raise InputError(f"{file}: {label} is not calibrated. Calibrate it in JPK's software.")
        compliance += share**2 / stiffness
    return 1 / compliance


def _described(name: str, stiffness: float | None, forces: list[Floats]) -> RawPull:
    notes = ["The position is the scanner's, whose zero is arbitrary."]
    if not stiffness:
        notes.append(
            "The force is that of the more loaded trap. Give the stiffness of both in series."
        )
    least = min(block_means(force, 16)[0].min() for force in forces)
    offset = f"The force stays above {least:.2g} pN, so it may hold the detector's offset."
    return RawPull(
        name=name,
        format="JPK NanoTracker",
        trapped=True,
        stated=Constants(origin="tweezers", spring_constant=stiffness),
        altered_noise="" if stiffness else "only one of its two beads is read",
        notes=tuple(notes),
        warnings=(offset,) if least > _SLACK else (),
    )
