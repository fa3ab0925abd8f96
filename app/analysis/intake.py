"""Turning dropped files into the uploads of a project."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from spa_core import InputError
from spa_core.readers import MAX_UNPACKED_BYTES, InputFile, group_files

from ..project.project import Project, Selection, Upload
from .file_order import counting_order
from .library import Entry


@dataclass(frozen=True, kw_only=True)
class Intake:
    uploads: tuple[Upload, ...]
    entries: tuple[Entry, ...] = ()
    """Those of them that have been read already."""
    superseded: frozenset[str] = frozenset()
    """Keys of earlier uploads whose files are now part of `uploads`."""
    selection: Selection | None = None
    """What to open, if not the best of `uploads`."""

    def added_to(self, project: Project) -> Project:
        """The newest come first. Files that are there already keep their options and edits."""
        project = project.without(set(self.superseded))
        present = {upload.key for upload in project.uploads}
        new = {upload.key: upload for upload in self.uploads if upload.key not in present}
        selection = self.selection or project.selection
        return replace(project, uploads=(*new.values(), *project.uploads), selection=selection)


def take_in(
    files: Sequence[InputFile],
    unfinished: Sequence[Upload] = (),
    *,
    max_unpacked_bytes: int = MAX_UNPACKED_BYTES,
) -> Intake:
    """Unpack and group one drop. It may complete `unfinished` uploads, as a pullf does a pullx."""
    names = {file.name for file in files}
    earlier = {
        file: upload.key
        for upload in unfinished
        if names.isdisjoint(file.name for file in upload.files)
        for file in upload.files
    }
    uploads, superseded = [], set()
    for group in group_files([*earlier, *files], max_unpacked_bytes=max_unpacked_bytes):
        members = tuple(InputFile(file.name, file.data) for file in group)
        if not all(member in earlier for member in members):
            uploads.append(Upload.of(members))
            superseded |= {earlier[member] for member in members if member in earlier}
    if not uploads:
        raise InputError("There is no recording among those files. Drop a curve's own file.")
    uploads.sort(key=lambda upload: counting_order(upload.name))
    return Intake(uploads=tuple(uploads), superseded=frozenset(superseded))
