"""Lumicks Bluelake exports open with no mapping, whichever channels they hold."""

import io

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spa_core as spa
from tests.readers.test_trap_tables import assert_sweeps, rows_of
from tests.readers.tethers import DIFFUSION, cycles, held, thermal_motion

h5py = pytest.importorskip("h5py")
from tests.readers.bluelake import add_calibration, stamp, write_bluelake  # noqa: E402

RUN = cycles(2)


def export(run=RUN, change=None, name="run.h5", **options):
    stream = io.BytesIO()
    signals = {"time": run.time, "trap_position": run.trap, "force": run.force}
    write_bluelake(stream, **signals, stiffness=0.15, **options)
    if change:
        with h5py.File(stream, "r+") as root:
            change(root)
    return spa.InputFile(name, stream.getvalue())


def assert_as_recorded(traces, run=RUN, zero=0.5):
    for trace in traces:
        assert_allclose(trace.force, run.force[rows_of(trace)], atol=1e-9)
        assert_allclose(trace.stage, run.trap[rows_of(trace)], atol=zero)


def without(*paths):
    return lambda root: [root.pop(path) for path in paths]


def with_images(root):
    # Were it loaded, this would pass the limit on the unpacked size.
    root.create_dataset("Photon count/Red", (10**9,), "u4", chunks=(10**6,))
    root.create_dataset("Kymograph/1", data='{"value0": {}}')


@pytest.mark.parametrize("shares", [(1,), (0.3, 0.7)])
def test_a_full_export_gives_the_sweeps_on_one_spring(shares):
    traces = spa.read(export(shares=shares, change=with_images, temperature=301))
    assert_sweeps(traces, RUN)
    assert_as_recorded(traces)
    assert [trace.name for trace in traces] == [f"run #{n}" for n in range(1, 5)]
    assert (traces[0].spring_constant, traces[0].temperature) == pytest.approx((0.15, 301))
    assert (traces[0].source.format, traces[0].source.assumed) == ("Lumicks Bluelake", set())


def test_format_1_has_no_calibration_and_gives_the_force_against_the_trap():
    traces = spa.read(export(version=1))
    assert_sweeps(traces, RUN)
    assert isinstance(traces[0], spa.SpringlessTrace)
    assert_as_recorded(spa.read(export(version=1), spring_constant=0.15))


def test_piezo_tracking_and_a_corrected_force():
    def correct(root):
        for name in ("Force 1x", "Force 2x"):
            root.copy(f"Force HF/{name}", f"Force HF/Corrected {name}")
            root[f"Force HF/{name}"][...] += 2.0

    traces = spa.read(export(channels=("Force HF", "Piezo Distance"), change=correct))
    assert_sweeps(traces, RUN)
    assert_as_recorded(traces, zero=1e-6)


@pytest.mark.parametrize("force", ["Force LF", "Force HF"])
def test_the_camera_alone_gives_forces_but_no_diffusion(force):
    def lose_a_frame(root):
        root["Distance/Distance 1"][30] = (root["Distance/Distance 1"][30][0], 0.0)

    traces = spa.read(export(channels=(force, "Distance"), change=lose_a_frame))
    start = 0.02 * (force == "Force LF")
    assert_sweeps(traces, RUN._replace(ramps=np.subtract(RUN.ramps, start)), slack=0.1)
    middles = traces[1].time + start - 0.01
    assert_allclose(traces[1].stage, np.interp(middles, RUN.time, RUN.trap), atol=4)
    with pytest.raises(spa.InputError, match="no σ², since it has only the camera's rate"):
        spa.fit(traces[0])


def test_one_force_of_two_traps_keeps_the_series_stiffness_and_gives_no_diffusion():
    traces = spa.read(export(change=without("Force HF/Force 1x")))
    assert traces[0].spring_constant == pytest.approx(0.15)
    assert traces[0].force.mean() == pytest.approx(RUN.force[rows_of(traces[0])].mean(), abs=0.1)
    with pytest.raises(spa.InputError, match="export the force of both traps"):
        spa.fit(traces[0])


