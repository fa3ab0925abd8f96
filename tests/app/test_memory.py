"""The friction's memory, on the page and in its exports."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spa_core as spa
from spa_core.checks.strides import StrideScan
from spa_core.display import units_for
from spa_core.synthetic import CASES
from spa_lab.content.check_settings import stride_verdict
from spa_lab.content.figures.settings import memory
from spa_lab.content.tables.glossary import all_columns
from spa_lab.demos.lessons import DEMOS
from spa_lab.export.catalogue import FIT
from spa_lab.project.project import Project, Selection
from tests.app.support import fitted
from tests.export.support import read_csv, subject_of


def test_the_demo_shows_and_exports_a_friction_that_rises_to_its_long_time_value():
    (entry,) = DEMOS["inertia"].entries()
    subject = subject_of(
        Project(uploads=(entry.upload,), selection=Selection(curve=entry.curves[0].key))
    )
    model = subject.result.model
    long_time = model.trace.thermal_energy / model.mean_diffusion()[0]
    table = read_csv(FIT.file(subject, "memory.csv"))
    assert set(table) <= set(all_columns())
    assert table.long_time_friction[0] == pytest.approx(long_time)
    shares, times = np.array(model.memory.shares), np.array(model.memory.times)
    kernel = shares / (1 + 2j * np.pi * np.outer(table.frequency, times))
    assert_allclose(table.friction, long_time * (1 - shares.sum() + kernel.sum(axis=1).real))
    assert table.friction[0] < 0.8 * long_time < table.friction.iloc[-1]

    drawn = memory(subject)
    assert drawn.y.label == "Friction (pN·ps/nm)"
    assert_allclose(drawn["model"].data["y"], table.friction * 1e12)
    assert_allclose(drawn["long-time, 95%"].data["y"], long_time * 1e12)
    picture = FIT.file(subject, "memory.svg")
    assert b"long-time" in picture
    assert b"mathdefault" not in picture


def test_a_pull_without_memory_says_so():
    chart = memory(fitted(CASES["A"]))
    assert not chart.layers
    assert "only to simulations" in chart.caveat


@pytest.mark.parametrize(("bound", "tone"), [(5.0, "good"), (50.0, "info")])
def test_a_bound_that_denies_the_values_gets_no_green_tick(bound, tone):
    scan = StrideScan(
        strides=np.array([1, 2, 3]),
        diffusion=np.array([10, 11, np.nan]),
        low=np.array([8, 8, bound]),
        high=np.array([12, 14, np.inf]),
        tests=(spa.q_test(fitted(CASES["A"]).result.model),) * 3,
    )
    assert stride_verdict(scan, "auto", units_for(CASES["A"].simulate(0))).tone == tone
