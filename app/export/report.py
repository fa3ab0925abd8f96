"""The reports on one analysis and on a population."""

from collections.abc import Collection, Sequence
from contextlib import suppress

import spa_core as spa
from spa_core.display import count, number, probability

from ..analysis.file_order import counting_order
from ..analysis.library import THERMAL
from ..content import instrument, notes
from ..content import teeth as sawtooth
from ..content.figure import ONE_COLUMN
from ..content.fit_results import FitResults
from ..content.methods import fit_methods, population_methods
from ..content.notes import Note
from ..content.population.pages import PAGE_TEXTS
from ..content.population.results import PopulationResults
from ..content.population.shown import PageText
from ..content.readouts import fit_readouts
from ..content.sourced import files_of
from ..content.tables import population as population_tables
from ..content.tables.fit import diffusions, window_noises
from ..content.topics import Account, Topic
from ..render.html import Picture, ReportSection, to_html
from .pictures import PrintableFigure, account_figures, instrument_figures, printable_figures
from .script import fit_script

_OVERVIEW = (
    "a, The whole pull. b, Internal force. c, Its gradient. d, Effective diffusion coefficient. "
    "e, Simulated work about its mean, at five positions of the stage. f, Q for each window, with "
    "its calibrated 5% and 1% lines. Bands and bars are 95% intervals."
)
_MOST_CURVES_NAMED = 100


def report(results: FitResults) -> bytes:
    analysis, units = results.analysis, results.units
    curve = analysis.curve
    sections = [
        ReportSection(notes=[notes.verdict(analysis)], readouts=fit_readouts(analysis, units)),
    ]
    if found := [note for note, _ in notes.findings(analysis, units)]:
        sections.append(ReportSection("Findings", notes=found))
    pictures = _pictures(results)
    if analysis.result:
        sections += [
            ReportSection("Fit", pictures=pictures.pop("Fit")),
            ReportSection("Methods", text=fit_methods(results)),
            _windows(results),
        ]
    of_curve = pictures.pop("Fit", []) + pictures.pop("Curve", [])
    sections += [ReportSection(page, pictures=found) for page, found in pictures.items()]
    family = curve.measurement.instruments if curve.measurement else ()
    sections += _instrument(results, family)
    if curve.status != THERMAL and (curve.trace.origin != "simulation" or not analysis.result):
        header, rows = sawtooth.teeth_table(curve, units)
        sections.append(
            ReportSection("Curve", text=curve.summary, pictures=of_curve, header=header, rows=rows)
        )
    files = files_of([curve.trace.source])
    sections.append(ReportSection("Source", header=["File", "SHA-256"], rows=files))
    if analysis.result:
        sections.append(ReportSection("In Python", code=fit_script(results)))
    return to_html(curve.trace.name, results.description, sections)


def population_report(pooled: PopulationResults) -> bytes:
    sections = population_sections(pooled, PAGE_TEXTS)
    with suppress(spa.InputError):
        sections.append(account_section(pooled.energy.account))
    sections += _instrument(pooled, pooled.instruments)
    sections += [ReportSection("Methods", text=population_methods(pooled)), *_pulls(pooled)]
    subtitle = f"{count(len(pooled.pool.pulls), 'model')} · {pooled.pool.membership.current.title}"
    return to_html("Population", subtitle, sections)


def population_sections(pooled: PopulationResults, pages: Collection[str]) -> list[ReportSection]:
    sections, said = [], set()
    pictures = _pictures(pooled, pages)
    for title in pages:
        if title in pictures or title == "Friction":
            try:
                text = PAGE_TEXTS[title](pooled.shown)
            except spa.InputError as error:
                text = PageText(verdict=Note(text=str(error), tone="warning"))
            # Without groups to compare, the verdict on the curves only tells how to use the page.
            mute = title == "Curves" and not pooled.shown.compared
            found = [*[text.verdict] * (not mute), *(note for note, _ in text.notes)]
            new = [note for note in found if note.text not in said]
            said |= {note.text for note in new}
            readouts = [readout for group in text.readouts.values() for readout in group]
            sections.append(
                ReportSection(title, notes=new, readouts=readouts, pictures=pictures.get(title, ()))
            )
    return sections


def topic_report(results: Topic) -> bytes:
    sections = [
        account_section(results.account),
        ReportSection("Methods", text=results.methods),
        ReportSection("Sources", header=["File", "SHA-256"], rows=results.files),
    ]
    return to_html(results.account.title, results.account.heading, sections)


