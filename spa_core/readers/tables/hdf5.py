"""HDF5. Its library crashes or hangs on some damaged files, so it runs in a separate process."""

import io
import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from ..core.constants import stated_constants
from ..core.files import InputFile, stem
from ..core.limits import MAX_UNPACKED_BYTES
from ..core.quantities import ROLES
from ..core.questions import UnknownFormat
from ..core.raw_pull import Format, Options, RawPull, Settings
from ..tweezers import bluelake
from .channels import Channel, describe
from .joining import read_channels

_MAGIC = b"\x89HDF\r\n\x1a\n"
_WORKER = Path(__file__).with_name("hdf5_worker.py")
# The time allowed: this much, and a second more for each megabyte.
_PATIENCE = 5.0

Attributes = dict[str, list[str]]


def _extract(file: InputFile, of_bluelake: str) -> io.BytesIO:
    seconds = _PATIENCE + len(file.data) / 1e6
    # -P keeps this folder's modules from shadowing the standard library's.
    command = [sys.executable, "-P", str(_WORKER), str(MAX_UNPACKED_BYTES), str(seconds)]
    command += [bluelake.MARKS, of_bluelake]
    return io.BytesIO(
        subprocess.run(command, input=file.data, capture_output=True, check=True).stdout
    )


def _unit(attributes: Attributes) -> str:
    return "".join(next((v for k, v in attributes.items() if k.lower() in ("unit", "units")), []))


def _clock(values: np.ndarray, attributes: Attributes, group_note: str) -> dict[str, Any]:
    """A channel's own time step and start. Lumicks Bluelake gives its times in ns."""
    if values.dtype.names == ("Timestamp", "Value") and attributes.get("Kind") == ["TimeSeries"]:
        stamps = values["Timestamp"].ravel()
        steps = np.diff(stamps)
        if steps.size and np.ptp(steps) < 0.1 * steps.min():
            return {"time_step": steps.mean() / 1e9, "start_time": stamps[0] / 1e9}
        return {}
    rate = (
        stated_constants(describe(attributes)).sample_rate
        or stated_constants(group_note).sample_rate
    )
    start = attributes.get("Start time (ns)")
    return {"time_step": rate and 1 / rate, "start_time": float(start[0]) / 1e9 if start else None}


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    (file,) = files
    if not find_spec("h5py"):
        raise InputError(f"{file.name}: HDF5 files need h5py. Install it with `pip install h5py`.")
    maps_columns = any((options.columns or {}).get(role) for role in ROLES)
    stream = _extract(file, bluelake.MAPPABLE if maps_columns else bluelake.NEEDED)
    contents = json.loads(stream.readline())
    if "refusal" in contents:
        raise InputError(f"{file.name}: {contents['refusal']}")
    arrays = {path: np.load(stream, allow_pickle=False) for path, _ in contents["datasets"]}
    del stream
    if not bluelake.is_among([*arrays, *contents["unreadable"]]):
        return _read_as_tables(file, contents, arrays, options)
    if maps_columns:
        given = replace(options.given, origin="tweezers")
        return _read_as_tables(file, contents, arrays, replace(options, given=given))
    if flaws := list(contents["unreadable"].values()):
        raise InputError(f"{file.name}: {flaws[0]}")
    attributes = contents["groups"] | dict(contents["datasets"])
    return bluelake.read_bluelake(file.name, arrays, attributes, options.given)


def _read_as_tables(
    file: InputFile, contents: dict[str, Any], arrays: dict[str, np.ndarray], options: Options
) -> list[RawPull]:
    notes = {group: describe(attributes) for group, attributes in contents["groups"].items()}
    datasets = []
    for path, attributes in contents["datasets"]:
        group, _, name = path.rpartition("/")
        values = arrays[path]
        notes[group] += describe({f"{name} {_unit(attributes)}": values})
        datasets.append((group, name, values, attributes))
    channels = [
        Channel(
            name=name,
            values=values,
            group=group.strip("/"),
            unit=_unit(attributes),
            labels=attributes.get("columns", attributes.get("column_names", ())),
            note=notes[""] + notes[group] + describe(attributes),
            **_clock(values, attributes, notes[group]),
        )
        for group, name, values, attributes in datasets
    ]
    refused = [
        RawPull(
            name=f"{stem(file.name)}{group.replace('/', ' ')}".strip(),
            refusal=InputError(f"{file.name}: {cause}"),
        )
        for group, cause in contents["unreadable"].items()
    ]
    try:
        return read_channels(file.name, channels, options) + refused
    except UnknownFormat:
        if refused:
            return refused
        raise


FORMAT = Format(
    name="HDF5",
    # MATLAB puts 512 bytes of its own in front.
    recognise=lambda head: _MAGIC in (head.data[:8], head.data[512:520]),
    read=_read,
)
