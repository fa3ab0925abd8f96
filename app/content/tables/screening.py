"""The table of every screened curve, accepted or not."""

import json
from dataclasses import asdict
from typing import Any

from spa_core import CurveFeatures
from spa_core.curves import Verdict

from ...project.saved import VERSION
from ..fit_results import curve_index
from ..population.results import PopulationResults
from .sheet import Sheet, columns_of


def verdict_row(features: CurveFeatures, verdict: Verdict) -> dict[str, Any]:
    detached = features.peaks and features.detaches
    return {
        "accepted": verdict.accepted,
        "decided_by": "rules" if verdict.decision is None else "user",
        "score": verdict.score,
        "likely_double": verdict.double,
        "refused_because": verdict.message,
        "peaks": len(features.peaks),
        "detachment_force": features.peaks[-1].force if detached else None,
    }


def screening(pooled: PopulationResults) -> Sheet:
    day = pooled.pool.membership.current.day
    assert day
    rows = [
        {"curve": curve.trace.name, "curve_number": curve_index(curve) + 1}
        | verdict_row(curve.features, verdict)
        | {
            "source_file": " | ".join(curve.trace.source.files),
            "source_sha256": " | ".join(curve.trace.source.sha256),
        }
        for curve, verdict in day.verdicts.items()
    ]
    about = {"screening_rules": json.dumps(asdict(day.screening.rules)), "spa_lab_version": VERSION}
    return Sheet(name="screening", columns=columns_of(rows, rows[0]), about=about)
