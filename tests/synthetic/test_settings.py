"""The presets and random instruments, and the settings that are refused."""

import numpy as np
import pytest
from scipy import signal

import spa_core as spa
from benchmarks.validation.instruments import SWEEP_REGIMES, TOOTH_REGIMES, sweep_draw, tooth_draw
from spa_core import InputError
from spa_core.synthetic import (
    PICOFORCE,
    Experiment,
    LowPass,
    Sawtooth,
    Vibration,
)
from tests.synthetic.cases import KT


def test_impossible_settings_are_refused():
    with pytest.raises(InputError, match="sample rate is 0"):
        Experiment(sample_rate=0)
    with pytest.raises(InputError, match="cutoff"):
        Experiment(low_pass=LowPass(cutoff=1e6)).simulate()


def test_picoforce_has_the_spectrum_of_the_real_day(shared_data):
    files = sorted((shared_data / "public" / "picoforce_day").iterdir())
    curves = [spa.read(file)[0] for file in files[:20]]
    real = [c.force[-512:] for c in curves if c.baseline and c.baseline.start_time < c.time[-512]]
    simulated = [PICOFORCE.simulate(seed).force[-512:] for seed in range(40)]
    found, wanted = (
        signal.welch(parts, nperseg=128, detrend="linear")[1].mean(0)[2:62].reshape(10, 6).mean(1)
        for parts in (np.array(simulated), np.array(real))
    )
    assert found == pytest.approx(wanted, rel=0.2)
    assert PICOFORCE.simulate().time.size == pytest.approx(2048, abs=10)


def test_the_sweep_stays_within_its_table():
    draws = [sweep_draw(seed) for seed in range(300)]
    for draw in draws:
        k, gamma = draw.spring_constant, KT / draw.diffusion
        corner = k / (2 * np.pi * gamma * max(draw.quality, 1))
        assert 8 <= k <= 100
        assert 300 <= draw.diffusion <= 5000
        assert draw.quality == 0 or 0.3 <= draw.quality <= 2
        assert 4 <= draw.sample_rate / corner <= 30
        if draw.low_pass:
            density = (k * draw.noise_sd) ** 2 / (8 * draw.sample_rate)
            assert 0.02 <= np.sqrt(density / (4 * KT * gamma)) <= 0.25
            assert 0.01 <= draw.flicker_corner / corner <= 0.5
    assert np.mean([draw.quality == 0 for draw in draws]) == pytest.approx(0.3, abs=0.08)
    assert np.mean([draw.low_pass is None for draw in draws]) == pytest.approx(1 / 3, abs=0.08)


@pytest.mark.parametrize("seed", range(2))
def test_every_regime_simulates_at_its_size(seed):
    for regime in SWEEP_REGIMES:
        recording = sweep_draw(seed, regime).simulate(seed)
        assert len(recording.ruptures) == 4
        assert 3990 <= recording.time.size <= 30_100
    for regime in TOOTH_REGIMES:
        trace = tooth_draw(seed, regime).simulate(seed)
        assert 300 <= len(trace) <= 10_000
        assert trace.extension[[0, -1]] == pytest.approx([28, 49], abs=1)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Sawtooth(quality=-1), "quality is -1"),
        (lambda: Sawtooth(smoothing=2.5), "whole number"),
        (lambda: Sawtooth(surface_range=0), "surface range"),
        (lambda: Experiment(flicker_corner=np.nan), "flicker corner"),
        (lambda: Experiment(memory=((0.5, 0),)), "positive time"),
        (lambda: Experiment(memory=((0.6, 1), (0.4, 2))), "add up to 1"),
        (lambda: Vibration(0, 1), "frequency"),
        (lambda: LowPass(kind="chebyshev"), "no filter"),
    ],
)
def test_impossible_instruments_are_refused(make, words):
    with pytest.raises(InputError, match=words):
        make()
