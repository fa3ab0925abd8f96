"""The sentences that go with a fit."""

from dataclasses import dataclass
from typing import Literal

import spa_core as spa
from spa_core.display import Units

from ..analysis.analysis import Analysis, Result

Tone = Literal["good", "info", "warning", "error"]

NO_FIT = "No fit: see the message above."


@dataclass(frozen=True, kw_only=True)
class Note:
    text: str
    tone: Tone = "info"
    action: str = ""
    """The label of its button, if it has one."""


def verdict(analysis: Analysis) -> Note:
    if not analysis.result:
        never = isinstance(analysis.curve.trace, spa.ThermalRecording | spa.SpringlessTrace)
        return Note(text=analysis.problem, tone="info" if never else "warning")
    return Note(text=analysis.result.assessment.verdict, tone=analysis.result.assessment.tone)


def caveats(result: Result) -> dict[str, str]:
    """What has to stand on the figures of σ², Q and work, lest they be read at face value."""
    assessment = result.assessment
    found = {} if assessment.tested else {"q": "Too few samples to test."}
    if assessment.diffusion.kind == "limits":
        found["diffusion"] = "σ² holds for this stride only."
        found["work"] = "This spread holds for this stride only."
    elif assessment.diffusion.kind != "value":
        bounded = assessment.diffusion.kind == "lower bound"
        found["diffusion"] = "σ² has only a lower bound." if bounded else "σ² is unresolved."
        found["work"] = "σ² is unresolved, so this spread is an upper limit."
    elif assessment.standing in ("ruled out", "inapplicable"):
        found["diffusion"] = found["work"] = "The data rule out this noise scheme."
    return found


def findings(
    analysis: Analysis, units: Units | None = None
) -> list[tuple[Note, spa.Remedy | None]]:
    """What the reader should know before quoting a number, most urgent first."""
    notes: list[tuple[Note, spa.Remedy | None]] = []
    for found in analysis.result.assessment.findings if analysis.result else ():
        action = found.remedy.label if found.remedy else ""
        note = Note(text=found.text(units or found.units), tone=found.tone, action=action)
        notes.append((note, found.remedy))
    return notes + [(Note(text=text), None) for text in _circumstances(analysis) if text]


def _circumstances(analysis: Analysis) -> list[str]:
    curve, settings = analysis.curve, analysis.settings
    texts = []
    if analysis.result and settings.stride > analysis.max_stride:
        texts.append(f"This selection is too short for a stride above {analysis.max_stride}.")
    if curve.status == "irregular":
        texts.append(curve.summary)
    if assumed := ", ".join(sorted(curve.trace.source.assumed)).replace("_", " "):
        texts.append(f"Assumed, since the file does not say: {assumed}. See Calibration.")
    return [*texts, *curve.trace.source.notes, curve.provenance.note]
