"""One row for one tooth, as in a batch's summary and a population's list of pulls."""

from typing import Any

from spa_core import Estimate

from ..fit_results import FitResults
from .fit import TOOTH_COLUMNS, estimate_columns, standing, tooth_row

SUMMARY_COLUMNS = (
    "curve",
    "status",
    *TOOTH_COLUMNS,
    "diffusion",
    "diffusion_low",
    "diffusion_high",
    "diffusion_kind",
    "diffusion_least",
    "diffusion_greatest",
    "sample_rate_needed",
    "noise_sd",
    "noise_sd_low",
    "noise_sd_high",
    "noise_sd_kind",
    "free_diffusion",
    "free_diffusion_low",
    "free_diffusion_high",
    "instrument_curves",
    "recording_model",
    "drag_share",
    "measured_work",
    "passed",
    "tested",
    "overall_p_value",
    "rejected_windows",
    "transitions",
    "verdict",
    "tone",
    "findings",
    "problem",
    "windows",
    "noise_scheme",
    "stride",
    "alpha",
    "lag",
    "recording",
    "spring_constant",
    "temperature",
    "speed",
    "sample_rate",
    "assumed",
    "read_options",
    "edits",
    "polymer",
    "source_file",
    "curve_number",
    "source_sha256",
    "spa_lab_version",
)


def summary_row(results: FitResults) -> dict[str, Any]:
    analysis = results.analysis
    kind = analysis.curve.trace.kind
    row = {"status": "MD pull" if kind == "smd" else analysis.curve.status, "recording": kind}
    row |= results.about_instrument
    if analysis.tooth and results.tooth_number:
        row |= tooth_row(analysis.tooth, results.tooth_number)
    if analysis.result:
        return row | _fit_row(results)
    return row | results.about_curve | {"problem": analysis.problem}


def _fit_row(results: FitResults) -> dict[str, Any]:
    result = results.result
    model, assessment = result.model, result.assessment
    diffusion = Estimate(*model.mean_diffusion())
    return results.about_fit | {
        "start_time": float(model.trace.time[0]),
        "end_time": float(model.trace.time[-1]),
        "samples": len(model.trace),
        **estimate_columns("diffusion", diffusion),
        "diffusion_kind": standing(results) if diffusion.kind == "value" else diffusion.kind,
        **estimate_columns("noise_sd", assessment.noise),
        "measured_work": float(model.recording.work[-1]),
        "passed": bool(assessment.passed),
        "rejected_windows": int(result.test.rejected(results.analysis.settings.alpha).sum()),
        "transitions": len(assessment.transitions),
    }
