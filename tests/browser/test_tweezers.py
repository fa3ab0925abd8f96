"""From a Bluelake file of cycles to the Crooks plot, in a real browser."""

import pytest

import spa_core as spa
from spa_core.synthetic import Hairpin, Tweezers
from tests.tweezers.hairpins import bluelake_file


def test_a_bluelake_file_reaches_the_crooks_plot_with_no_question(dashboard, tmp_path):
    tweezers = Tweezers(cycles=20, speed=400, sample_rate=5000, hairpin=Hairpin(hopping_rate=30))
    file = bluelake_file(tweezers)
    (tmp_path / file.name).write_bytes(file.data)
    dashboard.upload(tmp_path / file.name)
    dashboard.until(lambda: "cycles #1" in dashboard.heading())
    dashboard.show_tab("Population")
    dashboard.until(lambda: dashboard.rows("folding.crooks.forward values") == 20)
    assert dashboard.rows("folding.crooks.reverse, negated values") == 20
    expected = spa.fit_folding(spa.read(file)).free_energy.value / tweezers.thermal_energy
    assert dashboard.data("folding.crooks.ΔF")["x"] == pytest.approx([expected])
    assert expected == pytest.approx(45, abs=1.5)
    assert dashboard.readout("ΔG at zero force").startswith(f"{expected:.1f} kT")
