import pytest

import spa_core as spa
from spa_core.synthetic import CASES


@pytest.mark.parametrize(
    ("case", "preferred", "ruled_out"),
    [
        ("A", "joint", {"none", "tsrv", "modified-tsrv"}),
        # Where noise dominates, the two-scale estimates are right as well.
        ("B", "joint", {"none"}),
        ("E", "filtered", {"none", "tsrv", "modified-tsrv", "joint"}),
    ],
)
def test_the_schemes_that_miss_the_true_diffusion_are_ruled_out(case, preferred, ruled_out):
    for seed in range(3):
        comparison = spa.compare_schemes(CASES[case].simulate(seed))
        assert comparison.preferred == preferred
        assert set(comparison.ruled_out) == ruled_out


def test_a_short_tooth_does_not_talk_the_user_out_of_the_true_scheme():
    found = [spa.compare_schemes(CASES["D"].simulate(seed)).preferred for seed in range(20)]
    assert found == ["joint"] * 20


def test_each_fit_is_the_one_that_the_scheme_gives_alone():
    trace = CASES["A"].simulate(4)
    comparison = spa.compare_schemes(trace, 9, stride=2, lag=3)
    assert tuple(comparison.fits) == spa.NOISE_SCHEMES[1:]
    alone = spa.fit(trace, windows=9, noise="tsrv", stride=2)
    assert comparison.fits["tsrv"].model.mean_diffusion() == alone.mean_diffusion()
    assert comparison.fits["tsrv"].test.overall_p_value == spa.q_test(alone, 3).overall_p_value


def test_inertia_in_a_simulation_is_not_taken_for_a_filter(shared_data):
    (trace,) = spa.read(sorted((shared_data / "md/gromacs/forward").glob("run001*")))
    comparison = spa.compare_schemes(trace)
    assert (comparison.preferred, comparison.fits["filtered"].standing) == ("joint", "inapplicable")
