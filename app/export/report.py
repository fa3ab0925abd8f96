"""The report on one analysis."""

import math
from collections.abc import Iterable

from ..display import Unit, number, probability
from ..plots import notes, sawtooth
from ..plots.readouts import fit_readouts
from .canvas import ONE_COLUMN
from .catalogue import FIGURES
from .document import Picture, Section, to_html
from .methods import fit_methods
from .script import fit_script
from .subject import Subject

_OVERVIEW = (
    "a, The whole pull. b, Internal force. c, Its gradient. d, Effective diffusion coefficient. "
    "e, Simulated work about its mean, at five positions of the stage. f, Q for each window, with "
    "its calibrated 5% and 1% lines. Bands and bars are 95% intervals."
)


def report(subject: Subject) -> bytes:
    analysis, units = subject.analysis, subject.units
    curve = analysis.curve
    sections = [
        Section(notes=[notes.verdict(analysis)], readouts=fit_readouts(analysis, units)),
    ]
    if found := [note for note, _ in notes.findings(analysis)]:
        sections.append(Section("Findings", notes=found))
    if analysis.result:
        overview = FIGURES["overview"].render(subject, ["svg"])["svg"]
        sections += [
            Section("Fit", pictures=[Picture(overview, _OVERVIEW, wide=True)]),
            Section("Methods", text=fit_methods(subject)),
            _windows(subject),
            Section("Work", pictures=_pictures(subject, ["work_spread", "final_work"])),
        ]
    if curve.trace.kind == "afm" or not analysis.result:
        header, rows = sawtooth.teeth_table(curve, units)
        pictures = _pictures(subject, ["baseline", "chains"] + ["curve"] * (not analysis.result))
        sections.append(
            Section("Curve", text=curve.summary, pictures=pictures, header=header, rows=rows)
        )
    source = curve.trace.source
    files = list(zip(source.files, source.sha256, strict=True))
    sections.append(Section("Source", header=["File", "SHA-256"], rows=files))
    if analysis.result:
        sections.append(Section("In Python", code=fit_script(subject)))
    return to_html(curve.trace.name, subject.description, sections)


def _pictures(subject: Subject, names: Iterable[str]) -> list[Picture]:
    return [
        Picture(kind.render(subject, ["svg"])["svg"], kind.title, wide=kind.size[0] > ONE_COLUMN)
        for kind in map(FIGURES.__getitem__, names)
        if kind.offered(subject)
    ]


def _windows(subject: Subject) -> Section:
    units, test = subject.units, subject.result.test
    rejected = test.rejected(subject.analysis.settings.alpha)
    columns = subject.result.model.columns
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
    rows = []
    for index in range(rejected.size):
        own = {name: float(values[index]) for name, values in columns.items()}
        rows.append(
            [
                f"{index + 1}{' (rejected)' if rejected[index] else ''}",
                number(units.length(own["extension"]), 4),
                f"{number(own['force'])} ± {number(own['force_error'], 2)}",
                f"{number(units.stiffness(own['gradient']))} ± "
                f"{number(units.stiffness(own['gradient_error']), 2)}",
                quoted(
                    own["diffusion"], own["diffusion_low"], own["diffusion_high"], units.diffusion
                ),
                number(units.length(own["noise_sd"]), 2),
                number(test.statistic[index], 2),
                probability(test.p_value[index]),
            ]
        )
    text = "± is a standard error, brackets hold 95% limits, and ≥ marks a lower bound."
    if "this stride" in (caveat := notes.caveats(subject.result).get("diffusion", "")):
        text += f" σ² {caveat.lower()}"
    return Section("Windows", text=text, header=header, rows=rows)


def quoted(value: float, low: float, high: float, unit: Unit) -> str:
    """An estimate with its limits, or as much of that as is known."""
    if not math.isfinite(low):
        return "unresolved"
    if not math.isfinite(high):
        return f"≥ {number(unit(low))}"
    limits = f"({number(unit(low))} to {number(unit(high))})"
    return f"{number(unit(value))} {limits}" if math.isfinite(value) else limits
