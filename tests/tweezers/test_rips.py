"""Rips and refolds, and the teeth between them."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest

import spa_core as spa
from spa_core.synthetic import Hairpin, Tweezers
from tests.tweezers.hairpins import bluelake_file, matches, true_force, true_gap

SLOW = Hairpin(hopping_rate=0.1)
PLAIN = Tweezers(hairpin=SLOW, cycles=2, sample_rate=1000)
KINDS = {
    "rips of 3 sd at 1 kHz": {"noise_sd": 0.55},
    "78 kHz behind a diode": {"sample_rate": 78_125, "speed": 400, "diode": (9000, 0.4)},
    "a camera's rate": {"sample_rate": 30, "speed": 50},
    "smoothed": {"speed": 20, "smoothing": 5, "hairpin": Hairpin(hopping_rate=0.01)},
    "from slack": {"forces": (0.3, 45), "hairpin": replace(SLOW, handle_length=1300)},
    "short handles": {
        "traps": 1,
        "trap_stiffness": 0.07,
        "hairpin": replace(SLOW, handle_length=20),
    },
    "an intermediate": {"hairpin": Hairpin(lengths=(14, 16), energies=(19, 31), hopping_rate=0.5)},
    "uneven, with holds": {"unevenness": 0.5, "pause": 0.5, "position_zero": -2000},
    "a noisy position": {"position_noise": 1.0},
}


@pytest.mark.parametrize("against", [None, "distance"])
@pytest.mark.parametrize("kind", KINDS)
def test_every_jump_is_found_with_its_force_and_its_length(kind, against):
    recording = replace(PLAIN, **KINDS[kind]).simulate()
    sweeps = [spa.find_rips(trace) for trace in recording.sweeps(against=against)]
    pairs, false, missed = matches(recording, sweeps)
    assert (false, missed) == ([], [])
    assert len(pairs) >= 4
    for rip, jump in pairs:
        assert rip.force == pytest.approx(true_force(recording, jump), abs=0.3)
        gap = true_gap(recording, jump, rip.mean_force)
        assert rip.gap == pytest.approx(gap, abs=0.02 * abs(gap) + 3 * rip.gap_error)
        assert rip.gap_error < 0.1 * abs(gap)


def test_hops_back_and_forth_are_followed():
    recording = Tweezers(cycles=4, hairpin=Hairpin(hopping_rate=25)).simulate()
    pairs, false, missed = matches(recording, map(spa.find_rips, recording.sweeps()))
    assert len(pairs) > 30
    assert len(false) + len(missed) < 0.1 * len(pairs)


@pytest.mark.parametrize("flaw", [{}, {"wander": 0.3}, {"smoothing": 10}, {"forces": (0.2, 50)}])
def test_noise_alone_makes_no_rip(flaw):
    tweezers = replace(PLAIN, hairpin=Hairpin(energies=(900,)), cycles=4, **flaw)
    sweeps = [spa.find_rips(trace) for trace in tweezers.simulate().sweeps()]
    assert [(len(sweep.dwells), sweep.rips) for sweep in sweeps] == [(1, ())] * 8


def test_the_contour_change_is_the_released_strand_through_any_handles():
    for handles in (30, 700, 3000):
        hairpin = replace(SLOW, width=0, handle_length=handles)
        stretch, relax, *_ = replace(PLAIN, hairpin=hairpin).simulate().sweeps()
        changes = [spa.find_teeth(trace)[0].contour_increment for trace in (stretch, relax)]
        assert changes == pytest.approx([26, -26], rel=0.02)


def test_another_polymer_changes_only_the_lengths():
    trace, polymer = PLAIN.simulate().sweeps()[0], spa.Polymer(persistence_length=0.5)
    teeth = spa.find_teeth(trace)
    again, direct = spa.refit_chains(teeth, polymer), spa.find_teeth(trace, polymer=polymer)
    assert again[0].contour_increment == direct[0].contour_increment
    assert again[0].contour_increment > 1.15 * teeth[0].contour_increment
    assert again[0].trace is teeth[0].trace


def test_a_broken_tether_ends_the_teeth_and_later_sweeps_have_none():
    recording = replace(PLAIN, breaks_at=1.7, force_offset=0.6).simulate()
    first, *later = (spa.find_teeth(trace) for trace in recording.sweeps())
    assert [tooth.kind for tooth in first] == ["unfolding", "detachment"]
    assert first[1].rupture_time == pytest.approx(1.7, abs=0.003)
    assert first[1].sweep.free_force == pytest.approx(0.6, abs=0.05)
    assert later == [[], [], []]
    assert spa.curve_status(first).message.endswith("Then the tether breaks.")


def test_screening_keeps_every_sweep_and_pools_the_folded_branches():
    day = [spa.find_teeth(trace) for trace in PLAIN.simulate().sweeps()]
    strict = spa.ScreeningRules(experiment="polyprotein", surface_zone=5000, fewest_peaks=5)
    assert spa.screen(day).accepted == spa.screen(day, strict).accepted == [0, 1, 2, 3]
    assert spa.choose_teeth(day) == [[0], [1], [0], [1]]
    assert [spa.curve_status(teeth).label for teeth in day[:2]] == ["stretch", "relax"]


def test_teeth_can_be_trimmed_and_removed():
    trace = PLAIN.simulate().sweeps()[0]
    first, second = spa.find_teeth(trace)
    edits = spa.CurveEdits().trim_tooth(first.time_range, 0.5, 9).remove_tooth(second.time_range)
    (left,) = spa.find_teeth(trace, edits=edits)
    assert left.time_range == pytest.approx((0.5, first.time_range[1]))
    assert (left.edited, left.rupture_force) == (True, first.rupture_force)


DIODE = {"sample_rate": 78_125, "sampling": "steep", "diode": (9000, 0.4), "speed": 400}


def test_a_files_calibration_of_the_photodiode_gives_the_beads_diffusion():
    tweezers = replace(PLAIN, cycles=1, noise_sd=0, bead_diameter=3000, **DIODE)
    for trace in spa.read(bluelake_file(tweezers)):
        for tooth in spa.find_teeth(trace):
            value = spa.fit(tooth.trace).mean_diffusion()[0]
            assert value == pytest.approx(tweezers.diffusion, rel=0.15)


@pytest.mark.parametrize("detector", [{"sample_rate": 20_000, "speed": 200}, DIODE])
def test_the_teeth_of_both_directions_give_the_beads_diffusion(detector):
    tweezers = replace(PLAIN, cycles=1, **detector)
    instrument = spa.measure_instrument(tweezers.thermal_recording(2))
    for trace in tweezers.simulate().sweeps():
        for tooth in spa.find_teeth(trace):
            model = spa.fit(tooth.trace, instrument=instrument)
            assert model.mean_diffusion()[0] == pytest.approx(tweezers.diffusion, rel=0.15)


def test_a_sweep_survives_json():
    sweep = spa.find_rips(replace(PLAIN, breaks_at=1.7).simulate().sweeps()[0])
    assert spa.Sweep.from_dict(json.loads(json.dumps(asdict(sweep)))) == sweep


def test_any_series_gives_teeth_in_order_or_none():
    rng = np.random.default_rng(0)
    for _ in range(60):
        size = int(rng.choice([2, 5, 31, 32, 40, 100, 1000]))
        ramp = np.linspace(0, rng.choice([-100, 0, 100]), size)
        force = rng.choice([0, 0.1]) * ramp + rng.choice([0, 1]) * rng.standard_normal(size)
        force += rng.choice([0, 5]) * np.cumsum(rng.random(size) < 0.02) * rng.choice([-1, 1])
        force = np.round(force, rng.choice([0, 6]))
        trace = spa.SpringlessTrace(
            time=np.arange(size), stage=500 + ramp, recorded_force=force, origin="tweezers"
        )
        teeth = spa.find_teeth(trace)
        edges = [edge for tooth in teeth for edge in (tooth.start, tooth.stop)]
        assert edges == sorted(edges)
        assert spa.curve_status(teeth).message


def test_a_real_smoothed_rna_pull_with_a_brief_intermediate(shared_data):
    """POTATO also lists a step of 2.7 nm, in which the force does not fall: a ripple of noise."""
    path = shared_data / "public" / "tweezers" / "potato_short_intermediate.csv"
    force, distance = np.loadtxt(path, delimiter=",").T
    trace = spa.SpringlessTrace(
        time=np.arange(force.size), stage=1e3 * distance, recorded_force=force, origin="tweezers"
    )
    rips = spa.find_rips(trace).rips
    assert [rip.mean_force for rip in rips] == pytest.approx([14.8, 14.4], abs=0.5)
    assert [rip.distance_change for rip in rips] == pytest.approx([10.6, 10.1], abs=1.5)
