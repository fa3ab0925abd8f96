"""The chosen polymer in words, and as it is written into tables."""

import json
from dataclasses import asdict

import spa_core as spa
from spa_core.display import Unit

from ..project.saved import typed

_SOURCES = {
    ("worm-like", False): "Marko and Siggia, 1995",
    ("worm-like", True): "Wang and colleagues, 1997",
    ("freely-jointed", False): "the Langevin function",
    ("freely-jointed", True): "Smith, Cui and Bustamante, 1996",
}


def stiffness_length(chain: spa.Polymer | spa.Linker) -> tuple[str, float]:
    """The name of the length by which this model is known, and its size in persistence lengths."""
    return ("persistence length", 1.0) if chain.model == "worm-like" else ("Kuhn length", 2.0)


def held_length(polymer: spa.Polymer) -> str:
    """Such as "0.4 nm" or "0.353 ± 0.020 nm"."""
    factor = stiffness_length(polymer)[1]
    length, error = factor * polymer.persistence_length, factor * polymer.persistence_error
    return spa.Estimate(length, error=error).text(Unit("nm")) if error else f"{length:g} nm"


def polymer_methods(polymer: spa.Polymer) -> str:
    name = stiffness_length(polymer)[0]
    if polymer.fitted:
        length = f"a {name} fitted to each tooth"
    elif polymer.persistence_error:
        length = f"one {name}, fitted jointly to many teeth, of {held_length(polymer)} (s.e.)"
    else:
        length = f"a {name} of {held_length(polymer)}"
    source = _SOURCES[polymer.model, polymer.stretch_modulus is not None]
    sentences = [
        f"Contour lengths come from {polymer.name}s ({source}) with {length}{_modulus(polymer)}.",
        *map(_linker, polymer.series),
        "Where no chain described a whole tooth, it was fitted from a fall of force within the "
        "tooth, if there was one.",
    ]
    return " ".join(sentences)


def released_chain(polymer: spa.Polymer) -> str:
    """What a rip releases in optical tweezers."""
    usual = ", as for single-stranded DNA or RNA" * (polymer == spa.NUCLEIC_ACID)
    length = f"{stiffness_length(polymer)[0]} of {held_length(polymer)}"
    article = "an" if polymer.stretch_modulus else "a"
    return f"{article} {polymer.name} with a {length}{_modulus(polymer)}{usual}"


def _linker(linker: spa.Linker) -> str:
    name, factor = stiffness_length(linker)
    return (
        f"In series, and not counted in those lengths, was a fixed {linker.name} of "
        f"{linker.contour_length:g} nm with a {name} of {factor * linker.persistence_length:g} nm"
        f"{_modulus(linker)}."
    )


def _modulus(chain: spa.Polymer | spa.Linker) -> str:
    return (
        f" and a stretch modulus of {chain.stretch_modulus:g} pN" if chain.stretch_modulus else ""
    )


def polymer_cell(polymer: spa.Polymer) -> str:
    """JSON; empty for the default."""
    return "" if polymer == spa.Polymer() else json.dumps(asdict(polymer))


def polymer_of_cell(cell: str) -> spa.Polymer:
    return typed(spa.Polymer, json.loads(cell or "{}"))
