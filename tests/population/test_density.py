import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import spa_core as spa
from spa_core.mixture import fit_mixture


@pytest.mark.parametrize(("apart", "most"), [(0, 0.55), (8, 0.55), (4, 1.2)])
def test_ten_values_give_a_better_density_than_a_kernel_estimate(apart, most):
    rng, x = np.random.default_rng(apart), np.linspace(-15, 15, 200)
    truth = (stats.norm.pdf(x, -apart / 2) + stats.norm.pdf(x, apart / 2)) / 2
    errors = []
    for _ in range(150):
        values = rng.choice([-apart / 2, apart / 2], 10) + rng.standard_normal(10)
        estimates = fit_mixture(values, np.ones(10)).density(x), stats.gaussian_kde(values)(x)
        errors.append([((estimate - truth) ** 2).sum() for estimate in estimates])
    own, kernel = np.mean(errors, axis=0)
    assert own <= most * kernel


def test_the_default_counts_thermal_noise_once_and_the_paper_twice(identical):
    population = spa.Population(identical)
    final = population.work.final
    w = np.linspace(final.mean() - 100, final.mean() + 100, 301)
    widths = {}
    for method in ("mixture", "paper"):
        density = population.work_density(w, method=method)
        assert np.trapezoid(density, w) == pytest.approx(1, abs=1e-3)
        widths[method] = np.sqrt(np.trapezoid((w - final.mean()) ** 2 * density, w))
    assert widths["mixture"] == pytest.approx(final.std(ddof=1), 0.15)
    pooled = population.work.simulated.std()
    assert widths["paper"] == pytest.approx(pooled * np.sqrt(1 + 60**-0.4), 0.03)
    assert_allclose(population.work_density(w, "kernel"), stats.gaussian_kde(final)(w), atol=1e-12)
    gaussian = stats.norm.pdf(w, final.mean(), final.std(ddof=1))
    assert_allclose(population.work_density(w, "gaussian"), gaussian)
    assert np.ndim(population.work_density(final[0])) == 0


@pytest.mark.parametrize("method", ["mixture", "paper"])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_few_pulls_give_a_smooth_density(identical, count, method):
    found = spa.Population(identical[:count]).work_distribution(method)
    w = found.mean + found.sd * np.linspace(-12, 12, 200)
    assert np.trapezoid(found.density(w), w) == pytest.approx(1, abs=1e-4)
    assert len(found.modes()) <= count


def test_a_broad_population_is_not_cut_into_modes():
    values = 10 * stats.norm.ppf((np.arange(40) + 0.5) / 40)
    found = fit_mixture(values, np.ones(40))
    assert len(found.modes()) == 1
    assert found.sd == pytest.approx(10, 0.1)


@given(
    st.lists(st.floats(-1e3, 1e3), min_size=1, max_size=12),
    st.floats(0.01, 100),
    st.floats(-1e4, 1e4),
)
def test_the_mixture_is_a_density_that_follows_its_unit_and_origin(values, scale, shift):
    values = np.round(values, 2) + 1e-3 * np.arange(len(values)) ** 2
    found = fit_mixture(values, np.ones(values.size))
    moved = fit_mixture(scale * values + shift, np.full(values.size, scale**2))
    assert found.weights.sum() == pytest.approx(1)
    assert found.sd >= 1
    assert moved.sd == pytest.approx(scale * found.sd, 1e-3)
    assert (moved.mean - shift) / scale == pytest.approx(found.mean, abs=1e-3 * found.sd)
