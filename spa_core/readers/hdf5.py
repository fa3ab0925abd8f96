"""HDF5. Only data stored in the file itself is read: no link is followed out of it."""

import io
import math
from collections.abc import Sequence
from typing import Any

from ..errors import InputError
from .channels import Channel, as_text, channel_tables, describe
from .files import InputFile
from .limits import MAX_FILES, MAX_UNPACKED_BYTES, MAX_VALUES, check_limit
from .pull import Format, Options, Pull, Settings
from .tabular import read_tables

_MAGIC = b"\x89HDF\r\n\x1a\n"
# Deflate, shuffle, Fletcher-32, szip, n-bit, scale-offset and LZF; any other would load a plugin.
_BUILT_IN_FILTERS = {1, 2, 3, 4, 5, 6, 32_000}


def _datasets(file: str, root: Any) -> list[Any]:
    import h5py

    found = []

    def collect(_: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and item.shape is not None and not item.dtype.hasobject:
            found.append(item)
            check_limit(file, len(found), 5 * MAX_FILES, "datasets")

    root.visititems(collect)  # follows hard links only
    check_limit(file, sum(math.prod(item.shape) for item in found), MAX_VALUES, "numbers")
    check_limit(file, sum(item.nbytes for item in found), MAX_UNPACKED_BYTES, "bytes when unpacked")
    for item in found:
        _check_storage(file, item)
    return [item for item in found if item.size]


def _check_storage(file: str, dataset: Any) -> None:
    if dataset.is_virtual or dataset.external:
        raise InputError(f"{file}: it points to data in other files. Save the data in this one.")
    creation = dataset.id.get_create_plist()
    if {creation.get_filter(i)[0] for i in range(creation.get_nfilters())} - _BUILT_IN_FILTERS:
        raise InputError(f"{file}: its compression needs a plugin. Save it with gzip instead.")
    if dataset.chunks:
        chunk_bytes = math.prod(dataset.chunks) * dataset.dtype.itemsize
        check_limit(file, chunk_bytes, MAX_UNPACKED_BYTES, "bytes when unpacked")
        needed = math.prod(-(-n // m) for n, m in zip(dataset.shape, dataset.chunks, strict=True))
        written = dataset.id.get_num_chunks() >= needed
    else:
        written = dataset.id.get_storage_size() >= dataset.nbytes
    if not written:  # HDF5 would hand back zeros
        raise InputError(f"{file}: part of its data was never written. Save the recording again.")


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[Pull]:
    import h5py

    (file,) = files
    with h5py.File(io.BytesIO(file.data), "r") as root:
        datasets = _datasets(file.name, root)
        notes = {"": describe(root.attrs)}
        for item in datasets:
            group, _, name = item.name.rpartition("/")
            if group not in notes:
                notes[group] = describe(item.parent.attrs)
            if item.size == 1:
                notes[group] += describe({f"{name} {_unit(item)}": item[()]})
        channels = []
        for item in datasets:
            group, _, name = item.name.rpartition("/")
            labels = item.attrs.get("columns", item.attrs.get("column_names", ()))
            channels.append(
                Channel(
                    name=name,
                    values=item[...],
                    group=group.strip("/").replace("/", " "),
                    unit=_unit(item),
                    labels=[as_text(label) for label in labels],
                    note=notes[""] + notes[group] + describe(item.attrs),
                )
            )
    return read_tables(channel_tables(file.name, channels), options)


def _unit(dataset: Any) -> str:
    return next(
        (as_text(v) for k, v in dataset.attrs.items() if k.lower() in ("unit", "units")), ""
    )


FORMAT = Format(
    name="HDF5",
    # MATLAB puts 512 bytes of its own in front.
    recognise=lambda head: _MAGIC in (head.data[:8], head.data[512:520]),
    read=_read,
)
