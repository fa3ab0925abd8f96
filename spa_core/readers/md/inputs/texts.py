"""What the input languages share: files that name one another, braces and numbers."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ...core.files import base_name, decode
from ...core.raw_pull import Settings

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Text:
    name: str
    """Without its folder, as another input file would name it."""
    text: str


def texts(settings: Settings, *kinds: str) -> list[Text]:
    files = (file for kind in kinds for file in settings.get(kind, ()))
    return [Text(base_name(file.name), decode(file.data).replace("\r", "")) for file in files]


def same_name(one: str, other: str) -> bool:
    return base_name(one).lower() == base_name(other).lower()


def named(files: Iterable[Text], name: str) -> Text | None:
    return next((file for file in files if same_name(file.name, name)), None)


def preferred(items: Sequence[_Item], wanted: Callable[[_Item], object]) -> list[_Item]:
    """Those that are wanted or, since files get renamed and runs extended, else all."""
    return [item for item in items if wanted(item)] or list(items)


def or_none(items: Sequence[_Item]) -> Sequence[_Item | None]:
    """With no input at hand, a run is read once without any."""
    return items if items else [None]


def to_number(word: str | None) -> float | None:
    try:
        number = float(word or "")
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def is_on(word: str | None) -> bool:
    return (word or "").lower() in ("on", "yes", "true", "1")


def past_closing(text: str, start: int) -> int:
    """The position after the brace or bracket that closes the one at `start`."""
    depth = 0
    for mark in re.compile(r"[{}]" if text[start] == "{" else r"[\[\]]").finditer(text, start):
        depth += 1 if mark[0] == text[start] else -1
        if not depth:
            return mark.end()
    return len(text)
