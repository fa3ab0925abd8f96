from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import ndimage

import spa_core as spa
from spa_core.energy import METHODS
from spa_core.units import KJ_PER_MOL
from tests.energy import systems
from tests.energy.systems import KT, System

WELL = System()
SMOOTH = System(barrier=0, stiffness=3, spring=100)


def both_ways(rng, system=WELL, dissipation=4.5, count=30):
    duration = system.duration_for(dissipation)
    return [p for way in (True, False) for p in system.pulls(rng, count, duration, forward=way)]


@cache
def slow_pulls():
    return both_ways(np.random.default_rng(0), dissipation=0.7, count=40)


@pytest.fixture
def slow():
    return slow_pulls()


def test_the_double_well_is_recovered_with_bands_that_hold():
    rng, misses, held = np.random.default_rng(0), [], []
    for _ in range(25):
        profile = spa.pmf(both_ways(rng), resamples=200)
        truth = WELL.truth(profile)
        assert (profile.method, profile.includes_spring) == ("bidirectional", False)
        assert profile.position[0] < -1 < 1 < profile.position[-1]
        misses.append(profile.energy - truth)
        held.append(((profile.low <= truth) & (truth <= profile.high))[1:] & profile.converged)
    assert np.sqrt(np.mean(np.square(misses))) < 0.4 * KT
    assert 0.88 < np.mean(held) < 0.995


@pytest.mark.parametrize("method", METHODS[:-1])
@pytest.mark.parametrize("part", [np.s_[:], np.s_[:40], np.s_[40:]])
def test_every_method_gives_its_own_exact_profile(slow, method, part):
    pulls = slow[part]
    if method == "bidirectional" and len(pulls) < len(slow):
        with pytest.raises(spa.InputError, match="forward and reverse"):
            spa.pmf(pulls, method)
        return
    profile = spa.pmf(pulls, method, resamples=200)
    assert profile.includes_spring == (method in ("cumulant", "jarzynski"))
    assert (np.diff(profile.position) > 0).all()
    assert np.abs(profile.energy - WELL.truth(profile)).max() < 0.75 * KT
    if profile.converged:
        sign = -1 if pulls[0].speed < 0 else 1
        assert profile.change.low < sign * WELL.change < profile.change.high
    else:
        assert profile.fault == "not Gaussian"


@pytest.mark.parametrize("family", systems.FAMILIES)
def test_what_is_called_converged_is_right_and_the_bounds_hold(family):
    rng, off = np.random.default_rng(0), []
    for _ in range(10):
        system, pulls, dissipation, _ = systems.any_ensemble(rng, family)
        profile = spa.pmf(pulls, resamples=200)
        off.append(systems.is_off(system, profile))
        assert not (profile.converged and dissipation > 30)
        assert profile.converged == (profile.change.kind == "value") or profile.fault == "unsampled"
    assert sum(off) <= 1


def test_a_jump_that_never_reverses_is_not_mistaken_for_equilibrium():
    system = System(barrier=0, stiffness=2, spring=60, switch=20, rate=1e-4)
    profile = spa.pmf(system.pulls(np.random.default_rng(0), 50, 30.0))
    assert profile.work.std() < 3 * KT
    assert profile.work.mean() - system.change > 15 * KT
    assert profile.fault == "one-way jumps"
    assert not systems.is_off(system, profile)


def test_the_advice_cures_pulls_that_are_too_fast():
    rng, duration = np.random.default_rng(0), SMOOTH.duration_for(6.5)
    fast = spa.pmf(SMOOTH.pulls(rng, 20, duration), resamples=200)
    assert fast.fault == "too fast"
    assert fast.low[-1] == -np.inf
    slower = duration * fast.speed / fast.speed_needed
    assert spa.pmf(SMOOTH.pulls(rng, 20, slower), resamples=200).converged
    many = SMOOTH.pulls(rng, int(3 * fast.pulls_needed), duration, samples=600)
    assert spa.pmf(many, resamples=200).converged


def test_several_speeds_are_extrapolated_to_rest():
    rng, duration = np.random.default_rng(0), SMOOTH.duration_for(9)
    pulls = [p for share in (1, 0.5, 0.25) for p in SMOOTH.pulls(rng, 150, share * duration)]
    profile = spa.pmf(pulls, resamples=200)
    assert (profile.method, profile.converged) == ("zero-speed", True)
    assert not spa.pmf(pulls[:150], resamples=200).converged
    assert profile.zero_speed.low < SMOOTH.change < profile.zero_speed.high
    assert np.abs(profile.energy - SMOOTH.truth(profile)).max() < 1.5 * KT


def test_a_slower_pull_that_does_less_work_contradicts_the_rest():
    rng, duration = np.random.default_rng(0), SMOOTH.duration_for(1)
    pulls = SMOOTH.pulls(rng, 20, duration)
    other = replace(SMOOTH, tilt=-2.5).pulls(rng, 1, 3 * duration)
    assert spa.pmf(pulls).converged
    assert spa.pmf(pulls + other).fault == "speeds disagree"


