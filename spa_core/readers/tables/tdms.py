"""LabVIEW's TDMS."""

import io
import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import InputError
from ..core.files import InputFile
from ..core.questions import UnknownFormat
from ..core.raw_pull import Format, Options, RawPull, Settings, positive
from .channels import Channel, describe
from .joining import read_channels

_UNFINISHED = (
    "The file was not closed, or its copy is cut short. It was read as far as all its channels go."
)


def _surplus(recording: Any) -> dict[str, int]:
    """By path, how many values a channel has beyond the others where the file breaks off."""
    statuses = recording.file_status.channel_statuses or {}
    shares = [s.read_length / s.expected_length for s in statuses.values() if s.expected_length]
    share = min(shares, default=1.0)
    return {path: s.read_length - round(share * s.expected_length) for path, s in statuses.items()}


def _start_time(properties: Any) -> float | None:
    if not isinstance(start := properties.get("wf_start_time"), np.datetime64):
        return None
    since_1970 = (start - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return float(since_1970 + properties.get("wf_start_offset", 0.0))


def _channels(recording: Any) -> list[Channel]:
    channels, surplus = [], _surplus(recording)
    for group in recording.groups():
        note = describe(recording.properties) + describe(group.properties)
        for channel in group.channels():
            step = positive(channel.properties.get("wf_increment"))
            channels.append(
                Channel(
                    name=channel.name,
                    values=channel[: len(channel) - surplus.get(channel.path, 0)],
                    group=group.name,
                    unit=str(channel.properties.get("unit_string", "")),
                    # LabVIEW writes 1 where it was told no time step.
                    time_step=None if step == 1 else step,
                    start_time=_start_time(channel.properties),
                    note=note + describe(channel.properties),
                )
            )
    return channels


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[RawPull]:
    from nptdms import TdmsFile
    from nptdms.log import log_manager

    log_manager.set_level(logging.ERROR)  # it would print pages of a damaged file's bytes
    (file,) = files
    cut_short = InputError(f"{file.name}: the recording is cut short. Copy the file again.")
    outline = TdmsFile.read_metadata(io.BytesIO(file.data))
    claimed = sum(len(channel) for group in outline.groups() for channel in group.channels())
    if claimed > len(file.data):
        raise cut_short
    channels = _channels(TdmsFile.read(io.BytesIO(file.data)))
    if not outline.file_status.incomplete_final_segment:
        return read_channels(file.name, channels, options)
    try:
        pulls = read_channels(file.name, channels, options)
    except UnknownFormat as error:
        raise cut_short from error
    return [replace(pull, notes=(*pull.notes, _UNFINISHED)) for pull in pulls]


FORMAT = Format(name="TDMS", recognise=lambda head: head.data.startswith(b"TDSm"), read=_read)
