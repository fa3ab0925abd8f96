"""Writing measurements into docs/validation.md and docs/performance.md, a section at a time."""

import os
import platform
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def hardware() -> str:
    processor = platform.machine()
    with suppress(OSError):
        names = re.findall(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
        processor = names[0] if names else processor
    system = f"{platform.system()}, Python {platform.python_version()}"
    return f"{processor}, {os.cpu_count()} cores, {system}"


def write(page: str, lines: Iterable[str], *, keep: bool = True) -> None:
    """Print the lines as they come. If kept, they replace the sections with the same headings."""
    text = ""
    for line in lines:
        print(line, flush=True)
        text += f"{line}\n"
    if not keep:
        return
    path = DOCS / page
    sections = _sections(path.read_text(encoding="utf-8")) | _sections(text)
    path.write_text("\n\n".join(sections.values()) + "\n", encoding="utf-8")


def _sections(text: str) -> dict[str, str]:
    parts = (part.strip() for part in re.split(r"(?m)^(?=## )", text))
    return {part.partition("\n")[0]: part for part in parts if part}
