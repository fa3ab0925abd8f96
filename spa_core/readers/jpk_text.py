"""JPK's text export: a block of `# key: value` lines above the rows of each segment."""

import re
from collections.abc import Sequence

from ..errors import InputError
from .files import InputFile, decode, stem
from .jpk import HEIGHTS, NOMINAL_HEIGHT_NOTE
from .layout import outline
from .pull import Constants, Format, Options, Pull, Settings, outward, positive
from .row_order import clean_rows
from .rows import parse_rows

_SEGMENT = r"(?im)^#\s*segment:\s*(\w+)"


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[Pull]:
    (file,) = files
    text = decode(file.data)
    segments = list(re.finditer(_SEGMENT, text))
    ends = [segment.start() for segment in segments[1:]] + [len(text)]
    starts = [0] + [segment.start() for segment in segments[:-1]]
    spans = [
        (before, segment.start(), end)
        for before, segment, end in zip(starts, segments, ends, strict=False)
        if segment[1].lower() == "retract"
    ]
    if not spans:
        raise InputError(f"{file.name}: it has no retract segment. Export the whole curve.")
    name = stem(file.name)
    return [
        _pull(file.name, f"{name} #{index + 1}" if len(spans) > 1 else name, text, *span)
        for index, span in enumerate(spans)
    ]


def _pull(file: str, name: str, text: str, before: int, start: int, end: int) -> Pull:
    block = text[start:end]
    shape = outline(file, block)
    lines = re.findall(r"(?m)^#\s*([\w.-]+):(.*)", text[before:start] + shape.preamble)
    header = {key.lower(): value.strip() for key, value in lines}
    rows = parse_rows(file, block, shape.layout, shape.start, text.count("\n", 0, start))
    labels = header["columns"].lower().split()
    columns = dict(zip(labels, rows.columns, strict=True))
    units = dict(zip(labels, header["units"].lower().split(), strict=True))
    height = next((label for label in map(str.lower, HEIGHTS) if units.get(label) == "m"), None)
    if units.get("vdeflection") not in ("n", "m", "v") or not height:
        raise InputError(f"{file}: it lacks the height or the vertical deflection. Export both.")

    def number(key: str, unit: float = 1.0) -> float | None:
        return positive(header.get(key, "").replace(",", "."), unit)

    stiffness, signal = number("springconstant", 1e3), -columns["vdeflection"]
    planned = number("force-settings.retract-k-length") or 0
    duration = number("force-settings.retract-scan-time")
    if signal.size < planned - 1 and end == len(text):
        raise InputError(
            f"{file}: the retract is cut short, at {signal.size:,} of {planned:,.0f} rows. "
            "Export it again."
        )
    unit = units["vdeflection"]
    pull = Pull(
        name=name,
        time=columns.get("time", columns.get("seriestime")),
        stage=1e9 * outward(columns[height]),
        volts=signal if unit == "v" else None,
        # A force here is the deflection times the file's own k, which the user may yet correct.
        deflection=1e9 * signal
        if unit == "m"
        else (1e12 * signal / stiffness if unit == "n" and stiffness else None),
        force=1e12 * signal if unit == "n" and not stiffness else None,
        stated=Constants(
            spring_constant=stiffness,
            sensitivity=number("sensitivity", 1e9),
            sample_rate=planned / duration if planned and duration else None,
        ),
        notes=rows.notes + ((NOMINAL_HEIGHT_NOTE,) if height == "height" else ()),
        place=rows.place,
    )
    return clean_rows(file, pull, reverse=False)


FORMAT = Format(
    name="JPK text",
    recognise=lambda head: bool(
        re.search(_SEGMENT, head.text) and re.search(r"(?im)^#\s*columns:", head.text)
    ),
    read=_read,
)
