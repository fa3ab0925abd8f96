"""How much memory files and curves take."""

import io
import zipfile
from collections.abc import Iterable
from dataclasses import is_dataclass
from weakref import WeakKeyDictionary

import numpy as np

from spa_core import InputError, Instrument, Trace
from spa_core.readers import Archive, InputFile

from ..analysis.library import Curve, Entry
from ..analysis.measurement import Measurement
from ..project.project import Upload

Blocks = dict[int, int]
"""Sizes by the identity of what holds the bytes, so that what is shared counts once."""

_measured: WeakKeyDictionary[Entry, Blocks] = WeakKeyDictionary()


def blocks_of(uploads: Iterable[Upload], entries: Iterable[Entry]) -> Blocks:
    blocks = {id(file.data): len(file.data) for upload in uploads for file in upload.files}
    for entry in entries:
        blocks |= entry_blocks(entry)
    return blocks


def entry_blocks(entry: Entry) -> Blocks:
    """The arrays that were read from an upload, without its files."""
    if entry not in _measured:
        blocks: Blocks = {}
        _collect((entry.curves, entry.error, entry.free_parts), blocks)
        _measured[entry] = blocks
    return _measured[entry]


def _collect(item: object, blocks: Blocks) -> None:
    if isinstance(item, np.ndarray):
        while isinstance(item.base, np.ndarray):  # a view keeps all of its base alive
            item = item.base
        blocks[id(item)] = item.nbytes
    elif isinstance(item, tuple | list):
        for part in item:
            _collect(part, blocks)
    elif isinstance(item, Instrument | Measurement):
        pass  # its spectra are counted with the curves that they come from
    elif is_dataclass(item) or isinstance(item, InputError):
        fields = dict(vars(item))
        if isinstance(item, Curve) and item.original is not item.trace:
            # Nothing computes an original's force once another trace stands in for it.
            fields["original"] = list(vars(item.original).values())
        if isinstance(item, Trace):
            # Force and work are computed on first use, and then kept.
            blocks[id(item)] = 2 * item.time.nbytes
            fields.update(force=None, work=None)
        _collect(list(fields.values()), blocks)


def unpacked_size(file: InputFile) -> int:
    """What a zip's directory declares (project, JPK, xlsx and npz files are zips too), or 0."""
    try:
        return Archive(file).size if zipfile.is_zipfile(io.BytesIO(file.data)) else 0
    except (InputError, zipfile.BadZipFile):
        return 0  # reading it gives the cause
