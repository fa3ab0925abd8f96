import numpy as np
import pytest

from spa_core.energy import compare_directions


def gaussian(rng, dissipation, pulls=40, change=7.0):
    sd = np.sqrt(2 * dissipation)
    return rng.normal(dissipation + change, sd, pulls), rng.normal(dissipation - change, sd, pulls)


@pytest.mark.parametrize("dissipation", [0.5, 4])
def test_the_limits_hold_as_often_as_they_say(dissipation):
    rng = np.random.default_rng(0)
    found = [compare_directions(*gaussian(rng, dissipation), 1.0).change for _ in range(300)]
    assert np.mean([change.kind == "value" for change in found]) > 0.97
    assert 0.92 < np.mean([change.low < 7 < change.high for change in found]) < 0.985


def test_work_that_does_not_overlap_gives_only_bounds():
    found = compare_directions(*gaussian(np.random.default_rng(0), 50), 1.0)
    assert (found.fault, found.change.kind) == ("no overlap", "limits")
    assert found.change.low < 7 < found.change.high


def test_work_that_breaks_the_second_law_gives_nothing():
    forward, reverse = gaussian(np.random.default_rng(0), 2)
    found = compare_directions(forward, reverse - 6, 1.0)
    assert (found.fault, found.change.kind) == ("against Crooks", "unknown")
