"""`fit_folding`, and what it returns."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Bools, Floats
from ..curves import Polymer
from ..curves.tweezers import NUCLEIC_ACID, Sweep, find_rips
from ..display import Estimate, Quantity, Statement, Units
from ..errors import InputError, require, require_each
from ..trace import ThermalRecording, Trace
from . import cautions
from .energy import FoldingEnergy, folding_energy, sweep_works
from .molecules import group_sweeps
from .rates import Balance, RateLine, balance, rate_line
from .states import States
from .zero import free_force, with_free_marked, zero_objections, zeroed

# A molecule has two states if at most this share of its dwells is neither folded nor open.
_MOST_BETWEEN = 0.1


@dataclass(frozen=True, kw_only=True, eq=False)
class Folding:
    """One molecule's cycles, in pN, nm, s and K. What they cannot tell is None or unknown."""

    sweeps: tuple[Sweep, ...] = field(repr=False)
    """Those that have a tether, with the zero of force taken out."""
    polymer: Polymer
    thermal_energy: float
    force_zero: float
    """What the force read after the tether broke, or else 0."""
    length: Estimate
    """The contour length that unfolding releases in all."""
    complete: Bools = field(repr=False)
    """Whether each sweep went all the way from one state to the other."""
    works: Floats = field(repr=False)
    """Of each complete sweep, less all that it stored elastically."""
    energy: FoldingEnergy | None
    opening: RateLine | None
    closing: RateLine | None
    """Of leaving the folded state, and the open one. Without a clock, rates are per sample."""
    balance: Balance | None
    """None if the molecule has an intermediate."""
    doubts: tuple[Statement, ...]
    """The most serious first."""
    remarks: tuple[Statement, ...]
    """Those of the doubts that only say how the sweeps were treated."""

    @property
    def free_energy(self) -> Estimate:
        """Of the open state over the folded one, at zero force, pN·nm."""
        return self.energy.change if self.energy else Estimate()

    @property
    def has_clock(self) -> bool:
        return all(sweep.has_clock for sweep in self.sweeps)

    @property
    def cautions(self) -> tuple[str, ...]:
        """The doubts in plain sentences."""
        return tuple(doubt.text(Units()) for doubt in self.doubts)


def fit_folding(
    sweeps: Iterable[Trace | Sweep], *, polymer: Polymer = NUCLEIC_ACID, one_molecule: bool = False
) -> Folding:
    """The free energy and the rates of one molecule, from its stretches and relaxes in time order.

    `polymer` is the chain that unfolding releases. Sweeps that `group_sweeps` keeps apart are
    refused, unless you say that they are of `one_molecule`.
    """
    require(polymer, Polymer, "fit_folding(polymer=...)")
    found = [
        each if isinstance(each, Sweep) else find_rips(require(each, Trace, "fit_folding"))
        for each in require_each(sweeps, object, "fit_folding")
        if not isinstance(each, ThermalRecording)
    ]
    if not (groups := group_sweeps(found)):
        raise InputError("None of these sweeps has a tether: the force does not rise in them.")
    if len(groups) > 1 and not one_molecule:
        raise InputError(
            f"These sweeps seem to be of {len(groups)} molecules, by their files and their broken "
            "tethers. Part them with `group_sweeps`, or pass `one_molecule=True`."
        )
    found = with_free_marked(found)
    free = free_force([found[index] for group in groups for index in group])
    # A broken tether tells the zero of its own file only.
    has_zero = math.isfinite(free) and len({s.recording for s in found if s.dwells}) == 1
    zero = free if has_zero else 0.0
    kept = [zeroed(sweep, zero).of_polymer(polymer) for sweep in found if sweep.dwells]
    if len({sweep.has_clock for sweep in kept}) > 1:
        raise InputError("Only some of these sweeps have a clock. Give the others' sampling rate.")
    states, kT = States.of(kept, polymer), float(np.mean([sweep.thermal_energy for sweep in kept]))
    works = sweep_works(kept, states, polymer)
    # An error in the zero moves the free energy by a little less than itself times the length.
    off_zero = [] if has_zero else zero_objections(kept, free, harmless=kT / states.length)
    energy, doubts = (None, [*off_zero]) if off_zero else _energy(kept, states, works, polymer, kT)
    doubts += (hurried := cautions.hopping_cautions(kept))
    opening, closing = (
        None if hurried or off_zero else rate_line(kept, states, kT, opening=way)
        for way in (True, False)
    )
    levels, balanced = np.concatenate(states.levels), None
    between = np.isfinite(levels) & ~states.is_folded(levels) & ~states.is_open(levels)
    if opening and closing and between.mean() <= _MOST_BETWEEN:
        balanced = balance(opening, closing)
        balanced = balanced if kept[0].has_clock else balanced._replace(rate=Estimate())
    remarks = [Statement("zero of force", {"force": Quantity(zero, "pN")})] * bool(zero)
    remarks += cautions.sweep_cautions(kept, states)
    return Folding(
        sweeps=tuple(kept),
        polymer=polymer,
        thermal_energy=kT,
        force_zero=zero,
        length=Estimate() if off_zero else Estimate(states.length, error=states.length_error),
        complete=states.complete,
        works=works,
        energy=energy,
        opening=opening,
        closing=closing,
        balance=balanced,
        doubts=(*doubts, *remarks),
        remarks=tuple(remarks),
    )


def _energy(
    sweeps: Sequence[Sweep], states: States, works: Floats, polymer: Polymer, kT: float
) -> tuple[FoldingEnergy | None, list[Statement]]:
    if len(set(states.stretching[states.complete].tolist())) < 2:
        return None, [Statement("one direction")]
    energy = folding_energy(sweeps, states, works, polymer, kT)
    if objections := cautions.objections(sweeps, states, works):
        crooks = replace(energy.crooks, change=Estimate())
        return replace(energy, crooks=crooks, change=Estimate()), objections
    drift = cautions.drift_cautions(sweeps, states, works)
    return energy, cautions.work_cautions(energy.crooks) + drift
