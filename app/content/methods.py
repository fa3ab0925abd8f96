"""The methods paragraph: what was really done, in words fit for a paper."""

from typing import Any

import numpy as np

import spa_core as spa
from spa_core.display import Unit, count, number

from ..project.project import Settings
from ..project.saved import VERSION
from .fit_results import FitResults
from .instrument import measured_from
from .notes import caveats
from .polymer import polymer_methods, polymer_of_cell
from .population.results import PopulationResults
from .population.superposition import SUPERPOSITION_METHODS
from .screening import screening_methods
from .tables.glossary import BY_STRIDE

BATCH_COLUMNS = (
    "spring_constant",
    "temperature",
    "assumed",
    "recording",
    "persistence_length",
    "polymer",
    "edits",
    "stride",
    "windows",
    "noise_scheme",
    "diffusion_kind",
    "instrument_curves",
    "free_diffusion",
    "tested",
)
_MODEL = (
    f"SPA Lab {VERSION} with the surrogate process approximation of Calderon and colleagues "
    "(“Quantifying multiscale noise sources in single-molecule time series”): a "
    "diffusion of the extension, with internal force F and effective diffusion coefficient σ², "
    "pulled through a spring and observed with instrument noise."
)
_FIT = (
    "F and its gradient come from a penalised spline through the mean force, corrected for drag. "
    "σ² was estimated from Whittle's likelihood of the spectrum of the fluctuations about the mean "
    "path, and smoothed by a second penalised spline; neither spline depends on the windows. The "
    "model of the probe and the detector was chosen by Akaike's criterion, and the limits on σ² "
    "cover every model that the data left open. Bands are pointwise 95% intervals."
)
_NOISE = {
    "joint": "treated as white and estimated jointly with σ²",
    "filtered": "estimated jointly with σ², with averaging or a low-pass filter in the model",
    "tsrv": "estimated as half the mean squared increment (TSRV)",
    "modified-tsrv": "estimated as half the mean squared increment, less a two-scale estimate of "
    "the diffusion's share (modified TSRV)",
    "none": "set to zero",
    "auto": "estimated jointly with σ², with a low-pass filter in the model where the recording "
    "showed one",
}
_ZEROING = (
    "Sensor noise in the stage position, if there was any, was removed with the db5 wavelet, and "
    "the force was zeroed on the cantilever's free baseline."
)
_BATCH_ZEROING = (
    "In raw AFM retracts, sensor noise in the stage position was removed with the db5 wavelet, and "
    "the force was zeroed on the cantilever's free baseline where there was one."
)
_VIBRATIONS = "Steady vibrations, where the spectrum showed any, were allowed for in the fit."
_UNTESTED = "Teeth with too few samples for the test to have power are marked as untested."
_TOLD = ("vibration", "inertia", "memory", "band", "drag", "ruled out", "filter ignored")
_BOUNDS = "Where a recording did not resolve σ², only its bounds are given."
_RANGES = "Where σ² changed with the stride, it has no single value and its range is given."


def fit_methods(results: FitResults) -> str:
    analysis, units, result = results.analysis, results.units, results.result
    model, settings = result.model, analysis.settings
    chosen = "" if settings.windows else ", a number chosen from the length of the data"
    rejected = int(result.test.rejected(settings.alpha).sum())
    among_others = analysis.tooth and len(analysis.curve.teeth) > 1
    part = f"Tooth {results.tooth_number}" if among_others else "The part"
    sentences = [
        analysis.curve.provenance.note,
        f"The pull was analysed in {_MODEL}",
        *_recording(results),
        instrument_methods(results.instrument) if results.instrument else "",
        f"{part} from {_time(results, 0)} to {_time(results, -1)} {units.time.label} "
        f"({count(len(model.trace), 'sample')}{_thinning(model.stride)}) was cut into "
        f"{count(model.window_count, 'window')} of equal duration{chosen}.",
        _FIT,
        f"The model of this recording had {model.description}.",
        _noise(model.noise, settings),
        _testing(result.test.lag, settings.alpha),
        f"It rejected {rejected} of {count(model.window_count, 'window')}"
        + (
            f" (p-value of the whole selection: {result.test.text(settings.alpha)})."
            if result.assessment.tested
            else ", but there were too few samples to test."
        ),
        *_limits(results),
        f"Work distributions come from {settings.paths:,} simulated pulls of the fitted model "
        f"under the recorded stage motion (seed {settings.seed})"
        f"{'' if model.resolution.resolved else '; their spread is an upper limit'}.",
    ]
    return " ".join(filter(None, sentences))


