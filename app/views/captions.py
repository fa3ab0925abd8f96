"""The titles, legends and help of the Fit tab's cards."""

from functools import partial

from ..content import theme
from ..content.notes import Note
from ..session.state import State
from ..ui.board import Card, Key

FIT_CAPTIONS = {
    "curve": partial(
        Card,
        title="Curve",
        help="Click a numbered tooth to fit it, press ← and →, or drag over any range. Scroll to "
        "zoom, or to see more of the baseline; the button that appears at the right resets it.",
        legend=(
            Key("selected", theme.MODEL, "band"),
            Key("rejected", theme.REJECTED, "band"),
            Key("transition", theme.TRANSITION),
        ),
    ),
    "force": partial(
        Card,
        title="Internal force",
        help="The force that the molecule itself exerts, with its 95% band; dots are single "
        "windows. It differs from the smoothed measured force by the drag.",
        legend=(
            Key("model", theme.MODEL),
            Key("smoothed", theme.MEASURED),
            Key("raw", theme.RAW),
            Key("chain", theme.CHAIN, "dash"),
        ),
    ),
    "gradient": partial(
        Card,
        title="Force gradient F′",
        help="The slope of the internal force: the molecule's stiffness, with its 95% band. "
        "Where it is negative the molecule is giving way.",
        legend=(
            Key("model", theme.MODEL),
            Key("95%", theme.MODEL, "band"),
            Key("windows", theme.MODEL, "dot"),
        ),
    ),
    "diffusion": partial(
        Card,
        title="Diffusion σ²",
        help="How fast thermal motion spreads the extension; kT/σ² is the friction. In AFM most "
        "of it is the cantilever's, whose value with nothing attached is drawn behind, as all the "
        "curves measure it together (see Instrument). "
        "Dashes and triangles are lower bounds: the true value lies above them.",
        legend=(
            Key("ghost", theme.GHOST, "dots"),
            Key("lower bound", theme.MODEL, "dash"),
            Key("free cantilever", theme.REFERENCE),
            Key("cantilever’s bound", theme.REFERENCE, "dash"),
        ),
    ),
    "q": partial(
        Card,
        title="Q-test",
        help="How far each window's residuals are from the independent noise that the model "
        "predicts. A correct model crosses the 5% line in one window out of twenty, so go by "
        "the verdict, which allows for the number of windows. Click a window to inspect it.",
        legend=(
            Key("5%", theme.MEASURED, "dash"),
            Key("1%", theme.REJECTED),
            Key("N(0, 1)", theme.REFERENCE, "dash"),
            Key("rejected", theme.REJECTED, "band"),
        ),
    ),
    "work": partial(
        Card,
        title="Work",
        help="The work that repeats of this pull would take, simulated from the model, at five "
        "positions of the stage, each about its mean. The model was fitted to this very pull, "
        "so a measured value inside the histogram is expected and does not confirm it.",
        legend=(Key("simulated", theme.MODEL, "band"), Key("measured", theme.MEASURED)),
    ),
    "numbers": partial(Card, title="Results", scrolls=True),
    "findings": partial(Card, title="Findings", scrolls=True),
}


def waiting_note(state: State) -> Note:
    """Why a tab has nothing to show."""
    if state.activity[0]:
        return Note(
            text="Preparing the analysis… The first start after installing takes half a minute "
            "or so, while the numerical code is compiled."
        )
    return Note(text="No curve is open. Drop AFM force curves or steered-MD output on this page.")
