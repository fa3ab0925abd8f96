import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

import spa_core as spa
from benchmarks.peers import celerite_fit
from benchmarks.validation.measures import BEYOND_THE_PAPER
from spa_core.display import number
from spa_core.fitting.model import engine_parts, refit
from spa_core.synthetic import CASES, LowPass, Sawtooth

X = np.linspace(30, 47, 18)


@pytest.fixture(scope="module")
def trace():
    return CASES["A"].simulate(0)


def test_windows_agree_with_celerite2():
    pytest.importorskip("celerite2")
    trace = replace(CASES["A"], stiffness=10.0).simulate(0)  # the peer's windows are straight
    model = spa.fit(trace, windows=5)
    extension, diffusion, noise_sd = celerite_fit(trace, model.edges).T
    windows = model.windows
    assert windows.extension.to_numpy() == pytest.approx(extension)
    assert (np.abs(windows.diffusion - diffusion) < windows.diffusion_error / 2).all()
    assert windows.noise_sd.to_numpy() == pytest.approx(noise_sd, abs=0.01)


@pytest.mark.parametrize(
    ("scheme", "share"), [("none", 2.4), ("tsrv", 0.55), ("modified-tsrv", 0.58), ("joint", 1.0)]
)
def test_each_scheme_is_obeyed_and_has_its_known_bias(trace, scheme, share):
    model = spa.fit(trace, noise=scheme)
    assert model.noise == scheme
    assert (model.diffusion(X) / CASES["A"].diffusion_at(X)).mean() == pytest.approx(
        share, rel=0.15
    )
    assert model.force(X) == pytest.approx(spa.fit(trace).force(X))


@pytest.mark.parametrize("windows", [1, 2, 5, 40, 200])
def test_any_number_of_windows_gives_the_right_curves(trace, windows):
    model = spa.fit(trace, windows=windows)
    assert len(model.windows) == windows
    assert np.sqrt(((model.force(X) - CASES["A"].force(X)) ** 2).mean()) < 2
    assert (model.diffusion(X) / CASES["A"].diffusion_at(X)).mean() == pytest.approx(1, abs=0.15)


def test_the_gradient_is_the_forces_derivative_within_and_beyond_the_data(trace):
    model, x = spa.fit(trace), np.linspace(25, 52, 100)
    slope = (model.force(x + 1e-5) - model.force(x - 1e-5)) / 2e-5
    assert model.gradient(x) == pytest.approx(slope, abs=1e-4)
    assert (model.diffusion(x) > 0).all()
    low, high = model.band("force", [40.0, 25.0, 20.0])
    assert (np.diff(high - low) > 0).all()


def test_results_are_the_same_in_simulation_scales(trace):
    length, time = 0.1, 1e-9
    scaled = spa.Trace(
        time=trace.time * time,
        stage=trace.stage * length,
        extension=trace.extension * length,
        spring_constant=trace.spring_constant / length**2,
    )
    model, other = spa.fit(trace), spa.fit(scaled)
    assert (scaled.kind, scaled.spring_constant) == ("smd", pytest.approx(5000))
    assert other.force(X * length) * length == pytest.approx(model.force(X), rel=1e-6)
    assert other.diffusion(X * length) * time / length**2 == pytest.approx(model.diffusion(X), 1e-6)
    assert spa.q_test(other).statistic == pytest.approx(spa.q_test(model).statistic, abs=1e-5)
    assert spa.simulate_work(other, 50).values == pytest.approx(spa.simulate_work(model, 50).values)


def test_numbers_do_not_depend_on_the_number_of_threads():
    script = (
        "import hashlib, spa_core as spa; from spa_core.synthetic import CASES;"
        "m = spa.fit(CASES['A'].simulate(1), windows=70);"
        "parts = m.windows.to_numpy(float), spa.q_test(m).p_value, spa.simulate_work(m).values;"
        "print(hashlib.sha256(b''.join(p.tobytes() for p in parts)).hexdigest())"
    )

    def digest(threads):
        names = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS")
        environment = os.environ | dict.fromkeys(names, threads)
        return subprocess.check_output([sys.executable, "-c", script], env=environment)

    assert digest("1") == digest("4")


def test_a_reverse_pull_gives_the_same_force():
    case = replace(CASES["A"], start=49.0, speed=-50.0, diffusion=320.0)
    model = spa.fit(case.simulate(0))
    assert np.abs(model.force(X) - case.force(X)).max() < 4


