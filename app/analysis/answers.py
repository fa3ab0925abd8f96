"""Trying out an answer on one file, and finding the other files that it is meant for."""

from dataclasses import replace
from pathlib import PurePosixPath

import spa_core as spa

from ..project.corrections import question_of
from ..project.project import ReadOptions, Upload
from .library import Entry, Library

NO_ANSWER = ReadOptions()
_NO_SIGNALS = dict.fromkeys(("stage", "extension", "force", "deflection"))


def try_reading(upload: Upload, options: ReadOptions) -> spa.Trace | spa.InputError:
    """The first curve that these options give, or why there is none."""
    try:
        return spa.read(upload.files, **vars(options))[0]
    except spa.InputError as error:
        return error.with_traceback(None)


def column_question(entry: Entry) -> spa.MappingNeeded | None:
    """What the file asks about its columns now, or asked before it was given a mapping."""
    asked: object = entry.error
    if not isinstance(asked, spa.MappingNeeded) and entry.upload.options.columns:
        asked = try_reading(entry.upload, replace(entry.upload.options, columns=None))
    if not isinstance(asked, spa.MappingNeeded) and has_guessed_columns(entry):
        asked = try_reading(entry.upload, replace(entry.upload.options, columns=_NO_SIGNALS))
    return asked if isinstance(asked, spa.MappingNeeded) else None


def has_guessed_columns(entry: Entry) -> bool:
    """A table from tweezers opens without a question, which the user may still want to answer."""
    return any(
        curve.trace.origin == "tweezers" and not curve.trace.source.stated_origin
        for curve in entry.curves[:1]
    )


def shape_of(entry: Entry) -> object:
    """Equal for files that ask the same, or that were given the same answer."""
    upload = entry.upload
    if upload.options == NO_ANSWER:
        return question_of(entry.error, upload.name) or upload.key
    suffix = PurePosixPath(upload.name).suffix.lower().rstrip("0123456789")
    return repr(upload.options), suffix, upload.provenance


def alike(entry: Entry, library: Library) -> list[Entry]:
    """The files that an answer to this one is offered for, itself among them."""
    shape = shape_of(entry)
    found = [other for other in library.entries.values() if shape_of(other) == shape]
    # One curve's unclear sign casts no doubt on the curves that showed theirs.
    if isinstance(entry.error, spa.MappingNeeded) and entry.error.topic != "columns":
        return [other for other in found if other.error]
    return found
