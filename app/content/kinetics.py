"""What is said of a fit of rates: on the page, in the report and in the methods."""

import numpy as np

import spa_core as spa
from spa_core.display import Unit, Units, count, number
from spa_core.kinetics import SpeedGroup

from ..project.saved import VERSION
from .notes import Note
from .readouts import Readout

TITLE = "Kinetics"
MODEL_NAMES = {"bell": "Bell", "dudko": "Dudko, ν = 2/3", "dudko-cusp": "Dudko, ν = 1/2"}
PARAMETERS = {
    "distance": ("x‡", Unit("nm"), "The distance to the transition state, along the pull."),
    "rate": ("k₀", Unit("s⁻¹"), "The rate of one domain or bond, extrapolated to zero force."),
    "barrier": ("ΔG‡", Unit("kT"), "The height of the barrier at zero force."),
}
_MOST_NAMED = 12
_DUDKO = "the model of Dudko, Hummer and Szabo (2006) with ν = "
_MODELS = {"bell": "Bell's model", "dudko": f"{_DUDKO}2/3", "dudko-cusp": f"{_DUDKO}1/2"}
_EVENTS = {"polyprotein": "unfolding", "single": "last rupture", "table": "rupture"}
_COUNTING = {
    "polyprotein": "Each wait was weighted by the number of domains still folded. The detachment "
    "was a censored wait, and the domains that outlasted it were allowed for.",
    "single": "Only the last rupture of each curve was counted, as that of a single bond.",
    "table": "Each row was taken as one bond or domain, loaded steadily at its stated rate.",
}


def pace_unit(kinetics: spa.Kinetics) -> Unit:
    return Unit("nm/s" if kinetics.has_speeds else "pN/s")


def pace_text(*groups: SpeedGroup) -> str:
    slow, fast = groups[0].slowest, groups[-1].fastest
    return number(slow) if fast < 1.03 * slow else f"{number(slow)}–{number(fast)}"


def sample_text(kinetics: spa.Kinetics) -> str:
    """Such as "703 unfoldings in 120 curves at 200–6,000 nm/s"."""
    curves = np.unique(np.concatenate([group.curves for group in kinetics.groups])).size
    among = f" in {count(curves, 'curve')}" * (kinetics.experiment != "table")
    events = count(kinetics.ruptures, _EVENTS[kinetics.experiment])
    return f"{events}{among} at {pace_text(*kinetics.groups)} {pace_unit(kinetics).label}"


def values_text(kinetics: spa.Kinetics) -> str:
    def stated(name: str, estimate: spa.Estimate) -> str:
        symbol, unit, _ = PARAMETERS[name]
        verb = {"value": " =", "limits": " from", "unknown": ""}.get(estimate.kind, "")
        return f"{symbol}{verb} {estimate.text(unit)}"

    return ", ".join(stated(*each) for each in kinetics.estimates.items())


def verdict(kinetics: spa.Kinetics) -> Note:
    text = f"From {sample_text(kinetics)}: {values_text(kinetics)}."
    if not kinetics.cautions:
        return Note(text=text, tone="good")
    return Note(text=f"{first_caution(kinetics)} {text}", tone="warning")


def first_caution(kinetics: spa.Kinetics) -> str:
    return kinetics.doubts[0].headline(Units()) if kinetics.doubts else ""


def readouts(kinetics: spa.Kinetics) -> list[Readout]:
    return [
        Readout.of(PARAMETERS[name][0], estimate, *PARAMETERS[name][1:])
        for name, estimate in kinetics.estimates.items()
    ]


def findings(kinetics: spa.Kinetics) -> list[Note]:
    named = ", ".join(kinetics.strays[:_MOST_NAMED]) + "…" * (len(kinetics.strays) > _MOST_NAMED)
    facts = [f"{_strays(kinetics)} Not in the figures: {named}" * bool(kinetics.strays)]
    facts += [_COUNTING[kinetics.experiment], _threshold(kinetics), _limits(kinetics)]
    cautions = [Note(text=text, tone="warning") for text in kinetics.cautions]
    return cautions + [Note(text=text) for text in facts if text]


def kinetics_methods(kinetics: spa.Kinetics) -> str:
    sentences = [
        f"Rates were fitted in SPA Lab {VERSION} to {sample_text(kinetics)} and "
        f"{kinetics.temperature:.0f} K, with {_MODELS[kinetics.model]}, by maximising the "
        "likelihood of the force history up to each rupture.",
        "That force was taken from the polymer chain fitted to each tooth, or from the smoothed "
        "recording where no chain fitted, and corrected for any known drag."
        * (kinetics.experiment != "table"),
        _COUNTING[kinetics.experiment],
        _strays(kinetics),
        _threshold(kinetics),
        _limits(kinetics),
        f"The fit gave {values_text(kinetics)}.",
        *kinetics.cautions,
    ]
    return " ".join(filter(None, sentences))


def _strays(kinetics: spa.Kinetics) -> str:
    return (
        f"The fit set aside {count(len(kinetics.strays), 'curve')} that the rates of the others "
        "cannot explain."
    ) * bool(kinetics.strays)


def _threshold(kinetics: spa.Kinetics) -> str:
    if not kinetics.smallest_force:
        return ""
    lost = f", which left out {count(kinetics.too_small, 'rupture')}" * bool(kinetics.too_small)
    return (
        f"Since smaller ruptures can be missed, waits were counted from a median force of "
        f"{number(kinetics.smallest_force)} pN{lost}."
    )


def _limits(kinetics: spa.Kinetics) -> str:
    drawn = "rows" if kinetics.experiment == "table" else "whole curves"
    text = f"The 95% limits come from resampling {drawn} {kinetics.resamples} times"
    if not kinetics.calibration_error:
        return f"{text}, and leave out any error of calibration."
    text += f", and include a calibration error of {100 * kinetics.calibration_error:g}%"
    if kinetics.cantilevers == 1:
        return f"{text} in all forces."
    return (
        f"{text} for each of {kinetics.cantilevers} cantilevers, whose scales of force were "
        "matched to each other within that error."
    )
