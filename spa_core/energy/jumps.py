"""Sudden changes that never go back.

A molecule that crosses a high barrier once in each pull wastes any amount of work, and yet that
work may scatter by only 2 kT. Its spread then says nothing of the distance from equilibrium.
"""

import numpy as np
import scipy

from ..arrays import Floats, Ints

_MOST_STEPS = 2000
_MOST_PULLS = 100
# As a share of the range: the longest stretch over which the force is averaged on either side.
_WIDEST = 0.04
# In standard deviations of the same change in the other pulls.
_SUDDEN = 4.0
# In kT: a jump counts as reversible if pulls jump back within this much work of it.
_NEAR = 3.0
# It does not if they jump forward this many times more often.
_ODDS = 4
# The smaller four fifths of Gaussian values have this share of the whole's root mean square.
_TRIMMED_RMS = 0.662


def jumps_one_way(path: Floats, *, forward: bool) -> bool:
    """Whether several pulls jump at about the same λ, and hardly any jumps back.

    `path` is pulls × even steps of λ, in kT. In either direction, such a jump lowers its slope.
    """
    path = path[path[:, -1].argsort()[:: len(path) // _MOST_PULLS + 1]]
    path = path[:, :: (path.shape[1] - 2) // _MOST_STEPS + 1]
    (drops, sizes), (rises, _) = _sudden_changes(path)
    steps = path.shape[1]
    # A jump cannot waste more than its change of force over the way that the stage has come.
    matters = sizes * (drops if forward else steps - drops) > _NEAR
    around = drops[matters] + np.outer([-1, 1], _NEAR / sizes[matters])
    alike, back = (
        np.diff(np.searchsorted(np.sort(at), around), axis=0)[0] for at in (drops, rises)
    )
    # Rises anywhere show how often noise alone looks like a jump.
    back = np.maximum(back, rises.size * 2 * _NEAR / sizes[matters] / steps)
    return bool((alike >= _ODDS * (1 + back)).any())


def _sudden_changes(path: Floats) -> list[tuple[Ints, Floats]]:
    """For the drops of force and then its rises: the places, and the sizes in kT a step."""
    widths = 2 ** np.arange(int(np.log2(_WIDEST * path.shape[1])) + 1)
    scores, sizes = np.zeros((2, 2, *path.shape))
    for width in widths:
        bend = path[:, 2 * width :] - 2 * path[:, width:-width] + path[:, : -2 * width]
        ranked = np.sort(bend.T)
        middle = (ranked[:, len(path) // 2] + ranked[:, (len(path) - 1) // 2]) / 2
        bend -= middle
        smaller = np.sort((ranked - middle[:, None]) ** 2)[:, : max(round(0.8 * len(path)), 1)]
        usual = scipy.ndimage.uniform_filter1d(smaller.mean(axis=1), 8 * width + 7)
        score = bend * _TRIMMED_RMS / np.sqrt(np.maximum(usual, 1e-18))
        for side, sign in enumerate((-1, 1)):
            best, size = scores[side, :, width:-width], sizes[side, :, width:-width]
            at = np.nonzero(sign * score > _SUDDEN)
            size[at] = np.where(sign * score[at] > best[at], sign * bend[at] / width, size[at])
            best[at] = np.maximum(sign * score[at], best[at])
    peaks = (scores > 0) & (scores == scipy.ndimage.maximum_filter1d(scores, widths[-1] + 1))
    return [(np.nonzero(peak)[1], size[peak]) for peak, size in zip(peaks, sizes, strict=True)]
