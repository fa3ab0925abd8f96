"""The built-in populations of real MD pulls."""

from dataclasses import replace
from functools import cache
from importlib.resources import files
from io import BytesIO
from zipfile import ZipFile

from spa_core import InputFile

from ..analysis.intake import take_in
from ..analysis.library import Entry, read_upload
from ..project.project import Provenance

DESCRIPTION = (
    "Real MD of deca-alanine (GROMACS): five pulls start from a straight helix and five from a "
    "kinked one."
)


@cache
def two_basins() -> tuple[Entry, ...]:
    return _pulls("two_basins.zip", DESCRIPTION)


@cache
def both_ways() -> tuple[Entry, ...]:
    """`benchmarks/both_ways` makes these pulls, and the umbrella profile that lies beside them."""
    return _pulls(
        "both_ways.zip",
        "Real MD of Na⁺ and Cl⁻ in water (GROMACS): 30 pulls part the ions, and 30 bring them "
        "together.",
    )


def _pulls(name: str, description: str) -> tuple[Entry, ...]:
    archive = (files("spa_lab_assets") / "demos" / name).read_bytes()
    with ZipFile(BytesIO(archive)) as members:
        uploads = take_in([InputFile(n, members.read(n)) for n in members.namelist()]).uploads
    return tuple(
        read_upload(replace(upload, provenance=Provenance("demo", description)), {})
        for upload in uploads
    )
