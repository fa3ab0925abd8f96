"""The pages of a population, in the order of the tab and of the report."""

from collections.abc import Callable
from dataclasses import replace

from .budget import budget_text
from .curves import curves_text
from .friction import friction_text
from .passage import passage_text
from .ruptures import ruptures_text
from .shown import PageText, PoolShown
from .superposition import superposition_text
from .work import work_text

_Describe = Callable[[PoolShown], PageText]


def _naming_the_cut(describe: _Describe) -> _Describe:
    """For a page whose verdict rests on the work."""

    def named(shown: PoolShown) -> PageText:
        page = describe(shown)
        text = f"{shown.cut} {page.verdict.text}".strip()
        return replace(page, verdict=replace(page.verdict, text=text))

    return named


PAGE_TEXTS = {
    "Noise budget": _naming_the_cut(budget_text),
    "Curves": curves_text,
    "Friction": friction_text,
    "Work": _naming_the_cut(work_text),
    "Passage time": passage_text,
    "Ruptures": ruptures_text,
    "Superposition": superposition_text,
}
