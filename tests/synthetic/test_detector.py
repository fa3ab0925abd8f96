"""The recorded spectrum, noise and lag, against their closed forms."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy import signal

from spa_core.synthetic import (
    LowPass,
    NoiseStep,
    Sawtooth,
    SecondMode,
    Vibration,
)
from tests.synthetic.cases import FREE, FROZEN, KT, MD, MEMORY, STILL


@pytest.mark.parametrize("kind", ["bessel", "butterworth", "rc", "boxcar"])
def test_filter_passes_the_share_of_noise_that_its_bandwidth_says(kind):
    frequency = np.linspace(0, 200_000, 20_001)
    gain = {
        "bessel": abs(signal.freqs(*signal.bessel(4, 4000, analog=True, norm="mag"), frequency)[1]),
        "butterworth": (1 + (frequency / 4000) ** 8) ** -0.5,
        "rc": (1 + (frequency / 4000) ** 2) ** -0.5,
        "boxcar": np.full(frequency.size, 20**-0.5),
    }[kind]
    frozen = replace(STILL, diffusion=1e-9, noise_sd=0.3, samples=40_000)
    x = replace(frozen, low_pass=LowPass(kind=kind)).simulate(5).extension
    assert x.std() == pytest.approx(0.3 * np.sqrt(np.mean(gain**2)), rel=0.03)


def test_noise_steps_at_its_time():
    frozen = replace(STILL, diffusion=1e-9, noise_sd=0.2, samples=10_000)
    x = replace(frozen, noise_step=NoiseStep(time=0.25, factor=2)).simulate(6).extension
    assert (x[:5000].std(), x[5000:].std()) == pytest.approx((0.2, 0.4), rel=0.04)


def oscillator(f, stiffness, mass, friction):
    omega = 2 * np.pi * f
    response = stiffness - mass * omega**2 + 1j * omega * friction
    return 4 * KT * np.real(friction) / np.abs(response) ** 2


def power_gain(case, f):
    """From the filters' analogue formulas, and for "fir" from what scipy does to an impulse."""
    rate, low_pass = case.sample_rate, case.low_pass
    gain = (np.sinc(case.smoothing * f / rate) / np.sinc(f / rate)) ** 2
    if not low_pass:
        return gain
    if low_pass.kind == "bessel":
        poles = signal.bessel(4, low_pass.cutoff, analog=True, norm="mag")
        gain *= np.abs(signal.freqs(*poles, f)[1]) ** 2
    if low_pass.kind == "boxcar" or low_pass.averaged:
        gain *= (np.sinc(f / rate) / np.sinc(f / rate / low_pass.oversampling)) ** 2
    if low_pass.kind == "fir":
        q = low_pass.oversampling
        impulses = np.eye(40 * q)[20 * q : 21 * q][::-1]
        response = signal.decimate(impulses, q, ftype="fir").T.ravel()
        gain *= np.abs(signal.freqz(response, worN=f, fs=q * rate)[1]) ** 2
    return gain


def closed_form(case, frequency):
    """The one-sided spectrum of the recorded deflection, nm²/Hz."""
    k, gamma, rate = case.spring_constant, KT / case.diffusion, case.sample_rate
    mass, band = (case.quality * gamma) ** 2 / k, rate / 2
    band *= case.low_pass.oversampling if case.low_pass else 1
    total = np.zeros(frequency.size)
    for alias in range(-60, 61):
        f = np.abs(frequency + alias * rate)
        friction = gamma + (case.molecule_friction if case.stiffness else 0)
        for share, time in case.memory:
            friction += share * gamma * (1 / (1 + 2j * np.pi * f * time) - 1)
        density = oscillator(f, k + case.stiffness, mass, friction)
        density += (f < band) * case.noise_sd**2 / band * (1 + case.flicker_corner / f)
        for line in case.vibrations:
            half, offsets = line.width / 2, np.array([f - line.frequency, f + line.frequency])
            density += line.amplitude**2 * np.sum(half / np.pi / (offsets**2 + half**2), axis=0)
        if mode := case.second_mode:
            omega = mode.frequency_ratio * (np.sqrt(k / mass) if mass else k / gamma)
            stiff = k / mode.share
            density += oscillator(f, stiff, stiff / omega**2, stiff / omega / mode.quality)
        total += density * power_gain(case, f)
    return total


def assert_spectrum(case, deflection, edges=(2, 8, 32, 64, 128, 192, 256, 384, 512)):
    """Each band must lie within four standard errors, and half a percent, of the closed form."""
    frequency, found = signal.welch(deflection, case.sample_rate, nperseg=1024)
    for low, high in pairwise(edges):
        ratio = np.mean(found[low:high] / closed_form(case, frequency[low:high]))
        error = np.sqrt(1.1 * 1024 / (deflection.size * (high - low)))
        assert ratio == pytest.approx(1, abs=4 * error + 0.005), (low, high)


