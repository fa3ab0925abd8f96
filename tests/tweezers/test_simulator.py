"""The simulated tweezers obey the laws that they claim to."""

import numpy as np
import pytest
from scipy import signal

import spa_core as spa
from spa_core.synthetic import Hairpin, Tweezers


@pytest.mark.parametrize("traps", [1, 2])
def test_free_beads_have_the_spectrum_of_a_trap_behind_a_diode(traps):
    tweezers = Tweezers(
        traps=traps, sample_rate=78_125, sampling="steep", diode=(9000, 0.4), noise_sd=0
    )
    frequency, density = signal.welch(tweezers.thermal_recording(2).force, 78_125, nperseg=1024)
    friction = 6 * np.pi * 0.89e-9 * 1000 / traps
    corner = 0.25 / traps / (2 * np.pi * friction)
    expected = 4 * tweezers.thermal_energy * friction / (1 + (frequency / corner) ** 2)
    expected *= 0.4**2 + (1 - 0.4**2) / (1 + (frequency / 9000) ** 2)
    for band in (slice(3, 30), slice(30, 100), slice(100, 250)):
        assert np.mean(density[band] / expected[band]) == pytest.approx(1, abs=0.06)


def test_the_whole_work_of_the_traps_gives_the_free_energy_of_the_whole_system():
    tweezers = Tweezers(cycles=60, sample_rate=500, speed=300, hairpin=Hairpin(hopping_rate=10))
    kT, sweeps = tweezers.thermal_energy, tweezers.simulate().sweeps()
    works = np.array([sweep.work[-1] for sweep in sweeps])

    def stored(state, stage):
        forces = np.linspace(0, 30, 30_000)
        separations = tweezers.separation(state, forces)
        return np.interp(stage, separations, np.cumsum(forces * np.gradient(separations)))

    elastic = stored(1, sweeps[0].stage[-1]) - stored(0, sweeps[0].stage[0])
    back = stored(1, sweeps[1].stage[0]) - stored(0, sweeps[1].stage[-1])
    found = spa.energy.compare_directions(works[::2] - elastic, works[1::2] + back, kT)
    assert found.change.value / kT == pytest.approx(45, abs=0.7)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Tweezers(traps=3),
        lambda: Tweezers(forces=(20, 10)),
        lambda: Tweezers(speed=0),
        lambda: Hairpin(lengths=(10, 10)),
    ],
)
def test_impossible_settings_are_refused(make):
    with pytest.raises(spa.InputError, match="simulation"):
        make()
