import numpy as np
import pytest

import spa_core as spa
from spa_core.recording.candidates import CUTOFF, FILTER
from spa_core.recording.choice import _is_emptied
from spa_core.recording.evidence import Evidence


def fitted(curves, instrument):
    teeth = (t for curve in curves for t in spa.find_teeth(spa.use_instrument(curve, instrument)))
    return [spa.fit(t.trace) for t in teeth if t.kind != "adhesion" and len(t.trace) >= 60]


def test_a_picoforce_day(shared_data):
    curves = spa.read(shared_data / "public/picoforce_day")
    instrument = spa.measure_instrument(curves)
    assert not instrument.others
    assert 1200 < instrument.diffusion < 1600
    approach, retract = (instrument.only(way).diffusion for way in ("approach", "retract"))
    assert approach == pytest.approx(retract, rel=0.1)
    # A uniform load on a beam gives about 1.6 times its first mode's damping.
    assert instrument.gap_friction / instrument.friction == pytest.approx(1.6, abs=0.2)
    models = fitted(curves, instrument)
    assert np.mean([model.resolution.resolved for model in models]) >= 0.9
    clean = [model for model in models if model.trace.name.endswith(("161", "199"))]
    assert spa.Population(clean).noise_budget().kind == "value"


def test_one_instrument_describes_ten_sampling_rates(shared_data):
    curves = spa.read(shared_data / "public/multimode_day")
    instrument = spa.measure_instrument(curves)
    assert (len(instrument.spectra), instrument.others, instrument.calibration) == (10, (), "ok")
    assert 240 < instrument.diffusion < 370
    slow = [spa.use_instrument(c, instrument) for c in curves if c.sample_rate < 1200]
    for curve in slow:
        assert curve.baseline.drag == pytest.approx(instrument.friction * curve.speed, rel=0.01)
    models = fitted(slow, instrument)
    assert models
    assert not any(model.resolution.resolved for model in models)


def test_faint_vibrations_do_not_make_the_limits_jump(shared_data):
    def limits(temperature):
        curves = spa.read(shared_data / "public/multimode_day", temperature=temperature)
        instrument = spa.measure_instrument(curves)
        fast = [spa.use_instrument(c, instrument) for c in curves if c.sample_rate > 5000]
        return np.array([model.mean_diffusion() for model in fitted(fast, instrument)])

    first, second = limits(298.0), limits(298.003)
    known = np.isfinite(first[:, 0])
    assert np.mean(np.abs(first[known] / second[known] - 1).max(axis=1) < 0.03) > 0.75


def test_a_trapped_bead_agrees_with_pylake(shared_data):
    volts = np.load(shared_data / "public/thermal/pylake_reference_spectrum.npz")["arr_0"]
    nm_per_volt = 7253.7
    bead = spa.Trace(
        time=np.arange(volts.size) / 78_125,
        stage=np.zeros(volts.size),
        extension=volts * nm_per_volt,
        spring_constant=0.17149,
        temperature=293.15,
    )
    instrument = spa.measure_instrument(bead)
    assert instrument.corner == pytest.approx(657, abs=32)
    # Within pylake's 95% limits, which are twice its standard error.
    assert instrument.diffusion / nm_per_volt**2 == pytest.approx(0.0018513, abs=2 * 0.0000643)
    diode = instrument.choice.best.parameters
    assert 78_125 * np.exp(diode[CUTOFF]) / diode[FILTER] ** 0.5 == pytest.approx(7900, rel=0.1)
    # Its converter empties the top of the band, which no model is then sought for.
    assert _is_emptied(Evidence.of(instrument.tables))
    assert not _is_emptied(instrument.choice.evidence)


@pytest.mark.parametrize("folder", ["forward", "forward_high_friction"])
def test_real_md_passes_and_its_work_does_not_depend_on_the_stride(shared_data, folder):
    traces = spa.read(shared_data / "md/gromacs" / folder)
    spreads = []
    for stride in (1, 2, 4):
        models = [spa.fit(trace, stride=stride) for trace in traces]
        work = [spa.simulate_work(model, paths=400).values[:, -1].std() for model in models]
        spreads.append(np.mean(work) / traces[0].thermal_energy)
        if stride == 1:
            assert np.mean([spa.q_test(model).rejected().mean() for model in models]) <= 0.1
    assert max(spreads) < 1.2 * min(spreads)
    observed = np.std([trace.work[-1] for trace in traces], ddof=1) / traces[0].thermal_energy
    assert spreads[0] == pytest.approx(observed, rel=0.2)


def test_a_drag_that_would_reverse_the_force_is_not_subtracted(shared_data):
    model = spa.fit(spa.read(shared_data / "public/smd/ubq_ww_pcv.log")[0])
    assert model.drag_share == 0
    assert model.force(model.smoothed_extension) == pytest.approx(model.smoothed_force, abs=60)
    assert "drag is not subtracted" in spa.assess(model).verdict


def test_the_bound_of_a_thinned_simulation_agrees_with_the_whole_ones_limits(shared_data):
    bounds = []
    for trace in spa.read(shared_data / "md/gromacs/forward")[:6]:
        highest = spa.fit(trace).mean_diffusion()[2]
        thinned = (spa.fit(trace, stride=stride).mean_diffusion() for stride in (6, 8, 14))
        bounds += [low / highest for value, low, _ in thinned if np.isnan(value)]
    assert len(bounds) >= 6
    assert max(bounds) < 1
