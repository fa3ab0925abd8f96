"""The whole path, from simulated raw curves. `benchmarks.kinetics` repeats it many times."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from scipy.stats import kstest

import spa_core as spa
from benchmarks.kinetics import CASES, recovered, simulated_curves
from spa_core.synthetic import Bond
from spa_core.synthetic.bonds import breaking_point


@pytest.mark.parametrize(("case", "error", "factor"), [("bell", 0.06, 2.5), ("single", 0.15, 3)])
def test_rates_are_recovered_from_raw_curves(case, error, factor):
    fit, truth = recovered(CASES[case], seed=0), CASES[case].bond
    assert fit.experiment == ("single" if case == "single" else "polyprotein")
    assert fit.distance == pytest.approx(truth.distance, rel=error)
    assert 1 / factor < fit.rate / truth.rate < factor
    assert len(fit.groups) == 4


@pytest.fixture(scope="module")
def teeth():
    return [spa.find_teeth(curve) for curve in simulated_curves(CASES["bell"], 0, curves=24)]


def test_a_history_survives_json(teeth):
    history = spa.force_history(teeth[0])
    text = json.dumps(asdict(history), allow_nan=False)
    assert spa.ForceHistory.from_dict(json.loads(text)) == history
    ends = [wait.forces[-1] for wait in history.waits]
    assert ends == pytest.approx([tooth.rupture_force for tooth in teeth[0]], rel=0.08)


def test_teeth_without_a_chain_give_nearly_the_same(teeth):
    bare = [[replace(tooth, chain=None) for tooth in curve] for curve in teeth]
    fits = spa.fit_kinetics(teeth), spa.fit_kinetics([[], *bare])
    assert fits[1].distance == pytest.approx(fits[0].distance, rel=0.06)
    assert fits[1].rate_at(190) == pytest.approx(fits[0].rate_at(190), rel=0.3)


def test_the_teeth_of_several_curves_are_not_taken_for_one(teeth):
    with pytest.raises(spa.InputError, match="not one curve's"):
        spa.force_history(teeth[0] + teeth[1])
    with pytest.raises(spa.InputError, match="a list of teeth for each curve"):
        spa.fit_kinetics(teeth[0])


def test_the_simulator_draws_bells_distribution():
    rng, time = np.random.default_rng(0), np.linspace(0, 3, 2000)
    bond = Bond(rate=0.1, distance=0.4)
    forces = [100 * breaking_point(bond, 3, time, 100 * time, 0.0, 4.0, rng) for _ in range(1000)]
    assert kstest(forces, lambda f: -np.expm1(-0.03 * np.expm1(f / 10))).pvalue > 0.01
