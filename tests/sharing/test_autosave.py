"""The copies on disk: whole at any moment, private, and each tab's own."""

import os
import stat
import sys
import time
from pathlib import Path

import pytest

from spa_core import InputFile
from spa_lab.server import saved_work
from spa_lab.server.login import User
from tests.sharing.support import NOBODY, Page, Server

# Files that are refused are saved like any other, and take no time to fit.
A, B, C = (InputFile(f"{name}.csv", name.encode() * 1000) for name in "abc")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "spa-lab" / "work"


@pytest.fixture
def writes(monkeypatch):
    written, write = [], saved_work._write
    monkeypatch.setattr(saved_work, "_write", lambda p, d: (written.append(p.name), write(p, d)))
    return written


def test_raw_files_are_written_once_and_a_drag_rarely(folder, writes):
    server = Server(folder)
    page = Page(server)
    server.wait()
    assert not folder.exists()
    page.drop(A, B)
    assert len(writes) == 3
    for seed in range(1, 21):
        page.state.set_settings(seed=seed)
        server.wait(ticks=1)
    server.wait()
    assert writes[3:] == ["work.json"] * 2, "once in these 4 s, and once at rest"

    again = Page(Server(folder)).restore()
    assert again.state.project == page.state.project
    assert writes[5:] == ["work.json"]
    again.state.remove([again.state.project.uploads[0].key])
    again.server.wait()
    assert [p.read_bytes() for p in folder.glob("*/*/*") if p.suffix != ".json"] == [B.data]


@pytest.mark.skipif(sys.platform == "win32", reason="the folder's own access list applies")
def test_only_the_account_can_read_it(folder):
    Page(Server(folder)).drop(A)
    modes = {stat.S_IMODE(p.stat().st_mode) for p in (folder.parent, *folder.parent.rglob("*"))}
    assert modes == {0o700, 0o600}


@pytest.mark.parametrize("cut", range(2))
def test_a_write_that_is_cut_off_leaves_the_last_copy_and_is_tried_again(folder, monkeypatch, cut):
    page, done, rename = Page(Server(folder)).drop(A), [], Path.replace

    def fail(path, target):
        if len(done) == cut:
            raise OSError(28, "No space left on device")
        done.append(rename(path, target))

    page.state.remove([page.state.project.uploads[0].key])
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", fail)
        page.drop(B)
    assert page.session.autosave.problem == "No space left on device"
    shelf = page.server.sessions.shelf(NOBODY)
    assert [upload.files for upload in shelf.read(*shelf.copies()).uploads] == [(A,)]
    page.server.wait(seconds=5)
    assert (Server(folder).titles(), page.session.autosave.problem) == (["b.csv"], "")


def test_tabs_and_servers_keep_apart(folder):
    first, second = Server(folder), Server(folder)
    pages = [Page(first).drop(A), Page(first).drop(B), Page(second).drop(C)]
    assert (first.titles(), second.titles()) == (["c.csv"], ["a.csv", "b.csv"])

    # The other server cannot know that this work is still open.
    thief = Page(first).restore()
    thief.state.set_settings(seed=9)
    first.wait()
    pages[2].session.autosave.renew()
    second.wait()
    assert Server(folder).titles() == ["a.csv", "b.csv", "c.csv", "c.csv"]

    first.sessions.close(pages[0].session)
    for page in pages[:2]:
        first.sessions.delete_copy(NOBODY, page.session.autosave.name)
    first.wait()
    assert Server(folder).titles() == ["b.csv", "c.csv", "c.csv"]


@pytest.mark.parametrize(
    ("passwords", "elsewhere"), [("the group's", []), ({"ada": "x", "ben": "y"}, ["a.csv"])]
)
def test_each_user_is_offered_their_own(folder, passwords, elsewhere):
    ada, ben = User("browser 1", "ada"), User("browser 1", "ben")
    before = Server(folder, passwords=passwords)
    Page(before, ada).drop(A), Page(before, ben).drop(B)
    after = Server(folder, passwords=passwords)
    assert (after.titles(ada), after.titles(ben)) == (["a.csv"], ["b.csv"])
    assert after.titles(User("browser 2", "ada")) == elsewhere
    assert Server(folder).titles() == []


def test_old_copies_expire_unless_their_tab_is_open(folder):
    server = Server(folder)
    _, kept = Page(server).drop(A), Page(server).drop(B)
    long_ago = time.time() - (saved_work.KEEP_DAYS + 1) * 86_400
    for copy in folder.glob("*/*"):
        os.utime(copy, (long_ago, long_ago))
    kept.session.autosave.renew()
    restarted = Server(folder)
    restarted.wait()
    assert (restarted.titles(), len(list(folder.glob("*/*")))) == (["b.csv"], 1)


def test_a_copy_that_is_damaged_or_too_large_gets_a_message_and_stays(folder):
    Page(Server(folder)).drop(A)
    assert "allowance" in Page(Server(folder, memory_bytes=10)).restore().state.messages[0].text
    next(path for path in folder.glob("*/*/*") if path.suffix != ".json").write_bytes(b"other")
    assert "damaged" in Page(Server(folder)).restore().state.messages[0].text
    assert Server(folder).titles() == ["a.csv"]


def test_stopping_saves_the_last_moment(folder):
    page = Page(Server(folder)).drop(A)
    page.state.set_settings(seed=5)
    page.server.sessions.save_at_exit()
    assert Page(Server(folder)).restore().state.settings.seed == 5
