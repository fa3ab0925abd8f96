"""Every figure as a HoloViews object. After this import, models and populations show themselves."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import holoviews as hv

import spa_core as spa

from .analysis.analysis import Analysis, Result, analyse
from .analysis.library import make_curve, unbroken_curve
from .analysis.members import Member, Membership, PullSet
from .analysis.pool import Pool
from .content.energy.shown import EnergyShown
from .content.figure import Album
from .content.figures import ENERGY, FIT, FOLDING, INSTRUMENT, KINETICS, POPULATION
from .content.fit_results import FitResults
from .content.folding import Cycles
from .content.population.shown import PoolShown
from .project.pooling import Choices, Pooling
from .project.project import Display, Selection, Settings
from .render.notebook import to_holoviews

hv.extension("bokeh", logo=False)


class Figures(Mapping[str, hv.Overlay]):
    """Figures by name, each drawn when it is asked for."""

    def __init__(self, album: Album[Any], results: Any) -> None:
        self._figures, self._results = album.figures, results

    def __getitem__(self, name: str) -> hv.Overlay:
        figure = self._figures[name]
        chart = figure.chart(self._results)
        if not chart.shown:
            raise spa.InputError(f"There is no figure {name!r} of these data. {chart.caveat}")
        return to_holoviews(chart, figure.title)

    def __contains__(self, name: object) -> bool:
        return name in self._figures

    def __iter__(self) -> Iterator[str]:
        return iter(self._figures)

    def __len__(self) -> int:
        return len(self._figures)

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {figure.title}" for name, figure in self._figures.items())

    def layout(self, *names: str) -> hv.Layout:
        """These figures in two columns, without any that the data do not allow."""
        drawn = (name for name in names if self._figures[name].chart(self._results).shown)
        return hv.Layout([self[name] for name in drawn]).cols(2)


def figures(
    source: spa.Model
    | spa.Population
    | spa.Instrument
    | spa.Kinetics
    | spa.EnergyProfile
    | spa.Folding
    | spa.Trace,
    *,
    alpha: float = 0.05,
    lag: int = 1,
    md_length: str = "nm",
    energy: str = "auto",
) -> Figures:
    """The figures of any of these results, or of a curve's default tooth."""
    display = Display(md_length=md_length, energy=energy)
    if isinstance(source, spa.Instrument):
        return Figures(INSTRUMENT, source.spectra[0])
    if isinstance(source, spa.Folding):
        return Figures(FOLDING, Cycles.of(source, display))
    if isinstance(source, spa.Kinetics):
        return Figures(KINETICS, source)
    if isinstance(source, spa.EnergyProfile):
        return Figures(ENERGY, EnergyShown(profile=source, units=display.units(source.traces[0])))
    if isinstance(source, spa.Population):
        pool = _pool_of(source, Settings(alpha=alpha, lag=lag))
        return Figures(
            POPULATION, PoolShown(pool=pool, units=display.units(source.models[0].trace))
        )
    if isinstance(source, spa.Model):
        analysis = _analysis_of(source, alpha, lag)
    elif isinstance(source, spa.Trace):
        analysis = analyse(make_curve("", source), Selection(), Settings(alpha=alpha, lag=lag))
    else:
        raise spa.InputError(
            "Figures are of a Model, Population, Instrument, Kinetics, EnergyProfile, Folding "
            "or Trace."
        )
    return Figures(FIT, FitResults(analysis=analysis, display=display))


def _analysis_of(model: spa.Model, alpha: float, lag: int) -> Analysis:
    test = spa.q_test(model, lag=lag)
    settings = Settings(
        windows=model.window_count, noise=model.noise, stride=model.stride, alpha=alpha, lag=lag
    )
    return Analysis(
        curve=unbroken_curve(model.recording),
        settings=settings,
        trace=model.recording,
        result=Result(model=model, test=test, assessment=spa.assess(model, test, alpha=alpha)),
    )


def _pool_of(population: spa.Population, settings: Settings) -> Pool:
    curves = [unbroken_curve(m.recording, str(n)) for n, m in enumerate(population.models)]
    pulls = PullSet("", tuple(Member(curve, 0, "") for curve in curves))
    labels = {curve.key: group for curve, group in zip(curves, population.groups, strict=True)}
    pooling, choices = Pooling(labels=labels), Choices(group_by="label")
    return Pool(
        membership=Membership(sets=(pulls,), current=pulls, pooling=pooling, choices=choices),
        settings=settings,
        fits=dict(zip(pulls.pulls, population.models, strict=True)),
        given=population,
    )


def _show_in_notebooks() -> None:
    from IPython import get_ipython
    from IPython.display import display

    def show_model(model: spa.Model) -> None:
        print(spa.assess(model).verdict)
        display(figures(model).layout("force", "gradient", "diffusion", "q_test"))

    def show_population(population: spa.Population) -> None:
        print(population)
        display(figures(population).layout("force", "diffusion", "density", "shares"))

    if shell := get_ipython():
        shell.display_formatter.ipython_display_formatter.for_type(spa.Model, show_model)
        shell.display_formatter.ipython_display_formatter.for_type(spa.Population, show_population)


if "IPython" in sys.modules:
    _show_in_notebooks()
