"""JPK force curves, maps and QI images."""

from collections.abc import Sequence

from ...errors import InputError
from ..core.files import InputFile, stem
from ..core.jpk_archive import JpkArchive, Segment
from ..core.raw_pull import Constants, Format, Options, RawPull, Settings, facing_out, numbered
from ..core.salvage import attempt
from ..tweezers.nanotracker import is_nanotracker, read_nanotracker

HEIGHTS = ("measuredHeight", "capacitiveSensorHeight", "strainGaugeHeight", "height")
"""In order of preference: the last is only what the piezo was told."""
NOMINAL_HEIGHT_NOTE = "There is no measured height, so the stage is the piezo's nominal height."


def _pull(file: str, segment: Segment) -> RawPull:
    height_name = next((label for label in HEIGHTS if label in segment.labels), None)
    if height_name is None or "vDeflection" not in segment.labels:
        raise InputError(f"{file}: it lacks the height or the vertical deflection. Record both.")
    height, deflection = segment.channel(height_name), segment.channel("vDeflection")
    if height.unit(height.default_slot) != "m" or deflection.unit("volts") != "V":
        raise InputError(
            f"{file}: its height is not in metres or its deflection not in volts. "
            "Export the curve as text."
        )
    return RawPull(
        name=stem(file),
        stage=1e9 * height.values(height.default_slot),
        volts=-deflection.base,
        stated=Constants(
            origin="afm",
            spring_constant=deflection.multiplier("force", 1e3),
            sensitivity=deflection.multiplier("distance", 1e9),
            sample_rate=segment.samples / segment.duration,
        ),
        notes=(NOMINAL_HEIGHT_NOTE,) if height_name == "height" else (),
    )


def _retracts(archive: JpkArchive, folders: list[str]) -> list[RawPull]:
    """Those of one curve, or of one pixel of a map."""

    def read(retract: Segment, before: Segment | None) -> list[RawPull]:
        file = archive.name
        return [facing_out(_pull(file, retract), _pull(file, before) if before else None)]

    pulls, approach = [], None
    for folder in folders:
        segment = Segment(archive, folder)
        if segment.style == "extend":
            approach = segment
        elif segment.style == "retract":
            pulls += attempt(stem(archive.name), read, segment, approach)
            approach = None
    return pulls


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    (file,) = files
    archive = JpkArchive(file)
    if is_nanotracker(archive):
        return read_nanotracker(archive)
    name = stem(file.name)
    pulls = [pull for curve in archive.curves for pull in attempt(name, _retracts, archive, curve)]
    if not pulls:
        raise InputError(f"{file.name}: it has no retract segment. Choose a complete force curve.")
    return numbered(pulls)


FORMAT = Format(name="JPK", recognise=lambda head: head.container == "jpk", read=_read)
