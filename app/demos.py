"""The built-in curves. Each is an ordinary upload, so it is saved and replayed like any other."""

import threading
from functools import cache
from importlib.resources import files

from spa_core.readers import InputFile
from spa_core.synthetic import Sawtooth

from .library import Entry, read_upload
from .project import Upload

TITIN = Sawtooth(speed=50.0, domains=4, free_travel=30.0, detachment_force=300.0, indentation=3.0)
_building = threading.Lock()


def opening_demos() -> tuple[Entry, ...]:
    """Read once, and shared by all sessions."""
    with _building:
        return _opening_demos()


@cache
def _opening_demos() -> tuple[Entry, ...]:
    overdamped = "Real MD of deca-alanine (GROMACS) with high friction, as the model assumes."
    inertial = "Real MD of deca-alanine (GROMACS) with low friction, where inertia shows."
    uploads = (
        simulated_titin(),
        md_pull("overdamped", "run001", overdamped),
        md_pull("overdamped", "run002", overdamped),
        md_pull("inertial", "run001", inertial),
    )
    return tuple(read_upload(upload, {}) for upload in uploads)


def simulated_titin() -> Upload:
    recording = TITIN.simulate()
    header = (
        f"# spring constant: {TITIN.spring_constant} pN/nm\n"
        f"# temperature: {TITIN.temperature} K\n"
        "time (s),stage (nm),force (pN)\n"
    )
    rows = zip(
        *(c.tolist() for c in (recording.time, recording.stage, recording.force)), strict=True
    )
    text = header + "".join(f"{time:.5f},{stage:.4f},{force:.2f}\n" for time, stage, force in rows)
    return Upload.of(
        (InputFile("Titin (simulated).csv", text.encode()),),
        demo=f"This curve is simulated: titin with σ² = {TITIN.diffusion:g} nm²/s and "
        f"{TITIN.noise_sd:g} nm of instrument noise.",
    )


def md_pull(folder: str, run: str, description: str) -> Upload:
    source = files("spa_lab_assets") / "demos" / folder
    parts = tuple(
        InputFile(f"Deca-alanine {folder} {run}{ending}", (source / f"{run}{ending}").read_bytes())
        for ending in ("_pullx.xvg", "_pullf.xvg", ".mdp")
    )
    return Upload.of(parts, demo=description)
