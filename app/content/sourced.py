"""What the exports of results from many files have in common."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import spa_core as spa

from ..analysis.library import Curve, Library
from ..analysis.measurement import FreeParts
from ..project.project import Project, ReadOptions, upload_key
from ..project.saved import VERSION
from .fit_results import measured_by

# Their checksums then still fit in one cell of a workbook.
_MOST_FILES_NAMED = 300


@dataclass(frozen=True, kw_only=True, eq=False)
class Sourced:
    project: Project
    library: Library

    @property
    def curves(self) -> list[Curve]:
        """Those that the results rest on."""
        raise NotImplementedError

    @property
    def sources(self) -> list[spa.Source]:
        return [curve.trace.source for curve in self.curves]

    @cached_property
    def measured_by(self) -> list[FreeParts]:
        return measured_by(self.curves)

    @cached_property
    def files(self) -> list[tuple[str, str]]:
        return files_of(self.sources)

    @property
    def checksums(self) -> set[str]:
        measuring = {checksum for part in self.measured_by for checksum in part.source.sha256}
        return measuring | {checksum for _, checksum in self.files}

    def options_of(self, curve: Curve) -> ReadOptions:
        return self.library.entries[upload_key(curve.key)].upload.options

    def provenance(self, findings: Iterable[str], settings: Mapping[str, Any]) -> dict[str, Any]:
        """The last columns of every table."""
        names, checksums = map(" | ".join, zip(*self.files, strict=True))
        if len(self.files) > _MOST_FILES_NAMED:
            names = checksums = "see the report"
        return {
            "findings": " ".join(findings),
            "settings": json.dumps(settings),
            "source_file": names,
            "source_sha256": checksums,
            "spa_lab_version": VERSION,
        }


def files_of(sources: Iterable[spa.Source]) -> list[tuple[str, str]]:
    """The name and the checksum of each."""
    return list(dict.fromkeys(f for s in sources for f in zip(s.files, s.sha256, strict=True)))
