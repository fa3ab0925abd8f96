"""Instrument files, MD output and tables, recognised by their content."""

from .files import InputFile
from .questions import MappingNeeded, MissingValue, Preview, UnknownFormat
from .reading import group_files, read
from .tables.quantities import ROLES, UNITS

__all__ = [
    "ROLES",
    "UNITS",
    "InputFile",
    "MappingNeeded",
    "MissingValue",
    "Preview",
    "UnknownFormat",
    "group_files",
    "read",
]
