"""When one tab's work is written to disk. Nothing here runs when a slider moves."""

import logging
import math
from concurrent.futures import Executor, Future

from ..project.project import Project
from .saved_work import Shelf, copy_name

_LONGEST_WAIT, _RETRY_SECONDS = 3.0, 5.0
_log = logging.getLogger(__name__)


class Autosave:
    """Call it from the server's thread only."""

    def __init__(self, shelf: Shelf, key: str, earlier: "Autosave | None" = None) -> None:
        self.name = copy_name(key)
        self.wanted: bool = bool(earlier and earlier.wanted)
        """Whether the tab has been worked in."""
        self.problem = ""
        """Why the last attempt failed."""
        self._shelf = shelf
        self._sources = {earlier.name} if earlier else set()
        self._replaced: set[str] = set()
        self._seen: Project | None = None
        self._saved: Project | None = None
        self._writing: Future[None] | None = None
        self._due, self._retry = math.inf, -math.inf

    def go_on_from(self, name: str, *, replace: bool) -> None:
        """This tab has that copy's work. With `replace`, the copy goes once ours is written."""
        self._sources.add(name)
        if replace:
            self._replaced.add(name)
        self._saved = None

    def renew(self) -> None:
        """The tab is open. Its copy is written again if another tab or server has taken it."""
        if self._saved and not self._writing and not self._shelf.renew(self.name):
            self._saved = None

    def follow(self, project: Project, now: float, disk: Executor) -> None:
        """Save once the project has come to rest, or if it has kept changing for a while."""
        resting, self._seen = project is self._seen, project
        if self._writing and self._writing.done():
            self._note(self._writing.exception(), now)
        if self._writing or project is self._saved or now < self._retry:
            return
        self._due = min(self._due, now + _LONGEST_WAIT)
        if resting or now >= self._due:
            self._saved, self._due = project, math.inf
            # Only once: a tab that is in fact open on another server writes its copy anew.
            replaced, self._replaced = self._replaced, set()
            self._writing = disk.submit(self._write, project, {*self._sources}, replaced)

    def finish(self, project: Project) -> None:
        """The program is stopping, and its threads have ended."""
        if project is not self._saved:
            try:
                self._write(project, self._sources, self._replaced)
            except OSError as error:
                self._note(error, 0)

    def _write(self, project: Project, sources: set[str], replaced: set[str]) -> None:
        self._shelf.write(self.name, project, sources)
        for name in replaced:
            self._shelf.delete(name)

    def _note(self, error: BaseException | None, now: float) -> None:
        if error and not self.problem:
            _log.warning("Work could not be saved: %s", error)
        self._writing = None
        self.problem = (getattr(error, "strerror", None) or repr(error)) if error else ""
        if error:
            self._saved, self._retry = None, now + _RETRY_SECONDS
