"""Every instrument that a results' folder holds, and the curves that measured each."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import spa_core as spa
from spa_core.display import Unit, count
from spa_core.instrument import FreeMotion

from ..content.tables.instrument import INSTRUMENT_COLUMNS, instrument_row
from ..render.spreadsheets import csv_parts
from .summary import streamed_csv

_COLUMNS = ("instrument_id", "instrument_status", "summary_rows", *INSTRUMENT_COLUMNS)
MOST_IN_FULL = 4


def describe(instrument: spa.Instrument, named: Iterable[tuple[str, FreeMotion]]) -> dict[str, Any]:
    """Plain data, which outlasts the files. `named` holds its curves, each with its file's name."""
    roles = dict.fromkeys(instrument.motions, "measured")
    roles |= dict.fromkeys(instrument.left_out, "left out")
    return {
        "row": instrument_row(instrument),
        "curves": [(file, motion.name, roles.get(motion, "copy")) for file, motion in named],
    }


@dataclass(frozen=True, kw_only=True)
class InstrumentList:
    """All by id. The instruments that the folder's files measure today come first."""

    rows: dict[str, dict[str, Any]]
    description_of: Callable[[str], Any]
    current: Mapping[str, spa.Instrument | None]

    @classmethod
    def of(
        cls,
        description_of: Callable[[str], Any],
        current: Mapping[str, spa.Instrument | None],
        uses: Counter[str],
    ) -> "InstrumentList":
        rows = {}
        for name in (*current, *sorted(uses.keys() - current.keys())):
            description = description_of(name)
            status = "current" if name in current else description.get("status", "outdated")
            about = {"instrument_id": name, "instrument_status": status, "summary_rows": uses[name]}
            rows[name] = description["row"] | about
        return cls(rows=rows, description_of=description_of, current=current)

    def table_csv(self) -> Iterator[bytes]:
        return streamed_csv(self.rows.values(), _COLUMNS)

    def curves_csv(self) -> Iterator[bytes]:
        rows = (
            [name, *curve] for name in self.rows for curve in self.description_of(name)["curves"]
        )
        return csv_parts(["instrument_id", "source_file", "curve", "role"], rows)

    def sentences(self) -> list[str]:
        rows = [self.rows[name] for name in self.current]
        if len(rows) > MOST_IN_FULL:
            return [f"The curves come from {len(rows):,} instruments; instrument.csv lists them."]
        return [
            f"Instrument {row['instrument_id']}, from {count(row['instrument_curves'], 'curve')}: "
            f"the free probe's σ² is {free_diffusion(row).text(Unit('nm²/s'))}."
            for row in rows
        ]

    def warnings(self) -> list[str]:
        rows = [row for row in self.rows.values() if row["instrument_status"] == "outdated"]
        if not rows:
            return []
        return [
            "The summary mixes instruments. The files of "
            f"{count(sum(row['summary_rows'] for row in rows), 'row')} could not be fitted again, "
            f"so they keep an outdated one ({', '.join(row['instrument_id'] for row in rows)}). "
            "Name those files in a run to bring them up to date."
        ]


def free_diffusion(row: Mapping[str, Any]) -> spa.Estimate:
    return spa.Estimate(*(row[f"free_diffusion{ending}"] for ending in ("", "_low", "_high")))
