"""One model's free-energy profile, and the mean time that it takes to cross part of it."""

from dataclasses import dataclass, field

import numpy as np
import scipy

from ..arrays import Floats
from ..errors import InputError, require, require_number
from ..fitting.model import Model, engine_parts
from .diffusion import log_diffusion_error

_POINTS = 600
_DRAWS = 200
# The wall counts if moving it a tenth of the way in changes ln(time) by more than this.
_WALL_EFFECT = 0.03


@dataclass(frozen=True, kw_only=True, eq=False)
class Profile:
    """The molecule's free energy without the spring, in pN·nm."""

    extension: Floats = field(repr=False)
    energy: Floats = field(repr=False)
    error: Floats = field(repr=False)
    """Standard error, with that of the drag and the zero of force."""


@dataclass(frozen=True, kw_only=True)
class FirstPassage:
    """A mean first-passage time in s, with 95% limits."""

    time: float
    """NaN where σ² is unresolved; `high` is then an upper limit and `low` is 0."""
    low: float
    high: float
    depends_on_edge: bool
    """The molecule strays to the edge of the data, where it is taken to be reflected. If it can
    go further in truth, the passage takes longer."""


def free_energy_profile(model: Model, *, origin: float | None = None) -> Profile:
    """∫F dξ + kT ln σ². The second term is there because the model's drift is Itô's.

    Energy and error are zero at the extension `origin`, by default the shortest.
    """
    require(model, Model, "free_energy_profile")
    x = np.linspace(*model.extension_range, _POINTS)
    origin = x[0] if origin is None else require_number(origin, "The origin")
    if not x[0] <= origin <= x[-1]:
        raise InputError(
            f"{model.trace.name}: the profile cannot start at {origin:.4g} nm. Choose an extension "
            f"from {x[0]:.4g} to {x[-1]:.4g} nm."
        )
    energy, thermal, shared = (
        table - np.interp(origin, x, table) for table in (_energy(model, x), *_errors(model, x))
    )
    return Profile(extension=x, energy=energy, error=np.sqrt(np.abs(thermal) + shared**2))


def first_passage(model: Model, start: float, end: float, *, force: float = 0.0) -> FirstPassage:
    """The mean time to first reach the extension `end` from `start`, under a constant `force`.

    The friction is the fitted one, which in AFM is mostly the cantilever's.
    """
    low, high = require(model, Model, "first_passage").extension_range
    for what, value in (("The start", start), ("The end", end), ("The force", force)):
        require_number(value, what)
    if not (low <= start <= high and low <= end <= high and start != end):
        raise InputError(
            f"{model.trace.name}: there is no passage from {start:.4g} to {end:.4g} nm under "
            f"{force:.4g} pN. Choose two different extensions from {low:.4g} to {high:.4g} nm."
        )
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
