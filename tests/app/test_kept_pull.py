import pytest

import spa_core as spa
from spa_core.checks.planner import Setup
from spa_lab.session.kept_pull import keep_pull
from tests.app.support import new_state


@pytest.mark.parametrize(
    "setup", [Setup(spring_constant=6, speed=200), Setup(noise_sd=0.05, hump=100, run=1)]
)
def test_a_kept_pull_fits_as_it_did_in_simulate(setup):
    state, pool = new_state()
    state.setup = setup
    keep_pull(state)
    pool.finish()
    simulated = spa.fit(setup.experiment().simulate(setup.run))
    kept = state.analysis.result.model
    # The tall hump cuts its pull in two.
    assert len(state.library.curves[0].teeth) == (2 if setup.hump else 1)
    assert len(kept.trace) == len(simulated.trace)
    assert kept.mean_diffusion()[0] == pytest.approx(simulated.mean_diffusion()[0], rel=1e-3)


def test_kept_pulls_have_names_of_their_own():
    state, pool = new_state()
    for setup in (Setup(speed=400), Setup(speed=400, run=1), Setup(speed=400, noise_sd=0.05)):
        state.setup = setup
        keep_pull(state)
        pool.finish()
    assert sorted(curve.trace.name for curve in state.library.curves) == [
        "Virtual pull 1, speed 400",
        "Virtual pull 2, speed 400",
        "Virtual pull 3, speed 400, noise sd 0.05",
    ]
