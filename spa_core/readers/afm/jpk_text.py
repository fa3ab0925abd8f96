"""JPK's text export: a block of `# key: value` lines above the rows of each segment."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from ...errors import InputError
from ..core.files import InputFile, decode, stem
from ..core.raw_pull import (
    Constants,
    Format,
    Options,
    RawPull,
    Settings,
    facing_out,
    numbered,
    positive,
    with_deflection,
)
from ..core.row_order import clean_rows
from ..core.salvage import attempt
from ..tables.layout import outline
from ..tables.rows import parse_rows
from .jpk import HEIGHTS, NOMINAL_HEIGHT_NOTE

_SEGMENT = r"(?im)^#\s*segment:\s*(\w+)"
_DEFLECTION_UNITS = {"n": (1e12, "pN"), "m": (1e9, "nm"), "v": (1.0, "V")}


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    (file,) = files
    text = decode(file.data)
    segments = list(re.finditer(_SEGMENT, text))
    edges = [0, *(segment.start() for segment in segments), len(text)]

    def retract(index: int) -> list[RawPull]:
        pull, missing = _segment(file.name, *parts[index])
        if missing > 1 and index == len(parts) - 1:
            raise InputError(f"{file.name}: the retract is cut short. Export it again.")
        approach = None if before is None else _segment(file.name, *parts[before])[0]
        return [facing_out(clean_rows(file.name, pull, reverse=False), approach)]

    texts = [text[start:end] for start, end in pairwise(edges)]
    lines = accumulate(part.count("\n") for part in texts)
    parts = list(zip(texts, texts[1:], lines, strict=False))
    pulls: list[RawPull] = []
    before = None
    for index, segment in enumerate(segments):
        if segment[1].lower() == "extend":
            before = index
        elif segment[1].lower() == "retract":
            pulls += attempt(stem(file.name), retract, index)
            before = None
    if not pulls:
        raise InputError(f"{file.name}: it has no retract segment. Export the whole curve.")
    return numbered(pulls)


def _segment(file: str, before: str, block: str, line: int) -> tuple[RawPull, float]:
    """The segment, and how many rows it has fewer than a retract was set to have."""
    data = block.encode()
    shape = outline(file, data)
    entries = re.findall(r"(?m)^#[ \t]*([\w.-]+):(.*)", before + shape.preamble)
    header = {key.lower(): value.strip() for key, value in entries}
    rows = parse_rows(file, data, shape.layout, shape.skip, line)
    labels = header["columns"].lower().split()
    columns = dict(zip(labels, rows.columns, strict=True))
    units = dict(zip(labels, header["units"].lower().split(), strict=True))
    height = next((label for label in map(str.lower, HEIGHTS) if units.get(label) == "m"), None)
    if units.get("vdeflection") not in _DEFLECTION_UNITS or not height:
        raise InputError(f"{file}: it lacks the height or the vertical deflection. Export both.")

    def number(key: str, unit: float = 1.0) -> float | None:
        return positive(header.get(key, "").replace(",", "."), unit)

    planned = number("force-settings.retract-k-length") or 0
    duration = number("force-settings.retract-scan-time")
    pull = RawPull(
        name=stem(file),
        time=columns.get("time", columns.get("seriestime")),
        stage=1e9 * columns[height],
        stated=Constants(
            origin="afm",
            spring_constant=number("springconstant", 1e3),
            sensitivity=number("sensitivity", 1e9),
            sample_rate=planned / duration if planned and duration else None,
        ),
        notes=rows.notes + ((NOMINAL_HEIGHT_NOTE,) if height == "height" else ()),
        place=rows.place,
    )
    size, unit = _DEFLECTION_UNITS[units["vdeflection"]]
    return with_deflection(pull, size * columns["vdeflection"], unit), planned - len(
        rows.columns[0]
    )


FORMAT = Format(
    name="JPK text",
    recognise=lambda head: bool(
        re.search(_SEGMENT, head.words) and re.search(r"(?im)^#\s*columns:", head.words)
    ),
    read=_read,
)
