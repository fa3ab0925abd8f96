"""The verdict on a fit, and the cause of each rejection in plain words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import scipy

from ..arrays import Bools, Floats
from ..errors import require
from ..fitting.model import Model, engine_parts
from ..fitting.windows import FEWEST_SAMPLES, lagged_products, linear_trends, max_windows
from ..trace import Trace
from .findings import Finding, Remedy
from .instrument import instrument_findings
from .q_test import QTest, q_test
from .strides import StrideScan, scan_strides
from .transitions import Transition, find_transitions

# A cause is named only on evidence at this level.
_EVIDENCE = 1e-3
_COLOUR_LAGS = 5
_BLOCKS_PER_WINDOW = 5
_STRIDE_SCANS: WeakKeyDictionary[Trace, StrideScan] = WeakKeyDictionary()
_CAUSE_IN_A_FEW_WORDS = {
    "filtering": "the recording is filtered",
    "stride": "σ² depends on the stride",
    "noise": "this noise scheme does not suit the recording",
    "jump": "something changes suddenly along the curve",
    "curvature": "the windows are too wide for the curve",
    "outliers": "some samples are far out of line",
    "unknown": "the fluctuations are not those of one diffusion with white noise",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Assessment:
    verdict: str
    """One plain sentence."""
    passed: bool
    """Whether the whole trace passes the Q-test."""
    tested: bool
    """False if it passes on so few samples that a wrong model would pass too."""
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
        *_scheme(model, rejected, passed, alpha),
        *_stride(strides),
        *_jumps(model, rejected, transitions),
        *_outliers(model, rejected),
        *_curvature(model, rejected),
    ]
    unexplained = rejected.copy()
    unexplained[[window for finding in causes for window in finding.windows]] = False
    if not passed and (unexplained.any() or not causes):
        causes.append(_unexplained(model, unexplained))
    findings = [*causes, *instrument_findings(model)]
    return Assessment(
        verdict=_verdict(model, test, rejected, passed, causes, findings),
        passed=passed,
        tested=test.has_power or not passed,
        findings=findings,
        transitions=transitions,
        stride_scan=strides,
    )


def _stride_scan(recording: Trace) -> StrideScan:
    """No setting changes it, so it is kept for as long as its recording lives."""
    if recording not in _STRIDE_SCANS:
        _STRIDE_SCANS[recording] = scan_strides(recording)
    return _STRIDE_SCANS[recording]


def _verdict(
    model: Model,
    test: QTest,
    rejected: Bools,
    passed: bool,
    causes: list[Finding],
    findings: list[Finding],
) -> str:
    count, total = int(rejected.sum()), rejected.size
    if not passed:
        where = f"in {count} of {total} windows" if count else "over the trace as a whole"
        main = max(causes, key=lambda finding: len(finding.windows))
        advice = f"; try: {main.remedy.label.lower()}" if main.remedy else ""
        return f"The model fails {where}: {_CAUSE_IN_A_FEW_WORDS[main.cause]}{advice}."
    if not test.has_power:
        opening = f"There are too few samples to test the model ({len(model.trace)})"
    elif count:
        verb = "is" if count == 1 else "are"
        opening = f"The model fits: {count} of {total} windows {verb} rejected, as chance allows"
    else:
        opening = "The model fits: no window is rejected"
    found = {finding.cause for finding in findings}
    reservations = [
        text
        for applies, text in (
            ("calibration" in found, "the calibration looks wrong"),
            (
                model.noise != engine_parts(model).automatic.scheme and "filtering" in found,
                "it ignores the filter",
            ),
            ("stride" in found, "σ² depends on the stride"),
            ("drag" in found, "the drag is not subtracted"),
            ("jump" in found, "a transition is marked"),
            ("unresolved" in found, "σ² has only a lower bound"),
        )
        if applies
    ]
    joint = "but" if test.has_power else "and"
    return f"{opening}, {joint} {' and '.join(reservations)}." if reservations else f"{opening}."


def _indices(mask: Bools) -> tuple[int, ...]:
    return tuple(np.flatnonzero(mask).tolist())


def _scheme(model: Model, rejected: Bools, passed: bool, alpha: float) -> Iterator[Finding]:
    """The user's scheme is obeyed, but compared with the default."""
    if engine_parts(model).chosen is engine_parts(model).automatic or model.noise == "filtered":
        return
    if engine_parts(model).automatic.scheme == "filtered":
        yield Finding(
            cause="filtering",
            message=f"The recording is low-pass filtered or averaged, which “{model.noise}” "
            "ignores, so its σ² is wrong.",
            windows=_indices(rejected),
            remedy=Remedy(label="Fit the filter", noise="filtered"),
        )
        return
    gained = engine_parts(model).chosen.deviance - engine_parts(model).automatic.deviance
    if scipy.special.chdtrc(1, max(gained, 0)) < (_EVIDENCE if passed else alpha):
        fault = (
            "“none” mistakes the instrument's noise for diffusion, so σ² is too large."
            if model.noise == "none"
            else f"“{model.noise}” counts part of the thermal motion as noise, so σ² is off."
        )
        remedy = Remedy(label="Estimate the noise jointly", noise="joint")
        yield Finding(cause="noise", message=fault, windows=_indices(rejected), remedy=remedy)


