import pytest

import spa_core as spa
from spa_core.synthetic import Sawtooth


@pytest.fixture(scope="session")
def prepare():
    def prepared(recording, samples=None, **options):
        return spa.prepare_retract(
            recording.time[:samples],
            recording.stage[:samples],
            recording.force[:samples],
            spring_constant=recording.settings.spring_constant,
            **options,
        )

    return prepared


@pytest.fixture(scope="session")
def titin():
    return Sawtooth(adhesion=200, force_offset=700, stage_offset=-90, stage_noise_sd=0.45).simulate(
        0
    )


@pytest.fixture(scope="session")
def curve(titin, prepare):
    return prepare(titin)
