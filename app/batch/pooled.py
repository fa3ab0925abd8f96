"""What a run's accepted curves show together: their statistics, noise budget and rates."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import spa_core as spa
from spa_core.curves import Verdict
from spa_core.display import count

from ..analysis.kinetics import fit_options
from ..analysis.library import Curve, Entry, Library
from ..analysis.members import make_membership
from ..analysis.settings_file import Recipe
from ..content import kinetics as rates
from ..content.notes import Note
from ..content.population.results import PopulationResults
from ..content.screening import screening_methods, screening_summary, steps_table
from ..content.tables import kinetics as rate_tables
from ..content.tables.offered import POPULATION_TABLES
from ..export.report import kinetics_section, population_sections
from ..project.pooling import RateChoices
from ..project.project import Project, Selection, Upload, curve_key
from ..project.saved import VERSION
from ..project.screening import ScreeningChoices
from ..render.html import ReportSection
from ..render.spreadsheets import to_csv
from . import listing
from .plan import Job
from .screening import Recorded, Screened, evenly
from .worker import Task, read_curves

FILES = ("screening.csv", "ruptures.csv", "budget.csv", "kinetics.csv", "kinetics_rates.csv")
# The noise budget needs every pull's samples at once, and gains little from more pulls.
MOST_CURVES, MOST_SAMPLES = 250, 20_000_000
_PAGES = ("Ruptures", "Noise budget", "Curves")


@dataclass(kw_only=True)
class PooledResults:
    tables: dict[str, Iterable[bytes]] = field(default_factory=dict)
    sections: list[ReportSection] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    """For the terminal."""
    methods: list[str] = field(default_factory=list)


def pooled_results(
    screened: Screened,
    recipe: Recipe,
    rate_choices: RateChoices,
    jobs_of: Callable[[set[str]], tuple[Sequence[Job], Task]],
) -> PooledResults:
    """`jobs_of` gives those of some jobs that can be read again, and the task that they had."""
    results = PooledResults()
    if not screened.total:
        return results
    total = screened.totals.counts[-1].left
    left_out = [
        f"Not pooled: {count(amount, 'curve')} {why}."
        for amount, why in (
            (screened.copies, "that repeat another file's recording"),
            (screened.others, "from a demo or from another kind of experiment"),
        )
        if amount
    ]
    results.lines += left_out
    if not screened.simulated:
        summary = screening_summary(screened.totals)
        header, rows = steps_table(screened.totals)
        notes = [summary, *(Note(text=text) for text in left_out)]
        results.sections.append(ReportSection("Screening", notes=notes, header=header, rows=rows))
        results.tables["screening.csv"] = screened.table_csv()
        results.lines.append(summary.text)
        results.methods.append(screening_methods(screened.totals, screened.given))
    accepted = evenly(screened.accepted(), total, listing.MOST_AT_ONCE)
    jobs, task = jobs_of({curve.job for curve, _ in accepted})
    _add_population(results, _read_again(accepted, jobs, task), screened, recipe)
    if accepted and not screened.simulated:
        _add_rates(results, [curve for curve, _ in accepted], total, fit_options(rate_choices))
    return results


def _read_again(
    accepted: Sequence[tuple[Recorded, Verdict]], jobs: Sequence[Job], task: Task
) -> Iterator[tuple[Entry, dict[str, bool]]]:
    """A sample of the accepted curves, as the page would hold them, and the decisions on them."""
    by_key, samples = {job.key: job for job in jobs}, 0
    readable = [pair for pair in accepted if pair[0].job in by_key]
    wanted: dict[str, dict[int, bool | None]] = {}
    for curve, verdict in evenly(iter(readable), len(readable), MOST_CURVES):
        wanted.setdefault(curve.job, {})[curve.source["curve_number"] - 1] = verdict.decision
    for key, decisions in wanted.items():
        job = by_key[key]
        try:
            upload = Upload.of(tuple(f.load() for f in job.files), provenance=job.provenance)
            found: dict[int, Curve] = read_curves(job, task, decisions)
        except spa.InputError:  # it has gone since it was analysed
            continue
        keys = {index: curve_key(upload.key, index) for index in found}
        curves = tuple(replace(curve, key=keys[index]) for index, curve in found.items())
        decided = {keys[i]: decision for i, decision in decisions.items() if decision is not None}
        yield Entry(upload=upload, curves=curves), decided
        if (samples := samples + sum(len(curve.trace) for curve in curves)) > MOST_SAMPLES:
            return


def _add_population(
    results: PooledResults,
    read: Iterable[tuple[Entry, dict[str, bool]]],
    screened: Screened,
    recipe: Recipe,
) -> None:
    entries, decisions = [], dict[str, bool]()
    for entry, decided in read:
        entries.append(entry)
        decisions |= decided
    rules, library = screened.rules, Library().with_entries(entries)
    project = Project(
        uploads=tuple(entry.upload for entry in entries),
        settings=recipe.settings,
        polymer=recipe.polymer,
        screening=ScreeningChoices(rules=rules, demo_rules=rules, decisions=decisions),
    )
    sets = [found for found in make_membership(project, library).sets if not found.mixed]
    if not sets:
        return
    largest = max(sets, key=lambda found: len(found.pulls))
    project = replace(project, selection=Selection(curve=largest.pulls[0].curve.key))
    pooled = PopulationResults(project=project, library=library)
    used, total = len(library.curves), screened.totals.counts[-1].left
    scope = [f"These results are of {largest.title}."]
    scope += [f"That is the commonest of {len(sets)} protocols."] * (len(sets) > 1)
    scope += [f"They rest on {used:,} of the {total:,} accepted curves."] * (used < total)
    try:
        sections = population_sections(pooled, _PAGES)
    except spa.InputError as error:
        results.sections.append(ReportSection("Pooled pulls", text=str(error)))
        return
    results.sections += [ReportSection("Pooled pulls", text=" ".join(scope)), *sections]
    for name in ("ruptures", "budget"):
        if POPULATION_TABLES[name].offered(pooled):
            sheet = POPULATION_TABLES[name].make(pooled)
            about = {**sheet.about, "findings": " ".join([*scope, sheet.about["findings"]]).strip()}
            results.tables[f"{name}.csv"] = [to_csv(replace(sheet, about=about))]


def _add_rates(
    results: PooledResults, curves: Sequence[Recorded], total: int, options: dict[str, Any]
) -> None:
    try:
        fit = spa.fit_kinetics([spa.ForceHistory.from_dict(c.history) for c in curves], **options)
    except spa.InputError as error:
        results.sections.append(ReportSection(rates.TITLE, text=str(error)))
        return
    sample = f"The rates rest on {len(curves):,} of the {total:,} accepted curves."
    sample *= len(curves) < total
    about = {"findings": " ".join([*fit.cautions, sample]).strip(), "spa_lab_version": VERSION}
    results.tables["kinetics.csv"] = [to_csv(rate_tables.parameters(fit, about))]
    results.tables["kinetics_rates.csv"] = [to_csv(rate_tables.rates(fit, about))]
    results.sections.append(replace(kinetics_section(fit), text=sample))
    results.lines.append(rates.verdict(fit).text)
    results.methods += [rates.kinetics_methods(fit), sample]