def instrument_methods(instrument: spa.Instrument) -> str:
    left_out = len(instrument.left_out)
    found = spa.Estimate(instrument.diffusion, *instrument.diffusion_interval)
    return (
        f"The instrument was measured from the spectrum of {measured_from(instrument)}"
        f"{f', leaving out {left_out} disturbed' * bool(left_out)}. It was described as "
        f"{instrument.model}, and the free probe's σ² was {found.text(Unit('nm²/s'))}."
    )


def _batch_instruments(used: dict[str, set]) -> str:
    curves, values = used["instrument_curves"] - {0}, used["free_diffusion"]
    if not curves:
        return ""
    low, high = (number(limit(values, default=np.nan)) for limit in (min, max))
    found = f"The free probe had σ² = {low}{f' to {high}' * (low != high)} nm²/s."
    amount = f"{min(curves):,} to " * (len(curves) > 1) + count(max(curves), "curve")
    return (
        f"The instrument was measured from the pooled spectra of the free parts of {amount}, "
        "separately for each cantilever and alignment, and each tooth's fit drew on it. "
        + (found if values else "The free probe's σ² was only bounded.")
    )


def batch_methods(settings: Settings, used: dict[str, set]) -> str:
    """`used` holds the values that `BATCH_COLUMNS` take over the fitted teeth."""

    def spread(column: str, unit: str = "") -> str:
        low, high = (f"{limit(used[column]):,.4g}" for limit in (min, max))
        return f"{low if low == high else f'{low} to {high}'} {unit}".strip()

    assumed = sorted({name for names in used["assumed"] for name in names.split()})
    schemes = sorted(used["noise_scheme"])
    chosen = "" if settings.windows else ", a number chosen from the length of the data"
    thinning = "" if used["stride"] == {1} else f", with a stride of {spread('stride')},"
    sentences = [
        f"Pulls were analysed in {_MODEL}",
        f"The spring constant was {spread('spring_constant', 'pN/nm')} and the temperature "
        f"{spread('temperature', 'K')}.",
        f"Where a file did not state it, the {_listed(assumed)} was assumed." if assumed else "",
        _BATCH_ZEROING if "afm" in used["recording"] else "",
        _batch_instruments(used),
        *(_chains(used["polymer"]) if used["persistence_length"] else ()),
        "Some curves were corrected by the user, as the summary lists."
        if any(used["edits"])
        else "",
        f"Each tooth or simulated pull{thinning} was cut into {spread('windows')} windows of equal "
        f"duration{chosen}.",
        _VIBRATIONS if "afm" in used["recording"] else "",
        _FIT,
        _noise(schemes[0] if len(schemes) == 1 else "auto", settings),
        _BOUNDS if used["diffusion_kind"] - {"value", BY_STRIDE} else "",
        _RANGES if BY_STRIDE in used["diffusion_kind"] else "",
        _testing(settings.lag, settings.alpha),
        _UNTESTED if False in used["tested"] else "",
    ]
    return " ".join(filter(None, sentences))


def population_methods(pooled: PopulationResults) -> str:
    pool, population = pooled.pool, pooled.pool.population
    used: dict[str, set] = {column: set() for column in BATCH_COLUMNS}
    for row in pooled.rows.values():
        if "verdict" in row:
            add_used(used, row)
    excluded = len(pool.membership.current.pulls) - len(pool.membership.included)
    day, teeth = pool.membership.current.day, pool.membership.current.teeth
    thinned = day and day.screening.rules.increment and teeth != "all"
    unfitted = len(pool.membership.included) - len(pool.pulls)
    sentences = [
        pool.pulls[0].curve.provenance.note,
        screening_methods(day.screening, day.given) if day else "",
        "In curves that passed the rules, unfoldings with other increments were left out."
        if thinned
        else "",
        batch_methods(pool.settings, used),
        f"Of {pool.membership.current.description}, the work of "
        f"{len(population.alignment.members):,} was pooled.",
        f"The user excluded {count(excluded, 'pull')}." if excluded else "",
        f"{count(unfitted, 'pull')} could not be fitted." if unfitted else "",
        pooled.shown.counting,
        "The thermal and detector variance of each pull's work came from its model: in closed "
        f"form, or from {pooled.paths:,} simulated pulls (seed {pool.settings.seed}) where the "
        "force bends within a thermal width. The baseline's came from the "
        "error of its zero of force, where that was measured; the variance of the measured "
        "work beyond these was counted as conformational. The density of the work is a mixture "
        "fitted to the measured values with those known widths.",
        SUPERPOSITION_METHODS if used["persistence_length"] else "",
        *pooled.caveats,
    ]
    return " ".join(filter(None, sentences))


