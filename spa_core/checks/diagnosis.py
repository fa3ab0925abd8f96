"""The verdict on a fit, and the cause of each rejection in plain words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..arrays import Bools, Floats
from ..curves.contact import tethered_times
from ..display import CAUSES, Estimate, Quantity, Statement, Tone, units_for
from ..errors import require
from ..fitting.model import Model, engine_parts
from ..fitting.windows import FEWEST_SAMPLES, lagged_products, linear_trends, max_windows
from ..trace import Trace
from .findings import Finding, Remedy
from .instrument import instrument_findings
from .q_test import QTest, q_test
from .schemes import Standing, scheme_standing
from .strides import StrideScan, scan_strides
from .transitions import Transition, find_transitions

# A cause is named only on evidence at this level.
_EVIDENCE = 1e-3
_COLOUR_LAGS = 5
_BLOCKS_PER_WINDOW = 5
_STRIDE_SCANS: WeakKeyDictionary[Trace, StrideScan] = WeakKeyDictionary()


@dataclass(frozen=True, kw_only=True, eq=False)
class Assessment:
    verdict: str
    """One plain sentence."""
    tone: Tone
    """It is "warning" if the verdict names a fault, and "info" if the model is untested."""
    passed: bool
    """Whether the whole trace passes the Q-test."""
    tested: bool
    """False if it passes on so few samples that a wrong model would pass too."""
    diffusion: Estimate
    """The σ² to quote: its geometric mean along the pull, or its range if the stride changes it."""
    noise: Estimate
    """The sd of the instrument's noise."""
    standing: Standing
    """What the data say of the noise scheme in use."""
    findings: list[Finding]
    transitions: list[Transition]
    stride_scan: StrideScan | None
    """For simulations only, where a slow hidden motion can make σ² depend on the stride."""


def assess(model: Model, test: QTest | None = None, alpha: float = 0.05) -> Assessment:
    """Run every check on a model."""
    require(model, Model, "assess")
    test = q_test(model) if test is None else require(test, QTest, "assess")
    rejected, passed = test.rejected(alpha), test.overall_p_value >= alpha
    transitions = find_transitions(model, alpha)
    strides = _stride_scan(model.recording) if model.trace.origin == "simulation" else None
    causes = [
        *_scheme(model, rejected),
        *_stride(strides),
        *_jumps(model, rejected, transitions),
        *_outliers(model, rejected),
        *_curvature(model, rejected),
    ]
    unexplained = rejected.copy()
    unexplained[[window for finding in causes for window in finding.windows]] = False
    if not passed and (unexplained.any() or not causes):
        causes.append(_unexplained(model, unexplained))
    units, tested = units_for(model.trace), test.tested(alpha)
    findings = [replace(found, units=units) for found in (*causes, *instrument_findings(model))]
    faulty = any(finding.tone == "warning" for finding in findings)
    diffusion = Estimate(*model.mean_diffusion())
    if diffusion.kind == "value" and strides and not strides.level:
        diffusion = Estimate(np.nan, *strides.range)
    return Assessment(
        verdict=_pass(model, rejected, tested, findings) if passed else _failure(rejected, causes),
        tone="warning" if faulty else "good" if tested else "info",
        passed=passed,
        tested=tested,
        diffusion=diffusion,
        noise=Estimate.of_noise(model.noise_sd, *model.noise_interval()),
        standing=scheme_standing(model),
        findings=findings,
        transitions=transitions,
        stride_scan=strides,
    )


def _stride_scan(recording: Trace) -> StrideScan:
    """No setting changes it, so it is kept for as long as its recording lives."""
    if recording not in _STRIDE_SCANS:
        _STRIDE_SCANS[recording] = scan_strides(recording)
    return _STRIDE_SCANS[recording]


def _failure(rejected: Bools, causes: list[Finding]) -> str:
    count = int(rejected.sum())
    where = f"in {count} of {rejected.size} windows" if count else "over the trace as a whole"
    main = max(causes, key=lambda finding: len(finding.windows))
    advice = f"; try: {main.remedy.label.lower()}" if main.remedy else ""
    return f"The model fails {where}: {_in_brief(main)}{advice}."


def _pass(model: Model, rejected: Bools, tested: bool, findings: list[Finding]) -> str:
    """It names every finding that keeps the verdict from being good."""
    if not tested:
        opening = f"There are too few samples to test the model ({len(model.trace)})"
    elif count := int(rejected.sum()):
        which = f"{count} of {rejected.size} windows {'is' if count == 1 else 'are'}"
        opening = f"The model fits: {which} rejected, as chance allows"
    else:
        opening = "The model fits: no window is rejected"
    grave = [found for found in findings if found.tone == "warning" or found.cause == "unresolved"]
    reservations = " and ".join(map(_in_brief, grave))
    return f"{opening}, {'but' if tested else 'and'} {reservations}." if grave else f"{opening}."


def _in_brief(finding: Finding) -> str:
    return CAUSES[finding.cause] + ", which this scheme ignores" * (finding.cause == "filtering")


def _indices(mask: Bools) -> tuple[int, ...]:
    return tuple(mask.nonzero()[0].tolist())


