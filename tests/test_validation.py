"""A quick slice of benchmarks.validation."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import spa_core as spa
from benchmarks.validation import measures, pooling
from spa_core.synthetic import CASES, LowPass, Sawtooth

SEEDS = range(100)


@cache
def traces(name):
    return [CASES[name].simulate(seed) for seed in SEEDS]


@cache
def models(name):
    return [spa.fit(trace) for trace in traces(name)]


def margin(rate, count):
    return 3 * np.sqrt(rate * (1 - rate) / count)


@pytest.mark.parametrize("name", CASES)
def test_accuracy_and_coverage(name):
    found = measures.accuracy(CASES[name], models(name))
    assert abs(found.force_bias) < (5 if name == "D" else 1)
    if name != "D":
        assert found.resolved == 1
        assert abs(found.diffusion_bias) < 0.06
    if name == "A":
        assert found.force_rms <= 1.3
        assert found.diffusion_rms <= 0.09
    coverage = found.force_coverage, found.gradient_coverage, found.diffusion_coverage
    assert min(coverage) >= (0.91 if name in "ABC" else 0.88)
    assert max(coverage[: 2 if name == "D" else 3]) <= 0.98 + margin(0.98, len(SEEDS)) / 3


def test_a_short_tooth_has_limits_of_some_use():
    """A third of these bands are bounds, which nearly always hold, so the width is tested."""
    found = pooling.force_shape(CASES["D"], SEEDS)
    assert found.width < 12
    accuracy = measures.accuracy(CASES["D"], models("D"))
    assert accuracy.resolved >= 0.55
    assert accuracy.diffusion_rms < 0.42


@pytest.mark.parametrize("name", "ABC")
def test_the_noise_interval_holds_and_is_narrow(name):
    found = measures.accuracy(CASES[name], models(name))
    assert found.noise_coverage >= 0.91
    # It covers rival detectors too, so its width is limited here instead of its coverage.
    assert found.noise_width < 0.05


def test_the_instrument_sweep():
    found = pooling.sweep(SEEDS)
    assert found.teeth >= 95
    assert found.within_a_quarter >= 0.9 - margin(0.9, found.teeth) / 2
    assert found.width <= 1.7
    for coverage in (found.diffusion, found.force, found.gradient):
        assert 0.91 <= coverage <= 0.985


@pytest.mark.parametrize("regime", ["butterworth", "fir", "smoothing", "second mode"])
def test_limits_hold_behind_other_detectors(regime):
    found = pooling.sweep(SEEDS[:40], regime)
    assert 0.88 - margin(0.88, found.teeth) / 2 <= found.diffusion < 0.995


@pytest.mark.parametrize("regime", ["bessel", "butterworth", "boxcar", "fir"])
def test_limits_hold_on_a_filtered_tooth_with_no_baseline(regime):
    found = pooling.lone_teeth(SEEDS, regime)
    assert 0.88 <= found.diffusion <= 0.99
    assert 0.88 <= found.force <= 0.99


@pytest.mark.parametrize("name", "ABC")
@pytest.mark.parametrize("windows", [15, 40])
def test_correct_models_are_rejected_at_the_nominal_rate(name, windows):
    found = measures.rejections(spa.fit(trace, windows) for trace in traces(name))
    assert 0.03 <= found.windows_at_5 <= 0.07
    assert 0.004 <= found.windows_at_1 <= 0.02
    assert found.traces <= 0.05 + margin(0.05, len(SEEDS))


@pytest.mark.parametrize("name", measures.BEYOND_THE_PAPER)
def test_models_with_mass_filter_or_memory_are_rejected_at_the_nominal_rate(name):
    pulls = map(measures.BEYOND_THE_PAPER[name].simulate, SEEDS[:50])
    found = measures.rejections(spa.fit(pull, 30) for pull in pulls)
    assert 0.03 <= found.windows_at_5 <= 0.07
    assert 0.003 <= found.windows_at_1 <= 0.02
    assert found.traces <= 0.05 + margin(0.05, 50)


def test_the_stride_scan_is_level_under_the_right_model_and_not_under_a_wrong_one():
    memory = measures.BEYOND_THE_PAPER["MD with mass and memory"]
    pulls = [*traces("B")[:10], *map(memory.simulate, SEEDS[:10])]
    assert np.mean([spa.scan_strides(pull).level for pull in pulls]) >= 0.9
    assert not any(spa.scan_strides(pull, noise="none").level for pull in traces("B")[:10])


def test_short_windows_are_rejected_at_the_nominal_rate():
    pulls = map(measures.harmonic(50).simulate, SEEDS)
    assert 0.03 <= measures.rejections(spa.fit(pull, 15) for pull in pulls).windows_at_5 <= 0.07


def test_ignoring_noise_is_rejected():
    assert measures.rejections(spa.fit(t, noise="none") for t in traces("B")[:20]).traces == 1


def test_transitions_are_found_and_not_invented():
    clean = [model for name in "ABC" for model in models(name)]
    assert measures.false_transitions(clean) <= 0.08
    assert measures.noise_step_found(SEEDS[:40]) >= 0.95
    assert measures.jump_found(SEEDS[:40]) >= 0.7


def test_a_wrong_spring_constant_is_flagged():
    plain = Sawtooth(speed=400, domains=2)
    right, doubled, halved = measures.calibration_flagged(plain, SEEDS[:20])
    assert right <= 0.05
    assert min(doubled, halved) >= 0.95
    filtered = replace(plain, low_pass=LowPass(), diffusion=300.0, noise_sd=0.3)
    assert measures.calibration_flagged(filtered, SEEDS[:20])[0] <= 0.05


def test_a_fast_probe_shows_a_wrong_spring_constant_and_is_not_blamed_for_averaging():
    fast = Sawtooth(speed=400, domains=2, diffusion=2000.0, noise_sd=0.1)
    right, doubled, halved = measures.calibration_flagged(fast, SEEDS[:30])
    assert right == 0
    assert min(doubled, halved) >= 0.88 - margin(0.88, 30) / 1.5
    averaging = replace(fast, low_pass=LowPass(kind="boxcar"))
    assert measures.calibration_flagged(averaging, SEEDS[:20])[0] <= 0.05


@pytest.mark.parametrize("diffusion", [200.0, 600.0])
def test_a_zeroed_baseline_does_not_count_drag_twice(diffusion):
    settings = Sawtooth(speed=2000, diffusion=diffusion, sample_rate=40_000)
    assert abs(measures.sawtooth_force_bias(settings, SEEDS[:10])) < 4
