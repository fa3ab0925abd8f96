"""`spa analyze`: the window tables of every tooth, without a browser. It imports no Panel."""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

import spa_core as spa
from spa_core.readers import group_files

from .analysis import Analysis, analyse
from .library import Curve, make_curve
from .project import ReadOptions, Selection, Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Write each tooth's window table as CSV, in pN, nm and s."
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="file, folder or zip")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR")
    parser.add_argument("--overwrite", action="store_true", help="replace tables that exist")
    parser.add_argument("--windows", type=_count, metavar="M", help="default: chosen from the data")
    parser.add_argument("--noise", choices=spa.NOISE_SCHEMES, default="auto")
    parser.add_argument("--stride", type=_count, default=1, help="use every so many samples")
    for name, unit in (
        ("spring-constant", "pN/nm"),
        ("temperature", "K"),
        ("speed", "nm/s"),
        ("sample-rate", "Hz"),
        ("sensitivity", "nm/V"),
    ):
        parser.add_argument(f"--{name}", type=float, metavar="NUMBER", help=f"in {unit}")
    parser.add_argument("--columns", type=json.loads, metavar="JSON", help="a column mapping")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number, 1 or more")
    return int(text)


def run(arguments: argparse.Namespace) -> int:
    """Return 1 if any file failed; the others are still analysed."""
    settings = Settings(windows=arguments.windows, noise=arguments.noise, stride=arguments.stride)
    options = {field.name: getattr(arguments, field.name) for field in fields(ReadOptions)}
    taken: set[str] = set()
    failed = False
    try:
        groups = group_files(arguments.files)
        if not groups:
            raise spa.InputError("There are no files there. Check the path.")
        arguments.out.mkdir(parents=True, exist_ok=True)
    except (spa.InputError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    for group in groups:
        try:
            for trace in spa.read(group, **options):
                stem = arguments.out / _unique_stem(trace.name, taken)
                failed |= not _write(make_curve("", trace), settings, stem, arguments.overwrite)
        except FileExistsError as error:
            print(f"{error.filename} exists. Use another --out, or --overwrite.", file=sys.stderr)
            failed = True
        except (spa.InputError, OSError) as error:
            print(error, file=sys.stderr)
            failed = True
    return int(failed)


def analyse_teeth(curve: Curve, settings: Settings) -> Iterator[tuple[int, Analysis]]:
    """Every tooth but those of adhesion, with its number on the page."""
    for number, tooth in enumerate(curve.teeth, start=1):
        if tooth.kind != "adhesion":
            yield number, analyse(curve, Selection(tooth_at=tooth.time_range[0]), settings)


def _write(curve: Curve, settings: Settings, stem: Path, overwrite: bool) -> bool:
    """False if the curve has teeth and none of them could be fitted."""
    print(f"{curve.trace.name} ({curve.trace.source.files[0]}): {curve.summary}")
    for assumed in sorted(curve.trace.source.assumed):
        print(f"  The {assumed.replace('_', ' ')} is assumed, since the file does not state it.")
    written = curve.status == "miss"
    for number, analysis in analyse_teeth(curve, settings):
        if not (result := analysis.result):
            print(f"  tooth {number}: {analysis.problem}")
            continue
        table = result.model.windows.assign(q=result.test.statistic, p_value=result.test.p_value)
        path = stem.with_name(f"{stem.name}_tooth{number}_windows.csv")
        table.to_csv(path, index=False, mode="w" if overwrite else "x")
        print(f"  {path.name}: {result.assessment.verdict}")
        written = True
    return written


def _unique_stem(name: str, taken: set[str]) -> str:
    """A curve's name as a harmless file name, unlike any other of this run in any letter case."""
    stem = base = re.sub(r"[^\w.-]+", "_", name).strip("._-")[-60:] or "curve"
    copies = 1
    while stem.casefold() in taken:
        copies += 1
        stem = f"{base}_{copies}"
    taken.add(stem.casefold())
    return stem
