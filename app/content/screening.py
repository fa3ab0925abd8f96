"""The words for screening: its rules, its steps, and its part of a methods paragraph."""

from typing import NamedTuple

import spa_core as spa
from spa_core.curves import Step, Verdict
from spa_core.display import count

from .notes import Note


class Rule(NamedTuple):
    label: str
    help: str
    clause: str
    """For the methods paragraph, with the rules' names in braces."""


class ScreeningTotals(NamedTuple):
    """What is said of a screening, for more curves than fit in memory."""

    rules: spa.ScreeningRules
    counts: tuple[Step, ...]


_Screened = spa.Screening | ScreeningTotals
EXPERIMENTS = {"polyprotein": "Polyprotein", "single": "Single ruptures", "any": "Anything"}
RULES = {
    "surface_zone": Rule(
        "Surface zone (nm)",
        "Peaks closer to the surface than this are ignored.",
        "peaks within {surface_zone:g} nm of the surface were ignored",
    ),
    "fewest_peaks": Rule(
        "Fewest peaks",
        "Counted beyond the surface zone, with the detachment.",
        "the least number of peaks was {fewest_peaks}",
    ),
    "most_peaks": Rule(
        "Most peaks",
        "Counted beyond the surface zone, with the detachment.",
        "the greatest number of peaks was {most_peaks}",
    ),
    "increment": Rule(
        "Increment (nm)",
        "The contour length that each unfolding should add.",
        "most increments of contour length had to lie within {increment_tolerance:g} nm of "
        "{increment:g} nm",
    ),
    "increment_tolerance": Rule(
        "Its tolerance (nm)", "How far an increment may lie from the expected one.", ""
    ),
    "usual_force": Rule(
        "Usual force (pN)",
        "Where one molecule gives way. Weak peaks and double molecules are judged against it.",
        "forces were judged against a usual {usual_force:g} pN",
    ),
    "detachment_force": Rule(
        "Least detachment (pN)",
        "The last peak must reach this force.",
        "the detachment had to reach {detachment_force:g} pN",
    ),
    "least_persistence": Rule(
        "Least persistence (nm)",
        "Strands side by side seem to have a shorter persistence length than one molecule.",
        "one tooth had to show a persistence length of {least_persistence:g} nm or more",
    ),
}
_STEPS = {
    "all": "All curves",
    "caught": "No molecule",
    "surface": "Surface peaks only",
    "peaks": "Number of peaks",
    "shape": "No polymer's shape",
    "increment": "Other increments",
    "force": "Weak peaks",
    "detachment": "Weak or no detachment",
    "double": "Several molecules",
    "rejected by hand": "Rejected by hand",
    "accepted by hand": "Accepted by hand",
}
_TAKEN_FOR = {
    "polyprotein": "for the sawtooth of one polyprotein",
    "single": "for the rupture of one tether",
    "any": "for any tooth",
}


def steps_table(screening: _Screened) -> tuple[list[str], list[list[str]]]:
    first, *steps = screening.counts
    rows = [
        [_STEPS[step.name], f"{step.change:+,}".replace("-", "−"), f"{step.left:,}"]
        for step in steps
        if step.change
    ]
    return ["Step", "Curves", "Left"], [[_STEPS[first.name], "", f"{first.left:,}"], *rows]


def screening_summary(screening: _Screened) -> Note:
    accepted, total = screening.counts[-1].left, screening.counts[0].left
    text = (
        f"Accepted: {accepted:,} of {count(total, 'curve')}, screened "
        f"{_TAKEN_FOR[screening.rules.experiment or 'any']}. Only these are pooled."
    )
    return Note(text=text, tone="good" if accepted else "warning")


def explanation(verdict: Verdict) -> str:
    if verdict.decision is None:
        return verdict.message or "It passes every rule."
    return f"{'Accepted' if verdict.decision else 'Rejected'} by hand. {verdict.message}".strip()


def screening_methods(screening: _Screened, given: spa.ScreeningRules) -> str:
    """`given` is the user's own part of the rules."""
    rules = vars(screening.rules)
    if not rules["increment_tolerance"]:
        rules = rules | {"increment": 0}
    clauses = [r.clause.format(**rules) for name, r in RULES.items() if r.clause and rules[name]]
    own = [name.replace("_", " ") for name, value in vars(given).items() if value is not None]
    first, *steps = screening.counts
    changes = [f"{_STEPS[s.name].lower()}, {abs(s.change):,}" for s in steps if s.change < 0]
    sentences = [
        f"The curves were screened {_TAKEN_FOR[rules['experiment']]}"
        + (f": {'; '.join(clauses)}." if clauses else "."),
        "The rules were derived from the pattern that recurs in these curves"
        + (f", except those that the user set ({', '.join(own)})." if own else "."),
        f"Of {count(first.left, 'curve')}, {steps[-1].left:,} "
        + ("was" if steps[-1].left == 1 else "were")
        + " accepted"
        + (
            f", {steps[-1].change:,} of them by hand against the rules."
            if steps[-1].change
            else "."
        ),
        f"The numbers refused at each step were: {'; '.join(changes)}." if changes else "",
    ]
    return " ".join(filter(None, sentences))
