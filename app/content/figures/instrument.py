"""The spectrum of the free probe at one sampling rate."""

import numpy as np

import spa_core as spa

from .. import theme
from ..chart import Axis, Chart, layer, span
from ..figure import ONE_COLUMN, Plate
from ..instrument import KILOHERTZ, POWER
from .albums import INSTRUMENT

UNSPLIT = "σ² is unresolved, so thermal motion and noise cannot be told apart."
PARTS = {"thermal": theme.CHAIN, "detector": theme.TRANSITION, "vibration": theme.REFERENCE}
# A part is drawn if it somewhere holds this share of the power.
_LEAST_SHARE = 0.004
# One stray band at a low frequency must not flatten the rest.
_HIGHEST_RATIO = 2.5

INSTRUMENT.plates["instrument"] = Plate(
    "Spectrum of the free probe", "a;b", ("spectrum", "ratio"), (ONE_COLUMN, 95.0), heights=(3, 1)
)


def _frequency(pooled: spa.PooledSpectrum) -> Axis:
    label = f"{KILOHERTZ.axis('Frequency')}, sampled at {KILOHERTZ.text(pooled.sample_rate)}"
    return Axis(label, log=True)


@INSTRUMENT.add(
    "Instrument",
    "Spectrum of the free probe",
    "The deflection with nothing attached, averaged over all the curves listed below. The model is "
    "the sum of thermal motion, the detector's noise and any vibrations, each as it comes through "
    "the recording's filter.",
    shared_x="frequency",
)
def spectrum(pooled: spa.PooledSpectrum) -> Chart:
    x, measured, model = KILOHERTZ(pooled.frequency), POWER(pooled.measured), POWER(pooled.model)
    parts = {}
    for name, colour in PARTS.items():
        power = POWER(getattr(pooled, name))
        drawn = np.where((power > 0) & (power > _LEAST_SHARE * model).any(), power, np.nan)
        parts[name] = layer(name, "line", colour, x, drawn, key=True, style="dashed")
    bottom, top = span(measured[measured > 0], model)
    broad = (part for part in (parts["thermal"], parts["detector"]) if not part.is_empty)
    lowest = min([bottom, *(np.nanmedian(part.data["y"]) / 2 for part in broad)])
    caveats = [UNSPLIT] * parts["thermal"].is_empty
    if np.isnan(model).any():
        caveats.append("The model ends where it no longer describes the spectrum.")
    dots = layer("measured", "points", theme.MEASURED, x, measured, key=True, size=6)
    return Chart(
        _frequency(pooled),
        Axis(POWER.axis("Power"), (max(lowest, bottom / 30), 1.3 * top), log=True),
        [
            dots.but(hover={"x": KILOHERTZ.label, "y": "measured"}),
            *parts.values(),
            layer("model", "line", theme.MODEL, x, model, key=True, size=2.5),
        ],
        " ".join(caveats),
    )


@INSTRUMENT.add(
    "Instrument",
    "Measured over model",
    "The dots should scatter evenly about 1. Those at low frequencies average fewer values, and "
    "scatter more.",
    shared_x="frequency",
)
def ratio(pooled: spa.PooledSpectrum) -> Chart:
    values = pooled.measured / pooled.model
    return Chart(
        _frequency(pooled),
        Axis("Ratio", span(values[values < _HIGHEST_RATIO], [0.9, 1.1])),
        [
            layer("unity", "levels", theme.MODEL, 1.0),
            layer("ratio", "points", theme.MEASURED, KILOHERTZ(pooled.frequency), values),
        ],
    )
