"""The sentences that go with a fit."""

from dataclasses import dataclass
from typing import Literal

import spa_core as spa

from ..analysis.analysis import Analysis, Result
from ..analysis.library import THERMAL
from ..project.units import Units

Tone = Literal["good", "info", "warning", "error"]

NO_FIT = "No fit: see the message above."


@dataclass(frozen=True, kw_only=True)
class Note:
    text: str
    tone: Tone = "info"
    action: str = ""
    """The label of its button, if it has one."""


def _only_informs(finding: spa.Finding) -> bool:
    """Whether the numbers on the page already allow for it."""
    allowed_for = finding.cause == "filtering" and not finding.remedy and not finding.windows
    return allowed_for or finding.cause in ("probe", "unresolved", "vibration", "inertia", "band")


def verdict(analysis: Analysis) -> Note:
    if not analysis.result:
        thermal = analysis.curve.status == THERMAL
        return Note(text=analysis.problem, tone="info" if thermal else "warning")
    assessment = analysis.result.assessment
    sound = assessment.passed and all(map(_only_informs, assessment.findings))
    return Note(
        text=assessment.verdict,
        tone=("good" if assessment.tested else "info") if sound else "warning",
    )


def caveats(result: Result) -> dict[str, str]:
    """What has to stand on the figures of σ², Q and work, lest they be read at face value."""
    untested = {} if result.assessment.tested else {"q": "Too few samples to test."}
    return _about_diffusion(result) | untested


def _about_diffusion(result: Result) -> dict[str, str]:
    scan = result.assessment.stride_scan
    if not result.model.resolution.resolved:
        return {
            "diffusion": "Unresolved: Findings says why.",
            "work": "σ² is unresolved, so this spread is an upper limit.",
        }
    if scan and not scan.level:
        return {
            "diffusion": "Holds for this stride only.",
            "work": "This spread holds for this stride only.",
        }
    return {}


def findings(
    analysis: Analysis, units: Units | None = None
) -> list[tuple[Note, spa.Remedy | None]]:
    """What the reader should know before quoting a number, most urgent first."""
    notes: list[tuple[Note, spa.Remedy | None]] = []
    for finding in analysis.result.assessment.findings if analysis.result else ():
        note = Note(
            text=units.restate(finding.message) if units else finding.message,
            tone="info" if _only_informs(finding) else "warning",
            action=finding.remedy.label if finding.remedy else "",
        )
        notes.append((note, finding.remedy))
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
