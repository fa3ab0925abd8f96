"""A self-contained HTML page. It holds no script, and its policy forbids any request."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from ..content import theme
from ..content.notes import Note
from ..content.readouts import Readout
from ..project.safe_text import printable
from ..project.saved import VERSION


@dataclass(frozen=True)
class Picture:
    svg: bytes
    caption: str
    wide: bool = False

    @property
    def address(self) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(self.svg).decode()}"


@dataclass(frozen=True)
class ReportSection:
    """Its parts appear in this order, and all of them as plain text."""

    title: str = ""
    notes: Sequence[Note] = ()
    text: str = ""
    readouts: Sequence[Readout] = ()
    pictures: Sequence[Picture] = ()
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    code: str = ""


def to_html(title: str, subtitle: str, sections: Sequence[ReportSection]) -> bytes:
    page = _template().render(
        title=title,
        subtitle=subtitle,
        sections=sections,
        version=VERSION,
        colours=theme.LIGHT,
        good=theme.CHAIN,
        warning=theme.MEASURED,
    )
    return page.encode()


@cache
def _template() -> Any:
    from jinja2 import Environment

    environment = Environment(autoescape=True, finalize=lambda value: printable(str(value)))
    return environment.from_string((files("spa_lab") / "web" / "report.html").read_text("utf-8"))
