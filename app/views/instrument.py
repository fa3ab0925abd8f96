"""The Instrument tab: the probe and the detector, as all the curves' free parts show them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

import panel as pn
import panel_material_ui as pmui
from bokeh import models

import spa_core as spa

from ..analysis.analysis import Analysis
from ..analysis.library import Curve, Library
from ..content import instrument as plots
from ..content import theme
from ..content.notes import Note
from ..content.readouts import Readout
from ..content.tables import Drawing
from ..render.live import Plot, Sources
from ..render.log_plot import LogPlot
from ..session.implied_spring import Offer, offer_for
from ..session.state import State
from ..ui.board import Board, Card, Key
from ..ui.text import Notes, Readouts, TextTable
from ..ui.widgets import field as menu_field
from .base import View
from .captions import waiting_note

_COLUMNS = " / minmax(0, 1fr) minmax(0, 1fr) 21em"
_UPPER = """
    "{top}" max-content
    "spectrum spectrum side" minmax(190px, 7fr)
    "ratio ratio side" minmax(125px, 3fr)
"""
_LOWER = '"findings curves side" minmax(130px, 5fr)'
_LOWER_OF_SEVERAL = """
    "findings family side" minmax(95px, 2.6fr)
    "findings curves side" minmax(95px, 2.6fr)
