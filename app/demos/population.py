"""The built-in population: one peptide, pulled from two different starts."""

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
    archive = (files("spa_lab_assets") / "demos" / "two_basins.zip").read_bytes()
    with ZipFile(BytesIO(archive)) as members:
        uploads = take_in([InputFile(n, members.read(n)) for n in members.namelist()]).uploads
    return tuple(
        read_upload(replace(upload, provenance=Provenance("demo", DESCRIPTION)), {})
        for upload in uploads
    )
