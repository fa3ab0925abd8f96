"""No single pull overturns a population in silence, and a few pulls claim little."""

from dataclasses import replace

import numpy as np
import pytest

import spa_core as spa
from benchmarks.validation.pooling import simulated_day
from spa_core.energy import jarzynski, second_cumulant
from spa_core.population import SOURCES
from spa_core.population.budget import noise_budget
from spa_core.population.diffusion import pooled_log_error
from spa_core.synthetic import CASES, PICOFORCE
from tests.population import ensembles as make


@pytest.fixture(scope="module")
def day():
    return make.day(PICOFORCE, range(40))


def budget_of(population, **changes):
    table = replace(population.work, **changes)
    return noise_budget(population.models, population.names, table, (1.0, 1.0), 0.95, [])


def test_a_loose_baseline_cannot_give_a_tooth_any_drag(day, monkeypatch):
    models = day[0][:20]
    sound = spa.Population(models, paths=100).work.baseline[:, -1]
    monkeypatch.setattr(spa.Baseline, "drag_error", 5000.0)
    loose = spa.Population(models, paths=100).work.baseline[:, -1]
    assert (sound < loose).all()
    assert np.sqrt(loose / sound).max() < 3


def test_the_pull_that_decides_a_budget_is_named(identical):
    odd = make.with_zero_error(identical[0].trace, 200.0, np.random.default_rng(0))
    odd = replace(odd, extension=identical[0].trace.extension)
    models = [*identical[1:8], spa.fit(replace(odd, name="odd one")), *identical[8:20]]
    budget = spa.Population(models, paths=300).noise_budget()
    assert budget.baseline > 0.95
    assert (budget.decider.indices, budget.decider.name) == ((7,), "odd one")
    rest = spa.Population(identical[1:20], paths=300).noise_budget()
    for source in SOURCES:
        assert budget.decider.ranges_without[source] == pytest.approx(rest.ranges[source])
    assert budget.summary.startswith("One pull, odd one, decides")
    assert f"Without it: thermal {rest.share_text('thermal')}" in budget.summary


def test_a_far_pull_is_named_and_two_equal_modes_are_not(identical):
    longer = make.models(make.with_lengths(CASES["A"], [57.0] * 10), np.random.default_rng(0))
    names = [f"pull {index}" for index in range(20)]
    one = spa.Population([*identical[:19], longer[0]], names=names, paths=300).noise_budget()
    assert one.decider.name == "pull 19"
    assert spa.Population([*identical[:10], *longer], paths=300).noise_budget().decider is None


def test_a_curve_whose_teeth_decide_together_is_named(day):
    population = spa.Population(day[0][:42], paths=100)
    rows = np.array([population.models[i].trace.name == "curve 2" for i in population.work.members])
    table = replace(population.work, baseline=population.work.baseline * (1 + 1e4 * rows)[:, None])
    population.work = table
    budget = population.noise_budget()
    assert budget.summary.startswith(f"One curve with {rows.sum()} teeth, curve 2, decides")


def test_one_bound_among_many_values_leaves_open_only_its_own_part(identical):
    population = spa.Population(identical[:40], paths=300)
    whole, table = population.noise_budget(), population.work
    bound = np.arange(40) == np.abs(table.final - table.final.mean()).argmin()
    budget = budget_of(population, bound=bound, thermal=table.thermal * (1 + 1e4 * bound)[:, None])
    assert budget.kind != "bound"
    assert budget.ranges["thermal"] == pytest.approx([whole.thermal] * 2, abs=0.04)
    assert budget_of(population, bound=np.arange(40) < 20).kind == "range"


def test_short_teeth_with_loose_bounds_or_none_leave_the_true_share_open():
    rng = np.random.default_rng(0)
    population = spa.Population(make.models([CASES["D"]] * 60, rng), paths=200)
    assert any(model.mean_diffusion()[1] == 0 for model in population.models)
    budget, truth = population.noise_budget(), make.true_work(CASES["D"], rng, 500)[1]
    assert (budget.kind, budget.decider) == ("range", None)
    assert budget.intervals["conformational"][0] == 0
    assert budget.intervals["thermal"][0] > 0.2
    assert population.work_distribution().sd == pytest.approx(truth, rel=0.25)
    assert population.outliers() == []


