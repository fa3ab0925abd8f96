import numpy as np
import pymbar
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special

from spa_core.energy import bennett, jarzynski, second_cumulant
from spa_core.energy.exponential_bias import JarzynskiError


@given(st.integers(0, 1000), st.floats(0.3, 3), st.integers(5, 60), st.integers(5, 60))
def test_estimates_match_pymbar(seed, sd, ahead, back):
    rng, kT = np.random.default_rng(seed), 4.1
    work, reverse = rng.normal(30 + sd**2 / 2, sd, ahead), rng.normal(sd**2 / 2 - 30, sd, back)
    for own, peer in (
        (jarzynski(kT * work, kT), pymbar.exp(work)),
        (second_cumulant(kT * work, kT), pymbar.exp_gauss(work)),
        (
            bennett(kT * work, kT * reverse, kT),
            pymbar.bar(work, reverse, uncertainty_method="MBAR"),
        ),
    ):
        assert_allclose([own.value / kT, own.error / kT], [peer["Delta_f"], peer["dDelta_f"]], 1e-6)


@pytest.mark.parametrize("sd", [0.5, 3.0])
def test_the_predicted_bias_is_that_of_repeated_experiments(sd):
    predicted, rng = JarzynskiError(sd), np.random.default_rng(0)

    def repeated(pulls):
        work = rng.normal(sd**2 / 2, sd, (20_000, pulls))
        errors = np.log(pulls) - special.logsumexp(-work, axis=1)
        return errors.mean(), errors.std()

    assert_allclose(predicted.bias_and_sd(10), repeated(10), rtol=0.04, atol=0.005)
    needed = int(predicted.pulls_needed())
    assert repeated(needed)[0] < 1.03
    assert needed == 1 or repeated(int(0.7 * needed))[0] > 1
