"""What has become of the files that earlier runs into this folder analysed."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from spa_core import InputError

from .journal import Journal, Origin
from .listing import Listing
from .plan import Inputs, Job, add_job


def under_earlier_names(jobs: Listing[Job], journal: Journal) -> Listing[Job]:
    """A file that an earlier run reached by another path must not enter the summary twice."""
    if all(key in jobs for key in journal.keys()):  # noqa: SIM118
        return jobs
    renamed = Listing[Job]()
    for job in jobs:
        new = journal.fingerprint(job.key) is None
        earlier = new and _as_earlier(job, journal, lambda key: not (key in jobs or key in renamed))
        add_job(renamed, earlier or job)
    jobs.close()
    return renamed


def removed(jobs: Listing[Job], inputs: Inputs, journal: Journal) -> Iterator[str]:
    """Of earlier jobs that a run lacks, those that lay in a folder, zip or project it reads."""
    folders = {place.resolve() for place in inputs.places if place.is_dir()}
    named = {place.resolve() for place in inputs.places}
    for key in (key for key in journal.keys() if key not in jobs):  # noqa: SIM118
        path = journal.origin(key).paths[0]
        read = path in named or inputs.files.has_path(path)
        if read if os.path.exists(path) else folders.intersection(path.parents):
            yield key


def recalled(
    keys: Collection[str], journal: Journal, jobs_in: Callable[[list[Path]], Iterable[Job]]
) -> list[Job]:
    """The earlier jobs whose files are still where they were, and unchanged."""
    paths = {path for key in keys for path in journal.origin(key).paths}
    found: dict[str, Job] = {}
    with suppress(InputError):
        for job in jobs_in(sorted(filter(os.path.isfile, paths))):
            if earlier := _as_earlier(job, journal, lambda key: key in keys and key not in found):
                found[earlier.key] = earlier
    return list(found.values())


def origin_of(job: Job) -> Origin:
    return Origin(names=[file.name for file in job.files], paths=list(job.paths))


def _as_earlier(job: Job, journal: Journal, is_free: Callable[[str], bool]) -> Job | None:
    """The job under the key and the names of an earlier one with the same contents."""
    with suppress(InputError):  # said again when the file is read
        for key in filter(is_free, journal.keys(job.fingerprint())):
            names = journal.origin(key).names
            files = (replace(f, name=name) for f, name in zip(job.files, names, strict=True))
            return replace(job, key=key, files=tuple(files))
    return None
