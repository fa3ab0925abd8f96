"""The titles, legends and help of the cards beside the rejection map."""

from functools import partial

from ..content import theme
from ..content.check_windows import P_COLOURS
from ..ui.board import Card, Key

_EXPECTED = Key("95% expected", theme.MODEL, "band")

WINDOW_CAPTIONS = {
    "map": partial(
        Card,
        title="Rejection map",
        help="Each row is a whole fit with M windows, and each cell a window, coloured by the "
        "p-value of its Q-test. A real fault stands as a stripe of p < 0.001; faint stripes arise "
        "by chance, since all rows test the same samples. Click a cell to use that M and look "
        "at that window. The blue outline is the M in use.",
        legend=(
            Key("p < 0.001", P_COLOURS[0], "dot"),
            Key("< 0.01", P_COLOURS[1], "dot"),
            Key("< 0.05", P_COLOURS[2], "dot"),
            Key("transition", theme.TRANSITION),
        ),
    ),
    "q": partial(
        Card,
        title="Q-test",
        help="Q in each window of the fit in use; diamonds are rejected. Click a window to see "
        "its residuals and spectrum at the right. At first they are those of the worst window.",
        legend=(
            Key("5%", theme.MEASURED, "dash"),
            Key("1%", theme.REJECTED),
            Key("window shown", theme.MODEL, "band"),
        ),
    ),
    "residuals": partial(
        Card,
        title="Residuals",
        help="How far each sample lies from the model's prediction, in standard deviations. "
        "They should look like featureless noise: no step, spike or change of width.",
        legend=(_EXPECTED,),
    ),
    "histogram": partial(
        Card,
        title="Histogram",
        help="The residuals should follow the normal curve. Wide tails mean spikes or a change "
        "of noise; two peaks mean a vibration or hopping between two states.",
        legend=(Key("normal", theme.MODEL),),
    ),
    "correlation": partial(
        Card,
        title="Autocorrelation",
        help="How much each residual resembles the one so many samples earlier. About one bar "
        "in twenty leaves the band by chance. A large first bar points to a filter, inertia or "
        "the wrong noise scheme; a wave, to a vibration.",
        legend=(Key("95%", theme.MODEL, "band"),),
    ),
    "pairs": partial(
        Card,
        title="Lag plot",
        help="Each residual against the one before it (or as far back as the Q-test's lag), both "
        "as quantiles of the normal distribution. Under a correct model the points fill the "
        "square evenly, and Q measures how unevenly they do. At most 2,000 are drawn.",
    ),
    "spectrum": partial(
        Card,
        title="Spectrum",
        help="The power of this window's fluctuations at each frequency. The model's is the sum "
        "of thermal motion and instrument noise, both after any low-pass filter; a part that "
        "is zero is not drawn. If the model is right, 95% of the measured points lie in the band.",
        legend=(
            Key("measured", theme.MEASURED, "dot"),
            Key("model", theme.MODEL),
            Key("thermal", theme.CHAIN, "dash"),
            Key("instrument", theme.TRANSITION, "dash"),
            Key("without the filter", theme.REFERENCE, "dash"),
        ),
    ),
}
