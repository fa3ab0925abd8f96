from dataclasses import replace

import numpy as np
import pytest

import spa_core as spa
from spa_core.curves import fit_chain
from spa_core.synthetic import CASES, Experiment, Jump, LowPass, Sawtooth


def test_kinds_lengths_and_forces(titin, curve):
    adhesion, *teeth = spa.find_teeth(curve)
    assert (adhesion.kind, adhesion.chain) == ("adhesion", None)
    assert [tooth.kind for tooth in teeth] == ["unfolding"] * 6 + ["detachment"]
    assert [t.contour_length for t in teeth] == pytest.approx(titin.contour_lengths, abs=0.8)
    assert [t.contour_increment for t in teeth[:-1]] == pytest.approx([28.4] * 6, abs=0.8)
    assert np.isnan(teeth[-1].contour_increment)
    assert [t.rupture_force for t in teeth] == pytest.approx(titin.rupture_forces, abs=18)
    assert [t.rupture_time for t in teeth] == pytest.approx(titin.rupture_times, abs=2e-4)
    assert all(tooth.trace.baseline is curve.baseline for tooth in teeth)
    assert spa.curve_status(teeth).label == "sawtooth"
    assert 1 <= spa.default_tooth(teeth) <= 5


def test_rupture_force_and_loading_rate_are_unbiased_at_high_speed(prepare):
    settings, errors, ratios = Sawtooth(speed=3000, sample_rate=50_000), [], []
    for seed in range(12):
        recording = settings.simulate(seed)
        teeth = spa.find_teeth(prepare(recording))
        for index, (tooth, force) in enumerate(zip(teeth, recording.rupture_forces, strict=True)):
            x = np.linspace(0, 0.99 * recording.contour_lengths[index], 5000)
            truth = settings.force(x, tooth=index)
            errors.append(tooth.rupture_force - force)
            rate = np.interp(force, truth, np.gradient(truth, x + truth / 50)) * settings.speed
            ratios.append(tooth.loading_rate / rate)
    assert np.mean(errors) == pytest.approx(0, abs=4)
    assert np.mean(ratios) == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize(("rate", "curves"), [(1e3, 25), (2e4, 10), (5e5, 4)])
def test_drops_near_five_noise_sd_are_found(prepare, rate, curves):
    # These unfoldings fall by 5 to 7 times the force's sd of 16 pN.
    settings = Sawtooth(
        sample_rate=rate, unfolding_force=120, unfolding_force_sd=4, detachment_force=110, domains=5
    )
    found = matched = 0
    for seed in range(curves):
        recording = settings.simulate(seed)
        times = np.array([tooth.rupture_time for tooth in spa.find_teeth(prepare(recording))])
        found += times.size
        matched += (np.abs(times[:, None] - recording.rupture_times) < 0.002).any(axis=0).sum()
    assert matched / found >= 0.97
    assert matched / (6 * curves) >= 0.97


@pytest.mark.parametrize("samples_per_tooth", [40, 1000])
def test_falls_of_exactly_five_sd_to_zero_are_found(samples_per_tooth):
    rng, found = np.random.default_rng(0), []
    for _ in range(20):
        lengths = (samples_per_tooth * rng.uniform(0.7, 1.3, 6)).astype(int)
        rises = [50 * np.linspace(0, 1, length) ** 2 for length in lengths]
        force = np.concatenate([*rises, np.zeros(2 * samples_per_tooth)])
        force += rng.normal(0, 10, force.size)
        stage = 20 + np.arange(force.size) * 25 / samples_per_tooth
        trace = spa.Trace(
            time=stage / 500, stage=stage, extension=stage - force / 50, spring_constant=50
        )
        stops = np.array([tooth.stop for tooth in spa.find_teeth(trace)])
        found += list((np.abs(stops[:, None] - np.cumsum(lengths)) < 10).any(axis=0))
    assert np.mean(found) >= 0.97


@pytest.mark.parametrize("rate", [9e3, 2e5])
def test_teeth_hold_neither_recoil_nor_rupture(prepare, rate):
    settings = Sawtooth(speed=2000, sample_rate=rate)
    relaxation = 4.11 / (600 * 50) * rate
    starts, stops = [], []
    for seed in range(8):
        recording = settings.simulate(seed)
        teeth = spa.find_teeth(prepare(recording))
        starts += list([tooth.start for tooth in teeth[1:]] - recording.ruptures[:-1])
        stops += list(recording.ruptures - [tooth.stop for tooth in teeth])
    assert min(starts) > 2 * relaxation
    assert 3.5 * relaxation < np.median(starts) < 5 * relaxation + 2
    assert min(stops) > -0.1 * relaxation
    assert np.median(stops) < relaxation + 2


