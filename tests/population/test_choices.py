"""What is chosen in the Population tab stays with its data set, and a cut range is named."""

from dataclasses import replace

import pytest

from spa_lab.analysis.library import read_project
from spa_lab.analysis.members import make_membership
from spa_lab.content.population.pages import PAGE_TEXTS
from spa_lab.content.population.results import PopulationResults
from spa_lab.demos.population import two_basins
from spa_lab.export.catalogue import POPULATION
from spa_lab.export.pictures import printable_figures
from spa_lab.project.pooling import Choices
from spa_lab.project.project import Project, Selection, Upload
from spa_lab.views.population.page import choose, set_pooling
from tests.app.support import new_state, sawtooth_file
from tests.export.support import CHOICES
from tests.export.test_project_file import reopened, rewritten


def files_at(speed, seeds=(0, 1)):
    return [sawtooth_file(f"{speed}/{n}.csv", seed=n, speed=speed) for n in seeds]


def shown(state):
    return make_membership(state.project, state.library)


def drop(state, workers, files):
    state.add_files(files)
    workers.finish()


def test_choices_reach_no_other_data_and_are_there_on_return():
    state, workers = new_state(*files_at(1e3))
    first, kin = state.project.selection.curve, shown(state).current.kin
    choose(state, **vars(CHOICES))
    set_pooling(state, state.project.pooling.noting(kin, teeth="best"))

    state.add_entries(two_basins)
    workers.finish()
    assert (shown(state).choices, shown(state).current.teeth) == (Choices(), "unfolding")
    drop(state, workers, files_at(2e3))
    assert shown(state).choices == Choices()
    set_pooling(state, state.project.pooling.noting(kin, mix_protocols=True))
    assert (shown(state).current.mixed, shown(state).choices) == (True, Choices())
    choose(state, work_share=0.5)
    set_pooling(state, state.project.pooling.noting(kin, mix_protocols=False))
    assert shown(state).choices == Choices()

    drop(state, workers, files_at(1e3, seeds=[2]))
    assert first in shown(state).current.curves
    assert (shown(state).choices, len(shown(state).included)) == (CHOICES, 3)
    state.remove(shown(state).current.curves)
    drop(state, workers, files_at(1e3))
    assert shown(state).choices == Choices()


@pytest.mark.parametrize(("selected", "shares"), [(0, [0.25, 1]), (2, [1, 0.25]), (3, [0.25, 1])])
def test_format_1_gives_its_choices_to_the_data_set_that_it_showed(selected, shares):
    files = [*files_at(1e3), *files_at(2e3, [0]), sawtooth_file("miss.csv", attached=False)]
    project = Project(uploads=tuple(Upload.of((file,)) for file in files))
    library = read_project(project)
    keys = [curve.key for curve in library.curves]
    assert library.curves[3].status == "miss"

    def as_format_1(saved, members):
        saved["project"]["pooling"] = {"work_share": 0.25, "teeth": "best"}
        saved["project"]["selection"]["curve"] = keys[selected]
        for upload in saved["project"]["uploads"]:
            del upload["provenance"]

    opened = reopened(rewritten(as_format_1, project, version=1))
    for curve, share in zip((1, 2), shares, strict=True):
        found = make_membership(replace(opened, selection=Selection(curve=keys[curve])), library)
        assert (found.choices.work_share, found.current.teeth) == (share, "best")


def test_a_cut_range_is_named_wherever_the_work_is_used():
    state, workers = new_state()
    state.add_entries(two_basins)
    workers.finish()
    state.remove(shown(state).current.curves[4:])
    assert not PopulationResults(project=state.project, library=state.library).shown.cut
    choose(state, work_share=0.25)
    pooled = PopulationResults(project=state.project, library=state.library)
    cut = "Only the first 25% of the range is counted (λ = 1.30 to 1.80 nm)."
    for page in ("Noise budget", "Work"):
        assert PAGE_TEXTS[page](pooled.shown).verdict.text.startswith(cut)
    assert pooled.energy.about["verdict"].startswith(cut)
    assert printable_figures(pooled)["shares"].charts[0].caveat == cut
    assert cut in POPULATION.methods(pooled)
    for name in ("report.html", "pulls.csv", "budget.csv", "free_energy.csv", "histograms.svg"):
        assert cut in POPULATION.file(pooled, name).decode(), name
