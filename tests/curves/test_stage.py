import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from spa_core.curves import denoise_stage

RAMP = np.linspace(-50, 440, 2048)


@pytest.mark.parametrize(
    "stage",
    [RAMP, -RAMP, RAMP.round(4), np.minimum(RAMP, 300), RAMP + 9 * np.sin(RAMP / 20), RAMP * 0],
    ids=["ramp", "reverse", "printed", "hold", "wavy", "still"],
)
def test_clean_stage_is_unchanged(stage):
    assert np.array_equal(denoise_stage(stage), stage)


@given(st.integers(500, 5000), st.floats(0.05, 1.0), st.integers(0, 1000))
def test_noise_goes_and_the_ends_do_not_bend(samples, noise, seed):
    position = np.linspace(0, 1, samples)
    truth = 400 * position + 8 * position**2
    error = denoise_stage(truth + np.random.default_rng(seed).normal(0, noise, samples)) - truth
    assert error.std() < 0.25 * noise
    assert np.abs(error).max() < 1.5 * noise


def test_coloured_noise_goes():
    noise = lfilter([0.2], [1, -0.9], np.random.default_rng(1).normal(size=RAMP.size))
    assert (denoise_stage(RAMP + noise) - RAMP).std() < 0.45 * noise.std()


@pytest.mark.parametrize("noise", [0, 0.05, 0.45])
def test_slow_quantised_stage_comes_out_smooth_and_monotone(noise):
    truth = np.linspace(0, 25, 10_000)
    sensed = np.round((truth + np.random.default_rng(2).normal(0, noise, truth.size)) / 0.3) * 0.3
    smooth = denoise_stage(sensed)
    assert np.diff(smooth).min() >= 0
    assert (smooth - truth).std() < 0.03


@pytest.mark.parametrize("truth", [np.clip(RAMP, 0, 300), 300 - np.abs(RAMP - 250)])
def test_stops_and_turns_survive(truth):
    error = denoise_stage(truth + np.random.default_rng(3).normal(0, 0.2, truth.size)) - truth
    assert error.std() < 0.15
