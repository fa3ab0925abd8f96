"""The demos that teach the method: their data, their settings, and what to look at."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from spa_core import InputFile
from spa_core.checks import Setup
from spa_core.synthetic import CASES, Experiment, NoiseStep

from ..analysis.library import Entry, read_upload
from ..project.project import Provenance, ReadOptions, Settings, Upload
from .curves import DAY_CURVES, opening_demos
from .hairpin import hairpin_cycles
from .population import both_ways, two_basins


@dataclass(frozen=True, kw_only=True)
class Demo:
    title: str
    text: str
    """Two sentences on what to look at."""
    entries: Callable[[], Sequence[Entry]] = tuple
    tab: str = "Fit"
    section: str = ""
    page: str = ""
    settings: Settings = field(default_factory=Settings)


def simulated_pull(
    name: str, experiment: Experiment, seed: int = 0, *, kind: str = "curve"
) -> tuple[Entry]:
    """One tooth as an ordinary upload. It can be pooled only with others of its `kind`."""
    trace = experiment.simulate(seed)
    rows = np.column_stack([trace.time, trace.stage, trace.extension]).tolist()
    text = (
        f"# spring constant: {trace.spring_constant} pN/nm\n"
        f"# temperature: {trace.temperature} K\n"
        "time (s),stage (nm),extension (nm)\n"
    ) + "".join(f"{time:.8f},{stage:.6f},{extension:.5f}\n" for time, stage, extension in rows)
    start, end = experiment.diffusion_at([30.0, 48.0])
    truth = (
        f"This {kind} is simulated: the true σ² is {start:.0f} nm²/s at 30 nm, {end:.0f} at 48 nm."
    )
    # A lone tooth has neither a contact to show its sign nor a baseline to show its zero.
    options = ReadOptions(columns={"stage": {"sign": 1}, "extension": {"sign": 1}, "zero": False})
    upload = Upload.of(
        (InputFile(f"{name}.csv", text.encode()),),
        options=options,
        provenance=Provenance("demo", truth),
    )
    return (read_upload(upload, {}),)


_shared_pull = cache(simulated_pull)

DEMOS = {
    "day": Demo(
        title="A day at the AFM",
        text="These short, simulated titin pulls share one cantilever, with mass, vibration and a "
        "wandering baseline, and some are misses. Press ↓ to step through them.",
        entries=lambda: opening_demos()[:DAY_CURVES],
    ),
    "titin": Demo(
        title="The titin sawtooth",
        text="Each tooth is one more domain of a simulated titin unfolding. Click a tooth, or "
        "press ← and →, and see its force, stiffness and σ² come out of the noise.",
        entries=lambda: opening_demos()[DAY_CURVES : DAY_CURVES + 1],
    ),
    "transition": Demo(
        title="A transition that smoothing misses",
        text="This molecule has a narrow barrier at 42 nm, yet the smoothed force runs almost "
        "straight through it. The transition test finds it in the residuals: see the pink line.",
        entries=lambda: _shared_pull(
            "Hidden barrier (simulated)", Setup(hump=60).experiment(), kind="curve with a barrier"
        ),
    ),
    "noise": Demo(
        title="What ignoring noise does to σ²",
        text="The true σ² averages about 430 nm²/s, but “none” takes the detector's noise for "
        "thermal motion and more than doubles it. Click “joint” in the table to put it right.",
        entries=partial(_shared_pull, "Noisy detector (simulated)", CASES["A"], kind="noisy curve"),
        tab="Check",
        section="Noise schemes",
        settings=Settings(noise="none"),
    ),
    "basins": Demo(
        title="Real MD with two hidden states",
        text="Half of these GROMACS pulls of deca-alanine start from a straight helix, and half "
        "from a kinked one. Their work differs by more than thermal motion can explain.",
        entries=two_basins,
        tab="Population",
    ),
    "both_ways": Demo(
        title="A free energy from pulls both ways",
        text="These GROMACS pulls part a pair of ions in water, and bring it together again. "
        "Umbrella sampling of the same pair finds a barrier of 5.5 kT at 0.37 nm.",
        entries=both_ways,
        tab="Population",
        page="Free energy",
    ),
    "hairpin": Demo(
        title="A hairpin in optical tweezers",
        text="This simulated hairpin rips open in each stretch and refolds in each relax. The two "
        "distributions of work cross at its free energy, which is truly 45 kT.",
        entries=hairpin_cycles,
        tab="Population",
        page="Folding",
    ),
    "stripe": Demo(
        title="A real fault, or chance?",
        text="Halfway through this pull the detector turns four times as noisy, and a red stripe "
        "marks the place. Faint cells far from it are chance; click any cell to see its residuals.",
        entries=partial(
            _shared_pull,
            "Noise step (simulated)",
            Experiment(noise_step=NoiseStep(time=0.22, factor=4)),
            kind="curve with a step in its noise",
        ),
        tab="Check",
    ),
    "filter": Demo(
        title="A filtered recording",
        text="A 4 kHz low-pass filter bends the spectrum down, and the automatic fit follows it. "
        "Move the noise scheme to “joint”, which knows no filter, and watch the map turn red.",
        entries=partial(_shared_pull, "Filtered (simulated)", CASES["E"], kind="filtered curve"),
        tab="Check",
    ),
    "inertia": Demo(
        title="MD with inertia and memory",
        text="This real MD pull has inertia, and its fast motion meets less friction than its slow "
        "motion. The model includes both, so strides agree on the long-time σ² within its errors.",
        entries=lambda: opening_demos()[-1:],
        tab="Check",
        section="Stride",
    ),
    "virtual": Demo(
        title="Can my instrument resolve σ²?",
        text="Set the sliders to your instrument, and see the truth drawn behind the fit. "
        "Lower the sampling rate until the value of σ² gives way to a bound.",
        tab="Simulate",
    ),
}