def add_used(used: dict[str, set], row: dict[str, Any]) -> None:
    for column in BATCH_COLUMNS:
        if (value := row.get(column)) is not None and value == value:
            used[column].add(value)


def _recording(results: FitResults) -> list[str]:
    curve, units, fitted = results.analysis.curve, results.units, results.result.model.recording
    trace, edits, tooth = curve.trace, curve.edits, results.analysis.tooth

    def marked(text: str, name: str) -> str:
        if name in trace.source.assumed:
            return f"{text} (assumed)"
        return text if getattr(results.options, name) is None else f"{text} (entered by the user)"

    stiffness = units.stiffness.text(trace.spring_constant, 4)
    sampling = f"{number(trace.sample_rate / 1e3, 4)} kHz"
    if trace.origin == "simulation":
        sampling = f"one per {units.time.text(trace.time_step)}"
    sentences = [
        f"The spring constant was {marked(stiffness, 'spring_constant')}, the temperature "
        f"{marked(f'{trace.temperature:.4g} K', 'temperature')}, the speed "
        f"{marked(units.speed.text(fitted.speed), 'speed')} and the sampling rate "
        f"{marked(sampling, 'sample_rate')}.",
    ]
    if sensitivity := results.options.sensitivity:
        sentences.append(f"The deflection sensitivity was set to {sensitivity:g} nm/V.")
    if curve.original.baseline:
        sentences.append(_ZEROING)
    sentences += trace.source.notes
    if edits.force_offset or edits.tilt or edits.contact:
        sentences.append(
            f"The zero of force was then moved by {number(edits.force_offset)} pN and tilted by "
            f"{number(edits.tilt)} pN/nm, and the contact moved by {number(edits.contact)} nm."
        )
    if edits.added or edits.removed:
        sentences.append("The automatic choice of teeth was corrected by the user.")
    if tooth and tooth.chain:
        sentences.append(polymer_methods(curve.polymer))
    return [sentence for sentence in sentences if sentence]


def _limits(results: FitResults) -> list[str]:
    """What qualifies the numbers belongs in the paper too."""
    model, assessment = results.result.model, results.result.assessment
    sentences = []
    if not model.resolution.resolved:
        sentences.append(caveats(results.result)["diffusion"])
    if (scan := assessment.stride_scan) and np.isfinite(scan.range[0]):
        sentences.append(
            f"Across strides of 1 to {scan.strides[-1]}, σ² ranged from "
            f"{results.units.diffusion.interval(*scan.range)}, "
            f"{'level within its errors' if scan.level else 'so it has no single value'}."
        )
    sentences += [f.text(results.units) for f in assessment.findings if f.kind in _TOLD]
    if any(finding.cause == "calibration" for finding in assessment.findings):
        sentences.append("The thermal motion disagrees with the stated calibration.")
    if assessment.transitions:
        sentences.append(
            f"A separate search found {count(len(assessment.transitions), 'transition')}."
        )
    return sentences


def _time(results: FitResults, sample: int) -> str:
    return f"{results.units.time(results.result.model.trace.time[sample]):.6g}"


def _thinning(stride: int) -> str:
    return "" if stride == 1 else f" after keeping one in {stride}"


def _chains(cells: set[str]) -> list[str]:
    return [polymer_methods(polymer_of_cell(cell)) for cell in sorted(cells or {""})]


def _noise(scheme: str, settings: Settings) -> str:
    if settings.noise == "auto":
        return f"Instrument noise was {_NOISE[scheme]}."
    return (
        f"For σ² and the Q-test, instrument noise was {_NOISE[scheme]}. F and its gradient always "
        f"come from the default fit, in which it is {_NOISE['auto']}."
    )


def _testing(lag: int, alpha: float) -> str:
    return (
        f"Each window's residuals were checked with the Q-test of Hong and Li (2005) at lag {lag} "
        f"and α = {alpha:g}, with p-values calibrated on simulated, fitted models."
    )


def _listed(names: list[str]) -> str:
    return " or ".join(names).replace("_", " ")
