"""Whole curves: contact, teeth, drag, the approach and the surface."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize

from spa_core.synthetic import (
    PICOFORCE,
    Sawtooth,
)
from tests.synthetic.cases import KT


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


@pytest.mark.parametrize("quality", [0, 1])
def test_approach_and_retract_feel_opposite_drag_that_grows_near_the_surface(quality):
    miss = Sawtooth(
        attached=False, with_approach=True, surface_friction=2, speed=2000, quality=quality
    )
    miss = replace(miss, free_travel=300, force_offset=500, wander=20, stage_offset=40)
    recordings = [miss.simulate(seed) for seed in range(20)]
    stage = recordings[0].true_stage
    out = np.mean([r.force - r.true_zero for r in recordings], axis=0)
    back = np.mean([r.approach[1][::-1] - r.true_zero for r in recordings], axis=0)
    assert np.array_equal(recordings[0].approach[0], recordings[0].stage[::-1])
    for start in (10, 100, 250):
        part = (stage > start) & (stage < start + 40)
        drag = np.mean(KT * 2000 / 600 * (1 + 2 * np.exp(-stage[part] / 100)))
        assert (out[part].mean(), back[part].mean()) == pytest.approx((drag, -drag), abs=1.8)
    assert back[stage < -2] == pytest.approx(50 * stage[stage < -2], abs=8)


def test_an_approach_leaves_the_retract_as_it_was():
    alone = replace(PICOFORCE, with_approach=False).simulate(15)
    assert alone.approach is None
    assert np.array_equal(alone.force, PICOFORCE.simulate(15).force)


@pytest.mark.parametrize("quality", [0, 0.2])
def test_friction_near_the_surface_exerts_no_force_of_its_own(quality):
    # Read as Itô without a correction, this friction would push with about 3 pN.
    slow = Sawtooth(attached=False, speed=0.2, indentation=0, free_travel=2, noise_sd=0)
    slow = replace(slow, surface_friction=20, surface_range=1, quality=quality, sample_rate=2000)
    recording = replace(slow, diffusion=3000).simulate(16)
    assert recording.force[recording.true_stage > 1.2].mean() == pytest.approx(0, abs=0.7)


def test_the_molecules_friction_ends_with_the_detachment():
    long = Sawtooth(domains=0, contour_length=5000, free_travel=3000, noise_sd=0)
    recording = replace(long, molecule_friction=KT / 600, zeroed=False).simulate(17)
    for part, diffusion in (recording.force[1000:50_000], 300), (recording.force[-50_000:], 600):
        steps = np.mean(np.diff(part / 50) ** 2)
        expected = 2 * KT / 50 * (1 - np.exp(-50 * diffusion / KT / 20_000))
        assert steps == pytest.approx(expected, rel=0.03)


def test_an_intermediate_lengthens_each_folded_domain_in_equilibrium():
    humped = Sawtooth(intermediate=0.7, domains=5)

    def stretch(force):
        return optimize.brentq(lambda z: 0.25 / (1 - z) ** 2 - 0.25 + z - force * 0.4 / KT, 0, 0.99)

    for tooth in (0, 3, 5):
        for force in (20, 100, 110, 120, 250):
            longer = 1 / (1 + np.exp(-(force - 110) * 0.7 * stretch(110) / KT))
            x = stretch(force) * (30 + 28.4 * tooth + (5 - tooth) * 0.7 * longer)
            assert humped.force(x, tooth=tooth) == pytest.approx(force)
    x = np.linspace(1, 31, 200)
    numerical = (humped.force(x + 1e-3, tooth=0) - humped.force(x - 1e-3, tooth=0)) / 2e-3
    assert humped.gradient(x, tooth=0) == pytest.approx(numerical, rel=1e-4)
    recording = replace(humped, speed=100, quality=0.65, noise_sd=0).simulate(18)
    tooth = recording.trace[recording.ruptures[0] + 50 : recording.ruptures[1]]
    on_hump = np.abs(humped.force(tooth.extension, tooth=1) - 110) < 15
    truth = humped.force(tooth.extension[on_hump], tooth=1)
    assert tooth.force[on_hump].mean() == pytest.approx(truth.mean(), abs=3)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.floats(0.01, 5), st.floats(5, 300), st.integers(1, 30))
def test_any_intermediate_leaves_a_force_that_rises(length, force, domains):
    humped = Sawtooth(intermediate=length, intermediate_force=force, domains=domains)
    x = np.linspace(0, 30 + length * domains, 20_000)
    assert (np.diff(humped.force(x, tooth=0)) > 0).all()
