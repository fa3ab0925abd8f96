"""The figures that can be printed of one fit, of a population or of an instrument."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import spa_core as spa

from ..content.chart import Chart
from ..content.figure import Album, Figure, Plate
from ..content.figures import FIT, INSTRUMENT, POPULATION
from ..content.fit_results import FitResults
from ..content.population.results import PopulationResults
from ..content.topics import Account, Topic
from ..render.print import render

# Their figures end where the range of the work is cut.
_PAGES_OF_WORK = ("Noise budget", "Work")
Results = FitResults | PopulationResults | Topic


@dataclass(frozen=True)
class PrintableFigure:
    plate: Plate
    figures: list[Figure[Any]]
    results: Any
    about: Mapping[str, Any]
    """What the file's metadata say."""
    caveat: str = ""
    """Printed on each chart, before its own."""
    _files: dict[str, bytes] = field(default_factory=dict, init=False)

    @cached_property
    def charts(self) -> list[Chart]:
        charts = (figure.chart(self.results) for figure in self.figures)
        return [replace(c, caveat=f"{self.caveat} {c.caveat}".strip()) for c in charts]

    @property
    def is_offered(self) -> bool:
        if any(figure.diagnostic for figure in self.figures):
            return bool(self.results.analysis.result)
        return all(chart.shown for chart in self.charts)

    def render(self, formats: Sequence[str]) -> dict[str, bytes]:
        known = ((k, v) for k, v in self.about.items() if v not in (None, "") and v == v)
        facts = "; ".join(f"{name}: {value}" for name, value in known)
        if missing := [kind for kind in formats if kind not in self._files]:
            self._files.update(render(self.charts, self.plate, missing, facts))
        return {kind: self._files[kind] for kind in formats}


def _of(album: Album[Any], results: Any, about: Mapping[str, Any]) -> dict[str, PrintableFigure]:
    return {
        name: PrintableFigure(plate, [album.figures[n] for n in plate.figures], results, about)
        for name, plate in album.printed.items()
    }


def instrument_figures(
    instrument: spa.Instrument, about: Mapping[str, Any] | None = None
) -> dict[str, PrintableFigure]:
    """At its highest sampling rate."""
    return _of(INSTRUMENT, instrument.spectra[0], about or {})


def account_figures(
    account: Account, about: Mapping[str, Any] | None = None
) -> dict[str, PrintableFigure]:
    figures = _of(account.album, account.drawn, about or {}).items()
    return {name: replace(figure, caveat=account.caveat) for name, figure in figures}


def printable_figures(results: Results) -> dict[str, PrintableFigure]:
    """Kept with the results, so that the list, the report and the zip draw each only once."""
    if "figures" not in vars(results):
        vars(results)["figures"] = _printable(results)
    return vars(results)["figures"]


def _printable(results: Results) -> dict[str, PrintableFigure]:
    if isinstance(results, Topic):
        return account_figures(results.account, results.about)
    if isinstance(results, FitResults):
        found = _of(FIT, results, results.about)
    else:
        found = _of(POPULATION, results.shown, results.about)
        for name, each in found.items():
            if any(figure.page in _PAGES_OF_WORK for figure in each.figures):
                found[name] = replace(each, caveat=results.shown.cut)
    for instrument in results.instruments[:1]:
        found |= instrument_figures(instrument, results.about)
    return found


def offered_figures(results: Results) -> dict[str, PrintableFigure]:
    return {name: each for name, each in printable_figures(results).items() if each.is_offered}
