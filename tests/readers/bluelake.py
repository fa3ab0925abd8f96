"""Files laid out as Lumicks Bluelake exports them."""

import h5py
import numpy as np
from scipy import signal

from spa_core.units import BOLTZMANN

EPOCH = 1_700_000_000_123_456_789
EVERYTHING = ("Force HF", "Force LF", "Trap position", "Distance")
_SERIES = np.dtype([("Timestamp", np.int64), ("Value", float)])


def stamp(seconds):
    return EPOCH + np.rint(np.multiply(seconds, 1e9)).astype(np.int64)


def write_bluelake(
    path,
    *,
    time,
    trap_position,
    force,
    stiffness,
    diffusion=None,
    shares=(0.5, 0.5),
    temperature=298.0,
    diode=None,
    channels=EVERYTHING,
    curves=(),
    frame_rate=50.0,
    version=2,
    seed=0,
):
    """Write one recording, given in s, nm and pN, to a path or a stream.

    `trap_position` is the separation λ, `force` the tension and `stiffness` that of the traps in
    series, so that the extension is λ − force/stiffness. `shares` says how much of the compliance
    each trap has; (1,) is a single trap. `diffusion` is σ² of the free beads' distance in nm²/s;
    without it the calibration gives no corner. `diode` is a frequency and an α for the calibration
    to state. `curves` are the start and end times of the FD curves.
    """
    rng, rate = np.random.default_rng(seed), round((time.size - 1) / np.ptp(time), 6)
    # Two beads also move together, which stretches nothing.
    common = signal.lfilter([0.3], [1, -0.8], rng.normal(size=time.size)) * (len(shares) - 1)
    forces = {"1x": force + common * shares[-1], "2x": common * shares[0] - force}
    forces = dict(list(forces.items())[: len(shares)])
    forces |= {f"{name[0]}y": rng.normal(0, 0.3, time.size) for name in forces}
    each = max(round(rate / frame_rate), 1)
    ends = np.arange(each, time.size, each)

    with h5py.File(path, "w") as root:
        root.attrs.update(
            {
                "Bluelake version": "2.5.1",
                "File format version": version,
                "Experiment": "Hairpin",
                "Description": "",
                "GUID": "{00000000-0000-0000-0000-000000000000}",
                "Export time (ns)": stamp(time[-1] + 60),
            }
        )

        def continuous(name, values):
            attributes = root.create_dataset(name, data=values).attrs
            attributes["Start time (ns)"] = stamp(time[0])
            attributes["Stop time (ns)"] = stamp(time[0] + time.size / rate)
            attributes["Sample rate (Hz)"] = rate
            if version > 1:
                attributes["Kind"] = "Continuous"

        def by_frame(name, values, noise=0.0):
            series = np.zeros(ends.size, _SERIES)
            series["Timestamp"] = stamp(time[ends])
            series["Value"] = values[: ends[-1]].reshape(-1, each).mean(axis=1)
            series["Value"] += rng.normal(0, noise, ends.size)
            attributes = root.create_dataset(name, data=series).attrs
            if version > 1:
                attributes["Kind"] = b"TimeSeries"

        extension = (trap_position - force / stiffness) / 1e3
        for name, values in forces.items():
            if "Force HF" in channels:
                continuous(f"Force HF/Force {name}", values)
            if "Force LF" in channels:
                by_frame(f"Force LF/Force {name}", values)
        if "Trap position" in channels:
            continuous("Trap position/1X", 11.3 + trap_position / 1e3)
            continuous("Trap position/1Y", np.full(time.size, 8.2))
        if "Distance" in channels:
            by_frame("Distance/Distance 1", extension, noise=1e-3)
        if "Piezo Distance" in channels:
            continuous("Distance/Piezo Distance", extension)
        for number, (start, stop) in enumerate(curves):
            attributes = root.create_dataset(f"FD Curve/{number + 1}", data="{}").attrs
            attributes.update({"Start time (ns)": stamp(start), "Stop time (ns)": stamp(stop)})
        if version > 1:
            traps = [stiffness / share for share in shares]
            bead = diffusion and diffusion / len(shares)
            add_calibration(root, "1", time[0] - 60, traps, rate, bead, temperature, diode)


def add_calibration(root, name, end, traps, rate, diffusion=None, temperature=298.0, diode=None):
    root.require_group(f"Calibration/{name}").attrs["Timestamp (ns)"] = stamp(end)
    for number, stiffness in enumerate(traps):
        values = {
            "Kind": "Full calibration",
            "Start time (ns)": stamp(end - 10),
            "Stop time (ns)": stamp(end),
            "Sample rate (Hz)": rate,
            "Temperature (C)": temperature - 273.15,
            "kappa (pN/nm)": stiffness,
            "Rd (um/V)": 2.0,
            "Rf (pN/V)": 2e3 * stiffness,
            "Response (pN/V)": 2e3 * stiffness,
            "Offset (pN)": 0.0,
            "Sign": 1.0,
        }
        if diffusion:
            values["fc (Hz)"] = stiffness * diffusion / (2 * np.pi * BOLTZMANN * temperature)
            values["D (V^2/s)"] = diffusion / 2e3**2
        if diode:
            values["f_diode (Hz)"], values["alpha"] = diode
        for axis in "xy":
            root.create_group(f"Calibration/{name}/Force {number + 1}{axis}").attrs.update(values)
