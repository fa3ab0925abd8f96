"""A simulation's files as gathered so far, and how well they can be read together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from pathlib import PurePosixPath
from typing import cast

from ..errors import InputError
from .core.files import File, InputFile, base_name
from .core.questions import MappingNeeded, MissingValue, PartMissing
from .core.raw_pull import Format, Options
from .grouping import Run, find_runs, head_of, name_key
from .md import gromacs
from .md.inputs.recognition import called_for
from .md.readings import Mismatch
from .md.xvg import output_kind
from .reading import read_run
from .registry import Known


class Fitness(IntEnum):
    CONTRADICTED = 0
    """The output does not come from these inputs."""
    REFUSED = 1
    LACKING = 2
    """An answer or another file is needed."""
    ASSUMING = 3
    WHOLE = 4


@dataclass(frozen=True, eq=False)
class Assembly:
    run: Run
    replaces: frozenset[int] = frozenset()
    """The places, among the earlier groups, of those that it was made from."""

    @property
    def format(self) -> Format:
        assert self.run.format
        return self.run.format

    @property
    def outputs(self) -> list[InputFile]:
        return cast(list[InputFile], self.run.files)

    @property
    def inputs(self) -> list[Known]:
        return self.run.settings

    @property
    def name(self) -> str:
        return self.outputs[0].name

    @cached_property
    def folder(self) -> PurePosixPath:
        return self.outputs[0].folder

    @cached_property
    def key(self) -> str:
        """What its files are named after; empty for GROMACS's default names."""
        return name_key(self.outputs[0])

    @cached_property
    def lone_kind(self) -> str | None:
        """Of a GROMACS run that has only positions or only forces, "x" or "f"."""
        if self.format is not gromacs.FORMAT:
            return None
        kinds = {output_kind(head_of(file)) for file in self.outputs}
        return kinds.pop() if len(kinds) == 1 else None

    @cached_property
    def calls(self) -> set[str]:
        return calls_of(entry.file for entry in self.inputs)

    @cached_property
    def verdict(self) -> tuple[Fitness, str]:
        """With the cause, if it cannot be read."""
        try:
            traces = read_run(self.run, Options())
        except Mismatch as refusal:
            return Fitness.CONTRADICTED, str(refusal)
        except (MissingValue, MappingNeeded, PartMissing) as question:
            return Fitness.LACKING, str(question)
        except InputError as refusal:
            return Fitness.REFUSED, str(refusal)
        return Fitness.ASSUMING if traces[0].source.assumed else Fitness.WHOLE, ""

    @property
    def fitness(self) -> Fitness:
        return self.verdict[0]

    def holds(self, file: File) -> bool:
        return any(entry.file.data == file.data for entry in self.inputs)


def assemble(
    outputs: Sequence[InputFile], inputs: Iterable[Known], replaces: frozenset[int]
) -> Assembly | None:
    """These files as `read` groups them, if as one run. A later input replaces one of its name."""
    named = {entry.file.name: entry.file for entry in inputs}
    distinct = {file.data: file for file in reversed(named.values())}
    runs = find_runs(sorted([*outputs, *distinct.values()], key=lambda file: file.name))
    whole = (run for run in runs if set(run.files) == set(outputs))
    return next((Assembly(run, replaces) for run in whole), None)


def calls_of(files: Iterable[File]) -> set[str]:
    """The names of the files that these include or point to."""
    return {base_name(path).lower() for file in files for path in called_for(head_of(file))}
