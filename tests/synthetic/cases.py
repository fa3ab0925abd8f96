"""Settings that the tests of the simulator share."""

from dataclasses import replace

from spa_core.synthetic import (
    Experiment,
)

KT = 1.380649e-2 * 298
STILL = Experiment(stiffness=10, speed=0, diffusion_decay=0, noise_sd=0, samples=200_000)
FREE = replace(STILL, stiffness=0)
FROZEN = replace(STILL, diffusion=1e-9)
MD = replace(STILL, spring_constant=5000, stiffness=2000, start=1, sample_rate=2e13, diffusion=2e9)
MEMORY = ((0.3, 2e-13), (0.5, 2e-12))
