"""The built-in curves. Each is an ordinary upload, so it is saved and replayed like any other."""

import threading
from dataclasses import replace
from functools import cache
from importlib.resources import files

import numpy as np

from spa_core.readers import InputFile
from spa_core.synthetic import PICOFORCE, Sawtooth, SawtoothRecording

from ..analysis.library import Entry, read_project
from ..project.project import Project, Provenance, Upload

TITIN = Sawtooth(speed=50.0, domains=4, free_travel=30.0, detachment_force=300.0, indentation=3.0)
# For each curve of the day: the domains that unfold (None in a miss), the contour length in nm
# before the first does, and the adhesion in pN.
_DAY = (
    (7, 35.0, 0.0),
    (None, 0.0, 0.0),
    (5, 52.0, 150.0),
    (6, 41.0, 0.0),
    (None, 0.0, 250.0),
    (4, 60.0, 0.0),
    (7, 38.0, 200.0),
    (None, 0.0, 0.0),
    (3, 47.0, 100.0),
    (6, 44.0, 0.0),
    (None, 0.0, 120.0),
    (5, 33.0, 0.0),
)
DAY_CURVES = len(_DAY)
# The stage rises this far above the surface, nm. A chain lets go at about this share of its length.
_RAMP, _LAST_STRETCH = 455.0, 0.94
_building = threading.Lock()


def opening_demos() -> tuple[Entry, ...]:
    """The day's curves, the slow titin curve and three MD pulls. Read once, for all sessions."""
    with _building:
        return _opening_demos()


@cache
def _opening_demos() -> tuple[Entry, ...]:
    overdamped = "Real MD of deca-alanine (GROMACS) with high friction, as the model assumes."
    inertial = "Real MD of deca-alanine (GROMACS) with low friction, where inertia shows."
    uploads = (
        *simulated_day(),
        simulated_titin(),
        md_pull("overdamped", "run001", overdamped),
        md_pull("overdamped", "run002", overdamped),
        md_pull("inertial", "run001", inertial),
    )
    return tuple(read_project(Project(uploads=uploads)).entries.values())


def simulated_day() -> tuple[Upload, ...]:
    """Short curves from one cantilever, each with its approach. A third of them are misses."""
    description = (
        "This curve is simulated: one of a day's pulls of titin, by a cantilever with "
        f"σ² = {PICOFORCE.diffusion:,g} nm²/s and Q = {PICOFORCE.quality:g}."
    )
    uploads = []
    for number, (domains, length, adhesion) in enumerate(_DAY, start=1):
        curve = replace(PICOFORCE, attached=False, adhesion=adhesion, free_travel=_RAMP)
        if domains is not None:
            free = _RAMP - _LAST_STRETCH * (length + domains * curve.increment)
            curve = replace(
                curve, attached=True, domains=domains, contour_length=length, free_travel=free
            )
        file = _as_table(
            f"Titin day, curve {number:02}.csv", curve.simulate(number), time_decimals=9
        )
        uploads.append(Upload.of((file,), provenance=Provenance("demo", description)))
    return tuple(uploads)


def simulated_titin() -> Upload:
    return Upload.of(
        (_as_table("Titin (simulated).csv", TITIN.simulate(), time_decimals=5),),
        provenance=Provenance(
            "demo",
            f"This curve is simulated: titin with σ² = {TITIN.diffusion:g} nm²/s and "
            f"{TITIN.noise_sd:g} nm of instrument noise.",
        ),
    )


def _as_table(name: str, recording: SawtoothRecording, time_decimals: int) -> InputFile:
    """The approach, if there is one, and then the retract."""
    settings, stage, force = recording.settings, recording.stage, recording.force
    if recording.approach:
        stage, force = np.hstack([recording.approach, (stage, force)])
    header = (
        f"# spring constant: {settings.spring_constant} pN/nm\n"
        f"# temperature: {settings.temperature} K\n"
        "time (s),stage (nm),force (pN)\n"
    )
    rows = np.column_stack([np.arange(stage.size) / settings.sample_rate, stage, force])
    text = header + f"%.{time_decimals}f,%.4f,%.2f\n" * len(rows) % tuple(rows.ravel().tolist())
    return InputFile(name, text.encode())


def md_pull(folder: str, run: str, description: str) -> Upload:
    source = files("spa_lab_assets") / "demos" / folder
    parts = tuple(
        InputFile(f"Deca-alanine {folder} {run}{ending}", (source / f"{run}{ending}").read_bytes())
        for ending in ("_pullx.xvg", "_pullf.xvg", ".mdp")
    )
    return Upload.of(parts, provenance=Provenance("demo", description))
