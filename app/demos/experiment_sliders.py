"""The virtual experiment's sliders, by the field of `Setup` that each sets, and its presets."""

from dataclasses import dataclass

from spa_core.checks import Setup
from spa_core.display import Unit


@dataclass(frozen=True)
class SetupSlider:
    label: str
    unit: Unit
    help: str
    steps: tuple[float, ...]
    """In the engine's units."""

    def caption(self, value: float) -> str:
        amount = f"{self.unit(value):g} {self.unit.label}".strip() if value else "none"
        return f"{self.label}: {amount}"


SLIDERS = {
    "spring_constant": SetupSlider(
        "Spring constant",
        Unit("pN/nm"),
        "A stiffer cantilever fluctuates less and relaxes faster.",
        (6, 10, 15, 20, 30, 40, 50, 70, 90, 100, 150, 200),
    ),
    "diffusion": SetupSlider(
        "Probe’s σ²",
        Unit("nm²/s"),
        "At the start of the pull; it falls by 3% a nanometre. Small cantilevers have more.",
        (30, 60, 100, 200, 300, 400, 600, 1e3, 1.5e3, 2e3, 3e3, 5e3, 1e4, 1.5e4, 2.5e4, 4e4),
    ),
    "quality": SetupSlider(
        "Mass, as Q",
        Unit(""),
        "The quality factor of the free cantilever in liquid. Above 0.5 it rings.",
        (0, 0.3, 0.5, 0.7, 1, 1.3, 1.6, 2, 3),
    ),
    "speed": SetupSlider(
        "Speed",
        Unit("nm/s"),
        "A faster pull leaves fewer samples in the tooth.",
        (20, 50, 100, 200, 400, 600, 1000, 2000, 4000),
    ),
    "sample_rate": SetupSlider(
        "Sampling rate",
        Unit("kHz", 1e3),
        "σ² shows only if the samples come about as fast as the tip relaxes.",
        (1e3, 2e3, 3e3, 5e3, 1e4, 2e4, 3e4, 5e4, 1e5, 2e5),
    ),
    "noise_sd": SetupSlider(
        "Instrument noise",
        Unit("nm"),
        "The standard deviation of the detector's white noise as recorded, after any filter.",
        (0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1),
    ),
    "flicker_corner": SetupSlider(
        "1/f noise below",
        Unit("Hz"),
        "Below this frequency, the detector's slow drift outweighs its white noise.",
        (0, 10, 30, 100, 300, 1000, 3000),
    ),
    "cutoff": SetupSlider(
        "Filter",
        Unit("× sampling rate"),
        "The cutoff of a four-pole Bessel low-pass filter. Further right it is stronger.",
        (0, 0.5, 0.4, 0.3, 0.2, 0.15, 0.1),
    ),
    "averaging": SetupSlider(
        "Averaging",
        Unit("× sampling interval"),
        "Each sample is a mean over this time. Many instruments average over one interval.",
        (0, 1, 2, 3, 5, 9, 15),
    ),
    "molecule_friction": SetupSlider(
        "Molecule’s friction",
        Unit("pN·s/µm", 1e-3),
        "It adds to the probe's friction kT/σ², which is 4 pN·s/µm at 1,000 nm²/s.",
        (0, 1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3, 1e-2),
    ),
    "hump": SetupSlider(
        "Hump",
        Unit("pN"),
        "A narrow barrier at 42 nm, to see how small a transition can be found.",
        (0, 10, 20, 30, 40, 60, 80, 100),
    ),
}


def _cantilever(spring_constant: float, diffusion: float, quality: float) -> dict[str, float]:
    return {"spring_constant": spring_constant, "diffusion": diffusion, "quality": quality}


# In water, far from the surface, and rounded to the sliders' steps. The PFQNM is from a measured
# thermal spectrum. The others follow from nominal sizes by Sader, J. Appl. Phys. 84, 64 (1998).
CANTILEVERS = {
    "MLCT-C": _cantilever(10, 3e3, 1),
    "MLCT-D": _cantilever(30, 3e3, 1.3),
    "BioLever, long": _cantilever(6, 1e4, 1.3),
    "BioLever Mini": _cantilever(90, 1.5e4, 2),
    "BioLever Mini, FIB-modified": _cantilever(6, 4e4, 0.5),
    "PFQNM-LC": _cantilever(50, 2.5e4, 2),
}
CUSTOM = "Custom"


def cantilever_of(setup: Setup) -> str:
    """The preset that the sliders stand on."""
    matches = (
        name for name, values in CANTILEVERS.items() if values.items() <= vars(setup).items()
    )
    return next(matches, CUSTOM)
