"""The model's parameters, and the special cases of it among which the data choose."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from ..arrays import Ints

# ln σ² of the free probe and of the pull, and three contrasts between the quarters of the pull.
FREE, LEVEL, SHAPE = 0, 1, 2
MASS, WAKE, NOISE, FLICKER = 5, 6, 7, 8
# ln of the thermal variance over what equipartition gives.
AMPLITUDE = 9
# The filter passes 1/(1 + Σ aⱼ·(f/cutoff)^(2·FILTER_POWERS[j])). CUTOFF is a logarithm.
CUTOFF, FILTER = 10, 11
FILTER_POWERS = (1, 2, 3, 4, 12)
# A photodiode passes this share of the power at once, past the first of those terms.
PROMPT = 16
# For each term of the friction's memory: ln of its weight, and ln of its time.
MEMORY, MOST_MEMORIES = 17, 2
# ln of a factor on the noise along the pull, with the same contrasts as its ln σ².
UNSTEADY = 21
# For each vibration line: its frequency, ln of its half width, and its variance.
LINE, MOST_LINES = 25, 8
SIZE = LINE + 3 * MOST_LINES

Detector = Literal[
    "plain", "averaged", "bessel", "butterworth", "steep", "diode", "flexible", "smoothed"
]
Term = Literal["mass", "wake", "flicker", "amplitude", "memory", "line", "unsteady"]

# The four-pole Bessel filter, from its polynomial, with the −3 dB point at 2.1139.
_BESSEL = np.array([1575, 135, 10, 1, 0]) / 11025 * 2.11392 ** (2 * np.array(FILTER_POWERS))
FILTER_SHAPES = {
    "bessel": _BESSEL,
    "butterworth": np.array([0.0, 0, 0, 1, 0]),
    "steep": np.array([0.0, 0, 0, 0, 1]),
    # One free pole with a prompt share, behind the steep filter that a trap's converter has.
    "diode": np.array([10.0, 0, 0, 0, 1]),
    "flexible": _BESSEL,
    "smoothed": _BESSEL,
}
_DETECTOR_WORDS = {
    "plain": "no filter",
    "averaged": "averaging over each sample",
    "bessel": "a Bessel filter",
    "butterworth": "a Butterworth filter",
    "steep": "a steep digital filter",
    "diode": "a photodiode's slow response",
    "flexible": "a filter of free shape",
    "smoothed": "smoothing of the recorded samples",
}


@dataclass(frozen=True)
class Candidate:
    """A detector, and the terms that are added to the paper's massless probe and white noise."""

    detector: Detector = "plain"
    terms: tuple[Term, ...] = ()
    """ "memory" and "line" can stand more than once."""

    @property
    def low_pass(self) -> bool:
        return self.detector in FILTER_SHAPES

    @property
    def free_shape(self) -> bool:
        return self.detector in ("flexible", "smoothed")

    @property
    def is_papers(self) -> bool:
        return self.detector == "plain" and not set(self.terms) - {"amplitude", "line", "unsteady"}

    def plus(self, term: Term) -> "Candidate":
        return replace(self, terms=(*self.terms, term))

    @property
    def line_shapes(self) -> list[int]:
        """Each line's place and width. Set free again, a faint line wanders to a chance peak, and
        the deviance that it gains there would move the limits of σ²."""
        lines = range(LINE, LINE + 3 * self.terms.count("line"), 3)
        return [index for line in lines for index in (line, line + 1)]

    @property
    @cache  # noqa: B019  # candidates are few, and made anew for every pull
    def parameters(self) -> Ints:
        """Those that it estimates besides σ²."""
        singles = {"mass": MASS, "wake": WAKE, "flicker": FLICKER, "amplitude": AMPLITUDE}
        found = [NOISE, *(index for term, index in singles.items() if term in self.terms)]
        if self.free_shape:
            found += range(FILTER, FILTER + len(FILTER_POWERS))
        elif self.low_pass:
            found += [CUTOFF, FILTER, PROMPT] if self.detector == "diode" else [CUTOFF]
        found += range(MEMORY, MEMORY + 2 * self.terms.count("memory"))
        found += range(UNSTEADY, UNSTEADY + 4 * self.terms.count("unsteady"))
        found += range(LINE, LINE + 3 * self.terms.count("line"))
        return np.array(found)

    def __str__(self) -> str:
        memories, lines = self.terms.count("memory"), self.terms.count("line")
        parts = [
            "a probe with mass" if "mass" in self.terms else "a massless probe",
            "a wake in the liquid" * ("wake" in self.terms),
            f"friction with {memories} memory time{'s' * (memories > 1)}" * (memories > 0),
            _DETECTOR_WORDS[self.detector],
            "1/f noise" * ("flicker" in self.terms),
            f"{lines} vibration line{'s' * (lines > 1)}" * (lines > 0),
            "noise that changes along the pull" * ("unsteady" in self.terms),
            "a free thermal variance" * ("amplitude" in self.terms),
        ]
        *first, last = filter(None, parts)
        return f"{', '.join(first)} and {last}"
