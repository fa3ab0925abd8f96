"""What a run's tweezers sweeps show: every rip, and each molecule's free energy and rates."""

from collections.abc import Sequence
from dataclasses import replace

import spa_core as spa

from ..analysis.folding import molecule_name
from ..content import folding as said
from ..content.tables.folding import RIP_COLUMNS, about_folding, folding_row, rip_rows
from ..content.topics import folding_account
from ..export.report import account_section
from ..project.project import Display
from .results import PooledResults
from .summary import streamed_csv

FILES = ("rips.csv", "folding.csv")
_MOST_SHOWN = 10


def add_folding(results: PooledResults, sweeps: Sequence[spa.Sweep], polymer: spa.Polymer) -> int:
    """Returns the number of molecules. The report shows those with the most sweeps."""
    groups = sorted(spa.group_sweeps(sweeps), key=len, reverse=True)
    rows = []
    for place, group in enumerate(groups):
        own = [sweeps[index] for index in group]
        name = molecule_name(own)
        try:
            cycles = said.Cycles.of(
                spa.fit_folding(own, polymer=polymer, one_molecule=True), Display()
            )
        except spa.InputError as error:
            rows.append({"molecule": name, "sweeps": len(own), "findings": str(error)})
            results.lines += [f"{name}: {error}"] * (place < _MOST_SHOWN)
            continue
        rows.append(
            {"molecule": name} | folding_row(cycles.folding) | about_folding(cycles.folding)
        )
        if place < _MOST_SHOWN:
            account = replace(folding_account(cycles), title=f"{said.TITLE}: {name}")
            results.sections.append(account_section(account))
            results.lines.append(f"{name}: {account.verdict.text}")
            results.methods.append(f"{name}: {said.folding_methods(cycles)}")
    results.tables["rips.csv"] = streamed_csv(rip_rows(sweeps), RIP_COLUMNS)
    fullest = sorted(rows, key=len, reverse=True)[:1]
    results.tables["folding.csv"] = streamed_csv(rows, [name for row in fullest for name in row])
    return len(groups)
