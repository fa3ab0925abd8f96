"""Free energy from the measured work, and a first-passage time."""

import numpy as np

import spa_core as spa
from spa_core.population import FEWEST_FOR_ERROR, Estimate

from ...project.units import Unit, count, number
from ..notes import Note
from ..readouts import Readout
from .shown import PageText, PoolShown, plain


def energy_text(shown: PoolShown) -> PageText:
    population, units = shown.pool.population, shown.units
    passage, passage_notes = _passage(shown)
    try:
        energy = population.free_energy()
    except spa.InputError as error:
        verdict, estimates, notes = Note(text=str(error)), [], []
    else:
        kT = population.models[0].trace.thermal_energy
        verdict, estimates = _verdict(energy, units.energy, kT), _estimates(energy, units.energy)
        notes = [shown.counting, *energy.notes]
    return PageText(
        verdict=verdict,
        notes=plain(*notes, *passage_notes),
        readouts={"estimates": estimates, "passage": passage},
    )


def _with_error(estimate: Estimate, unit: Unit) -> str:
    error = unit(estimate.error)
    if np.isnan(error):
        return f"{unit.text(estimate.value)}, error unknown"
    decimals = int(np.clip(1 - np.floor(np.log10(max(error, 1e-3))), 0, 3))
    value = f"{unit(estimate.value):,.{decimals}f}".replace("-", "−")
    return f"{value} ± {error:,.{decimals}f} {unit.label}"


def _bias(energy: spa.FreeEnergy, unit: Unit) -> str:
    return f"{number(unit(energy.jarzynski_bias), 2)} {unit.label}"


def _pulls_needed(energy: spa.FreeEnergy) -> str:
    if np.isinf(energy.pulls_needed):
        return "more than 10¹² pulls"
    return f"about {count(int(float(f'{energy.pulls_needed:.2g}')), 'pull')}"


def _verdict(energy: spa.FreeEnergy, unit: Unit, kT: float) -> Note:
    if energy.bennett and energy.overlap and np.isfinite(energy.bennett.error):
        text = (
            f"ΔF is {_with_error(energy.bennett, unit)} by Bennett's ratio, from both directions."
        )
        return Note(text=text, tone="good")
    if np.isnan(energy.jarzynski.error):
        text = f"Too few pulls to fix ΔF: an error takes at least {FEWEST_FOR_ERROR}. Add more."
        return Note(text=text, tone="warning")
    if energy.jarzynski_bias < kT and abs(energy.noise_bias) < kT:
        text = f"ΔF is {_with_error(energy.jarzynski, unit)} by Jarzynski's equality."
        return Note(text=text, tone="good")
    if energy.jarzynski_bias < kT:
        text = "Instrument noise is too large for these pulls to fix ΔF."
    else:
        text = (
            f"These pulls do not fix ΔF: Jarzynski's estimate is expected to lie "
            f"{_bias(energy, unit)} too high, and would need {_pulls_needed(energy)}. "
            "Pull more slowly."
        )
    return Note(text=text, tone="warning")


def _estimates(energy: spa.FreeEnergy, unit: Unit) -> list[Readout]:
    low, high = energy.limits
    if energy.bennett is None:
        both = "–", "needs reverse pulls"
    elif energy.overlap:
        both = _with_error(energy.bennett, unit), f"with {energy.reverse_work.size} reverse pulls"
    else:
        gap = unit.interval(-energy.reverse_work.min(), energy.work.min())
        both = "not fixed", f"the two directions leave a gap from {gap}"
    cumulant = _with_error(energy.cumulant, unit), "holds for Gaussian work"
    return [
        Readout(
            "Jarzynski",
            _with_error(energy.jarzynski, unit),
            f"expected bias +{_bias(energy, unit)}",
            "From the exponential average of the measured work. The bias comes from the models.",
        ),
        Readout("For a bias under 1 kT", _pulls_needed(energy), f"there are {energy.work.size}"),
        Readout(
            "Second cumulant",
            *(("does not hold", "the work has several modes") if energy.multimodal else cumulant),
        ),
        Readout("Bennett", *both),
        Readout(
            "Second law",
            unit.interval(low, high) if np.isfinite(low) else f"≤ {unit.text(high)}",
            "from the mean work",
        ),
    ]


def _passage(shown: PoolShown) -> tuple[list[Readout], list[str]]:
    pool, units, index = shown.pool, shown.units, shown.selected or 0
    model, pooling = pool.population.models[index], pool.membership.pooling
    low, high = model.extension_range
    start = (low + high) / 2 if pooling.passage_start is None else pooling.passage_start
    end = start + (high - start) / 5 if pooling.passage_end is None else pooling.passage_end
    force = float(model.force(start)) if pooling.passage_force is None else pooling.passage_force
    try:
        passage = spa.first_passage(model, start, end, force=force)
    except spa.InputError:
        covered = units.length.interval(low, high)
        return [Readout(pool.pulls[index].name, "–", f"choose two extensions from {covered}")], []
    route = (
        f"{number(units.length(start))} → {units.length.text(end)} under {units.force.text(force)}"
    )
    if np.isnan(passage.time):
        time = f"≤ {units.time.text(passage.high)}" if np.isfinite(passage.high) else "–"
        limits = "σ² is unresolved"
    elif np.isinf(passage.high):
        time, limits = "too long to tell", ""
    else:
        time = units.time.text(passage.time)
        limits = f"95% limits {units.time.interval(passage.low, passage.high)}"
    notes = []
    if passage.depends_on_edge:
        notes.append(
            "Before this passage the molecule strays to the edge of the data, where it is taken to "
            "turn back. The true time may be longer."
        )
    least, most = pool.population.stride_factors
    if most > least:
        notes.append(
            f"The passage time goes as 1/σ², which the stride changes {most / least:.1f}-fold."
        )
    if model.trace.origin != "simulation":
        notes.append(
            "The passage time is that of molecule and cantilever, whose friction dominates."
        )
    return [Readout(pool.pulls[index].name, route), Readout("Mean time", time, limits)], notes
