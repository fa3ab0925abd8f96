from dataclasses import astuple, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

import spa_core as spa
from spa_core.synthetic import CASES
from tests.population import ensembles as make


def test_a_harmonic_molecule_gives_its_closed_form():
    forward, reverse, truth = make.harmonic_pair(100.0)
    models = make.models([forward] * 60 + [reverse] * 40, np.random.default_rng(0))
    energy = spa.Population(models, paths=300).free_energy()
    kT = models[0].trace.thermal_energy
    assert_allclose(energy.work, [model.trace.work[-1] for model in models[:60]])
    assert_allclose(energy.reverse_work, [model.trace.work[-1] for model in models[60:]])
    assert energy.overlap
    assert energy.limits[0] < truth < energy.limits[1]
    for estimate in (energy.jarzynski, energy.cumulant, energy.bennett):
        assert abs(estimate.value - truth) < 3 * estimate.error < 0.8 * kT


def test_real_pulls_that_are_too_fast_say_so(md):
    energy = spa.Population(md("forward") + md("reverse")).free_energy()
    kT = md("forward")[0].trace.thermal_energy
    assert not energy.overlap
    sd = energy.work.std() / kT

    def gaussian_bias(pulls):
        work = np.random.default_rng(0).normal(sd**2 / 2, sd, (5000, pulls))
        return np.mean(np.log(pulls) - special.logsumexp(-work, axis=1))

    assert gaussian_bias(int(energy.pulls_needed)) < 1 < gaussian_bias(energy.work.size)
    # One pull ten times slower, which dissipates about 1 kT, shows where the truth lies.
    slow = md("forward_slow")[0].trace.work[-1]
    assert (energy.change.kind, energy.tone) == ("limits", "warning")
    assert energy.change.low < slow - kT < energy.change.high
    assert energy.bennett.error > 5 * kT


def test_pulls_far_from_equilibrium_give_bounds_and_no_free_energy(md):
    models, slow = md("forward_high_friction"), md("forward_slow")[0]
    population, truth = spa.Population(models, paths=200), spa.free_energy_profile(slow)
    energy = population.free_energy()
    assert (energy.change.kind, energy.tone) == ("upper limit", "warning")
    assert np.isnan([energy.jarzynski_bias, *(e.value for e in energy.estimators.values())]).all()
    assert truth.vouched_by
    assert not any(population.vouched_by)
    assert not any(spa.Population([*md("forward"), *md("reverse")]).vouched_by)
    for model in models:
        profile = spa.free_energy_profile(model, origin=1.5)
        assert np.isnan(profile.energy).all()
        rise = np.diff(np.interp([1.5, profile.extension[-1]], truth.extension, truth.energy))
        assert profile.low[-1] < rise < profile.high[-1]
        assert spa.Estimate(*astuple(spa.first_passage(model, 2.0, 2.2))[:3]).kind == "unknown"


def test_reverse_pulls_that_began_beyond_the_range_vouch_for_nothing(md):
    alone, both = (
        spa.Population(models, end=2.3, paths=200).free_energy()
        for models in (md("forward"), md("forward") + md("reverse"))
    )
    slow = md("forward_slow")[0].trace
    assert (both.tone, both.bennett, both.change.high) == ("warning", None, alone.change.high)
    assert np.interp(2.3, slow.stage, slow.work) < both.change.high
    assert "not in equilibrium" in both.summary()


@pytest.mark.parametrize(
    ("other", "voucher"), [("reverse", "pulls in the other direction"), ("slow", "a second speed")]
)
def test_other_pulls_vouch_for_a_profile_that_they_share(other, voucher):
    (forward, reverse, _), rng = make.harmonic_pair(600.0), np.random.default_rng(0)
    witness = reverse if other == "reverse" else make.harmonic_pair(200.0)[0]
    models = make.models([forward] * 40, rng)
    assert not any(spa.Population(models).vouched_by)
    vouched = spa.Population(models + make.models([witness] * 40, rng)).vouched_by[:40]
    assert max(vouched, key=vouched.count) == voucher
    # A stiffer molecule stands in for friction that the models miss.
    unlike = make.models([replace(witness, stiffness=5.6)] * 40, rng)
    assert not any(spa.Population(models + unlike).vouched_by[:40])


@pytest.fixture(scope="module")
def varying():
    return make.models([make.VARYING_DIFFUSION] * 12, np.random.default_rng(0))


def test_the_profile_matches_a_long_simulation_when_diffusion_varies(varying):
    x, truth = make.sampled_profile(np.random.default_rng(1), steps=8_000_000)
    profiles = [spa.free_energy_profile(model) for model in varying]
    energy = np.mean([np.interp(x, p.extension, p.energy) for p in profiles], axis=0)
    energy = (energy - make.LOAD * x) / varying[0].trace.thermal_energy
    assert (energy - truth).std() < 0.06
    assert (energy - np.log(make.VARYING_DIFFUSION.diffusion_at(x)) - truth).std() > 0.2


def test_the_first_passage_time_matches_a_long_simulation(varying):
    truth = make.sampled_passage(np.random.default_rng(2), passages=2000)
    found = [spa.first_passage(model, *make.PASSAGE, force=make.LOAD) for model in varying]
    assert np.median([passage.time for passage in found]) == pytest.approx(truth, 0.15)
    assert sum(passage.low < truth < passage.high for passage in found) >= 10
    assert max(passage.high / passage.low for passage in found) < 3
    assert not found[0].depends_on_edge
    assert spa.first_passage(varying[0], 10.0, 13.0, force=4.0).depends_on_edge


def test_sliding_downhill_takes_the_time_of_the_drift(identical):
    molecule, x = CASES["A"], np.linspace(38, 46, 200)
    speed = molecule.diffusion_at(x) * molecule.force(x) / identical[0].trace.thermal_energy
    time = spa.first_passage(identical[0], 46.0, 38.0).time
    assert time == pytest.approx(np.trapezoid(1 / speed, x), 0.2)
    with pytest.raises(spa.InputError, match="Choose two different extensions"):
        spa.first_passage(identical[0], 30.0, 80.0)


def test_an_unresolved_diffusion_gives_only_a_limit_on_the_time(shared_data):
    teeth = spa.find_teeth(spa.read(shared_data / "public/jpk/force-save-0446.jpk-force")[0])
    model = spa.fit(teeth[spa.default_tooth(teeth)].trace)
    low, high = model.extension_range
    passage = spa.first_passage(model, (low + high) / 2, low, vouched_by="other work")
    assert np.isnan(passage.time)
    assert passage.low == 0 < passage.high < np.inf
