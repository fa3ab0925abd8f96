"""Make the demo of an ion pair again: `python -m benchmarks.both_ways FOLDER`.

It needs GROMACS (`gmx`; the demo was made with 2026.3) and about 12 minutes of one core. The runs
are kept in FOLDER, and those that are there already are not repeated. Nothing here uses SPA Lab,
so the umbrella profile is an independent check of it.
"""

import shutil
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np

INPUTS = Path(__file__).parent
DEMOS = INPUTS.parents[1] / "assets" / "demos"
TIME_STEP = 0.004  # ps; lengths are in nm and spring constants in kJ/mol/nm²
NEAR, FAR, PULL_SPRING, PULL_TIME, PULLS, REST_TIME = 0.25, 0.65, 4000, 50, 30, 20
WINDOWS, WINDOW_SPRING, WINDOW_TIME = np.linspace(0.225, 0.675, 19), 8000, 400
# The distance forgets itself within 1 ps in every window, so blocks of 20 ps are independent.
BLOCKS, RESAMPLINGS = 20, 400


def gmx(folder: Path, command: str) -> None:
    done = subprocess.run(
        ["gmx", "-nobackup", *command.split()], cwd=folder, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)


def simulate(folder: Path, name: str, start: str, time: float, settings: dict[str, object]) -> str:
    """One run from the end of the run called `start`. Its name seeds its random numbers."""
    seed = zlib.crc32(name.encode()) // 2
    settings = {"nsteps": round(time / TIME_STEP), "ld-seed": seed, "gen-seed": seed, **settings}
    if not (folder / f"{name}.gro").exists():
        lines = "".join(f"{key:20} = {value}\n" for key, value in settings.items())
        (folder / f"{name}.mdp").write_text((INPUTS / "common.mdp").read_text() + lines)
        gmx(folder, f"grompp -f {name}.mdp -c {start}.gro -n index.ndx -o {name}.tpr")
        gmx(folder, f"mdrun -nt 1 -deffnm {name}")
    return name


def spring(target: float, stiffness: float, rate: float = 0, every: int = 25) -> dict[str, object]:
    return {
        "pull-coord1-init": f"{target:g}",
        "pull-coord1-rate": f"{rate:g}",
        "pull-coord1-k": stiffness,
        "pull-nstxout": every,
        "pull-nstfout": every,
    }


def prepare(folder: Path) -> str:
    """Add water and bring it to 1 bar. All later runs keep the box that this ends with."""
    if not (folder / "box.gro").exists():
        for name in ("topol.top", "ions.gro", "minimise.mdp"):
            shutil.copy(INPUTS / name, folder)
        gmx(folder, "solvate -cp ions.gro -cs spc216.gro -p topol.top -o wet.gro")
        atoms = range(1, 1 + int((folder / "wet.gro").read_text().split("\n")[1]))
        system = "\n".join(map(str, atoms))
        (folder / "index.ndx").write_text(f"[ System ]\n{system}\n[ NA ]\n1\n[ CL ]\n2\n")
        gmx(folder, "grompp -f minimise.mdp -c wet.gro -o minimised.tpr")
        gmx(folder, "mdrun -nt 1 -deffnm minimised")
    pressure = {"gen-vel": "yes", "pcoupl": "c-rescale", "ref-p": 1, "compressibility": 4.5e-5}
    return simulate(folder, "box", "minimised", 100, spring(NEAR, PULL_SPRING) | pressure)


def pull(folder: Path, box: str, archive: zipfile.ZipFile) -> None:
    """Before each pull, the spring rests at that pull's own end, with new velocities."""
    for way, first, last in (("forward", NEAR, FAR), ("reverse", FAR, NEAR)):
        moving = spring(NEAR, PULL_SPRING, (first - NEAR) / 50)
        start = simulate(folder, f"{way}_start", box, 50, moving)
        resting = spring(first, PULL_SPRING) | {"gen-vel": "yes"}
        moving = spring(first, PULL_SPRING, (last - first) / PULL_TIME, every=4)
        for number in range(1, PULLS + 1):
            start = simulate(folder, f"{way}_rest{number:02}", start, REST_TIME, resting)
            name = simulate(folder, f"{way}{number:02}", start, PULL_TIME, moving)
            for ending in ("_pullx.xvg", "_pullf.xvg", ".mdp"):
                lines = (folder / f"{name}{ending}").read_text().splitlines(keepends=True)
                # The comments name this computer's folders.
                text = "".join(line for line in lines if not line.startswith("#"))
                member = zipfile.ZipInfo(f"{way}/{name}{ending}")
                archive.writestr(member, text, zipfile.ZIP_DEFLATED, 9)


def sample_windows(folder: Path, start: str) -> dict[str, np.ndarray]:
    """The distances in each window, one row for each block."""
    samples = {}
    for number, target in enumerate(WINDOWS):
        held = spring(target, WINDOW_SPRING)
        start = simulate(folder, f"settle{number:02}", start, REST_TIME, held | {"gen-vel": "yes"})
        start = simulate(folder, f"window{number:02}", start, WINDOW_TIME, held)
        distances = np.loadtxt(folder / f"{start}_pullx.xvg", comments=("#", "@"))[1:, 1]
        samples[start] = distances.reshape(BLOCKS, -1)
    return samples


def wham(folder: Path, samples: dict[str, np.ndarray]) -> np.ndarray:
    """Positions, and −ln P in kT. No Jacobian is removed."""
    for name, blocks in samples.items():
        rows = (f"{row / 10} {distance}\n" for row, distance in enumerate(blocks.ravel().tolist()))
        (folder / f"{name}_drawn.xvg").write_text("".join(rows))
    (folder / "runs.dat").write_text("".join(f"{name}.tpr\n" for name in samples))
    (folder / "drawn.dat").write_text("".join(f"{name}_drawn.xvg\n" for name in samples))
    grid = "-min 0.2475 -max 0.6525 -bins 81"
    gmx(folder, f"wham -it runs.dat -ix drawn.dat -b 0 -temp 300 -unit kT {grid} -o profile.xvg")
    return np.loadtxt(folder / "profile.xvg", comments=("#", "@")).T


def umbrella_table(folder: Path, samples: dict[str, np.ndarray]) -> np.ndarray:
    """The lowest point is zero. The 95% band is of the profile less its own mean."""
    position, energy = wham(folder, samples)
    random = np.random.default_rng(0)
    errors = np.array(
        [
            wham(folder, {name: random.choice(b, BLOCKS) for name, b in samples.items()})[1]
            for _ in range(RESAMPLINGS)
        ]
    )
    errors -= errors.mean(axis=1, keepdims=True)
    # Resampling n blocks understates their variance by (n − 1)/n; 2.09 is Student's t for 19.
    half_width = 2.09 * errors.std(axis=0) * np.sqrt(BLOCKS / (BLOCKS - 1))
    energy -= energy.min()
    return np.column_stack([position, energy, energy - half_width, energy + half_width])


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    box = prepare(folder)
    with zipfile.ZipFile(DEMOS / "both_ways.zip", "w") as archive:
        pull(folder, box, archive)
    table = umbrella_table(folder, sample_windows(folder, box))
    header = "position_nm,energy_kT,low_kT,high_kT"
    np.savetxt(DEMOS / "both_ways_umbrella.csv", table, "%.3f", ",", header=header, comments="")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
