"""The demo of an ion pair, and its umbrella sampling."""

from importlib.resources import files

import numpy as np
import pytest

from spa_lab.demos.population import both_ways
from spa_lab.session.links import Link


def test_it_opens_on_its_free_energy():
    link = Link.to_demo("both_ways")
    assert (link.tab, link.page) == ("Population", "Free energy")
    assert link.to_query() == {"demo": "both_ways"}


def test_the_works_overlap_and_bracket_the_umbrella_profile():
    traces = [curve.trace for entry in both_ways() for curve in entry.curves]
    forward, reverse = (
        np.array([way * t.work[-1] / t.thermal_energy for t in traces if way * t.speed > 0])
        for way in (1, -1)
    )
    assert (forward.size, reverse.size) == (30, 30)
    assert forward.min() < np.quantile(reverse, 0.75)

    table = (files("spa_lab_assets") / "demos/both_ways_umbrella.csv").read_text()
    position, energy, _, _ = np.loadtxt(table.splitlines()[1:], delimiter=",").T
    top = np.argmax(np.where(position > 0.3, energy, 0))
    assert (position[top], energy[top]) == pytest.approx((0.37, 5.5), rel=0.02)  # as its text says
    stiffness = traces[0].spring_constant / traces[0].thermal_energy
    near, far = (
        np.exp(-energy - stiffness / 2 * (position - end) ** 2).sum() for end in (0.25, 0.65)
    )
    assert reverse.mean() < np.log(near / far) < forward.mean()
