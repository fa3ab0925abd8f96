"""The page's Python side, without a browser."""

from spa_lab.content.figures import work
from spa_lab.server.page import TabSwitch
from spa_lab.views.controls import Controls
from tests.app.support import new_state, sawtooth_file


def test_only_the_tab_in_view_computes(monkeypatch):
    state, pool = new_state(sawtooth_file())
    TabSwitch(state)
    state.tab = "Work"
    pool.finish()
    calls = []
    for name in ("_ridges", "_spread"):
        real = getattr(work, name)
        monkeypatch.setattr(work, name, lambda *a, n=name, f=real: calls.append(n) or f(*a))
    state.set_settings(seed=5)
    pool.finish()
    assert calls == ["_spread"]
    state.tab = "Fit"
    pool.finish()
    assert calls == ["_spread", "_ridges"]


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
    windows, noise, stride, *_ = Controls(state).widgets.values()
    assert noise.label == "Noise scheme: auto (joint)"
    state.set_settings(windows=200, stride=100, alpha=0.03)
    pool.finish()
    model = state.analysis.result.model
    assert windows.label == f"Windows M: {model.window_count}, the most here"
    assert stride.label == f"Stride: {model.stride}, the most here"
    assert (windows.show_value, stride.show_value) == (False, False)
    assert (state.settings.windows, state.settings.alpha) == (200, 0.03)
    state.tab = "Simulate"
    assert (windows.label, stride.label) == ("Windows M: up to 200", "Stride: up to 100")
