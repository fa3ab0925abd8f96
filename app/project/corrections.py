"""Which files the constants and columns that were entered on the page are meant for."""

import hashlib
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import spa_core as spa
from spa_core.readers import File, base_name

from .project import OWN, ReadOptions, Upload


@dataclass(frozen=True, kw_only=True)
class Correction:
    """What was entered for one file, which is known again by its contents."""

    name: str
    checksums: tuple[str, ...]
    options: ReadOptions


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What opened a file that could not be read alone. It fits any that asks the same."""

    question: str
    options: ReadOptions


def question_of(error: Exception | None, name: str) -> str:
    """Equal for files that one answer fits; empty for a refusal that is no question."""
    if isinstance(error, spa.MappingNeeded):
        return f"columns {error.shape_key}"
    if isinstance(error, spa.MissingValue):
        return f"{' and '.join(error.names)} for *{_suffix(name)}"
    return ""


def _suffix(name: str) -> str:
    """Nanoscope counts its curves there."""
    return PurePosixPath(name).suffix.lower().rstrip("0123456789")


def corrections_of(uploads: Iterable[Upload]) -> tuple[Correction, ...]:
    return tuple(
        Correction(name=upload.name, checksums=upload.checksums, options=upload.options)
        for upload in _corrected(uploads)
    )


def answers_of(uploads: Iterable[Upload], still_open: Container[str]) -> tuple[Answer, ...]:
    """A question that was answered in two ways, or for only some files, is left open."""
    examples = {(repr(u.options), _suffix(u.name)): u for u in _corrected(uploads)}
    given: dict[str, list[ReadOptions]] = {}
    for upload in examples.values():
        try:
            spa.read(upload.files)
        except spa.InputError as error:
            given.setdefault(question_of(error, upload.name), []).append(upload.options)
    return tuple(
        Answer(question=question, options=first)
        for question, (first, *others) in given.items()
        if question and question not in still_open and all(other == first for other in others)
    )


def _corrected(uploads: Iterable[Upload]) -> list[Upload]:
    return [u for u in uploads if u.options != ReadOptions() and u.provenance == OWN]


class Corrections:
    """Finds the correction that was made for some files."""

    def __init__(self, corrections: Iterable[Correction]) -> None:
        self._by_contents: dict[frozenset[str], list[Correction]] = {}
        for correction in corrections:
            self._by_contents.setdefault(frozenset(correction.checksums), []).append(correction)

    def options_for(self, files: Sequence[File]) -> ReadOptions | None:
        if not self._by_contents:
            return None
        try:
            contents = frozenset(hashlib.sha256(file.data).hexdigest() for file in files)
        except spa.InputError:  # said again when the file is read
            return None
        found = self._by_contents.get(contents, [])
        named = [one for one in found if base_name(one.name) == base_name(files[0].name)]
        return (named or found)[0].options if found else None


def read_answering(
    files: Sequence[File], options: ReadOptions, answers: Sequence[Answer]
) -> tuple[list[spa.Trace], ReadOptions]:
    """The traces, and the options that gave them. An answer never replaces what a file states."""
    try:
        return spa.read(files, **vars(options)), options
    except (spa.MappingNeeded, spa.MissingValue) as error:
        answer = _answer_for(files, error, options, answers)
        if answer is None:
            raise
    options = _filled(options, answer, ["origin"])
    while True:
        try:
            traces = spa.read(files, **vars(options))
            lacking = tuple(traces[0].source.assumed)
            if _filled(options, answer, lacking) == options:
                return traces, options
        except (spa.MappingNeeded, spa.MissingValue) as error:
            lacking = error.names if isinstance(error, spa.MissingValue) else ("columns",)
            if _filled(options, answer, lacking) == options:
                raise
        options = _filled(options, answer, lacking)


def _answer_for(
    files: Sequence[File], error: Exception, options: ReadOptions, answers: Sequence[Answer]
) -> ReadOptions | None:
    """Answers are filed under what a file asks when it is given nothing."""
    if answers and options != ReadOptions():
        try:
            spa.read(files)
        except spa.InputError as first:
            error = first
    question = question_of(error, files[0].name)
    return next((answer.options for answer in answers if answer.question == question), None)


def _filled(options: ReadOptions, answer: ReadOptions, names: Sequence[str]) -> ReadOptions:
    names = [*names, "sample_rate"] if "speed" in names else names
    blank = [name for name in names if name in vars(options) and getattr(options, name) is None]
    return replace(options, **{name: getattr(answer, name) for name in blank})
