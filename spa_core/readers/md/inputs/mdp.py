"""GROMACS run parameters: one `key = value` to a line, in ps, nm and kJ/mol."""

import re
from dataclasses import dataclass

from ....units import PICOSECOND
from ...core.raw_pull import positive
from .host import UNKNOWN, Host
from .texts import Text, is_on, to_number

_STOCHASTIC = ("sd", "sd1", "sd2", "bd")
_NOT_DYNAMICS = ("steep", "cg", "lbfgs", "nm", "tpi", "tpic")
_OLD_TYPES = ("umbrella", "constraint", "constant-force")


def _plain(word: str) -> str:
    """GROMACS ignores case, dashes and underscores in keys and in the names of choices."""
    return re.sub(r"[-_]", "", word.strip().lower())


@dataclass(frozen=True, kw_only=True)
class PullCoordinate:
    """A number is None where the file has something else, as a template does."""

    kind: str
    geometry: str
    stiffness: float | None
    stiffness_changes: bool
    rate: float | None
    start: float | None
    adds_first_position: bool

    @property
    def is_angle(self) -> bool:
        return self.geometry in ("angle", "angle-axis", "dihedral")


class Mdp:
    def __init__(self, file: Text) -> None:
        self.name = file.name
        self._values: dict[str, str] = {}
        for line in file.text.split("\n"):
            key, _, value = line.partition(";")[0].partition("=")
            value = value.strip().lower()
            # GROMACS refuses a key given twice, so neither value can be trusted.
            if value and self._values.setdefault(_plain(key), value) != value:
                self._values[_plain(key)] = "?"

    def word(self, *keys: str, default: str = "") -> str:
        """The value of the first of these keys that is set."""
        return next(filter(None, (self._values.get(_plain(key)) for key in keys)), default)

    def number(self, *keys: str, default: str = "") -> float | None:
        return to_number(self.word(*keys, default=default))

    @property
    def is_dynamics(self) -> bool:
        return _plain(self.word("integrator")) not in _NOT_DYNAMICS

    @property
    def pulls(self) -> bool:
        switch = self.word("pull", "pull-coord1-k", default="no")
        return self.is_dynamics and switch not in ("no", "false", "off")

    @property
    def time_step(self) -> float | None:
        return self.number("dt", default="0.001")

    @property
    def first_time(self) -> float | None:
        time, step = self.number("tinit", default="0"), self.number("init-step", default="0")
        if time is None or step is None or self.time_step is None:
            return None
        return time + step * self.time_step

    @property
    def coordinates(self) -> int:
        """Before version 5, each pulled group was a coordinate."""
        return int(self.number("pull-ncoords", "pull-ngroups") or 1)

    def coordinate(self, label: str) -> PullCoordinate:
        def own(key: str, default: str = "") -> str:
            """Up to version 5.0, some keys were numbered at the end and others not at all."""
            keys = (f"pull-coord{label}-{key}", f"pull-{key}{label}", f"pull-{key}")
            return self.word(*keys, default=default).replace("_", "-")

        old_type = self.word("pull").replace("_", "-")
        stiffness, other = to_number(own("k", "0")), to_number(own("kB", own("k", "0")))
        perturbed = other != stiffness and self.word("free-energy", default="no") != "no"
        if perturbed and stiffness is not None:
            share = self._restraint_lambda()
            stiffness = (
                None if other is None or share is None else stiffness + share * (other - stiffness)
            )
        moving_lambda = self.number("delta-lambda") or self.word("free-energy") == "expanded"
        return PullCoordinate(
            kind=own("type", old_type if old_type in _OLD_TYPES else "umbrella"),
            geometry=own("geometry", "distance"),
            stiffness=stiffness,
            stiffness_changes=perturbed and bool(moving_lambda),
            rate=to_number(own("rate", "0")),
            start=to_number(own("init", "0")),
            adds_first_position=is_on(own("start")),
        )

    def _restraint_lambda(self) -> float | None:
        """How far the spring constant is from state A towards state B."""
        state = self.number("init-lambda-state", default="-1")
        if state == -1:
            return self.number("init-lambda")
        shares = self.word("restraint-lambdas", "fep-lambdas").split()
        if state is None or not 0 <= state < len(shares):
            return None
        return to_number(shares[int(state)])

    def _temperatures(self) -> tuple[float, ...]:
        coupled = self.word("tcoupl", default="no") != "no"
        if not (coupled or self.word("integrator") in _STOCHASTIC):
            return ()
        if is_on(self.word("simulated-tempering")):
            return (UNKNOWN,)
        held, times, annealing, points, schedule = (
            self.word(key).split()
            for key in ("ref-t", "tau-t", "annealing", "annealing-npoints", "annealing-temp")
        )
        words = []
        for group, word in enumerate(held):
            count = int(to_number("".join(points[group : group + 1])) or 0)
            own, schedule = schedule[:count], schedule[count:]
            # A negative time constant leaves a group uncoupled.
            if not "".join(times[group : group + 1]).startswith("-"):
                words += [word] if annealing[group : group + 1] in ([], ["no"]) else own or ["?"]
        return tuple(positive(word) or UNKNOWN for word in words)

    @property
    def host(self) -> Host:
        colvars = is_on(self.word("colvars-active"))
        return Host(
            name=self.name,
            time_step=positive(self.time_step, PICOSECOND),
            steps=self.number("nsteps"),
            temperatures=self._temperatures(),
            colvars=(self.word("colvars-configfile", default="colvars.dat"),) if colvars else None,
            colvars_units="gromacs",
            plumed=(),
        )