BOXCAR, FIR = LowPass(kind="boxcar", oversampling=8), LowPass(kind="fir", oversampling=4)


SPECTRA = {
    "thermal recording": FREE,
    "mass": replace(FREE, quality=0.65, diffusion=1400, sample_rate=8929),
    "ringing, tethered": replace(STILL, quality=3, diffusion=2000),
    "little mass": replace(FREE, quality=0.15),
    "molecule's friction": replace(STILL, molecule_friction=0.004),
    "molecule's friction and mass": replace(STILL, molecule_friction=0.004, quality=1),
    "no molecule, so none of its friction": replace(FREE, molecule_friction=0.004),
    "memory": replace(MD, memory=MEMORY),
    "memory and mass": replace(MD, memory=MEMORY, quality=0.4),
    "memory alone": replace(MD, memory=((1.0, 1e-13),), quality=0.4),
    "1/f": replace(FROZEN, noise_sd=0.2, flicker_corner=2000),
    "1/f, averaged": replace(FROZEN, noise_sd=0.2, flicker_corner=2000, low_pass=BOXCAR),
    "line": replace(FREE, vibrations=(Vibration(2610, 0.3, 200),)),
    "aliased line": replace(FREE, vibrations=(Vibration(17_000, 0.3, 400),), low_pass=BOXCAR),
    "second mode": replace(FREE, second_mode=SecondMode()),
    "second mode and mass": replace(FREE, second_mode=SecondMode(quality=4), quality=1.5),
    "critical second mode": replace(FREE, second_mode=SecondMode(quality=0.5, share=0.5)),
    "fir": replace(FREE, low_pass=FIR, noise_sd=0.3),
    "smoothing": replace(FREE, smoothing=4, noise_sd=0.3),
    "averaged bessel": replace(FREE, low_pass=LowPass(cutoff=6000, averaged=True), noise_sd=0.5),
}


@pytest.mark.parametrize("name", SPECTRA)
def test_spectrum_is_the_closed_form(name):
    case = SPECTRA[name]
    trace = case.simulate(10)
    # Leakage fills the zeros that smoothing leaves in the spectrum.
    edges = {"edges": (2, 32, 128, 224)} if case.smoothing > 1 else {}
    assert_spectrum(case, trace.stage - trace.extension, **edges)


def test_a_vibration_without_width_is_a_steady_sine():
    trace = replace(FROZEN, vibrations=(Vibration(50, 0.3),), samples=20_000).simulate(13)
    amplitudes = np.abs(np.fft.rfft(trace.extension - 28)) * np.sqrt(2) / 20_000
    assert amplitudes[50] == pytest.approx(0.3, rel=1e-3)
    assert np.delete(amplitudes, 50).max() < 1e-3


@pytest.mark.parametrize("smoothing", [1, 4, 5])
@pytest.mark.parametrize(
    ("low_pass", "periods"),
    [
        (None, 0),
        (LowPass(kind="boxcar"), 0),
        (LowPass(kind="boxcar", oversampling=5), 0),
        (FIR, 0),
        # The textbook group delays, in periods of the cutoff.
        (LowPass(kind="bessel"), 2.1139 / (2 * np.pi)),
        (LowPass(kind="bessel", averaged=True), 2.1139 / (2 * np.pi)),
        (LowPass(kind="butterworth"), 2.6131 / (2 * np.pi)),
        (LowPass(kind="rc"), 1 / (2 * np.pi)),
    ],
)
def test_only_electronics_make_the_force_lag(low_pass, periods, smoothing):
    # In contact the force is a ramp.
    pressed = Sawtooth(attached=False, free_travel=1, noise_sd=0, zeroed=False)
    ramp = replace(pressed, low_pass=low_pass, smoothing=smoothing).simulate()
    lag = (ramp.stage - ramp.force / 50)[20:150] / 1000
    assert lag == pytest.approx(periods / 4000, abs=1e-7)
    assert not low_pass or low_pass.delay(20_000) == pytest.approx(periods / 4000, abs=1e-7)


@pytest.mark.parametrize("low_pass", [None, BOXCAR, FIR, LowPass(), LowPass(averaged=True)])
def test_noise_gain_is_what_the_recording_shows(low_pass):
    case = replace(FROZEN, noise_sd=0.3, samples=50_000, low_pass=low_pass, smoothing=3)
    assert case.simulate(14).extension.std() == pytest.approx(0.3 * case.noise_gain, rel=0.025)
