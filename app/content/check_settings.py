"""The same selection under every noise scheme, and at every stride."""

import numpy as np

import spa_core as spa
from spa_core.display import Unit, Units, number

from .notes import Note, Tone

SCHEME_HEADER = ["Scheme", "Mean σ²", "Noise", "Mean Q", "Rejected", "p", "The data"]
STRIDE_HEADER = ["Stride", "Sampling interval", "Mean σ²", "Mean Q", "p"]
_STANDINGS = {
    "preferred": "prefer it",
    "allowed": "allow it",
    "ruled out": "rule it out",
    "inapplicable": "have no filter",
}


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
