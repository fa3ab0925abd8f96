"""The page's Python side, without a browser."""

from spa_lab.content import work
from spa_lab.server.page import TabSwitch
from spa_lab.views.controls import Controls
from tests.app.support import new_state, sawtooth_file


def test_only_the_tab_in_view_computes(monkeypatch):
    state, pool = new_state(sawtooth_file())
    TabSwitch(state)
    state.tab = "Work"
    pool.finish()
    calls = []
    for name in ("ridges", "along_pull"):
        real = getattr(work, name)
        monkeypatch.setattr(work, name, lambda *a, n=name, f=real: calls.append(n) or f(*a))
    state.set_settings(windows=5)
    pool.finish()
    assert calls == ["along_pull"]
    state.tab = "Fit"
    pool.finish()
    assert calls == ["along_pull", "ridges"]


def test_figures_are_marked_stale_until_the_last_result_is_drawn():
    state, pool = new_state(sawtooth_file())
    (board,) = TabSwitch(state).body
    pool.finish()
    state.set_settings(windows=5)
    state.set_settings(windows=6)
    while pool.waiting:
        assert board.status.stale
        pool.step()
    assert not board.status.stale


def test_sliders_follow_the_state_without_changing_it():
    state, pool = new_state(sawtooth_file())
    windows, noise, *_ = Controls(state).sliders
    assert noise.label == "Noise scheme: auto (joint)"
    state.set_settings(windows=5000, alpha=0.03)
    pool.finish()
    assert windows.label == f"Windows M: {state.analysis.max_windows}, the most here"
    assert (state.settings.windows, state.settings.alpha) == (5000, 0.03)
