"""The built-in cycles of a hairpin in optical tweezers."""

from functools import cache

import numpy as np

from spa_core import InputFile
from spa_core.synthetic import Hairpin, Tweezers

from ..analysis.library import Entry, read_upload
from ..project.project import Provenance, ReadOptions, Upload

# Large beads in soft traps move slowly enough for this sampling rate to resolve their σ².
HAIRPIN = Tweezers(
    hairpin=Hairpin(hopping_rate=8.0, handle_length=1400.0),
    traps=1,
    trap_stiffness=0.15,
    bead_diameter=4400.0,
    cycles=20,
    speed=300.0,
    forces=(9.0, 20.0),
    sample_rate=10_000.0,
)


@cache
def hairpin_cycles() -> tuple[Entry]:
    recording = HAIRPIN.simulate()
    rows = np.column_stack([recording.time, recording.stage, recording.force])
    text = (
        f"# spring constant: {HAIRPIN.spring_constant} pN/nm\n"
        f"# temperature: {HAIRPIN.temperature} K\n"
        "time (s),trap position (nm),force (pN)\n"
    ) + "%.4f,%.3f,%.3f\n" * len(rows) % tuple(rows.ravel().tolist())
    truth = (
        f"This hairpin is simulated: unfolding it takes {HAIRPIN.hairpin.folding_energy:g} kT at "
        f"zero force, and its bead has σ² = {HAIRPIN.diffusion:,.0f} nm²/s."
    )
    upload = Upload.of(
        (InputFile("Hairpin (simulated).csv", text.encode()),),
        options=ReadOptions(origin="tweezers"),
        provenance=Provenance("demo", truth),
    )
    return (read_upload(upload, {}),)
