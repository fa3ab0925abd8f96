import numpy as np
from scipy import integrate

from spa_core.fitting.mean_path import _deviation


def test_the_mean_follows_a_jerking_stage_exactly():
    time, rate = np.arange(60.0), 0.3
    stage = 0.1 * time + np.sin(time / 3) ** 3
    steady = (stage[-1] - stage[0]) / 59
    path = integrate.solve_ivp(
        lambda t, x: rate * (np.interp(t, time, stage) - x),
        (0, 59),
        [stage[0] - steady / rate],
        t_eval=time,
        rtol=1e-10,
        atol=1e-10,
        max_step=0.05,
    ).y[0]
    drag, one = np.full(9, steady / rate), np.ones(1)
    deviation = _deviation(stage, path, 0.0, 1.0, 6.0, drag, np.array([0, 60]), one, rate * one)
    assert np.abs(deviation).max() < 1e-6
