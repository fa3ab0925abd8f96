"""The two passes over the files: one measures the instrument, and the other fits the teeth."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

import spa_core as spa
from spa_core import InputError
from spa_core.display import count

from ..project.safe_text import printable
from . import earlier
from .instruments import BlockInstruments
from .journal import Journal, Outcome
from .listing import Listing, in_blocks
from .plan import Inputs, Job
from .pool import Work, outcomes
from .spool import Spool
from .worker import Task, first_pass, fit

# Workers are forked, which is unsafe while tqdm's own thread runs.
tqdm.monitor_interval = 0


def warn(text: str) -> None:
    tqdm.write(printable(text), file=sys.stderr)


@dataclass(frozen=True, kw_only=True)
class Passes:
    journal: Journal
    spool: Spool
    task: Task
    workers: int
    jobs_in: Callable[[list[Path]], Iterable[Job]]
    """The jobs that this run would make of other files."""
    _last: dict[tuple[str, ...], BlockInstruments] = field(default_factory=dict)
    """The instruments of the block that was measured last, by its keys."""

    def run(self, jobs: Listing[Job], inputs: Inputs) -> dict[str, spa.Instrument | None]:
        """Returns today's instruments by id. Past the first block, only their ids are kept."""
        journal = self.journal
        journal.relocate((job.key, earlier.origin_of(job)) for job in jobs)
        if gone := list(earlier.removed(jobs, inputs, journal)):
            warn(
                f"{count(len(gone), 'file')} of an earlier run, such as {gone[0]}, can no longer "
                "be found there, and will leave the summary and the instrument."
            )
            journal.drop_inputs(gone)
        settled: set[str] = set()
        for block in _announced(in_blocks(jobs, len(jobs))):
            settled |= self._first_pass(block)
        journal.sweep()
        instruments: dict[str, spa.Instrument | None] = {}
        for keys in _announced(journal.blocks()):
            pooling = self._instruments(keys)
            for measurement in pooling.measurements.values():
                if measurement.problem:
                    warn(measurement.problem)
            journal.add_instruments(pooling.descriptions())
            named = {key: job for key in keys if (job := jobs.get(key)) and job.fitted}
            self._fit(self._waiting(named, settled, pooling), pooling)
            keep = not instruments
            for name, instrument in pooling.instruments.items():
                instruments.setdefault(name, instrument if keep else None)
        return instruments

    def find_again(self, jobs: Listing[Job], keys: set[str]) -> tuple[list[Job], Task]:
        """Those of these jobs that are still there, in the first block that holds any of them."""
        block = next((block for block in self.journal.blocks() if not keys.isdisjoint(block)), [])
        wanted = keys.intersection(block)
        found = [job for key in wanted if (job := jobs.get(key))]
        gone = wanted - {job.key for job in found}
        found += earlier.recalled(gone, self.journal, self.jobs_in)
        pooling = self._last.pop(tuple(block), None) or self._instruments(block)
        return found, replace(self.task, pooling=pooling)

    def outcomes(
        self, jobs: Sequence[Job], work: Work, **options: int
    ) -> AbstractContextManager[Iterator[tuple[Job, Outcome]]]:
        sent = (replace(job, prepared=self.spool.get(job.key)) for job in jobs)
        return closing(outcomes(sent, work, max(min(self.workers, len(jobs)), 1), **options))

    def _instruments(self, keys: list[str]) -> BlockInstruments:
        self._last.clear()
        self._last[tuple(keys)] = found = BlockInstruments.of(self.journal.motions(keys))
        return found

    def _first_pass(self, jobs: Sequence[Job]) -> set[str]:
        """Read what is new. Returns the keys of the jobs that need no second pass."""
        journal, settled = self.journal, set()

        def keep(job: Job, outcome: Outcome) -> list[str]:
            if outcome.failure:
                journal.drop_inputs([job.key])
            else:
                journal.add_input(job.key, job.provenance.note, earlier.origin_of(job), outcome)
                self.spool.put(job.key, outcome.prepared)
            if not (outcome.failure or outcome.curves):
                return []
            settled.add(job.key)
            return journal.record(job.key, outcome, [])

        new = [job for job in jobs if not _is_unchanged(job, journal.fingerprint(job.key))]
        self._each(new, partial(first_pass, task=self.task), keep, "Reading")
        return settled

    def _waiting(
        self, named: Mapping[str, Job], settled: set[str], pooling: BlockInstruments
    ) -> list[Job]:
        """What has no results yet, and what was fitted with another instrument than today's."""
        journal = self.journal
        outdated = {
            key
            for key, used in journal.fitted_with(pooling.given).items()
            if used != self._stamp(key, pooling) and key not in settled
        }
        due = [key for key in named if key not in settled]
        waiting = [named[key] for key in due if key in outdated or not journal.is_done(key)]
        if done := len(due) - len(waiting):
            warn(f"{done:,} of {len(named):,} were done before.")
        unnamed = outdated - named.keys()
        waiting += earlier.recalled(unnamed, journal, self.jobs_in)
        if again := sum(job.key in outdated for job in waiting):
            warn(
                "The instrument has changed with the set of curves, so the teeth of "
                f"{count(again, 'earlier file')} are fitted again."
            )
        return sorted(waiting, key=lambda job: job.key)

    def _stamp(self, key: str, pooling: BlockInstruments) -> list[str]:
        """What a job's results depend on besides its own files."""
        given = pooling.given[key]
        # A tooth's report names the files that were pooled, and their other instruments.
        return [*given, pooling.files_checksum] if given and "report" in self.task.extras else given

    def _fit(self, jobs: Sequence[Job], pooling: BlockInstruments) -> None:
        def keep(job: Job, outcome: Outcome) -> list[str]:
            if outcome.fingerprint not in ("", self.journal.fingerprint(job.key)):
                outcome = Outcome(failure=f"{job.key}: it changed during the run. Run this again.")
            return self.journal.record(job.key, outcome, self._stamp(job.key, pooling))

        task = replace(self.task, pooling=pooling)
        self._each(jobs, partial(fit, task=task), keep, "Analysing")

    def _each(
        self, jobs: Sequence[Job], work: Work, keep: Callable[[Job, Outcome], list[str]], verb: str
    ) -> None:
        """`keep` stores an outcome, and returns the causes of its failures."""
        if not jobs:
            return
        pause = 0.2 if sys.stderr.isatty() else 5.0
        with self.outcomes(jobs, work) as finished:
            for job, outcome in tqdm(finished, verb, len(jobs), unit="file", mininterval=pause):
                for text in (*keep(job, outcome), *(f"{job.key}: {w}" for w in outcome.warnings)):
                    warn(text)


def _announced(blocks: Iterable[list[Any]]) -> Iterator[list[Any]]:
    """The progress bar starts again with each block, so say where the run is."""
    done = 0
    for block in blocks:
        if done:
            warn(f"Files {done + 1:,} to {done + len(block):,}:")
        yield block
        done += len(block)


def _is_unchanged(job: Job, fingerprint: str | None) -> bool:
    try:
        return fingerprint is not None and fingerprint == job.fingerprint()
    except InputError:  # said again when the file is read
        return False
