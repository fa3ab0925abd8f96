"""One persistence length for many teeth."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..display import Estimate
from ..errors import InputError, require
from ..trace import Trace
from . import elasticity
from .chain import ToothBlocks, blocks_of, fit_last_chain
from .polymer import PROTEIN, Polymer
from .teeth import Tooth, teeth_of_each

_FEWEST = 3
# So many teeth are fitted one by one, to find where the search starts.
_SCOUTS = 200


def shared_persistence(
    curves: Sequence[Trace | Sequence[Tooth]], polymer: Polymer = PROTEIN
) -> Estimate:
    """The persistence length that fits the teeth best, each with its own contour length, in nm.

    The teeth of a curve share the errors of its zeros, so the error comes from leaving out one
    curve at a time. With fewer than three curves it comes from leaving out one tooth at a time.
    """
    from scipy.special import stdtrit

    free = replace(
        require(polymer, Polymer, "shared_persistence"), fitted=True, persistence_error=0
    )
    traces = [
        (number, tooth.trace)
        for number, teeth in enumerate(teeth_of_each(curves, "shared_persistence"))
        for tooth in teeth
        if tooth.kind != "adhesion"
    ]
    scouts = (fit_last_chain(trace, free) for _, trace in traces[:: len(traces) // _SCOUTS + 1])
    lengths = [chain.persistence_length for chain in scouts if chain]
    # Which teeth take part is judged at their own typical length, and not at the one given.
    start = float(np.median(lengths)) if lengths else polymer.persistence_length
    held = replace(free, fitted=False, persistence_length=start)
    used = [
        (number, blocks_of(trace[chain.start :]))
        for number, trace in traces
        if (chain := fit_last_chain(trace, held))
    ]
    if len(used) < _FEWEST:
        raise InputError(
            f"A shared length takes at least {_FEWEST} teeth that a {polymer.name} describes, and "
            f"there are {len(used)}. Add curves, or choose another model."
        )
    length, scores = _search([blocks for _, blocks in used], held)
    groups = np.unique([number for number, _ in used], return_inverse=True)[1]
    if groups.max() + 1 >= _FEWEST:
        scores = np.array([np.bincount(groups, row) for row in scores])
    score, information = scores
    without = score / (information.sum() - information)
    share = float(np.sqrt((without.size - 1) * without.var()))
    factor = float(np.exp(stdtrit(without.size - 1, 0.975) * share))
    return Estimate(length, length / factor, length * factor, error=length * share)


def _search(teeth: list[ToothBlocks], polymer: Polymer) -> tuple[float, Floats]:
    """The best length, and rows of each tooth's score and information there."""
    tether, scores = polymer.tether(0.0), np.empty((2, len(teeth)))
    weights = np.empty(len(teeth))
    for turn in range(40):
        for index, blocks in enumerate(teeth):
            table = elasticity.fit_length(tether, *blocks)
            scores[:, index] = elasticity.persistence_score(table)[:2]
            if turn == 0:
                # A tooth counts for less the more it scatters about its chain.
                weights[index] = table.shape[1] / (table[0] @ table[0] + 1e-12)
        score, information = scores @ weights
        step = np.clip(score / information, -elasticity.LARGEST_STEP, elasticity.LARGEST_STEP)
        tether[0, elasticity.PERSISTENCE] *= np.exp(step)
        length = float(tether[0, elasticity.PERSISTENCE])
        if not elasticity.SHORTEST < length < elasticity.LONGEST:
            break
        if abs(step) < 1e-4:
            return length, scores * weights
    raise InputError(
        f"These teeth do not tell the stiffness of a {polymer.name}. Give a known length instead."
    )
