"""What a run's accepted curves show together: their statistics, noise budget and rates."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import spa_core as spa
from spa_core.curves import Verdict
from spa_core.display import count
from spa_core.energy import MOST_PULLS

from ..analysis.file_order import counting_order
from ..analysis.kinetics import fit_options
from ..analysis.library import Entry, Library
from ..analysis.members import make_membership
from ..analysis.pool import Fit
from ..analysis.settings_file import Recipe
from ..content import kinetics as rates
from ..content.notes import Note
from ..content.population.results import PopulationResults
from ..content.screening import screening_methods, screening_summary, steps_table
from ..content.tables import kinetics as rate_tables
from ..content.tables.offered import POPULATION_TABLES
from ..content.topics import kinetics_account
from ..export.report import account_section, population_sections
from ..project.pooling import RateChoices
from ..project.project import Project, Selection, Upload, curve_key
from ..project.saved import VERSION
from ..project.screening import ScreeningChoices
from ..render.html import ReportSection
from ..render.spreadsheets import to_csv
from . import folding, listing
from .energy import ENERGY_FILES, add_energy
from .passes import Passes
from .plan import Job
from .results import PooledResults
from .sample import pack_sample, unpack_sample
from .screening import Recorded, Screened, evenly

FILES = (
    "screening.csv",
    "ruptures.csv",
    "budget.csv",
    "kinetics.csv",
    "kinetics_rates.csv",
    *folding.FILES,
    *ENERGY_FILES.values(),
)
# The noise budget needs every pull's samples at once, and gains little from more pulls. A free
# energy does gain, so MD pulls are limited only by their samples.
MOST_CURVES, MOST_SAMPLES = 250, 20_000_000
_KEPT_APART = "These sweeps are of several molecules, so each has its own rates in folding.csv."
_PAGES = ("Ruptures", "Noise budget", "Curves")


def pooled_results(
    screened: Screened,
    recipe: Recipe,
    rate_choices: RateChoices,
    passes: Passes,
    jobs: listing.Listing[Job],
    estimator: str,
) -> PooledResults:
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
    sweeps = screened.sweeps()
    tethered = any(sweep.dwells for sweep in sweeps)
    molecules = folding.add_folding(results, sweeps, recipe.tweezers_polymer) if tethered else 0
    accepted = evenly(screened.accepted(), total, listing.MOST_AT_ONCE)
    sample = _sample(accepted, passes, jobs, MOST_PULLS if screened.simulated else MOST_CURVES)
    _add_population(results, sample, screened, recipe, estimator)
    if molecules > 1:
        results.sections.append(ReportSection(rates.TITLE, text=_KEPT_APART))
    elif accepted and not screened.simulated:
        _add_rates(results, [curve for curve, _ in accepted], total, fit_options(rate_choices))
    return results


@dataclass
class _Sample:
    """Some of the accepted curves, as the page would hold them."""

    entries: list[Entry] = field(default_factory=list)
    decisions: dict[str, bool] = field(default_factory=dict)
    fits: dict[spa.Trace, Fit] = field(default_factory=dict)


def _sample(
    accepted: Sequence[tuple[Recorded, Verdict]],
    passes: Passes,
    jobs: listing.Listing[Job],
    most: int,
) -> _Sample:
    found, task = passes.find_again(jobs, {curve.job for curve, _ in accepted})
    by_key, sample, samples = {job.key: job for job in found}, _Sample(), 0
    readable = [pair for pair in accepted if pair[0].job in by_key]
    verdicts: dict[str, dict[int, Verdict]] = {}
    for curve, verdict in evenly(iter(readable), len(readable), most):
        verdicts.setdefault(curve.job, {})[curve.source["curve_number"] - 1] = verdict
    wanted = {key: {i: v.teeth for i, v in each.items()} for key, each in verdicts.items()}
    work = partial(pack_sample, task=task, wanted=wanted)
    # If the samples do not all fit, those that do come from every folder, and so both directions.
    mixed = sorted(wanted, key=lambda key: zlib.crc32(key.encode()))
    # Few are under way at once, since a long curve's models take much memory.
    with passes.outcomes([by_key[key] for key in mixed], work, depth=2) as finished:
        for job, outcome in finished:
            if outcome.failure:
                continue
            try:
                upload = Upload.of(tuple(f.load() for f in job.files), provenance=job.provenance)
            except spa.InputError:  # it has gone since it was analysed
                continue
            made, fits = unpack_sample(outcome, task)
            curves = {i: replace(curve, key=curve_key(upload.key, i)) for i, curve in made.items()}
            sample.entries.append(Entry(upload=upload, curves=tuple(curves.values())))
            sample.fits |= fits
            for index, verdict in verdicts[job.key].items():
                if verdict.decision is not None:
                    sample.decisions[curves[index].key] = verdict.decision
            if (samples := samples + sum(len(c.trace) for c in made.values())) > MOST_SAMPLES:
                break
    sample.entries.sort(key=lambda entry: (counting_order(entry.upload.name), entry.upload.key))
    return sample


def _add_population(
    results: PooledResults, sample: _Sample, screened: Screened, recipe: Recipe, estimator: str
) -> None:
    rules, library = screened.rules, Library().with_entries(sample.entries)
    project = Project(
        uploads=tuple(entry.upload for entry in sample.entries),
        settings=recipe.settings,
        polymer=recipe.polymer,
        tweezers_polymer=recipe.tweezers_polymer,
        screening=ScreeningChoices(rules=rules, demo_rules=rules, decisions=sample.decisions),
    )
    sets = [found for found in make_membership(project, library).sets if not found.mixed]
    if not sets:
        return
    largest = max(sets, key=lambda found: len(found.pulls))
    project = replace(project, selection=Selection(curve=largest.pulls[0].curve.key))
    pooled = PopulationResults(project=project, library=library, known=sample.fits)
    used, total = len(library.curves), screened.totals.counts[-1].left
    scope = [f"These results are of {largest.title}."]
    scope += [f"That is the commonest of {len(sets)} protocols."] * (len(sets) > 1)
    sampled = [f"They rest on {used:,} of the {total:,} accepted curves."] * (used < total)
    scope += sampled
    if screened.simulated:
        add_energy(results, project, library, estimator, sampled)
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
    results.sections.append(account_section(kinetics_account(fit), sample))
    results.lines.append(rates.verdict(fit).text)
    results.methods += [rates.kinetics_methods(fit), sample]
