"""Copies the arrays out of an HDF5 file, as a program of its own: see hdf5.py.

It takes the file on standard input. Of a file that has a given group, it takes only the paths
that match a given pattern. On standard output it gives a line of JSON, which holds a refusal or
else lists the datasets, and then each dataset as .npy. It imports nothing from spa_core, so that
it starts quickly. No link is followed out of the file.
"""

import faulthandler
import io
import json
import math
import re
import sys
from typing import Any

import h5py
import numpy as np

# Deflate, shuffle, Fletcher-32, szip, n-bit, scale-offset and LZF; any other would load a plugin.
_BUILT_IN_FILTERS = {1, 2, 3, 4, 5, 6, 32_000}


def _items(root: Any, marks: str, wanted: str) -> list[Any]:
    paths: list[str] = []
    root.visit(paths.append)  # follows hard links only
    is_marked = any(re.fullmatch(marks, path) for path in paths)
    return [root[path] for path in paths if not is_marked or re.fullmatch(wanted, path)]


def _holds_numbers(item: Any) -> bool:
    return isinstance(item, h5py.Dataset) and bool(item.size) and not item.dtype.hasobject


def _refusal(datasets: list[Any], max_bytes: int) -> str | None:
    def unpacked(item: Any) -> int:
        count = max(math.prod(item.shape), math.prod(item.chunks or ()))
        return count * max(item.dtype.itemsize, 8)

    if (size := sum(map(unpacked, datasets))) > max_bytes:
        return f"{size:,} bytes when unpacked is over the limit of {max_bytes:,}. Split it up."
    return None


def _flaw(item: Any) -> str | None:
    if item.is_virtual or item.external:
        return "it points to data in other files. Save the data in this one."
    creation = item.id.get_create_plist()
    if {creation.get_filter(i)[0] for i in range(creation.get_nfilters())} - _BUILT_IN_FILTERS:
        return "its compression needs a plugin. Save it with gzip instead."
    if not _is_written(item):  # HDF5 would hand back zeros
        return "part of its data was never written. Save the recording again."
    return None


def _is_written(item: Any) -> bool:
    if not item.chunks:
        return item.id.get_storage_size() >= item.nbytes
    needed = math.prod(-(-n // m) for n, m in zip(item.shape, item.chunks, strict=True))
    return item.id.get_num_chunks() >= needed


def _attributes(item: Any) -> dict[str, list[str]]:
    return {
        key: [
            part.decode("latin-1") if isinstance(part, bytes) else str(part)
            for part in np.ravel(value)[:1000].tolist()
        ]
        for key, value in item.attrs.items()
    }


def main(max_bytes: int, seconds: float, marks: str, wanted: str) -> None:
    data, output = sys.stdin.buffer.read(), sys.stdout.buffer
    faulthandler.dump_traceback_later(seconds, exit=True)
    with h5py.File(io.BytesIO(data), "r") as root:
        items = _items(root, marks, wanted)
        datasets = list(filter(_holds_numbers, items))
        if refusal := _refusal(datasets, max_bytes):
            print(json.dumps({"refusal": refusal}))
            return
        unreadable = {item.parent.name: flaw for item in datasets if (flaw := _flaw(item))}
        datasets = [item for item in datasets if item.parent.name not in unreadable]
        others = [root, *(item for item in items if not _holds_numbers(item))]
        others += [item.parent for item in datasets]
        groups = {item.name: item for item in others}
        contents = {
            "unreadable": unreadable,
            "groups": {name.rstrip("/"): _attributes(group) for name, group in groups.items()},
            "datasets": [(item.name, _attributes(item)) for item in datasets],
        }
        output.write(json.dumps(contents).encode() + b"\n")
        for item in datasets:
            np.save(saved := io.BytesIO(), item[...], allow_pickle=False)
            output.write(saved.getbuffer())


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]), *sys.argv[3:5])
