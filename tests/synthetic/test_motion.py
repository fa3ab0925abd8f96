"""The simulated molecule and probe, against their equations of motion."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate

from spa_core.synthetic import (
    CASES,
    Experiment,
    Hump,
    Jump,
)
from tests.synthetic.cases import FREE, KT, MD, MEMORY, STILL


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


def test_contour_length_jumps_at_its_force():
    experiment = Experiment(jump=Jump(force=130, length=3))
    trace, when = experiment.simulate(7), experiment.jump_time
    assert trace.between(when - 0.004, when).force.mean() == pytest.approx(129, abs=6)
    after = trace.between(when + 0.001, when + 0.01)
    expected = experiment.force(after.extension.mean(), jumped=True)
    assert after.force.mean() == pytest.approx(expected, abs=5)
    assert expected < 105


def test_a_probe_with_mass_obeys_equipartition_within_half_a_percent():
    # Samples are nearly independent here, so the variance has an error of 0.14%.
    case = replace(STILL, quality=0.7, sample_rate=3000, samples=1_000_000)
    assert case.simulate(11).extension.var() == pytest.approx(KT / 60, rel=0.005)


@pytest.mark.parametrize("quality", [0, 0.4])
def test_the_long_time_friction_sets_the_drag_whatever_its_memory(quality):
    case = replace(MD, stiffness=0, speed=1e11, memory=MEMORY, quality=quality, samples=50_000)
    assert case.simulate(12).force[2000:].mean() == pytest.approx(KT * 1e11 / 2e9, rel=0.04)


def test_true_diffusion_counts_the_molecules_friction():
    assert replace(STILL, molecule_friction=KT / 600).diffusion_at(28) == pytest.approx(300)
    assert replace(FREE, molecule_friction=KT / 600).diffusion_at(28) == pytest.approx(600)
