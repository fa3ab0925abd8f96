from dataclasses import replace
from itertools import accumulate

import numpy as np
import pytest
from scipy import signal, stats

import spa_core as spa
from spa_core.synthetic import CASES, Experiment
from spa_core.units import BOLTZMANN

# A spring for a molecule and a level σ²: the same spectrum all along, known in closed form.
HARMONIC = Experiment(stiffness=10.0, diffusion_decay=0.0, samples=100_000, speed=5.0)


def true_thermal(experiment, frequency, aliases):
    rate = experiment.diffusion * 60.0 / (BOLTZMANN * experiment.temperature)
    folded = frequency[:, None] + experiment.sample_rate * np.arange(-aliases, aliases + 1)
    return (4 * experiment.diffusion / (rate**2 + (2 * np.pi * folded) ** 2)).sum(axis=1)


def test_the_parts_are_the_true_lorentzian_and_the_true_noise_floor():
    spectrum = spa.inspect_window(spa.fit(HARMONIC.simulate(), windows=1), 0).spectrum
    lorentzian = true_thermal(HARMONIC, spectrum.frequency, aliases=2000)
    np.testing.assert_allclose(spectrum.thermal, lorentzian, rtol=0.07)
    np.testing.assert_allclose(spectrum.instrument, 2 * 0.15**2 / 20_000, rtol=0.07)
    np.testing.assert_allclose(spectrum.thermal + spectrum.instrument, spectrum.model)
    assert (spectrum.gain == 1).all()


def test_the_model_includes_the_filter():
    filtered = replace(HARMONIC, low_pass=CASES["E"].low_pass, noise_sd=0.3, diffusion=300.0)
    spectrum = spa.inspect_window(spa.fit(filtered.simulate(), windows=1), 0).spectrum
    below = spectrum.frequency < 6000
    # The fall is steep, so the truth is averaged over the same bands. Lines are 0.2 Hz apart.
    edges = list(accumulate(spectrum.frequency[below], lambda edge, f: 2 * f - edge, initial=0.3))
    frequency = np.linspace(edges[:-1], edges[1:], 50).ravel()
    bessel = signal.bessel(4, 4000, norm="mag", analog=True)
    gain = np.abs(signal.freqs(*bessel, frequency)[1]) ** 2
    truth = gain * (true_thermal(filtered, frequency, aliases=0) + 2 * 0.3**2 / 400_000)
    np.testing.assert_allclose(spectrum.model[below], truth.reshape(50, -1).mean(axis=0), rtol=0.12)
    assert spectrum.gain[-1] < 0.1


@pytest.mark.parametrize("case", ["A", "E"])
def test_the_measured_spectrum_lies_in_the_band_as_often_as_it_says(case):
    models = [spa.fit(CASES[case].simulate(seed)) for seed in range(4)]
    spectra = [spa.inspect_window(m, i).spectrum for m in models for i in range(m.window_count)]
    inside = np.concatenate([(s.low < s.measured) & (s.measured < s.high) for s in spectra])
    assert 0.925 < inside.mean() < 0.975


def test_residual_statistics_agree_with_statsmodels_and_scipy():
    from statsmodels.tsa.stattools import acf

    model = spa.fit(CASES["A"].simulate(), windows=10, noise="none")
    detail, residuals = spa.inspect_window(model, 3, lag=2), model.residuals[3000:4000]
    np.testing.assert_array_equal(detail.residuals, residuals)
    np.testing.assert_allclose(detail.autocorrelation, acf(residuals, nlags=20)[1:], atol=1e-12)
    np.testing.assert_allclose(detail.earlier, stats.norm.cdf(residuals[:-2]))
    np.testing.assert_allclose(detail.later, stats.norm.cdf(residuals[2:]))
    middles = (detail.bin_edges[1:] + detail.bin_edges[:-1]) / 2
    np.testing.assert_allclose(detail.density, stats.norm.pdf(middles), atol=0.1)


def test_unresolved_motion_is_not_split():
    model = spa.fit(Experiment(sample_rate=1000.0, samples=500).simulate())
    spectrum = spa.inspect_window(model, 0).spectrum
    assert np.isnan([spectrum.thermal, spectrum.instrument]).all()
    assert np.isfinite(spectrum.model).all()


@pytest.mark.parametrize("index", [-1, 5, 0.5])
def test_a_window_that_does_not_exist_is_refused(index):
    with pytest.raises(spa.InputError, match="from 0 to 4"):
        spa.inspect_window(spa.fit(CASES["D"].simulate(), windows=5), index)
