"""The settings file, which carries the page's settings to `spa analyze`."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace

from spa_core import NUCLEIC_ACID, InputError, Polymer, ScreeningRules
from spa_core.readers import File, InputFile, decode

from ..project.corrections import Answer, Correction, answers_of, corrections_of, question_of
from ..project.project import OWN, Project, ReadOptions, Settings, curve_key, upload_key
from ..project.saved import VERSION, json_bytes, typed
from ..project.settings import within_limits
from .library import Library

FORMAT = 3
_MARK = "spa_lab_settings"


@dataclass(frozen=True, kw_only=True)
class Decision:
    """The user's word on one curve, whose file is known again by its contents."""

    name: str
    checksums: tuple[str, ...]
    index: int
    """Which curve of that file, counted from 0 as `spa_core.read` gives them."""
    accepted: bool


@dataclass(frozen=True, kw_only=True)
class Recipe:
    settings: Settings = field(default_factory=Settings)
    polymer: Polymer = field(default_factory=Polymer)
    tweezers_polymer: Polymer = NUCLEIC_ACID
    read: ReadOptions = field(default_factory=ReadOptions)
    """For every file: from the command line, or from a settings file of format 1."""
    corrections: tuple[Correction, ...] = ()
    answers: tuple[Answer, ...] = ()
    screening: ScreeningRules = field(default_factory=ScreeningRules)
    """The user's own rules. The rest are proposed from whichever curves are screened."""
    decisions: tuple[Decision, ...] = ()

    @classmethod
    def of(cls, project: Project, library: Library) -> "Recipe":
        still_open = {question_of(e.error, e.upload.name) for e in library.entries.values()}
        return cls(
            settings=project.settings,
            polymer=project.polymer,
            tweezers_polymer=project.tweezers_polymer,
            corrections=corrections_of(project.uploads),
            answers=answers_of(project.uploads, still_open),
            screening=project.screening.rules,
            decisions=_decisions_of(project),
        )

    def screened_as(self, projects: Collection[Project]) -> "Recipe":
        """With the rules and the decisions of these projects."""
        rules = {project.screening.rules for project in projects}
        if len(rules) > 1:
            raise InputError("These projects differ in their screening rules. Give --settings.")
        decisions = tuple(each for project in projects for each in _decisions_of(project))
        return replace(self, screening=next(iter(rules), self.screening), decisions=decisions)

    def decisions_by_contents(self) -> dict[frozenset[str], dict[int, bool]]:
        """By the checksums of a curve's files, and then by its index among their curves."""
        found: dict[frozenset[str], dict[int, bool]] = {}
        for each in self.decisions:
            found.setdefault(frozenset(each.checksums), {})[each.index] = each.accepted
        return found

    def applied_to(self, project: Project) -> Project:
        """With these settings and rules, and the decisions on curves that the project holds."""
        saved = self.decisions_by_contents()
        decisions = dict(project.screening.decisions) | {
            curve_key(upload.key, index): accepted
            for upload in project.uploads
            for index, accepted in saved.get(frozenset(upload.checksums), {}).items()
        }
        screening = replace(project.screening, rules=self.screening, decisions=decisions)
        return replace(
            project,
            settings=self.settings,
            polymer=self.polymer,
            tweezers_polymer=self.tweezers_polymer,
            screening=screening,
        )


def _decisions_of(project: Project) -> tuple[Decision, ...]:
    own = {upload.key: upload for upload in project.uploads if upload.provenance == OWN}
    return tuple(
        Decision(
            name=upload.name,
            checksums=upload.checksums,
            index=int(key.partition("/")[2]),
            accepted=accepted,
        )
        for key, accepted in project.screening.decisions.items()
        if (upload := own.get(upload_key(key)))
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
