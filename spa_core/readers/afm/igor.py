"""Igor Pro waves (.ibw) and packed experiments (.pxp), Asylum force curves among them."""

import io
import re
import struct
from collections.abc import Iterator, Sequence

from ...errors import InputError
from ..core.files import Head, InputFile
from ..core.raw_pull import Format, Options, RawPull, Settings
from ..core.salvage import attempt
from ..tables.channels import Channel, as_text, channel_tables
from ..tables.joining import read_channels
from ..tables.table import Table
from .asylum import force_curve_pulls, separation_pulls

# The headers of a wave, by version: the bytes that its checksum covers.
_HEADER_BYTES = {1: 134, 2: 142, 3: 146, 5: 384}
_WAVE, _FOLDER_START, _FOLDER_END = 3, 9, 10
_CURVE_PART = r"(.*?)_?(Time|Sep|Force|DeflV?|ZSnsr|LVDT|Raw)(_Ret|_Ext|_Towd|_Away)?"


def _is_wave(data: bytes) -> bool:
    """The 16-bit words of a wave's headers add up to zero."""
    for order in "<>":
        size = _HEADER_BYTES.get(struct.unpack(f"{order}H", data[:2].ljust(2))[0])
        if size and len(data) >= size:
            return sum(struct.unpack_from(f"{order}{size // 2}H", data)) % 65_536 == 0
    return False


def _records(data: bytes) -> Iterator[tuple[int, int, int]]:
    """The type, start and end of each record of a packed experiment."""
    order, offset = "<" if data[0] else ">", 0
    while offset + 8 <= len(data):
        kind, _, size = struct.unpack_from(f"{order}HhI", data, offset)
        yield kind, offset + 8, offset + 8 + size
        offset += 8 + size


def _is_experiment(head: Head) -> bool:
    """There is no signature, but text never starts with a small type and a small version."""
    if len(head.data) < 16 or not re.match(
        rb"(?s)[\1-\37]\0[\0-\7]\0|\0[\1-\37]\0[\0-\7]", head.data
    ):
        return False
    return all(0 < kind & 0x7FFF < 256 for kind, _, _ in _records(head.data))


def _channel(file: str, data: bytes, folder: str = "") -> Channel | None:
    from igor2 import binarywave

    order = "<" if data[0] else ">"
    version = struct.unpack_from(f"{order}H", data)[0]
    if not _is_wave(data):
        raise InputError(f"{file}: a wave is damaged or newer than Igor 6. Save it again as such.")
    # The sizes of the data, the note and the labels; igor2 would allocate whatever they claim.
    sizes = struct.unpack_from(f"{order}13i", data, 4) if version == 5 else ()
    if min(sizes, default=0) < 0 or 64 + sum(sizes) > len(data):
        raise InputError(f"{file}: the wave is cut short. Copy the file again.")
    wave = binarywave.load(io.BytesIO(data))["wave"]
    header = wave["wave_header"]
    if wave["wData"].dtype.kind not in "fiu":
        return None
    name = as_text(header["bname"])
    part = re.fullmatch(_CURVE_PART, name)
    axis = header["dimUnits"][0] if version == 5 else header["xUnits"]
    step = header["sfA"][0] if version == 5 else header["hsA"]
    labels = [as_text(label) for label in wave["labels"][1][1:]] if version == 5 else []
    return Channel(
        name=part[2] if part else name,
        values=wave["wData"],
        group=f"{folder} {part[1]}{part[3] or ''}".strip() if part else folder,
        # A wave of several columns has one unit, which need not be true of them all.
        unit="" if labels else as_text(b"".join(header["dataUnits"])),
        time_step=float(step) if b"".join(axis) == b"s" else None,
        start_time=float(header["sfB"][0] if version == 5 else header["hsB"]),
        labels=labels,
        note=as_text(wave.get("note", b"")).replace("\r", "\n"),
    )


def _experiment_channels(file: InputFile) -> Iterator[Channel | None]:
    folders: list[str] = []
    for kind, start, end in _records(file.data):
        if end > len(file.data):
            raise InputError(f"{file.name}: the experiment is cut short. Copy it again.")
        if kind == _WAVE:
            yield _channel(file.name, file.data[start:end], " ".join(folders))
        elif kind == _FOLDER_START:
            folders.append(as_text(file.data[start:end].partition(b"\0")[0]))
        elif kind == _FOLDER_END:
            folders = folders[:-1]


def _asylum_pulls(table: Table) -> list[RawPull]:
    return force_curve_pulls(table) or separation_pulls(table)


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    (file,) = files
    found = [_channel(file.name, file.data)] if _is_wave(file.data) else _experiment_channels(file)
    channels = [c for c in found if c and not c.group.endswith(("_Ext", "_Towd", "_Away"))]
    tables = channel_tables(file.name, channels)
    pulls = [pull for table in tables for pull in attempt(table.name, _asylum_pulls, table)]
    return pulls or read_channels(file.name, channels, options)


FORMAT = Format(
    name="Igor", recognise=lambda head: _is_wave(head.data) or _is_experiment(head), read=_read
)
