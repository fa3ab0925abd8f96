"""Any sequence of a user's actions ends where a plain model of lists and dictionaries says."""

import tempfile
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import spa_core as spa
from spa_core import CurveEdits, InputFile
from spa_lab.analysis import library
from spa_lab.analysis.analysis import Analysis
from spa_lab.analysis.measurement import Measurement
from spa_lab.project.project import ReadOptions, Upload
from spa_lab.project_file import pack_project
from spa_lab.server.saved_work import copy_name
from spa_lab.session import state
from tests.app.test_removing import force_map
from tests.readers.samples import jpk
from tests.sharing.support import NOBODY, Page, Server

FILES = {
    "map": force_map(),
    "one": InputFile("one.jpk-force", jpk(seed=5)),
    "two": InputFile("two.jpk-force", jpk(seed=6)),
}
CURVES = {"map": 3, "one": 1, "two": 1}
KEYS = {name: Upload.of((file,)).key for name, file in FILES.items()}
drops = st.sets(st.sampled_from(sorted(FILES)), min_size=1)


@dataclass
class Work:
    offsets: dict = field(default_factory=dict)
    """Every curve in the list, as (file, index), with its baseline shift."""
    warmed: set = field(default_factory=set)
    """The files that were given a temperature."""
    seed: int = 0


def key_of(curve):
    return f"{KEYS[curve[0]]}/{curve[1]}"


class User(RuleBasedStateMachine):
    """Background jobs pile up between the rules, as they do for someone who clicks quickly."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.open_page()
        self.work = Work()

    def open_page(self):
        self.page = Page(Server(Path(self.folder.name, "work")))
        self.state, self.past, self.future = self.page.state, [], []

    def changes_to(self, work):
        if work != self.work:
            self.past, self.work, self.future = [*self.past, self.work], work, []

    def some_curve(self, data):
        return data.draw(st.sampled_from(sorted(self.work.offsets)))

    @initialize(names=drops)
    def begin(self, names):
        self.drop(names)

    @rule(names=drops)
    def drop(self, names):
        self.page.drop(*(FILES[name] for name in sorted(names)))
        work = deepcopy(self.work)
        for name in names:
            for index in range(CURVES[name]):
                work.offsets.setdefault((name, index), 0)
        self.changes_to(work)

    @precondition(lambda self: self.work.offsets)
    @rule(data=st.data(), offset=st.integers(1, 3))
    def edit(self, data, offset):
        curve, work = self.some_curve(data), deepcopy(self.work)
        self.state.edit(key_of(curve), CurveEdits(force_offset=offset))
        work.offsets[curve] = offset
        self.changes_to(work)

    @precondition(lambda self: self.work.offsets)
    @rule(data=st.data())
    def warm(self, data):
        name, work = self.some_curve(data)[0], deepcopy(self.work)
        self.state.set_options({KEYS[name]: ReadOptions(temperature=310.0)})
        work.warmed.add(name)
        self.changes_to(work)

    @precondition(lambda self: self.work.offsets)
    @rule(data=st.data(), amount=st.integers(1, 3))
    def remove(self, data, amount):
        curves, work = {self.some_curve(data) for _ in range(amount)}, deepcopy(self.work)
        self.state.remove(map(key_of, curves))
        work.offsets = {c: offset for c, offset in work.offsets.items() if c not in curves}
        work.warmed &= {name for name, _ in work.offsets}
        self.changes_to(work)

    @precondition(lambda self: self.work.offsets)
    @rule(data=st.data())
    def select(self, data):
        self.state.select(key_of(self.some_curve(data)))

    @rule(seeds=st.lists(st.integers(1, 50), min_size=1, max_size=3, unique=True))
    def drag(self, seeds):
        self.state.begin_gesture()
        for seed in seeds:
            self.state.set_settings(seed=seed)
        if seeds != [self.work.seed]:
            self.future = []
        self.changes_to(Work(self.work.offsets, self.work.warmed, seeds[-1]))

    @rule(times=st.integers(1, 3))
    def undo(self, times):
        for _ in range(times):
            self.state.undo()
            if self.past:
                self.future.append(self.work)
                self.work = self.past.pop()

    @precondition(lambda self: self.future)
    @rule()
    def redo(self):
        self.state.redo()
        self.past.append(self.work)
        self.work = self.future.pop()

    @precondition(lambda self: self.page.pool.waiting)
    @rule()
    def one_job_ends(self):
        self.page.pool.step()

    @rule()
    def save_and_reopen(self):
        saved, work = pack_project(self.state.project), self.work
        self.open_page()
        self.page.drop(InputFile("work.spalab", saved))
        self.work = Work()
        self.changes_to(work)

    @rule()
    def kill_and_restart(self):
        self.page.server.wait()
        address = self.page.session.key
        self.open_page()
        if copy := self.page.server.sessions.shelf(NOBODY).find(copy_name(address)):
            self.page.restore(copy)

    @invariant()
    def the_buttons_agree(self):
        assert list(map(bool, self.state.next_steps)) == [bool(self.past), bool(self.future)]

    @rule()
    def look(self):
        self.page.pool.finish()
        shown = {
            curve.key: (curve.edits.force_offset, curve.trace.temperature == 310)
            for curve in self.state.library.curves
        }
        work = self.work
        assert shown == {key_of(c): (n, c[0] in work.warmed) for c, n in work.offsets.items()}
        assert self.state.settings.seed == work.seed
        assert self.state.project.selection.curve in (shown or [""])
        assert self.state.analysis is None or self.state.analysis.curve in self.state.library.curves
        pooled = {
            sum(len(p.motions) for p in c.measurement.parts) for c in self.state.library.curves
        }
        assert pooled <= {len(shown)}

    def teardown(self):
        with self.folder:
            self.look()


def test_any_sequence_ends_as_the_model_says(monkeypatch):
    # The science would take all the time, and has no say in what is kept.
    monkeypatch.setattr(spa, "read", cache(spa.read))
    monkeypatch.setattr(library, "find_teeth", lambda trace, **choices: [])
    monkeypatch.setattr(state, "analyse", lambda c, _, s, last: Analysis(curve=c, settings=s))
    monkeypatch.setattr(library, "measure", lambda parts: Measurement(parts=tuple(parts)))
    run_state_machine_as_test(User, settings=settings(max_examples=25, stateful_step_count=30))
