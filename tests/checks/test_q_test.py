import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spa_core as spa
from spa_core.recording.hong_li import hong_li
from spa_core.synthetic import CASES
from tests import naive


@given(st.integers(20, 3000), st.integers(1, 5), st.floats(0.6, 1.5), st.floats(-0.3, 0.3))
def test_q_equals_plain_quadrature(samples, lag, scale, memory):
    shocks = np.random.default_rng(samples).standard_normal(samples + 1)
    residuals = scale * (shocks[1:] + memory * shocks[:-1])
    found = hong_li(residuals, np.array([0, samples]), lag)[0]
    assert found == pytest.approx(naive.hong_li(residuals, lag), abs=0.02, rel=3e-4)


@pytest.mark.parametrize("windows", [1, 2, 7])
def test_a_long_trace_that_the_cores_share_gives_each_windows_own_q(windows):
    residuals = np.random.default_rng(0).standard_normal(420_000)
    edges = np.arange(windows + 1) * residuals.size // windows
    alone = [hong_li(part, np.array([0, part.size]))[0] for part in np.split(residuals, windows)]
    assert hong_li(residuals, edges).tolist() == alone


@pytest.mark.parametrize("lag", [1, 3])
@pytest.mark.parametrize("alpha", [0.3, 0.05, 0.01, 1e-6])
def test_lines_and_shading_agree(alpha, lag):
    test = spa.q_test(spa.fit(CASES["A"].simulate(0), windows=47, noise="none"), lag)
    assert (test.rejected(alpha) == (test.statistic > test.critical_value(alpha))).all()
    assert ((test.p_value > 0) & (test.p_value <= 1)).all()


def test_impossible_settings_are_refused():
    model = spa.fit(CASES["D"].simulate(0))
    with pytest.raises(spa.InputError, match="lag"):
        spa.q_test(model, lag=0)
    with pytest.raises(spa.InputError, match="probability"):
        spa.q_test(model).rejected(5)