@pytest.mark.parametrize("two_way", [False, True])
def test_the_friction_exceeds_that_of_the_fits_by_the_hidden_part(two_way):
    system = System(barrier=0, spring=200, coupling=5, lag=0.4)
    rng, duration = np.random.default_rng(0), 10.0
    pulls = system.pulls(rng, 200, duration, samples=4000)
    pulls += system.pulls(rng, 200 * two_way, duration, forward=False, samples=4000)
    friction, unit = spa.pmf(pulls, resamples=200).friction(), KT * 1e-9
    middle = np.abs(friction.stage) < 0.9
    assert friction.two_way == two_way
    assert friction.value[middle].mean() / unit == pytest.approx(3, rel=0.2)
    fitted = friction.of_fits(map(spa.fit, pulls[:6]))
    assert np.median(fitted[middle]) / unit == pytest.approx(1, rel=0.25)


def test_rows_that_are_saved_too_rarely_do_not_lower_the_profile_unnoticed():
    stiff = replace(SMOOTH, spring=1500)
    pulls = stiff.pulls(np.random.default_rng(0), 200, 9.0, samples=2000)
    profile = spa.pmf(pulls, "cumulant")
    assert SMOOTH.change - profile.energy[-1] > 1.5 * KT
    assert profile.fault == "too noisy"
    assert profile.change.high > stiff.change


def test_reverse_pulls_that_were_cut_count_for_nothing(slow):
    halves = [pull[:1001] if pull.speed > 0 else pull[1000:] for pull in slow]
    for profile in (spa.pmf(halves), spa.pmf(slow, end=0.0)):
        assert (profile.method, profile.tone) == ("hummer-szabo", "warning")
        assert sorted(profile.left_out) == list(range(40, 80))
    assert spa.pmf([pull[1000:] for pull in slow[:40]]).fault == "unsettled"


def test_a_run_that_stopped_early_does_not_shorten_the_profile(slow):
    profile = spa.pmf([*(pull[:900] for pull in slow[:19]), *slow[19:]])
    assert (list(profile.left_out), profile.stage_range) == (list(range(19)), (-1.5, 1.5))
    assert "from λ = −1.50 nm to 1.50 nm" in profile.summary()


def test_reverse_pulls_that_begin_a_little_short_set_the_end():
    rng, shorter = np.random.default_rng(0), replace(SMOOTH, reach=1.4)
    pulls = SMOOTH.pulls(rng, 10, 6.0) + shorter.pulls(rng, 10, 5.6, forward=False)
    profile = spa.pmf(pulls)
    assert (profile.method, profile.stage_range) == ("bidirectional", (-1.4, 1.4))


def test_copies_count_once(slow):
    profile = spa.pmf([slow[0], replace(slow[1], name="again")] * 5)
    assert (profile.fault, len(profile.left_out)) == ("too few pulls", 8)


def test_a_rest_before_and_after_changes_nothing(slow):
    def rested(pull, before, after):
        stage, extension = (
            np.pad(v, (before, after), "edge") for v in (pull.stage, pull.extension)
        )
        time = np.arange(stage.size) * pull.time_step
        return replace(pull, time=time, stage=stage, extension=extension)

    plain = spa.pmf(slow)
    held = spa.pmf([rested(pull, 40 * i, 2000 * (pull.speed > 0)) for i, pull in enumerate(slow)])
    assert_allclose(held.energy, plain.energy, atol=1e-6)
    assert_allclose(held.friction().value, plain.friction().value, rtol=1e-6)


@pytest.mark.parametrize(("ways", "dissipation"), [((1, -1), 5), ((1,), 2), ((-1,), 2)])
def test_constraint_forces_of_every_step_are_not_taken_for_noise(ways, dissipation):
    rng, stage = np.random.default_rng(0), np.linspace(0, 2, 2001)

    def pull(way):
        thermal = rng.normal(way * dissipation / 2, np.sqrt(dissipation * 1000), stage.size)
        force = KT * (3 * stage[::way] + thermal)
        return spa.SpringlessTrace(
            time=stage * 1e-9, stage=stage[::way], recorded_force=force, temperature=300
        )

    profile = spa.pmf([pull(way) for way in ways for _ in range(100)])
    assert profile.converged
    assert profile.change.low < ways[0] * 6 * KT < profile.change.high


def test_pulls_that_end_in_different_states_are_not_converged():
    system = System(barrier=0, stiffness=2, spring=60, switch=7, rate=0.0035)
    rng = np.random.default_rng(0)
    found = [spa.pmf(system.pulls(rng, 40, 12.0), resamples=100) for _ in range(5)]
    assert min(profile.work.mean() for profile in found) - system.change > 6 * KT
    assert not any(profile.converged for profile in found)
    assert "unfinished" in [profile.fault for profile in found]


