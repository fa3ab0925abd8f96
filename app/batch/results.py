"""What the pooled analyses add to a run's files, its report and the terminal."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..render.html import ReportSection


@dataclass(kw_only=True)
class PooledResults:
    tables: dict[str, Iterable[bytes]] = field(default_factory=dict)
    sections: list[ReportSection] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    """For the terminal."""
    methods: list[str] = field(default_factory=list)
