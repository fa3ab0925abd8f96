"""The project file: one line that names its format, then a zip of a description and the raw data.

A field added to `Project` needs a default that gives the old behaviour, and nothing else. To rename
or remove one, raise `FORMAT`, add a conversion to `restore`, and keep a sample of the new format
in the tests.
"""

import hashlib
import io
import json
import os
import re
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import spa_core as spa
from spa_core import InputError
from spa_core.readers import (
    MAX_FILE_BYTES,
    MAX_FILES,
    MAX_UNPACKED_BYTES,
    Archive,
    DiskFile,
    File,
    InputFile,
    check_limit,
)

from .project.pooling import Choices
from .project.project import Project, Upload, curve_key, key_of, upload_key
from .project.saved import VERSION, json_bytes, replacing, typed
from .project.settings import within_limits

FORMAT = 3
SUFFIX = ".spalab"
# Without it, the readers would unpack a project like any zip of curves.
_OPENING = b"SPA Lab project, format "
_DESCRIPTION = "project.json"
_MAX_DESCRIPTION_BYTES = 50_000_000


def is_project(file: File) -> bool:
    return file.name.lower().endswith(SUFFIX) or file.head.startswith(_OPENING)


def pack_project(project: Project) -> bytes:
    """The same project always gives the same bytes. What could not be opened again is refused."""
    description, contents = project.to_json()
    text = json_bytes({"saved_by": VERSION, "project": description})
    members = {_DESCRIPTION: text} | {f"data/{key}": data for key, data in contents.items()}
    name = "The project"
    _check_counts(name, description, contents, MAX_UNPACKED_BYTES)
    check_limit(name, len(text), _MAX_DESCRIPTION_BYTES, "bytes of settings and edits")
    check_limit(name, sum(map(len, members.values())), MAX_UNPACKED_BYTES, "bytes of data")
    stream = io.BytesIO()
    stream.write(b"%s%d\n" % (_OPENING, FORMAT))
    with zipfile.ZipFile(stream, "w") as archive:
        for member, data in members.items():
            archive.writestr(zipfile.ZipInfo(member), data, zipfile.ZIP_DEFLATED, compresslevel=1)
    check_limit(name, stream.tell(), MAX_FILE_BYTES, "bytes")
    return stream.getvalue()


def unpack_project(file: InputFile, *, max_unpacked_bytes: int = MAX_UNPACKED_BYTES) -> Project:
    """Raises InputError for a file that is damaged, too large, or from a newer release."""
    opening = re.match(re.escape(_OPENING) + rb"(\d{1,9})\n", file.head)
    if not opening:
        raise _damaged(file, "it does not begin as one")
    check_format(file.name, int(opening[1]))
    archive = Archive(file)
    check_limit(file.name, archive.size, max_unpacked_bytes, "bytes when unpacked")
    if _DESCRIPTION not in archive.members:
        raise _damaged(file, "its description is missing")
    size = archive.members[_DESCRIPTION].file_size
    check_limit(file.name, size, _MAX_DESCRIPTION_BYTES, "bytes of settings and edits")
    contents = _contents(archive)
    saved_by = VERSION
    try:
        saved = json.loads(archive.read(_DESCRIPTION))
        saved_by, description = str(saved["saved_by"]), saved["project"]
        _check_counts(file.name, description, contents, max_unpacked_bytes)
        project = restore(description, contents, int(opening[1]))
        _check_uploads(project)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        if saved_by == VERSION:
            raise _damaged(file, cause) from error
        raise InputError(
            f"{file.name}: SPA Lab {saved_by[:20]} saved this project, and it cannot be read here "
            f"({cause}). Update SPA Lab, or use another copy of the file."
        ) from error
    return project


def save_project(project: Project, path: str | os.PathLike[str]) -> None:
    """An interruption leaves the file at `path` as it was."""
    with replacing(Path(path)) as stream:
        stream.write(pack_project(project))


def open_project(path: str | os.PathLike[str]) -> Project:
    return unpack_project(DiskFile(Path(path).name, Path(path)).load())


def check_format(name: str, saved_format: int) -> None:
    if saved_format > FORMAT:
        raise InputError(
            f"{name}: a newer SPA Lab saved this project, in format {saved_format}; "
            f"SPA Lab {VERSION} reads up to format {FORMAT}. Update SPA Lab."
        )


