"""What the pulls' final work looks like."""

from spa_core.display import count, number
from spa_core.population import FEWEST_PULLS

from ..notes import Note
from .shown import PageText, PoolShown, plain


def work_text(shown: PoolShown) -> PageText:
    return PageText(verdict=Note(text=modes_sentence(shown)), notes=plain(shown.counting))


def modes_sentence(shown: PoolShown) -> str:
    population, energy = shown.pool.population, shown.units.energy
    work, label = population.work.final, energy.label
    opening = f"The measured work of {count(work.size, 'pull')}"
    if work.size < FEWEST_PULLS:
        values = " and ".join(number(value, 4) for value in energy(work))
        return f"{opening} is {values} {label}: too few to tell its spread."
    text = (
        f"{opening} has a mean of {number(energy(work.mean()), 4)} {label} and an sd of "
        f"{energy.text(work.std(ddof=1))}."
    )
    found = population.work_distribution()
    *others, last = (number(mode) for mode in energy(found.modes()))
    if others:
        where = f"{', '.join(others)} and {last} {label}"
        return f"{text} Its density has {len(others) + 1} modes, near {where}."
    return (
        f"{text} The density that the models predict for one more pull has one mode and an sd of "
        f"{energy.text(found.sd)}."
    )
