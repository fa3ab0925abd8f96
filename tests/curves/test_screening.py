import json
import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spa_core as spa
from benchmarks.validation.screening import DAYS, mixed_day, sorting
from spa_core.curves.screening import EXPERIMENTS, Peak
from spa_core.synthetic import CASES, MixedDay, Sawtooth
from spa_core.synthetic.molecule import Molecule


@cache
def read_day(folder):
    return {curve.name[-3:]: spa.find_teeth(curve) for curve in spa.read(folder)}


@pytest.fixture
def day(shared_data):
    return read_day(shared_data / "public" / "picoforce_day")


def sawtooth(*forces, increment=28.0, persistence=0.4, speed=1000.0):
    peaks = [
        Peak(index, 30 + 25.0 * index, force, increment, persistence, 0.02)
        for index, force in enumerate(forces)
    ]
    return spa.CurveFeatures(peaks=(*peaks[:-1], peaks[-1]._replace(increment=0.0)), speed=speed)


CLEAN = sawtooth(200, 190, 210, 205, 400)


def test_a_real_day_with_no_setting(day):
    screening = spa.screen(day.values())
    verdicts = dict(zip(day, screening.verdicts, strict=True))
    assert screening.rules.experiment == "polyprotein"
    assert screening.rules.increment == pytest.approx(28.4, abs=1.5)
    accepted = {name for name, verdict in verdicts.items() if verdict.accepted}
    assert {"161", "199"} <= accepted <= {"161", "199", "104", "120", "126"}
    assert verdicts["124"].double
    assert "two molecules" in verdicts["124"].message
    teeth = [day[name][index] for name in accepted for index in verdicts[name].teeth[:-1]]
    assert 170 < np.median([tooth.rupture_force for tooth in teeth]) < 230


def test_any_half_of_the_day_with_a_clean_curve_gives_the_same_verdicts(day):
    features = {name: spa.curve_features(teeth) for name, teeth in day.items()}
    for seed in range(20):
        names = sorted({"199", *random.Random(seed).sample(sorted(day), 26)})
        accepted = {names[i] for i in spa.screen([features[name] for name in names]).accepted}
        assert accepted - {"104", "120", "126"} == {"161", "199"} & set(names)


def test_a_lone_increment_is_not_called_each_unfolding(day):
    status = spa.curve_status(day["150"])
    assert status.label == "irregular"
    assert "only one increment" in status.message
    two_peaks = spa.find_teeth(Sawtooth(domains=1).simulate(0).trace)
    assert "the one unfolding adds 28." in spa.curve_status(two_peaks).message


def test_a_weak_single_rupture_gives_its_force(shared_data):
    [teeth] = read_day(shared_data / "public" / "single_ruptures").values()
    assert [tooth.kind for tooth in teeth] == ["adhesion", "detachment"]
    assert teeth[1].rupture_force == pytest.approx(47, abs=8)
    assert teeth[1].trace.extension[-1] == pytest.approx(45, abs=3)
    assert spa.curve_status(teeth).message.startswith("A single rupture at 4")
    screening = spa.screen([teeth])
    assert (screening.rules.experiment, screening.accepted) == ("single", [0])


@pytest.mark.parametrize(
    ("name", "experiment"), [("Polyprotein", "polyprotein"), ("Single ruptures", "single")]
)
def test_precision_and_recall_on_a_simulated_day(name, experiment):
    found = sorting(*mixed_day(DAYS[name], range(500)))
    assert found.rules.experiment == experiment
    assert min(found.precision, found.recall) >= 0.95


def test_two_simulated_chains_pull_with_the_sum_of_their_forces():
    one, other = (Molecule(chain_force=10, contour_length=length) for length in (50, 70))
    both = one._replace(partner_length=70)
    assert both.tabulate([20, 45]) == pytest.approx(
        one.tabulate([20, 45]) + other.tabulate([20, 45])
    )
    assert MixedDay(shares=(0, 0, 0, 1)).simulate(0)[1].rupture_forces.size == 0


