import ast
import re
from pathlib import Path

import pytest

from spa_core import thresholds

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*ROOT.glob("*.md"), *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "name", ["python.md", "curves.md", "screening.md", "simulator.md", "tweezers.md"]
)
def test_the_examples_run(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / name).read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def threshold_rows():
    body = ast.parse(Path(thresholds.__file__).read_text(encoding="utf-8")).body[1:]
    for assignment, meaning in zip(body[::2], body[1::2], strict=True):
        name = assignment.targets[0].id
        yield f"| `{name}` | {getattr(thresholds, name):.3g} | {meaning.value.value} |"


def test_the_method_states_every_threshold_and_names_files_that_exist():
    root = Path(__file__).parents[1]
    method = (root / "docs/method.md").read_text(encoding="utf-8")
    assert "\n".join(threshold_rows()) + "\n\n" in method
    named = re.findall(r"`([\w/]+\.py)`", method)
    assert len(named) > 15
    assert [name for name in named if not (root / "spa_core" / name).exists()] == []
