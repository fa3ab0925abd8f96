import numpy as np
import pytest

import spa_core as spa
from spa_core.checks.rejection_map import MapRow, map_counts, rejected_share
from spa_core.synthetic import CASES, Experiment, NoiseStep


def test_each_row_is_what_that_window_count_gives():
    trace = CASES["A"].simulate(1)
    rows = list(spa.rejection_map(trace, noise="tsrv", stride=2, lag=2))
    assert [row.window_count for row in rows] == list(range(3, 41))
    for row in rows[::12]:
        model = spa.fit(trace, windows=row.window_count, noise="tsrv", stride=2)
        np.testing.assert_array_equal(row.p_value, spa.q_test(model, lag=2).p_value)
        np.testing.assert_array_equal(row.extension_low, model.windows.extension_low)


def test_a_short_tooth_gets_the_counts_that_it_allows():
    assert map_counts(CASES["D"].simulate()) == range(1, 6)


def test_rows_are_computed_only_when_asked_for():
    rows = spa.rejection_map(CASES["D"].simulate(), [2, 99])
    assert next(rows).window_count == 2
    with pytest.raises(spa.InputError, match="99"):
        next(rows)


def test_share_and_stripes_of_a_map_small_enough_to_count():
    def row(*p_values):
        edges = np.linspace(0, 12, len(p_values) + 1)
        return MapRow(
            window_count=len(p_values),
            extension_low=edges[:-1],
            extension_high=edges[1:],
            statistic=np.zeros(len(p_values)),
            p_value=np.array(p_values),
            overall_p_value=1.0,
        )

    rows = [row(1e-5, 0.5), row(0.5, 1e-5, 0.02), row(0.5, 0.5, 0.5, 0.02)]
    x, share = rejected_share(rows, 0.05)
    assert np.interp([2, 5, 7, 8.5, 11], x, 3 * share) == pytest.approx([1, 2, 1, 1, 2])
    assert spa.find_stripes(rows) == [pytest.approx((4, 6), abs=0.04)]


def test_a_real_fault_is_a_stripe_in_its_place_and_chance_is_none():
    faulty = Experiment(noise_step=NoiseStep(time=0.22, factor=5))
    # Where the molecule balances the spring at that moment.
    x = np.linspace(28, 50, 500)
    place = np.interp(faulty.stage_at(0.22), x + faulty.force(x) / faulty.spring_constant, x)
    for seed in range(3):
        stripes = spa.find_stripes(list(spa.rejection_map(faulty.simulate(seed))))
        assert stripes
        assert np.abs(np.array(stripes) - place).max() < 1.5
    for seed in range(6):
        assert spa.find_stripes(list(spa.rejection_map(CASES["A"].simulate(seed)))) == []
