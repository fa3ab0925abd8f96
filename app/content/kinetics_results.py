"""What an export of the rates is about."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import spa_core as spa
from spa_core.display import count

from ..analysis.kinetics import RateData, rate_data
from ..analysis.library import Curve, Library
from ..analysis.measurement import FreeParts
from ..analysis.members import make_membership
from ..project.project import Project, ReadOptions, upload_key
from ..project.saved import VERSION
from .fit_results import measured_by
from .kinetics import kinetics_methods
from .polymer import polymer_methods
from .screening import screening_methods

# Their checksums then still fit in one cell of a workbook.
_MOST_FILES_NAMED = 300


@dataclass(frozen=True, kw_only=True, eq=False)
class KineticsResults:
    project: Project
    library: Library
    stem = "kinetics"

    @cached_property
    def data(self) -> RateData:
        return rate_data(self.project, self.library, make_membership(self.project, self.library))

    @property
    def kinetics(self) -> spa.Kinetics:
        return self.data.kinetics

    @cached_property
    def measured_by(self) -> list[FreeParts]:
        return measured_by([curve for curve, _ in self.data.curves])

    @cached_property
    def files(self) -> list[tuple[str, str]]:
        """The name and the checksum of each."""
        table = self.data.table
        sources = [table.source] if table else [c.trace.source for c, _ in self.data.curves]
        return list(dict.fromkeys(f for s in sources for f in zip(s.files, s.sha256, strict=True)))

    @property
    def checksums(self) -> set[str]:
        measuring = {checksum for part in self.measured_by for checksum in part.source.sha256}
        return measuring | {checksum for _, checksum in self.files}

    def options_of(self, curve: Curve) -> ReadOptions:
        return self.library.entries[upload_key(curve.key)].upload.options

    @property
    def methods(self) -> str:
        data = self.data
        screened = screening_methods(data.day.screening, data.day.given) if data.day else ""
        sentences = [
            data.provenance.note,
            screened,
            kinetics_methods(self.kinetics),
            exclusions(data),
            *(polymer_methods(curve.polymer) for curve, _ in data.curves[:1]),
        ]
        return " ".join(filter(None, sentences))

    @cached_property
    def about(self) -> dict[str, Any]:
        names, checksums = map(" | ".join, zip(*self.files, strict=True))
        if len(self.files) > _MOST_FILES_NAMED:
            names = checksums = "see the report"
        return {
            "findings": " ".join(self.kinetics.cautions),
            "settings": json.dumps(asdict(self.data.choices)),
            "source_file": names,
            "source_sha256": checksums,
            "spa_lab_version": VERSION,
        }


def exclusions(data: RateData) -> str:
    parts = [count(data.excluded, "curve")] * bool(data.excluded)
    if shortened := sum(first > 0 for _, first in data.curves):
        parts.append(f"the early teeth of {count(shortened, 'curve')}")
    return f"The user excluded {' and '.join(parts)}." if parts else ""
