"""Who gets a tab's work back, and for how long."""

import time
import weakref

from spa_lab.project.project import Project
from spa_lab.server.login import Logins, User
from spa_lab.server.options import ServerOptions
from spa_lab.server.sessions import Sessions

ADA = User("browser 1", "ada")


def kept_session(sessions, user=ADA):
    session = sessions.start(user)
    session.work = {"project": Project()}
    sessions.keep(session)
    return session


def test_work_needs_the_key_the_name_and_the_browser():
    sessions = Sessions(ServerOptions())
    session = kept_session(sessions)
    assert sessions.find(session.key, ADA) is session
    assert sessions.find("", ADA) is None
    for other in (User("browser 2", "ada"), User("browser 1", "ben"), User()):
        assert sessions.find(session.key, other) is None
        assert sessions.closed(other) == []


def test_the_allowance_goes_by_name():
    sessions = Sessions(ServerOptions(memory_bytes=100))
    kept_session(sessions).allowance.receive(60)
    assert sessions.start(User("browser 2", "ada")).allowance.account.used == 60
    assert sessions.start(User("browser 1", "ben")).allowance.account.used == 0


def test_a_full_server_opens_only_kept_work():
    sessions = Sessions(ServerOptions(total_memory_bytes=1))
    key = kept_session(sessions).key
    assert sessions.admits(key, ADA)
    assert not sessions.admits("", ADA)
    assert not sessions.admits(key, User("browser 2", "ben"))
    assert Sessions(ServerOptions(total_memory_bytes=1e12)).admits("", ADA)


def test_a_login_lasts_a_day(monkeypatch):
    logins, start = Logins("correct horse"), time.time()
    token = logins.begin(ADA)
    for hours, user in ((23.9, ADA), (24.1, None)):
        monkeypatch.setattr(time, "time", lambda hours=hours: start + 3600 * hours)
        assert logins.user(token) == user


def test_only_closed_tabs_expire_and_their_work_is_freed():
    now = 0
    sessions = Sessions(ServerOptions(keep_seconds=60), clock=lambda: now)
    opened, closed = kept_session(sessions), kept_session(sessions)
    key, project = closed.key, weakref.ref(closed.work["project"])
    now = 1000
    sessions.close(closed)
    del closed

    now = 1059
    assert sessions.expire() == 0
    assert sessions.find(key, ADA).work["project"] is project()
    now = 1060
    assert sessions.expire() == 1
    assert (sessions.find(key, ADA), project()) == (None, None)
    assert sessions.find(opened.key, ADA) is opened
