"""The free energy and the rates of a hairpin, from its cycles."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import spa_core as spa
from spa_core.synthetic import Hairpin, Tweezers

PLAIN = Tweezers(cycles=50, sample_rate=1000, speed=300, hairpin=Hairpin(hopping_rate=6))
KT = PLAIN.thermal_energy


@cache
def sweeps(name="hairpin", **changes):
    recording = replace(PLAIN, **changes).simulate()
    return [spa.find_rips(trace) for trace in recording.sweeps(name)]


def test_fifty_cycles_give_the_energy_the_rates_and_the_barrier():
    folding = spa.fit_folding(sweeps())
    assert folding.free_energy.value / KT == pytest.approx(45, abs=1)
    assert folding.cautions == ()
    assert folding.balance.rate.low < 6 < folding.balance.rate.high
    forces = np.linspace(0, 20, 2000)
    gaps = PLAIN.separation(1, forces) - PLAIN.separation(0, forces)
    balanced = np.interp(45 * KT, np.cumsum(gaps) * forces[1], forces)
    assert folding.balance.force.value == pytest.approx(balanced, abs=0.2)
    for line in (folding.opening, folding.closing):
        assert line.distance.low < np.interp(balanced, forces, gaps) / 2 < line.distance.high


def test_the_limits_allow_for_a_chain_that_is_not_the_assumed_one():
    for length in (0.8, 1.3):
        found = spa.fit_folding(sweeps(), polymer=spa.Polymer(persistence_length=length))
        assert abs(found.free_energy.value / KT - 45) > 1
        assert found.free_energy.low < 45 * KT < found.free_energy.high


def test_drift_an_offset_and_a_broken_tether_leave_the_energy_right():
    found = spa.fit_folding(sweeps(drift=1.0, force_offset=0.8, unevenness=0.3, breaks_at=50.2))
    assert found.force_zero == pytest.approx(0.8, abs=0.05)
    assert found.free_energy.value / KT == pytest.approx(45, abs=1)


def test_sweeps_that_often_fail_to_unfold_are_allowed_for():
    hairpin = Hairpin(hopping_rate=1.5)
    found = spa.fit_folding(sweeps(forces=(10, 14), speed=150, hairpin=hairpin, cycles=100))
    assert found.energy.unfinished > 0.7 * KT
    assert found.free_energy.value / KT == pytest.approx(45, abs=0.7)


def test_far_from_equilibrium_there_are_only_bounds():
    found = spa.fit_folding(sweeps(hairpin=Hairpin(hopping_rate=0.01), cycles=12))
    assert found.free_energy.kind == "limits"
    assert found.free_energy.low < 45 * KT < found.free_energy.high


def test_hops_that_are_too_fast_give_no_rates():
    found = spa.fit_folding(sweeps(hairpin=Hairpin(hopping_rate=150), speed=100, cycles=5))
    assert found.opening is found.closing is None
    assert any("hops too fast" in caution for caution in found.cautions)


def test_two_molecules_are_never_pooled_into_one_number():
    other = sweeps("other", hairpin=Hairpin(energies=(52,), hopping_rate=6), cycles=10)
    both = sweeps()[:20] + other
    assert spa.group_sweeps(both) == [list(range(20)), list(range(20, 40))]
    with pytest.raises(spa.InputError, match="2 molecules"):
        spa.fit_folding(both)
    forced = spa.fit_folding(both, one_molecule=True)
    assert forced.free_energy.kind == "unknown"
    assert "differ in their work" in forced.cautions[0]


def test_files_of_one_sweep_each_are_one_molecule_in_any_order():
    apart = [replace(sweep, file=f"{n}.txt") for n, sweep in enumerate(sweeps())]
    found = spa.fit_folding(apart[::2] + apart[1::2])
    assert found.free_energy.value == pytest.approx(spa.fit_folding(sweeps()).free_energy.value)
    assert "100 files" in found.cautions[-1]


def test_one_direction_or_unlike_speeds_give_no_energy():
    assert spa.fit_folding(sweeps()[::2]).free_energy.kind == "unknown"
    lopsided = [replace(s, speed=s.speed * (3 if s.speed < 0 else 1)) for s in sweeps()]
    assert spa.fit_folding(lopsided).free_energy.kind == "unknown"


def test_the_first_rips_of_several_speeds_feed_the_kinetics():
    hairpin = Hairpin(hopping_rate=0.3)
    traces = [
        trace
        for seed, speed in enumerate((150, 1500))
        for trace in replace(PLAIN, hairpin=hairpin, speed=speed, cycles=30).simulate(seed).sweeps()
    ]
    kinetics = spa.fit_kinetics([spa.find_teeth(trace) for trace in traces], calibration_error=0)
    assert kinetics.ruptures == 60
    low, high = kinetics.interval("distance")
    assert low < 8.7 < high


def test_the_noise_of_a_cameras_distance_does_not_shorten_the_rips():
    camera = Tweezers(cycles=30, sample_rate=100, speed=50, position_noise=4)
    found = spa.fit_folding(camera.simulate().sweeps(against="distance"))
    assert found.length.value == pytest.approx(spa.fit_folding(sweeps()).length.value, rel=0.03)
    assert found.free_energy.low < 45 * KT < found.free_energy.high
    # One such recording scatters by 0.5 kT, since its length is known only to 1%.
    others = [spa.fit_folding(camera.simulate(seed).sweeps(against="distance")) for seed in (1, 2)]
    energies = [each.free_energy.value / KT for each in (found, *others)]
    assert np.mean(energies) == pytest.approx(45, abs=1)


def without_rips(sweep):
    dwells = sweep.dwells
    whole = replace(
        dwells[0],
        duration=sum(dwell.duration for dwell in dwells),
        forces=tuple(np.linspace(dwells[0].forces[0], dwells[-1].forces[-1], 13)),
        mean_forces=sum((dwell.mean_forces for dwell in dwells), ()),
        mean_positions=sum((dwell.mean_positions for dwell in dwells), ()),
    )
    return replace(sweep, dwells=(whole,), rips=())


@pytest.mark.parametrize("blind", [{10}, {99}, {20, 21}, set(range(0, 100, 6))])
def test_missed_rips_mislead_neither_the_rates_nor_the_energy(blind):
    found = spa.fit_folding([without_rips(s) if n in blind else s for n, s in enumerate(sweeps())])
    right = spa.fit_folding([s for n, s in enumerate(sweeps()) if n not in blind])
    assert found.opening.distance.value == pytest.approx(right.opening.distance.value)
    assert found.closing.distance.value == pytest.approx(right.closing.distance.value)
    assert found.free_energy.value == pytest.approx(right.free_energy.value)
    assert found.cautions[0].startswith(f"In {len(blind)} of the 100 sweeps")


def test_the_next_sweep_exposes_a_missed_rip_where_the_length_cannot():
    few = [without_rips(sweeps()[0]), *sweeps()[1:4]]
    assert "missed rips" in [doubt.kind for doubt in spa.fit_folding(few).doubts]
