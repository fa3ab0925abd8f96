"""From the command's arguments to jobs. Files on disk are not loaded here."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import count, islice
from pathlib import Path, PurePosixPath
from typing import Any

from spa_core import CurveEdits, InputError, group_files
from spa_core.readers import (
    MAX_FILES,
    MAX_UNPACKED_BYTES,
    DiskFile,
    File,
    base_name,
    check_limit,
    is_clutter,
    needs_others,
)

from ..analysis.settings_file import Recipe, is_settings
from ..content.fit_results import given
from ..project.corrections import Answer, Corrections
from ..project.project import OWN, Project, Provenance, ReadOptions, Selection, upload_key
from ..project.safe_text import printable
from ..project.saved import json_bytes
from ..project_file import is_project, unpack_project
from .journal import JOURNAL
from .listing import MOST_FILES, Listing, in_blocks


def described(options: ReadOptions | Answer) -> dict[str, Any]:
    """Without an unset origin, so that results from before that option are still recognised."""
    return asdict(
        options, dict_factory=lambda items: {k: v for k, v in items if v or k != "origin"}
    )


@dataclass(frozen=True, kw_only=True, slots=True)
class Job:
    """Files that are read together."""

    files: tuple[File, ...]
    key: str
    """Names the job from one run to the next."""
    paths: tuple[Path, ...]
    """Where the files lie on disk, or the zip or project that holds them."""
    options: ReadOptions = field(default_factory=ReadOptions)
    edits: Mapping[int, CurveEdits] = field(default_factory=dict)
    """By the index of the curve."""
    ranges: Mapping[int, tuple[float, float]] = field(default_factory=dict)
    """Fitted as well as the teeth."""
    removed: frozenset[int] = frozenset()
    """The indices of the curves that a project leaves out."""
    provenance: Provenance = OWN
    fitted: bool = True
    """If not, it only helps to measure the instrument."""
    corrected: bool = False
    """A settings file holds options for these very files."""
    answers: tuple[Answer, ...] = ()
    """Used if the files cannot be read without."""
    edited_under: ReadOptions | None = None
    """The options with which `edits` were made, if they differ."""
    prepared: bytes = field(default=b"", repr=False)
    """The curves as this run's first pass read them, if they were kept."""

    def fingerprint(self) -> str:
        """Changes with anything of the job's own that the numbers depend on; not its folder."""
        contents = [(base_name(f.name), hashlib.sha256(f.data).hexdigest()) for f in self.files]
        edits = {index: asdict(edits) for index, edits in self.edits.items()}
        everything: list[Any] = [contents, described(self.options), edits, self.ranges]
        everything += [described(extra) for extra in (*self.answers, self.edited_under) if extra]
        everything += [self.provenance.note, self.fitted] if self.provenance != OWN else []
        everything += [self.removed] if self.removed else []
        return hashlib.sha256(json_bytes(everything)).hexdigest()


@dataclass(frozen=True, kw_only=True)
class Inputs:
    places: list[Path]
    """As the command named them."""
    files: Listing[DiskFile]
    projects: dict[DiskFile, Project]
    passed_over: list[str]
    """A sentence on each thing in a folder that is not read."""

    def jobs(self, recipe: Recipe, overrides: Mapping[str, Any]) -> Listing[Job]:
        """`recipe` is for plain files. A project has its own, which only `overrides` replace."""
        corrections, jobs, total = Corrections(recipe.corrections), Listing[Job](), len(self.files)
        held = 0
        for block in in_blocks(self.files, total):
            paths = {file.name: file.path for file in block}
            for group in group_files(block):
                if total > len(block) and (needy := next(filter(needs_others, group), None)):
                    raise InputError(
                        f"{needy.name} belongs to a simulation, whose files can be matched only "
                        f"among {MAX_FILES:,} at once. Name its folder in a run of its own."
                    )
                held += sum(len(file.data) for file in group if not isinstance(file, DiskFile))
                check_limit(group[0].name, held, MAX_UNPACKED_BYTES, "unpacked bytes in all")
                own = corrections.options_for(group)
                job = Job(
                    files=tuple(group),
                    key=printable(group[0].name),
                    paths=tuple(dict.fromkeys(_path_of(file, paths) for file in group)),
                    options=replace(own, **given(recipe.read)) if own else recipe.read,
                    corrected=bool(own),
                    answers=() if own else recipe.answers,
                )
                add_job(jobs, job)
        for file, project in self.projects.items():
            for job in _project_jobs(file.name, file.path, project, overrides):
                add_job(jobs, job)
        if not len(jobs):
            raise InputError("There are no recordings there. Check the path.")
        return jobs


def add_job(jobs: Listing[Job], job: Job) -> None:
    """Under a key that no other has."""
    keys = (job.key + f" ({number})" * (number > 1) for number in count(1))
    job = replace(job, key=next(key for key in keys if key not in jobs))
    jobs.put(job.key, job, large=not all(isinstance(file, DiskFile) for file in job.files))


