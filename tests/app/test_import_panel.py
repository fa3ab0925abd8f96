"""Answering a file's questions, and correcting the answer."""

from dataclasses import replace

import numpy as np
import pytest

import spa_core as spa
from spa_lab.content.questions import in_the_forms_words
from spa_lab.project.project import ReadOptions
from spa_lab.project_file import pack_project, unpack_project
from spa_lab.views.calibration import Calibration
from spa_lab.views.importer import ImportView
from tests.app.support import new_state, sawtooth_file

EDITS = spa.CurveEdits(force_offset=20, removed=((0.05, 0.1),))


def bare(seed, *, times=(1, 1, 1)):
    rows = np.loadtxt(sawtooth_file(seed=seed, header=False).data.splitlines(), delimiter=",")
    text = "\n".join(",".join(f"{cell:.7f}" for cell in row) for row in rows * times)
    return spa.InputFile(f"bare{seed}.txt", text.encode())


class Panel:
    def __init__(self, *files):
        self.state, self.pool = new_state(*files)
        self.view, self.calibration = ImportView(self.state), Calibration(self.state)
        self.view.set_visible(True)
        self.pool.finish()

    def fill(self, force="pN", **constants):
        for role, unit in {"time": "s", "stage": "nm", "force": force}.items():
            self.view._columns._rows[role]["unit"].value = unit
        for name, text in ({"spring_constant": "50"} | constants).items():
            self.view._constants._rows[name][0].value = text
        self.pool.finish()

    def press(self, button):
        button.clicks += 1
        self.pool.finish()

    def answer(self, **fields):
        self.fill(**fields)
        self.press(self.view._open)

    @property
    def statuses(self):
        return [entry.status for entry in self.state.library.entries.values()]


@pytest.fixture
def panel():
    return Panel(*map(bare, range(3)))


def test_a_temperature_in_celsius_is_applied_to_no_file(panel):
    panel.answer(temperature="25")
    assert "25 °C is 298.15 K" in panel.state.messages[0].text
    assert {upload.options == ReadOptions() for upload in panel.state.project.uploads} == {True}
    panel.answer(temperature="298")
    assert panel.statuses == ["read"] * 3


def test_a_column_that_cannot_be_right_strands_no_file(panel):
    columns = {role: widgets["column"] for role, widgets in panel.view._columns._rows.items()}
    columns["time"].value, columns["force"].value = 2, 0
    panel.answer()
    assert panel.state.messages
    assert panel.statuses == ["needs input"] * 3
    columns["time"].value, columns["force"].value = 0, 2
    panel.answer()
    assert panel.statuses == ["read"] * 3


def test_a_correction_reaches_all_that_were_refused_by_the_mistake(panel):
    panel.answer()
    wrong = replace(panel.state.entry.upload.options, temperature=25)
    panel.state.set_options({upload.key: wrong for upload in panel.state.project.uploads})
    panel.pool.finish()
    assert panel.statuses == ["refused"] * 3
    panel.answer(temperature="298")
    assert panel.statuses == ["read"] * 3


def test_a_wrong_unit_that_could_be_read_is_corrected_for_all():
    panel = Panel(*(bare(seed, times=(1e3, 1, 1)) for seed in range(3)))
    panel.answer()
    panel.press(panel.calibration._revise)
    panel.view._columns._rows["time"]["unit"].value = "ms"
    panel.press(panel.view._open)
    speeds = [curve.trace.speed for curve in panel.state.library.curves]
    assert (speeds, panel.state.revising) == ([pytest.approx(400, rel=0.01)] * 3, "")


def test_the_files_own_constants_keep_the_columns_and_the_edits(panel):
    panel.answer(temperature="310")
    key = panel.state.analysis.curve.key
    panel.state.edit(key, EDITS)
    panel.press(panel.calibration._restore)
    curve = panel.state.library.curve(key)
    assert (curve.edits, curve.trace.source.assumed) == (EDITS, {"temperature"})
    assert panel.calibration._restore.disabled
    panel.press(panel.calibration._revise)
    panel.answer(temperature="300")
    assert panel.state.library.curve(key).edits == EDITS


def test_the_preview_has_the_sign_that_is_used():
    panel = Panel(bare(0, times=(1, 1, -1)))
    shown = []
    panel.view._plot.show = lambda chart, scene: shown.append(chart)
    panel.fill()
    assert "negated" in panel.view._outcome.items[0]["text"]
    panel.press(panel.view._open)
    assert shown[-1].layers[0].data["y"].max() == panel.state.analysis.curve.trace.force.max()


def test_questions_name_the_forms_fields_and_not_the_keywords():
    flat = np.column_stack([np.arange(500.0), np.random.default_rng(0).normal(size=500)])
    files = {"“Sign of force”": flat, "“Rows run last to first”": flat[::-1]}
    for field, rows in files.items():
        text = "\n".join(["stage_nm,force_pN", *(f"{x},{y}" for x, y in rows)])
        with pytest.raises(spa.MappingNeeded) as asked:
            spa.read(spa.InputFile("a.csv", text.encode()), spring_constant=50, speed=400)
        words = in_the_forms_words(asked.value)
        assert field in words
        assert not any(keyword in words for keyword in ("sign -1", "sign 1", "reverse", "mapping"))


def test_the_origin_is_chosen_under_calibration_and_saved():
    panel = Panel(sawtooth_file())
    panel.calibration._origin.value = "simulation"
    panel.press(panel.calibration._apply)
    assert panel.state.analysis.curve.trace.origin == "simulation"
    project = unpack_project(spa.InputFile("a", pack_project(panel.state.project)))
    assert project.uploads[0].options.origin == "simulation"
