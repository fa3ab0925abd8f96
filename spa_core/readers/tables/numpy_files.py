"""NumPy's .npy and .npz. Pickled objects are never loaded."""

import io
import math
from collections.abc import Sequence

import numpy as np

from ...errors import InputError
from ..core.archives import Archive
from ..core.files import File, InputFile
from ..core.limits import MAX_VALUES, check_limit
from ..core.raw_pull import Format, Options, RawPull, Settings
from .channels import Channel, describe
from .headings import parse_heading
from .joining import read_channels

_MAGIC = b"\x93NUMPY"


def _array(file: str, data: bytes) -> np.ndarray:
    stream, npy = io.BytesIO(data), np.lib.format
    old = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
    if dtype.hasobject:
        raise InputError(
            f"{file}: it holds pickled Python objects, which could run code. Save plain arrays."
        )
    check_limit(file, math.prod(shape), MAX_VALUES, "numbers")
    if math.prod(shape) * dtype.itemsize > len(data) - stream.tell():
        raise InputError(f"{file}: the array is cut short. Copy the file again.")
    return np.load(io.BytesIO(data), allow_pickle=False)


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    (file,) = files
    if file.data.startswith(_MAGIC):
        arrays = {"": _array(file.name, file.data)}
    else:
        archive = Archive(file)
        arrays = {name[:-4]: _array(file.name, archive.read(name)) for name in archive.members}
    check_limit(file.name, sum(array.size for array in arrays.values()), MAX_VALUES, "numbers")
    note = describe(arrays)
    channels = [Channel(name=name, values=values, note=note) for name, values in arrays.items()]
    return read_channels(file.name, channels, options)


def may_hold_a_pull(file: File) -> bool:
    """An .npz names its arrays, and an analysis names none of them like a pull's signals."""
    if file.head.startswith(_MAGIC):
        return True
    roles = {parse_heading(name[:-4]).role for name in Archive(file.load()).members}
    return bool(roles & {"force", "deflection", "extension"})


FORMAT = Format(
    name="NumPy",
    recognise=lambda head: head.data.startswith(_MAGIC) or head.container == "npz",
    read=_read,
)
