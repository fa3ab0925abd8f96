from dataclasses import replace

import numpy as np
import pytest

import spa_core as spa
from spa_core.synthetic import Sawtooth

FIRST = np.random.default_rng(0).uniform(40, 52, 12)


@pytest.fixture(scope="module")
def curves():
    scenes = (Sawtooth(contour_length=first, domains=3 + i % 3) for i, first in enumerate(FIRST))
    return [spa.find_teeth(scene.simulate(seed).trace) for seed, scene in enumerate(scenes)]


def test_the_shifts_undo_where_each_molecule_was_caught(curves):
    result = spa.superpose([[], *curves])
    assert result.members == tuple(range(1, 13))
    assert result.shifts == pytest.approx(FIRST.mean() - FIRST, abs=0.5)
    assert [peak.curves for peak in result.peaks] == [12, 12, 12, 12, 8, 4]
    places = FIRST.mean() + 28.4 * np.arange(6)
    assert [peak.contour_length.value for peak in result.peaks] == pytest.approx(places, abs=0.6)
    assert [p.increment.value for p in result.peaks[:-1]] == pytest.approx([28.4] * 5, abs=0.4)
    assert result.peaks[0].contour_length.error == pytest.approx(
        FIRST.std(ddof=1) / 12**0.5, rel=0.1
    )
    assert spa.superpose(curves[::-1]).shifts[::-1] == pytest.approx(result.shifts)


def test_aligning_gathers_the_histogram_at_the_peaks(curves):
    def near_peaks(result):
        middles = (result.length_edges[1:] + result.length_edges[:-1]) / 2
        near = np.abs((middles - FIRST.mean() + 14.2) % 28.4 - 14.2) < 3
        return (result.histogram * np.diff(result.length_edges))[near].sum()

    assert near_peaks(spa.superpose(curves)) > 0.7
    assert near_peaks(spa.superpose(curves, align=False)) < 0.55


def test_unrelated_curves_seldom_give_peaks(curves):
    rng = np.random.default_rng(0)

    def scattered(teeth):
        lengths = 20 + rng.gamma(4, 7, len(teeth)).cumsum()
        chains = (replace(teeth[1].chain, contour_length=length) for length in lengths)
        return [replace(tooth, chain=chain) for tooth, chain in zip(teeth, chains, strict=True)]

    results = [spa.superpose([scattered(teeth) for teeth in curves]) for _ in range(10)]
    assert sum(bool(result.peaks) for result in results) <= 2
    assert not spa.superpose(curves).by_chance


def test_two_real_curves_give_the_spacing_of_i27(shared_data):
    names = (f"public/nanoscope/20071120a_i27_t33.{number}" for number in (161, 199))
    peaks = spa.superpose([spa.read(shared_data / name)[0] for name in names]).peaks
    assert [peak.increment.value for peak in peaks[:-1]] == pytest.approx([28.4] * 2, abs=2)
    assert min(peak.increment.error for peak in peaks[:-1]) > 0.7


def test_curves_without_a_chain_are_refused():
    with pytest.raises(spa.InputError, match="No chain"):
        spa.superpose([[], []])


def test_a_population_is_aligned_with_its_polymer():
    scene, stiff = Sawtooth(persistence_length=3, domains=3), spa.Polymer(persistence_length=3)
    teeth = spa.find_teeth(scene.simulate(0).trace, polymer=stiff)[1:]
    population = spa.Population([spa.fit(t.trace) for t in teeth], polymer=stiff, align="contour")
    assert population.contour_lengths == pytest.approx([t.contour_length for t in teeth])
    assert population.alignment.members == (0, 1, 2)
