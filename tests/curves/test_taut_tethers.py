"""A tether that holds to the end is never taken for the free baseline."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import signal

import spa_core as spa
from spa_core.synthetic import Sawtooth

THERMAL = 4.11


def dna_pull(seed, k, length, top, *, rips=0, ending="taut", contact=False):
    """The stage and the force of a worm-like chain that is stretched to `top` pN."""
    share = np.linspace(0, 0.9995, 20_000)
    tension = THERMAL / 45 * (0.25 / (1 - share) ** 2 - 0.25 + share)
    stages = [(share + tension / 1200) * length * 1.04**n + tension / k for n in range(rips + 1)]
    end = np.interp(top, tension, stages[-1]) * (1 if ending == "taut" else 1.5)
    stage = np.linspace(-200 / k if contact else 0.3 * length, end, 4000)
    force = np.interp(stage, stages[0], tension) + k * np.minimum(stage, 0)
    for before, after in pairwise(stages):
        ripped = stage > np.interp(top / 2, tension, before)
        force[ripped] = np.interp(stage[ripped], after, tension)
    if ending == "plateau":
        force = np.minimum(force, top)
    variance = THERMAL * np.clip(k - np.gradient(force, stage), 0.05 * k, k)
    force += np.random.default_rng(seed).normal(0, np.sqrt(variance))
    return stage, np.minimum(force, top) if ending == "clipped" else force


def assert_left_alone(stage, force, k, approach=None):
    time = np.arange(stage.size) / 1e3
    trace = spa.prepare_retract(time, stage, force, spring_constant=k, approach=approach)
    assert trace.force == pytest.approx(force)
    assert "No free baseline" in trace.source.notes[0]
    last = spa.find_teeth(trace)[-1]
    assert (last.kind, last.trace.baseline) == ("unbroken", None)


@pytest.mark.parametrize("ending", ["taut", "plateau", "clipped"])
@pytest.mark.parametrize("rips", [0, 2])
@pytest.mark.parametrize(("k", "length", "top"), [(0.05, 1000, 10), (0.3, 700, 16), (1, 3000, 65)])
def test_in_optical_tweezers(k, length, top, rips, ending):
    for seed in range(3):
        assert_left_alone(*dna_pull(seed, k, length, top, rips=rips, ending=ending), k)


@pytest.mark.parametrize("ending", ["taut", "plateau", "clipped"])
def test_on_a_cantilever(ending):
    for seed in range(3):
        assert_left_alone(*dna_pull(seed, 6, 700, 65, ending=ending, contact=True), 6)


@pytest.mark.parametrize("k", [0.05, 0.3, 6])
def test_the_relaxation_before_a_stretch_is_no_free_approach(k):
    for seed in range(3):
        stage, force = dna_pull(10 + seed, k, 700, 30)
        assert_left_alone(*dna_pull(seed, k, 700, 30), k, approach=(stage[::-1], force[::-1]))


def test_a_tilted_and_wandering_miss_keeps_its_baseline(prepare):
    miss = Sawtooth(attached=False, sample_rate=5000, wander=30, tilt=0.2, free_travel=600)
    assert all(prepare(miss.simulate(seed)).baseline for seed in range(30))


def test_a_file_keeps_its_force_and_its_work(shared_data):
    (trace,) = spa.read(shared_data / "faults" / "tether_never_breaks.csv")
    assert [trace.force[:50].mean(), trace.force[-5:].mean()] == pytest.approx([0.2, 16.2], abs=0.3)
    work = np.trapezoid(trace.force, trace.stage) / trace.thermal_energy
    assert work == pytest.approx(204, rel=0.01)
    assert "nothing was zeroed" in trace.source.notes[-1]


def test_a_real_rna_tether(shared_data):
    path = shared_data / "public" / "tweezers" / "potato_short_intermediate.csv"
    force, distance = np.loadtxt(path, delimiter=",").T
    assert_left_alone(1e3 * distance + force / 0.3, force, 0.3)


def tether_on_a_cantilever(seed, k, extension, tension, *, with_approach):
    """From contact, with a molecule that never lets go. Gives the curve and its final tension."""
    rng, stage = np.random.default_rng(seed), np.linspace(-20, 620, 6000)
    force = np.where(stage < 0, k * stage, np.interp(stage, extension + tension / k, tension))

    def recorded(force):
        thermal = signal.lfilter([0.87], [1, -0.5], rng.standard_normal(stage.size))
        return 500 + force + thermal * np.sqrt(4.1 * k) * np.where(stage < 0, 0.2, 1)

    approach = (stage, recorded(np.minimum(k * stage, 0))) if with_approach else None
    time = np.arange(stage.size) / 1e4
    curve = spa.prepare_retract(time, stage, recorded(force), spring_constant=k, approach=approach)
    return curve, force[-300:].mean()


@pytest.mark.parametrize("k", [10.0, 50.0, 100.0])
@pytest.mark.parametrize(
    ("shape", "with_approach"), [("dna", False), ("dna", True), ("even", True)]
)
def test_a_cantilevers_tether_keeps_its_rise(k, shape, with_approach):
    extension, tension = np.array([0, 300, 370, 400, 420, 680.0]), np.array([0, 1, 5, 25, 65, 68.0])
    if shape == "even":
        tension = extension / 12
    for seed in range(4):
        curve, final = tether_on_a_cantilever(
            seed, k, extension, tension, with_approach=with_approach
        )
        assert curve.baseline is None
        assert curve.force[-300:].mean() - curve.force[300:600].mean() == pytest.approx(
            final, abs=9
        )
        if with_approach:
            assert [tooth.kind for tooth in spa.find_teeth(curve)] == ["unbroken"]
