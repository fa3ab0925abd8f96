"""The titles, legends and help of the Simulate tab's cards."""

from functools import partial

from ..content import theme
from ..ui.board import Card, Key

_TRUTH = Key("truth", theme.CHAIN)
_FIT = Key("fit, 95%", theme.MODEL)

VIRTUAL_CAPTIONS = {
    "knobs": partial(
        Card,
        title="Virtual instrument",
        help="It stretches a worm-like chain from 28 to 49 nm. It has no vibration, so a real "
        "instrument with the same settings does somewhat worse. Single cantilevers differ from "
        "their preset by up to a factor of two, and have more friction near the surface.",
        scrolls=True,
    ),
    "force": partial(
        Card,
        title="Internal force",
        help="The fit sees only the raw force. The truth is what the simulation was given, and "
        "should mostly lie within the fit's band. The fit is smooth, so it passes under a narrow "
        "hump; the transition test marks one with a pink line.",
        legend=(_TRUTH, _FIT, Key("raw", theme.RAW), Key("transition", theme.TRANSITION)),
    ),
    "gradient": partial(
        Card,
        title="Force gradient",
        help="The slope of the internal force. A hump's steep flanks run off this plot.",
        legend=(_TRUTH, _FIT),
    ),
    "diffusion": partial(
        Card,
        title="Diffusion σ²",
        help="Where the recording cannot resolve σ², the fit gives only a lower bound, and the "
        "truth should lie above it.",
        legend=(_TRUTH, _FIT, Key("lower bound", theme.MODEL, "dash")),
    ),
    "trials": partial(
        Card,
        title="Repeats",
        help="The mean σ² of twenty pulls, each fitted with the automatic settings and divided "
        "by the truth, with its 95% limits. The answer is yes when at least sixteen give a value "
        "and the typical error is at most 25%.",
        legend=(
            _TRUTH,
            Key("value", theme.MODEL, "dot"),
            Key("bound only", theme.REFERENCE, "triangle"),
        ),
    ),
    "numbers": partial(Card, title="This instrument", scrolls=True),
    "findings": partial(Card, title="This pull", scrolls=True),
}
