"""The two pull files of GROMACS, pullx.xvg and pullf.xvg, and how they are named."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ..core.files import Head, InputFile, base_name, decode, stem
from .by_products import is_engine_file
from .series import OutputSeries, join_parts, parse_series

_TITLE = r'(?im)^@\s*title\s+"Pull (Average )?(COM|force)'
_NAME = r"(?i)pull[-_]?([xf])(?![a-z])"


@dataclass(frozen=True, kw_only=True, eq=False)
class Output:
    series: OutputSeries
    legends: list[str]
    """Empty for a lone coordinate, and with `-xvg none`."""
    has_header: bool
    averaged: bool
    has_angles: bool

    @property
    def time(self) -> Floats:
        return self.series.columns[0]

    @property
    def interval(self) -> float:
        return float(np.median(np.diff(self.time)))

    @property
    def values(self) -> list[Floats]:
        return list(self.series.columns[1:])

    def column(self, legend: str) -> Floats | None:
        return dict(zip(self.legends, self.values, strict=False)).get(legend)

    def components(self, label: str) -> list[Floats]:
        """Of the vector between the groups. Up to version 5.0, the file had nothing else."""
        columns = (self.column(f"{label} d{axis}") for axis in "xyz")
        return [column for column in columns if column is not None]

    def at(self, time: Floats) -> "Output":
        series, rows = self.series, np.searchsorted(self.time, time)
        part = replace(
            series, columns=series.columns[:, rows], place=lambda i: series.place(rows[i])
        )
        return replace(self, series=part)


def output_kind(head: Head) -> str | None:
    """ "x" or "f". With `-xvg none` there is no header, and only the name can tell."""
    if title := re.search(_TITLE, head.words):
        return "x" if title[2].lower() == "com" else "f"
    named = None if is_engine_file(head.name) else re.search(_NAME, base_name(head.name))
    bare = not re.search(r"(?m)^[^#@\n]*[a-df-zA-DF-Z,;]", head.text[:2000])
    is_xvg = re.search(r"(?im)^@\s*(title|.axis|type|s\d+)\b", head.words)
    return named[1].lower() if named and (bare or is_xvg) else None


def run_name(name: str) -> str:
    """What the position file, the force file and the parts of one run have in common."""
    name = re.sub(r"(?i)\.part\d+", "", stem(name))
    return re.sub(r"[-_.]{2,}", "_", re.sub(_NAME, "", name)).strip("-_.")


def read_output(files: Sequence[InputFile], kind: str) -> Output | None:
    texts = {f: decode(f.data) for f in files if output_kind(Head(f.name, f.head)) == kind}
    if not texts:
        return None
    file, text = next(iter(texts.items()))
    header = "\n".join(re.findall(r"(?m)^@.*", text[:100_000])).lower()
    series = join_parts(file.name, [parse_series(f.name, text) for f, text in texts.items()])
    if len(series.columns) < 2:
        raise InputError(f"{file.name}: it has only one column. Use the file that GROMACS wrote.")
    return Output(
        series=series,
        legends=re.findall(r'@\s*s\d+\s+legend\s+"(.*?)"', header),
        has_header=bool(header),
        averaged="average" in header,
        has_angles=bool(re.search(r"yaxis\s+label.*\b(deg|rad)\b", header)),
    )
