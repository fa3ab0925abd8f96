"""The two buttons under the sliders: pin the fit as a ghost, and go back to automatic."""

from typing import Any

import panel as pn

from ..content.model_curves import pin
from ..project.project import Settings
from ..session.state import State
from ..ui.widgets import button, row


def fit_buttons(state: State) -> pn.Row:
    def toggle_ghost() -> None:
        analysis = state.analysis
        if state.ghost:
            state.ghost = None
        elif analysis and analysis.result:
            state.ghost = pin(analysis, analysis.result)

    look = {"margin": (0, 4, 6, 12), "sx": {"py": 0.25}}
    ghost = button(
        "Pin fit", "Keep this fit in the Fit tab, to compare with the next.", toggle_ghost, **look
    )
    reset = button(
        "Reset to automatic",
        "Put every setting back as it was at the start.",
        lambda: state.set_settings(**vars(Settings())),
        **look,
    )

    def follow(*events: Any) -> None:
        fitted = state.analysis and state.analysis.result and state.tab != "Simulate"
        ghost.param.update(
            label="Unpin" if state.ghost else "Pin fit", disabled=not (state.ghost or fitted)
        )

    state.param.watch(follow, ["ghost", "analysis", "tab"])
    follow()
    return row(ghost, reset)