@settings(max_examples=8)
@given(st.integers(0, 1000), st.floats(-50, 50), st.floats(-30, 30))
def test_order_origin_and_a_constant_load_change_only_what_they_should(seed, shift, load):
    def moved(pull):
        stage = pull.stage + shift + load / pull.spring_constant
        return replace(pull, stage=stage, extension=pull.extension + shift)

    slow = slow_pulls()
    plain = spa.pmf(slow, resamples=100)
    order = np.random.default_rng(seed).permutation(len(slow))
    other = spa.pmf([moved(slow[i]) for i in order], resamples=100)
    tilt = load * (plain.position - plain.position[0])
    assert_allclose(other.position, plain.position + shift, atol=1e-3)
    assert_allclose([other.energy - tilt, other.low - tilt], [plain.energy, plain.low], atol=0.05)


def test_wrong_input_is_named(slow):
    for message, call in {
        "1 to 5,000": lambda: spa.pmf([]),
        "no method": lambda: spa.pmf(slow, "best"),
        "resamples": lambda: spa.pmf(slow, resamples=3),
        "cannot end": lambda: spa.pmf(slow, end=9.0),
        "two speeds": lambda: spa.pmf(slow, "zero-speed"),
        "one spring": lambda: spa.pmf([*slow, replace(slow[0], spring_constant=10.0)]),
        "does not move": lambda: spa.pmf([replace(slow[0], stage=0 * slow[0].stage)]),
        "at least 5": lambda: spa.pmf(slow[:3]).friction(),
    }.items():
        with pytest.raises(spa.InputError, match=message):
            call()


def test_constraint_pulls_give_the_stored_result_of_dctmd(shared_data):
    folder = shared_data / "public/constraint"
    stored = np.load(folder / "workeestimator_dcTMDresults_N18.npz")
    profile = spa.pmf(spa.read(folder, speed=1e9, temperature=300))
    assert (profile.method, profile.converged) == ("cumulant", False)
    assert profile.fault == "too noisy"  # neighbouring rows of these files are all but independent
    assert "With 18 pulls it stays uncertain" in profile.summary()
    assert_allclose(profile.position, stored["x"], atol=1e-9)
    for own, name in (("mean_work", "Wmean"), ("dissipated_work", "Wdiss"), ("energy", "dG")):
        assert_allclose(getattr(profile, own) / KJ_PER_MOL, stored[name], rtol=1e-3, atol=1e-3)
    assert profile.error[-1] / KJ_PER_MOL == pytest.approx(stored["s_dG"][-1], rel=0.1)
    unit = KJ_PER_MOL * 1e-12
    assert_allclose(profile.friction(0).value[1:] / unit, stored["Gamma"][1:], rtol=1e-3, atol=1)
    # The stored curve repeats its first and last noisy value beyond the ends, and ours reflects.
    smooth, inner = profile.friction().value / unit, np.s_[4000:-4000]
    assert_allclose(smooth[inner], stored["Gamma_smooth"][inner], atol=1e-3 * smooth.max())
    reflected = ndimage.gaussian_filter1d(stored["Gamma"][1:], 1000)
    assert_allclose(smooth[1:], reflected, atol=1e-3 * smooth.max())


def test_real_pulls_far_from_equilibrium_are_not_converged_by_any_method(shared_data):
    fast, (slow,) = (
        spa.read(shared_data / "md/gromacs" / name)
        for name in ("forward_high_friction", "forward_slow")
    )
    for method in ("auto", "cumulant", "jarzynski", "hummer-szabo"):
        profile = spa.pmf(fast, method)
        assert (profile.converged, profile.change.kind) == (False, "upper limit")
        assert (profile.low[1:] == -np.inf).all()
    assert spa.pmf([*fast, slow]).change.high < slow.work[-1] + 5 * slow.thermal_energy


def test_each_mode_of_real_work_gets_a_profile(shared_data):
    pulls = spa.read(shared_data / "md/gromacs/forward_two_basins")
    modes = spa.pmf(pulls).modes
    assert [sorted(t.name for t in mode.traces) for mode in modes] == [
        [pull.name for pull in pulls[:10]],
        [pull.name for pull in pulls[10:]],
    ]
    assert not any(mode.converged for mode in modes)
    assert not spa.pmf(spa.read(shared_data / "md/gromacs/forward")).modes


def test_the_demo_agrees_with_its_umbrella_sampling():
    folder = Path(__file__).parents[2] / "assets/demos"
    profile = spa.pmf(spa.read(folder / "both_ways.zip"))
    table = np.loadtxt(folder / "both_ways_umbrella.csv", delimiter=",", skiprows=1).T
    energy, low, high = (np.interp(profile.position, table[0], column) for column in table[1:])
    own = np.array([profile.energy, profile.low, profile.high]) / profile.thermal_energy
    # The umbrella's band is that of its profile less its mean, so the two are joined there.
    own -= np.mean(own[0] - energy)
    assert profile.converged
    assert np.ptp(own[0]) > 5
    # Both bands are 95% at each point.
    assert np.mean((own[1] <= high) & (low <= own[2])) >= 0.95
