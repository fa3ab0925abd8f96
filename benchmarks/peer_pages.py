"""The pages that the dashboard is timed beside. Each prints its address and serves until killed.

python -m benchmarks.peer_pages                      an empty panel-material-ui page
python -m benchmarks.peer_pages FILE SIZES M...      the Fit tab's figures, with no computation
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import panel as pn
from panel.io.server import get_server


def empty_page() -> Any:
    import panel_material_ui as pmui

    return pmui.Page(title="Empty")


def bare_page(path: Path, sizes: dict[str, list[int]], window_counts: list[int]) -> Any:
    """The Fit tab is run once for each M. Its figures, on their own, then replay what it drew."""
    import numpy as np
    from bokeh import events, models

    from spa_core import InputFile
    from spa_lab.views.fit import FitView
    from tests.app.support import new_state

    state, pool = new_state(InputFile(path.name, path.read_bytes()))
    view = FitView(state)
    view.set_visible(True)
    pool.finish()
    figures = {plot.figure.name: plot.figure for plot in view.plots.values()}
    for name, figure in figures.items():
        figure.update(sizing_mode="fixed", width=sizes[name][0], height=sizes[name][1])
        figure._event_callbacks.clear()
        figure.subscribed_events = set()
    curve, force, gradient, diffusion, q, work = figures.values()
    slider = models.Slider(
        start=window_counts[0], end=window_counts[-1] + 1, value=window_counts[0]
    )
    lower = models.Row(models.Column(diffusion, q), work)
    layout = models.Column(slider, curve, models.Row(force, gradient), lower)
    sources = list(layout.select({"type": models.ColumnDataSource}))
    ranges = list(layout.select({"type": models.Range1d}))

    frames = {}
    for windows in reversed(window_counts):
        state.set_settings(windows=windows)
        pool.finish()
        frames[windows] = [dict(s.data) for s in sources], [(r.start, r.end) for r in ranges]

    def replay(attribute: str, old: int, new: int) -> None:
        with pn.io.hold():
            for source, before, after in zip(sources, frames[old][0], frames[new][0], strict=True):
                if any(after[column] is not before[column] for column in after):
                    source.data = {column: np.asarray(after[column]) for column in after}
            for axis, (start, end) in zip(ranges, frames[new][1], strict=True):
                axis.update(start=start, end=end)

    recording = layout.select_one({"name": "fit.curve.recording"})
    outline = np.asarray(recording.data["y"])

    def refill(event: events.RangesUpdate) -> None:
        recording.data = {"x": np.linspace(event.x0, event.x1, outline.size), "y": outline}

    slider.on_change("value", replay)
    curve.on_event(events.RangesUpdate, refill)
    return pn.pane.Bokeh(layout)


def serve(page: Callable[[], Any]) -> None:
    server = get_server({"/": page}, address="127.0.0.1", port=0)
    server.start()
    print(f"http://localhost:{server.port}/", flush=True)
    server.run_until_shutdown()


if __name__ == "__main__":
    if len(sys.argv) == 1:
        serve(empty_page)
    else:
        file, sizes, *counts = sys.argv[1:]
        serve(lambda: bare_page(Path(file), json.loads(sizes), list(map(int, counts))))