def test_a_hold_at_either_end_is_left_out(trace):
    held = spa.Trace(
        time=np.arange(11_000) * trace.time_step,
        stage=np.pad(trace.stage, 500, "edge"),
        extension=np.pad(trace.extension, 500, "edge"),
        spring_constant=50.0,
    )
    assert spa.fit(held).force(X) == pytest.approx(spa.fit(trace).force(X))


def test_stage_sensor_noise_is_not_taken_for_instrument_noise(trace):
    jitter = np.random.default_rng(0).normal(0, 0.45, len(trace))
    model = spa.fit(replace(trace, stage=trace.stage + jitter, extension=trace.extension + jitter))
    assert model.noise_sd == pytest.approx(0.15, abs=0.01)


@pytest.mark.parametrize("kind", ["bessel", "butterworth", "rc", "boxcar"])
def test_a_filter_is_seen_and_fitted(kind):
    case = replace(CASES["E"], low_pass=LowPass(kind=kind), samples=40_000, speed=12.5)
    model = spa.fit(case.simulate(0))
    assert (model.diffusion(X) / case.diffusion_at(X)).mean() == pytest.approx(1, abs=0.15)


def test_noise_on_fast_motion_is_not_taken_for_averaging():
    assert all(spa.fit(CASES["C"].simulate(seed)).resolution.resolved for seed in range(140, 160))


def test_windows_carry_the_doubt_about_a_filter():
    model = spa.fit(CASES["E"].simulate(0))
    relative = model.windows.diffusion_error / model.windows.diffusion
    assert (relative > 1.01 * engine_parts(model).local.errors[0]).all()


def test_white_noise_is_obeyed_on_a_filtered_recording():
    model = spa.fit(CASES["E"].simulate(0), noise="joint")
    assert model.noise == "joint"
    assert (model.diffusion(X) / CASES["E"].diffusion_at(X)).mean() == pytest.approx(0.4, abs=0.08)


@pytest.mark.parametrize("noise", spa.NOISE_SCHEMES)
@pytest.mark.parametrize(
    "change",
    [
        {"sample_rate": 1000.0, "samples": 500},
        {"sample_rate": 500.0, "samples": 250, "low_pass": LowPass(kind="boxcar")},
    ],
    ids=["slow sampling", "averaged"],
)
def test_a_hidden_diffusion_is_a_bound_and_leaves_the_force_alone(change, noise):
    case = replace(CASES["A"], **change)
    model = spa.fit(case.simulate(0), noise=noise)
    low, high = model.band("diffusion", X)
    assert not model.resolution.resolved
    assert model.resolution.sample_rate_needed > case.sample_rate
    assert np.isnan(model.diffusion(X)).all()
    assert not model.windows.resolved.any()
    assert (low < case.diffusion_at(X)).all()
    assert np.isinf(high).all()
    assert np.abs(model.force(X) - case.force(X)).mean() < 3


@pytest.mark.parametrize("points", [5, 15, 51])
def test_the_limits_hold_behind_a_moving_average(points):
    case, held, widths = CASES["A"], [], []
    for trace in map(case.simulate, range(16)):
        force = ndimage.uniform_filter1d(trace.force, points)
        model = spa.fit(replace(trace, extension=trace.stage - force / 50))
        low, high = model.band("diffusion", X) / case.diffusion_at(X)
        held.append((low < 1) & (high > 1))
        widths.append(high / np.maximum(low, 1e-9))
        assert np.abs(model.force(X) - case.force(X)).mean() < 2
    assert np.mean(held) >= 0.88 - np.sqrt(0.88 * 0.12 / len(held))
    # Smoothing over the probe's relaxation time, about 3 samples, many times over leaves a bound.
    assert np.median(widths) == np.inf if points == 51 else np.median(widths) < 4


@pytest.mark.parametrize("frequency", [50.0, 61.3, 7000.0])
def test_a_vibration_is_taken_out_and_reported(trace, frequency):
    hum = 0.3 * np.sin(2 * np.pi * frequency * trace.time + 1)
    model = spa.fit(replace(trace, extension=trace.extension + hum))
    assert model.noise == "joint"
    assert model.diffusion(X) == pytest.approx(spa.fit(trace).diffusion(X), rel=0.03)
    (finding,) = spa.assess(model, alpha=0.01).findings
    assert f"at {number(frequency)} Hz" in finding.message