def _path_of(file: File, paths: Mapping[str, Path]) -> Path:
    """A zip's members are named as if it were a folder."""
    if isinstance(file, DiskFile):
        return file.path
    names = (file.name, *map(str, PurePosixPath(file.name).parents))
    return next(paths[name] for name in names if name in paths)


def find_inputs(paths: Sequence[Path], out: Path) -> Inputs:
    """Files are named from the folder that all `paths` share, so results hold no machine's path."""
    places = list(dict.fromkeys(Path(os.path.abspath(path)) for path in paths))
    if (out / JOURNAL).exists():  # the shell's * takes in the results on the second run
        places = [place for place in places if place.resolve() != out.resolve()] or places
    if any(place.resolve() == out.resolve() for place in places):
        raise InputError(f"{out} is both read and written. Give --out a folder of its own.")
    try:
        base = Path(os.path.commonpath([place.parent for place in places]))
    except ValueError:  # on different drives
        base = None
    passed_over: list[str] = []
    # Counted first, so that too many are refused before any is opened.
    seen: set[Path] = set()
    found = (path for place in places for path in _walk(place, out, [], seen))
    if next(islice(found, MOST_FILES, None), None):
        raise InputError(f"A run takes up to {MOST_FILES:,} files. Analyse them in parts.")
    files, projects = Listing[DiskFile](), {}
    seen.clear()
    for place in places:
        for path in _walk(place, out, passed_over, seen):
            file = DiskFile((path.relative_to(base) if base else path).as_posix(), path)
            kind = _kind(file)
            if kind == "data":
                files.put(file.name, file, path)
            elif path != place:
                passed_over.append(
                    f"{file.name} is passed over: a {kind} file counts only if named."
                )
            elif kind == "project":
                projects[file] = unpack_project(file.load())
            else:
                raise InputError(f"{file.name} is a settings file. Give it after --settings.")
    return Inputs(places=places, files=files, projects=projects, passed_over=passed_over)


def _walk(folder: Path, out: Path, passed_over: list[str], seen: set[Path]) -> Iterator[Path]:
    """Results, of this run or an earlier one, are no input. What cannot be listed fails later."""
    try:
        entries = os.scandir(folder)
    except OSError:
        yield folder
        return
    with entries:
        place, folders = folder.resolve(), []
        if os.path.exists(folder / JOURNAL):
            if place != out.resolve():
                passed_over.append(f"{folder} is passed over: it holds the results of another run.")
            return
        if place == out.resolve() and next(entries, None):
            raise InputError(f"{out} is among the input, and not empty. Give --out a new folder.")
        if place in seen:
            return
        seen.add(place)
        for entry in (entry for entry in entries if not is_clutter(entry.name)):
            if os.path.isdir(entry):
                folders.append(entry.name)
            else:
                yield folder / entry.name
    for name in sorted(folders):
        yield from _walk(folder / name, out, passed_over, seen)


def _kind(file: DiskFile) -> str:
    try:
        return "project" if is_project(file) else "settings" if is_settings(file) else "data"
    except InputError:  # said again when the file is read
        return "data"


def _project_jobs(
    name: str, path: Path, saved: Project, overrides: Mapping[str, Any]
) -> Iterator[Job]:
    """The built-in demos count only if one was on screen, or there is nothing else."""
    earlier = {upload.key: upload.options for upload in saved.uploads}
    project = saved.with_options({key: replace(old, **overrides) for key, old in earlier.items()})
    selected = upload_key(project.selection.curve)
    only_demos = all(upload.provenance != OWN for upload in project.uploads)
    edits: dict[str, dict[int, CurveEdits]] = {}
    for key, changes in project.edits.items():
        if (index := _curve_index(key)) is not None:
            edits.setdefault(upload_key(key), {})[index] = changes
    shown = {upload.provenance for upload in project.uploads if upload.key == selected}
    for upload in project.uploads:
        fitted = only_demos or upload.provenance == OWN or upload.key == selected
        if fitted or upload.provenance in shown:
            changed = upload.key in edits and upload.options != earlier[upload.key]
            yield Job(
                files=upload.files,
                key=printable(f"{name}/{upload.name}"),
                paths=(path,),
                options=upload.options,
                edits=edits.get(upload.key, {}),
                ranges=_chosen_range(project.selection) if upload.key == selected else {},
                removed=upload.removed,
                provenance=upload.provenance,
                fitted=fitted,
                edited_under=earlier[upload.key] if changed else None,
            )


def _chosen_range(selection: Selection) -> dict[int, tuple[float, float]]:
    index = _curve_index(selection.curve)
    return {index: selection.time_range} if index is not None and selection.time_range else {}


def _curve_index(key: str) -> int | None:
    index = key.partition("/")[2]
    return int(index) if index.isdecimal() else None
