"""Every place that judges a fit draws on one verdict, and prints only what the data tell."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spa_core as spa
from spa_core.display import CAUSES, Unit
from spa_core.synthetic import CASES, Jump
from spa_lab.analysis.analysis import Result
from spa_lab.content.check_settings import scheme_verdict
from spa_lab.content.check_windows import map_verdict


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        (spa.Estimate(28.24, 19.0, 42.0), "282 Å (95%: 190 to 420)"),
        (spa.Estimate(-2.824, error=0.13), "−28.2 ± 1.3 Å"),
        (spa.Estimate(math.nan, 4.5), "≥ 45.0 Å"),
        (spa.Estimate(math.nan, -1.0, 2.0), "−10.0 to 20.0 Å"),
        (spa.Estimate(math.nan, 0.0, math.inf), "unresolved"),
        (spa.Estimate.of_noise(0.0, 0.0, 0.0179), "≤ 0.179 Å"),
        (spa.Estimate.of_noise(0.0, 0.0, 0.0), "0 Å"),
        (spa.Estimate.of_noise(0.1, 0.0, math.inf), "unresolved"),
    ],
)
def test_an_estimate_says_what_is_known(estimate, text):
    assert estimate.text(Unit("Å", 0.1)) == text


NUMBERS = st.floats(-1e20, 1e20) | st.sampled_from([math.nan, math.inf, -math.inf])


@given(NUMBERS, NUMBERS, NUMBERS)
def test_no_estimate_prints_a_number_that_is_none(value, low, high):
    assert not re.search("nan|inf|–", spa.Estimate(value, low, high).text(Unit("nm")))


def test_a_finding_is_worded_in_the_units_given():
    model = spa.fit(replace(CASES["A"], jump=Jump()).simulate(0))
    (jump,) = (found for found in spa.assess(model).findings if found.cause == "jump")
    at = jump.facts["changes"][0].facts["extension"]
    assert f"at {at.value:.1f} {at.unit}" in jump.message
    assert f"at {10 * at.value:.0f} Å" in jump.text(spa.Units(length=Unit("Å", 0.1)))


@pytest.fixture(scope="module")
def real_pulls(shared_data):
    curve = spa.read(shared_data / "public/multimode_day/144632.csv")[0]
    runs = spa.read(sorted((shared_data / "md/gromacs/forward").glob("run00[12]*")))
    return [*(tooth.trace for tooth in spa.find_teeth(curve)[:3]), *runs]


def test_fit_and_check_agree_on_every_scheme_and_a_warning_names_its_cause(real_pulls):
    standings = set()
    for trace in real_pulls:
        comparison = spa.compare_schemes(trace)
        for scheme, found in comparison.fits.items():
            assessment = spa.assess(spa.fit(trace, noise=scheme))
            check = scheme_verdict(comparison, found.model, 0.05)
            standings.add(found.standing)
            assert assessment.standing == found.standing
            if found.standing in ("ruled out", "inapplicable"):
                assert assessment.tone == check.tone == "warning"
            assert check.tone != "warning" or assessment.tone == "warning"
            assert (f"with “{scheme}”" in check.text) == (not assessment.passed)
            if assessment.tone == "warning":
                assert any(words in assessment.verdict for words in CAUSES.values())
    assert len(standings) == 4


def test_a_stride_that_loses_the_diffusion_is_not_blamed_on_the_instrument():
    trace = CASES["A"].simulate(0)
    findings = spa.assess(spa.fit(trace, stride=50)).findings
    (found,) = (found for found in findings if found.cause == "unresolved")
    assert "stride of 50" in found.message
    assert "kHz" not in found.message
    assert spa.fit(trace, stride=found.remedy.stride).resolution.resolved
    miscalibrated = spa.fit(replace(trace, spring_constant=200.0), stride=2)
    assert not miscalibrated.resolution.resolved
    assert "thinned" not in [found.kind for found in spa.assess(miscalibrated).findings]


def test_a_bound_that_the_pull_itself_excludes_is_not_given(shared_data):
    bounds = []
    for name in ("Test.001", "20071120a_i27_t33.161", "20071120a_i27_t33.107"):
        for tooth in spa.find_teeth(spa.read(shared_data / "public/nanoscope" / name)[0])[:4]:
            if (model := spa.fit(tooth.trace)).resolution.resolved:
                continue
            trace, x = model.trace, np.linspace(*model.extension_range)
            mean = model.mean_diffusion()[1]
            low = np.r_[mean, model.columns["diffusion_low"], model.band("diffusion", x)[0]]
            speed = np.ptp(x) / np.ptp(trace.time)
            assert (trace.thermal_energy * speed / low[low > 0] < np.abs(trace.force).max()).all()
            assert ("lower bound" in model.resolution.reason) == (mean > 0)
            bounds.append(mean)
    assert min(bounds) == 0


def test_the_map_does_not_pass_a_tooth_too_short_to_test():
    trace = CASES["D"].simulate(0)
    model = spa.fit(trace)
    change = spa.Transition(
        time=0, extension=40, stage=41, kind="force", size=-30, duration=0, p_value=1e-4
    )
    for transitions in ([], [change]):
        assessment = replace(spa.assess(model), transitions=transitions)
        result = Result(model=model, test=spa.q_test(model), assessment=assessment)
        note = map_verdict(list(spa.rejection_map(trace)), result, 0.05, spa.Units())
        assert "too few samples" in note.text
        assert "passes" not in note.text
