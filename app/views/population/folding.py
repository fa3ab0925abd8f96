"""The page of one molecule's cycles in optical tweezers."""

from typing import Any

from ...content import folding as said
from ...content.figures import FOLDING
from ...content.folding_results import FoldingResults
from .page import Tab
from .topic import TopicPage


class FoldingPage(TopicPage):
    title = said.TITLE
    album = FOLDING
    grid = """
        "sweeps crooks findings" minmax(17em, 1fr)
        "rips two_rates findings" minmax(17em, 1fr) / minmax(0, 1fr) minmax(0, 1fr) minmax(0, 1fr)
    """
    narrow_grid = """
        "crooks" 19em "findings" min-content "sweeps" 19em "rips" 19em "two_rates" 19em
        / minmax(0, 1fr)
    """

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self.build(findings=self.findings_card("Results and findings"))

    def follow(self, **inputs: Any) -> FoldingResults:
        return FoldingResults(**inputs)
