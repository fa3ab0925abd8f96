"""What one export is about: an analysis, and where its curve came from."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

import spa_core as spa
from spa_core.display import Units

from ..analysis.analysis import Analysis, Result
from ..analysis.library import THERMAL, Curve
from ..analysis.measurement import FreeParts
from ..project.project import Display, ReadOptions
from ..project.safe_text import safe_stem
from ..project.saved import VERSION
from . import notes
from .model_curves import Ghost
from .polymer import polymer_cell

_Result = TypeVar("_Result")


@dataclass(frozen=True, kw_only=True)
class Screen:
    """What the page adds to the figures. Print and notebooks go by the defaults."""

    close_up: bool = False
    """Leave out most of the curve's baseline."""
    ghost: Ghost | None = None
    checkpoint: int | None = None
    marks_window: bool = False
    map_rows: Sequence[spa.MapRow] | None = None
    """As much of the rejection map as has been computed."""


@dataclass(frozen=True, kw_only=True, eq=False)
class FitResults:
    analysis: Analysis
    options: ReadOptions = field(default_factory=ReadOptions)
    display: Display = field(default_factory=Display)
    window_at: float | None = None
    """An extension in the window that the Check tab shows."""
    screen: Screen = Screen()
    memory: dict[object, tuple[object, Any]] = field(default_factory=dict)
    """A tab hands it on from one fit to the next, since a slider leaves most results valid."""

    def remember(self, compute: Callable[..., _Result], *arguments: Any, **named: Any) -> _Result:
        """Call `compute`, unless its last call had the same arguments."""
        if self.memory.get(compute, (None,))[0] != (arguments, named):
            self.memory[compute] = (arguments, named), compute(*arguments, **named)
        return self.memory[compute][1]

    @property
    def result(self) -> Result:
        if not self.analysis.result:
            raise spa.InputError(f"There is no fit. {self.analysis.problem}")
        return self.analysis.result

    @property
    def units(self) -> Units:
        return self.display.units(self.analysis.curve.trace)

    @property
    def model_for_any_m(self) -> spa.Model:
        """The curves and the work do not depend on M, so one model serves as M changes."""
        same = self.result.model.trace, self.analysis.settings.noise
        if self.memory.get(spa.Model, (None,))[0] != same:
            self.memory[spa.Model] = same, self.result.model
        return self.memory[spa.Model][1]

    @property
    def work(self) -> spa.WorkSample:
        model, settings = self.model_for_any_m, self.analysis.settings
        return self.remember(spa.simulate_work, model, paths=settings.paths, seed=settings.seed)

    @property
    def checkpoint(self) -> int:
        last, wanted = self.work.stage.size - 1, self.screen.checkpoint
        return last if wanted is None else min(wanted, last)

    @property
    def window(self) -> int:
        """The window at `window_at`, or else the one that fits worst."""
        at, model = self.window_at, self.result.model
        if at is None or not model.extension_range[0] <= at <= model.extension_range[1]:
            return int(self.result.test.p_value.argmin())
        low, high = model.columns["extension_low"], model.columns["extension_high"]
        return int(np.maximum(low - at, at - high).argmin())

    @property
    def schemes(self) -> spa.SchemeComparison:
        model, lag = self.result.model, self.analysis.settings.lag
        return self.remember(
            spa.compare_schemes, self.selected, model.window_count, stride=model.stride, lag=lag
        )

    @property
    def strides(self) -> spa.StrideScan:
        settings = self.analysis.settings
        return self.remember(spa.scan_strides, self.selected, settings.windows, settings.noise)

    @cached_property
    def rejections(self) -> Sequence[spa.MapRow]:
        rows = self.screen.map_rows
        return tuple(self.map_rows()) if rows is None else rows

    def map_rows(self) -> Iterator[spa.MapRow]:
        settings, stride = self.analysis.settings, self.result.model.stride
        yield from spa.rejection_map(
            self.selected, noise=settings.noise, stride=stride, lag=settings.lag
        )

    @property
    def selected(self) -> spa.Trace:
        """The samples that were to be fitted, if they could be."""
        recording = self.result.model.recording
        return self.analysis.trace or recording

    @property
    def tooth_number(self) -> int | None:
        index = self.analysis.tooth_index
        return None if index is None else index + 1

    @property
    def part(self) -> str:
        """The selection, as part of a file name."""
        return f"tooth{self.tooth_number}" if self.tooth_number else "range"

    @property
    def description(self) -> str:
        analysis, time = self.analysis, self.units.time
        if analysis.time_range:
            start, end = map(time, analysis.time_range)
            return f"From {start:.6g} to {end:.6g} {time.label}"
        if analysis.tooth and len(analysis.curve.teeth) > 1:
            return f"Tooth {self.tooth_number} of {len(analysis.curve.teeth)}"
        return "A thermal recording" if analysis.curve.status == THERMAL else "One pull"

    @property
    def heading(self) -> str:
        """The curve, and the part of it that is selected."""
        name, analysis = self.analysis.curve.trace.name, self.analysis
        part = analysis.time_range or (analysis.tooth and len(analysis.curve.teeth) > 1)
        return f"{name} · {self.description}" if part else name

    @property
    def stem(self) -> str:
        name = safe_stem(self.analysis.curve.trace.name)
        return f"{name}_{self.part}" if self.analysis.trace else name

    @property
    def about(self) -> dict[str, Any]:
        return self.about_fit if self.analysis.result else self.about_curve

    @property
    def instrument(self) -> spa.Instrument | None:
        return self.analysis.instrument

    @property
    def instruments(self) -> list[spa.Instrument]:
        return [self.instrument] if self.instrument else []

    @cached_property
    def measured_by(self) -> list[FreeParts]:
        """The files from which a script has to measure the instrument."""
        return measured_by([self.analysis.curve])

    @property
    def checksums(self) -> set[str]:
        sources = self.analysis.curve.trace.source, *(part.source for part in self.measured_by)
        return {checksum for source in sources for checksum in source.sha256}

    @cached_property
    def about_instrument(self) -> dict[str, Any]:
        return free_diffusion(self.instrument) if self.instrument else {"instrument_curves": 0}

    @cached_property
    def about_curve(self) -> dict[str, Any]:
        curve = self.analysis.curve
        trace, source = curve.trace, curve.trace.source
        springless = isinstance(trace, spa.SpringlessTrace)
        return {
            "curve": trace.name,
            "curve_number": curve_index(curve) + 1,
            "source_file": " | ".join(source.files),
            "source_sha256": " | ".join(source.sha256),
            "spring_constant": None if springless else trace.spring_constant,
            "temperature": trace.temperature,
            "speed": (self.analysis.trace or trace).speed if trace.has_clock else math.nan,
            "sample_rate": trace.sample_rate,
            "assumed": " ".join(sorted(source.assumed)),
            "read_options": _json(given(self.options)),
            "edits": _json(given(curve.edits)),
            "polymer": polymer_cell(curve.polymer),
            "findings": " ".join(note.text for note, _ in notes.findings(self.analysis)),
            "spa_lab_version": VERSION,
        }

    @cached_property
    def about_fit(self) -> dict[str, Any]:
        """The settings are those used, which the data may have chosen or cut back."""
        model, assessment = self.result.model, self.result.assessment
        scan = assessment.stride_scan
        least, greatest = scan.range if scan else (None, None)
        own_doing = any(f.cause == "unresolved" and f.remedy for f in assessment.findings)
        return {
            "sample_rate_needed": None if own_doing else model.resolution.sample_rate_needed,
            "diffusion_least": least,
            "diffusion_greatest": greatest,
            "overall_p_value": float(self.result.test.overall_p_value),
            "tested": bool(assessment.tested),
            "verdict": assessment.verdict,
            "tone": assessment.tone,
            "recording_model": model.description,
            "drag_share": model.drag_share,
            "instrument_curves": self.about_instrument["instrument_curves"],
            "tooth": self.tooth_number,
            "windows": model.window_count,
            "noise_scheme": model.noise,
            "stride": model.stride,
            "alpha": self.analysis.settings.alpha,
            "lag": self.result.test.lag,
            **self.about_curve,
        }


def free_diffusion(instrument: spa.Instrument) -> dict[str, Any]:
    low, high = instrument.diffusion_interval
    return {
        "instrument_curves": len(instrument.motions),
        "free_diffusion": instrument.diffusion,
        "free_diffusion_low": low,
        "free_diffusion_high": high,
    }


def measured_by(curves: Sequence[Curve]) -> list[FreeParts]:
    """`curves` are of one set of files."""
    borrowing = [curve for curve in curves if curve.borrows]
    measurement = borrowing[0].measurement if borrowing else None
    return measurement.parts_for(curve.trace for curve in borrowing) if measurement else []


def curve_index(curve: Curve) -> int:
    """Among the curves that `read` gives for its files."""
    return int(curve.key.partition("/")[2])


def given(choices: Any) -> dict[str, Any]:
    """The fields of a dataclass that differ from their defaults."""
    defaults = vars(type(choices)())
    return {name: value for name, value in vars(choices).items() if value != defaults[name]}


def _json(values: dict[str, Any]) -> str:
    return json.dumps(values, ensure_ascii=False) if values else ""
