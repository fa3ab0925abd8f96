"""The free energy of unfolding at zero force, from the work of stretches and relaxes.

Along one branch, the traps' work is stored in the traps, the handles and the released chain. Taking
all that from a sweep's work leaves a term for each rip: the area between its two branches, from
zero force up to the rip's. It needs neither the handles' elasticity nor a zero of position.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Bools, Floats, floats
from ..curves import Polymer
from ..curves.elasticity import LONGEST, SHORTEST
from ..curves.tweezers import Sweep, strand
from ..display import Estimate
from ..energy import Crooks, compare_directions
from ..units import Z_95
from .states import States

PERSISTENCE_FACTOR = 1.35
"""The released chain's persistence length is taken as known to within this factor, at 95%."""


@dataclass(frozen=True, kw_only=True, eq=False)
class FoldingEnergy:
    """In pN·nm. The energy is that of the open state over the folded one."""

    crooks: Crooks = field(repr=False)
    """Of the complete sweeps' work, less all that was stored elastically."""
    change: Estimate
    """The result to quote. Its limits allow for the sweeps' scatter and for the chain's model."""
    scatter_margin: float
    """The half width of the 95% limits from the scatter of the work and of the length alone."""
    chain_margin: float
    """The same from the released chain's persistence length alone."""
    unfinished: float
    """What was added for the sweeps that did not reach the other state."""
    chain_share: float
    """What stretching the released chain stores at the usual force of a rip."""


def sweep_works(sweeps: Sequence[Sweep], states: States, polymer: Polymer) -> Floats:
    """Of each sweep; NaN unless it is complete. The lengths' noise is taken out of it."""
    works = np.full(len(sweeps), np.nan)
    for index in np.flatnonzero(states.complete).tolist():
        sweep = sweeps[index]
        gains = strand(polymer, [rip.mean_force for rip in sweep.rips], sweep.thermal_energy).gain
        lengths = floats([rip.contour_change for rip in sweep.rips])
        whole = math.copysign(states.length, sweep.speed)
        works[index] = whole * gains.mean() + lengths @ (gains - gains.mean())
    return works


def folding_energy(
    sweeps: Sequence[Sweep], states: States, works: Floats, polymer: Polymer, kT: float
) -> FoldingEnergy:
    """There must be a complete sweep in each direction."""
    forward, back = (states.complete & side for side in (states.stretching, ~states.stretching))
    crooks = compare_directions(works[forward], works[back], kT)
    centre = crooks.bennett.value

    # The extended fluctuation relation of Junier, Mossa, Manosas and Ritort (2009).
    def finished(done: Bools, side: Bools) -> tuple[float, float]:
        share = done.sum() / (done | (side & states.ready)).sum()
        return math.log(share), (1 - share) / done.sum()

    (out, out_variance) = finished(forward, states.stretching)
    (home, home_variance) = finished(back, ~states.stretching)
    counting = kT**2 * (out_variance + home_variance)
    of_length = np.nan_to_num(centre * states.length_error / states.length)
    others = Z_95 * math.sqrt(counting + of_length**2)

    forces = np.linspace(0, 2 * max(rip.force for s in sweeps for rip in s.rips), 400)
    force = float(np.interp(centre / states.length, strand(polymer, forces, kT).gain, forces))
    share, gain = map(float, strand(polymer, force, kT))
    chain = centre * _chain_doubt(polymer, force, kT)
    found, shift = crooks.change, kT * (home - out)
    scatter = math.hypot((found.high - found.low) / 2, others)
    if found.kind == "value":
        value, margin = found.value + shift, math.hypot(scatter, chain)
        change = Estimate(value, value - margin, value + margin)
    else:
        margin, scatter = math.hypot(others, chain), math.nan
        change = Estimate(low=found.low + shift - margin, high=found.high + shift + margin)
    return FoldingEnergy(
        crooks=crooks,
        change=change,
        scatter_margin=scatter,
        chain_margin=chain,
        unfinished=shift,
        chain_share=states.length * (force * share - gain),
    )


def _chain_doubt(polymer: Polymer, force: float, kT: float) -> float:
    """The share by which another chain with the same extension at this force changes the area."""

    def area(factor: float) -> float:
        length = float(np.clip(polymer.persistence_length * factor, SHORTEST, LONGEST))
        share, gain = strand(replace(polymer, persistence_length=length), force, kT)
        return float(gain / share)

    own = math.exp(Z_95 * polymer.persistence_error / polymer.persistence_length)
    factor = own if polymer.persistence_error else PERSISTENCE_FACTOR
    return max(abs(area(each) / area(1) - 1) for each in (factor, 1 / factor))
