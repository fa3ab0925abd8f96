import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import exp1

import spa_core as spa
from tests.kinetics.histories import DISTANCE, KT, RATE, bell_table, dudko_table, polyproteins


def close(fit, distance=0.06, factor=2.0):
    return abs(fit.distance / DISTANCE - 1) < distance and 1 / factor < fit.rate / RATE < factor


@pytest.fixture(scope="module")
def table():
    return bell_table(0)


@pytest.fixture(scope="module")
def fit(table):
    return spa.fit_kinetics(table, calibration_error=0)


def test_bells_fit_is_the_maximum_of_the_closed_form(table, fit):
    f, r = table.forces / KT, table.loading_rates / KT

    def rate(x):
        return f.size * x / np.sum(np.expm1(f * x) / r)

    def score(x):
        return f.sum() + f.size / x - rate(x) / x * np.sum(f * np.exp(f * x) / r)

    distance = brentq(score, 0.1, 1)
    assert fit.distance == pytest.approx(distance, rel=2e-3)
    assert fit.rate == pytest.approx(rate(distance), rel=0.02)
    assert close(fit)
    assert fit.cautions == ()
    assert math.isnan(fit.barrier)


def test_the_limits_are_as_wide_as_repeats_scatter(fit):
    def distance(table):
        f, r = table.forces / KT, table.loading_rates
        grid = np.linspace(0.25, 0.35, 500)[:, None]
        rises = (np.expm1(grid * f) / r / grid).sum(axis=1)
        return grid[np.argmax(grid[:, 0] * f.mean() - np.log(rises)), 0]

    scatter = np.std([distance(bell_table(seed)) for seed in range(1, 200)])
    assert np.ptp(fit.interval("distance")) == pytest.approx(3.92 * scatter, rel=0.25)


def test_the_calibration_widens_only_the_distances_limits(table, fit):
    wide = spa.fit_kinetics(table)
    widths = [np.ptp(np.log(each.interval("distance"))) for each in (fit, wide)]
    assert widths[1] == pytest.approx(math.hypot(widths[0], 3.92 * 0.1), rel=0.08)
    assert wide.interval("rate") == pytest.approx(fit.interval("rate"))


def test_what_the_figures_show_follows_the_closed_forms(fit):
    ratio = fit.rate * KT / (fit.distance * np.array([1e2, 1e4]))
    means = KT / fit.distance * np.exp(ratio) * exp1(ratio)
    assert fit.mean_force([1e2, 1e4]) == pytest.approx(means, rel=1e-3)
    assert [group.slowest for group in fit.groups] == [1e2, 1e3, 1e4]
    slow = fit.groups[0]
    assert np.trapezoid(slow.density * slow.grid, slow.grid) == pytest.approx(means[0], rel=5e-3)
    held = []
    for rates in (group.rates for group in fit.groups):
        truth = RATE * np.exp(rates.force * DISTANCE / KT)
        held += list((rates.low < truth) & (truth < rates.high))
    assert len(held) > 10
    assert np.mean(held) > 0.8


@pytest.mark.parametrize(("model", "shape"), [("dudko", 2 / 3), ("dudko-cusp", 1 / 2)])
def test_dudkos_parameters_are_recovered(model, shape):
    fit = spa.fit_kinetics(dudko_table(0, shape), model=model, calibration_error=0)
    assert fit.distance == pytest.approx(0.5, rel=0.08)
    assert fit.barrier == pytest.approx(15, rel=0.1)
    assert 0.005 < fit.rate < 0.02


def test_a_barrier_that_leaves_no_mark_has_only_a_bound(table):
    fit = spa.fit_kinetics(table, model="dudko")
    assert math.isnan(fit.barrier)
    assert fit.estimate("barrier").kind == "lower bound"


def test_one_speed_gives_only_bounds():
    table = bell_table(0, rates=[1e3])
    fit = spa.fit_kinetics(table)
    assert np.isnan([fit.distance, fit.rate]).all()
    assert 0.15 < fit.interval("distance")[0] < DISTANCE
    assert RATE < fit.interval("rate")[1] < 20 * RATE
    assert "With one loading rate" in fit.cautions[0]
    assert spa.fit_kinetics(table, model="dudko").estimate("distance").kind == "unknown"


def test_scatter_from_elsewhere_is_pointed_out(table):
    blurred = table.forces * np.random.default_rng(1).lognormal(0, 0.2, len(table))
    fit = spa.fit_kinetics(replace(table, forces=blurred))
    assert "scatter more than one barrier allows" in " ".join(fit.cautions)


