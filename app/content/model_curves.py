"""A model's curves on a grid, and a pinned fit that keeps nothing else."""

from dataclasses import dataclass, replace

import numpy as np

import spa_core as spa
from spa_core.arrays import Floats

from ..analysis.analysis import Analysis, Result
from .notes import Note

CURVE_POINTS = 120


@dataclass(frozen=True, kw_only=True, eq=False)
class ModelCurves:
    """In the engine's units."""

    extension: Floats
    estimates: dict[str, Floats]
    """For force, gradient and diffusion: the value and its 95% limits, as three rows."""
    smoothed: tuple[Floats, Floats]
    """The measured extension and force, without their fluctuations."""

    def value_or_bound(self, name: str) -> Floats:
        value, low, _ = self.estimates[name]
        return np.where(np.isfinite(value) | (low <= 0), value, low)


def model_curves(model: spa.Model) -> ModelCurves:
    x = np.linspace(*model.extension_range, CURVE_POINTS)
    samples = np.unique(np.linspace(0, len(model.trace) - 1, CURVE_POINTS).astype(int))
    return ModelCurves(
        extension=x,
        estimates={
            "force": np.array([model.force(x), *model.band("force", x)]),
            "gradient": np.array([model.gradient(x), *model.band("gradient", x)]),
            "diffusion": np.array([model.diffusion(x), *model.band("diffusion", x)]),
        },
        smoothed=model.smoothed(model.trace.stage[samples]),
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class Ghost:
    """A pinned fit, drawn behind later ones for comparison."""

    description: str
    origin: str
    """As `Trace.origin`. An experiment and a simulation share no axis."""
    contour_length: float
    curves: ModelCurves

    def stretch(self, analysis: Analysis) -> float:
        """What puts both teeth at the same extension over contour length; 1 without chains."""
        ratio = (analysis.tooth.contour_length if analysis.tooth else np.nan) / self.contour_length
        return ratio if np.isfinite(ratio) else 1.0

    def curves_beside(self, analysis: Analysis) -> ModelCurves | None:
        if self.origin != analysis.curve.trace.origin:
            return None
        stretch, own = self.stretch(analysis), self.curves
        estimates = own.estimates | {"gradient": own.estimates["gradient"] / stretch}
        return replace(own, extension=own.extension * stretch, estimates=estimates)

    def notes(self, analysis: Analysis) -> list[Note]:
        if not (analysis.result and self.curves_beside(analysis)):
            return []
        text = f"The dotted line is {self.description}."
        if (stretch := self.stretch(analysis)) != 1:
            text += f" Its extension is multiplied by {stretch:.3g}, to match this contour length."
        if np.isnan(self.curves.estimates["diffusion"][0]).any():
            text += " Its σ² is a lower bound."
        return [Note(text=text)]


def pin(analysis: Analysis, result: Result) -> Ghost:
    model = result.model
    parts = [analysis.curve.trace.name]
    if analysis.tooth_index is not None and len(analysis.curve.teeth) > 1:
        parts.append(f"tooth {analysis.tooth_index + 1}")
    parts += [f"M = {model.window_count}", f"“{model.noise}”"]
    if model.stride > 1:
        parts.append(f"stride {model.stride}")
    return Ghost(
        description=", ".join(parts),
        origin=model.trace.origin,
        contour_length=analysis.tooth.contour_length if analysis.tooth else np.nan,
        curves=model_curves(model),
    )
