"""The settings file, which carries the page's settings to `spa analyze`."""

import json
from dataclasses import asdict, dataclass, field

from spa_core import InputError
from spa_core.checks.q_test import MOST_LAG
from spa_core.readers import InputFile
from spa_core.readers.core.files import File, decode
from spa_core.work.simulate import MOST_PATHS

from ..project.corrections import Answer, Correction, answers_of, corrections_of, question_of
from ..project.project import Project, ReadOptions, Settings
from ..project.saved import VERSION, json_bytes, typed
from .library import Library

FORMAT = 2
MOST_SEED = 2**31
_MARK = "spa_lab_settings"
_LIMITS = {
    "windows": (1, 10**6),
    "stride": (1, 10**6),
    "lag": (1, MOST_LAG),
    "paths": (2, MOST_PATHS),
    "seed": (0, MOST_SEED),
}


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
        if saved.pop(_MARK) > FORMAT:
            raise ValueError(f"a SPA Lab newer than {VERSION} saved it")
        recipe = typed(Recipe, saved)
        check_settings(recipe.settings)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file.name}: these settings cannot be used ({error}). "
            "Correct the file, or save it again from the Export tab."
        ) from error
    return recipe


def check_settings(settings: Settings) -> None:
    """Raises ValueError for a setting that no curve could be analysed with."""
    for name, (least, most) in _LIMITS.items():
        value = getattr(settings, name)
        if value is not None and not least <= value <= most:
            raise ValueError(f"{name} must be from {least} to {most:,}")
    if not 0 < settings.alpha < 1:
        raise ValueError("alpha must be between 0 and 1")
