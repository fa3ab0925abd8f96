"""What one export is about: an analysis, and where its curve came from."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import spa_core as spa
from spa_core import MapRow, SchemeComparison, compare_schemes, rejection_map

from ..analysis.analysis import Analysis, Result
from ..analysis.library import THERMAL, Curve
from ..analysis.measurement import FreeParts
from ..project.project import Display, ReadOptions
from ..project.safe_text import safe_stem
from ..project.saved import VERSION
from ..project.units import Units
from . import notes


@dataclass(frozen=True, kw_only=True, eq=False)
class FitResults:
    analysis: Analysis
    options: ReadOptions = field(default_factory=ReadOptions)
    display: Display = field(default_factory=Display)
    window_at: float | None = None
    """An extension in the window that the Check tab shows."""

    @property
    def result(self) -> Result:
        if not self.analysis.result:
            raise spa.InputError(f"There is no fit to export. {self.analysis.problem}")
        return self.analysis.result

    @property
    def units(self) -> Units:
        return self.display.units(self.analysis.curve.trace)

    @cached_property
    def work(self) -> spa.WorkSample:
        settings = self.analysis.settings
        return spa.simulate_work(self.result.model, paths=settings.paths, seed=settings.seed)

    @cached_property
    def schemes(self) -> SchemeComparison:
        model, lag = self.result.model, self.analysis.settings.lag
        return compare_schemes(self._selected, model.window_count, stride=model.stride, lag=lag)

    @cached_property
    def strides(self) -> spa.StrideScan:
        settings = self.analysis.settings
        return spa.scan_strides(self._selected, settings.windows, settings.noise)

    @cached_property
    def rejections(self) -> list[MapRow]:
        settings, stride = self.analysis.settings, self.result.model.stride
        return list(
            rejection_map(self._selected, noise=settings.noise, stride=stride, lag=settings.lag)
        )

    @property
    def _selected(self) -> spa.Trace:
        return self.analysis.trace or self.result.model.recording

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
        return {
            "curve": trace.name,
            "curve_number": curve_index(curve) + 1,
            "source_file": " | ".join(source.files),
            "source_sha256": " | ".join(source.sha256),
            "spring_constant": trace.spring_constant,
            "temperature": trace.temperature,
            "speed": (self.analysis.trace or trace).speed,
            "sample_rate": trace.sample_rate,
            "assumed": " ".join(sorted(source.assumed)),
            "read_options": _json(given(self.options)),
            "edits": _json(given(curve.edits)),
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
