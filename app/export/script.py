"""A Python script that repeats an analysis through the public names of `spa_core`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import spa_core as spa
from spa_core.readers import base_name

from ..analysis.kinetics import fit_options
from ..analysis.library import Curve
from ..analysis.measurement import FreeParts
from ..analysis.screening import Day
from ..content.energy.results import EnergyResults
from ..content.fit_results import FitResults, curve_index, given
from ..content.folding_results import FoldingResults
from ..content.kinetics_results import KineticsResults
from ..content.model_curves import CURVE_POINTS
from ..content.population.results import PopulationResults
from ..content.sourced import Sourced
from ..project.project import ReadOptions
from ..project.safe_text import safe_stem
from ..project.saved import VERSION

_OPENING = f'''"""Repeats an analysis of SPA Lab {VERSION}. Units are pN, nm, s and K."""

import functools
import hashlib
import itertools
from pathlib import Path

import numpy as np

import spa_core as spa

FOLDER = {{folder}}  # where the data files are

'''
_LOADER = '''@functools.cache
def files_in(place):
    files = (file for group in spa.group_files(place) for file in group)
    return {hashlib.sha256(file.data).hexdigest(): file for file in files}


def load(name, sha256):
    """The file that was analysed, from FOLDER, a folder in it or a zip."""
    parts = Path(name).parts
    cuts = itertools.combinations(range(len(parts) + 1), 2)
    places = [FOLDER.joinpath(*parts[start:end]) for start, end in cuts]
    for place in filter(Path.is_file, places):
        if file := files_in(place.resolve()).get(sha256):
            return spa.InputFile(name, file.data)
    raise SystemExit(f"{name!r} is not in {FOLDER.resolve()}, or has changed. Set FOLDER.")

'''
_BUNDLED_LOADER = """def load(name, sha256):
    for place in FOLDER.glob(f"{sha256[:12]}_*"):
        if hashlib.sha256(data := place.read_bytes()).hexdigest() == sha256:
            return spa.InputFile(name, data)
    raise SystemExit(f"{name!r} is not in {FOLDER}, or has changed. Unpack the whole zip.")

"""
_READER = """def read(*files, **options):
    return spa.read([load(*file) for file in files], **options)

"""
_FITTED = """def fitted(trace, tooth, windows, stride, instrument=None, edits=spa.CurveEdits()):
    if instrument:
        trace = spa.use_instrument(trace, instrument)
    part = spa.find_teeth(edits.apply(trace), edits=edits, polymer=polymer)[tooth].trace
    return spa.fit(part, windows=windows, noise={noise!r}, stride=stride)

"""
_TEETH = """def teeth(trace, first=0, instrument=None, edits=spa.CurveEdits()):
    if instrument:
        trace = spa.use_instrument(trace, instrument)
    return spa.find_teeth(edits.apply(trace), edits=edits, polymer=polymer)[first:]

