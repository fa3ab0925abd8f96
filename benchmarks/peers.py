"""What a competent user would write with other libraries, for timing and for cross-checks."""

from itertools import pairwise

import numpy as np

from spa_core import Model, Trace
from spa_core.arrays import Floats, Ints


def euler_work(model: Model, paths: int, seed: int, substeps: int = 1) -> Floats:
    """Final work by vectorised Euler steps of the fitted model, one or more per sample."""
    trace, rng = model.trace, np.random.default_rng(seed)
    low, high = model.extension_range
    grid = np.linspace(low - 0.2 * (high - low), high + 0.2 * (high - low), 2001)
    force, diffusion = model.force(grid), model.diffusion(grid)
    spring, step = trace.spring_constant, trace.time_step / substeps
    samples = np.arange(len(trace))
    stage = np.interp(np.arange(substeps * samples[-1] + 1) / substeps, samples, trace.stage)
    x, work = np.full(paths, trace.extension[0]), np.zeros(paths)
    for position, moved in zip(stage[:-1], np.diff(stage), strict=True):
        cell = ((x - grid[0]) / (grid[1] - grid[0]) + 0.5).astype(int).clip(0, grid.size - 1)
        pull, local = spring * (position - x), diffusion[cell] * step
        work += pull * moved
        x += local / trace.thermal_energy * (pull - force[cell])
        x += np.sqrt(2 * local) * rng.standard_normal(paths)
    noise = spring * model.noise_sd * np.sqrt((np.diff(trace.stage) ** 2).sum())
    return work + noise * rng.standard_normal(paths)


def celerite_fit(trace: Trace, edges: Ints, *, resonant: bool = False) -> Floats:
    """Mean extension, σ² and noise sd in each window, by celerite2 under L-BFGS-B."""
    return np.array([_celerite_window(trace[a:b], resonant) for a, b in pairwise(edges)])


def _celerite_window(window: Trace, resonant: bool) -> tuple[float, float, float]:
    import celerite2
    from celerite2.terms import RealTerm, SHOTerm
    from scipy import optimize

    time, stage = window.time - window.time[0], window.stage - window.stage.mean()
    slope, mean = np.polyfit(stage, window.extension, 1)
    scatter = window.extension - mean - slope * stage
    thermal = window.thermal_energy / window.spring_constant
    process = celerite2.GaussianProcess(RealTerm(a=1.0, c=1.0))

    def cost(guess: Floats) -> float:
        offset, compliance, log_diffusion, log_noise, *log_quality = guess
        variance = thermal * compliance
        rate = np.exp(log_diffusion) / variance
        if resonant:
            quality = np.exp(log_quality[0])
            process.kernel = SHOTerm(S0=variance / rate, w0=rate / quality, Q=quality)
        else:
            process.kernel = RealTerm(a=variance, c=rate)
        process.compute(time, diag=np.exp(log_noise), check_sorted=False, quiet=True)
        return -process.log_likelihood(window.extension - mean - offset - compliance * stage)

    steps = np.diff(scatter).var() / 4
    start = [0.0, slope, np.log(steps / window.time_step), np.log(steps), *[0.0] * resonant]
    bounds = [(None, None), (0.02, 5.0), *[(None, None)] * (2 + resonant)]
    best = optimize.minimize(cost, start, method="L-BFGS-B", bounds=bounds).x
    return mean, np.exp(best[2]), np.exp(best[3] / 2)


def pylake_corner(volts: Floats, sample_rate: float, diameter: float, celsius: float) -> float:
    """A bead's corner frequency, by Lumicks' passive calibration with its photodiode's filter."""
    from lumicks.pylake import calibrate_force

    # Its default of 2,000 points a block would leave this half second only five of them.
    found = calibrate_force(
        volts, diameter, celsius, sample_rate=sample_rate, num_points_per_block=100
    )
    return float(found.corner_frequency)


def sfi_diffusion(trace: Trace, x: Floats) -> Floats:
    """σ² at x by StochasticForceInference's noise-aware estimator, linear in extension."""
    import jax
    import jax.numpy as jnp
    from SFI import OverdampedLangevinInference, TrajectoryCollection
    from SFI.statefunc import make_basis

    jax.config.update("jax_enable_x64", True)
    middle, reach = trace.extension.mean(), np.ptp(trace.extension) / 2
    start, per_sample = trace.stage[0] - middle, trace.speed * trace.time_step

    def drift(position: jax.Array, *, extras: dict[str, jax.Array]) -> jax.Array:
        scaled = position[0] / reach
        stretch = start + per_sample * extras["time"] - position[0]
        return jnp.array([[stretch, stretch * scaled, *(scaled**power for power in range(7))]])

    def diffusion(position: jax.Array) -> jax.Array:
        return jnp.array([[[1.0, position[0] / reach]]])

    data = TrajectoryCollection.from_arrays(X=(trace.extension - middle)[:, None], dt=1.0)
    inference = OverdampedLangevinInference(data)
    inference.infer_force(make_basis(drift, dim=1, rank=1, n_features=9, extras_keys=["time"]))
    inference.infer_diffusion(make_basis(diffusion, dim=1, rank=2, n_features=2))
    return np.ravel(inference.diffusion_inferred((x - middle)[:, None])) / trace.time_step
