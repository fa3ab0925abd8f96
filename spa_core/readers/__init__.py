"""Instrument files, MD output and tables, recognised by their content."""

from ..trace import check_temperature
from .core.archives import Archive, is_clutter
from .core.files import DiskFile, File, InputFile, base_name, decode
from .core.limits import MAX_FILE_BYTES, MAX_FILES, MAX_UNPACKED_BYTES, check_limit
from .core.quantities import ROLES, UNITS
from .core.questions import MappingNeeded, MissingValue, PartMissing, Preview, UnknownFormat
from .core.raw_pull import Constants
from .grouping import needs_others, recorded_files
from .late_parts import join_late_parts
from .reading import group_files, read

__all__ = [
    "MAX_FILES",
    "MAX_FILE_BYTES",
    "MAX_UNPACKED_BYTES",
    "ROLES",
    "UNITS",
    "Archive",
    "Constants",
    "DiskFile",
    "File",
    "InputFile",
    "MappingNeeded",
    "MissingValue",
    "PartMissing",
    "Preview",
    "UnknownFormat",
    "base_name",
    "check_limit",
    "check_temperature",
    "decode",
    "group_files",
    "is_clutter",
    "join_late_parts",
    "needs_others",
    "read",
    "recorded_files",
]
