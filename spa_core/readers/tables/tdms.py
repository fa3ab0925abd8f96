"""LabVIEW's TDMS."""

import io
import logging
from collections.abc import Sequence

from ...errors import InputError
from ..core.files import InputFile
from ..core.pull import Format, Options, Pull, Settings, positive
from .channels import Channel, channel_tables, describe
from .tabular import read_tables


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[Pull]:
    from nptdms import TdmsFile
    from nptdms.log import log_manager

    log_manager.set_level(logging.ERROR)  # it would print pages of a damaged file's bytes
    (file,) = files
    outline = TdmsFile.read_metadata(io.BytesIO(file.data))
    claimed = sum(len(channel) for group in outline.groups() for channel in group.channels())
    if outline.file_status.incomplete_final_segment or claimed > len(file.data):
        raise InputError(f"{file.name}: the recording is cut short. Copy the file again.")
    recording = TdmsFile.read(io.BytesIO(file.data))
    channels = []
    for group in recording.groups():
        note = describe(recording.properties) + describe(group.properties)
        for channel in group.channels():
            step = positive(channel.properties.get("wf_increment"))
            channels.append(
                Channel(
                    name=channel.name,
                    values=channel[:],
                    group=group.name,
                    unit=str(channel.properties.get("unit_string", "")),
                    # LabVIEW writes 1 where it was told no time step.
                    time_step=None if step == 1 else step,
                    note=note + describe(channel.properties),
                )
            )
    return read_tables(channel_tables(file.name, channels), options)


FORMAT = Format(name="TDMS", recognise=lambda head: head.data.startswith(b"TDSm"), read=_read)
