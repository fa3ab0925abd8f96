"""The model's spectrum and its filter, against slow twins and other libraries."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, signal

from spa_core.recording import candidates as index
from spa_core.recording.bands import FINE, Whitened
from spa_core.recording.candidates import FILTER_SHAPES, Candidate
from spa_core.recording.innovations import FREQUENCIES, LONGEST_MEMORY, covariances, innovations
from spa_core.recording.spectrum import DESIGN, SPAN, new_table, spectrum
from tests import naive

FREQUENCY = np.geomspace(1e-3, 0.5, 30)
LAGS = np.arange(LONGEST_MEMORY + 1)


def parameters(candidate=Candidate(), **values):  # noqa: B008
    found = np.zeros(index.SIZE)
    found[index.FILTER : index.PROMPT] = FILTER_SHAPES.get(candidate.detector, 0.0)
    for name, value in values.items():
        first = getattr(index, name.upper())
        found[first : first + np.size(value)] = value
    return found


def model(candidate, frequency, stiffness=1.3, **values):
    table = new_table(frequency, 1.0, 1.0, stiffness)
    return spectrum(table, candidate, parameters(candidate, **values))[0]


@given(st.floats(0.005, 3.0), st.floats(0.0, 3.0))
def test_the_papers_model_is_a_sampled_ornstein_uhlenbeck_process(rate, noise):
    found = covariances(model(Candidate(), FREQUENCIES, level=np.log(rate / 1.3), noise=noise))
    assert found == pytest.approx(np.exp(-rate * LAGS) / 1.3 + noise * (LAGS == 0), abs=2e-3)


@pytest.mark.parametrize("quality", [0.3, 0.7, 2.0])
def test_a_probe_with_mass_is_celerites_oscillator(quality):
    terms = pytest.importorskip("celerite2.terms")
    omega = 0.6
    peer = terms.SHOTerm(sigma=1.0, w0=omega, Q=quality).get_value(LAGS.astype(float))
    power = model(
        Candidate(terms=("mass",)), FREQUENCIES, 1.0, level=np.log(quality * omega), mass=omega**-2
    )
    assert covariances(power) == pytest.approx(peer, abs=1e-3)


@pytest.mark.parametrize("detector", ["averaged", "bessel", "butterworth", "steep"])
def test_detectors_against_a_plain_sum_over_aliases(detector):
    folded = np.abs(FREQUENCY[:, None] + np.arange(-3000, 3001))
    designs = {
        "bessel": signal.bessel(4, 0.3, norm="mag", analog=True),
        "butterworth": signal.butter(4, 0.3, analog=True),
    }
    gain = 1 / (1 + (folded / 0.3) ** 24) if detector == "steep" else np.sinc(folded) ** 2
    if detector in designs:
        gain = (
            np.abs(signal.freqs(*designs[detector], folded.ravel())[1]).reshape(folded.shape) ** 2
        )
    omega = 2 * np.pi * folded
    thermal = 2 * 4.0 / ((1.3 - 5.0 * omega**2) ** 2 + (4.0 * omega) ** 2)
    plain = (gain * (thermal + 0.2 + 0.01 / folded)).sum(axis=1)
    found = model(
        Candidate(detector, ("mass", "flicker")),
        FREQUENCY,
        level=np.log(1 / 4.0),
        mass=5.0,
        noise=0.2,
        flicker=0.01,
        cutoff=np.log(0.3),
    )
    assert found == pytest.approx(plain, rel=2e-3)


def test_memory_keeps_equipartition_and_the_long_time_friction():
    candidate = Candidate(terms=("mass", "memory", "memory"))
    values = {"level": -2.0, "mass": 3.0, "memory": [0.5, 1.0, -0.5, 3.0]}
    assert covariances(model(candidate, FREQUENCIES, **values))[0] == pytest.approx(1 / 1.3, 1e-3)
    slowest = model(candidate, np.array([1e-7]), **values)[0]
    assert slowest == pytest.approx(2 * np.exp(2.0) / 1.3**2, rel=1e-3)


@pytest.mark.parametrize("detector", ["plain", "averaged", "bessel", "diode", "flexible"])
def test_every_derivative_against_differences(detector):
    terms = ("mass", "wake", "flicker", "amplitude", "memory", "memory", "line", "unsteady")
    candidate = Candidate(detector, terms)
    table = new_table(FREQUENCY, 2.0, 1.0, 1.3)
    table[SPAN], table[DESIGN + index.SHAPE] = 0.01, 0.7
    centre = parameters(
        candidate, level=-1.0, shape=0.2, mass=4.0, wake=0.6, noise=0.1, flicker=0.003,
        amplitude=0.2, cutoff=-1.2, filter=[0.5, 0.3, 0.1, 0.2, 0.01], prompt=0.3,
        memory=[0.3, 1.0, -0.4, 2.5], unsteady=[0.3, -0.2],
        line=[0.11, -4.5, 0.05],
    )  # fmt: skip
    value, slopes = spectrum(table, candidate, centre)
    for which in [index.LEVEL, index.SHAPE, *candidate.parameters]:
        step = 1e-6 * np.eye(index.SIZE)[which]
        above, below = (spectrum(table, candidate, centre + side * step)[0] for side in (1, -1))
        assert (above - below) / 2e-6 / value == pytest.approx(slopes[which] / value, 1e-4, 1e-6)


@given(st.floats(0.005, 4.0), st.floats(0.0, 3.0), st.integers(5, LONGEST_MEMORY))
def test_the_filter_equals_a_dense_gaussian(rate, noise, length):
    values = np.random.default_rng(length).standard_normal(2 * length)
    covariance = 0.8 * np.exp(-rate * LAGS) + noise * (LAGS == 0)
    edges = np.array([0, length, 2 * length])
    residuals, found = innovations(values, edges, edges[:-1], np.array([covariance] * 2))
    parts = np.split(values, 2)
    dense = sum(naive.dense_log_likelihood(part, np.exp(-rate), 0.8, noise) for part in parts)
    assert found == pytest.approx(dense, abs=0.01)
    factor = linalg.cholesky(linalg.toeplitz(covariance[:length]), lower=True)
    assert residuals[:length] == pytest.approx(np.linalg.solve(factor, parts[0]), abs=2e-3)


@pytest.mark.parametrize(("rate", "noise"), [(0.04, 1.1), (0.4, 0.3), (3.0, 0.01)])
def test_the_filter_equals_the_kalman_filter_of_statsmodels(rate, noise):
    from statsmodels.tsa.statespace.mlemodel import MLEModel

    values, phi = np.random.default_rng(1).standard_normal(700), np.exp(-rate)
    peer = MLEModel(values, k_states=1, initialization="stationary", tolerance=0)
    peer["design"] = peer["selection"] = [[1.0]]
    peer["transition"], peer["obs_cov"] = [[phi]], [[noise]]
    peer["state_cov"] = [[0.8 * (1 - phi**2)]]
    covariance = np.array([0.8 * phi**LAGS + noise * (LAGS == 0)] * 2)
    # A piece that looks back into the one before it changes nothing.
    found = innovations(values, np.array([0, 300, 700]), np.zeros(2, np.int64), covariance)[1]
    assert found == pytest.approx(peer.ssm.loglike(), abs=0.01)


def test_measured_bands_do_not_leak_across_a_steep_filter():
    rng, design = np.random.default_rng(0), signal.butter(4, 0.2)
    ratios = []
    for _ in range(200):
        series = signal.lfilter(*design, rng.standard_normal(900))[300:]
        bands = Whitened(series).bands(np.arange(0, 601, 100), np.zeros(1), FINE)
        kept = bands.frequency < 0.3
        truth = np.abs(signal.freqz(*design, bands.frequency[kept], fs=1.0)[1]) ** 2
        ratios.append(bands.power[:, kept].mean(axis=0) / truth)
    assert truth.min() < 2e-5
    # Without the whitening, the emptiest bands would hold many times their power.
    assert np.mean(ratios, axis=0) == pytest.approx(1, abs=0.25)


def test_single_precision_leaves_the_bands_of_a_long_series_as_they_are(monkeypatch):
    series = signal.lfilter(*signal.butter(4, 0.2), np.random.default_rng(0).normal(size=600_000))
    cut = np.array([0, 300_000, 600_000]), np.zeros(1), FINE
    single = Whitened(series).bands(*cut).power
    monkeypatch.setattr("spa_core.recording.bands._LONG_SERIES", series.size)
    assert single == pytest.approx(Whitened(series).bands(*cut).power, rel=1e-4, abs=0)
