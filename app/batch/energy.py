"""The free-energy profile of a run's MD pulls."""

from collections.abc import Sequence
from dataclasses import replace

import spa_core as spa

from ..analysis.library import Library
from ..content.energy.results import EnergyResults
from ..content.energy.shown import TITLE
from ..content.tables.offered import ENERGY_TABLES
from ..export.catalogue import offered
from ..export.report import account_section
from ..project.pooling import Choices
from ..project.project import Project
from ..render.html import ReportSection
from ..render.spreadsheets import to_csv
from .results import PooledResults

ENERGY_FILES = {name: f"free_energy_{name}.csv" for name in ENERGY_TABLES} | {
    "free_energy": "free_energy.csv"
}


def add_energy(
    results: PooledResults, project: Project, library: Library, estimator: str, scope: Sequence[str]
) -> None:
    """Of the pulls that go with the project's selected one. `scope` says if they are a sample."""
    keys = (curve.key for curve in library.curves)
    pooling = project.pooling.noting(keys, choices=Choices(estimator=estimator))
    found = EnergyResults(project=replace(project, pooling=pooling), library=library)
    try:
        account = found.account
    except spa.InputError as error:
        results.sections.append(ReportSection(TITLE, text=str(error)))
        results.lines.append(str(error))
        return
    others = len(library.curves) - len(found.data.pulls)
    apart = f"It leaves out {others:,} with another spring or temperature." * bool(others)
    about = " ".join([f"The free energy is of {account.heading}.", apart, *scope]).strip()
    for name, kind in offered(ENERGY_TABLES, found).items():
        sheet = kind.make(found)
        findings = {"findings": f"{about} {sheet.about['findings']}"}
        results.tables[ENERGY_FILES[name]] = [
            to_csv(replace(sheet, about={**sheet.about, **findings}))
        ]
    results.sections.append(account_section(account, about))
    results.lines.append(f"{about} {account.verdict.text}")
    results.methods.append(found.methods)
