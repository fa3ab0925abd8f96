"""Time `read` on 100 MB tables beside pandas' C parser, and on a JPK map beside afmformats.

pandas gets the path and its default settings, with which recent versions parse on every core.
"""

import tempfile
import tracemalloc
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import afmformats
import numpy as np
import pandas as pd

import spa_core as spa
from spa_core.synthetic import Sawtooth

from .timing import Comparison, side_by_side

_BYTES = 100e6
_MAP = (
    Path(__file__).resolve().parents[2]
    / "shared/data/public/jpk/fmt-jpk-fd_map2x2_extracted.jpk-force-map"
)
_PIXELS = 100
_STYLES = {
    "short decimals": ("%.9f,%.4f,%.3f", ",", "."),
    "NumPy's 19 digits": ("%.18e,%.18e,%.18e", ",", "."),
    "semicolons, decimal commas, CR LF": ("%.9f;%.4f;%.3f\r", ";", ","),
}


def write_table(path: Path, style: str, seed: int) -> None:
    """A sawtooth, sampled as fast as it takes to fill the file."""
    line, separator, decimal = _STYLES[style]
    duration = Sawtooth(speed=100.0, sample_rate=1000.0).simulate(seed).time[-1]
    rate = _BYTES / len(line % (1, 100, 100) + "\n") / duration
    recording = Sawtooth(speed=100.0, sample_rate=rate).simulate(seed)
    rows = np.column_stack([recording.time, recording.stage, recording.force])
    header = separator.join(["# k_pN_per_nm=50\ntime_s", "stage_nm", "force_pN"])
    np.savetxt(path, rows, fmt=line, header=header, comments="")
    path.write_bytes(path.read_bytes().replace(b".", decimal.encode()))


def against_pandas(path: Path, style: str) -> Comparison:
    _, separator, decimal = _STYLES[style]
    peer = partial(pd.read_csv, path, skiprows=1, sep=separator, decimal=decimal, engine="c")
    (trace,) = spa.read(path, columns={"zero": False})
    np.testing.assert_allclose(trace.force, peer().force_pN, atol=1e-6)
    ours, theirs = side_by_side([partial(spa.read, path), peer], rounds=9)
    tracemalloc.start()
    spa.read(path)
    memory = tracemalloc.get_traced_memory()[1] / path.stat().st_size
    tracemalloc.stop()
    return Comparison(
        work=f"`read`, {path.stat().st_size / 1e6:.0f} MB, {style}, in {memory:.1f}× its size",
        peer="`pandas.read_csv`",
        ours=ours,
        theirs=theirs,
        at_most=3,
    )


def write_map(path: Path) -> None:
    """The sample's header is that of 10 × 10 pixels. Its four real curves fill them in turn."""
    with zipfile.ZipFile(_MAP) as small, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as large:
        for name in small.namelist():
            _, pixel, rest = [*name.split("/", 2), "", ""][:3]
            copies = range(int(pixel), _PIXELS, 4) if pixel.isdigit() else ()
            for copy in [f"index/{index}/{rest}" for index in copies] or [name]:
                large.writestr(copy, small.read(name))


def against_afmformats(path: Path) -> Comparison:
    def peer() -> list[tuple[np.ndarray, np.ndarray]]:
        # It reads a channel only when that is asked for.
        return [
            (curve["force"], curve["height (measured)"]) for curve in afmformats.load_data(path)
        ]

    traces, curves = spa.read(path), peer()
    assert len(traces) == len(curves) == _PIXELS
    # Zeroing takes out a slow baseline, so the force's steps are what must agree.
    retract = -1e12 * curves[-1][0][-len(traces[-1]) :]
    np.testing.assert_allclose(np.diff(traces[-1].force), np.diff(retract), atol=0.5)
    ours, theirs = side_by_side([partial(spa.read, path), peer], rounds=7)
    return Comparison(
        work=f"`read`, a JPK map of {_PIXELS} curves, with their zeroing",
        peer="afmformats, with no zeroing",
        ours=ours,
        theirs=theirs,
        at_most=1,
    )


def comparisons(seed: int) -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for style in _STYLES:
            write_table(path, style, seed)
            yield against_pandas(path, style)
        write_map(path := Path(folder, "map.jpk-force-map"))
        yield against_afmformats(path)
