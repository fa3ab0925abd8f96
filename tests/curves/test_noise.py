"""Falls are judged against the probe's own noise, however slow that is."""

import numpy as np
import pytest

import spa_core as spa
from benchmarks.teeth import any_unbroken_pull, is_split
from spa_core.checks.planner import Setup
from spa_core.curves.landmarks import probe_noise
from spa_core.curves.noise import GAPS, WIDTHS
from spa_core.synthetic import Experiment, LowPass, Sawtooth


@pytest.mark.parametrize(
    "probe",
    [
        {},
        {"spring_constant": 6},
        {"spring_constant": 10, "diffusion": 3000, "quality": 1.5},
        {"low_pass": LowPass(cutoff=2000, oversampling=4), "noise_sd": 0.5},
    ],
)
@pytest.mark.parametrize("miscalibration", [1, 3])
def test_the_model_gives_the_falls_that_a_free_probe_shows(probe, miscalibration):
    free = Experiment(stiffness=0, speed=0, diffusion_decay=0, samples=40_000, **probe)
    force = free.simulate(0).force
    noise = probe_noise(force, 0.05, miscalibration * free.spring_constant)
    assert noise.sd == pytest.approx(force.std(), rel=0.15)
    for width, gap, modelled in zip(WIDTHS[:10], GAPS, noise.fall_sd, strict=False):
        means = np.convolve(force, np.ones(width) / width, "valid")
        falls = means[: -width - gap] - means[width + gap :]
        assert modelled == pytest.approx(falls.std(), rel=0.25)


@pytest.mark.parametrize("spring_constant", [3, 6, 20])
def test_slow_thermal_motion_is_no_rupture(spring_constant):
    pull = Setup(spring_constant=spring_constant).experiment()
    assert not any(is_split(pull.simulate(seed)) for seed in range(8))


def test_under_one_in_a_hundred_unbroken_pulls_is_split():
    probes = [(k, quality) for k in (3, 10, 40, 200) for quality in (0, 0.7, 2)] * 34
    assert sum(is_split(any_unbroken_pull(*probe, seed)) for seed, probe in enumerate(probes)) <= 4


@pytest.mark.parametrize("spring_constant", [3, 6])
def test_a_soft_cantilever_has_its_ruptures_and_no_others(prepare, spring_constant):
    settings = Sawtooth(spring_constant=spring_constant, diffusion=2000, unfolding_force_sd=5)
    for recording in map(settings.simulate, range(4)):
        times = [tooth.rupture_time for tooth in spa.find_teeth(prepare(recording))]
        assert times == pytest.approx(recording.rupture_times, abs=0.002)
