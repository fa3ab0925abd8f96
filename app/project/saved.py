"""What every saved file has in common: checked JSON, and writing that is all or nothing."""

import json
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec

VERSION = version("spa-lab")
PARTIAL_SUFFIX = ".spa-partial"

_Kind = TypeVar("_Kind")


def json_bytes(data: Any) -> bytes:
    return (json.dumps(data, indent=1, default=_plain) + "\n").encode()


def _plain(value: Any) -> Any:
    return sorted(value) if isinstance(value, set | frozenset) else value.tolist()


def typed(kind: type[_Kind], data: Any) -> _Kind:
    """The dataclass that JSON `data` describes. Missing fields take their defaults.

    Raises ValueError for a wrong type, and for an unknown field, which might change the numbers.
    """
    try:
        value = msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from error
    for name in _unknown_fields(data, value):
        raise ValueError(f"“{name[:40]}” is not known to SPA Lab {VERSION}")
    return value


def _unknown_fields(data: Any, value: Any) -> Iterator[str]:
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        for name, given in data.items():
            yield from _unknown_fields(given, value[name]) if name in value else [name]
    elif isinstance(value, tuple):
        for given, item in zip(data, value, strict=True):
            yield from _unknown_fields(given, item)


@contextmanager
def replacing(path: Path, *, durable: bool = True, mode: int = 0o666) -> Iterator[BinaryIO]:
    """`path` holds its old contents or the new, never a part. `durable` outlasts a power cut."""
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
