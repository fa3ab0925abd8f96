import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate

from spa_core.fitting import likelihood, low_pass
from spa_core.fitting.likelihood import LEVEL, NODES, NOISE, SCALE, SLOPE
from spa_core.fitting.mean_path import Fluctuations, _deviation
from tests import naive

rates = st.floats(0.005, 4.0)
noises = st.floats(0.0, 3.0)


def one_window(values, rate, variance, noise, slope=0.0, series=0):
    return likelihood.evaluate(
        values,
        np.array([0, values.size]),
        rate * np.exp(slope * NODES)[None],
        np.full((1, 2), variance),
        np.array([noise]),
        series,
    )


@given(rates, noises, st.integers(20, 90), st.integers(1, 20))
def test_every_window_equals_a_dense_gaussian(rate, noise, length, count):
    rng = np.random.default_rng(length)
    values = rng.standard_normal(length * count + count // 2)
    edges = np.arange(count + 1) * values.size // count
    variance = rng.uniform(0.3, 1.5, count)
    result = likelihood.evaluate(
        values, edges, np.full((count, 2), rate), np.c_[variance, variance], np.full(count, noise)
    )
    for window, part in enumerate(np.split(values, edges[1:-1])):
        dense = naive.dense_log_likelihood(part, np.exp(-rate), variance[window], noise)
        assert result.value[window] == pytest.approx(dense, rel=1e-10, abs=1e-8)


@pytest.mark.parametrize(("rate", "noise"), [(0.04, 1.1), (0.4, 0.3), (3.0, 0.01)])
def test_equals_statsmodels(rate, noise):
    from statsmodels.tsa.statespace.mlemodel import MLEModel

    values, phi = np.random.default_rng(1).standard_normal(700), np.exp(-rate)
    peer = MLEModel(values, k_states=1, initialization="stationary", tolerance=0)
    peer["design"] = peer["selection"] = [[1.0]]
    peer["transition"], peer["obs_cov"] = [[phi]], [[noise]]
    peer["state_cov"] = [[0.8 * (1 - phi**2)]]
    assert one_window(values, rate, 0.8, noise).value[0] == pytest.approx(
        peer.ssm.loglike(), abs=1e-8
    )


def test_a_sloping_diffusion_equals_a_dense_gaussian():
    values, slope = np.random.default_rng(2).standard_normal(80), 0.3
    position = (2 * np.arange(80) + 1) / 80 - 1
    decay = -np.expm1(-0.2 * np.exp(slope * NODES))
    phi = 1 - np.exp(np.polyval(np.polyfit(NODES, np.log(decay), 1), position))
    assert one_window(values, 0.2, 0.8, 0.3, slope).value[0] == pytest.approx(
        naive.dense_log_likelihood(values, phi, 0.8, 0.3), abs=1e-8
    )


@given(rates, st.floats(0.01, 3.0))
def test_the_score_is_the_derivative(rate, noise):
    values, step = np.random.default_rng(3).standard_normal(300), 1e-6
    here = one_window(values, rate, 0.8, noise)
    for parameter, change in (
        (LEVEL, lambda h: (rate * np.exp(h), 0.8, noise)),
        (NOISE, lambda h: (rate, 0.8, noise + h)),
        (SCALE, lambda h: (rate, 0.8 * np.exp(h), noise * np.exp(h))),
    ):
        above, below = (one_window(values, *change(h)).value[0] for h in (step, -step))
        assert here.score[0, parameter] == pytest.approx(
            (above - below) / (2 * step), rel=1e-4, abs=1e-4
        )


def test_the_information_is_the_scores_covariance():
    rng, phi, count, length = np.random.default_rng(4), np.exp(-0.3), 3000, 150
    values = rng.standard_normal((count, length))
    for t in range(1, length):
        values[:, t] = phi * values[:, t - 1] + np.sqrt(1 - phi**2) * values[:, t]
    values += np.sqrt(0.4) * rng.standard_normal(values.shape)
    edges, ones = np.arange(count + 1) * length, np.ones((count, 2))
    result = likelihood.evaluate(values.ravel(), edges, 0.3 * ones, ones, np.full(count, 0.4), 3)
    score, information = low_pass.with_filter_terms(result, edges, np.zeros(2))
    scale = np.sqrt(information.mean(axis=0).diagonal())
    mismatch = (np.cov(score.T) - information.mean(axis=0)) / np.outer(scale, scale)
    assert np.abs(mismatch).max() < 4 * np.sqrt(2 / count)
    assert np.abs(score.mean(axis=0) / scale).max() < 4 / np.sqrt(count)
    assert information[0, SLOPE, SLOPE] > 0


def test_the_mean_follows_a_jerking_stage_exactly():
    time, rate = np.arange(60.0), 0.3
    stage = 0.1 * time + np.sin(time / 3) ** 3
    steady = (stage[-1] - stage[0]) / 59
    path = integrate.solve_ivp(
        lambda t, x: rate * (np.interp(t, time, stage) - x),
        (0, 59),
        [stage[0] - steady / rate],
        t_eval=time,
        rtol=1e-10,
        atol=1e-10,
        max_step=0.05,
    ).y[0]
    drag, one = np.full(9, steady / rate), np.ones(1)
    deviation = _deviation(stage, path, 0.0, 1.0, 6.0, drag, np.array([0, 60]), one, rate * one)
    assert np.abs(deviation).max() < 1e-6


@pytest.mark.parametrize("rate", [0.005, 0.1, 2.0])
def test_errors_of_a_windows_mean_and_slope(rate):
    position = (2 * np.arange(400) + 1) / 400 - 1
    weights = np.array([np.full(400, 1 / 400), position / (position @ position)])
    covariance = 0.7 * np.exp(-rate * np.abs(np.subtract.outer(*[np.arange(400)] * 2)))
    exact = np.diag(weights @ (covariance + 0.2 * np.eye(400)) @ weights.T)
    one = np.ones(1)
    found = Fluctuations(rate * one, 0.7 * one, 0.2 * one).trend_variance(np.array([400]))
    assert found[0] == pytest.approx(exact, rel=0.005)
