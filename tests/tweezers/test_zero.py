"""The zero of force: taken from a broken tether, and never wrong where the data show it."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import spa_core as spa
from app.analysis.library import make_curve
from spa_core.synthetic import Hairpin, Tweezers
from tests.tweezers.hairpins import bluelake_file

PLAIN = Tweezers(cycles=4, sample_rate=500, speed=300, pause=0.3, hairpin=Hairpin(hopping_rate=6))


@cache
def traces(**changes):
    return replace(PLAIN, **changes).simulate().sweeps()


@cache
def true_length():
    return spa.fit_folding(traces()).length.value


def break_time(sweep, share):
    """When that sweep has gone this share of its way; beyond 1, in the pause after it."""
    travel = PLAIN.separation(1, PLAIN.forces[1]) - PLAIN.separation(0, PLAIN.forces[0])
    ramp = float(travel) / PLAIN.speed
    return sweep * (ramp + PLAIN.pause) + (share * ramp if share <= 1 else ramp + PLAIN.pause / 2)


@pytest.mark.parametrize("offset", [-5, 2])
@pytest.mark.parametrize(("sweep", "share"), [(6, 0.3), (6, 0.97), (6, 2), (5, 2), (7, 0.5)])
def test_a_break_anywhere_tells_any_zero(sweep, share, offset):
    found = spa.fit_folding(traces(breaks_at=break_time(sweep, share), force_offset=offset))
    assert found.force_zero == pytest.approx(offset, abs=0.1)
    assert found.length.value == pytest.approx(true_length(), rel=0.03)


@pytest.mark.parametrize("sweep", [5, 6])
def test_a_file_keeps_the_sweep_that_tells_the_zero(sweep):
    changes = {"breaks_at": break_time(sweep, 2), "force_offset": 2}
    found = spa.fit_folding(spa.read(bluelake_file(replace(PLAIN, **changes))))
    assert found.force_zero == pytest.approx(2, abs=0.1)
    assert found.length.value == pytest.approx(true_length(), rel=0.03)


def test_the_dashboard_keeps_the_sweep_that_tells_the_zero():
    *_, last = traces(breaks_at=break_time(6, 2), force_offset=2)
    assert make_curve("", last).free_sweep.free_force == pytest.approx(2, abs=0.1)


def test_a_tether_after_a_break_in_a_pause_is_another_molecule():
    sweeps = [spa.find_rips(t) for t in traces(breaks_at=break_time(5, 2), force_offset=2)]
    assert spa.group_sweeps(sweeps + sweeps[:4]) == [list(range(8)), list(range(8, 12))]


def test_a_negative_tension_gives_no_numbers():
    found = spa.fit_folding(traces(force_offset=-PLAIN.forces[0] - 2))
    assert found.doubts[0].kind == "negative tension"
    assert found.energy is found.balance is None
    assert np.isnan(found.length.value)
    assert spa.fit_folding(traces(forces=(0.05, 22))).energy


def test_a_zero_that_only_one_of_the_files_tells_is_not_ignored():
    sweeps = [spa.find_rips(t) for t in traces(breaks_at=break_time(6, 0.3), force_offset=2)]
    found = spa.fit_folding(replace(s, file=f"{n // 2}.txt") for n, s in enumerate(sweeps))
    assert (found.doubts[0].kind, found.energy) == ("zero of one file", None)
