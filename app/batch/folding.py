"""What a run's tweezers sweeps show: every rip, and each molecule's free energy and rates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import spa_core as spa

from ..analysis.folding import molecule_name
from ..content import folding as said
from ..content.tables.folding import RIP_COLUMNS, about_folding, folding_row, rip_rows
from ..export.report import folding_section
from ..project.project import Display
from ..render.html import ReportSection
from .summary import streamed_csv

FILES = ("rips.csv", "folding.csv")
_MOST_SHOWN = 10


@dataclass(kw_only=True)
class FoldingOutput:
    molecules: int
    tables: dict[str, Iterable[bytes]] = field(default_factory=dict)
    sections: list[ReportSection] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)


def folding_output(sweeps: Sequence[spa.Sweep], polymer: spa.Polymer) -> FoldingOutput:
    """The report shows the molecules with the most sweeps, and the tables hold them all."""
    groups = sorted(spa.group_sweeps(sweeps), key=len, reverse=True)
    output, rows = FoldingOutput(molecules=len(groups)), []
    for place, group in enumerate(groups):
        own = [sweeps[index] for index in group]
        name = molecule_name(own)
        try:
            cycles = said.Cycles.of(
                spa.fit_folding(own, polymer=polymer, one_molecule=True), Display()
            )
        except spa.InputError as error:
            rows.append({"molecule": name, "sweeps": len(own), "findings": str(error)})
            output.lines += [f"{name}: {error}"] * (place < _MOST_SHOWN)
            continue
        rows.append(
            {"molecule": name} | folding_row(cycles.folding) | about_folding(cycles.folding)
        )
        if place < _MOST_SHOWN:
            output.sections.append(folding_section(cycles, f"{said.TITLE}: {name}"))
            output.lines.append(f"{name}: {said.verdict(cycles).text}")
            output.methods.append(f"{name}: {said.folding_methods(cycles)}")
    output.tables["rips.csv"] = streamed_csv(rip_rows(sweeps), RIP_COLUMNS)
    fullest = sorted(rows, key=len, reverse=True)[:1]
    output.tables["folding.csv"] = streamed_csv(rows, [name for row in fullest for name in row])
    return output
