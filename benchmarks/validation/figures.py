"""The paper's two diagnostic figures, made from our own data."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import spa_core as spa
from spa_core.synthetic import Experiment

from .measures import EXTENSION

SCHEMES = {"none": "#D55E00", "tsrv": "#E69F00", "modified-tsrv": "#009E73", "joint": "#0072B2"}


def scheme_bands(cases: dict[str, tuple[Experiment, Sequence[spa.Trace]]], path: Path) -> None:
    figure = Figure(figsize=(9, 6), layout="constrained")
    panels = figure.subplots(2, len(cases), sharex=True)
    for (top, bottom), (name, (case, traces)) in zip(panels.T, cases.items(), strict=True):
        for scheme, colour in SCHEMES.items():
            models = [spa.fit(trace, noise=scheme) for trace in traces]
            curves = [(bottom, [model.diffusion(EXTENSION) for model in models])]
            if scheme == "joint":
                curves.append((top, [model.force(EXTENSION) for model in models]))
            for axes, values in curves:
                mean, sd = np.mean(values, axis=0), np.std(values, axis=0)
                axes.plot(EXTENSION, mean, color=colour, label=scheme)
                axes.fill_between(EXTENSION, mean - 2 * sd, mean + 2 * sd, color=colour, alpha=0.2)
        top.plot(EXTENSION, case.force(EXTENSION), "k--")
        bottom.plot(EXTENSION, case.diffusion_at(EXTENSION), "k--", label="truth")
        top.set(title=f"Case {name}", ylabel="Internal force (pN)")
        bottom.set(xlabel="Extension (nm)", ylabel="σ² (nm²/s)", yscale="log")
    figure.legend(*bottom.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    figure.savefig(path, dpi=90)


def scheme_statistics(sets: dict[str, Sequence[spa.Trace]], path: Path) -> None:
    figure = Figure(figsize=(9, 6), layout="constrained")
    panels = figure.subplots(2, 2).flat
    for axes, (title, traces) in zip(panels, sets.items(), strict=True):
        windows = min(15, *(len(trace) // 50 for trace in traces))
        for scheme, colour in SCHEMES.items():
            tests = [spa.q_test(spa.fit(trace, windows, scheme)) for trace in traces]
            mean = np.mean([test.statistic for test in tests], axis=0)
            axes.plot(np.arange(1, windows + 1), mean, "o-", color=colour, label=scheme, ms=3)
        axes.axhline(tests[0].critical_value(0.05)[0], color="k", ls=":", label="5% line")
        axes.xaxis.get_major_locator().set_params(integer=True)
        axes.set(title=title, xlabel="Window", ylabel="Mean Q")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    figure.savefig(path, dpi=90)
