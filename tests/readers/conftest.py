import numpy as np
import pytest

import spa_core as spa
from spa_core.readers.core import build


@pytest.fixture
def unzeroed(monkeypatch):
    """Traces keep the readers' own stage and force, so that they can be compared with the file."""
    approaches = []

    def keep(time, stage, force, *, spring_constant, approach, **rest):
        approaches.append(approach)
        extension = stage - np.asarray(force) / spring_constant
        return spa.Trace(
            time=time, stage=stage, extension=extension, spring_constant=spring_constant, **rest
        )

    monkeypatch.setattr(build, "prepare_retract", keep)
    return approaches