@pytest.mark.parametrize(
    "flaws",
    [{}, {"adhesion": 400}, {"wander": 30, "tilt": 0.1}, {"low_pass": LowPass(cutoff=1500)}],
)
def test_a_miss_has_no_teeth_but_a_baseline(prepare, flaws):
    for seed in range(5):
        settings = Sawtooth(attached=False, force_offset=900, sample_rate=10_000, **flaws)
        trace = prepare(settings.simulate(seed))
        assert trace.baseline
        assert spa.find_teeth(trace) == []
    assert spa.curve_status([]).label == "miss"
    with pytest.raises(spa.InputError, match="No molecule"):
        spa.default_tooth([])


@pytest.mark.parametrize("zeroed", [True, False])
def test_a_hand_built_sawtooth_gets_a_baseline_with_the_drag_still_missing(zeroed):
    settings = Sawtooth(speed=2000, zeroed=zeroed, free_travel=400)
    recording = settings.simulate(1)
    teeth = spa.find_teeth(recording.trace)
    assert len(teeth) == 7
    tooth = teeth[3]
    assert np.array_equal(
        tooth.trace.extension, recording.trace.extension[tooth.start : tooth.stop]
    )
    assert tooth.trace.baseline.drag == pytest.approx(settings.drag if zeroed else 0, abs=3)


def test_a_noiseless_sawtooth():
    stage = np.linspace(0, 150, 1500)
    force = np.where(stage < 90, 0.2 * (stage % 30) ** 2, 0)
    trace = spa.Trace(
        time=stage / 500, stage=stage, extension=stage - force / 50, spring_constant=50
    )
    assert [tooth.peak_force for tooth in spa.find_teeth(trace)] == pytest.approx([180] * 3, abs=3)


@pytest.mark.parametrize(
    "experiment", [*CASES.values(), Experiment(jump=Jump()), Experiment(samples=3000)]
)
def test_a_pull_without_rupture_is_one_whole_tooth(experiment):
    trace = experiment.simulate(0)
    [tooth] = spa.find_teeth(trace)
    assert (tooth.start, tooth.stop, tooth.kind) == (0, len(trace), "unbroken")
    assert np.isnan([tooth.rupture_force, tooth.loading_rate, tooth.contour_increment]).all()


@pytest.mark.parametrize("direction", [1, -1])
def test_a_simulated_pull_is_whole_and_has_no_chain(titin, direction):
    trace = replace(titin.trace, origin="simulation", stage=direction * titin.stage)
    [tooth] = spa.find_teeth(trace)
    assert (len(tooth.trace), tooth.chain, tooth.trace.baseline) == (len(trace), None, None)


def test_chain_recovers_the_length_with_an_honest_error():
    chains = [fit_chain(CASES["C"].simulate(seed)) for seed in range(30)]
    lengths = np.array([chain.contour_length for chain in chains])
    assert lengths.mean() == pytest.approx(56, abs=0.05)
    assert 0.6 < lengths.std() / np.mean([chain.contour_length_error for chain in chains]) < 1.5
    assert chains[0].force([30, 45]) == pytest.approx(CASES["C"].force([30, 45]), rel=0.02)
    assert np.isnan(chains[0].force(60))


def test_what_is_no_protein_chain_gets_no_length():
    assert fit_chain(Experiment(stiffness=5, start=10).simulate(0)) is None
    stiff = Experiment(persistence_length=5, start=45, speed=22).simulate(0)
    assert np.isnan(spa.find_teeth(stiff)[0].contour_length)
    [tooth] = spa.find_teeth(stiff, persistence_length=5)
    assert tooth.contour_length == pytest.approx(56, abs=0.2)


def test_a_single_detachment_is_irregular(prepare):
    teeth = spa.find_teeth(prepare(Sawtooth(domains=0).simulate(0)))
    assert [tooth.kind for tooth in teeth] == ["detachment"]
    assert spa.curve_status(teeth).label == "irregular"
