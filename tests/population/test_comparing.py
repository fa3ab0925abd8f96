from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spa_core as spa
from spa_core.synthetic import CASES, Hump, Sawtooth
from tests.population import ensembles as make

A = CASES["A"]


def fitted(seed=0, **changes):
    return spa.fit(replace(A, **changes).simulate(seed))


@pytest.mark.parametrize("start", [28.0, 28.0 * 1.15])
def test_a_longer_contour_is_the_top_outlier_and_is_not_aligned_away(identical, start):
    longer = fitted(contour_length=56 * 1.15, start=start)
    population = spa.Population([*identical[:7], longer, *identical[7:19]], paths=300)
    assert population.alignment.by == "stage"
    assert population.outliers() == [7]
    reasons = " ".join(population.explain_outliers()[0].reasons)
    assert "contour length is 1.15 times" in reasons
    assert "work is" in reasons


def test_outliers_are_ranked_and_do_not_mask_each_other(identical):
    odd = [fitted(1, contour_length=58.0), fitted(2, contour_length=62.0), fitted(3, diffusion=200)]
    population = spa.Population([*identical[:17], *odd], paths=300)
    assert population.outliers()[0] == 18
    assert set(population.outliers()) == {17, 18, 19}
    assert "σ² is 0.3" in next(o for o in population.explain_outliers() if o.index == 19).reasons[0]


def test_neither_a_clean_ensemble_nor_a_second_mode_holds_outliers(identical):
    assert spa.Population(identical[:20], paths=300).outliers() == []
    second = [fitted(seed, contour_length=60.0) for seed in range(8)]
    assert spa.Population(identical[:10] + second, paths=300).outliers() == []


def test_groups_differ_where_one_has_a_hump(identical):
    humped = [fitted(seed, hump=Hump(height=12.0, position=40.0, width=1.0)) for seed in range(5)]
    population = spa.Population(identical[:10] + humped, groups="aaaaabbbbbccccc")
    assert not any(found.stretches for found in population.compare("a", "b").values())
    found = population.compare("a", "c")["force"]
    start, end, sign = max(found.stretches, key=lambda stretch: stretch[1] - stretch[0])
    assert (sign, 36 < start < 39.5, 40.5 < end < 44) == (1, True, True)
    plain, with_hump = (
        np.mean([m.force(found.x[40]) for m in ms]) for ms in (identical[:5], humped)
    )
    assert found.difference[40] == pytest.approx(with_hump - plain)


def test_teeth_collapse_against_extension_over_contour_length():
    models = make.teeth(Sawtooth(speed=400, domains=4), np.random.default_rng(0), 2, slice(1, 4))
    overlay = spa.Population(models).overlay("force", relative=True)
    forces = [np.interp(0.8, x, force) for x, force in zip(overlay.x, overlay.values, strict=True)]
    chain = models[0].trace.thermal_energy / 0.4 * (0.25 / 0.2**2 - 0.25 + 0.8)
    assert_allclose(forces, chain, rtol=0.1)


def test_the_q_summary_picks_out_the_rejected_model(identical):
    filtered = spa.fit(replace(CASES["E"], samples=4000).simulate(), noise="joint")
    q = spa.Population([*identical[:5], filtered]).q_test(alpha=0.001)
    assert q.rejected == (5,)
    plain = spa.Population(identical[:5]).q_test()
    assert_allclose(plain.mean, np.mean([spa.q_test(m).statistic for m in identical[:5]], axis=0))


@pytest.mark.parametrize(
    "change", [{"speed": 40.0}, {"spring_constant": 60.0}, {"temperature": 310.0}]
)
def test_different_protocols_are_not_pooled_silently(identical, change):
    models = [*identical[:4], fitted(**change)]
    population = spa.Population(models)
    assert [protocol.members for protocol in population.protocols] == [(0, 1, 2, 3), (4,)]
    for pooled in (population.noise_budget, population.outliers, population.work_distribution):
        with pytest.raises(spa.InputError, match="different protocols"):
            pooled()
    budget = spa.Population(models, mix_protocols=True).noise_budget()
    assert any("mixed" in note for note in budget.notes)


def test_work_is_counted_over_the_common_range_without_a_stub(identical):
    traces = [identical[0].trace[1000:], identical[1].trace[:8001], identical[2].trace]
    stub = identical[3].trace[:1500]
    population = spa.Population(map(spa.fit, [*traces, stub]))
    assert list(population.alignment.left_out) == [3]
    expected = [model.trace.work[8000] - model.trace.work[1000] for model in identical[:3]]
    assert_allclose(population.work.final, expected)
    halfway = spa.Population(identical[:3], end=identical[0].trace.stage[5000])
    assert_allclose(halfway.work.final, [model.trace.work[5000] for model in identical[:3]])


def test_bad_input_is_refused_in_plain_words(identical):
    few = identical[:2]
    for message, call in {
        "made of models": lambda: spa.Population([]),
        "what `fit` returns": lambda: spa.Population([few[0].trace]),
        "1 labels for 2": lambda: spa.Population(few, groups=["a"]),
        "no alignment": lambda: spa.Population(few, align="best"),
        "at least 3": lambda: spa.Population(few).noise_budget(),
        "no method": lambda: spa.Population(few).work_density(0, method="best"),
        "no group": lambda: spa.Population(few).compare("a", "b"),
        "cannot be counted": lambda: spa.Population(few, end=500.0).work,
    }.items():
        with pytest.raises(spa.InputError, match=message):
            call()
