"""Mappings that take their channels from different groups of a file."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spa_core as spa
from tests.readers.samples import upload, written

h5py = pytest.importorskip("h5py")
pytestmark = pytest.mark.usefixtures("unzeroed")

RATE, EPOCH = 1000.0, 1_700_000_000 * 10**9
TIME = np.arange(4000) / RATE
FORCE = 2 * TIME + np.random.default_rng(0).normal(0, 1, TIME.size)
MAPPING = {
    "stage": {"column": "Trap position/1X", "unit": "µm", "sign": 1},
    "force": {"column": "Detector/Force 1x", "unit": "pN", "sign": 1},
}


def position(time):
    return 1 + 0.1 * time


def grouped(every=1, delay=0, *, rates=True, starts=True):
    def save(stream):
        with h5py.File(stream, "w") as root:
            for path, values, rate, start in (
                ("Detector/Force 1x", FORCE, RATE, 0),
                ("Detector/Force 2x", -FORCE, RATE, 0),
                ("Trap position/1X", position(TIME[delay::every]), RATE / every, TIME[delay]),
            ):
                attributes = root.create_dataset(path, data=values).attrs
                if rates:
                    attributes["Sample rate (Hz)"] = rate
                if starts:
                    attributes["Start time (ns)"] = EPOCH + round(start * 1e9)
            series = np.zeros(200, [("Timestamp", "i8"), ("Value", "f8")])
            series["Timestamp"] = EPOCH + 20_000_000 * np.arange(200)
            series["Value"] = position(TIME[::20]) - FORCE[::20] / 300
            root.create_dataset("Distance/Distance 1", data=series).attrs["Kind"] = "TimeSeries"

    return upload(written(save))


def test_the_question_offers_every_channel():
    with pytest.raises(spa.MappingNeeded) as question:
        spa.read(grouped())
    preview = question.value.preview
    assert {"Trap position/1X", "Detector/Force 1x"} <= set(preview.names)
    assert_allclose(preview.values[[0, -1], preview.names.index("Trap position/1X")], [1, 1.3999])


@pytest.mark.parametrize(("every", "delay"), [(1, 0), (10, 0), (1, 500), (7, 333)])
def test_the_force_keeps_its_own_samples_and_the_stage_is_brought_to_them(every, delay):
    (trace,) = spa.read(grouped(every, delay), spring_constant=0.3, columns=MAPPING)
    first = int(np.argmin(np.abs(FORCE - trace.force[0])))
    rows = slice(first, first + len(trace))
    assert abs(first - delay) <= 1
    assert len(trace) >= TIME.size - delay - every - 1
    assert_allclose(trace.force, FORCE[rows], atol=1e-9)
    assert_allclose(trace.stage, 1e3 * position(TIME[rows]), atol=1e-3)
    assert trace.sample_rate == pytest.approx(RATE)


def test_a_slow_extension_is_not_interpolated():
    extension = {"column": "Distance/Distance 1/Value", "unit": "µm", "sign": 1}
    mapping = {"extension": extension, "force": MAPPING["force"]}
    (trace,) = spa.read(grouped(), spring_constant=0.3, columns=mapping)
    assert trace.sample_rate == pytest.approx(50)
    assert_allclose(trace.stage, 1e3 * position(TIME[::20]))


@pytest.mark.parametrize(
    ("options", "cause"), [({"rates": False}, "sampling rate"), ({"starts": False}, "when they")]
)
def test_timing_that_the_file_does_not_state_is_not_guessed(options, cause):
    with pytest.raises(spa.MappingNeeded, match=cause):
        spa.read(grouped(10, 500, **options), spring_constant=0.3, columns=MAPPING)
