"""Thermal recordings: JPK's spectrum, and tables in which the stage stands still."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import spa_core as spa
from benchmarks.validation.pooling import simulated_day
from spa_core.curves import with_instrument
from spa_core.synthetic import PICOFORCE, Experiment

STILL = Experiment(
    speed=0.0, stiffness=0.0, diffusion_decay=0.0, samples=20_000, quality=1.5, noise_sd=0.03
)


@cache
def free_force(seed=0, **changes):
    force = replace(STILL, **changes).simulate(seed).force
    return force - force.mean()


def table(force, name="run.csv", *, stage=None, heading="force (pN)", rate=20_000.0):
    columns = {"time (s)": np.arange(force.size) / rate, "stage (nm)": stage, heading: force}
    columns = {key: values for key, values in columns.items() if values is not None}
    rows = np.column_stack(np.broadcast_arrays(*columns.values()))
    lines = ["# spring constant: 50 pN/nm", ",".join(columns)]
    lines += [",".join(f"{value:.8g}" for value in row) for row in rows.tolist()]
    return spa.InputFile(name, "\n".join(lines).encode())


def tnd(*, hertz=("Hz", 1.0), power=("V²/Hz", 1.0), averages=1, seed=0):
    """An oscillator of 20 kHz and Q = 2, with k = 40 pN/nm at 25 °C and 10 nm/V."""
    frequency = np.arange(8193) * 25.0
    ratio, variance = frequency / 20e3, 0.01380649 * 298.15 / 40
    density = variance / (np.pi * 20e3) / ((1 - ratio**2) ** 2 + (ratio / 2) ** 2) + 1e-9
    density *= np.random.default_rng(seed).gamma(averages, 1 / averages, frequency.size) / 100
    header = (
        "# thermal noise data\n# sensitivity: 10.0 nm/V\n# spring constant: 40.0 mN/m\n"
        "# parameter.Corrected K: 5.423×10⁻¹⁸ N/m\n# settings.temperature: 25.0 ℃\n"
        "# Channels: 'Frequency' 'Vertical Deflection' 'average' \n"
        f"# Units: '{hertz[0]}' '{power[0]}' '{power[0]}'\n\n"
    )
    rows = zip(frequency / hertz[1], density / power[1], strict=True)
    return spa.InputFile("a.tnd", (header + "".join(f"{f} {d} 1.0\n" for f, d in rows)).encode())


def test_jpks_own_fit_is_reproduced(shared_data):
    (recording,) = spa.read(shared_data / "public/thermal/jpk_PFQNM_water.tnd")
    instrument = spa.measure_instrument(recording)
    assert instrument.resonance == pytest.approx(24_250, rel=0.03)
    assert instrument.quality == pytest.approx(2.05, rel=0.1)
    assert instrument.implied_spring_constant == pytest.approx(45.88, rel=0.1)
    assert (recording.temperature, recording.source.sensitivity) == (298.15, 11.0399)


@pytest.mark.parametrize(
    "units",
    [
        {},
        {"hertz": ("kHz", 1e3), "power": ("µV²/Hz", 1e-12)},
        {"power": ("m²/Hz", 1e16)},
        {"power": ("pN²/kHz", 1e-3 / 400**2)},
    ],
)
def test_a_spectrum_follows_its_units(units):
    (recording,) = spa.read(tnd(**units))
    instrument = spa.measure_instrument(recording)
    found = instrument.resonance, instrument.quality, instrument.implied_spring_constant
    assert found == pytest.approx((20e3, 2, 40), rel=0.08)
    assert (len(recording), recording.sample_rate) == (0, pytest.approx(409_600))


def test_an_averaged_spectrum_counts_for_more():
    few, many = (spa.measure_instrument(spa.read(tnd(averages=n))).samples for n in (1, 16))
    assert many / few == pytest.approx(16, rel=0.1)


def test_a_new_sensitivity_rescales_a_spectrum():
    own, doubled = (spa.measure_instrument(spa.read(tnd(), sensitivity=s)) for s in (None, 20))
    assert doubled.implied_spring_constant == pytest.approx(own.implied_spring_constant / 4, 0.05)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("V²/Hz", "V/√Hz", "not the square"),
        ("'Hz'", "'rpm'", "not a unit of frequency"),
        ("\n250.0 ", "\n9250.0 ", "line 19"),
        ("Vertical Deflection", "Height", "does not name"),
        ("# sensitivity", "# other", "sensitivity"),
    ],
)
def test_a_doubtful_spectrum_is_refused(old, new, cause):
    with pytest.raises(spa.InputError, match=re.escape(cause)):
        spa.read(spa.InputFile("a.tnd", tnd().data.replace(old.encode(), new.encode())))


def test_a_thermal_recording_has_no_teeth_and_no_fit():
    for recording in spa.read([tnd(), table(free_force())]):
        assert isinstance(recording, spa.ThermalRecording)
        assert spa.find_teeth(recording) == []
        with pytest.raises(spa.InputError, match="thermal recording"):
            spa.fit(recording)


@pytest.mark.parametrize(
    "form",
    [
        lambda force: table(force),
        lambda force: table(force / 50, heading="deflection (nm)"),
        lambda force: table(force, stage=300.0),
        lambda force: table(force, stage=np.random.default_rng(0).normal(300, 0.1, force.size)),
        lambda force: table(force + 900, "Thermal 3.csv"),
    ],
)
def test_a_still_table_measures_the_instrument(form):
    instrument = spa.measure_instrument(spa.read(form(free_force())))
    assert instrument.diffusion == pytest.approx(600, rel=0.1)
    assert instrument.implied_spring_constant == pytest.approx(50, rel=0.1)


@pytest.mark.parametrize("seed", range(8))
def test_a_free_probe_is_never_taken_for_a_tether(seed):
    force = free_force(seed, diffusion=30.0 * 2**seed)
    assert spa.read(table(force))[0].instrument


@pytest.mark.parametrize("stage", [None, 300.0])
@pytest.mark.parametrize(("dwell", "share"), [(30, 0.5), (200, 0.15), (3000, 0.5)])
def test_a_hopping_tether_is_refused(stage, dwell, share):
    force = free_force()
    state = np.random.default_rng(dwell).random(force.size // dwell + 1) < share
    hops = 2.5 * force.std() * np.repeat(state, dwell)[: force.size]
    with pytest.raises(spa.InputError, match=r"hops between|changes its level"):
        spa.read(table(force + hops - hops.mean(), stage=stage))


@pytest.mark.parametrize("stage", [None, 300.0])
def test_a_clamped_force_is_refused_with_a_way_out(stage):
    with pytest.raises(spa.InputError, match=r"away from zero.*“thermal” in the file's name"):
        spa.read(table(free_force() + 100, stage=stage))


@pytest.mark.parametrize("rate", [PICOFORCE.sample_rate, 200_000.0])
def test_a_thermal_recording_leaves_the_curves_instrument_alone(rate):
    curves = simulated_day(replace(PICOFORCE, spring_constant=50.0), range(6))
    (recording,) = spa.read(table(free_force(diffusion=1600.0, sample_rate=rate), rate=rate))
    both = spa.measure_instrument([recording, *curves])
    assert both.diffusion_interval == spa.measure_instrument(curves).diffusion_interval
    assert [other.curves for other in both.others] == [("run",)]
    tooth = spa.find_teeth(curves[0])[2].trace
    bare = replace(tooth, baseline=None, free_motion=None, instrument=None)
    assert with_instrument(bare, both).instrument is both
    lent = with_instrument(bare, spa.measure_instrument(recording)).instrument
    assert (lent is not None) == (rate == PICOFORCE.sample_rate)