def account_section(account: Account, text: str = "") -> ReportSection:
    figures = account_figures(account).items()
    return ReportSection(
        account.title,
        notes=[account.verdict, *account.findings],
        text=text,
        readouts=account.readouts,
        pictures=[_picture(n, f) for n, f in figures if len(f.figures) == 1 and f.is_offered],
    )


def _instrument(
    results: FitResults | PopulationResults, family: Sequence[spa.Instrument]
) -> list[ReportSection]:
    return [instrument_section(main, family) for main in results.instruments[:1]]


def instrument_section(main: spa.Instrument, family: Sequence[spa.Instrument]) -> ReportSection:
    """`family` holds every instrument of the same set of files."""
    names = sorted(main.curves, key=counting_order)
    text = f"Measured by: {', '.join(names[:_MOST_CURVES_NAMED])}"
    text += " and others." if len(names) > _MOST_CURVES_NAMED else "."
    if main.left_out:
        left_out = sorted((motion.name for motion in main.left_out), key=counting_order)
        text += f" Left out: {', '.join(left_out[:_MOST_CURVES_NAMED])}."
    header, rows = instrument.family_table(family if len(family) > 1 else ())
    found = [*instrument.findings(main, family), *instrument.calibration_notes(main)]
    return ReportSection(
        "Instrument",
        notes=[instrument.verdict(main), *found],
        text=text,
        readouts=[*instrument.probe_readouts(main), *instrument.calibration_readouts(main)],
        pictures=[_picture(name, figure) for name, figure in instrument_figures(main).items()],
        header=header,
        rows=rows,
    )


def _pulls(pooled: PopulationResults) -> list[ReportSection]:
    table, unit = population_tables.pulls(pooled), pooled.units.energy
    rows = [
        [
            row["pull"],
            row["group"],
            number(unit(row["pooled_work"]), 4) if row["pooled"] else row["not_pooled_because"],
            row["verdict"] or row["problem"],
            row["outlier_reasons"] or "",
        ]
        for row in (dict(zip(table.columns, cells, strict=True)) for cells in table.rows())
    ]
    header = ["Pull", "Group", unit.axis("Work"), "Verdict", "As an outlier"]
    files = files_of(pull.curve.trace.source for pull in pooled.rows)
    return [
        ReportSection("Pulls", header=header, rows=rows),
        ReportSection("Sources", header=["File", "SHA-256"], rows=files),
    ]


def _pictures(
    results: FitResults | PopulationResults, only: Collection[str] = ()
) -> dict[str, list[Picture]]:
    """By page. The instrument has a section of its own, and a plate stands for its panels."""
    offered = {
        name: figure
        for name, figure in printable_figures(results).items()
        if (not only or figure.figures[0].page in only) and figure.is_offered
    }
    panels = {name for key, each in offered.items() for name in each.plate.figures if name != key}
    pages: dict[str, list[Picture]] = {}
    for name, figure in offered.items():
        first = figure.figures[0]
        if not (name in panels or first.diagnostic or first.page == "Instrument"):
            pages.setdefault(first.page, []).append(_picture(name, figure))
    return pages


def _picture(name: str, figure: PrintableFigure) -> Picture:
    caption = _OVERVIEW if name == "overview" else figure.plate.title
    return Picture(figure.render(["svg"])["svg"], caption, wide=figure.plate.size[0] > ONE_COLUMN)


def _windows(results: FitResults) -> ReportSection:
    units, test = results.units, results.result.test
    rejected = test.rejected(results.analysis.settings.alpha)
    columns = results.result.model.columns
    header = [
        "Window",
        units.length.axis("Extension"),
        units.force.axis("Force"),
        units.stiffness.axis("Gradient"),
        units.diffusion.axis("σ²"),
        units.length.axis("Noise"),
        "Q",
        "p",
    ]
    rows = [
        [
            f"{index + 1}{' (rejected)' if rejected[index] else ''}",
            number(units.length(columns["extension"][index]), 4),
            *(
                spa.Estimate(columns[name][index], error=columns[f"{name}_error"][index]).text(unit)
                for name, unit in (("force", units.force.bare), ("gradient", units.stiffness.bare))
            ),
            diffusion.text(units.diffusion.bare),
            noise.parts(units.length.bare)[0],
            number(test.statistic[index], 2),
            probability(test.p_value[index]),
        ]
        for index, (diffusion, noise) in enumerate(
            zip(diffusions(columns), window_noises(columns), strict=True)
        )
    ]
    caveats = notes.caveats(results.result)
    texts = ["± is a standard error, ≥ marks a lower bound and ≤ an upper one."]
    texts += [caveats[name] for name in ("diffusion", "q") if name in caveats]
    return ReportSection("Windows", text=" ".join(texts), header=header, rows=rows)
