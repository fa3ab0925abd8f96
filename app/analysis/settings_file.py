"""The settings file, which carries the page's settings to `spa analyze`."""

import json
from dataclasses import asdict, dataclass, field

from spa_core import InputError
from spa_core.readers import File, InputFile, decode

from ..project.corrections import Answer, Correction, answers_of, corrections_of, question_of
from ..project.project import Project, ReadOptions, Settings
from ..project.saved import VERSION, json_bytes, typed
from ..project.settings import within_limits
from .library import Library

FORMAT = 3
_MARK = "spa_lab_settings"


@dataclass(frozen=True, kw_only=True)
class Recipe:
    settings: Settings = field(default_factory=Settings)
    read: ReadOptions = field(default_factory=ReadOptions)
    """For every file: from the command line, or from a settings file of format 1."""
    corrections: tuple[Correction, ...] = ()
    answers: tuple[Answer, ...] = ()

    @classmethod
    def of(cls, project: Project, library: Library) -> "Recipe":
        still_open = {question_of(e.error, e.upload.name) for e in library.entries.values()}
        return cls(
            settings=project.settings,
            corrections=corrections_of(project.uploads),
            answers=answers_of(project.uploads, still_open),
        )


def is_settings(file: File) -> bool:
    return file.name.lower().endswith(".json") and _MARK in decode(file.head)


def pack_settings(recipe: Recipe) -> bytes:
    return json_bytes({_MARK: FORMAT, **asdict(recipe)})


def unpack_settings(file: InputFile) -> Recipe:
    try:
        saved = json.loads(decode(file.data))
        if not (isinstance(saved, dict) and isinstance(saved.get(_MARK), int)):
            raise ValueError(f"it has no “{_MARK}” entry")
        if (saved_format := saved.pop(_MARK)) > FORMAT:
            raise ValueError(f"a SPA Lab newer than {VERSION} saved it")
        if saved_format < 3:
            saved["settings"] = within_limits(saved.get("settings", {}))
        recipe = typed(Recipe, saved)
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{file.name}: these settings cannot be used ({error}). "
            "Correct the file, or save it again from the Export tab."
        ) from error
    return recipe
