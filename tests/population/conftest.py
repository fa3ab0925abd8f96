from functools import cache

import numpy as np
import pytest

import spa_core as spa
from spa_core.synthetic import CASES
from tests.population import ensembles


@pytest.fixture(scope="session")
def identical():
    """Sixty pulls of one and the same molecule."""
    return ensembles.models([CASES["A"]] * 60, np.random.default_rng(0))


@pytest.fixture(scope="session")
def md(shared_data):
    @cache
    def models(name):
        traces = spa.read(shared_data / "md" / "gromacs" / name)
        return [spa.fit(trace) for trace in sorted(traces, key=lambda trace: trace.name)]

    return models