def _stride(strides: StrideScan | None) -> Iterator[Finding]:
    if strides and not strides.level:
        low, high = (value * 1e-12 for value in strides.range)
        yield Finding(
            cause="stride",
            message=f"σ² is not level across strides: it ranges from {low:.2g} to {high:.2g} "
            "nm²/ps, so quote that range. Thinning until the test passes would only hide this.",
        )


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
    start, end = max(zip(starts, ends, strict=True), key=lambda span: span[1] - span[0])
    remedy = Remedy(
        label="Fit the longest part between transitions", time_range=(float(start), float(end))
    )
    yield Finding(
        cause="jump",
        message=f"Found {'; '.join(map(_describe, transitions))}. One smooth model cannot "
        "describe both sides, so the force is blurred there and σ² may be wrong.",
        windows=_indices(hit & rejected),
        remedy=remedy if end - start > 2 * FEWEST_SAMPLES * trace.time_step else None,
    )


def _describe(transition: Transition) -> str:
    where = f"at {transition.extension:.3g} nm"
    if transition.kind == "noise":
        return f"a {transition.size:.2g}-fold change of noise {where}"
    words = ("hump", "dip") if transition.duration else ("rise", "drop")
    return f"a {words[transition.size < 0]} of about {abs(transition.size):.0f} pN {where}"


def _by_window(model: Model) -> list[Floats]:
    return np.split(model.residuals, model.edges[1:-1])


def _outliers(model: Model, rejected: Bools) -> Iterator[Finding]:
    hit = np.zeros(rejected.size, bool)
    for window, part in enumerate(_by_window(model)):
        if rejected[window]:
            size = np.abs(part)
            worst = size.max() / max(np.median(size) / scipy.special.ndtri(0.75), 0.5)
            hit[window] = 2 * part.size * scipy.special.ndtr(-worst) < _EVIDENCE / 10
    if not hit.any():
        return
    outside = np.concatenate([[-1], np.flatnonzero(hit), [hit.size]])
    longest = int(np.diff(outside).argmax())
    start, stop = model.edges[outside[longest] + 1], model.edges[outside[longest + 1]]
    remedy = None
    if stop - start >= 2 * FEWEST_SAMPLES:
        span = (float(model.trace.time[start]), float(model.trace.time[stop - 1]))
        remedy = Remedy(label="Fit the longest part without outliers", time_range=span)
    yield Finding(
        cause="outliers",
        message="A few samples lie far outside the noise, as from a spike or a knock.",
        windows=_indices(hit),
        remedy=remedy,
    )


def _curvature(model: Model, rejected: Bools) -> Iterator[Finding]:
    """Residuals whose mean wanders within a window."""
    hit = np.zeros(rejected.size, bool)
    for window, part in enumerate(_by_window(model)):
        if rejected[window]:
            edges = np.arange(_BLOCKS_PER_WINDOW + 1) * part.size // _BLOCKS_PER_WINDOW
            wander = np.diff(edges) @ linear_trends(part, edges)[:, 0] ** 2 / part.var()
            hit[window] = scipy.special.chdtrc(_BLOCKS_PER_WINDOW - 2, wander) < _EVIDENCE
    if hit.any():
        more = min(max(2 * model.window_count, 8), max_windows(model.trace))
        remedy = Remedy(label=f"Use {more} windows", windows=more)
        yield Finding(
            cause="curvature",
            message="The force bends within a window more than the model follows.",
            windows=_indices(hit),
            remedy=remedy if more > model.window_count else None,
        )


def _unexplained(model: Model, windows: Bools) -> Finding:
    finding = Finding(
        cause="unknown",
        message="The residuals are not normal, and no jump, filter or outlier explains it. "
        "Treat σ² and the bands with caution there.",
        windows=_indices(windows),
    )
    products = lagged_products(model.residuals, _COLOUR_LAGS)
    colour = model.residuals.size * ((products[1:] / products[0]) ** 2).sum()
    if scipy.special.chdtrc(_COLOUR_LAGS - 1, colour) > _EVIDENCE:
        return finding
    could_fit = model.noise != "filtered" and model.trace.origin != "simulation"
    return replace(
        finding,
        message="The noise is coloured: a vibration, a resonance or a second slow motion is in "
        "the signal. Treat σ² and the bands with caution.",
        remedy=Remedy(label="Fit the noise's colour", noise="filtered") if could_fit else None,
    )
