"""A trace knows from its reader what made it."""

import numpy as np
import pytest

import spa_core as spa
from tests.readers import samples

TIME = np.arange(400) * 5000.0  # ps
TARGET = 1 + 1e-6 * TIME
POSITION = TARGET - 0.05 + 0.02 * np.random.default_rng(0).normal(size=TIME.size)


def table(name, header, *columns):
    rows = (" ".join(f"{value:.7f}" for value in row) for row in zip(*columns, strict=True))
    return spa.InputFile(name, "\n".join([header, *rows, ""]).encode())


SLOW_TABLE = table("slow.dat", "time_ps stage_nm extension_nm", TIME, TARGET, POSITION)


def test_a_gromacs_run_saved_every_5_ns_is_a_simulation():
    positions = table("pullx.xvg", '@ title "Pull COM"', TIME, POSITION)
    forces = table("pullf.xvg", '@ title "Pull force"', TIME, 1000 * (TARGET - POSITION))
    (trace,) = spa.read([positions, forces])
    assert trace.time_step == pytest.approx(5e-9)
    assert (trace.origin, trace.kind, trace[::2].origin) == ("simulation", "smd", "simulation")
    assert spa.find_teeth(trace)[0].trace.origin == "simulation"


def test_a_table_is_what_the_user_says():
    (trace,) = spa.read(SLOW_TABLE, spring_constant=1660, origin="simulation")
    assert (trace.origin, trace.temperature, trace.source.stated_origin) == (
        "simulation",
        300,
        None,
    )
    assert trace.extension == pytest.approx(POSITION, abs=1e-6)
    curve = samples.upload(samples.clean_text())
    (guessed,), (chosen,) = spa.read(curve), spa.read(curve, origin="tweezers")
    assert (guessed.origin, chosen.origin, chosen.kind) == ("afm", "tweezers", "afm")
    assert guessed.baseline
    assert chosen.baseline is None


def test_an_instruments_format_is_not_overruled():
    (trace,) = spa.read(spa.InputFile("a.jpk-force", samples.jpk()), origin="simulation")
    assert trace.origin == "afm"
    assert any("origin" in note for note in trace.source.notes)


def test_a_trace_made_by_hand_is_guessed_unless_told():
    arrays = {"stage": TARGET, "extension": POSITION, "spring_constant": 1660}
    assert spa.Trace(time=TIME * 1e-12, **arrays).origin == "afm"
    assert spa.Trace(time=TIME * 1e-15, **arrays).origin == "simulation"
    assert spa.Trace(time=TIME * 1e-12, origin="simulation", **arrays).kind == "smd"
    with pytest.raises(spa.InputError, match="Choose from afm, tweezers, simulation"):
        spa.Trace(time=TIME, origin="smd", **arrays)
    with pytest.raises(spa.InputError, match="Choose from"):
        spa.read(SLOW_TABLE, origin="md")
