from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, signal

from spa_core import InputError
from spa_core.synthetic import CASES, Experiment, Hump, Jump, LowPass, NoiseStep, Sawtooth

KT = 1.380649e-2 * 298
STILL = Experiment(stiffness=10, speed=0, diffusion_decay=0, noise_sd=0, samples=200_000)


def test_truth_is_the_worm_like_chain_and_its_derivative():
    x = np.linspace(20, 50, 301)
    z = x / 56
    assert CASES["A"].force(x) == pytest.approx(KT / 0.4 * (0.25 / (1 - z) ** 2 - 0.25 + z))
    humped = Experiment(hump=Hump(height=20, position=42))
    assert humped.force(42) - CASES["A"].force(42) == pytest.approx(20)
    numerical = (humped.force(x + 1e-5) - humped.force(x - 1e-5)) / 2e-5
    assert humped.gradient(x) == pytest.approx(numerical, abs=1e-5)
    assert CASES["B"].diffusion_at(38) == pytest.approx(60 * np.exp(-0.3))


@pytest.mark.parametrize("diffusion", [600, 6000])
def test_harmonic_molecule_has_the_exact_variance_and_memory(diffusion):
    x = replace(STILL, diffusion=diffusion).simulate(1).extension
    assert x.mean() == pytest.approx(28, abs=0.005)
    assert x.var() == pytest.approx(KT / 60, rel=0.02)
    memory = np.exp(-diffusion * 60 / KT / 20_000)
    assert np.corrcoef(x[1:], x[:-1])[0, 1] == pytest.approx(memory, abs=0.008)


def test_varying_diffusion_is_read_as_ito():
    # The stationary density is then exp(−U/kT)/σ², whose mean lies decay · variance higher.
    x = replace(STILL, diffusion_decay=0.5).simulate(2).extension
    assert x.mean() - 28 == pytest.approx(0.5 * KT / 60, abs=0.005)


def test_mean_path_follows_the_equation_of_motion():
    case = CASES["D"]

    def drift(time, x):
        return case.diffusion_at(x) / KT * (50 * (case.stage_at(time) - x) - case.force(x))

    traces = [case.simulate(seed) for seed in range(300)]
    time = traces[0].time
    path = integrate.solve_ivp(drift, time[[0, -1]], [28.0], "LSODA", time, rtol=1e-7).y[0]
    assert np.mean([trace.extension for trace in traces], axis=0) == pytest.approx(path, abs=0.08)


def test_seed_settles_the_result():
    first, again, other = (CASES["E"].simulate(seed).extension for seed in (3, 3, 4))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("kind", ["bessel", "butterworth", "rc", "boxcar"])
def test_filter_passes_the_share_of_noise_that_its_bandwidth_says(kind):
    frequency = np.linspace(0, 200_000, 20_001)
    gain = {
        "bessel": abs(signal.freqs(*signal.bessel(4, 4000, analog=True, norm="mag"), frequency)[1]),
        "butterworth": (1 + (frequency / 4000) ** 8) ** -0.5,
        "rc": (1 + (frequency / 4000) ** 2) ** -0.5,
        "boxcar": np.full(frequency.size, 20**-0.5),
    }[kind]
    frozen = replace(STILL, diffusion=1e-9, noise_sd=0.3, samples=40_000)
    x = replace(frozen, low_pass=LowPass(kind=kind)).simulate(5).extension
    assert x.std() == pytest.approx(0.3 * np.sqrt(np.mean(gain**2)), rel=0.03)


def test_noise_steps_at_its_time():
    frozen = replace(STILL, diffusion=1e-9, noise_sd=0.2, samples=10_000)
    x = replace(frozen, noise_step=NoiseStep(time=0.25, factor=2)).simulate(6).extension
    assert (x[:5000].std(), x[5000:].std()) == pytest.approx((0.2, 0.4), rel=0.04)


def test_contour_length_jumps_at_its_force():
    experiment = Experiment(jump=Jump(force=130, length=3))
    trace, when = experiment.simulate(7), experiment.jump_time
    assert trace.between(when - 0.004, when).force.mean() == pytest.approx(129, abs=6)
    after = trace.between(when + 0.001, when + 0.01)
    expected = experiment.force(after.extension.mean(), jumped=True)
    assert after.force.mean() == pytest.approx(expected, abs=5)
    assert expected < 105


def test_sawtooth_has_contact_teeth_and_drag():
    settings = Sawtooth(zeroed=False, speed=2000, sample_rate=100_000, adhesion=300)
    recording = settings.simulate(8)
    force, stage = recording.force, recording.true_stage
    assert np.diff(recording.contour_lengths) == pytest.approx(28.4)
    assert np.polyfit(stage[stage < 5.9], force[stage < 5.9], 1) == pytest.approx([50, 0], abs=1)
    assert force[recording.ruptures[-1] + 200 :].mean() == pytest.approx(KT * 2000 / 600, abs=3)
    for tooth, rupture in enumerate(recording.ruptures):
        assert force[rupture - 10 : rupture].mean() - force[rupture + 60] > 40
        tip = recording.trace.extension[rupture - 30 : rupture]
        assert settings.force(tip.mean(), tooth=tooth) == pytest.approx(
            recording.rupture_forces[tooth], rel=0.25
        )


def test_zeroing_and_artefacts_are_what_the_truth_says():
    plain = Sawtooth(zeroed=False).simulate(9)
    settings = Sawtooth(tilt=0.1, wander=20, force_offset=300, stage_resolution=0.3)
    spoilt = settings.simulate(9)
    assert spoilt.force - spoilt.true_zero == pytest.approx(plain.force)
    wander = spoilt.true_zero - 300 + settings.drag - 0.1 * spoilt.true_stage
    assert np.abs(wander).max() == pytest.approx(20, rel=0.01)
    assert np.unique(np.diff(spoilt.stage).round(6)) == pytest.approx([0, 0.3])


def test_impossible_settings_are_refused():
    with pytest.raises(InputError, match="sample rate is 0"):
        Experiment(sample_rate=0)
    with pytest.raises(InputError, match="cutoff"):
        Experiment(low_pass=LowPass(cutoff=1e6)).simulate()
