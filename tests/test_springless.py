import numpy as np
import pytest

import spa_core as spa


def pull():
    stage = np.linspace(0, 2, 401)
    return spa.SpringlessTrace(time=stage * 1e-9, stage=stage, recorded_force=3 * stage)


def test_its_work_is_the_integral_of_the_recorded_force():
    assert pull().work[-1] == pytest.approx(6)
    assert pull()[200:].work[-1] == pytest.approx(4.5)


def test_it_has_no_fit():
    with pytest.raises(spa.InputError, match="no spring"):
        spa.fit(pull())