def test_an_instrument_that_teeth_share_does_not_average_out(day):
    teeth, means, stated = [model.trace for model in day[0][:14]], [], []
    for curve in simulated_day(PICOFORCE, range(100, 112)):
        if np.isnan(curve.instrument.diffusion):
            continue
        models = [spa.fit(tooth, instrument=spa.measure_instrument(curve)) for tooth in teeth]
        means.append(np.log([model.mean_diffusion()[0] for model in models]))
        endless = [model for model in models if model.resolution.resolved] * 50
        stated.append(pooled_log_error(endless, np.ones(len(endless))))
    scatter = np.nanstd(np.mean(means, axis=1, where=np.isfinite(means).all(axis=0)), ddof=1)
    assert 0.7 < np.median(stated) / scatter < 2.5


def test_a_simulated_day_has_the_variances_that_its_models_state():
    scene = replace(PICOFORCE, wander=0.0, flicker_corner=3400.0)
    models, seeds = make.day(scene, range(40))
    population = spa.Population(models, paths=300)
    table, truth = population.work, make.true_variances(scene, seeds, population)
    assert table.thermal[~table.bound, -1].mean() == pytest.approx(truth[0], rel=0.25)
    # Taken as white at its slowest frequency, 1/f noise would come out three times too large.
    assert table.noise[:, -1].mean() == pytest.approx(truth[1], rel=0.35)


def test_cautious_baselines_do_not_take_the_thermal_share(day):
    population = spa.Population(day[0], paths=300)
    budget, truth = population.noise_budget(), make.true_variances(PICOFORCE, day[1], population)
    assert budget.thermal == pytest.approx(truth[0] / truth.sum(), abs=0.12)
    assert budget.instrument == pytest.approx(truth[1:].sum() / truth.sum(), abs=0.12)


@pytest.mark.parametrize("pooled", [True, False])
def test_a_real_day_gives_shares(shared_data, pooled):
    curves = spa.read(shared_data / "public" / "picoforce_day")
    if pooled:
        instrument = spa.measure_instrument(curves)
        curves = [spa.use_instrument(curve, instrument) for curve in curves]
    teeth = [
        t for curve in curves for t in spa.find_teeth(curve) if t.kind != "adhesion" and t.chain
    ]
    models = [spa.fit(tooth.trace) for tooth in teeth if len(tooth.trace) >= 24]
    population = spa.Population(models, paths=300)
    table = population.work
    for variance in (table.baseline[:, -1], table.final_variance):
        assert variance.max() < 9 * np.median(variance)
    # A tooth whose length was fitted over another stretch than the others' lay 470 pN·nm off.
    assert np.abs(table.final - np.median(table.final)).max() < 200
    clean = [model for model in models if model.trace.name.endswith(("161", "199"))]
    budget = spa.Population(clean).noise_budget()
    assert budget.kind == "value"
    assert min(budget.thermal, budget.detector, budget.baseline) > 0.03


def test_a_few_pulls_give_no_error(identical):
    for estimate in (jarzynski, second_cumulant):
        assert np.isnan(estimate([100.0, 101.0], 4.1).error)
    energy = spa.Population(identical[:2], paths=300).free_energy()
    assert np.isnan([energy.jarzynski.error, energy.cumulant.error]).all()
    assert "takes at least 5" in energy.summary()
    assert energy.change.kind == "upper limit"


def test_pulls_that_lie_close_by_luck_give_no_small_error(identical):
    ordered = sorted(identical, key=lambda model: model.trace.work[-1])
    close, usual = (
        spa.Population(m, paths=300).free_energy() for m in (ordered[28:33], ordered[6::12])
    )
    assert close.cumulant.error > 0.5 * usual.cumulant.error
    assert close.change.high - close.change.low > 2 * close.jarzynski.error


def test_short_teeth_are_not_counted_as_passed(day, identical):
    q = spa.Population(day[0][:20]).q_test()
    assert sorted(q.rejected + q.untested) == list(range(20))
    assert spa.Population(identical[:5]).q_test().untested == ()
