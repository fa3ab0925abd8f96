"""Run the study and write docs/validation.md with its figures."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import spa_core as spa
from spa_core.fitting.windows import FEWEST_SAMPLES
from spa_core.synthetic import CASES, LowPass, Sawtooth

from ..pages import write
from ..peers import sfi_diffusion
from . import figures, measures, real, recordings
from .tables import percent, table

ROOT = Path(__file__).resolve().parents[2]
Traces = dict[str, list[spa.Trace]]


def accuracy_tables(traces: Traces) -> tuple[str, str]:
    found = {name: measures.accuracy(CASES[name], map(spa.fit, traces[name])) for name in CASES}
    errors = table(
        "Case | Force bias (pN) | Force RMS error (pN) | σ² bias | σ² RMS error | σ² resolved",
        (
            [
                name,
                f"{a.force_bias:+.2f}",
                f"{a.force_rms:.2f}",
                *percent(a.diffusion_bias, a.diffusion_rms, a.resolved),
            ]
            for name, a in found.items()
        ),
    )
    coverage = table(
        "Case | Force | Gradient | σ² | Instrument noise | Width of its interval (nm)",
        (
            [
                name,
                *percent(
                    a.force_coverage, a.gradient_coverage, a.diffusion_coverage, a.noise_coverage
                ),
                f"{a.noise_width:.3f}",
            ]
            for name, a in found.items()
        ),
    )
    return errors, coverage


def rejection_table(traces: Traces, seeds: Sequence[int]) -> str:
    jobs = [(f"{name}, M = {m}", traces[name], m, "auto", 1) for name in "ABC" for m in (15, 40)]
    jobs += [(f"A, M = 15, lag {lag}", traces["A"], 15, "auto", lag) for lag in (2, 5)]
    jobs += [
        (
            f"Harmonic, 15 windows of {size:,}",
            map(measures.harmonic(size).simulate, seeds),
            15,
            "auto",
            1,
        )
        for size in (50, 200, 1000, 5000)
    ]
    jobs += [("E, M = 15", traces["E"], 15, "auto", 1)]
    jobs += [
        (f"{label}, M = 15", map(case.simulate, seeds[:200]), 15, "auto", 1)
        for label, case in measures.BEYOND_THE_PAPER.items()
    ]
    jobs += [("B with `none` (a wrong model)", traces["B"], 15, "none", 1)]
    rows = []
    for label, pulls, windows, noise, lag in jobs:
        found = measures.rejections((spa.fit(pull, windows, noise) for pull in pulls), lag)
        rows.append([label, *percent(*vars(found).values())])
    header = "Data | Windows at 5% | Windows at 1% | Traces at 5% | Windows by N(0, 1) at 5%"
    return table(header, rows)


def transition_table(traces: Traces, seeds: Sequence[int]) -> str:
    rows = [
        [
            f"Case {name}, no transition: any is reported",
            *percent(measures.false_transitions(map(spa.fit, traces[name]))),
        ]
        for name in CASES
    ]
    rows.append(
        [
            "Case A, noise doubles at a random time: found",
            *percent(measures.noise_step_found(seeds)),
        ]
    )
    rows.append(
        ["Case A, contour grows 3 nm at 130 pN: found", *percent(measures.jump_found(seeds))]
    )
    return table("Data | Share of traces", rows)


def calibration_table(seeds: Sequence[int]) -> str:
    plain = Sawtooth(speed=400, domains=2)
    curves = {
        f"as case {name}": replace(
            plain, diffusion=case.diffusion, noise_sd=case.noise_sd, low_pass=case.low_pass
        )
        for name, case in CASES.items()
        if name != "D"
    }
    curves["as case C, with averaging"] = replace(
        curves["as case C"], low_pass=LowPass(kind="boxcar")
    )
    curves["with mass and much noise"] = replace(
        plain, spring_constant=100.0, diffusion=700.0, quality=0.6, noise_sd=0.22
    )
    return table(
        "Probe and detector | k right | k doubled | k halved",
        ([label, *percent(*measures.calibration_flagged(s, seeds))] for label, s in curves.items()),
    )


def peer_table(traces: Sequence[spa.Trace]) -> str:
    x = measures.EXTENSION
    estimators = {
        "SPA Lab": lambda trace: spa.fit(trace).diffusion(x),
        "StochasticForceInference": lambda trace: sfi_diffusion(trace, x),
    }
    rows = []
    for name, estimate in estimators.items():
        errors = [estimate(trace) / CASES["A"].diffusion_at(x) - 1 for trace in traces]
        sizes = [measures.rms(error) for error in errors]
        rows.append([name, *percent(np.mean(errors), np.mean(sizes), min(sizes), max(sizes))])
    return table("Estimator | Bias | Mean RMS error | Best | Worst", rows)


def md_runs(data: Path, folder: str) -> list[spa.Trace]:
    return spa.read(data / "md" / "gromacs" / folder)


def afm_teeth(data: Path, name: str) -> list[spa.Trace]:
    teeth = spa.find_teeth(spa.read(data / "public" / name)[0])[1:]
    return [tooth.trace for tooth in teeth if len(tooth.trace) >= FEWEST_SAMPLES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=500)
    parser.add_argument("--draws", type=int, default=300)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--peer-seeds", type=int, default=10)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    options = parser.parse_args()
    seeds, data, docs = range(options.seeds), options.data, ROOT / "docs"
    traces = {name: [case.simulate(seed) for seed in seeds] for name, case in CASES.items()}
    (docs / "images").mkdir(exist_ok=True)
    figures.scheme_bands(
        {name: (CASES[name], traces[name]) for name in "AB"}, docs / "images" / "scheme-bands.png"
    )
    figures.scheme_statistics(
        {
            "MD, inertial (forward)": md_runs(data, "forward"),
            "MD, overdamped (forward_high_friction)": md_runs(data, "forward_high_friction"),
            "AFM, I27 teeth at 40 kHz": afm_teeth(data, "tables/i27_multimode_144632.csv"),
            "Simulated, case B": traces["B"][:20],
        },
        docs / "images" / "scheme-statistics.png",
    )
    errors, coverage = accuracy_tables(traces)
    template = Path(__file__).with_name("page.md").read_text(encoding="utf-8")
    page = template.format(
        seeds=options.seeds,
        peer_seeds=options.peer_seeds,
        errors=errors,
        coverage=coverage,
        sawtooth_bias=measures.sawtooth_force_bias(Sawtooth(speed=2000), seeds[:100]),
        rejections=rejection_table(traces, seeds),
        transitions=transition_table(traces, seeds),
        calibration=calibration_table(seeds),
        peer=peer_table(traces["A"][: options.peer_seeds]),
        sweep=recordings.sweep_table(options.draws),
        draws=options.draws,
        shapes=recordings.shape_table(seeds[:200]),
        power=recordings.power_table(seeds[:200]),
        friction=recordings.friction_table(options.days),
        hump=recordings.hump_table(4 * options.days),
        days=options.days,
        sets=4 * options.days,
        afm=real.afm_table(data),
        thermal=real.thermal_table(data),
        md=real.md_table(data),
    )
    write("validation.md", [page])


if __name__ == "__main__":
    main()
