"""The options of `spa analyze`."""

import argparse
import json
from pathlib import Path
from typing import Any

from spa_core import ORIGINS
from spa_core.curves import EXPERIMENTS
from spa_core.energy import METHODS
from spa_core.kinetics import MODELS

from ..project.argument_types import positive
from ..project.pooling import RateChoices
from ..project.settings import SETTINGS
from .polymer_options import add_polymer_arguments
from .worker import EXTRAS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Fit every tooth, and write its window table, a summary and a report, in pN, nm and s. "
        "After an interruption, the same command goes on where it stopped."
    )
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="file, folder, zip or project")
    add("--out", required=True, type=Path, metavar="DIR", help="folder for the results")
    add("--overwrite", action="store_true", help="replace other results there")
    add("--jobs", type=_count, metavar="N", help="processes to use; default: one for each core")
    add(
        "--also",
        action="extend",
        type=_extras,
        default=[],
        metavar="NAMES",
        help=f"more files for each tooth: {', '.join(EXTRAS)}",
    )
    add("--xlsx", action="store_true", help="also write the summary as a workbook")

    add = parser.add_argument_group("settings; an option replaces the file's value").add_argument
    add("--settings", type=Path, metavar="FILE", help="as saved from the Export tab")
    for name, setting in SETTINGS.items():
        default = "auto" if setting.default is None else setting.default
        text = f"{setting.help} Give {setting.allowed}; the default is {default}."
        add(f"--{name}", metavar="VALUE", help=text)

    add_polymer_arguments(parser)

    add = parser.add_argument_group(
        "pooled results; changing these fits no tooth again"
    ).add_argument
    add("--experiment", choices=EXPERIMENTS, help="what to screen for; default: told by the curves")
    add("--estimator", choices=METHODS, default="auto", help="of MD pulls' free energy")
    add("--rate-model", choices=MODELS, default=RateChoices.model, help="default: %(default)s")
    add(
        "--calibration-error",
        type=float,
        default=RateChoices.calibration_error,
        metavar="SHARE",
        help="relative error of each cantilever's forces; default: %(default)s",
    )

    add = parser.add_argument_group("what the files lack, or have wrong").add_argument
    for name, unit in (
        ("spring-constant", "pN/nm"),
        ("temperature", "K"),
        ("speed", "nm/s"),
        ("sample-rate", "Hz"),
        ("sensitivity", "nm/V"),
    ):
        add(
            f"--{name}",
            type=float if name == "speed" else positive,
            metavar="NUMBER",
            help=f"in {unit}",
        )
    add("--origin", choices=ORIGINS, help="what made a table; default: told by its time step")
    add("--columns", type=_mapping, metavar="JSON", help="a column mapping")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number, 1 or more")
    return int(text)


def _extras(text: str) -> list[str]:
    if not set(names := text.split(",")) <= set(EXTRAS):
        raise argparse.ArgumentTypeError(f"choose from {', '.join(EXTRAS)}, joined by commas")
    return names


def _mapping(text: str) -> dict[str, Any]:
    try:
        if isinstance(mapping := json.loads(text), dict):
            return mapping
    except ValueError:
        pass
    raise argparse.ArgumentTypeError('give JSON like {"force": {"column": 2, "unit": "nN"}}')
