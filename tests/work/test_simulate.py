from dataclasses import replace

import numpy as np
import pytest

import spa_core as spa
from benchmarks.peers import euler_work
from spa_core.fitting.model import engine_parts
from spa_core.synthetic import CASES, Hump
from spa_core.work.simulate import WorkPlan
from tests import naive

PATHS = 40_000


@pytest.mark.parametrize("diffusion", [0.3, 20.0, 600.0])
def test_a_harmonic_molecule_has_the_closed_form_work(diffusion):
    model = spa.fit(replace(CASES["A"], stiffness=10.0, diffusion_decay=0.0).simulate(0))
    trace, extension = model.trace, engine_parts(model).curves.extension
    engine_parts(model).curves.dynamics_tables = (
        10.0 * extension,
        np.full(extension.size, diffusion),
    )
    work = spa.simulate_work(model, paths=PATHS, checkpoints=10)
    duration = (work.stage - trace.stage[0]) / 50
    mean, variance = naive.harmonic_work(
        spring=50, stiffness=10, diffusion=diffusion, thermal_energy=trace.thermal_energy,
        speed=50, duration=duration, stage=trace.stage[0], start=trace.extension[0],
    )  # fmt: skip
    noise = (50 * model.noise_sd * 50) ** 2 * trace.time_step * duration
    assert work.instrument_variance == pytest.approx(noise)
    error = np.sqrt((variance + noise) / PATHS)
    assert (np.abs(work.values.mean(axis=0) - mean) < 4 * error).all()
    assert work.values.var(axis=0) == pytest.approx(variance + noise, rel=4 * np.sqrt(2 / PATHS))
    up_to_each = np.triu(np.ones((10, 10)))
    calculated = WorkPlan(model, 10, with_mean=False).thermal_variances(up_to_each, 100, 0)[0]
    assert calculated == pytest.approx(variance, rel=1e-3)


@pytest.mark.parametrize(
    "case",
    [
        CASES["B"],
        CASES["D"],
        replace(CASES["A"], samples=1000, speed=500.0, hump=Hump(height=40)),
        replace(CASES["A"], spring_constant=2.0, speed=200.0, hump=Hump(height=10)),
        # Taken as linear, this one would have a third too much variance.
        replace(CASES["A"], spring_constant=10.0, speed=80.0, hump=Hump(height=100, width=1.0)),
    ],
)
def test_calculated_variances_are_those_of_the_paths(case):
    model = spa.fit(case.simulate(0))
    plan, weights = WorkPlan(model, 8, with_mean=False), np.random.default_rng(0).random((8, 3))
    cells = np.diff(spa.simulate_work(model, PATHS, checkpoints=8).values, prepend=0.0)
    sums, alone = plan.thermal_variances(weights, PATHS, 1)
    chance = 4 * np.sqrt(4 / PATHS)
    assert sums + plan.noise @ weights**2 == pytest.approx(
        (cells @ weights).var(axis=0), rel=chance
    )
    assert alone + plan.noise == pytest.approx(cells.var(axis=0), rel=chance)


@pytest.mark.parametrize(
    "case",
    [
        replace(CASES["B"], samples=1000, speed=500.0),
        replace(CASES["A"], samples=1000, speed=500.0, hump=Hump(height=40)),
    ],
)
def test_a_curved_model_agrees_with_fine_euler_steps(case):
    # Euler's steps need a value of σ², which a short and noisy pull does not always give.
    models = [spa.fit(case.simulate(seed)) for seed in range(30)]
    resolved = [model for model in models if model.resolution.resolved]
    assert len(resolved) >= 24
    model = resolved[0]
    ours, plain = spa.simulate_work(model, PATHS).values[:, -1], euler_work(model, 3000, 0, 8)
    assert ours.mean() == pytest.approx(plain.mean(), abs=4 * plain.std() / np.sqrt(3000))
    assert ours.std() == pytest.approx(plain.std(), rel=4 / np.sqrt(2 * 3000))


def test_the_spread_is_that_of_repeated_experiments():
    case = replace(CASES["A"], samples=2000, speed=250.0)
    traces = [case.simulate(seed) for seed in range(300)]
    spreads = [spa.simulate_work(spa.fit(trace), 500).values[:, -1].std() for trace in traces[:30]]
    observed = np.std([trace.work[-1] for trace in traces])
    assert np.mean(spreads) == pytest.approx(observed, rel=3 / np.sqrt(2 * 300))


@pytest.mark.parametrize("stride", [1, 3])
def test_measured_work_is_taken_before_thinning(stride):
    trace = CASES["A"].simulate(0)
    work = spa.simulate_work(spa.fit(trace, stride=stride), paths=100)
    assert work.measured == pytest.approx(np.interp(work.stage, trace.stage, trace.work))
    assert work.values[:, -1].mean() == pytest.approx(trace.work[-1], abs=5)


def test_the_seed_decides_the_paths():
    model = spa.fit(CASES["D"].simulate(0))
    first, again, other = (spa.simulate_work(model, 30, seed).values for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).all()


def test_an_unresolved_diffusion_gives_an_upper_limit():
    case = replace(CASES["A"], sample_rate=1000.0, samples=500)
    work = spa.simulate_work(spa.fit(case.simulate(0)))
    assert work.spread_is_bound
    assert (
        work.values[:, -1].std()
        > spa.simulate_work(spa.fit(CASES["A"].simulate(0))).values[:, -1].std()
    )
