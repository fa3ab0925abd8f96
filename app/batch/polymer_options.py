"""The options of `spa analyze` that choose the polymer model."""

import argparse
import json
from dataclasses import replace
from typing import Any

from spa_core import NUCLEIC_ACID, InputError, Linker, Polymer
from spa_core.curves import CHAIN_MODELS

from ..project.argument_types import positive
from ..project.saved import typed

_NOT_SHARED = (
    "a shared length needs all the accepted curves at once. Fit it on the page's Curve tab and "
    "give the saved settings with --settings, or give its value with --persistence-length"
)


def add_polymer_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the polymer; an option replaces the file's value")
    add = group.add_argument
    add("--chain", choices=CHAIN_MODELS, help="the model; the default is worm-like")
    either = group.add_mutually_exclusive_group().add_argument
    default = (
        f"{Polymer().persistence_length:g}, or {NUCLEIC_ACID.persistence_length:g} in tweezers"
    )
    either("--persistence-length", type=positive, metavar="NM", help=f"the default is {default}")
    either("--kuhn-length", type=positive, metavar="NM", help="twice the persistence length")
    add("--length-fit", type=_fitted, metavar="HOW", help="fixed (the default), or tooth for each")
    add("--stretch-modulus", type=positive, metavar="PN", help="makes the chain extensible")
    add("--linker", action="append", type=_linker, metavar="JSON", help="a chain in series")


def with_polymer_options(polymer: Polymer, arguments: argparse.Namespace) -> Polymer:
    kuhn = arguments.kuhn_length
    options: dict[str, Any] = {
        "model": arguments.chain,
        "persistence_length": kuhn / 2 if kuhn else arguments.persistence_length,
        "fitted": arguments.length_fit,
        "stretch_modulus": arguments.stretch_modulus,
        "series": arguments.linker,
    }
    changes = {name: value for name, value in options.items() if value is not None}
    changed = replace(polymer, persistence_error=0.0, **changes)
    if kuhn and changed.model == "worm-like":
        raise InputError("--kuhn-length is for --chain freely-jointed. Give that too.")
    # A shared length's error belongs to the model with which it was fitted.
    return polymer if changed == replace(polymer, persistence_error=0.0) else changed


def _fitted(text: str) -> bool:
    if text not in ("fixed", "tooth"):
        raise argparse.ArgumentTypeError(_NOT_SHARED if text == "shared" else "give fixed or tooth")
    return text == "tooth"


def _linker(text: str) -> Linker:
    try:
        return typed(Linker, json.loads(text))
    except ValueError as error:
        example = '{"contour_length": 340, "persistence_length": 40}'
        raise argparse.ArgumentTypeError(f"give JSON like {example} ({error})") from error
