"""What is said of one molecule's cycles: on the page, in the report and in the methods."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

import spa_core as spa
from spa_core.display import Unit, Units, count, energy_unit
from spa_core.folding import PERSISTENCE_FACTOR

from ..project.project import Display
from ..project.saved import VERSION
from .notes import Note
from .polymer import released_chain
from .readouts import Readout

TITLE = "Folding"
_PER_SECOND = Unit("s⁻¹")


@dataclass(frozen=True, kw_only=True, eq=False)
class Cycles:
    """A molecule's results as they are shown."""

    folding: spa.Folding
    units: Units
    traces: Sequence[spa.Trace] = ()
    """Of its sweeps, where they are at hand."""

    @classmethod
    def of(
        cls, folding: spa.Folding, display: Display, traces: Sequence[spa.Trace] = ()
    ) -> "Cycles":
        """Free energies are in kT, unless the user chose another unit."""
        energy = energy_unit(
            "kT" if display.energy == "auto" else display.energy, folding.thermal_energy
        )
        return cls(folding=folding, units=Units(energy=energy), traces=traces)

    @property
    def stretches(self) -> int:
        return sum(sweep.speed > 0 for sweep in self.folding.sweeps)

    @property
    def sample(self) -> str:
        """Such as "50 stretches and 49 relaxes"."""
        amounts = {"stretch": self.stretches, "relax": len(self.folding.sweeps) - self.stretches}
        return " and ".join(f"{n:,} {word}{'es' * (n != 1)}" for word, n in amounts.items() if n)

    @property
    def energy_text(self) -> str:
        found = self.folding.free_energy
        verb = {"value": " is", "limits": " lies within", "unknown": " is"}.get(found.kind, "")
        return f"the free energy of unfolding at zero force{verb} {found.text(self.units.energy)}"


def verdict(cycles: Cycles) -> Note:
    folding = cycles.folding
    text = f"From {cycles.sample}, {cycles.energy_text}."
    if serious := [doubt for doubt in folding.doubts if doubt not in folding.remarks]:
        return Note(text=f"{serious[0].headline(cycles.units)} {text}", tone="warning")
    return Note(text=text, tone="good")


def readouts(cycles: Cycles) -> list[Readout]:
    folding, units = cycles.folding, cycles.units
    found = [
        Readout.of(
            "ΔG at zero force",
            folding.free_energy,
            units.energy,
            "Of the open molecule over the folded one, without the share of the traps, the "
            "handles and the released chain.",
        ),
        Readout.of(
            "Contour change",
            folding.length,
            units.length,
            "The length of chain that unfolding releases, less the folded molecule's own width. "
            "The error takes the chain's model as exact.",
        ),
    ]
    for state, line in (("folded", folding.opening), ("open", folding.closing)):
        meaning = f"The distance from the {state} state to its barrier, by Bell's model."
        found += (
            [Readout.of(f"x‡ from {state}", line.distance, units.length, meaning)] if line else []
        )
    if balance := folding.balance:
        meaning = "The constant force at which the molecule is open for half of the time."
        found.append(Readout.of("Force of balance", balance.force, units.force, meaning))
        meaning = "Of opening and of closing, at the force of balance."
        found += [Readout.of("Rate there", balance.rate, _PER_SECOND, meaning)] * folding.has_clock
    return found


def findings(cycles: Cycles) -> list[Note]:
    folding = cycles.folding
    doubts = [
        Note(text=doubt.text(cycles.units), tone="info" if doubt in folding.remarks else "warning")
        for doubt in folding.doubts
    ]
    return doubts + [Note(text=text) for text in (_limits(cycles), _shares(cycles)) if text]


def _limits(cycles: Cycles) -> str:
    folding, unit = cycles.folding, cycles.units.energy
    if not (energy := folding.energy) or folding.free_energy.kind == "unknown":
        return ""
    doubt = (
        "its stated error"
        if folding.polymer.persistence_error
        else f"a factor of {PERSISTENCE_FACTOR:g}"
    )
    scatter = f"±{unit.text(energy.scatter_margin, 2)} from the scatter of the sweeps, and "
    percent = unit.text(energy.crooks.bennett.value / 100, 1)
    return (
        f"The limits allow for {scatter * math.isfinite(energy.scatter_margin)}"
        f"±{unit.text(energy.chain_margin, 2)} from the released chain, whose persistence length "
        f"may be off by {doubt}. They leave out the instrument: 1% in the scale of force or of "
        f"distance moves the free energy by about {percent}, and "
        f"0.1 pN in the zero of force by {unit.text(0.1 * _gap(folding), 1)}."
    )


def _gap(folding: spa.Folding) -> float:
    whole = (
        sweep for sweep, complete in zip(folding.sweeps, folding.complete, strict=True) if complete
    )
    return float(np.median([abs(sum(rip.gap for rip in sweep.rips)) for sweep in whole]))


def _shares(cycles: Cycles) -> str:
    folding = cycles.folding
    text = f"The released chain is taken as {released_chain(folding.polymer)}."
    if folding.energy and folding.free_energy.kind == "value":
        stored = cycles.units.energy.text(folding.energy.chain_share)
        text += f" Stretching it takes {stored} at the usual force of a rip, which is subtracted."
    return f"{text} The share of the handles and the traps is taken from each sweep's own branches."


def folding_methods(cycles: Cycles) -> str:
    folding = cycles.folding
    sentences = [
        f"Rips and refolds were found in SPA Lab {VERSION} in {cycles.sample} at "
        f"{folding.sweeps[0].temperature:.0f} K, as jumps of force that stood clear of each "
        "sweep's own noise.",
        "Their lengths were measured between the branches at equal force, where the handles and "
        f"the traps are stretched alike, and gave a contour change of "
        f"{folding.length.text(cycles.units.length)}.",
        _shares(cycles),
        "The work of each complete sweep, less all that was stored elastically, entered Bennett's "
        "acceptance ratio, with the allowance of Junier and colleagues (2009) for incomplete "
        f"sweeps. By that, {cycles.energy_text}." * bool(folding.energy),
        _limits(cycles),
        "The rates of leaving the folded and the open state were fitted with Bell's model, by the "
        "likelihood of the force history in every dwell, and referred to constant force."
        * bool(folding.opening or folding.closing),
        *folding.cautions,
    ]
    return " ".join(filter(None, sentences))


def others_note(others: int) -> str:
    return (
        f"The sweeps of {count(others, 'other molecule')} are kept apart. Click one in the list to "
        "see it, or give sweeps one label to take them together."
    ) * bool(others)