@pytest.mark.parametrize(
    ("curve", "rules", "reason"),
    [
        (spa.CurveFeatures(), {}, "no molecule"),
        (CLEAN, {"surface_zone": 200}, "surface only"),
        (CLEAN, {"fewest_peaks": 6}, "too few peaks"),
        (CLEAN, {"most_peaks": 4}, "too many peaks"),
        (CLEAN, {"detachment_force": 450}, "weak detachment"),
        (sawtooth(200, 200, 200, 400, increment=20), {}, "other increments"),
        (sawtooth(80, 90, 80, 400), {}, "weak peaks"),
        (sawtooth(400, 390, 410, 600, persistence=0.2), {}, "strong double"),
        (sawtooth(250, 250, 250, 250, 400, increment=14), {}, "staggered double"),
        (sawtooth(200, 200, 200, 400, persistence=0.05), {}, "several strands"),
        (sawtooth(90, 90), {"experiment": "single", "surface_zone": 10}, "second tether"),
    ],
)
def test_each_rule_gives_its_reason(curve, rules, reason):
    screening = spa.screen([curve, *[CLEAN] * 3], spa.ScreeningRules(**rules))
    verdict = screening.verdicts[0]
    assert reason in [each.kind for each in verdict.reasons]
    assert verdict.message.endswith(".")
    assert not verdict.accepted


def test_a_high_force_is_no_double_at_a_high_speed_or_on_a_single_chain():
    fast = sawtooth(320, 330, 310, 500, persistence=0.28, speed=100_000.0)
    curves = [fast, sawtooth(320, 330, 310, 500), replace(fast, speed=1000.0), *[CLEAN] * 5]
    assert [verdict.double for verdict in spa.screen(curves).verdicts[:3]] == [False, False, True]


def test_a_whole_pull_is_not_screened():
    assert spa.screen([spa.find_teeth(CASES["A"].simulate(0)), CLEAN]).accepted == [0, 1]


def test_decisions_overrule_the_rules_and_are_counted():
    curves = [CLEAN, CLEAN, CLEAN, sawtooth(80, 90, 80, 400), spa.CurveFeatures()]
    screening = spa.screen(curves).decided({0: False, 1: True, 3: True, 4: True})
    assert screening.accepted == [1, 2, 3]
    changes = {step.name: step.change for step in screening.counts if step.change}
    assert changes == {"caught": -1, "force": -1, "rejected by hand": -1, "accepted by hand": 1}
    with pytest.raises(spa.InputError, match="no curve 5"):
        screening.decided({5: True})


@pytest.mark.parametrize(
    "rules",
    [
        {"experiment": "ligand"},
        {"increment": -1},
        {"increment": float("nan")},
        {"fewest_peaks": 2.5},
        {"surface_zone": "20"},
        {"fewest_peaks": 5, "most_peaks": 4},
    ],
)
def test_impossible_rules_are_refused(rules):
    with pytest.raises(spa.InputError):
        spa.ScreeningRules(**rules)


sizes = st.floats(0.1, 1000)
peaks = st.builds(
    Peak, st.integers(0, 9), sizes, sizes, st.floats(-50, 200), st.floats(0, 5), st.floats(0, 0.2)
)
curves = st.builds(
    spa.CurveFeatures,
    peaks=st.lists(peaks, max_size=6).map(tuple),
    adhesion_reach=st.floats(0, 30),
    speed=st.floats(0, 1e5),
    detaches=st.booleans(),
)


@given(st.lists(curves, max_size=12), st.sampled_from([None, *EXPERIMENTS]))
def test_stored_features_screened_in_parts_give_the_same_verdicts(day, experiment):
    whole = spa.screen(day, spa.ScreeningRules(experiment=experiment))
    stored = json.loads(json.dumps([curve.to_dict() for curve in day], allow_nan=False))
    parts = [spa.screen([spa.CurveFeatures.from_dict(each)], whole.rules) for each in stored]
    assert tuple(part.verdicts[0] for part in parts) == whole.verdicts
    assert whole.counts[-1].left == len(whole.accepted)
    assert all((v.score >= 0.5) == v.accepted and 0 <= v.score <= 1 for v in whole.verdicts)
