"""The controls that say which pulls are in the population, and the list of them."""

from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from ...analysis.members import Membership, PullSet, with_included, with_label
from ...demos.population import DESCRIPTION
from ...session.state import State
from ...ui.text import ItemList
from ...ui.widgets import as_option, button, field, row
from .page import choose, open_pull, set_pooling

_CHOICES = {
    "teeth": (
        "Teeth",
        "Which teeth of each accepted curve are fitted. “All” adds detachments and odd teeth.",
        {"Unfolding": "unfolding", "All": "all", "Best only": "best"},
    ),
    "group_by": (
        "Group by",
        "What gives the pulls their colours. Automatic takes the first that tells them apart.",
        {
            "Automatic": "auto",
            "Label": "label",
            "Folder": "folder",
            "Protocol": "protocol",
            "Tooth": "tooth",
            "Nothing": "none",
        },
    ),
    "align": (
        "Align by",
        "Automatic rescales AFM teeth to one contour length, unless the pulls share their stage.",
        {
            "Automatic": "auto",
            "Stage and extension": "stage",
            "Extension / contour length": "contour",
        },
    ),
}


class MembersPanel:
    def __init__(self, state: State) -> None:
        self._state = state
        self._membership: Membership | None = None
        self._sets: dict[str, PullSet] = {}
        self._following = self._choosing = False
        self.list = ItemList(self._from_list, title="Pulls", margin=(0, 6, 2, 6))
        self.data_set = field(
            pmui.Select,
            "Data set",
            "Pulls of different speed, spring or temperature are kept apart unless you mix them.",
            margin=(7, 6, 0, 6),
        )
        self.data_set.param.watch(self._set_chosen, "value")
        self.data_set.param.watch(self._menu_toggled, "dropdown_open")
        self.demo = button(
            "Load demo",
            DESCRIPTION,
            partial(setattr, state, "opening", "basins"),
            height=31,
            margin=(7, 0, 0, 4),
        )
        self._choices = {}
        for name, (label, description, options) in _CHOICES.items():
            self._choices[name] = field(pmui.Select, label, description, options=options)
            self._choices[name].param.watch(partial(self._chosen, name), "value")
        teeth, group_by, align = self._choices.values()
        self.panel = pn.Column(row(teeth, group_by), align, self.list, sizing_mode="stretch_both")

    def follow(self, membership: Membership) -> None:
        self._membership = membership
        self._sets = {}
        for found in membership.sets or (membership.current,):
            name = f" ({found.pulls[0].curve.trace.name}…)" if found.title in self._sets else ""
            self._sets[as_option(found.title + name)] = found
        current = next(title for title, found in self._sets.items() if found is membership.current)
        self._following = True
        self.data_set.param.update(options=list(self._sets), value=current)
        for name, widget in self._choices.items():
            chosen = membership.current if name == "teeth" else membership.choices
            widget.value = getattr(chosen, name)
        self._following = False
        pulls = membership.current.pulls
        self._choices["teeth"].disabled = (
            bool(pulls) and pulls[0].curve.trace.origin == "simulation"
        )

    def _chosen(self, name: str, event: Any) -> None:
        if self._following or not self._membership:
            return
        if name == "teeth":
            self._note_on_kin(self._membership.current, teeth=event.new)
        else:
            choose(self._state, **{name: event.new})

    def _note_on_kin(self, data_set: PullSet, **values: object) -> None:
        set_pooling(self._state, self._state.project.pooling.noting(data_set.kin, **values))

    def _menu_toggled(self, event: Any) -> None:
        self._choosing |= event.new

    def _set_chosen(self, event: Any) -> None:
        found = self._sets.get(event.new)
        if self._following or not (self._membership and found and found.pulls):
            return
        if not self._choosing:
            # Given two values in quick succession, the browser can send the first one back.
            self.follow(self._membership)
            return
        self._choosing = False
        with param.parameterized.batch_call_watchers(self._state):
            self._note_on_kin(found, mix_protocols=found.mixed)
            self._state.select(found.pulls[0].curve.key, tooth_at=found.pulls[0].middle)

    def _from_list(self, action: str, chosen: list[str], value: Any) -> None:
        state, keys = self._state, set(chosen)
        pulls = (
            [p for p in self._membership.every_speed.pulls if p.key in keys]
            if self._membership
            else []
        )
        if not pulls:
            return
        if action == "include":
            set_pooling(state, with_included(state.project.pooling, pulls, value))
        elif action == "label":
            with param.parameterized.batch_call_watchers(state):
                set_pooling(state, with_label(state.project.pooling, pulls, value))
                choose(state, group_by="label")
        elif action == "open":
            open_pull(state, pulls[0])
        else:
            state.select(pulls[0].curve.key, tooth_at=pulls[0].middle)
