"""A day at the AFM as it really goes: clean curves among doubles, adhesion and misses."""

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from ..arrays import Floats, floats
from .molecule import Molecule
from .sawtooth import PICOFORCE, Sawtooth, SawtoothRecording

CurveKind = Literal["clean", "double", "adhesion", "miss"]
_KINDS: tuple[CurveKind, ...] = ("clean", "double", "adhesion", "miss")


class _Pull(NamedTuple):
    """What holds the tip, and the force at which it gives way."""

    molecule: Molecule
    force: float


@dataclass(frozen=True, kw_only=True)
class _Scripted(Sawtooth):
    """A retract whose teeth are given one by one."""

    pulls: tuple[_Pull, ...] = ()

    def _molecule(self, tooth: int) -> Molecule:
        return self.pulls[tooth].molecule

    def _release_stages(self, molecules: list[Molecule], forces: Floats) -> Floats:
        return super()._release_stages(molecules, floats([pull.force for pull in self.pulls]))


@dataclass(frozen=True, kw_only=True)
class MixedDay:
    """In pN and nm. Each curve's molecule, forces and adhesion are drawn afresh."""

    settings: Sawtooth = PICOFORCE
    """The instrument, the increment, the persistence length and the unfolding force."""
    shares: tuple[float, float, float, float] = (0.25, 0.15, 0.3, 0.3)
    """Of clean curves, doubles, adhesion and misses."""
    domains: tuple[int, int] = (3, 8)
    """The fewest and the most that unfold in a molecule; (0, 0) for single ruptures."""
    contour_length: float = 40.0
    """Before the first unfolding."""
    contour_length_sd: float = 8.0
    detachment_force: float = 350.0
    detachment_force_sd: float = 90.0
    adhesion_reach: float = 90.0
    """Unspecific strands are up to this long."""

    def simulate(self, seed: int = 0) -> tuple[CurveKind, SawtoothRecording]:
        """One curve of the day, and what it truly is."""
        rng = np.random.default_rng([seed, 1])
        kind = _KINDS[rng.choice(len(_KINDS), p=floats(self.shares) / sum(self.shares))]
        pulls = []
        if kind == "adhesion":
            pulls = self._strands(rng, self.adhesion_reach, int(rng.integers(1, 6)))
        elif kind != "miss":
            pulls = self._strands(rng, self.contour_length / 3, int(rng.integers(2)))
            pulls += self._side_by_side([self._protein(rng) for _ in range(1 + (kind == "double"))])
        settings: dict[str, Any] = vars(self.settings) | {
            "domains": max(len(pulls) - 1, 0),
            "attached": bool(pulls),
            "adhesion": rng.uniform(0, 300) * (rng.random() < 0.7),
        }
        recording = _Scripted(**settings, pulls=tuple(pulls)).simulate(seed)
        return kind, replace(recording, rupture_forces=floats([pull.force for pull in pulls]))

    def _strands(self, rng: np.random.Generator, reach: float, number: int) -> list[_Pull]:
        """Bundles of any length and strength, which pull harder from the start than one chain."""
        chain_force = self.settings.thermal_energy / self.settings.persistence_length
        return [
            _Pull(
                Molecule(
                    chain_force=chain_force * rng.uniform(1, 4),
                    contour_length=length,
                    stiffness=rng.uniform(0, 60) / length,
                ),
                rng.uniform(50, 300),
            )
            for length in np.sort(rng.uniform(min(5, reach), reach, number))
        ]

    def _protein(self, rng: np.random.Generator) -> list[_Pull]:
        settings = self.settings
        domains = rng.integers(self.domains[0], self.domains[1] + 1)
        first = max(rng.normal(self.contour_length, self.contour_length_sd), 5)
        forces = rng.normal(settings.unfolding_force, settings.unfolding_force_sd, domains + 1)
        forces[-1] = rng.normal(self.detachment_force, self.detachment_force_sd)
        chain = Molecule(chain_force=settings.thermal_energy / settings.persistence_length)
        return [
            _Pull(chain._replace(contour_length=first + tooth * settings.increment), max(force, 10))
            for tooth, force in enumerate(forces)
        ]

    @staticmethod
    def _side_by_side(proteins: list[list[_Pull]]) -> list[_Pull]:
        """Each molecule gives way under its own share of the force."""
        pulls = []
        while all(proteins) and len(proteins) == 2:
            proteins.sort(key=lambda left: left[0].molecule.extension_at(left[0].force))
            (molecule, force), partner = proteins[0].pop(0), proteins[1][0].molecule
            both = molecule._replace(partner_length=partner.contour_length)
            pulls.append(_Pull(both, float(both.tabulate(molecule.extension_at(force))[0])))
        return pulls + [pull for left in proteins for pull in left]


SINGLE_RUPTURES = MixedDay(
    settings=replace(PICOFORCE, spring_constant=20.0, noise_sd=0.25, speed=1000.0, wander=5.0),
    domains=(0, 0),
    contour_length=60.0,
    contour_length_sd=7.0,
    detachment_force=90.0,
    detachment_force_sd=20.0,
    adhesion_reach=35.0,
)
"""A ligand on a polymer tether, pulled with a soft cantilever."""
