"""The Instrument tab: the probe and the detector, as all the curves' free parts show them."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

import spa_core as spa

from ..analysis.analysis import Analysis
from ..analysis.library import Library
from ..content import instrument as text
from ..content.figures import INSTRUMENT
from ..content.notes import Note
from ..session.implied_spring import offer_for
from ..session.state import State
from ..ui.board import Board, Card
from ..ui.text import Notes, Readouts, TextTable
from ..ui.widgets import field as menu_field
from .base import Content, View
from .of_fit import waiting_note

_COLUMNS = " / minmax(0, 1fr) minmax(0, 1fr) 21em"
_UPPER = """
    "{top}" max-content
    "spectrum spectrum side" 7fr
    "ratio ratio side" 3fr
"""
_LOWER = '"findings curves side" minmax(13em, 5fr)'
_LOWER_OF_SEVERAL = """
    "findings family side" minmax(8em, 2.6fr)
    "findings curves side" minmax(8em, 2.6fr)
"""
_NARROW = """
    "{top}" max-content
    "spectrum side" 7fr
    "ratio side" 3fr
    "findings side" 15em
    "curves curves" 14em {more} / minmax(0, 1fr) 21em
"""
_SIDE = '"probe" minmax(0, 1fr) "calibration" minmax(0, 1.1fr) / minmax(0, 1fr)'
_WITHOUT = '"verdict verdict verdict" max-content "{} {} ." 16em ". . ." minmax(0, 1fr)'
_MOST_CURVES_LISTED = 300
_Content = Content[spa.PooledSpectrum]


class InstrumentView(View[spa.PooledSpectrum]):
    title = "Instrument"
    watches = ("analysis", "activity", "library")
    album = INSTRUMENT
    grid = _UPPER.format(top="verdict verdict verdict") + _LOWER + _COLUMNS

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._picked: tuple[frozenset[str], int] = frozenset(), 0
        self._rate = menu_field(
            pmui.Select,
            "Sampling rate",
            "Each rate has a spectrum of its own.",
            margin=(5, 0, 0, 0),
        )
        self._rate.param.watch(self._pick_rate, "value")
        self._numbers = lru_cache(1)(_numbers)
        self.panels |= {"calibration": Readouts(), "advice": Notes(self._use_implied)}
        calibration = pn.Column(*self.panels.values(), sizing_mode="stretch_width", margin=0)
        side = {
            "probe": self.panel("probe", Readouts(), "Probe and detector"),
            "calibration": Card(calibration, "Calibration", scrolls=True),
        }
        self.build(
            rate=Card(self._rate),
            findings=self.panel("findings", Notes(), "Model and advice"),
            family=self.panel(
                "family",
                TextTable(lambda row: self._open(self.shown.panels["instruments"][row])),
                "Instruments",
                "These files were not all pooled into one. Click a row to see that instrument.",
            ),
            curves=self.panel(
                "curves",
                TextTable(self._open_curve),
                "Measured by",
                "Misses count too. Click a curve to select it. The export lists them all.",
            ),
            side=Card(Board(_SIDE, side)),
        )
        self.draw(Content(verdict=waiting_note(state)))

    def job(self) -> Callable[[], _Content]:
        state, analysis = self.state, self.state.analysis
        if analysis is None:
            return partial(Content, verdict=waiting_note(state))
        if analysis.curve.trace.origin != "simulation" and analysis.curve.measurement is None:
            return partial(Content, verdict=Note(text="The instrument is being measured…"))
        instrument, library, (keys, picked) = analysis.instrument, state.library, self._picked
        if instrument is None:
            return partial(_without_instrument, analysis)
        spectrum = instrument.spectra[picked if instrument.keys == keys else 0]
        return self.with_charts(spectrum, lambda _: self._describe(analysis, instrument, library))

    def _describe(
        self, analysis: Analysis, instrument: spa.Instrument, library: Library
    ) -> _Content:
        curve, panels = analysis.curve, _family(analysis)
        panels |= self._numbers(instrument, panels["instruments"])
        offer, advice = offer_for(instrument, library, curve.provenance), panels["advice"]
        header, rows = panels["curves"]
        rows = rows[:_MOST_CURVES_LISTED]
        selected = next((n for n, row in enumerate(rows) if row[0] == curve.trace.name), -1)
        panels |= {
            "instrument": instrument,
            "offer": offer,
            "advice": [*advice[:1], *([offer.note] if offer else []), *advice[1:]],
            "curves": (header, rows, selected),
        }
        return Content(verdict=text.verdict(instrument), heading=curve.trace.name, panels=panels)

    @property
    def _instrument(self) -> spa.Instrument | None:
        return self.shown.panels.get("instrument")

    def draw(self, content: _Content) -> None:
        super().draw(content)
        family, found = content.panels.get("instruments", ()), content.panels.get("findings")
        if not (self._instrument and content.results):
            cards = "findings" if found else ".", "family" if family else "."
            self.board.param.update(template=_WITHOUT.format(*cards) + _COLUMNS, narrow="")
            return
        labels = text.rate_labels(self._instrument.spectra)
        self._rate.param.update(options=labels, value=text.rate_labels([content.results])[0])
        top = f"verdict {'rate' if len(labels) > 1 else 'verdict'}"
        lower, more = (_LOWER_OF_SEVERAL, '"family family" 10em') if family[1:] else (_LOWER, "")
        wide = _UPPER.format(top=f"verdict {top}") + lower + _COLUMNS
        self.arrange(wide, _NARROW.format(top=top, more=more))

    def _pick_rate(self, event: Any) -> None:
        labels = text.rate_labels(self._instrument.spectra) if self._instrument else []
        if self._instrument and event.new in labels:
            index = labels.index(event.new)
            if self._instrument.spectra[index] is not self.shown.results:
                self._picked = self._instrument.keys, index
                self.refresh()

    def _use_implied(self, index: int) -> None:
        if (offer := self.shown.panels.get("offer")) and not self.is_stale:
            self.state.set_options(offer.options)

    def _open_curve(self, row: int) -> None:
        if self._instrument:
            self._open(self._instrument, self.shown.panels["curves"][1][row][0])

    def _open(self, instrument: spa.Instrument, name: str | None = None) -> None:
        for curve in self.state.library.curves:
            own = curve.trace.instrument
            if own and own.keys == instrument.keys and name in (None, curve.trace.name):
                return self.state.select(curve.key)
        return None


def _family(analysis: Analysis) -> dict[str, Any]:
    """All the instruments of the curve's set of files."""
    measurement, own = analysis.curve.measurement, analysis.instrument
    family = measurement.instruments if measurement else ()
    selected = next((n for n, each in enumerate(family) if own and each.keys == own.keys), -1)
    return {"instruments": family, "family": (*text.family_table(family), selected)}


def _without_instrument(analysis: Analysis) -> _Content:
    verdict, found = text.without_instrument(analysis)
    panels = _family(analysis) | {"findings": found}
    return Content(verdict=verdict, heading=analysis.curve.trace.name, panels=panels)


def _numbers(instrument: spa.Instrument, family: tuple[spa.Instrument, ...]) -> dict[str, Any]:
    return {
        "probe": text.probe_readouts(instrument),
        "calibration": text.calibration_readouts(instrument),
        "advice": text.calibration_notes(instrument),
        "findings": text.findings(instrument, family),
        "curves": text.curves_table(instrument),
    }
