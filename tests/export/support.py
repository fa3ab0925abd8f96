"""A project in which the user has changed everything that can be changed."""

import io
from functools import cache

import pandas as pd

from spa_core import CurveEdits, Linker, Polymer, ScreeningRules
from spa_lab.analysis.analysis import analyse
from spa_lab.analysis.library import read_project
from spa_lab.content.fit_results import FitResults
from spa_lab.project.pooling import Choices, Pooling, RateChoices, Series
from spa_lab.project.project import (
    Display,
    Project,
    ReadOptions,
    Selection,
    Settings,
    Upload,
    upload_key,
)
from spa_lab.project.screening import ScreeningChoices
from tests.app.support import sawtooth_file

MARKUP = "=1+1<img src=x onerror=window.ran=1>$\\frac$'\"&"
COLUMNS = {
    "time": {"column": 0, "unit": "s"},
    "stage": {"column": 1, "unit": "nm"},
    "force": {"column": 2, "unit": "pN"},
}
CHOICES = Choices(
    group_by="label",
    align="contour",
    compared=("_wild type", MARKUP),
    work_share=0.9,
    passage_start=50.0,
    passage_end=52.0,
    passage_force=80.0,
)


@cache
def worked_project(name="saw.csv"):
    bare = Upload.of(
        (sawtooth_file(name, header=False),),
        options=ReadOptions(spring_constant=50.0, temperature=295.0, columns=COLUMNS),
    )
    other = Upload.of(
        (sawtooth_file("day 2/µ.csv", seed=1),), options=ReadOptions(temperature=295.0)
    )
    first, second = read_project(Project(uploads=(bare, other))).curves
    start, end = first.teeth[1].time_range
    edits = CurveEdits(force_offset=2.5, tilt=0.01, contact=0.5)
    ramp = tuple(map(float, range(100)))
    return Project(
        uploads=(bare, other),
        edits={first.key: edits.trim_tooth((start, end), start + (end - start) / 10, end)},
        selection=Selection(curve=first.key, tooth_at=(start + end) / 2),
        settings=Settings(windows=5, noise="joint", stride=2, alpha=0.01, lag=2, paths=500, seed=7),
        display=Display(md_length="Å", energy="kT", normal_lines=True, chain=False),
        tweezers_polymer=Polymer(persistence_length=1.2),
        polymer=Polymer(persistence_length=0.42, series=[Linker(contour_length=2.0)]),
        screening=ScreeningChoices(
            rules=ScreeningRules(experiment="polyprotein", fewest_peaks=2, increment=28.4),
            demo_rules=ScreeningRules(experiment="any"),
            decisions={second.key: True},
        ),
        pooling=Pooling(
            excluded={second.key: (sum(second.teeth[0].time_range) / 2,)},
            labels={first.key: MARKUP, second.key: "_wild type"},
            companions={first.key: Series(label=MARKUP, timed=False, time=ramp, values=ramp)},
        ).noting(
            [first.key, second.key],
            teeth="all",
            mix_protocols=True,
            choices=CHOICES,
            mixed_choices=CHOICES,
            kinetics=RateChoices(model="dudko", calibration_error=0.05, domains=8),
        ),
    )


def subject_of(project):
    library = read_project(project)
    curve = library.curve(project.selection.curve) or library.curves[0]
    return FitResults(
        analysis=analyse(curve, project.selection, project.settings),
        options=library.entries[upload_key(curve.key)].upload.options,
        display=project.display,
    )


def read_csv(data):
    source = io.BytesIO(data) if isinstance(data, bytes) else data
    return pd.read_csv(source)
