"""The two ways in: `read`, and `group_files` for taking one run at a time."""

import hashlib
import io
import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from ..errors import InputError, require_number
from ..trace import Origin, Source, Trace
from .core.archives import Expansion
from .core.build import build_trace
from .core.files import File, InputFile, Location, stem
from .core.limits import MAX_UNPACKED_BYTES
from .core.questions import InputAlone, UnknownFormat
from .core.raw_pull import Constants, Format, Options, RawPull, Settings
from .core.salvage import sound_traces
from .grouping import Run, find_runs
from .registry import identify
from .tables.choices import spelled_out

_WORTH_A_THREAD = 1_000_000  # bytes


def read(
    path: Location | Iterable[Location],
    *,
    spring_constant: float | None = None,
    temperature: float | None = None,
    speed: float | None = None,
    sample_rate: float | None = None,
    sensitivity: float | None = None,
    origin: Origin | None = None,
    columns: Mapping[str, Any] | Sequence[str | None] | None = None,
) -> list[Trace]:
    """One Trace for each pull in a file, folder or zip, or in a list of them.

    `spring_constant` (pN/nm), `temperature` (K) and `sensitivity` (nm/V) replace the file's values.
    A new spring constant rescales a force that came from a deflection, but not one given in force
    units. `speed` (nm/s) or `sample_rate` (Hz) times a file that has no clock of its own.
    GROMACS forces that come alone need `speed`, which is negative for a reverse pull.
    `origin` ("afm", "tweezers" or "simulation") says what made a table; other formats know theirs.
    `columns` maps a table's columns, as in `{"force": {"column": 2, "unit": "nN", "sign": -1}}`,
    or lists them in order, as in `["time_s", "stage_nm", "force_pN"]`.

    Raises InputError, or its kinds MissingValue and MappingNeeded where an answer would help.
    Among several files, one that is no recording at all is passed over with a warning.
    So is a bad curve in a file of several.
    """
    given = Constants(
        spring_constant=spring_constant,
        temperature=temperature,
        speed=speed,
        sample_rate=sample_rate,
        sensitivity=sensitivity,
        origin=origin,
    )
    options = Options(given=given, columns=spelled_out(columns))
    traces: list[Trace] = []
    unknown = []
    for run in _runs(path, MAX_UNPACKED_BYTES):
        try:
            traces += read_run(run, options)
        except UnknownFormat as refusal:
            unknown.append(refusal)
        except InputError as refusal:
            _name_the_file(refusal, run.files[0].name)
            raise
    if not traces:
        raise unknown[0] if unknown else InputError("There are no files there. Check the path.")
    doubts = (f"{t.source.files[0]}: {text}" for t in traces for text in t.source.warnings)
    for text in dict.fromkeys([*map(str, unknown), *doubts]):
        warnings.warn(text, stacklevel=2)
    return traces


def group_files(
    files: Location | Iterable[Location], *, max_unpacked_bytes: int = MAX_UNPACKED_BYTES
) -> list[list[File]]:
    """The files of each run, to be passed to `read` in turn so that one bad file stops no other.

    Folders and zips are expanded. Each file has a `.name` and `.data`; those on disk are not read
    until needed. Only too many files, or too much to unpack, raises InputError here.
    """
    return [run.all_files for run in _runs(files, max_unpacked_bytes)]


def _runs(path: Location | Iterable[Location], max_unpacked_bytes: int) -> list[Run]:
    require_number(max_unpacked_bytes, "The limit on unpacked bytes")
    single = isinstance(path, str | os.PathLike | io.IOBase) or not isinstance(path, Iterable)
    locations: Any = [path] if single else path
    return find_runs(Expansion(max_unpacked_bytes).files(locations))


def _name_the_file(refusal: InputError, file: str) -> None:
    """Later steps know a pull by its short name only, which many files of a folder may share."""
    message, short = refusal.args[0], f"{stem(file)}: "
    if message.startswith(short):
        refusal.args = (f"{file}: {message.removeprefix(short)}", *refusal.args[1:])


def read_run(run: Run, options: Options) -> list[Trace]:
    files = [file.load() for file in run.all_files]
    name = files[0].name
    if run.format is None:
        raise (InputAlone if identify(files[0]).settings_kind else UnknownFormat)(
            f"{name}: it holds a simulation's structure or settings, but no pull. "
            "Open it together with the run's output."
        )
    settings = defaultdict(list)
    for known, file in zip(run.settings, files[len(run.files) :], strict=True):
        settings[known.settings_kind or ""].append(file)
    # Hashing releases the GIL, so for a large file it runs beside the parser.
    with ThreadPoolExecutor(1) as pool:
        is_large = len(files[0].data) > _WORTH_A_THREAD
        checksums = pool.map(_checksum, files) if is_large else map(_checksum, files)
        pulls = _pulls(run.format, files[: len(run.files)], settings, options)
    names = tuple(file.name for file in files)
    source = Source(format=run.format.name, files=names, sha256=tuple(checksums))
    del files  # the bytes need not stay in memory while the traces are built
    return sound_traces(pulls, lambda pull: build_trace(pull, options.given, source))


def _checksum(file: InputFile) -> str:
    return hashlib.sha256(file.data).hexdigest()


def _pulls(
    kind: Format, files: Sequence[InputFile], settings: Settings, options: Options
) -> list[RawPull]:
    try:
        with np.errstate(all="ignore"):
            return kind.read(files, settings, options)
    except InputError:
        raise
    except Exception as error:  # the libraries behind the formats raise anything on a bad file
        raise InputError(
            f"{files[0].name}: it starts like a {kind.name} file, but is damaged or cut short. "
            "Copy or export it again."
        ) from error
