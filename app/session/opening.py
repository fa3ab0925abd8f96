"""Opening a project or a settings file on a page that already holds work."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from spa_core.readers import MAX_UNPACKED_BYTES, InputFile

from ..analysis.copies import Originals, with_copies_marked
from ..analysis.intake import Intake, take_in
from ..analysis.settings_file import Recipe, is_settings, unpack_settings
from ..project.project import EARLIER, OWN, Project, ReadOptions, Upload, upload_key
from ..project_file import is_project, unpack_project


def sorted_drop(
    files: Sequence[InputFile],
) -> Iterator[tuple[Sequence[InputFile], Callable[..., Intake]]]:
    """The parts of one drop, each with what takes it in. A damaged one stops no other."""
    recordings, saved = [], []
    for file in files:
        opener = _project if is_project(file) else _settings if is_settings(file) else None
        if opener is None:
            recordings.append(file)
        # One that merely lies in a dropped folder of curves is not what the user is after.
        elif "/" not in file.name or len(files) == 1:
            saved.append(([file], opener))
    if recordings or not saved:
        yield recordings, take_in
    yield from saved


@dataclass(frozen=True, kw_only=True)
class _OpenedProject(Intake):
    saved: Project

    def added_to(self, project: Project) -> Project:
        return merged(project, self.saved)


class _Restored(_OpenedProject):
    def added_to(self, project: Project) -> Project:
        return merged(project, self.saved) if project.holds_work else self.saved


def restored(saved: Project) -> Intake:
    """It takes the place of the untouched demos that a page opens on."""
    return _Restored(uploads=saved.uploads, selection=saved.selection, saved=saved)


@dataclass(frozen=True, kw_only=True)
class _OpenedSettings(Intake):
    recipe: Recipe

    def added_to(self, project: Project) -> Project:
        return self.recipe.applied_to(project)


def _project(
    files: Sequence[InputFile], present: object, *, max_unpacked_bytes: int = MAX_UNPACKED_BYTES
) -> Intake:
    saved = unpack_project(files[0], max_unpacked_bytes=max_unpacked_bytes)
    saved = replace(saved, uploads=with_copies_marked(saved.uploads))
    return _OpenedProject(uploads=saved.uploads, selection=saved.selection, saved=saved)


def _settings(files: Sequence[InputFile], present: object, **limits: int) -> Intake:
    return _OpenedSettings(uploads=(), recipe=unpack_settings(files[0]))


def merged(present: Project, saved: Project) -> Project:
    """`saved`, followed by whatever else `present` holds.

    Where both hold a file and the user has corrected it differently, theirs stays as a copy. Like
    a demo, that copy is never pooled with other data.
    """
    theirs = {upload.key: upload for upload in saved.uploads}
    originals = Originals(upload for upload in saved.uploads if upload.provenance == OWN)
    own_work, saved_work = _work_by_upload(present), _work_by_upload(saved)
    taken = theirs.keys() | {upload.key for upload in present.uploads}
    kept: dict[str, Upload] = {}
    for upload in present.uploads:
        own = upload.options, own_work.get(upload.key)
        twin = theirs.get(upload.key) or (upload.provenance == OWN and originals.find(upload))
        if not twin:
            kept[upload.key] = upload
        elif not set(upload.checksums) <= set(twin.checksums) or own not in (
            (ReadOptions(), None),
            (twin.options, saved_work.get(twin.key)),
        ):
            kept[upload.key] = _copy(upload, taken)

    def joined(own: Mapping[str, Any], other: Mapping[str, Any]) -> dict[str, Any]:
        return {
            kept[old].key + key.removeprefix(old): value
            for key, value in own.items()
            if (old := upload_key(key)) in kept
        } | dict(other)

    own_choices, saved_choices = present.by_curve, saved.by_curve
    choices: dict[str, Any] = {n: joined(own_choices[n], saved_choices[n]) for n in own_choices}
    return replace(saved.with_by_curve(choices), uploads=(*saved.uploads, *kept.values()))


def _work_by_upload(project: Project) -> dict[str, dict[tuple[str, str], Any]]:
    work: dict[str, dict[tuple[str, str], Any]] = {}
    for name, by_curve in project.by_curve.items():
        for key, value in by_curve.items():
            work.setdefault(upload_key(key), {})[name, key.partition("/")[2]] = value
    return work


def _copy(upload: Upload, taken: set[str]) -> Upload:
    while upload.key in taken:
        parts = (file.name.rpartition("/") for file in upload.files)
        names = (f"{folder}{slash}earlier {base}" for folder, slash, base in parts)
        files = tuple(map(InputFile, names, (file.data for file in upload.files)))
        upload = replace(upload, files=files, provenance=EARLIER)
    return upload