def test_each_sweep_has_the_calibration_of_its_time():
    def recalibrate(root):
        add_calibration(root, "0", -600, [9, 9], 1000)
        add_calibration(root, "2", 3.1, [0.32, 0.32], 78_125)
        add_calibration(root, "3", 600, [7, 7], 1000)
        reset = {"Kind": "Reset offset to zero", "Stop time (ns)": stamp(-5), "Offset (pN)": 1.0}
        root.create_group("Calibration/4/Force 1x").attrs.update(reset)

    traces = spa.read(export(change=recalibrate))
    assert [trace.spring_constant for trace in traces] == pytest.approx([0.15, 0.15, 0.16, 0.16])
    with pytest.raises(spa.InputError, match="down-sampled from 78,125 Hz"):
        spa.fit(traces[-1])


def test_only_marked_curves_are_read_and_a_mirror_may_run_backwards():
    def turn(root):
        root["Trap position/1X"][...] = 20 - 2 * root["Trap position/1X"][...]

    with pytest.warns(UserWarning, match="moves 0.50 times as far"):
        traces = spa.read(export(curves=[(3.1, 5), (4.5, 6.2)], change=turn))
    assert_sweeps(traces, RUN._replace(ramps=RUN.ramps[2:]))
    assert_as_recorded(traces, zero=1)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (lambda: export(held(clamped=True)), "Force clamps and hopping"),
        (lambda: export(held(clamped=False)), "Force clamps and hopping"),
        (lambda: export(channels=("Force HF",)), "force but no position"),
        (lambda: export(version=3), "newer than"),
    ],
)
def test_refusals(file, cause):
    with pytest.raises(spa.InputError, match=cause):
        spa.read(file())


def test_free_beads_measure_the_instrument():
    time, rng = np.arange(100_000) / 78_125, np.random.default_rng(0)
    force = 0.15 * thermal_motion(np.full(time.size, 0.15), 78_125, rng)
    free = RUN._replace(time=time, trap=np.full(time.size, 5000.0), force=force)
    (recording,) = spa.read(export(free, channels=("Force HF",)))
    assert spa.measure_instrument(recording).diffusion == pytest.approx(DIFFUSION, rel=0.05)


def test_the_calibration_and_its_photodiode_serve_the_fit():
    fine, diode = cycles(1, rate=4 * 78_125, span=(720, 750), pause=0.01), (10_000, 0.4)
    frequency = np.fft.rfftfreq(fine.time.size, fine.time[1])
    gain = np.sqrt(diode[1] ** 2 + (1 - diode[1] ** 2) / (1 + (frequency / diode[0]) ** 2))
    force = np.fft.irfft(np.fft.rfft(fine.force) * gain, fine.time.size // 4) / 4
    rows = slice(0, 4 * force.size, 4)
    run = fine._replace(time=fine.time[rows], trap=fine.trap[rows], force=force)
    file = export(run, diffusion=DIFFUSION, diode=diode, shares=(0.4, 0.6))
    stretch, relax = spa.read(file)
    assert stretch.instrument.diffusion == pytest.approx(DIFFUSION, rel=0.03)
    assert "photodiode" in stretch.instrument.model
    assert len(spa.measure_instrument([stretch, relax]).motions) == 1
    assert spa.fit(relax).mean_diffusion()[0] == pytest.approx(DIFFUSION, rel=0.15)
    assert spa.read(file, spring_constant=0.2)[0].instrument is None


def test_a_mapping_chooses_other_channels():
    columns = {"stage": ("Trap position/1X", "µm"), "force": ("Force HF/Force 2x", "pN")}
    traces = spa.read(export(change=with_images), columns=columns, spring_constant=0.15)
    assert_sweeps(traces, RUN)
    assert traces[0].force.mean() == pytest.approx(RUN.force[rows_of(traces[0])].mean(), abs=0.1)
