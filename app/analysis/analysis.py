"""From a curve, a selection and settings to a tested model. The page and the command share it."""

from dataclasses import dataclass, replace

import spa_core as spa
from spa_core.curves import Tooth, default_tooth
from spa_core.fitting import refit

from ..project.project import Selection, Settings
from .library import THERMAL, Curve


@dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    model: spa.Model
    test: spa.QTest
    assessment: spa.Assessment


@dataclass(frozen=True, kw_only=True, eq=False)
class Analysis:
    """What came of one selection: a result, or the reason why there is none."""

    curve: Curve
    settings: Settings
    tooth_index: int | None = None
    time_range: tuple[float, float] | None = None
    trace: spa.Trace | None = None
    """The selected part of the curve."""
    max_windows: int = 1
    max_stride: int = 1
    result: Result | None = None
    problem: str = ""

    @property
    def tooth(self) -> Tooth | None:
        return None if self.tooth_index is None else self.curve.teeth[self.tooth_index]

    @property
    def instrument(self) -> spa.Instrument | None:
        """A curve that its owner zeroed has one only in its teeth."""
        traces = self.curve.trace, self.trace, *(tooth.trace for tooth in self.curve.teeth)
        return next((t.instrument for t in traces if t is not None and t.instrument), None)

    @property
    def selected(self) -> tuple[Curve, int | None, tuple[float, float] | None]:
        """Equal for two analyses of the same samples."""
        return self.curve, self.tooth_index, self.time_range


def analyse(
    curve: Curve,
    selection: Selection,
    settings: Settings,
    previous: Analysis | None = None,
    *,
    model: spa.Model | None = None,
) -> Analysis:
    """Fit and test the selection, reusing whatever of `previous` the settings leave valid.

    `model` is the selection's under these settings, if it has been fitted already.
    """
    analysis = Analysis(
        curve=curve,
        settings=settings,
        tooth_index=tooth_index(curve, selection),
        time_range=selection.time_range,
    )
    if previous and previous.selected != analysis.selected:
        previous = None
    try:
        trace = previous.trace if previous and previous.trace else _selected(analysis)
        analysis = replace(analysis, trace=trace)
        max_stride = previous.max_stride if previous else spa.max_stride(trace)
        stride = min(settings.stride, max_stride)
        max_windows = spa.max_windows(trace, stride)
        analysis = replace(analysis, max_windows=max_windows, max_stride=max_stride)
        windows, _, _ = _fit_settings(analysis)
        if previous and previous.result and _fit_settings(previous) == _fit_settings(analysis):
            model = previous.result.model
        elif previous and previous.result and previous.result.model.stride == stride:
            model = refit(previous.result.model, windows, settings.noise)
        elif model is None:
            model = spa.fit(trace, windows=windows, noise=settings.noise, stride=stride)
        test = spa.q_test(model, lag=settings.lag)
        assessment = spa.assess(model, test, alpha=settings.alpha)
    except spa.InputError as error:
        return replace(analysis, problem=str(error))
    return replace(analysis, result=Result(model=model, test=test, assessment=assessment))


def tooth_index(curve: Curve, selection: Selection) -> int | None:
    if selection.time_range or not curve.teeth:
        return None
    for index, tooth in enumerate(curve.teeth if selection.tooth_at is not None else ()):
        if tooth.time_range[0] <= (selection.tooth_at or 0.0) <= tooth.time_range[1]:
            return index
    return None if curve.status == "miss" else default_tooth(list(curve.teeth))


def _selected(analysis: Analysis) -> spa.Trace:
    if analysis.curve.status == THERMAL:
        raise spa.InputError(analysis.curve.summary)
    if analysis.time_range:
        return analysis.curve.trace.between(*analysis.time_range)
    if analysis.tooth:
        return analysis.tooth.trace
    raise spa.InputError(
        f"{analysis.curve.summary} Open another curve, or drag over a range to fit it anyway."
    )


def _fit_settings(analysis: Analysis) -> tuple[int | None, str, int]:
    settings = analysis.settings
    windows = settings.windows and min(settings.windows, analysis.max_windows)
    return windows, settings.noise, min(settings.stride, analysis.max_stride)
