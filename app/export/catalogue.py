"""Everything that can be exported from one analysis, by name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ..plots.tables import Limits
from . import figures, tables
from .canvas import ONE_COLUMN, TWO_COLUMNS, render
from .sheets import Sheet
from .subject import Subject

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_Offered = Callable[[Subject], bool]


def _fitted(subject: Subject) -> bool:
    return subject.analysis.result is not None


def _always(subject: Subject) -> bool:
    return True


def _experiment(subject: Subject) -> bool:
    return subject.analysis.curve.trace.kind == "afm"


@dataclass(frozen=True)
class TableKind:
    title: str
    make: Callable[[Subject], Sheet]
    offered: _Offered = _fitted


@dataclass(frozen=True)
class FigureKind:
    title: str
    draw: Callable[["Figure", Subject], None]
    offered: _Offered = _fitted
    size: Limits = (ONE_COLUMN, 64.0)
    """In mm."""

    def render(self, subject: Subject, formats: Iterable[str]) -> dict[str, bytes]:
        about = subject.about_fit if _fitted(subject) else subject.about_curve
        facts = "; ".join(f"{name}: {value}" for name, value in about.items() if _known(value))
        return render(lambda figure: self.draw(figure, subject), self.size, formats, facts)


def _known(value: object) -> bool:
    return value not in (None, "") and value == value


def _alone(draw: Callable[["Axes", Subject], None], figure: "Figure", subject: Subject) -> None:
    draw(figure.subplots(), subject)


def _single(draw: Callable[["Axes", Subject], None]) -> Callable[["Figure", Subject], None]:
    return partial(_alone, draw)


TABLES = {
    "windows": TableKind("Windows", tables.windows),
    "curves": TableKind("Curves on a grid", tables.curves),
    "residuals": TableKind("Samples and residuals", tables.residuals),
    "work": TableKind("Work along the pull", tables.work),
    "paths": TableKind("Final work of each path", tables.paths),
    "teeth": TableKind("Teeth and ruptures", tables.teeth, _always),
}
FIGURES = {
    "overview": FigureKind("The fit in six panels", figures.overview, size=(TWO_COLUMNS, 200.0)),
    "curve": FigureKind("Whole curve", _single(figures.curve), _always, (TWO_COLUMNS, 55.0)),
    "force": FigureKind("Internal force", _single(figures.force)),
    "gradient": FigureKind("Force gradient", _single(figures.gradient)),
    "diffusion": FigureKind("Diffusion σ²", _single(figures.diffusion)),
    "q_test": FigureKind("Q-test", _single(figures.q_test)),
    "work_histograms": FigureKind("Work as λ advances", _single(figures.ridges)),
    "work": FigureKind("Work along the pull", _single(figures.work_along)),
    "work_spread": FigureKind("Spread of the work", _single(figures.work_spread)),
    "final_work": FigureKind("Final work", _single(figures.work_histogram)),
    "baseline": FigureKind("Baseline and contact", _single(figures.zeroing), _experiment),
    "chains": FigureKind("Worm-like chains", _single(figures.chains), _experiment),
}
