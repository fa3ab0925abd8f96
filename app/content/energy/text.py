"""What is said of a free-energy profile: on the page, in the report and in the methods."""

from collections import Counter

import numpy as np

from spa_core.display import count, probability
from spa_core.energy import GAUSSIAN_LEVEL

from ...analysis.energy import EnergyData
from ...project.saved import VERSION
from ..notes import Note
from ..readouts import Readout
from .shown import METHOD_NAMES, EnergyShown

_ESTIMATORS = {
    "cumulant": "the second cumulant of the work",
    "jarzynski": "Jarzynski's equality",
    "hummer-szabo": "the estimator of Hummer and Szabo (2001)",
    "bidirectional": "the bidirectional estimator of Minh and Adib (2008)",
    "zero-speed": "a linear extrapolation of the mean work to zero speed",
}
# In kT: a smaller effect of noise is not worth a sentence.
_NOTICEABLE = 0.1


def verdict(shown: EnergyShown) -> Note:
    text = f"{shown.cut} {shown.profile.summary(shown.units)}".strip()
    return Note(text=text, tone=shown.profile.tone)


def heading(data: EnergyData) -> str:
    speeds = len({abs(each.speed) for each in data.profile.speeds})
    text = f"{count(len(data.pulls), 'pull')} at {count(speeds, 'speed')}"
    kind = data.pulls[0].curve.provenance.kind
    return text if kind == "own" else f"{kind.capitalize()}: {text}"


def readouts(shown: EnergyShown) -> list[Readout]:
    profile, unit = shown.profile, shown.units.energy
    found = profile.difference
    details = {
        "Jarzynski": f"expected bias {unit.text(found.jarzynski_bias, 2)}",
        "second cumulant": "holds for Gaussian work",
        "Bennett": f"with {count(found.reverse_work.size, 'reverse pull')}",
    }
    meaning = "The change in free energy from one end of λ to the other, with any spring."
    gaussian = "not Gaussian" if profile.gaussian_p < GAUSSIAN_LEVEL else "may be Gaussian"
    rows = [
        Readout.of("ΔF", profile.change, unit, meaning, "no value, only bounds"),
        Readout("Estimator", METHOD_NAMES[profile.method], count(len(profile.members), "pull")),
        *(
            Readout.of(name.capitalize(), estimate, unit, why=found.doubts[name] or details[name])
            for name, estimate in found.estimators.items()
        ),
    ]
    if np.isfinite(p_value := profile.gaussian_p):
        meaning = "By the test of Shapiro and Wilk. With few pulls it finds only gross departures."
        rows.append(Readout("The work", gaussian, f"p {_equals(probability(p_value))}", meaning))
    return rows


def findings(shown: EnergyShown) -> list[Note]:
    profile, units = shown.profile, shown.units
    texts = [
        f"The work is counted from λ = {units.length.interval(*profile.stage_range)}.",
        "Every estimate assumes that each pull began from its own sample of equilibrium.",
        *(
            f"Left out: {count(number, 'pull')}, each because {reason}."
            for reason, number in Counter(profile.left_out.values()).items()
        ),
    ]
    if modes := profile.modes:
        means = ", ".join(f"{units.energy.text(mode.work.mean())}" for mode in modes)
        texts.append(
            f"The work has {len(modes)} modes, near {means}, and each has its own profile. If they "
            "come from different starting structures, keep one group at a time to test its profile."
        )
    if len(speeds := {abs(each.speed) for each in profile.speeds}) > 1:
        texts.append(
            f"There are pulls at {len(speeds)} speeds, which check each other. The work and the "
            f"friction are shown for {units.speed.text(profile.speed)}."
        )
    if profile.fault != "too noisy" and -profile.noise_bias > _NOTICEABLE * profile.thermal_energy:
        texts.append(
            "The force changes at random from row to row, which can lower an estimate from one "
            f"direction by up to {units.energy.text(-profile.noise_bias, 2)}."
        )
    return [Note(text=text) for text in texts]


def methods(shown: EnergyShown) -> str:
    profile, units = shown.profile, shown.units
    pulls = ", ".join(
        f"{count(each.pulls, 'forward pull' if each.speed > 0 else 'reverse pull')} at "
        f"{units.speed.text(abs(each.speed))}"
        for each in profile.speeds
    )
    what = "molecule and spring against the spring's centre" if profile.includes_spring else ""
    sentences = [
        f"The free-energy profile of the {what or 'molecule'} was estimated with SPA Lab {VERSION} "
        f"by {_ESTIMATORS[profile.method]}, from {pulls}, between λ = "
        f"{units.length.interval(*profile.stage_range).replace(' to ', ' and ')}.",
        "The spring's energy was divided out as by Hummer and Szabo (2001)."
        * (profile.method in ("cumulant", "zero-speed") and profile.removes_spring),
        "Its 95% limits come from resampling the pulls." * profile.converged,
        verdict(shown).text,
    ]
    return " ".join(filter(None, sentences))


def _equals(value: str) -> str:
    return value if value.startswith("<") else f"= {value}"