"""
_SIDE = '"probe" minmax(0, 1fr) "calibration" minmax(0, 1.1fr) / minmax(0, 1fr)'
_WITHOUT = '"verdict verdict verdict" max-content "{} {} ." 16em ". . ." minmax(0, 1fr)'
_MOST_CURVES_LISTED = 300
_Table = tuple[list[str], list[list[str]]]


@dataclass(frozen=True, kw_only=True)
class _Content:
    verdict: Note
    curve: Curve | None = None
    instrument: spa.Instrument | None = None
    family: Sequence[spa.Instrument] = ()
    rate: int = 0
    """The index of the spectrum that is drawn."""
    drawing: Drawing = field(default_factory=Drawing)
    probe: list[Readout] = field(default_factory=list)
    calibration: list[Readout] = field(default_factory=list)
    calibration_notes: list[Note] = field(default_factory=list)
    offer: Offer | None = None
    findings: list[Note] = field(default_factory=list)
    curves_table: _Table = ([], [])
    family_table: _Table = ([], [])


class InstrumentView(View[_Content]):
    title = "Instrument"
    watches = ("analysis", "activity", "library")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._shown = _Content(verdict=waiting_note(state))
        self._picked: tuple[frozenset[str], int] = frozenset(), 0
        self._sources = sources = Sources("instrument")
        self._spectrum = spectrum = LogPlot(sources, "instrument_spectrum")
        self._ratio = ratio = LogPlot(sources, "instrument_ratio", log_y=False, like=spectrum)
        self._add_layers(spectrum, ratio)
        self._verdict, self._findings = Notes(look="banner"), Notes()
        self._probe, self._calibration = Readouts(), Readouts()
        self._calibration_notes = Notes(self._use_implied)
        self._curves, self._family = TextTable(self._open_curve), TextTable(self._open_instrument)
        self._rate = menu_field(
            pmui.Select,
            "Sampling rate",
            "Each rate has a spectrum of its own.",
            margin=(5, 0, 0, 0),
        )
        self._rate.param.watch(self._pick_rate, "value")
        self._numbers = lru_cache(1)(_numbers)
        calibration = pn.Column(
            self._calibration, self._calibration_notes, sizing_mode="stretch_width", margin=0
        )
        side = {
            "probe": Card(self._probe, "Probe and detector", scrolls=True),
            "calibration": Card(calibration, "Calibration", scrolls=True),
        }
        cards = {
            "verdict": Card(self._verdict),
            "rate": Card(self._rate),
            "spectrum": Card(
                spectrum.pane,
                "Spectrum of the free probe",
                "The deflection with nothing attached, averaged over all the curves listed below. "
                "The model is the sum of thermal motion, the detector's noise and any vibrations, "
                "each as it comes through the recording's filter.",
                (
                    Key("measured", theme.MEASURED, "dot"),
                    Key("model", theme.MODEL),
                    *(Key(part, colour, "dash") for part, colour in plots.PARTS.items()),
                ),
            ),
            "ratio": Card(
                ratio.pane,
                "Measured over model",
                "The dots should scatter evenly about 1. Those at low frequencies average fewer "
                "values, and scatter more.",
            ),
            "findings": Card(self._findings, "Model and advice", scrolls=True),
            "family": Card(
                self._family,
                "Instruments",
                "These files were not all pooled into one. Click a row to see that instrument.",
                scrolls=True,
            ),
            "curves": Card(
                self._curves,
                "Measured by",
                "Misses count too. Click a curve to select it. The export lists them all.",
                scrolls=True,
            ),
            "side": Card(Board(_SIDE, side)),
        }
        self.board = Board(_template(self._shown), cards)
        self.draw(self._shown)

    @staticmethod
    def _add_layers(spectrum: Plot, ratio: Plot) -> None:
        dots = spectrum.points("spectrum", "frequency", "measured", theme.MEASURED, 6)
        for part, colour in plots.PARTS.items():
            spectrum.line(part, "frequency", "power", colour, line_dash="dashed")
        spectrum.line("spectrum", "frequency", "model", theme.MODEL, 2.5)
        spectrum.hover(dots, frequency="kHz", measured="measured")
        ratio.levels("unity", "ratio", theme.MODEL, line_width=2)
        ratio.points("ratio", "frequency", "ratio", theme.MEASURED, 5)
        ratio.figure.yaxis.ticker = models.BasicTicker(desired_num_ticks=3)
        spectrum.figure.min_border_left = ratio.figure.min_border_left = 72
        frequency = plots.KILOHERTZ.axis("Frequency")
        spectrum.label(frequency, plots.POWER.axis("Power"))
        ratio.label(frequency, "Ratio")

    def job(self) -> Callable[[], _Content]:
        state, analysis = self.state, self.state.analysis
        if analysis is None:
            return partial(_Content, verdict=waiting_note(state))
        if analysis.curve.trace.origin != "simulation" and analysis.curve.measurement is None:
            return partial(_Content, verdict=Note(text="The instrument is being measured…"))
        keys, picked = self._picked
        rate = picked if analysis.instrument and analysis.instrument.keys == keys else 0
        return partial(self._compute, analysis, state.library, rate)

    def _compute(self, analysis: Analysis, library: Library, rate: int) -> _Content:
        curve, instrument = analysis.curve, analysis.instrument
        family = curve.measurement.instruments if curve.measurement else ()
        common = {"curve": curve, "family": family, "family_table": plots.family_table(family)}
        if instrument is None:
            verdict, found = plots.without_instrument(analysis)
            return _Content(verdict=verdict, findings=found, **common)  # type: ignore[arg-type]
        return _Content(
            verdict=plots.verdict(instrument, curve.trace.name),
            instrument=instrument,
            rate=rate,
            drawing=plots.spectrum_drawing(instrument.spectra[rate]),
            offer=offer_for(instrument, library, curve.provenance),
            **self._numbers(instrument, family),
            **common,  # type: ignore[arg-type]
        )

    def draw(self, data: _Content) -> None:
        before, self._shown = self._shown, data
        self.board.template = _template(data)
        self._verdict.put([data.verdict])
        self._sources.show(data.drawing.tables)
        self._probe.put(data.probe)
        self._calibration.put(data.calibration)
        first, rest = data.calibration_notes[:1], data.calibration_notes[1:]
        self._calibration_notes.put([*first, *([data.offer.note] if data.offer else []), *rest])
        self._findings.put(data.findings)
        header, rows = data.curves_table
        names = [row[0] for row in rows[:_MOST_CURVES_LISTED]]
        name = data.curve.trace.name if data.curve else ""
        selected = names.index(name) if name in names else -1
        self._curves.param.update(header=header, rows=rows[:_MOST_CURVES_LISTED], selected=selected)
        keys = [each.keys for each in data.family]
        own = data.instrument.keys if data.instrument else None
        header, rows = data.family_table
        self._family.param.update(
            header=header, rows=rows, selected=keys.index(own) if own in keys else -1
        )
        self.board.status.param.update(
            remarks=data.drawing.remarks,
            hidden_keys=[part for part in plots.PARTS if part not in data.drawing.tables],
        )
        if data.instrument:
            labels = plots.rate_labels(data.instrument.spectra)
            self._rate.param.update(options=labels, value=labels[data.rate])
            limits = data.drawing.limits
            reset = (before.instrument, before.rate) != (data.instrument, data.rate)
            self._spectrum.x.follow(limits["frequency"], reset=reset)
            self._spectrum.y.follow(limits["power"], reset=reset)
            self._ratio.y.follow(limits["ratio"], reset=reset)

    def _pick_rate(self, event: object) -> None:
        shown = self._shown
        labels = plots.rate_labels(shown.instrument.spectra) if shown.instrument else []
        if shown.instrument and self._rate.value in labels:
            index = labels.index(self._rate.value)
            if index != shown.rate:
                self._picked = shown.instrument.keys, index
                self.refresh()

    def _use_implied(self, index: int) -> None:
        if self._shown.offer and not (self.state.busy or self._outdated):
            self.state.set_options(self._shown.offer.options)

    def _open_curve(self, row: int) -> None:
        if self._shown.instrument:
            self._open(self._shown.instrument, self._shown.curves_table[1][row][0])

    def _open_instrument(self, row: int) -> None:
        self._open(self._shown.family[row])

    def _open(self, instrument: spa.Instrument, name: str | None = None) -> None:
        for curve in self.state.library.curves:
            own = curve.trace.instrument
            if own and own.keys == instrument.keys and name in (None, curve.trace.name):
                return self.state.select(curve.key)
        return None


def _numbers(instrument: spa.Instrument, family: tuple[spa.Instrument, ...]) -> dict:
    return {
        "probe": plots.probe_readouts(instrument),
        "calibration": plots.calibration_readouts(instrument),
        "calibration_notes": plots.calibration_notes(instrument),
        "findings": plots.findings(instrument, family),
        "curves_table": plots.curves_table(instrument),
    }


def _template(data: _Content) -> str:
    if data.instrument is None:
        cards = ["findings" if data.findings else ".", "family" if data.family else "."]
        return _WITHOUT.format(*cards) + _COLUMNS
    top = f"verdict verdict {'rate' if len(data.instrument.spectra) > 1 else 'verdict'}"
    lower = _LOWER_OF_SEVERAL if len(data.family) > 1 else _LOWER
    return _UPPER.format(top=top) + lower + _COLUMNS
