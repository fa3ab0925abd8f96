"""Turning dropped files into the uploads of a project."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import spa_core as spa
from spa_core.readers import MAX_UNPACKED_BYTES, InputFile, is_clutter, join_late_parts

from ..project.project import OWN, Project, ReadOptions, Selection, Upload
from .answers import try_reading
from .copies import Originals
from .file_order import counting_order
from .library import Entry


@dataclass(frozen=True, kw_only=True)
class Intake:
    uploads: tuple[Upload, ...]
    entries: tuple[Entry, ...] = ()
    """Those of them that have been read already."""
    successors: Mapping[str, str] = field(default_factory=dict)
    """The keys of earlier uploads that go, each with the one that inherits its edits, or ""."""
    selection: Selection | None = None
    """What to open, if not the best of `uploads`."""
    warnings: tuple[str, ...] = ()

    def added_to(self, project: Project) -> Project:
        """The newest come first. Files that are there already keep their options and edits, and
        get back the curves that were removed from them."""
        project = project.handed_on(self.successors)
        present = {upload.key for upload in project.uploads}
        new = {upload.key: upload for upload in self.uploads if upload.key not in present}
        selection = self.selection or project.selection
        again = {upload.key for upload in self.uploads}
        old = (
            replace(upload, removed=frozenset())
            if upload.removed and upload.key in again
            else upload
            for upload in project.uploads
        )
        return replace(project, uploads=(*new.values(), *old), selection=selection)


def take_in(
    files: Sequence[InputFile],
    present: Sequence[Upload] = (),
    *,
    max_unpacked_bytes: int = MAX_UNPACKED_BYTES,
) -> Intake:
    """Unpack and group one drop. It may complete `present` uploads, as a pullf does a pullx."""
    earlier = [upload for upload in present if upload.provenance == OWN]
    groups = _grouped(files, max_unpacked_bytes)
    joined = join_late_parts([upload.files for upload in earlier], groups)
    successors = {earlier[place].key: "" for place in joined.absorbed}
    uploads: dict[str, Upload] = {}
    originals, copies = Originals(earlier), joined.repeated
    for group in sorted(joined.groups, key=lambda group: counting_order(group.files[0].name)):
        upload, before = Upload.of(group.files), [earlier[place] for place in group.continues]
        if not group.is_simulation and (original := originals.of(upload)):
            # A file's name can settle how it is read, so a new one may mend a refusal.
            if original.key == upload.key or _reads(original) or not _reads(upload):
                upload, copies = original, copies + 1
            else:
                before = [original]
        if before:
            upload = _continuing(upload, before)
        successors |= {old.key: upload.key for old in before if old.key != upload.key}
        uploads[upload.key] = upload
    warnings = list(joined.warnings)
    if copies:
        warnings.append(
            f"Of the files and runs, {copies:,} came a second time. Each is listed once."
        )
    kept = tuple(upload for key, upload in uploads.items() if key not in successors)
    return Intake(uploads=kept, successors=successors, warnings=tuple(warnings))


def _grouped(files: Sequence[InputFile], max_unpacked_bytes: int) -> list[tuple[InputFile, ...]]:
    """A browser sends all of a folder. Only the folder itself, or a lone file, was chosen."""
    if len(files) > 1 or any("/" in file.name for file in files):
        paths = ((file, file.name.split("/")) for file in files)
        files = [file for file, parts in paths if not any(map(is_clutter, parts[1:] or parts))]
    groups = [
        tuple(InputFile(file.name, file.data) for file in group)
        for group in spa.group_files(files, max_unpacked_bytes=max_unpacked_bytes)
    ]
    if not groups:
        raise spa.InputError("There is no recording among those files. Drop a curve's own file.")
    return sorted(groups, key=lambda group: counting_order(group[0].name))


def _continuing(upload: Upload, before: Sequence[Upload]) -> Upload:
    """With the user's answers, unless a file that has come since contradicts them."""
    if upload.key != before[0].key:
        upload = replace(upload, removed=before[0].removed)
    for old in before:
        if old.options != ReadOptions() and _reads(
            answered := replace(upload, options=old.options)
        ):
            return answered
    return upload


def _reads(upload: Upload) -> bool:
    return isinstance(try_reading(upload, upload.options), spa.Trace)
