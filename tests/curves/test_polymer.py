from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import brentq

import spa_core as spa
from spa_core.curves import fit_chain
from spa_core.curves.chain import fit_last_chain
from spa_core.synthetic import Sawtooth

KT = 4.11
HANDLES = spa.Linker(contour_length=340, persistence_length=40, stretch_modulus=1200)
PEG = spa.Linker.freely_jointed(kuhn_length=0.7, contour_length=25)
POLYMERS = [
    spa.Polymer(),
    spa.Polymer(persistence_length=45, stretch_modulus=1100),
    spa.Polymer.freely_jointed(kuhn_length=0.7),
    spa.Polymer.freely_jointed(kuhn_length=1.5, stretch_modulus=800),
    spa.Polymer(persistence_length=0.6, series=[HANDLES, PEG]),
]


def extension(polymer, length, force):
    """The textbook forms, solved slowly."""
    total = 0
    for part, own in [(polymer, length), *((p, p.contour_length) for p in polymer.series)]:
        load, elastic = force * part.persistence_length / KT, force / (part.stretch_modulus or 1e99)
        if part.model == "worm-like":
            z = brentq(lambda z, f: 0.25 / (1 - z) ** 2 - 0.25 + z - f, 0, 1 - 1e-9, args=(load,))
            total += own * (z + elastic)
        else:
            total += own * (1 / np.tanh(2 * load) - 1 / (2 * load)) * (1 + elastic)
    return total


def pull(polymer, length=80, noise=0.0, seed=0, extra=0.0, k=20):
    forces = np.geomspace(4, 150, 200)
    stages = [extension(polymer, length, force) + force / k for force in forces]
    stage = np.linspace(stages[0], stages[-1], 1200)
    force = np.interp(stage, stages, forces) + np.random.default_rng(seed).normal(0, noise, 1200)
    return spa.Trace(
        time=np.arange(1200) / 1e3,
        stage=stage,
        extension=stage - (force + extra) / k,
        spring_constant=k,
        temperature=KT / 0.01380649,
    )


@pytest.mark.parametrize("polymer", POLYMERS)
def test_each_model_is_its_closed_form_and_is_recovered(polymer):
    trace, forces = pull(polymer), [0.05, 2, 30, 400]
    chain = fit_chain(trace, polymer)
    assert chain.contour_length == pytest.approx(80, rel=2e-3)
    x = [extension(polymer, chain.contour_length, force) for force in forces]
    assert chain.under(forces).extension == pytest.approx(x, rel=1e-6)
    assert chain.force(x) == pytest.approx(forces, rel=1e-5)
    assert chain.gradient_at(30) == pytest.approx(
        np.diff(chain.force(x[2] + np.array([-1e-3, 1e-3])))[0] / 2e-3, rel=1e-3
    )
    assert np.abs(chain.residuals(trace)[1]).max() < 0.5
    free = fit_chain(trace, replace(polymer, fitted=True, persistence_length=2))
    assert free.persistence_length == pytest.approx(polymer.persistence_length, rel=0.03)


def test_the_errors_of_a_fitted_persistence_length_hold():
    truth, free = spa.Polymer(persistence_length=0.7), spa.Polymer(fitted=True)
    chains = [fit_chain(pull(truth, noise=10, seed=seed), free) for seed in range(60)]
    for name, value in [("persistence_length", 0.7), ("contour_length", 80)]:
        scores = [(getattr(c, name) - value) / getattr(c, f"{name}_error") for c in chains]
        assert 0.7 < np.sqrt(np.mean(np.square(scores))) < 1.3


def test_the_chain_is_found_after_something_else_lets_go():
    trace = pull(spa.Polymer(), noise=8, extra=70.0 * (np.arange(1200) < 600))
    assert fit_chain(trace) is None
    chain = fit_last_chain(trace)
    assert 600 <= chain.start <= 700
    assert chain.contour_length == pytest.approx(80, abs=0.4)


def test_a_shared_length_is_found_from_any_start_and_enters_the_errors():
    scene = Sawtooth(persistence_length=0.8, domains=3)
    curves = [spa.find_teeth(scene.simulate(seed).trace) for seed in range(8)]
    shared = spa.shared_persistence(curves)
    assert 0.7 < shared.low < 0.8 < shared.high < 0.9
    again = spa.shared_persistence(curves, spa.Polymer(persistence_length=20))
    assert again.value == pytest.approx(shared.value, rel=1e-3)
    sure = spa.refit_chains(curves[0], spa.Polymer(persistence_length=shared.value))[1]
    unsure = spa.refit_chains(curves[0], spa.Polymer().sharing(replace(shared, error=0.01)))[1]
    moved = spa.refit_chains(curves[0], spa.Polymer(persistence_length=shared.value + 0.01))[1]
    expected = np.hypot(
        sure.contour_increment_error, moved.contour_increment - sure.contour_increment
    )
    assert unsure.contour_increment_error == pytest.approx(expected, rel=0.02)
    with pytest.raises(spa.InputError, match="at least 3 teeth"):
        spa.shared_persistence([curves[0][:2]])


def test_refitting_equals_finding_again_even_beside_a_removed_tooth(curve):
    edits = spa.CurveEdits().remove_tooth(spa.find_teeth(curve)[3].time_range)
    polymer = spa.Polymer(fitted=True, stretch_modulus=9000)
    found = spa.find_teeth(curve, edits=edits, polymer=polymer)
    refitted = spa.refit_chains(spa.find_teeth(curve, edits=edits), polymer)
    assert list(map(repr, refitted)) == list(map(repr, found))
    assert found[2].contour_increment == pytest.approx(28.4, abs=4)


@pytest.mark.parametrize(
    "wrong", [{"model": "rod"}, {"persistence_length": 0}, {"fitted": 1}, {"series": [{}]}]
)
def test_an_impossible_polymer_is_refused(wrong):
    with pytest.raises(spa.InputError):
        spa.Polymer(**wrong)


# From lumicks.pylake 1.8.0, for a molecule of 80 nm under 0.5, 5, 50 and 300 pN.
@pytest.mark.parametrize(
    ("polymer", "expected"),
    [
        (POLYMERS[0], [2.552762583, 21.51191109, 60.83413816, 72.51265417]),
        (POLYMERS[1], [62.05625475, 74.92347454, 81.92564398, 101.1201680]),
        (POLYMERS[3], [4.858446040, 40.68384587, 80.34200000, 108.9953333]),
        (POLYMERS[4], [263.1928489, 352.7128560, 433.1134049, 520.2728384]),
    ],
)
def test_the_models_agree_with_pylake(polymer, expected):
    chain = replace(fit_chain(pull(polymer), polymer), contour_length=80.0)
    assert chain.under([0.5, 5, 50, 300]).extension == pytest.approx(expected, rel=1e-6)
