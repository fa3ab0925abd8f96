"""The report on a whole run."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from spa_core import Estimate, units
from spa_core.display import CAUSES, Unit, count, number, probability

from ..content.methods import add_used, batch_methods
from ..content.notes import Note
from ..content.readouts import Readout
from ..content.tables.glossary import BY_STRIDE
from ..export.report import instrument_section
from ..project.project import Settings
from ..render.html import ReportSection, to_html
from .instrument_tables import MOST_IN_FULL, InstrumentList, free_diffusion
from .results import PooledResults

MOST_ROWS = 300
_DIFFUSION = {"afm": Unit("nm²/s"), "smd": Unit("nm²/ps", 1 / units.PICOSECOND)}


@dataclass
class Tally:
    """A few numbers for each tooth, and the first rows in full."""

    counts: Counter[str] = field(default_factory=Counter)
    causes: Counter[str] = field(default_factory=Counter)
    instruments: Counter[str] = field(default_factory=Counter)
    """How many rows name each."""
    used: dict[str, set] = field(default_factory=lambda: defaultdict(set))
    rows: list[list[str]] = field(default_factory=list)

    @classmethod
    def of(cls, rows: Iterable[dict[str, Any]]) -> "Tally":
        tally, last = cls(), None
        for row in rows:
            if last != (last := (row["source_file"], row["source_sha256"], row["curve_number"])):
                tally.counts.update(["curves", row["status"]])
            tally.counts["rows"] += 1
            if "instrument_id" in row:
                tally.instruments[row["instrument_id"]] += 1
            if len(tally.rows) < MOST_ROWS:
                tally.rows.append(_shown(row))
            if "table" in row:
                tally._add_fit(row)
            elif row.get("ends_in", "adhesion") != "adhesion":
                tally.counts["unfitted"] += 1
        return tally

    def _add_fit(self, row: dict[str, Any]) -> None:
        verdict = "untested" if not row["tested"] else "passed" if row["passed"] else "rejected"
        self.counts.update(["fits", verdict])
        self.causes.update(row["causes"])
        add_used(self.used, row)


def run_report(
    tally: Tally,
    instruments: InstrumentList,
    failures: list[tuple[str, str]],
    settings: Settings,
    pooled: PooledResults,
) -> bytes:
    counts = tally.counts
    kinds = ("sawtooth", "irregular", "stretch", "relax", "miss", "thermal", "MD pull")
    statuses = ", ".join(f"{counts[kind]:,} {kind}" for kind in kinds if counts[kind])
    untested = f", {counts['untested']:,} too short to test" * bool(counts["untested"])
    readouts = [
        Readout("Curves", f"{counts['curves']:,}", statuses),
        Readout("Teeth fitted", f"{counts['fits']:,}", f"{counts['unfitted']:,} could not be"),
        Readout(
            "Pass the Q-test",
            f"{counts['passed']:,}",
            f"at α = {settings.alpha:g}; {counts['rejected']:,} rejected{untested}",
        ),
        Readout("Failures", f"{len(failures):,}"),
    ]
    mixed = [Note(text=text, tone="warning") for text in instruments.warnings()]
    sections = [ReportSection(notes=mixed, readouts=readouts)]
    if failures:
        text = _cut(len(failures), "failures.csv")
        shown = failures[:MOST_ROWS]
        sections.append(ReportSection("Failures", text=text, header=["File", "Cause"], rows=shown))
    sections += _instrument_sections(instruments)
    if tally.causes:
        found = [
            Note(text=f"In {amount:,} of {count(counts['fits'], 'fit')}, {CAUSES.get(c, c)}.")
            for c, amount in tally.causes.most_common()
        ]
        sections.append(ReportSection("Findings", notes=found))
    sections += pooled.sections
    if counts["fits"]:
        methods = " ".join(filter(None, [batch_methods(settings, tally.used), *pooled.methods]))
        sections.append(ReportSection("Methods", text=methods))
    if tally.rows:
        header = ["Curve", "Tooth", "Rupture (pN)", "Contour (nm)", "σ²", "p", "Verdict"]
        text = _cut(counts["rows"], "summary.csv")
        sections.append(ReportSection("Teeth", text=text, header=header, rows=tally.rows))
    return to_html("Batch analysis", count(counts["curves"], "curve"), sections)


def _instrument_sections(instruments: InstrumentList) -> list[ReportSection]:
    kept = {name: instrument for name, instrument in instruments.current.items() if instrument}
    family, rows = list(kept.values()), list(instruments.rows.values())
    listed = "instrument_curves.csv lists the curves that measured it, and any that were left out."
    sections = [
        replace(
            instrument_section(instrument, family), title=f"Instrument {name}", text=listed, rows=()
        )
        for name, instrument in islice(kept.items(), MOST_IN_FULL)
    ]
    if len(rows) > len(sections) or len(rows) > 1:
        header = ["Instrument", "Status", "Curves", "Rows", "k (pN/nm)", "Free σ² (nm²/s)"]
        shown = [_shown_instrument(row) for row in rows[:MOST_ROWS]]
        text = _cut(len(rows), "instrument.csv")
        sections.insert(0, ReportSection("All instruments", text=text, header=header, rows=shown))
    return sections


def _shown_instrument(row: dict[str, Any]) -> list[str]:
    return [
        row["instrument_id"],
        row["instrument_status"],
        f"{row['instrument_curves']:,}",
        f"{row['summary_rows']:,}",
        number(row["spring_constant"]),
        free_diffusion(row).text(_DIFFUSION["afm"].bare),
    ]


def _cut(total: int, table: str) -> str:
    return f"The first {MOST_ROWS} of {total:,}; {table} has all." if total > MOST_ROWS else ""


def _shown(row: dict[str, Any]) -> list[str]:
    cells = [row["curve"], str(row.get("tooth") or "–")]
    cells += [number(row.get(name, math.nan)) for name in ("rupture_force", "contour_length")]
    if "table" not in row:
        return [*cells, "–", "–", row["problem"]]
    diffusion = Estimate(row["diffusion"], row["diffusion_low"], row["diffusion_high"])
    if by_stride := row["diffusion_kind"] == BY_STRIDE:
        diffusion = Estimate(low=row["diffusion_least"], high=row["diffusion_greatest"])
    shown = diffusion.text(_DIFFUSION[row["recording"]]) + " by stride" * by_stride
    p_value = probability(row["overall_p_value"]) if row["tested"] else "untested"
    return [*cells, shown, p_value, row["verdict"]]
