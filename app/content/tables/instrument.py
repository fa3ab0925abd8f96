"""The tables of the Instrument tab."""

from typing import Any

import numpy as np

import spa_core as spa

from ...analysis.file_order import counting_order
from ..figures.instrument import PARTS
from ..fit_results import FitResults, free_diffusion
from ..population.results import PopulationResults
from .sheet import Sheet, columns_of

ESTIMATES = ("resonance", "quality", "implied_spring_constant", "gap_friction")
INSTRUMENT_COLUMNS = (
    "instrument_curves",
    "left_out_curves",
    *(f"{name}{end}" for name in ("free_diffusion", *ESTIMATES) for end in ("", "_low", "_high")),
    "approach_diffusion",
    "retract_diffusion",
    "free_friction",
    "calibration",
    "spring_constant",
    "temperature",
    "recording_model",
    "model_reason",
    "vibrations",
    "advice",
)


def instrument_row(instrument: spa.Instrument) -> dict[str, Any]:
    row = free_diffusion(instrument) | {"left_out_curves": len(instrument.left_out)}
    for name in ESTIMATES:
        low, high = map(float, getattr(instrument, f"{name}_interval"))
        row |= {name: float(getattr(instrument, name)), f"{name}_low": low, f"{name}_high": high}
    approach, retract = instrument.only("approach"), instrument.only("retract")
    lines = (
        f"{line.amplitude:.3g} nm at {line.frequency:.4g} Hz" for line in instrument.vibrations
    )
    return row | {
        "approach_diffusion": approach.diffusion if approach else np.nan,
        "retract_diffusion": retract.diffusion if retract else np.nan,
        "free_friction": instrument.friction,
        "calibration": instrument.calibration,
        "spring_constant": instrument.spring_constant,
        "temperature": instrument.temperature,
        "recording_model": instrument.model,
        "model_reason": instrument.reason,
        "vibrations": " | ".join(lines),
        "advice": spa.settings_advice(instrument),
    }


def _sheet(
    name: str, results: FitResults | PopulationResults, rows: list[list[dict[str, Any]]]
) -> Sheet:
    """`rows` has a list for each instrument."""
    numbered = [{"instrument": n, **row} for n, own in enumerate(rows, start=1) for row in own]
    about = {key: results.about[key] for key in ("source_file", "source_sha256", "spa_lab_version")}
    return Sheet(name=name, columns=columns_of(numbered, numbered[0]), about=about, long=True)


def numbers_table(results: FitResults | PopulationResults) -> Sheet:
    rows = map(instrument_row, results.instruments)
    return _sheet("instrument", results, [[{n: r[n] for n in INSTRUMENT_COLUMNS}] for r in rows])


def curves_table(results: FitResults | PopulationResults) -> Sheet:
    def rows(instrument: spa.Instrument) -> list[dict[str, Any]]:
        return [
            {"curve": m.name, "left_out": left_out, "sample_rate": 1 / m.stretches[0].time_step}
            for motions, left_out in ((instrument.motions, False), (instrument.left_out, True))
            for m in sorted(motions, key=lambda motion: counting_order(motion.name))
        ]

    return _sheet("instrument_curves", results, list(map(rows, results.instruments)))


def spectrum_table(results: FitResults | PopulationResults) -> Sheet:
    def rows(instrument: spa.Instrument) -> list[dict[str, Any]]:
        return [
            {"sample_rate": spectrum.sample_rate, "frequency": frequency}
            | {
                f"power_{name}": float(getattr(spectrum, name)[index])
                for name in ("measured", "model", *PARTS)
            }
            for spectrum in instrument.spectra
            for index, frequency in enumerate(spectrum.frequency.tolist())
        ]

    return _sheet("instrument_spectrum", results, list(map(rows, results.instruments)))
