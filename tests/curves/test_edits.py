import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spa_core as spa
from spa_core import CurveEdits
from spa_core.curves import removed_zero
from spa_core.synthetic import Experiment, Jump


@pytest.fixture(scope="module")
def teeth(curve):
    return spa.find_teeth(curve)


def test_zero_and_contact_move(titin, curve):
    moved = CurveEdits(force_offset=10, tilt=0.05, contact=2).apply(curve)
    assert moved.stage == pytest.approx(curve.stage - 2)
    assert moved.force == pytest.approx(curve.force - 10 - 0.05 * moved.stage)
    assert moved.force + removed_zero(moved) == pytest.approx(titin.force)


def test_removing_a_tooth_leaves_its_neighbours_increment(curve, teeth):
    left = spa.find_teeth(curve, edits=CurveEdits().remove_tooth(teeth[3].time_range))
    assert [t.start for t in left] == [t.start for t in teeth[:3] + teeth[4:]]
    assert left[2].contour_increment == teeth[2].contour_increment


@pytest.mark.parametrize(("start", "stop"), [(40, -60), (10, -400), (400, -1), (-5, -1)])
def test_a_trimmed_tooth_keeps_its_rupture(curve, teeth, start, stop):
    old = teeth[3]
    ends = curve.time[old.start + start], curve.time[old.stop + stop]
    edited = spa.find_teeth(curve, edits=CurveEdits().trim_tooth(old.time_range, *ends))
    assert len(edited) == len(teeth)
    new = edited[3]
    assert (new.time_range, new.kind, new.edited) == (ends, "unfolding", True)
    assert (new.peak_force, new.rupture_time) == (old.peak_force, old.rupture_time)


def test_trimming_never_takes_a_tooth_past_its_rupture(curve, teeth):
    old = teeth[3]
    ends = curve.time[old.start + 40], curve.time[old.stop + 200]
    edited = spa.find_teeth(curve, edits=CurveEdits().trim_tooth(old.time_range, *ends))
    expected = [(t.start + 40 * (t is old), t.stop) for t in teeth]
    assert [(t.start, t.stop) for t in edited] == expected
    with pytest.raises(spa.InputError, match="after the tooth"):
        CurveEdits().trim_tooth(old.time_range, *teeth[4].time_range)


def test_a_removed_tooth_can_be_added_again(curve, teeth):
    ends = teeth[2].time_range
    again = spa.find_teeth(curve, edits=CurveEdits().remove_tooth(ends).add_tooth(*ends))
    assert [(t.start, t.stop, t.kind) for t in again] == [(t.start, t.stop, t.kind) for t in teeth]
    assert again[2].contour_increment == teeth[2].contour_increment


def test_a_range_over_two_teeth_gives_no_increment(curve, teeth):
    edits = CurveEdits().add_tooth(teeth[2].time_range[0], teeth[3].time_range[1])
    joined = spa.find_teeth(curve, edits=edits)
    assert len(joined) == len(teeth) - 1
    assert np.isnan([joined[1].contour_increment, joined[2].contour_increment]).all()


def test_adding_a_tooth_at_a_small_fall_measures_it():
    experiment = Experiment(jump=Jump(force=110, length=3), samples=12_000)
    trace = experiment.simulate(0)
    edits = CurveEdits().add_tooth(0, experiment.jump_time - 0.001)
    first, second = spa.find_teeth(trace, edits=edits)
    assert (first.kind, second.kind) == ("unfolding", "unbroken")
    assert first.rupture_force == pytest.approx(110, abs=6)
    assert first.contour_increment == pytest.approx(3, abs=0.3)


def test_removing_one_piece_of_a_split_tooth_leaves_the_other(curve, teeth):
    piece = curve.time[teeth[3].start], curve.time[teeth[3].start + 200]
    left = spa.find_teeth(curve, edits=CurveEdits().add_tooth(*piece).remove_tooth(piece))
    assert (left[3].start, left[3].stop) == (teeth[3].start + 201, teeth[3].stop)


def test_edits_survive_json_and_refuse_nonsense():
    edits = CurveEdits(tilt=0.1).add_tooth(np.float64(0.2), 0.1).remove_tooth((0.3, 0.4))
    assert CurveEdits.from_dict(json.loads(json.dumps(edits.to_dict()))) == edits
    for saved in ({"contact": float("nan")}, {"added": [[1]]}, {"tilt": "steep"}):
        with pytest.raises(spa.InputError):
            CurveEdits.from_dict(saved)


TIMES = st.integers(-10, 400).map(lambda milliseconds: milliseconds / 1000)


@given(st.lists(st.tuples(st.booleans(), TIMES, TIMES), max_size=6))
def test_edited_teeth_never_overlap_or_share_a_rupture(curve, steps):
    edits = CurveEdits()
    for add, *ends in steps:
        edits = edits.add_tooth(*ends) if add else edits.remove_tooth(tuple(ends))
    edited = spa.find_teeth(curve, edits=edits)
    ends = [end for tooth in edited for end in (tooth.start, tooth.stop)]
    assert ends == sorted(ends)
    times = [tooth.rupture_time for tooth in edited if np.isfinite(tooth.rupture_time)]
    assert len(set(times)) == len(times)
