"""Which files hold a LAMMPS pull. Often only its script or its log can tell."""

from collections.abc import Sequence
from dataclasses import replace

from ..errors import InputError
from .core.files import File, Head, base_name, decode
from .md import lammps
from .md.inputs.lammps_setup import Writer, log_setups, script_setups
from .md.inputs.texts import Text
from .registry import Known
from .tables import delimited


def _text(file: File) -> Text:
    try:
        return Text(base_name(file.name), decode(file.data).replace("\r", ""))
    except InputError:  # said again when the file is read
        return Text(file.name, "")


class Outputs:
    """The files to which some scripts and logs write the values of a spring."""

    def __init__(self, known: Sequence[Known]) -> None:
        self._writers: dict[File, list[Writer]] = {}
        self.echoing: set[File] = set()
        """The logs that show their own setup."""
        scripts = {e.file: _text(e.file) for e in known if e.settings_kind == lammps.SCRIPT}
        for entry in known:
            if entry.settings_kind == lammps.LOG:
                setups = log_setups(_text(entry.file))
                self.echoing |= {entry.file} if setups else set()
            elif entry.settings_kind == lammps.SCRIPT:
                near = [text for file, text in scripts.items() if file.folder == entry.file.folder]
                setups = script_setups([scripts[entry.file]], near)
            else:
                continue
            self._writers[entry.file] = [writer for setup in setups for writer in setup.writers]

    def sources(self, file: File) -> list[File]:
        """The scripts and logs that name it, in its own folder or one above."""
        if not self._writers:
            return []
        head, folders = Head(file.name, file.head), (file.folder, *file.folder.parents)
        return [
            source
            for source, writers in self._writers.items()
            if source.folder in folders and any(writer.wrote(head) for writer in writers)
        ]

    def recognised(self, entry: Known) -> Known:
        """A table that one of them names is the output of a pull."""
        is_output = entry.format is delimited.FORMAT and self.sources(entry.file)
        return replace(entry, format=lammps.FORMAT) if is_output else entry

    def repeats(self, log: File, others: Sequence[File]) -> bool:
        """Whether one of these files holds the pull of this log too, and tells more about it."""
        if log in self.echoing:
            return any(log in self.sources(other) for other in others)
        return any(other.folder == log.folder and self._tells_setup(other) for other in others)

    def _tells_setup(self, file: File) -> bool:
        return file in self.echoing or bool(self.sources(file))


def shows_steering(log: File) -> bool:
    """Whether its thermo output holds a pull."""
    return any(lammps.steered_runs(_text(log)))
