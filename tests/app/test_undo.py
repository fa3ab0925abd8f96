"""What makes one step of Undo, what it is called, and what it costs."""

import gc
import weakref

import pytest

import spa_core as spa
from spa_core import CurveEdits, InputFile
from spa_lab.analysis.library import read_upload
from spa_lab.analysis.settings_file import Recipe, pack_settings
from spa_lab.project.project import ReadOptions, Settings, Upload
from spa_lab.session import history
from spa_lab.session.allowance import Account
from tests.app.support import new_state
from tests.app.test_removing import MAP, listed
from tests.sharing.test_allowance import FILES, Tab


def texts(state):
    return [step.change.text for step in state.history.back]


def test_a_drag_and_a_drop_are_one_step_each_and_selecting_is_none():
    settings = InputFile("s.json", pack_settings(Recipe(settings=Settings(seed=4))))
    state, pool = new_state(*FILES[:2], settings)
    for gesture in ((3, 4, 5), (6, 7), (8, 7)):
        state.begin_gesture()
        for windows in gesture:
            state.set_settings(windows=windows)
    first, second = state.library.curves
    state.edit(first.key, CurveEdits().remove_tooth(first.teeth[0].time_range), tooth_at=0.1)
    for curve in (second, first, second):
        state.select(curve.key)
    assert texts(state) == [
        "opening saw0.csv and 1 other file",
        *["the change to Windows M"] * 2,
        "the change to the teeth",
    ]

    state.undo()
    state.select(second.key)
    state.redo()
    assert state.project.selection.curve == first.key, "it shows the curve that changed"
    state.undo()
    state.select(second.key)
    state.undo()
    assert (state.settings.windows, state.project.selection.curve) == (5, second.key)
    state.undo()
    state.undo()
    pool.finish()
    assert (state.library.curves, state.settings, state.next_steps[0]) == ([], Settings(), None)


def test_what_the_page_opens_on_cannot_be_undone():
    state, pool = new_state()
    state.begin_with(lambda: [read_upload(Upload.of((FILES[0],)), {})])
    pool.finish()
    state.undo()
    assert (len(state.library.curves), state.next_steps) == (1, (None, None))


def test_undoing_a_removal_or_new_constants_reads_nothing(monkeypatch):
    state, pool = new_state(MAP)
    key, model = state.project.uploads[0].key, state.analysis.result.model
    state.set_options({key: ReadOptions(temperature=280.0)})
    pool.finish()
    monkeypatch.setattr(spa, "read", lambda *files, **options: pytest.fail("it was read again"))
    for keys in ([f"{key}/1"], [f"{key}/0", f"{key}/2"]):
        state.remove(keys)
        pool.finish()
    assert texts(state)[2:] == [f"removing 1 curve of {MAP.name}", f"removing {MAP.name}"]
    for expected in ([0, 2], [0, 1, 2], [0, 1, 2]):
        state.undo()
        assert listed(state.library) == expected
        pool.finish()
    assert state.analysis.result.model.windows.equals(model.windows)


def test_the_history_is_bounded_and_lets_go(monkeypatch):
    state, pool = new_state(*FILES)
    monkeypatch.setattr(history, "MOST_BYTES", 1)
    oldest = weakref.ref(state.library.curves[0].original)
    for _ in range(2):
        state.remove([state.library.curves[0].key])
        pool.finish()
    state.set_settings(seed=1)
    assert texts(state) == ["removing saw1.csv", "the change to Seed"]
    pool.finish()
    gc.collect()
    assert oldest() is None
    for seed in range(2, history.MOST_STEPS + 5):
        state.begin_gesture()
        state.set_settings(seed=seed)
    assert (len(state.history.back), state.history.blocks()) == (history.MOST_STEPS, {})


def test_the_history_counts_and_gives_way_only_to_what_then_fits():
    account = Account(1e9)
    tab = Tab(account).drop(FILES[0])
    one_curve = account.used
    account.limit = 1.9 * one_curve
    tab.remove("saw0.csv")
    assert account.used == one_curve

    tab.drop(InputFile("huge.csv", bytes(2 * one_curve)))
    assert "allowance" in tab.message
    assert texts(tab.state)[-1] == "removing saw0.csv"

    tab.drop(FILES[1])
    assert (tab.names, texts(tab.state)) == (["saw1"], ["opening saw1.csv"])
    assert account.used < 1.1 * one_curve
