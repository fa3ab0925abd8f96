"""Undo and redo. Projects are frozen and share what they have in common, so a step is small."""

import threading
from dataclasses import dataclass, replace

from ..analysis.library import Entry, Library
from ..project.changes import Change, change_between
from ..project.project import Project
from .footprint import Blocks, blocks_of

MOST_STEPS = 100
MOST_BYTES = 1_000_000_000
# A worker thread that needs room makes a history forget.
_lock = threading.RLock()


@dataclass(frozen=True, kw_only=True, eq=False)
class UndoStep:
    """The way from `origin` to `target`."""

    change: Change
    origin: Project
    target: Project
    entries: tuple[Entry, ...]
    """What had been read of `target` and is of no use to `origin`, to spare reading it again."""
    blocks: Blocks
    """The memory of those entries, and of the files that only `target` has."""
    action: object = None
    """Changes that come of the same action of the user are one step."""


def _way_back(change: Change, before: Project, after: Project, library: Library) -> UndoStep:
    remaining = {upload.key: upload for upload in after.uploads}
    lost = [upload for upload in before.uploads if remaining.get(upload.key) is not upload]
    entries = tuple(
        entry
        for upload in lost
        if (entry := library.entries.get(upload.key)) and entry.curves and entry.lists(upload)
    )
    blocks = blocks_of(lost, entries)
    return UndoStep(change=change, origin=after, target=before, entries=entries, blocks=blocks)


class History:
    """The next step in either direction is the last of its tuple."""

    def __init__(self, earlier: "History | None" = None) -> None:
        self.back: tuple[UndoStep, ...] = earlier.back if earlier else ()
        self.forth: tuple[UndoStep, ...] = earlier.forth if earlier else ()

    @property
    def heavy(self) -> list[UndoStep]:
        """The steps that hold files or curves."""
        return [step for step in (*self.back, *self.forth) if step.blocks]

    @property
    def next_changes(self) -> tuple[Change | None, ...]:
        return tuple(steps[-1].change if steps else None for steps in (self.back, self.forth))

    def blocks(self) -> Blocks:
        return {key: size for step in self.heavy for key, size in step.blocks.items()}

    def record(self, before: Project, after: Project, library: Library, action: object) -> None:
        """`library` is still that of `before`."""
        if not (change := change_between(before, after)):
            return
        with _lock:
            back = list(self.back)
            if back and back[-1].action is action and not _is_another_choice(change, back[-1]):
                before = back.pop().target
                change = change_between(before, after)
            if change:
                back.append(replace(_way_back(change, before, after, library), action=action))
            self.back, self.forth = tuple(back[-MOST_STEPS:]), ()
            while len(self.heavy) > 1 and sum(self.blocks().values()) > MOST_BYTES:
                self.forget()

    def undo(self, library: Library) -> UndoStep | None:
        with _lock:
            step, self.back, self.forth = _taken(self.back, self.forth, library)
        return step

    def redo(self, library: Library) -> UndoStep | None:
        with _lock:
            step, self.forth, self.back = _taken(self.forth, self.back, library)
        return step

    def forget(self) -> bool:
        """Give up the farthest step that holds memory, and those beyond it, if there is one."""
        with _lock:
            for direction in ("back", "forth"):
                steps = getattr(self, direction)
                if heavy := [index for index, step in enumerate(steps) if step.blocks]:
                    setattr(self, direction, steps[heavy[0] + 1 :])
                    return True
        return False

    def clear(self) -> None:
        with _lock:
            self.back = self.forth = ()


def _is_another_choice(change: Change, last: UndoStep) -> bool:
    return change.is_choice and last.change.is_choice and change != last.change


def _taken(
    ahead: tuple[UndoStep, ...], behind: tuple[UndoStep, ...], library: Library
) -> tuple[UndoStep | None, tuple[UndoStep, ...], tuple[UndoStep, ...]]:
    if not ahead:
        return None, ahead, behind
    step = ahead[-1]
    return step, ahead[:-1], (*behind, _way_back(step.change, step.origin, step.target, library))
