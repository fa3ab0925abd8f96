"""Fits many pulls in the background, in short turns, so that it can report and be stopped."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from ..analysis.members import Member, Membership
from ..analysis.pool import Fit, fit_pull, fit_settings
from ..project.project import Settings
from .jobs import Lane

_TURN = 0.3  # s


class Fitter:
    """Keeps the fits of the current settings. Call it from the session's thread only."""

    def __init__(self, lane: Lane, on_progress: Callable[[], None]) -> None:
        self._lane, self._on_progress = lane, on_progress
        self._settings = Settings()
        self._wanted: tuple[Member, ...] = ()
        self.fits: dict[Member, Fit] = {}
        self.stopped = False

    @property
    def waiting(self) -> list[Member]:
        return [pull for pull in self._wanted if pull not in self.fits]

    @property
    def working(self) -> bool:
        return not self.stopped and bool(self.waiting)

    def follow(self, membership: Membership, settings: Settings) -> None:
        """Take one more turn if there is anything to fit. `on_progress` follows it."""
        if fit_settings(settings) != fit_settings(self._settings):
            self.fits, self.stopped = {}, False
        # A new dictionary each time, since a job may still be reading the last one.
        self.fits = {
            pull: self.fits[pull] for pull in membership.current.pulls if pull in self.fits
        }
        if self.stopped and set(self._wanted).isdisjoint(membership.included):
            self.stopped = False
        self._settings, self._wanted = settings, membership.included
        if self.working and not self._lane.busy:
            job = partial(_one_turn, self.waiting, settings)
            self._lane.submit(job, partial(self._receive, settings))

    def _receive(self, settings: Settings, fits: dict[Member, Fit]) -> None:
        # After a stop nothing more is taken, or the pulls done so far would be pooled twice.
        if not self.stopped and fit_settings(settings) == fit_settings(self._settings):
            self.fits = self.fits | fits
        self._on_progress()


def _one_turn(pulls: Sequence[Member], settings: Settings) -> dict[Member, Fit]:
    deadline, fits = time.monotonic() + _TURN, {}
    for pull in pulls:
        fits[pull] = fit_pull(pull, settings)
        if time.monotonic() > deadline:
            break
    return fits