def restore(
    description: dict[str, Any], contents: Mapping[str, bytes], saved_format: int
) -> Project:
    """What `Project.to_json` described, in this format or an earlier one."""
    if saved_format < 2:
        _upgrade_format_1(description)
    project = Project.from_json(description, contents)
    return _keep_tables_as_they_were(project) if saved_format < 3 else project


def _upgrade_format_1(description: dict[str, Any]) -> None:
    """It had one sentence in place of a provenance, and wider limits on the settings."""
    earlier = "This is the curve as you had it before a project with other corrections was opened."
    description["settings"] = within_limits(description.get("settings", {}))
    for upload in description["uploads"]:
        if (sentence := upload.pop("demo", "")) == earlier:
            upload["provenance"] = {"kind": "earlier"}
        elif sentence:
            upload["provenance"] = {"kind": "demo", "description": sentence}
    _place_choices(description)


def _place_choices(description: dict[str, Any]) -> None:
    """Format 1 had one set of choices for all data. They go to the data set that was selected."""
    old = description.get("pooling", {})
    new = {name: old.pop(name) for name in ("excluded", "labels", "companions") if name in old}
    provenances = {
        key_of(upload["names"], upload["checksums"]): upload.get("provenance")
        for upload in description["uploads"]
    }
    selected = description.get("selection", {}).get("curve") or next(iter(provenances), "")
    provenance = provenances.get(upload_key(selected))
    kin = [curve_key(key, 0) for key, each in provenances.items() if each == provenance]
    for name, usual in (("teeth", "unfolding"), ("mix_protocols", False)):
        if (value := old.pop(name, usual)) != usual:
            new[name] = dict.fromkeys(kin, value)
    # Choosing all teeth also took in every curve that had one.
    if "all" in new.get("teeth", {}).values():
        rules = "demo_rules" if provenance and provenance["kind"] == "demo" else "rules"
        description["screening"] = {rules: {"experiment": "any"}}
    if typed(Choices, old) != Choices():
        new["choices"] = {selected: old | {"follows_curve": True}}
        if "mix_protocols" in new:
            new["mixed_choices"] = new["choices"]
    description["pooling"] = new


def _keep_tables_as_they_were(project: Project) -> Project:
    """Until format 2, a table from tweezers was cut and zeroed as AFM curves are.

    Its curves have other numbers now, so one that the user worked on is still read in the old way.
    """
    worked_on = {upload_key(key) for by_curve in project.by_curve.values() for key in by_curve}
    if project.selection.time_range or project.selection.tooth_at is not None:
        worked_on.add(upload_key(project.selection.curve))

    def kept(upload: Upload) -> Upload:
        if upload.removed or upload.key in worked_on:
            with suppress(InputError):
                if spa.read(upload.files, **vars(upload.options))[0].origin == "tweezers":
                    return replace(upload, options=replace(upload.options, origin="afm"))
        return upload

    return replace(project, uploads=tuple(map(kept, project.uploads)))


def _contents(archive: Archive) -> dict[str, bytes]:
    """By their true checksums, so that altered data shows as missing."""
    found = (archive.read(name) for name in archive.members if name != _DESCRIPTION)
    return {hashlib.sha256(data).hexdigest(): data for data in found}


def _check_counts(
    name: str, description: Mapping[str, Any], contents: Mapping[str, bytes], most_bytes: int
) -> None:
    """Data is stored once, however many files hold it, but each of them is read."""
    checksums = [key for upload in description["uploads"] for key in upload["checksums"]]
    check_limit(name, len(checksums), MAX_FILES, "files")
    size = sum(len(contents[key]) for key in checksums)
    check_limit(name, size, most_bytes, "bytes when unpacked")


def _check_uploads(project: Project) -> None:
    keys = {upload.key for upload in project.uploads if upload.files}
    if len(keys) != len(project.uploads):
        raise ValueError("an entry is empty or repeated")


def _damaged(file: InputFile, cause: str) -> InputError:
    return InputError(
        f"{file.name}: this SPA Lab project is damaged ({cause}). Use another copy of the file."
    )
