"""The virtual experiment's sliders, by the field of `Setup` that each one sets."""

from dataclasses import dataclass

from .display import Unit


@dataclass(frozen=True)
class Knob:
    label: str
    unit: Unit
    help: str
    steps: tuple[float, ...]
    """In the engine's units."""

    def caption(self, value: float) -> str:
        return f"{self.label}: {f'{self.unit(value):g} {self.unit.label}' if value else 'none'}"


KNOBS = {
    "spring_constant": Knob(
        "Spring constant",
        Unit("pN/nm"),
        "A stiffer cantilever fluctuates less and relaxes faster.",
        (6, 10, 15, 20, 30, 40, 50, 70, 100, 150, 200),
    ),
    "speed": Knob(
        "Speed",
        Unit("nm/s"),
        "A faster pull leaves fewer samples in the tooth.",
        (20, 50, 100, 200, 400, 600, 1000, 2000, 4000),
    ),
    "sample_rate": Knob(
        "Sampling rate",
        Unit("kHz", 1e3),
        "σ² shows only if the samples come about as fast as the tip relaxes.",
        (1e3, 2e3, 3e3, 5e3, 1e4, 2e4, 3e4, 5e4, 1e5, 2e5),
    ),
    "diffusion": Knob(
        "True σ²",
        Unit("nm²/s"),
        "At the start of the pull; it falls by 3% a nanometre. Small cantilevers have more.",
        (30, 60, 100, 200, 300, 400, 600, 1000, 2000, 3000, 5000),
    ),
    "noise_sd": Knob(
        "Instrument noise",
        Unit("nm"),
        "The standard deviation of the detector's noise as recorded, after any filter.",
        (0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1),
    ),
    "cutoff": Knob(
        "Filter",
        Unit("× sampling rate"),
        "The cutoff of a four-pole Bessel low-pass filter. Further right it is stronger.",
        (0, 0.5, 0.4, 0.3, 0.2, 0.15, 0.1),
    ),
    "hump": Knob(
        "Hump",
        Unit("pN"),
        "A narrow barrier at 42 nm, to see how small a transition can be found.",
        (0, 10, 20, 30, 40, 60, 80, 100),
    ),
}
