"""Rules and decisions, from the Screen tab to the population and the saved files."""

import io
from dataclasses import replace

import pandas as pd
import pytest

import spa_core as spa
from spa_core.synthetic import Bond
from spa_lab.analysis.members import make_membership
from spa_lab.analysis.screening import selected_day
from spa_lab.analysis.settings_file import Recipe, pack_settings
from spa_lab.content.kinetics_results import KineticsResults
from spa_lab.content.population.results import PopulationResults
from spa_lab.export.catalogue import POPULATION
from spa_lab.project.project import Provenance
from spa_lab.project_file import open_project
from spa_lab.ui.screening import ContactSheet
from spa_lab.views.screen import ScreenView
from tests.app.support import new_state, sawtooth_file
from tests.export.test_project_file import SAMPLES

FAST = {"speed": 2000.0}
FILES = [
    *(sawtooth_file(f"clean{seed}.csv", seed=seed, **FAST) for seed in range(3)),
    sawtooth_file("other.csv", increment=45.0, **FAST),
    sawtooth_file("miss.csv", attached=False, **FAST),
]


class Tab:
    def __init__(self, files=FILES):
        self.state, self.pool = new_state(*files)
        self.view = ScreenView(self.state)
        self.view.set_visible(True)
        self.pool.finish()

    @property
    def tiles(self):
        return {tile["name"]: tile for tile in self.view.panels["sheet"].page["tiles"]}

    @property
    def pooled(self):
        pulls = make_membership(self.state.project, self.state.library).included
        return {pull.curve.trace.name for pull in pulls}

    def press(self, action, name):
        self.view.panels["sheet"]._handle_msg({"action": action, "key": self.tiles[name]["key"]})
        self.pool.finish()

    def type(self, name, text):
        self.view.panels["rules"]._handle_msg({"name": name, "text": text})
        self.pool.finish()


def test_decisions_reach_the_population_and_are_undone_one_by_one():
    tab = Tab()
    order = list(tab.tiles)
    assert order[3:] == ["other", "miss"]
    assert tab.pooled == {"clean0", "clean1", "clean2"}
    tab.press("accept", "other")
    tab.press("reject", "clean1")
    tab.press("accept", "miss")
    assert "no tooth to accept" in tab.state.messages[-1].text
    assert tab.pooled == {"clean0", "other", "clean2"}
    assert list(tab.tiles) == order
    tab.state.undo()
    tab.pool.finish()
    assert tab.pooled == {"clean0", "clean1", "clean2", "other"}
    tab.press("reset", "other")
    assert tab.state.project.screening.decisions == {}


def test_a_typed_rule_replaces_the_proposal_and_a_blank_brings_it_back():
    tab = Tab()
    tab.type("increment", "45,0")
    assert tab.pooled == {"other"}
    for name, text in [("increment", "-3"), ("fewest_peaks", "2.5"), ("surface_zone", "far")]:
        before = tab.state.project, tab.state.messages
        tab.type(name, text)
        assert (tab.state.project is before[0], tab.state.messages == before[1]) == (True, False)
    tab.type("increment", "")
    [shown] = [rule for rule in tab.view.panels["rules"].rules if rule["name"] == "increment"]
    assert (shown["value"], float(shown["proposed"])) == ("", pytest.approx(28.4, abs=0.5))


def test_a_rule_for_a_demo_does_not_reach_the_users_curves():
    tab = Tab()
    project = tab.state.project
    demos = tuple(replace(u, provenance=Provenance("demo", "A demo.")) for u in project.uploads)
    tab.state.project = replace(project, uploads=())
    tab.state.project = replace(project, uploads=demos)
    tab.pool.finish()
    tab.type("experiment", "any")
    assert "other" in tab.pooled
    assert tab.state.project.screening.rules == spa.ScreeningRules()


def test_the_settings_file_finds_its_curves_under_other_names():
    tab = Tab()
    tab.press("reject", "clean0")
    tab.type("increment_tolerance", "20")
    saved = pack_settings(Recipe.of(tab.state.project, tab.state.library))
    renamed = [spa.InputFile(f"x{file.name}", file.data) for file in FILES]
    again = Tab([*renamed, spa.InputFile("settings.json", saved)])
    assert again.pooled == {"xclean1", "xclean2", "xother"}


def test_the_exports_give_the_counts_and_the_decisions():
    tab = Tab()
    tab.press("reject", "clean0")
    pooled = PopulationResults(project=tab.state.project, library=tab.state.library)
    table = pd.read_csv(io.BytesIO(POPULATION.file(pooled, "screening.csv")), index_col="curve")
    assert set(table.index[table.accepted]) == {"clean1", "clean2"}
    assert table.decided_by["clean0"] == "user"
    assert "0 of 3 increments" in table.refused_because["other"]
    methods = POPULATION.methods(pooled)
    assert "Of 5 curves, 2 were accepted." in methods
    assert "no molecule, 1; other increments, 1; rejected by hand, 1." in methods
    assert f"('clean0.csv', '{table.source_sha256['clean0']}', 0): False," in POPULATION.script(
        pooled
    )


def test_rates_come_from_the_accepted_curves_and_say_so():
    titin = {"domains": 5, "unfolding": Bond(rate=3.3e-4, distance=0.25), **FAST}
    state, _ = new_state(
        *(sawtooth_file(f"{n}.csv", seed=n, **titin) for n in range(6)), *FILES[3:]
    )
    rates = KineticsResults(project=state.project, library=state.library)
    assert "other" not in {curve.trace.name for curve, _ in rates.data.curves}
    assert "Of 8 curves, 6 were accepted." in rates.methods


def test_all_teeth_in_a_project_of_format_1_still_means_every_curve():
    assert open_project(SAMPLES / "format1.spalab").screening.rules.experiment == "any"


def test_single_ruptures_pool_their_detachments():
    files = [
        sawtooth_file(f"{n}.csv", seed=n, domains=0, contour_length=60, **FAST) for n in (0, 1)
    ]
    state, _ = new_state(*files, FILES[-1])
    assert selected_day(state.project, state.library).screening.rules.experiment == "single"
    pulls = make_membership(state.project, state.library).included
    assert [pull.tooth.kind for pull in pulls] == ["detachment"] * 2


def test_only_the_tiles_in_sight_are_made():
    sheet, made = ContactSheet(print), []
    sheet._handle_msg({"action": "show", "first": 4980, "stop": 5020})
    sheet.put((5000, made.append))
    assert (made, sheet.page["first"]) == (list(range(4980, 5000)), 4980)
