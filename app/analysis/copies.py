"""Knowing a recording again under another name, so that it is pooled only once."""

from collections.abc import Iterable
from dataclasses import replace

from spa_core.readers import recorded_files

from ..project.project import COPY, OWN, Upload


class Originals:
    """The first upload that was seen with each recording."""

    def __init__(self, uploads: Iterable[Upload] = ()) -> None:
        self._uploads = {key: upload for upload in reversed([*uploads]) for key in _keys(upload)}

    def find(self, upload: Upload) -> Upload | None:
        return next((self._uploads[key] for key in _keys(upload) if key in self._uploads), None)

    def of(self, upload: Upload) -> Upload | None:
        """Like `find`, but an upload that repeats none is an original from now on."""
        if not (original := self.find(upload)):
            self._uploads |= dict.fromkeys(_keys(upload), upload)
        return original


def with_copies_marked(uploads: Iterable[Upload]) -> tuple[Upload, ...]:
    """A saved project may hold a recording twice. The copy keeps its edits, but stands apart."""
    originals = Originals()
    return tuple(
        replace(upload, provenance=COPY)
        if upload.provenance == OWN and originals.of(upload)
        else upload
        for upload in uploads
    )


def _keys(upload: Upload) -> list[str]:
    """Many runs may share an input file, and all empty files are alike."""
    recorded = recorded_files(upload.files)
    pairs = zip(upload.files, upload.checksums, strict=True)
    return [checksum for file, checksum in pairs if file.data and file in recorded]
