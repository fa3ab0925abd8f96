"""Parts of one run that were written to separate files."""

from collections.abc import Callable

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ..core.files import File, InputFile


def chain_restarts(files: list[File], rows_of: Callable[[InputFile], Floats]) -> list[list[File]]:
    """A restart begins by repeating a row, time and position alike, of the part before it."""

    def rows(file: File) -> Floats:
        try:
            return rows_of(file.load())[:2]
        except InputError:  # said again when the file is read
            return np.zeros((2, 1))

    if len(files) == 1:
        return [files]
    starts = {index: tuple(rows(file)[:, 0]) for index, file in enumerate(files)}
    earliest = min(time for time, _ in starts.values())
    later = {start: index for index, start in starts.items() if start[0] > earliest}
    follows: dict[int, int] = {}
    for index, file in enumerate(files if later else []):
        table = rows(file)[:, 1:]
        for row in table[:, np.isin(table[0], [time for time, _ in later])].T:
            successor = later.get(tuple(row))
            if successor is not None and starts[successor][0] > starts[index][0]:
                follows[index] = successor
    chains = []
    for index in sorted(set(starts) - set(follows.values())):
        chain = [index]
        while chain[-1] in follows:
            chain.append(follows[chain[-1]])
        chains.append([files[part] for part in chain])
    return chains
