"""The reports on one analysis and on a population."""

from collections.abc import Iterable, Mapping, Sequence

import spa_core as spa

from ..analysis.file_order import counting_order
from ..analysis.library import THERMAL
from ..content import instrument, notes, sawtooth
from ..content.fit_results import FitResults
from ..content.methods import fit_methods, population_methods
from ..content.population.budget import budget_sheet
from ..content.population.curves import compared_groups, curves_sheet
from ..content.population.energy import energy_sheet
from ..content.population.friction import friction_sheet
from ..content.population.results import PopulationResults
from ..content.population.ruptures import ruptures_sheet
from ..content.population.work import work_sheet
from ..content.readouts import fit_readouts
from ..project.units import count, number, probability
from ..render.html import Picture, ReportSection, to_html
from ..render.print import ONE_COLUMN, render
from . import population_tables
from .instrument import draw_spectrum
from .kinds import FIT_FIGURES, POPULATION_FIGURES, FigureKind
from .script import fit_script
from .tables import diffusions, window_noises

_OVERVIEW = (
    "a, The whole pull. b, Internal force. c, Its gradient. d, Effective diffusion coefficient. "
    "e, Simulated work about its mean, at five positions of the stage. f, Q for each window, with "
    "its calibrated 5% and 1% lines. Bands and bars are 95% intervals."
)
_MOST_CURVES_NAMED = 100
_POPULATION_PAGES = (
    ("Noise budget", budget_sheet, ("shares", "course")),
    ("Work", work_sheet, ("density", "histograms", "paths", "companion")),
    ("Curves", curves_sheet, ("force", "gradient", "diffusion", "q_test")),
    ("Friction and residuals", friction_sheet, ("residuals", "scatter")),
    ("Free energy", energy_sheet, ("profiles",)),
    ("Ruptures", ruptures_sheet, ("ruptures", "increments")),
)


def report(results: FitResults) -> bytes:
    analysis, units = results.analysis, results.units
    curve = analysis.curve
    sections = [
        ReportSection(notes=[notes.verdict(analysis)], readouts=fit_readouts(analysis, units)),
    ]
    if found := [note for note, _ in notes.findings(analysis, units)]:
        sections.append(ReportSection("Findings", notes=found))
    if analysis.result:
        overview = FIT_FIGURES["overview"].render(results, ["svg"])["svg"]
        sections += [
            ReportSection("Fit", pictures=[Picture(overview, _OVERVIEW, wide=True)]),
            ReportSection("Methods", text=fit_methods(results)),
            _windows(results),
            ReportSection("Work", pictures=_pictures(results, ["work_spread", "final_work"])),
        ]
    family = curve.measurement.instruments if curve.measurement else ()
    sections += _instrument(results, family)
    if curve.status != THERMAL and (curve.trace.origin != "simulation" or not analysis.result):
        header, rows = sawtooth.teeth_table(curve, units)
        pictures = _pictures(results, ["baseline", "chains"] + ["curve"] * (not analysis.result))
        sections.append(
            ReportSection("Curve", text=curve.summary, pictures=pictures, header=header, rows=rows)
        )
    source = curve.trace.source
    files = list(zip(source.files, source.sha256, strict=True))
    sections.append(ReportSection("Source", header=["File", "SHA-256"], rows=files))
    if analysis.result:
        sections.append(ReportSection("In Python", code=fit_script(results)))
    return to_html(curve.trace.name, results.description, sections)


def population_report(pooled: PopulationResults) -> bytes:
    sections, said = [], set()
    for title, page, names in _POPULATION_PAGES:
        pictures = _pictures(pooled, names, POPULATION_FIGURES)
        if pictures or page is friction_sheet:
            sheet = pooled.page(page)
            # Without groups to compare, the verdict on the curves only tells how to use the page.
            mute = page is curves_sheet and not compared_groups(pooled.pool)
            found = [*[sheet.verdict] * (not mute), *(note for note, _ in sheet.notes)]
            new = [note for note in found if note.text not in said]
            said |= {note.text for note in new}
            readouts = [readout for group in sheet.readouts.values() for readout in group]
            sections.append(ReportSection(title, notes=new, readouts=readouts, pictures=pictures))
    sections += _instrument(pooled, pooled.instruments)
    sections += [ReportSection("Methods", text=population_methods(pooled)), *_pulls(pooled)]
    subtitle = f"{count(len(pooled.pool.pulls), 'model')} · {pooled.pool.membership.current.title}"
    return to_html("Population", subtitle, sections)


def _instrument(
    results: FitResults | PopulationResults, family: Sequence[spa.Instrument]
) -> list[ReportSection]:
    return [instrument_section(main, family) for main in results.instruments[:1]]


def instrument_section(main: spa.Instrument, family: Sequence[spa.Instrument]) -> ReportSection:
    """`family` holds every instrument of the same set of files."""
    kind = FIT_FIGURES["instrument"]
    spectrum = render(lambda figure: draw_spectrum(figure, main), kind.size, ["svg"])["svg"]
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
        pictures=[Picture(spectrum, kind.title)],
        header=header,
        rows=rows,
    )


def _pulls(pooled: PopulationResults) -> list[ReportSection]:
    table, energy = population_tables.pulls(pooled), pooled.units.energy
    rows = [
        [
            row["pull"],
            row["group"],
            number(energy(row["pooled_work"]), 4) if row["pooled"] else row["not_pooled_because"],
            row["verdict"] or row["problem"],
            row["outlier_reasons"] or "",
        ]
        for row in (dict(zip(table.columns, cells, strict=True)) for cells in table.rows())
    ]
    header = ["Pull", "Group", energy.axis("Work"), "Verdict", "As an outlier"]
    sources = (pull.curve.trace.source for pull in pooled.rows)
    files = dict.fromkeys(f for s in sources for f in zip(s.files, s.sha256, strict=True))
    return [
        ReportSection("Pulls", header=header, rows=rows),
        ReportSection("Sources", header=["File", "SHA-256"], rows=list(files)),
    ]


def _pictures(
    results: FitResults | PopulationResults,
    names: Iterable[str],
    kinds: Mapping[str, FigureKind] = FIT_FIGURES,
) -> list[Picture]:
    return [
        Picture(kind.render(results, ["svg"])["svg"], kind.title, wide=kind.size[0] > ONE_COLUMN)
        for kind in map(kinds.__getitem__, names)
        if kind.offered(results)
    ]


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
