"""The allowance counts what a user's files become, and refuses only what is new."""

import gc
import io
import tracemalloc
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spa_core import InputFile
from spa_lab.analysis.library import read_upload
from spa_lab.project.project import Upload
from spa_lab.session import heap
from spa_lab.session.allowance import Account, Allowance, OverAllowance, ServerMemory
from spa_lab.session.footprint import entry_blocks
from spa_lab.session.state import State
from spa_lab.views.population.view import PopulationView
from spa_lab.views.population.work import WorkPage
from tests.app.support import ManualWorkers, sawtooth_file

FILES = [sawtooth_file(f"saw{seed}.csv", seed=seed) for seed in range(3)]


class Tab:
    def __init__(self, account, **work):
        self.pool = ManualWorkers()
        allowance = Allowance(account)
        account.recount(join=allowance)
        self.state = State(self.pool.workers, allowance, **work)

    def drop(self, *files):
        self.state.add_files(files)
        self.pool.finish()
        return self

    def remove(self, name):
        self.state.remove(u.key for u in self.state.project.uploads if u.name == name)
        self.pool.finish()

    @property
    def names(self):
        return sorted(curve.trace.name for curve in self.state.library.curves)

    @property
    def message(self):
        return " ".join(note.text for note in self.state.messages)


@pytest.fixture(scope="module")
def one_curve():
    """What one of FILES takes when it is open."""
    account = Account(1e9)
    Tab(account).drop(FILES[0])
    return account.used


def test_companion_files_count_while_they_arrive_and_until_they_are_read():
    account = Account(1e6)
    tab = Tab(account)
    button = WorkPage(PopulationView(tab.state))._files

    def send(pieces):
        for index in range(pieces):
            last = index == pieces - 1
            piece = {"name": "a.xvg", "data": bytes(300_000), "ends_file": last}
            button._handle_msg({"pieces": [piece], "first": not index, "last": last, "total": 1})
            assert account.used <= account.limit

    send(4)
    assert "allowance of 1.0 MB" in tab.message
    assert account.used == 0
    send(3)
    assert account.used == 900_000
    tab.pool.finish()
    assert account.used == 0
    assert "a.xvg" in tab.message


