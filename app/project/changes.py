"""Naming what the user did between two projects."""

from dataclasses import dataclass, replace

from spa_core.display import count

from .project import Project, Upload
from .settings import DISPLAY, SETTINGS


@dataclass(frozen=True)
class Change:
    word: str
    """Short enough for a button."""
    text: str
    """It completes “Undo …”."""
    is_choice: bool = False
    """Of a setting or another choice that leaves the curves as they are."""


def change_between(before: Project, after: Project) -> Change | None:
    """None if at most the selection and the order of the list differ."""
    if before.uploads != after.uploads and _by_key(before) != _by_key(after):
        return _of_uploads(_by_key(before), _by_key(after))
    if replace(before, uploads=after.uploads, selection=after.selection) == after:
        return None
    if before.edits != after.edits:
        if _teeth(before) != _teeth(after):
            return Change("teeth", "the change to the teeth")
        return Change("zero", "the change to the baseline or contact point")
    if (before.polymer, before.tweezers_polymer) != (after.polymer, after.tweezers_polymer):
        return Change("polymer", "the change to the polymer model", is_choice=True)
    old, new = (vars(project.settings) | vars(project.display) for project in (before, after))
    if labels := [s.label for name, s in (SETTINGS | DISPLAY).items() if old[name] != new[name]]:
        return Change("setting", f"the change to {', '.join(labels)}", is_choice=True)
    if before.screening.decisions != after.screening.decisions:
        return Change("decision", "the decision on a curve", is_choice=True)
    if before.screening != after.screening:
        return Change("rule", "the change to the screening rules", is_choice=True)
    return Change("pooling", "the choice in the Population tab", is_choice=True)


def _by_key(project: Project) -> dict[str, Upload]:
    return {upload.key: upload for upload in project.uploads}


def _of_uploads(old: dict[str, Upload], new: dict[str, Upload]) -> Change:
    both = [(upload, new[key]) for key, upload in old.items() if key in new]
    added = [upload for key, upload in new.items() if key not in old]
    if added := added + [now for was, now in both if was.removed - now.removed]:
        return Change("opening", f"opening {files_named(added)}")
    gone = [upload for key, upload in old.items() if key not in new]
    thinned = [now for was, now in both if now.removed - was.removed]
    if gone or thinned:
        curves = sum(len(now.removed - was.removed) for was, now in both)
        parts = [files_named(gone)] if gone else []
        parts += [f"{count(curves, 'curve')} of {files_named(thinned)}"] if thinned else []
        return Change("removal", f"removing {' and '.join(parts)}")
    if corrected := [now for was, now in both if was.options != now.options]:
        return Change("constants", f"the new constants or columns of {files_named(corrected)}")
    return Change("opening", "opening the project")


def files_named(uploads: list[Upload]) -> str:
    first, *others = uploads
    return f"{first.name} and {count(len(others), 'other file')}" if others else first.name


def _teeth(project: Project) -> dict[str, object]:
    return {k: (e.added, e.removed) for k, e in project.edits.items() if e.added or e.removed}
