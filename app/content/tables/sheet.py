"""A table with its provenance."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

_BLOCK = 10_000


@dataclass(frozen=True, kw_only=True)
class Sheet:
    """Columns of equal length in pN, nm, s and K, and `about`: what holds for all their rows."""

    name: str
    columns: Mapping[str, Any]
    about: Mapping[str, Any] = field(default_factory=dict)
    long: bool = False
    """In a long CSV only the first row carries `about`; otherwise every row does."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Converted a stretch at a time, since Python's numbers take four times the memory."""
        for start in range(0, len(self), _BLOCK):
            block = (_as_list(values[start : start + _BLOCK]) for values in self.columns.values())
            yield from zip(*block, strict=True)


def columns_of(rows: Sequence[Mapping[str, Any]], names: Iterable[str]) -> dict[str, list[Any]]:
    return {name: [row.get(name) for row in rows] for name in names}


def _as_list(values: Any) -> list[Any]:
    return values.tolist() if isinstance(values, np.ndarray) else values
