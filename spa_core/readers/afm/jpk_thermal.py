"""JPK's thermal noise file (.tnd): a spectrum of the deflection, with no samples."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ...instrument.free_motion import FEWEST_SAMPLES
from ..core.constants import stated_constants
from ..core.files import InputFile, as_lines, decode, stem
from ..core.quantities import CONSTANT_UNITS, UNITS, VOLTS, standard_unit
from ..core.raw_pull import Format, Options, RawPull, Settings, with_deflection
from ..tables.layout import outline
from ..tables.rows import parse_rows

_AMPLITUDES = {"V": VOLTS | {"µV": 1e-6}, "nm": UNITS["stage"], "pN": UNITS["force"]}
_CONSTANTS = r"(?im)^#[ \t]*(?:settings\.)?((?:sensitivity|spring constant|temperature):.*)"


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    (file,) = files
    data = as_lines(file.data)
    shape = outline(file.name, data)
    rows = parse_rows(file.name, data, shape.layout, shape.skip)
    header = unicodedata.normalize("NFKC", decode(b"\n".join(data.split(b"\n", 200)[:200])))
    names, units = (_quoted(header, key) for key in ("channels", "units"))
    # The other columns are a running mean and a fit, whose values are not independent.
    raw = [index for index, name in enumerate(names) if "deflection" in name.lower()]
    if not (len(names) == len(units) == len(rows.columns) and raw and raw[0] > 0):
        raise InputError(
            f"{file.name}: its header does not name a frequency and a deflection, each with its "
            "unit. Save the thermal spectrum again."
        )
    frequency = rows.columns[0] * _hertz(file.name, units[0])
    density = rows.columns[raw[0]]
    steps = np.diff(frequency)
    sound = (np.abs(steps - steps[:1]) < 0.1 * steps[:1]) & (density[1:] > 0) & (density[1:] < 1e30)
    if not sound.all() or frequency.size < FEWEST_SAMPLES or abs(frequency[0]) > 1.1 * steps[0]:
        where = "" if sound.all() else f" (see {rows.place(int(np.argmin(sound)) + 1)})"
        raise InputError(
            f"{file.name}: it is not a whole spectrum, with positive values at even steps from "
            f"0 Hz{where}. Copy or save it again."
        )
    amplitude, _, per = units[raw[0]].partition("/")
    size, unit = _amplitude(file.name, amplitude)
    stated = stated_constants(
        "\n".join(re.findall(_CONSTANTS, header)), decimal=shape.layout.decimal
    )
    pull = RawPull(
        name=stem(file.name),
        frequency=frequency,
        stage=np.zeros(frequency.size),
        stated=replace(stated, origin="afm"),
        thermal=True,
        notes=rows.notes,
    )
    values = size * np.sqrt(np.abs(np.nan_to_num(density)) / _hertz(file.name, per))
    return [with_deflection(pull, values, unit)]


def _quoted(header: str, key: str) -> list[str]:
    line = re.search(rf"(?im)^#[ \t]*{key}:(.*)", header)
    return re.findall(r"'([^']*)'", line[1]) if line else []


def _hertz(file: str, unit: str) -> float:
    if size := CONSTANT_UNITS["sample_rate"].get(standard_unit(unit) or ""):
        return size
    raise InputError(f"{file}: {unit[:20]!r} is not a unit of frequency. Save it in Hz.")


def _amplitude(file: str, squared: str) -> tuple[float, str]:
    """The size of the unit whose square this is, in V, nm or pN."""
    if found := re.fullmatch(r"(.+?)\^?2", squared.strip()):
        root = found[1].replace("μ", "µ")
        for unit, sizes in _AMPLITUDES.items():
            if size := sizes.get(standard_unit(root) or root):
                return size, unit
    raise InputError(
        f"{file}: {squared[:20]!r} is not the square of a voltage, a length or a force. "
        "Save the spectrum in V²/Hz."
    )


FORMAT = Format(
    name="JPK thermal spectrum",
    recognise=lambda head: bool(re.search(r"(?im)^#[ \t]*channels:\s*'frequency'", head.words)),
    read=_read,
)
