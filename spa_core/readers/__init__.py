"""Instrument files, MD output and tables, recognised by their content."""

from .core.files import InputFile
from .core.quantities import ROLES, UNITS
from .core.questions import MappingNeeded, MissingValue, Preview, UnknownFormat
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