"""
_TOOTH_PRINTS = (
    'print("Rupture force:", units.force.text(tooth.rupture_force))',
    'print("Contour length:", units.length.text(tooth.contour_length))',
)


def fit_script(results: FitResults, *, bundled: bool = False) -> str:
    """With `bundled`, the data lie beside the script, at `bundle_path`."""
    analysis, model = results.analysis, results.result.model
    settings, display = analysis.settings, results.display
    windows = settings.windows and model.window_count
    lines = [
        *opening(bundled=bundled),
        *reading(results, bundled=bundled),
        "",
        f"model = spa.fit(part, {windows=}, noise={settings.noise!r}, stride={model.stride})",
        f"test = spa.q_test(model, lag={settings.lag})",
        f"assessment = spa.assess(model, test, alpha={settings.alpha!r})",
        f"work = spa.simulate_work(model, paths={settings.paths}, seed={settings.seed})",
        "",
        "windows = model.windows.assign(q=test.statistic, p_value=test.p_value)",
        f"x = np.linspace(*model.extension_range, {CURVE_POINTS})",
        "force, gradient, diffusion = model.force(x), model.gradient(x), model.diffusion(x)",
        'bands = {name: model.band(name, x) for name in ("force", "gradient", "diffusion")}',
        "",
        f"units = spa.units_for(part, md_length={display.md_length!r}, energy={display.energy!r})",
        "print(assessment.verdict)",
        'print("σ²:", assessment.diffusion.text(units.diffusion))',
        'print("Instrument noise:", assessment.noise.text(units.length))',
        f'print("Q-test p-value:", test.text({settings.alpha!r}))',
        *(_TOOTH_PRINTS if analysis.tooth and model.trace.origin != "simulation" else ()),
        'print("Measured work:", units.energy.text(work.measured[-1], 4))',
        'print("Simulated mean:", units.energy.text(work.values[:, -1].mean(), 4))',
        'print("Standard deviation:", work.spread().text(units.energy))',
        "for finding in assessment.findings:",
        "    print(finding.text(units))",
        'print("Windows, in pN, nm and s:", windows.to_string(), sep="\\n")',
    ]
    return "\n".join(lines) + "\n"


def population_script(pooled: PopulationResults, *, bundled: bool = False) -> str:
    pool, population = pooled.pool, pooled.pool.population
    settings, choices = pool.settings, pool.membership.choices
    lines = [*opening(bundled=bundled), *defining(pool.polymer), "", ""]
    lines += [
        _FITTED.format(noise=settings.noise),
        *_measuring(pooled.measured_by),
        *_screening(pool.membership.current.day),
        "pulls = [",
    ]
    for pull, model, group in zip(pool.pulls, population.models, population.groups, strict=True):
        arguments = [
            _curve(pooled, pull.curve),
            f"tooth={pull.index}",
            f"windows={settings.windows and model.window_count}, stride={model.stride}",
            *([f"edits={_edits(edits)}"] if (edits := given(pull.curve.edits)) else []),
            *["instrument=instrument"] * pull.curve.borrows,
        ]
        lines.append(f"    ({group!r}, fitted({', '.join(arguments)})),")
    end = None if choices.work_share >= 1 else population.alignment.end
    lines += [
        "]",
        "groups, models = zip(*pulls)",
        "population = spa.Population(",
        f"    models, groups=groups, align={choices.align!r}, {end=}, mix_protocols=True,",
        f"    paths={pooled.paths}, seed={settings.seed}, polymer=polymer,",
        ")",
        "",
        "work = population.work.final",
        "w = np.linspace(work.min() - 3 * work.std(), work.max() + 3 * work.std(), 241)",
        'print("Measured work:", work)',
        f'print("Outliers:", population.explain_outliers({settings.alpha!r}))',
        "budget, density = population.noise_budget(), population.work_density(w)",
        'print(budget.summary, *budget.notes, sep="\\n")',
    ]
    return "\n".join(lines) + "\n"


def kinetics_script(results: KineticsResults, *, bundled: bool = False) -> str:
    data, lines = results.data, opening(bundled=bundled)
    if data.table:
        temperature = data.choices.temperature
        lines.append(f"ruptures = spa.read_ruptures(load{results.files[0]!r}, {temperature=})")
    else:
        lines += [*defining(data.curves[0][0].polymer), "", ""]
        lines += [_TEETH, *_measuring(results.measured_by), *_screening(data.day), "ruptures = ["]
        lines += (f"    {_teeth(results, curve, first)}," for curve, first in data.curves)
        lines.append("]")
    lines += [
        "kinetics = spa.fit_kinetics(",
        f"    ruptures, {', '.join(keywords(fit_options(data.choices)))}",
        ")",
        "",
        "for name, estimate in kinetics.estimates.items():",
        '    print(name, estimate.value, "with 95% limits", kinetics.interval(name))',
        'print(*kinetics.cautions, sep="\\n")',
    ]
    return "\n".join(lines) + "\n"


def energy_script(results: EnergyResults, *, bundled: bool = False) -> str:
    data, display = results.data, results.project.display
    lines = [
        *opening(bundled=bundled),
        *defining(results.curves[0].polymer),
        *("", "", _TEETH),
        *_measuring(results.measured_by),
        "pulls = [",
        *(f"    {_teeth(results, pull.curve)}[{pull.index}].trace," for pull in data.pulls),
        "]",
        f"profile = spa.pmf(pulls, method={data.choices.estimator!r}, end={data.end!r})",
        "",
        f"units = spa.units_for(pulls[0], md_length={display.md_length!r}, "
        f"energy={display.energy!r})",
        "print(profile.summary(units))",
        "if profile.converged:",
        '    print("Position in nm, then the free energy and its 95% limits in pN·nm:")',
        "    for row in zip(profile.position, profile.energy, profile.low, profile.high):",
        "        print(*np.round(row, 4))",
    ]
    return "\n".join(lines) + "\n"


def folding_script(results: FoldingResults, *, bundled: bool = False) -> str:
    curves = results.curves
    calls = [_read(curve.trace.source, results.options_of(curve)) for curve in curves]
    files = {call: index for index, call in enumerate(dict.fromkeys(calls))}
    lines = [*opening(bundled=bundled), *defining(curves[0].polymer)]
    lines += ["files = [", *(f"    {call}," for call in files), "]", "sweeps = ["]
    for curve, call in zip(curves, calls, strict=True):
        sweep, edits = f"files[{files[call]}][{curve_index(curve)}]", given(curve.edits)
        lines.append(f"    {_edits(edits)}.apply({sweep})," if edits else f"    {sweep},")
    lines += [
        "]",
        "folding = spa.fit_folding(sweeps, polymer=polymer, one_molecule=True)",
        "",
        'print("Free energy of unfolding, in pN nm:", folding.free_energy)',
        'print("Contour change, in nm:", folding.length)',
        'print(*folding.cautions, sep="\\n")',
    ]
    return "\n".join(lines) + "\n"


def _curve(results: Sourced, curve: Curve) -> str:
    return f"{_read(curve.trace.source, results.options_of(curve))}[{curve_index(curve)}]"


def _teeth(results: Sourced, curve: Curve, first: int = 0) -> str:
    arguments = [
        _curve(results, curve),
        *[f"{first=}"] * bool(first),
        *([f"edits={_edits(edits)}"] if (edits := given(curve.edits)) else []),
        *["instrument=instrument"] * curve.borrows,
    ]
    return f"teeth({', '.join(arguments)})"


def _screening(day: Day | None) -> list[str]:
    if not day:
        return []
    return [
        "# What follows passed `spa.screen(curves, rules)` and these decisions by hand.",
        f"rules = spa.ScreeningRules({', '.join(keywords(vars(day.screening.rules)))})",
        "decisions = {  # (file, its checksum, index of the curve in it): accepted",
        *(
            f"    {(c.trace.source.files[0], c.trace.source.sha256[0], curve_index(c))!r}: "
            f"{verdict.decision},"
            for c, verdict in day.verdicts.items()
            if verdict.decision is not None
        ),
        "}",
    ]


def defining(polymer: spa.Polymer) -> list[str]:
    """Statements that leave it in `polymer`."""
    values = {"persistence_length": polymer.persistence_length} | given(replace(polymer, series=()))
    linkers = [f"spa.Linker({', '.join(keywords(vars(one)))})" for one in polymer.series]
    arguments = [*keywords(values), *[f"series=[{', '.join(linkers)}]"] * bool(linkers)]
    shared = "# This length was fitted to many teeth by spa.shared_persistence, and is now held."
    return [
        *[shared] * bool(polymer.persistence_error),
        f"polymer = spa.Polymer({', '.join(arguments)})",
    ]


def _edits(edits: Mapping[str, Any]) -> str:
    return f"spa.CurveEdits({', '.join(keywords(edits))})"


def opening(*, bundled: bool) -> list[str]:
    folder = 'Path(__file__).parent / "data"' if bundled else 'Path(".")'
    return [_OPENING.format(folder=folder), _BUNDLED_LOADER if bundled else _LOADER, _READER]


def _read(source: spa.Source, options: ReadOptions) -> str:
    files = map(repr, zip(source.files, source.sha256, strict=True))
    return f"read({', '.join([*files, *keywords(given(options))])})"


def _measuring(parts: Sequence[FreeParts]) -> list[str]:
    if not parts:
        return []
    return [
        "# The free parts of these curves measure the instrument. They are in the order of names.",
        "instrument = spa.measure_instrument([",
        *(f"    *{_remaining(part)}," for part in parts),
        "])",
    ]


def _remaining(part: FreeParts) -> str:
    curves, removed = _read(part.source, part.options), sorted(part.removed)
    return f"(c for i, c in enumerate({curves}) if i not in {removed})" if removed else curves


def reading(results: FitResults, *, bundled: bool) -> list[str]:
    """Statements that leave the selected samples in `part`."""
    analysis = results.analysis
    source, edits = analysis.curve.trace.source, given(analysis.curve.edits)
    lines = [
        *_measuring(results.measured_by),
        f"curve = {_read(source, results.options)}[{curve_index(analysis.curve)}]",
        *["curve = spa.use_instrument(curve, instrument)"] * bool(results.measured_by),
    ]
    if analysis.curve.provenance.kind != "own" and not bundled:
        lines.insert(0, "# Only the page has these files: “Everything” in Export includes them.")
    if edits:
        lines += [
            f"edits = {_edits(edits)}",
            "curve = edits.apply(curve)",
        ]
    if analysis.time_range:
        start, end = map(float, analysis.time_range)
        return [*lines, f"part = curve.between({start!r}, {end!r})"]
    return [
        *lines,
        *defining(analysis.curve.polymer),
        f"teeth = spa.find_teeth(curve{', edits=edits' if edits else ''}, polymer=polymer)",
        f"tooth = teeth[{analysis.tooth_index}]  # tooth {results.tooth_number} on the page",
        "part = tooth.trace",
    ]


def keywords(values: Mapping[str, Any]) -> list[str]:
    return [f"{name}={_literal(value)}" for name, value in values.items()]


def _literal(value: Any) -> str:
    """NumPy's scalars print as calls."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Sequence) and not isinstance(value, str):
        return "[" + ", ".join(map(_literal, value)) + "]"
    return repr(value.item() if hasattr(value, "item") else value)


def bundle_path(name: str, sha256: str) -> str:
    """Where a data file lies beside a bundled script."""
    return f"data/{sha256[:12]}_{safe_stem(base_name(name))}"
