"""One model's work profile, what makes it a free energy, and the mean time to cross part of it.

A motion too slow to keep up with a pull is invisible in that pull, and its friction stays in ∫F dξ.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import scipy

from ..arrays import Floats
from ..checks.transitions import find_transitions
from ..energy.estimators import FEWEST_FOR_ERROR
from ..errors import InputError, require, require_number
from ..fitting.model import Model, engine_parts
from ..protocol import Protocol
from ..units import Z_95
from .diffusion import log_diffusion_error

# In kT: a pull that dissipates no more than this stayed near equilibrium.
_SMALL_DISSIPATION = 3.0
# Other pulls speak for a profile only if they cover this share of it.
_COVERED = 0.9
_POINTS = 600
_DRAWS = 200
# The wall counts if moving it a tenth of the way in changes ln(time) by more than this.
_WALL_EFFECT = 0.03


@dataclass(frozen=True, kw_only=True, eq=False)
class Profile:
    """Of the molecule without the spring, in pN·nm."""

    extension: Floats = field(repr=False)
    work: Floats = field(repr=False)
    """The work on the molecule, less the drag that its model knows of."""
    error: Floats = field(repr=False)
    """Standard error of `work`, with that of the drag and the zero of force."""
    energy: Floats = field(repr=False)
    """The free energy: `work` if something vouches for it, and otherwise NaN."""
    low: Floats = field(repr=False)
    high: Floats = field(repr=False)
    """95% limits of the free energy. If nothing vouches, the work bounds it on one side only."""
    vouched_by: str


@dataclass(frozen=True, kw_only=True)
class FirstPassage:
    """A mean first-passage time in s, with 95% limits."""

    time: float
    """NaN where σ² is unresolved; `high` is then an upper limit and `low` is 0. If
    nothing vouches for the free energy, there is no upper limit either."""
    low: float
    high: float
    depends_on_edge: bool
    """The molecule strays to the edge of the data, where it is taken to be reflected. If it can
    go further in truth, the passage takes longer."""


def free_energy_profile(
    model: Model, *, origin: float | None = None, vouched_by: str | None = None
) -> Profile:
    """∫F dξ + kT ln σ². The second term is there because the model's drift is Itô's.

    All is zero at the extension `origin`, by default the shortest. `vouched_by` is this pull's
    item of `Population.vouched_by`; without it, only a small dissipation can vouch.
    """
    require(model, Model, "free_energy_profile")
    x = np.linspace(*model.extension_range, _POINTS)
    origin = x[0] if origin is None else require_number(origin, "The origin")
    if not x[0] <= origin <= x[-1]:
        raise InputError(
            f"{model.trace.name}: the profile cannot start at {origin:.4g} nm. Choose an extension "
            f"from {x[0]:.4g} to {x[-1]:.4g} nm."
        )
    work, thermal, shared = (
        table - np.interp(origin, x, table) for table in (_energy(model, x), *_errors(model, x))
    )
    error, vouched_by = np.sqrt(np.abs(thermal) + shared**2), _voucher(model, vouched_by)
    # Hidden friction only ever adds to the work, in the direction of the pull.
    ahead = (x - origin) * model.trace.speed * (not vouched_by)
    return Profile(
        extension=x,
        work=work,
        error=error,
        energy=work if vouched_by else np.nan * work,
        low=np.where(ahead > 0, -np.inf, work - Z_95 * error),
        high=np.where(ahead < 0, np.inf, work + Z_95 * error),
        vouched_by=vouched_by,
    )


def _voucher(model: Model, given: str | None = None) -> str:
    if given is not None:
        return require(given, str, "vouched_by")
    trace, slowest = model.trace, model.mean_diffusion()[1]
    if engine_parts(model).curves.rejected or not slowest:
        return ""
    dissipation = np.ptp(model.extension_range) ** 2 / (np.ptp(trace.time) * slowest)
    if dissipation <= _SMALL_DISSIPATION:
        # A sudden change of force wastes at least the energy of the spring's recoil.
        jumps = np.array([t.size for t in find_transitions(model) if t.kind == "force"])
        dissipation += jumps @ jumps / (2 * trace.spring_constant * trace.thermal_energy)
    return "a small dissipation" if dissipation <= _SMALL_DISSIPATION else ""


def vouchers(models: Sequence[Model], protocols: Sequence[Protocol]) -> list[str]:
    """For each pull, what shows that its work profile is a free energy; empty if nothing does."""
    found, profiles = [""] * len(models), [free_energy_profile(model) for model in models]
    batches = [
        (sign * protocol.speed, members)
        for protocol in protocols
        for sign in (1, -1)
        if (members := [i for i in protocol.members if sign * models[i].trace.speed > 0])
    ]
    kT = models[0].trace.thermal_energy
    for speed, members in batches:
        own = [profiles[index] for index in members]
        denied = False
        if len(own) >= FEWEST_FOR_ERROR and (x := _shared_grid(own)).size:
            # Hidden motions add twice their dissipation to the variance of the work.
            _, measured, stated = _on_grid(own, x)
            denied = measured - stated > 2 * _SMALL_DISSIPATION * kT**2
        for other_speed, others in batches:
            witnesses, ratio = [profiles[index] for index in others], other_speed / speed
            if 0.5 < ratio < 2 or not (x := _shared_grid([*own, *witnesses])).size:
                continue
            (ours, *variances), (theirs, *their_own) = _on_grid(own, x), _on_grid(witnesses, x)
            variance = max(variances) / len(own) + max(their_own) / len(witnesses)
            gap, margin = np.ptp(ours - theirs) / kT, Z_95 * np.sqrt(variance) / kT
            # Faster pulls may differ from these through their own fault alone.
            denied |= abs(ratio) < 2 and gap - margin > _SMALL_DISSIPATION
            for index in members if gap + margin <= _SMALL_DISSIPATION else ():
                if np.ptp(x) >= _COVERED * np.ptp(profiles[index].extension):
                    found[index] = "pulls in the other direction" if ratio < 0 else "a second speed"
        for index in members:
            found[index] = "" if denied else found[index] or profiles[index].vouched_by
    return found


def _shared_grid(profiles: Sequence[Profile]) -> Floats:
    low, high = np.array([profile.extension[[0, -1]] for profile in profiles]).T
    return np.linspace(low.max(), high.min(), 40 if low.max() < high.min() else 0)


def _on_grid(profiles: Sequence[Profile], x: Floats) -> tuple[Floats, float, float]:
    """The mean work from x[0]; and its variance at x[-1], as measured and as the models state."""
    work = np.array([np.interp(x, profile.extension, profile.work) for profile in profiles])
    stated = np.mean([np.interp(x[-1], p.extension, p.error) ** 2 for p in profiles])
    work -= work[:, :1]
    return work.mean(axis=0), float(work[:, -1].var()), float(stated)


def first_passage(
    model: Model, start: float, end: float, *, force: float = 0.0, vouched_by: str | None = None
) -> FirstPassage:
    """The mean time to first reach the extension `end` from `start`, under a constant `force`.

    The friction is the fitted one, which in AFM is mostly the cantilever's. `vouched_by` is as for
    `free_energy_profile`.
    """
    low, high = require(model, Model, "first_passage").extension_range
    for what, value in (("The start", start), ("The end", end), ("The force", force)):
        require_number(value, what)
    if not (low <= start <= high and low <= end <= high and start != end):
        raise InputError(
            f"{model.trace.name}: there is no passage from {start:.4g} to {end:.4g} nm under "
            f"{force:.4g} pN. Choose two different extensions from {low:.4g} to {high:.4g} nm."
        )
    if not _voucher(model, vouched_by):
        return FirstPassage(time=np.nan, low=0.0, high=np.inf, depends_on_edge=False)
    edge = low if end > start else high
    x = np.append(np.linspace(edge, start, _POINTS)[:-1], np.linspace(start, end, _POINTS))
    kT, log_diffusion = model.trace.thermal_energy, np.log(_diffusion(model, x))
    energy = (_energy(model, x) - force * x) / kT
    log_time = _log_time(x, energy, log_diffusion)
    nearer = np.where(np.arange(x.size) < _POINTS // 10, energy.max() + 1000, energy)
    at_edge = abs(start - edge) < 0.1 * abs(end - start)
    depends = at_edge or log_time - _log_time(x, nearer, log_diffusion) > _WALL_EFFECT

    rng = np.random.default_rng(0)
    thermal, shared = _errors(model, x)
    walk = np.sqrt(np.abs(np.diff(thermal, prepend=0.0))) * rng.standard_normal((_DRAWS, x.size))
    tilt, mobility = rng.standard_normal((2, _DRAWS, 1))
    resolved = model.resolution.resolved
    # σ² at one place is about twice as uncertain as its mean along the pull.
    mobility *= 2 * log_diffusion_error(model) if resolved else 0.0
    drawn = energy + (walk.cumsum(axis=1) + tilt * shared) / kT
    draws = _log_time(x, drawn, log_diffusion + mobility)
    limits = log_time + np.quantile(draws, [0.025, 0.975]) - np.median(draws)
    with np.errstate(over="ignore"):
        time, shortest, longest = np.exp([log_time, *limits]).tolist()
    return FirstPassage(
        time=time if resolved else np.nan,
        low=shortest if resolved else 0.0,
        high=longest,
        depends_on_edge=bool(depends),
    )


def _diffusion(model: Model, x: Floats) -> Floats:
    """At its lower bound where it is unresolved."""
    return np.interp(
        x, engine_parts(model).curves.extension, engine_parts(model).curves.dynamics_tables[1]
    )


def _energy(model: Model, x: Floats) -> Floats:
    energy = scipy.integrate.cumulative_trapezoid(model.force(x), x, initial=0)
    if not model.resolution.resolved:
        # The force is then the mean force already.
        return energy
    diffusion = _diffusion(model, x)
    return energy + model.trace.thermal_energy * np.log(diffusion / diffusion[0])


def _errors(model: Model, x: Floats) -> tuple[Floats, Floats]:
    """From x[0]: the variance that thermal luck gives the energy, and the error of its tilt."""
    trace, k = model.trace, model.trace.spring_constant
    speed = abs(trace.speed) * k / np.maximum(k + model.gradient(x), 0.2 * k)
    rate = 2 * trace.thermal_energy**2 * speed / _diffusion(model, x)
    rate += (k * model.noise_sd) ** 2 * speed * trace.time_step
    shared = np.interp(
        x, engine_parts(model).curves.extension, engine_parts(model).curves.shared_error
    )
    thermal, tilt = np.abs(scipy.integrate.cumulative_trapezoid([rate, shared], x, initial=0))
    return thermal, tilt


def _log_time(x: Floats, energy: Floats, log_diffusion: Floats) -> Floats:
    """ln ∫ e^G/σ² dy ∫ e^(−G) dz along the last axis, with y from the start and z from the edge."""
    inner = np.logaddexp.accumulate(_log_cells(x, -energy), axis=-1)
    outer = inner + (energy - log_diffusion)[..., 1:]
    return scipy.special.logsumexp(_log_cells(x[_POINTS - 1 :], outer[..., _POINTS - 2 :]), axis=-1)


def _log_cells(x: Floats, logs: Floats) -> Floats:
    """ln of each cell's integral, exact where the integrand is exponential within the cell."""
    before, after = logs[..., :-1], logs[..., 1:]
    width = np.maximum(np.abs(np.diff(x)), 1e-12)
    return np.maximum(before, after) + np.log(width * scipy.special.exprel(-np.abs(after - before)))
