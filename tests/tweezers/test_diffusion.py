from dataclasses import replace

import numpy as np
import pytest

import spa_core as spa
from benchmarks.tweezers import bluelake_file, drawn
from spa_core.fitting.model import engine_parts
from tests.energy.systems import System


def folded_fits(rate, seed):
    """A draw of the study, with a tether far stiffer than its trap."""
    tweezers = drawn(np.random.default_rng([seed, int(rate), 1000]), rate, (0.1, 3))
    tweezers = replace(tweezers, cycles=1, position_zero=0.0, noise_sd=0.0)
    teeth = map(spa.find_teeth, spa.read(bluelake_file(tweezers, seed=seed)))
    models = [spa.fit(own[spa.default_tooth(own)].trace) for own in teeth]
    return np.array([model.mean_diffusion() for model in models]) / tweezers.diffusion


@pytest.mark.parametrize("seed", [8002, 8003, 8014])
def test_the_search_does_not_run_off_to_a_vanishing_diffusion(seed):
    assert np.abs(folded_fits(20_000.0, seed)[:, 0] - 1).max() < 0.15


@pytest.mark.parametrize(("rate", "seed"), [(20_000.0, 8010), (78_125.0, 8005), (78_125.0, 8006)])
def test_no_tether_is_said_to_take_friction_away(rate, seed):
    assert (folded_fits(rate, seed)[:, 1] < 1.05).all()


def test_the_stated_error_of_a_stiff_tethers_stiffness_is_its_scatter():
    system, found = System(barrier=0, tilt=0, stiffness=150, spring=15, reach=6), []
    for pull in system.pulls(np.random.default_rng(0), 40, 4.0, samples=4000):
        solution = engine_parts(spa.fit(pull)).automatic
        path = solution.scatter.path
        found.append(
            (np.log(path.compliance).mean(), path.stiffness_error(solution.scaled.travel)[0])
        )
    means, errors = np.transpose(found)
    assert errors.mean() == pytest.approx(means.std(), rel=0.35)