def test_few_curves_come_with_a_caution():
    assert "Only 6 curves count" in spa.fit_kinetics(polyproteins(0, 6)).cautions[-1]


def test_a_rate_has_no_value_where_the_distance_has_none(table):
    fit = spa.fit_kinetics(table, calibration_error=0.4)
    assert [fit.estimate(name).kind for name in ("distance", "rate")] == ["limits", "limits"]


def test_equal_forces_give_no_rates():
    fit = spa.fit_kinetics(spa.RuptureTable(forces=[50.0] * 20, loading_rates=[10, 1000] * 10))
    assert fit.estimate("distance").kind == "unknown"


def test_forces_too_small_to_detect_are_allowed_for():
    table = bell_table(0, each=400)
    seen = table.forces > 100
    table = spa.RuptureTable(forces=table.forces[seen], loading_rates=table.loading_rates[seen])
    assert close(spa.fit_kinetics(table, smallest_force=100))
    assert not close(spa.fit_kinetics(table))


@pytest.mark.parametrize("detachment", [(400, 500), (70, 170)])
def test_folded_domains_are_allowed_for_even_if_they_never_unfold(detachment):
    fit = spa.fit_kinetics(polyproteins(0, 240, detachment))
    assert fit.experiment == "polyprotein"
    assert close(fit, 0.04, 1.4)


def test_cantilevers_that_disagree_do_not_blur_the_forces():
    histories = polyproteins(0, cantilevers=[(50.0, 0.87), (60.0, 1.0), (70.0, 1.15)])
    fit = spa.fit_kinetics(histories)
    assert fit.cantilevers == 3
    assert close(fit)
    assert np.ptp(np.log(fit.interval("distance"))) == pytest.approx(0.392 / 3**0.5, rel=0.2)
    assert not close(spa.fit_kinetics(histories, calibration_error=0))


def test_a_detachment_taken_for_an_unfolding_is_set_aside():
    clean = polyproteins(0, 60)
    *waits, last = clean[0].waits
    stray = replace(
        clean[0], name="stray", waits=(*waits, replace(last, ending="unfolding"), waits[0])
    )
    fits = spa.fit_kinetics(clean[1:]), spa.fit_kinetics([stray, *clean[1:]])
    assert [fit.strays for fit in fits] == [(), ("stray",)]
    assert fits[1].distance == pytest.approx(fits[0].distance, rel=0.005)
    assert fits[1].ruptures == fits[0].ruptures


def test_a_stray_row_counts_but_is_pointed_out(table):
    fit = spa.fit_kinetics(replace(table, forces=np.append(300.0, table.forces[1:])))
    assert fit.ruptures == len(table)
    assert "A few rows that are unlike the others" in fit.cautions[0]


def test_known_errors_of_force_do_not_shorten_the_distance():
    rng, clean = np.random.default_rng(0), polyproteins(0, 300)

    def blurred(wait, error):
        forces = np.array(wait.forces) + rng.normal(0, 6)
        return replace(wait, forces=tuple(forces), error=error)

    exact, naive, allowed = (
        spa.fit_kinetics(histories, smallest_force=20).distance
        for histories in (
            clean,
            *(
                [replace(h, waits=tuple(blurred(w, error) for w in h.waits)) for h in clean]
                for error in (0.0, 6.0)
            ),
        )
    )
    assert naive < 0.98 * exact
    assert allowed == pytest.approx(exact, rel=0.02)


@pytest.mark.parametrize(
    ("curves", "options", "cause"),
    [
        (2, {}, "at least 10 ruptures from 3 curves"),
        (0, {}, "at least 10 ruptures"),
        (9, {"domains": 4}, "6 unfoldings"),
        (9, {"model": "evans"}, "Choose from bell"),
        (9, {"calibration_error": 10}, "from 0 to 0.5"),
        (9, {"smallest_force": 900}, "54 too small"),
    ],
)
def test_refusals(curves, options, cause):
    with pytest.raises(spa.InputError, match=cause):
        spa.fit_kinetics(polyproteins(0, curves), **options)


def test_top7_gives_the_values_of_a_plain_bell_likelihood(shared_data):
    fit = spa.fit_kinetics(shared_data / "public/kinetics/top7_unfolding.csv")
    assert fit.distance == pytest.approx(0.59, rel=0.03)
    assert math.log10(fit.rate) == pytest.approx(-2.27, abs=0.1)
    assert "nearly the same speed" in fit.cautions[0]
