"""What the curves show once they are laid over each other."""

import math

import spa_core as spa
from spa_core.display import count

from ..notes import Note
from .shown import PageText, PoolShown, refused_sentence

SUPERPOSITION_METHODS = (
    "For the superposition, one contour length was added to all the teeth of each curve, chosen to "
    "match its fitted lengths to those of the other curves; the mean of these shifts is zero."
)


def superposition_text(shown: PoolShown) -> PageText:
    try:
        found = shown.pool.superposition
    except spa.InputError as error:
        return PageText(verdict=Note(text=str(error), tone="warning"))
    left_out = len(shown.pool.superposed) - len(found.members)
    sentences = [
        f"{count(len(found.members), 'curve')} aligned in contour length, with "
        f"{count(len(found.peaks), 'peak')}.",
        "Curves with randomly spaced teeth would match as well." * found.by_chance,
        "Aligning makes one peak by itself, even of unrelated curves." * (len(found.peaks) == 1),
        f"Left out for want of a chain: {count(left_out, 'curve')}." * bool(left_out),
        refused_sentence(shown.pool),
    ]
    text = " ".join(filter(None, sentences))
    return PageText(verdict=Note(text=text, tone="warning" if found.by_chance else "info"))


def peaks_table(shown: PoolShown) -> tuple[list[str], list[list[str]]]:
    """The header and the rows."""
    length = shown.units.length

    def cell(estimate: spa.Estimate) -> str:
        return estimate.text(length.bare) if math.isfinite(estimate.value) else "–"

    header = ["Peak", "Curves", length.axis("Length"), length.axis("To the next")]
    return header, [
        [str(number), f"{peak.curves:,}", cell(peak.contour_length), cell(peak.increment)]
        for number, peak in enumerate(shown.pool.superposition.peaks, start=1)
    ]
