"""The albums of one fit, of an instrument's spectrum, and of a population."""

import spa_core as spa

from ..figure import Album
from ..fit_results import FitResults
from ..population.shown import PoolShown

FIT = Album[FitResults](lambda fit: (fit.analysis.selected, bool(fit.analysis.result), fit.units))
INSTRUMENT = Album[spa.PooledSpectrum](id)
POPULATION = Album[PoolShown](lambda shown: (shown.pool.membership.current, shown.units))
