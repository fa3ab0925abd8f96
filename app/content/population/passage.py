"""Whether single pulls give free energies, and a first-passage time."""

import numpy as np

import spa_core as spa
from spa_core.display import Tone, count, number

from ..notes import Note
from ..readouts import Readout
from .shown import PageText, PoolShown, plain


def passage_text(shown: PoolShown) -> PageText:
    passage, notes = _passage(shown)
    tone: Tone = "info" if all(shown.pool.population.vouched_by) else "warning"
    verdict = Note(text=_about_profiles(shown), tone=tone)
    return PageText(verdict=verdict, notes=plain(*notes), readouts={"passage": passage})


def _about_profiles(shown: PoolShown) -> str:
    vouched = shown.pool.population.vouched_by
    if all(vouched):
        return f"The profiles are free energies, as shown by {' or '.join(sorted(set(vouched)))}."
    return (
        f"In {vouched.count('')} of {count(len(vouched), 'pull')} the profile is only work, and "
        "the free energy may rise far less along the pull. To show that it is a free energy takes "
        "a small dissipation, or the same profile from a second speed or from reverse pulls."
    )


def _passage(shown: PoolShown) -> tuple[list[Readout], list[str]]:
    pool, units, index = shown.pool, shown.units, shown.selected or 0
    model, choices = pool.population.models[index], pool.membership.choices
    low, high = model.extension_range
    start = (low + high) / 2 if choices.passage_start is None else choices.passage_start
    end = start + (high - start) / 5 if choices.passage_end is None else choices.passage_end
    force = float(model.force(start)) if choices.passage_force is None else choices.passage_force
    vouched_by = pool.population.vouched_by[index]
    try:
        passage = spa.first_passage(model, start, end, force=force, vouched_by=vouched_by)
    except spa.InputError:
        covered = units.length.interval(low, high)
        return [Readout(pool.pulls[index].name, "–", f"choose two extensions from {covered}")], []
    route = (
        f"{number(units.length(start))} → {units.length.text(end)} under {units.force.text(force)}"
    )
    why = "σ² is unresolved" if vouched_by else "it takes a free energy, and this pull gives none"
    estimate = spa.Estimate(passage.time, passage.low, passage.high)
    if np.isinf(passage.high) and model.resolution.resolved and vouched_by:
        estimate, why = spa.Estimate(), "too long to tell"
    readouts = [
        Readout(pool.pulls[index].name, route),
        Readout.of("Mean time", estimate, units.time, why=why),
    ]
    if estimate.kind == "unknown":
        return readouts, []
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
    return readouts, notes
