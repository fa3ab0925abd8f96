import numpy as np
import pytest

import spa_core as spa

TIME = np.arange(5.0)
GOOD = {"time": TIME, "stage": 2 * TIME, "extension": TIME, "spring_constant": 3}


def test_force_and_work():
    trace = spa.Trace(**GOOD)
    assert trace.force == pytest.approx(3 * TIME)
    assert trace.work == pytest.approx(3 * TIME**2)
    assert trace.between(1, 3).time.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"time": [0, 1, 2, 4, 5]}, "sample 4"),
        ({"time": TIME[::-1]}, "evenly"),
        ({"stage": [0, 1, np.nan, 3, 4]}, "sample 3"),
        ({"stage": np.ma.masked_equal(TIME, 1)}, "sample 2"),
        ({"stage": list("abcde")}, "not numeric"),
        ({"extension": TIME[:4]}, "one length"),
        ({"spring_constant": 0}, "spring constant"),
        ({"temperature": np.nan}, "temperature"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, cause):
    with pytest.raises(spa.InputError, match=cause):
        spa.Trace(**GOOD | change)
