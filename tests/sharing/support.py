"""A server's bookkeeping without a browser: its clock, its jobs and its disk move on demand."""

from spa_lab.server.login import User
from spa_lab.server.offers import restore
from spa_lab.server.options import ServerOptions
from spa_lab.server.sessions import Sessions
from spa_lab.session.state import State
from tests.app.support import ManualWorkers

NOBODY = User()


class Server:
    def __init__(self, folder, **options):
        self.now = 0.0
        self.sessions = Sessions(ServerOptions(autosave=folder, **options), lambda: self.now)

    def wait(self, seconds=0.2, ticks=3):
        for _ in range(ticks):
            self.now += seconds
            self.sessions.save()
            self.sessions._disk.submit(int).result()

    def titles(self, user=NOBODY):
        return sorted(copy.title for copy in self.sessions.offers(user))


class Page:
    def __init__(self, server, user=NOBODY):
        self.server, self.pool = server, ManualWorkers()
        self.session = session = server.sessions.start(user)
        self.state = state = State(self.pool.workers, session.allowance)
        session.work["project"] = state.project
        state.param.watch(lambda event: session.work.update(project=state.project), "project")
        server.sessions.keep(session)

    def drop(self, *files):
        self.state.add_files(files)
        self.pool.finish()
        self.server.wait()
        return self

    def restore(self, copy=None):
        sessions = self.server.sessions
        restore(sessions, self.session, self.state, copy or sessions.offers(self.session.user)[0])
        self.pool.finish()
        self.server.wait()
        return self
