"""Instrument files, MD output and tables, recognised by their content."""

from .files import InputFile
from .quantities import ROLES, UNITS
from .questions import MappingNeeded, MissingValue, Preview, UnknownFormat
from .reading import group_files, read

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