def _scheme(model: Model, rejected: Bools) -> Iterator[Finding]:
    """The user's scheme is obeyed, but compared with the default."""
    preferred = engine_parts(model).automatic.scheme
    if (standing := scheme_standing(model)) in ("ruled out", "inapplicable"):
        kind = "no filter" if standing == "inapplicable" else "ruled out"
        yield Finding(
            "filter ignored" if preferred == "filtered" else kind,
            {"scheme": model.noise, "preferred": preferred},
            cause="filtering" if preferred == "filtered" else "noise",
            windows=_indices(rejected),
            remedy=Remedy(noise=preferred),
        )


def _stride(strides: StrideScan | None) -> Iterator[Finding]:
    if strides and not strides.level:
        diffusion = Quantity(Estimate(np.nan, *strides.range), "nm²/s")
        yield Finding("stride", {"diffusion": diffusion}, cause="stride")


def _jumps(model: Model, rejected: Bools, transitions: list[Transition]) -> Iterator[Finding]:
    if not transitions:
        return
    trace = model.trace
    samples = np.searchsorted(trace.time, [transition.time for transition in transitions])
    hit = np.zeros(rejected.size, bool)
    hit[np.searchsorted(model.edges, samples, side="right") - 1] = True
    margins = [max(t.duration, 0.01 * np.ptp(trace.time[[0, -1]])) for t in transitions]
    starts = [trace.time[0], *(t.time + m for t, m in zip(transitions, margins, strict=True))]
    ends = [*(t.time - m for t, m in zip(transitions, margins, strict=True)), trace.time[-1]]
    yield Finding(
        "jump",
        {"changes": [_describe(transition) for transition in transitions]},
        cause="jump",
        windows=_indices(hit & rejected),
        remedy=_longest_part(trace, starts, ends),
    )


def _longest_part(trace: Trace, starts: ArrayLike, ends: ArrayLike) -> Remedy | None:
    """The surface and the free baseline are often the longest, but hold no molecule."""
    parts = np.clip(np.column_stack([starts, ends]), *tethered_times(trace)).tolist()
    start, end = max(parts, key=lambda part: part[1] - part[0], default=(0, 0))
    is_enough = end - start > 2 * FEWEST_SAMPLES * trace.time_step
    return Remedy(time_range=(start, end)) if is_enough else None


def _describe(transition: Transition) -> Statement:
    where = {"extension": Quantity(transition.extension, "nm")}
    if transition.kind == "noise":
        return Statement("noise step", {"factor": Quantity(transition.size, digits=2), **where})
    shape = (("hump", "dip") if transition.duration else ("rise", "drop"))[transition.size < 0]
    force = Quantity(abs(transition.size), "pN", 2)
    return Statement("force step", {"shape": shape, "force": force, **where})


def _rejected_parts(model: Model, rejected: Bools) -> dict[int, Floats]:
    return {i: model.residuals[model.edges[i] : model.edges[i + 1]] for i in _indices(rejected)}


def _outliers(model: Model, rejected: Bools) -> Iterator[Finding]:
    hit = np.zeros(rejected.size, bool)
    for window, part in _rejected_parts(model, rejected).items():
        size = np.abs(part)
        worst = size.max() / max(np.median(size) / scipy.special.ndtri(0.75), 0.5)
        hit[window] = 2 * part.size * scipy.special.ndtr(-worst) < _EVIDENCE / 10
    if not hit.any():
        return
    outside = np.concatenate([[-1], np.flatnonzero(hit), [hit.size]])
    time, starts, stops = model.trace.time, model.edges[outside[:-1] + 1], model.edges[outside[1:]]
    remedy = _longest_part(
        model.trace, time[starts[starts < stops]], time[stops[starts < stops] - 1]
    )
    yield Finding("outliers", cause="outliers", windows=_indices(hit), remedy=remedy)


def _curvature(model: Model, rejected: Bools) -> Iterator[Finding]:
    """Residuals whose mean wanders within a window."""
    hit = np.zeros(rejected.size, bool)
    for window, part in _rejected_parts(model, rejected).items():
        edges = np.arange(_BLOCKS_PER_WINDOW + 1) * part.size // _BLOCKS_PER_WINDOW
        wander = np.diff(edges) @ linear_trends(part, edges)[:, 0] ** 2 / part.var()
        hit[window] = scipy.special.chdtrc(_BLOCKS_PER_WINDOW - 2, wander) < _EVIDENCE
    if hit.any():
        more = min(max(2 * model.window_count, 8), max_windows(model.trace))
        remedy = Remedy(windows=more) if more > model.window_count else None
        yield Finding("curvature", cause="curvature", windows=_indices(hit), remedy=remedy)


def _unexplained(model: Model, windows: Bools) -> Finding:
    products = lagged_products(model.residuals, _COLOUR_LAGS)
    colour = model.residuals.size * ((products[1:] / products[0]) ** 2).sum()
    if scipy.special.chdtrc(_COLOUR_LAGS - 1, colour) > _EVIDENCE:
        return Finding("not normal", cause="unknown", windows=_indices(windows))
    could_fit = model.noise != "filtered" and model.trace.origin != "simulation"
    remedy = Remedy(noise="filtered") if could_fit else None
    return Finding("coloured", cause="unknown", windows=_indices(windows), remedy=remedy)
