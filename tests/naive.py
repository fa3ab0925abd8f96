"""Slow, obvious twins of the engine's kernels."""

import numpy as np
from scipy import stats


def dense_log_likelihood(values, phi, variance, noise):
    """`phi[t]` and `variance[t]` govern the step from sample t to sample t + 1."""
    count = values.size
    phi, variance = np.broadcast_to(phi, count), np.broadcast_to(variance, count)
    covariance = np.empty((count, count))
    covariance[0, 0] = variance[0]
    for t in range(1, count):
        covariance[t, :t] = covariance[:t, t] = phi[t - 1] * covariance[t - 1, :t]
        carried = phi[t - 1] ** 2
        covariance[t, t] = carried * covariance[t - 1, t - 1] + (1 - carried) * variance[t - 1]
    return stats.multivariate_normal(cov=covariance + noise * np.eye(count)).logpdf(values)


def hong_li(residuals, lag, points=600):
    z = stats.norm.cdf(residuals)
    bandwidth = z.std() * z.size ** (-1 / 6)
    x, weights = np.polynomial.legendre.leggauss(points)
    x, weights = (x + 1) / 2, weights / 2

    def kernel(a, b):
        return 15 / 16 * np.clip(1 - ((a[:, None] - b) / bandwidth) ** 2, 0, None) ** 2 / bandwidth

    smoothed = kernel(x, z) / (kernel(x, x) @ weights)[:, None]
    pairs = z.size - lag
    density = smoothed[:, lag:] @ smoothed[:, :-lag].T / pairs
    distance = weights @ (density - 1) ** 2 @ weights
    centre = ((1 / bandwidth - 2) * 5 / 7 + 2 * 0.9198592727) ** 2 - 1
    return bandwidth * (pairs * distance - centre) / np.sqrt(0.5333671436)


def harmonic_work(*, spring, stiffness, diffusion, thermal_energy, speed, duration, stage, start):
    """Mean and variance of the work on F = stiffness · ξ, from a fixed start."""
    total = spring + stiffness
    rate, share = diffusion * total / thermal_energy, spring / total
    settled = -np.expm1(-rate * duration) / rate
    lag = share * speed / rate
    travel = stage * duration + speed * duration**2 / 2
    integral = share * travel - lag * duration + (start - share * stage + lag) * settled
    memory = duration - 2 * settled - np.expm1(-2 * rate * duration) / (2 * rate)
    variance = (spring * speed) ** 2 * 2 * diffusion / rate**2 * memory
    return spring * speed * (travel - integral), variance