@pytest.mark.parametrize("level", [-10.0, 0.0, 27.0, 55.0])
def test_a_hand_built_sawtooth_needs_no_particular_zero(level):
    zeroed = Sawtooth(speed=2000, diffusion=300, sample_rate=40_000).simulate(0).trace
    shifted = replace(zeroed, extension=zeroed.extension - level / 50)
    first, second = (spa.fit(spa.find_teeth(curve)[2].trace) for curve in (zeroed, shifted))
    x = np.linspace(*first.extension_range, 20)[3:-3]
    assert second.force(x - level / 50) == pytest.approx(first.force(x), abs=4)


@pytest.mark.parametrize("factor", [0.2, 0.5, 2, 5])
def test_a_wrong_spring_constant_gives_no_diffusion(trace, factor):
    model = spa.fit(replace(trace, spring_constant=50 * factor))
    assert "spring constant" in model.resolution.reason
    assert factor < 0.5 or "calibration looks wrong" in spa.assess(model).verdict
    assert np.abs(model.force(X) / factor - CASES["A"].force(X)).max() < 4


@pytest.mark.parametrize(
    ("part", "settings", "cause"),
    [
        (slice(30), {}, "too few"),
        (slice(100), {}, "too little"),
        (slice(None), {"windows": 0}, "number of windows"),
        (slice(None), {"windows": 2.5}, "number of windows"),
        (slice(1000), {"windows": 51}, "1 to 50"),
        (slice(1000), {"stride": 26}, "1 to 25"),
        (slice(None), {"noise": "pink"}, "no noise scheme"),
    ],
)
def test_refusals_name_the_cause(trace, part, settings, cause):
    with pytest.raises(spa.InputError, match=cause):
        spa.fit(trace[part], **settings)


def test_a_stage_that_turns_round_is_refused(trace):
    with pytest.raises(spa.InputError, match="turns round"):
        spa.fit(replace(trace, stage=np.minimum(trace.stage, 90 - trace.stage)))


@settings(max_examples=80)
@given(
    seed=st.integers(0, 10_000),
    samples=st.integers(40, 1500),
    compliance=st.floats(-0.5, 2),
    scatter=st.sampled_from([0, 1e-6, 0.02, 0.3, 5]),
    walk=st.sampled_from([0, 0.01, 0.5]),
    spike=st.sampled_from([0, 50]),
    noise=st.sampled_from(spa.NOISE_SCHEMES),
)
def test_any_signal_gives_finite_forces_or_a_refusal(
    seed, samples, compliance, scatter, walk, spike, noise
):
    rng, stage = np.random.default_rng(seed), np.linspace(0, 20, samples)
    extension = compliance * stage + scatter * rng.standard_normal(samples)
    extension += walk * rng.standard_normal(samples).cumsum()
    extension[samples // 3] += spike
    trace = spa.Trace(
        time=np.arange(samples) * 1e-4, stage=stage, extension=extension, spring_constant=50
    )
    try:
        model = spa.fit(trace, noise=noise)
    except spa.InputError:
        return
    windows = model.windows
    assert np.isfinite(windows[["force", "force_error", "gradient", "noise_sd"]]).all().all()
    assert (windows.diffusion.notna() == windows.resolved).all()
    assert spa.assess(model).verdict.endswith(".")
    assert np.isfinite(spa.simulate_work(model, paths=20).values).all()


@pytest.mark.parametrize(("windows", "noise"), [(70, "tsrv"), (90, "auto"), (12, "auto")])
def test_a_refit_equals_a_fresh_fit(windows, noise):
    trace = CASES["A"].simulate(0)
    again = refit(spa.fit(trace, 70, "none", stride=2), windows, noise)
    np.testing.assert_equal(again.columns, spa.fit(trace, windows, noise, stride=2).columns)


@pytest.mark.parametrize("name", ["MD with mass", "MD with mass and memory"])
def test_a_simulations_limits_hold_the_long_time_diffusion(name):
    case = BEYOND_THE_PAPER[name]
    _, low, high = np.array([spa.fit(case.simulate(seed)).mean_diffusion() for seed in range(60)]).T
    assert np.mean((low < 2e9) & (high > 2e9)) >= 0.85
    # Limits that always held would have to be wider than this.
    assert np.median(high / low) < 3.5
