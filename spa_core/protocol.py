"""Which pulls were made in the same way, and so may be pooled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .trace import Origin, Trace

# The largest ratios of speed, spring constant and temperature that still count as one protocol.
_STRICT = (1.05, 1.02, 1.01)
# A piezo's speed drifts along a curve, and no two cantilevers are alike.
_LABORATORY = (1.25, 1.5, 1.02)


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """Pulls with one speed (nm/s), spring (pN/nm) and temperature (K), in either direction."""

    origin: Origin
    speed: float
    spring_constant: float
    temperature: float
    members: tuple[int, ...]
    has_clock: bool = True

    def __str__(self) -> str:
        simulated = self.origin == "simulation"
        speed = f"{self.speed * 1e-9:.3g} nm/ns" if simulated else f"{self.speed:.4g} nm/s"
        speed = speed if self.has_clock else "an unknown speed"
        spring = f"{self.spring_constant:.4g} pN/nm".replace("inf pN/nm", "no spring")
        count = f"{len(self.members)} pull{'s' * (len(self.members) != 1)}"
        return f"{count} at {speed}, {spring}, {self.temperature:.0f} K"


def find_protocols(traces: Sequence[Trace], *, any_speed: bool = False) -> list[Protocol]:
    """The commonest first. The result does not depend on the order of the traces."""
    settings = np.array([(abs(t.speed), t.spring_constant, t.temperature) for t in traces])
    kinds = [(trace.origin == "simulation", trace.baseline is not None) for trace in traces]
    # Each distinct setting is compared once, however many pulls have it.
    logs = np.log(settings.clip(1e-300, 1e300)) * [not any_speed, 1, 1]
    rows = np.column_stack([kinds, np.round(logs, 3)])
    rows, row_of, counts = np.unique(rows, axis=0, return_inverse=True, return_counts=True)
    limits = np.log(np.where(rows[:, [1]], _LABORATORY, _STRICT))
    alike = rows[:, [0]] == rows[:, 0]
    for values, limit in zip(rows[:, 2:].T, limits.T, strict=True):
        alike &= np.abs(values[:, None] - values) <= np.maximum(limit[:, None], limit)
    protocols = []
    while alike.any():
        taken = np.flatnonzero(alike[(alike @ counts).argmax()])
        members = np.flatnonzero(np.isin(row_of, taken))
        speed, spring_constant, temperature = np.median(settings[members], axis=0).tolist()
        protocols.append(
            Protocol(
                origin=traces[members[0]].origin,
                speed=speed,
                spring_constant=spring_constant,
                temperature=temperature,
                members=tuple(members.tolist()),
                has_clock=traces[members[0]].has_clock,
            )
        )
        alike[taken] = alike[:, taken] = False
    return protocols