def zipped(name, **members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, data in members.items():
            archive.writestr(member, data)
    return InputFile(name, stream.getvalue())


def peak_during(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_the_count_agrees_with_the_allocator(one_curve):
    upload = Upload.of((sawtooth_file(speed=100.0),))
    tracemalloc.start()
    entry = read_upload(upload, {})
    for curve in entry.curves:
        for trace in (curve.trace, *(tooth.trace for tooth in curve.teeth)):
            assert trace.force.size == trace.work.size
    gc.collect()
    allocated = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert sum(entry_blocks(entry).values()) == pytest.approx(allocated, rel=0.15)


def test_parsed_curves_count_and_a_refusal_loses_nothing(one_curve):
    limit = 1.9 * one_curve
    assert one_curve + 2 * len(FILES[1].data) < limit, "the file itself must fit"
    tab = Tab(Account(limit)).drop(FILES[0])
    before = tab.state.analysis
    tab.drop(FILES[1])
    assert "saw1.csv needs" in tab.message
    assert "allowance" in tab.message
    assert tab.names == ["saw0"]
    assert tab.state.analysis is before

    tab.remove("saw0.csv")
    assert (tab.names, tab.message) == (["saw1"], "")


def test_tabs_share_one_allowance_and_a_copied_tab_is_free(one_curve):
    account = Account(1.9 * one_curve)
    first = Tab(account).drop(FILES[0])
    copy = Tab(account, project=first.state.project, library=first.state.library)
    assert account.used == one_curve
    other = Tab(account).drop(FILES[1])
    assert other.names == []

    first.remove("saw0.csv")
    assert other.drop(FILES[1]).names == []
    copy.remove("saw0.csv")
    assert other.drop(FILES[1]).names == ["saw1"]


def test_a_full_allowance_still_lets_open_curves_be_corrected(one_curve):
    tab = Tab(Account(one_curve)).drop(FILES[0])
    (curve,) = tab.state.library.curves
    tab.state.edit(curve.key, type(curve.edits)(force_offset=5.0))
    tab.pool.finish()
    assert tab.state.analysis.curve.edits.force_offset == 5.0


@pytest.mark.parametrize("kind", ["zip", "nested zip", "npz"])
def test_a_small_archive_is_refused_before_it_is_unpacked(kind):
    size = 40_000_000
    if kind == "npz":
        stream = io.BytesIO()
        np.savez_compressed(stream, force=np.zeros(size // 8))
        file = InputFile("big.npz", stream.getvalue())
    else:
        file = zipped("big.zip", table=b"1,2\n" * (size // 4))
        file = zipped("big.zip", inner=file.data) if kind == "nested zip" else file
    account = Account(10e6)
    tab = Tab(account)
    assert peak_during(lambda: tab.drop(file)) < size / 10
    assert "big." in tab.message
    assert (tab.state.project.uploads, account.used) == ((), 0)


def test_simulated_curves_count_too(one_curve):
    tab = Tab(Account(1.5 * one_curve))
    entries = [read_upload(Upload.of((file,)), {}) for file in FILES]
    for entry, message in ((entries[0], False), (entries[0], False), (entries[1], True)):
        tab.state.add_entries(lambda entry=entry: [entry])
        tab.pool.finish()
        assert (tab.names, "allowance" in tab.message) == (["saw0"], message)


def test_a_new_name_brings_no_more_than_the_server_has(monkeypatch, one_curve):
    server = ServerMemory(10 * one_curve)
    server.accounts = {name: Account(1e9, server) for name in ("ada", "ben")}
    ada, ben = map(Tab, server.accounts.values())
    monkeypatch.setattr(heap, "resident", lambda: 8 * one_curve + ada.state.allowance.account.used)
    ada.drop(FILES[0])
    ada.state.allowance.receive(one_curve // 2)
    assert (ada.names, ben.drop(FILES[1]).names) == (["saw0"], [])
    assert "--total-memory" in ben.message
    ada.state.allowance.receive(0)
    ada.remove("saw0.csv")
    assert ben.drop(FILES[1]).names == ["saw1"]


def test_the_servers_memory_is_what_the_process_holds(monkeypatch):
    heap.release()
    server = ServerMemory(heap.resident() + 100e6)
    held = np.ones(150_000_000, np.uint8)
    assert server.free() < 0
    del held
    # An array that came from the heap goes back only at the next release, a second later.
    monkeypatch.setattr(heap, "_next_release", 0.0)
    assert server.free() > 50e6


def test_uploads_under_way_count():
    account = Account(100)
    first, second = Tab(account).state.allowance, Tab(account).state.allowance
    first.receive(60)
    with pytest.raises(OverAllowance):
        second.receive(60)
    first.receive(0)
    second.receive(60)
    assert account.used == 60


@settings(max_examples=10)
@given(
    steps=st.lists(st.tuples(st.integers(0, 1), st.integers(0, 2), st.integers(0, 3)), max_size=5)
)
def test_interleaved_tabs_stay_within_the_limit_and_leave_nothing_behind(one_curve, steps):
    account = Account(2.5 * one_curve)
    tabs = [Tab(account), Tab(account)]
    for which, file, jobs in steps:
        tabs[which].state.add_files([FILES[file]])
        for _ in range(jobs):
            if tabs[which].pool.waiting:
                tabs[which].pool.step()
    for tab in tabs:
        tab.pool.finish()
    assert account.used <= account.limit
    for tab in tabs:
        tab.state.remove([upload.key for upload in tab.state.project.uploads])
        tab.state.history.clear()
        tab.state.select()
        tab.pool.finish()
    assert account.used == 0


def test_a_name_that_is_a_path_reads_nothing_from_disk(tmp_path):
    path = tmp_path / "private.csv"
    path.write_bytes(FILES[0].data)
    name = str(path)
    tab = Tab(Account(1e9)).drop(
        InputFile(name, b""), InputFile("list.txt", name.encode()), zipped("a.zip", **{name: b""})
    )
    assert len(tab.state.project.uploads) == 3
    assert tab.names == []
