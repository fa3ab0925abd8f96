"""The same selection under every noise scheme, and at every stride."""

import numpy as np

import spa_core as spa

from ..project.units import Unit, Units, number
from . import theme
from .model import CURVE_POINTS
from .notes import Note, Tone
from .tables import Drawing, Table, span

SCHEME_COLOURS = dict(
    zip(
        spa.NOISE_SCHEMES[1:],
        (theme.REJECTED, theme.MEASURED, theme.TRANSITION, theme.MODEL, theme.CHAIN),
        strict=True,
    )
)
SCHEME_HEADER = ["Scheme", "Mean σ²", "Noise", "Mean Q", "Rejected", "p", "The data"]
STRIDE_HEADER = ["Stride", "Sampling interval", "Mean σ²", "Mean Q", "p"]
_STANDINGS = {
    "preferred": "prefer it",
    "allowed": "allow it",
    "ruled out": "rule it out",
    "inapplicable": "have no filter",
}


def scheme_curves(comparison: spa.SchemeComparison, units: Units) -> Drawing:
    """For each scheme, σ² along the pull and each window's noise and Q."""
    tables: dict[str, Table] = {}
    for scheme, found in comparison.fits.items():
        model, columns = found.model, found.model.columns
        x = np.linspace(*model.extension_range, CURVE_POINTS)
        tables[f"{scheme}.curve"] = {
            "extension": units.length(x),
            "diffusion": units.diffusion(model.diffusion(x)),
        }
        known = found.noise.kind == "value"
        tables[f"{scheme}.windows"] = {
            "extension": units.length(columns["extension"]),
            "noise_sd": np.where(known, units.length(columns["noise_sd"]), np.nan),
            "statistic": found.test.statistic,
        }

    def every(table: str, column: str) -> list[np.ndarray]:
        return [tables[f"{scheme}.{table}"][column] for scheme in comparison.fits]

    critical = np.array([found.test.critical_value(0.05).mean()])
    tables["critical"] = {"statistic": critical}
    limits = {
        "extension": span(*every("curve", "extension")),
        "diffusion": span(0, *every("curve", "diffusion")),
        "noise_sd": span(0, *every("windows", "noise_sd")),
        "statistic": span(1.2 * critical, *every("windows", "statistic")),
    }
    resolved = any(found.model.resolution.resolved for found in comparison.fits.values())
    remarks = {} if resolved else {"diffusion": "No scheme resolves σ²: the table has the bounds."}
    return Drawing(tables=tables, limits=limits, remarks=remarks)


def scheme_rows(comparison: spa.SchemeComparison, alpha: float, units: Units) -> list[list[str]]:
    """The cells under `SCHEME_HEADER`."""
    return [
        [
            scheme,
            spa.Estimate(*found.model.mean_diffusion()).text(units.diffusion),
            found.noise.parts(units.length)[0],
            number(found.test.statistic.mean(), 2),
            f"{found.test.rejected(alpha).sum()} of {found.model.window_count}",
            found.test.text(alpha),
            _STANDINGS[found.standing],
        ]
        for scheme, found in comparison.fits.items()
    ]


def scheme_verdict(comparison: spa.SchemeComparison, in_use: spa.Model, alpha: float) -> Note:
    preferred, scheme = comparison.preferred, in_use.noise
    best, own = comparison.fits[preferred], comparison.fits[scheme]
    text = f"The data prefer “{preferred}”"
    tone: Tone = "good" if own.test.tested(alpha) else "info"
    if own.standing == "inapplicable":
        text, tone = f"{text}: a simulation has no filter to fit.", "warning"
    elif own.standing == "ruled out":
        ratio = in_use.mean_diffusion()[0] / best.model.mean_diffusion()[0]
        effect = f", which gives {number(ratio, 2)} times the σ²" if np.isfinite(ratio) else ""
        text, tone = f"{text}, and rule out the “{scheme}” in use{effect}.", "warning"
    elif not comparison.ruled_out:
        text = f"The data cannot tell the schemes apart. Keep to “{preferred}”, whose limits "
        text, tone = f"{text}allow for that.", "info"
    else:
        text += ", which is in use." if own is best else f", and allow the “{scheme}” in use."
    if failing := [
        f"“{name}”"
        for name in dict.fromkeys((scheme, preferred))
        if comparison.fits[name].test.overall_p_value < alpha
    ]:
        text += f" The Q-test rejects the fit with {' and with '.join(failing)}."
        tone = "warning" if own.test.overall_p_value < alpha else tone
    return Note(text=text, tone=tone)


def stride_curves(scan: spa.StrideScan, stride: int, alpha: float, units: Units) -> Drawing:
    resolved = np.isfinite(scan.diffusion)
    low, high = units.diffusion(scan.low), units.diffusion(scan.high)
    table = {
        "stride": scan.strides.astype(float),
        "diffusion": units.diffusion(scan.diffusion),
        "low": np.where(resolved, low, np.nan),
        "high": np.where(resolved, high, np.nan),
        "bound": np.where(resolved, np.nan, low),
        "statistic": scan.mean_statistic,
        "p_value": scan.overall_p_value,
        "rejected": np.where(scan.overall_p_value < alpha, scan.mean_statistic, np.nan),
    }
    top = span(0, table["high"], 1.2 * table["bound"])[1]
    limits = {
        "stride": (0.0, max(scan.strides[-1], stride) + 1.0),
        "diffusion": (0.0, min(top, 2.5 * span(0, table["diffusion"], table["bound"])[1])),
        "statistic": span(-1, 1, scan.mean_statistic),
    }
    return Drawing(tables={"scan": table, "in_use": {"stride": np.array([stride])}}, limits=limits)


def stride_rows(
    scan: spa.StrideScan, time_step: float, alpha: float, units: Units
) -> list[list[str]]:
    """The cells under `STRIDE_HEADER`."""
    interval = Unit("ms", 1e-3) if units.time.label == "s" else units.time
    return [
        [
            str(stride),
            interval.text(stride * time_step),
            spa.Estimate(scan.diffusion[row], scan.low[row], scan.high[row]).text(units.diffusion),
            number(scan.mean_statistic[row], 2),
            scan.tests[row].text(alpha),
        ]
        for row, stride in enumerate(scan.strides)
    ]


def stride_verdict(scan: spa.StrideScan, noise: str, units: Units) -> Note:
    resolved = int(np.isfinite(scan.diffusion).sum())
    if scan.strides.size == 1:
        return Note(text="This selection is too short to thin, so strides cannot be compared.")
    if resolved < 2:
        how_many = "Only one stride" if resolved else "No stride"
        return Note(text=f"{how_many} resolves σ², so strides cannot be compared.")
    if scan.level:
        text = f"σ² is level, within its errors, across the {resolved} strides that resolve it."
        known = np.isfinite(scan.diffusion)
        if (above := scan.strides[~known & (scan.low > scan.high[known].max())]).size:
            return Note(text=f"{text} The bound at stride {above[0]} disagrees: do not quote it.")
        return Note(text=text, tone="good")
    if noise != "auto":
        text = f"With “{noise}”, σ² depends on the stride. See whether it does with “auto” too."
        return Note(text=text, tone="warning")
    text = (
        f"σ² depends on the stride, so the model misses some motion. Quote the range, "
        f"{units.diffusion.interval(*scan.range)}: thinning until the Q-test passes only hides "
        "the fault."
    )
    return Note(text=text, tone="warning")
