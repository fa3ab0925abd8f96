"""Every use of Panel's and Bokeh's private parts, so that an upgrade has one file to check.

Each hook has a test in `tests/app/test_private_hooks.py`. `pyproject.toml` holds the libraries
at the minor versions with which those tests pass.
"""

from typing import Any

import numpy as np
import panel as pn
from bokeh.core.serialization import Serializer


class _Inline(np.ndarray):
    pass


Serializer.register(_Inline, lambda array, _: Serializer(deferred=False).encode(np.asarray(array)))


def inline(array: np.ndarray) -> np.ndarray:
    """The array, marked to travel inside its message. Bokeh would send two more frames for each."""
    return array.view(_Inline)


class LastingPane(pn.pane.Bokeh):
    """Panel drops a figure's callbacks when it leaves the page, but ours return with their tab."""

    # Keeps Panel from choosing this pane for figures that are not given to it by name.
    priority = False

    def _cleanup(self, root: Any = None) -> None:
        listeners = self.object._event_callbacks
        super()._cleanup(root)
        self.object._event_callbacks = listeners
