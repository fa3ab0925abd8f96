"""Rips, σ² and free energies of simulated hairpins: `python -m benchmarks.tweezers`."""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

import spa_core as spa
from spa_core.synthetic import Hairpin, Tweezers, TweezersRecording
from tests.tweezers.hairpins import bluelake_file, matches, true_force, true_gap

from .pages import write
from .validation.tables import percent, table

RATES = (1000.0, 5000.0, 20_000.0, 78_125.0)
_FORCES = np.linspace(0, 40, 4000)
# A dwell counts as long from this many samples on, and from as many of the bead's relaxation times.
_LONG = 10
Flaw = Callable[[Tweezers, np.random.Generator], Tweezers]


def _between(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def drawn(rng: np.random.Generator, rate: float, hopping: tuple[float, float]) -> Tweezers:
    """A hairpin and an instrument at random."""
    length, force, traps = _between(rng, 15, 40), rng.uniform(10, 18), int(rng.integers(1, 3))
    hairpin = Hairpin(
        lengths=(length,),
        hopping_rate=_between(rng, *hopping),
        barrier_place=rng.uniform(0.3, 0.7),
        handle_length=_between(rng, 200, 1500),
    )
    tweezers = Tweezers(
        hairpin=hairpin,
        traps=traps,
        trap_stiffness=_between(rng, 0.06, 0.2) * traps,
        bead_diameter=_between(rng, 1500, 4400),
        speed=_between(rng, 50, 300),
        forces=(force - 7, force + 9),
        sample_rate=rate,
        sampling=rng.choice(["instant", "averaged", "steep"]).item(),
        diode=(rng.uniform(7000, 15_000), rng.uniform(0.3, 0.6)) if rng.random() < 0.5 else None,
        position_zero=rng.uniform(-3000, 3000),
    )
    gaps = tweezers.separation(1, _FORCES) - tweezers.separation(0, _FORCES)
    energy = np.interp(force, _FORCES, np.cumsum(gaps) * _FORCES[1]) / tweezers.thermal_energy
    return replace(tweezers, hairpin=replace(hairpin, energies=(float(energy),)))


def with_rips_of(size: float, tweezers: Tweezers) -> Tweezers | None:
    """With white noise added until a rip is `size` sd of a sample; None if it is smaller anyway."""
    force = tweezers.forces[0] + 7
    after = np.interp(tweezers.separation(0, force), tweezers.separation(1, _FORCES), _FORCES)
    folded = replace(tweezers.hairpin, energies=(1000.0,))
    quiet = replace(tweezers, hairpin=folded, cycles=1, noise_sd=0.0).simulate()
    mean = np.interp(quiet.stage - tweezers.position_zero, tweezers.separation(0, _FORCES), _FORCES)
    missing = ((force - after) / size) ** 2 - np.var((quiet.force - mean)[np.abs(mean - force) < 2])
    return replace(tweezers, noise_sd=float(np.sqrt(missing))) if missing > 0 else None


def _long_jumps(recording: TweezersRecording) -> set[float]:
    tweezers, times = recording.tweezers, np.array([jump.time for jump in recording.jumps])
    least = _LONG * max(1 / tweezers.sample_rate, tweezers.friction / tweezers.spring_constant)
    dwells = np.diff(times, prepend=-np.inf, append=np.inf)
    return set(times[np.minimum(dwells[1:], dwells[:-1]) >= least].tolist())


def rips_row(rate: float, hopping: tuple[float, float], seeds: range) -> list[object]:
    found = false = true = long = long_missed = 0
    forces, gaps = [], []
    for seed in seeds:
        rng = np.random.default_rng([seed, int(rate), int(hopping[1])])
        while not (tweezers := with_rips_of(3, drawn(rng, rate, hopping))):
            pass
        recording = replace(tweezers, cycles=3).simulate(seed)
        pairs, wrong, missed = matches(recording, map(spa.find_rips, recording.sweeps()))
        lasting = _long_jumps(recording)
        found, false, true = found + len(pairs), false + len(wrong), true + len(recording.jumps)
        long, long_missed = (
            long + len(lasting),
            long_missed + sum(j.time in lasting for j in missed),
        )
        forces += [rip.force - true_force(recording, jump) for rip, jump in pairs]
        gaps += [rip.gap / true_gap(recording, jump, rip.mean_force) - 1 for rip, jump in pairs]
    shares = found / (found + false), found / true, 1 - long_missed / long
    return [
        *(f"{rate / 1e3:.0f}", f"{hopping[0]:g} to {hopping[1]:g}", true),
        *(f"{share:.3f}" for share in shares),
        f"{np.median(np.abs(forces)):.2f}",
        f"{np.nanmedian(np.abs(gaps)):.1%}",
    ]


def _folded_fits(tweezers: Tweezers, seed: int) -> Iterator[tuple[str, spa.Model]]:
    sweeps = tweezers.simulate(seed).sweeps()
    instrument = spa.measure_instrument(tweezers.thermal_recording(seed=seed + 1))
    exact = replace(tweezers, noise_sd=0.0)
    for name, traces, given in (
        ("Thermal recording", sweeps, instrument),
        ("File's calibration", spa.read(bluelake_file(exact, seed=seed)), None),
        ("The same, blind to noise", spa.read(bluelake_file(tweezers, seed=seed)), None),
        ("None", sweeps, None),
    ):
        for teeth in map(spa.find_teeth, traces):
            yield name, spa.fit(teeth[spa.default_tooth(teeth)].trace, instrument=given)


def diffusion_rows(rate: float, seeds: range) -> Iterator[list[object]]:
    fits: dict[str, list[tuple[float, ...]]] = {}
    for seed in seeds:
        rng = np.random.default_rng([seed, int(rate), 1000])
        tweezers = replace(drawn(rng, rate, (0.1, 3)), cycles=1, position_zero=0.0)
        for name, model in _folded_fits(tweezers, seed):
            ratios = np.divide(model.mean_diffusion(), tweezers.diffusion)
            fits.setdefault(name, []).append((*ratios, spa.q_test(model).rejected(0.05).mean()))
    for name, rows in fits.items():
        value, low, high, rejected = np.transpose(rows)
        shares = np.isfinite(value), np.abs(value - 1) < 0.15, (low <= 1) & (high >= 1), rejected
        means = (float(share.mean()) for share in shares)
        yield [f"{rate / 1e3:.0f}", name, len(rows), f"{np.nanmedian(value):.3f}", *percent(*means)]


def _as_it_is(tweezers: Tweezers, rng: np.random.Generator) -> Tweezers:
    return tweezers


def _noisy(tweezers: Tweezers, rng: np.random.Generator) -> Tweezers:
    return with_rips_of(3, tweezers) or tweezers


def _flawed(tweezers: Tweezers, rng: np.random.Generator) -> Tweezers:
    """The tether breaks in the middle of a last, extra stretch."""
    sweep = np.subtract(*(tweezers.separation(n, tweezers.forces[n]) for n in (1, 0)))
    sweep = sweep / tweezers.speed + 0.1
    return replace(
        tweezers,
        cycles=51,
        pause=0.1,
        unevenness=0.3,
        drift=rng.uniform(-10, 10) / (100 * sweep),
        force_offset=rng.uniform(-1, 1),
        position_noise=0.3,
        breaks_at=100.4 * sweep,
    )


def _two_steps(tweezers: Tweezers, rng: np.random.Generator) -> Tweezers:
    hairpin, share = tweezers.hairpin, rng.uniform(0.35, 0.65)
    (length,), (energy,) = hairpin.lengths, hairpin.energies
    lengths, energies = ((share * whole, (1 - share) * whole) for whole in (length, energy))
    return replace(tweezers, hairpin=replace(hairpin, lengths=lengths, energies=energies))


def _other_chain(tweezers: Tweezers, rng: np.random.Generator) -> Tweezers:
    length = _between(rng, 0.75, 1.35)
    return replace(tweezers, hairpin=replace(tweezers.hairpin, persistence_length=length))


FLAWS: dict[str, Flaw] = {
    "As drawn": _as_it_is,
    "Rips of 3 noise sd": _noisy,
    "Drift, offset, uneven speed, a break": _flawed,
    "An intermediate": _two_steps,
    "Persistence length of 0.75 to 1.35 nm": _other_chain,
}


def energy_row(name: str, seeds: range) -> list[object]:
    rows = []
    for seed in seeds:
        rng = np.random.default_rng([seed, len(name)])
        tweezers = replace(drawn(rng, RATES[seed % len(RATES)], (0.5, 20)), cycles=50)
        tweezers = FLAWS[name](tweezers, rng)
        folding = spa.fit_folding(tweezers.simulate(seed).sweeps())
        found, kT = folding.free_energy, tweezers.thermal_energy
        truth, hopping = tweezers.hairpin.folding_energy * kT, tweezers.hairpin.hopping_rate
        rate = folding.balance.rate if folding.balance and name != "An intermediate" else None
        holds = float(rate.low <= hopping <= rate.high) if rate else np.nan
        rows.append(((found.value - truth) / kT, found.low <= truth <= found.high, holds))
    errors, held, rates = np.transpose(rows)
    rate_held = float(np.nanmean(rates)) if np.isfinite(rates).any() else np.nan
    shares = np.isfinite(errors).mean(), np.mean(np.abs(errors) < 1), held.mean(), rate_held
    spread = f"{np.nanmean(errors):+.2f} ± {np.nanstd(errors):.2f}".replace("-", "−")
    return [name, len(rows), spread, *percent(*map(float, shares))]


def section(seeds: range) -> Iterator[str]:
    half = seeds[: max(len(seeds) // 2, 1)]
    yield "## Optical tweezers\n"
    yield (
        f"Made by `python -m benchmarks.tweezers --repeats {len(seeds)} --first-seed {seeds[0]}`. "
        "Each repeat draws a hairpin of 15 to 40 nm that opens at 10 to 18 pN, handles of 200 to "
        "1,500 nm, one trap or two of 0.06 to 0.2 pN/nm together, beads of 1.5 to 4.4 µm, a speed "
        "of 50 to 300 nm/s, a way of sampling, and in half of the repeats a slow photodiode.\n"
    )
    yield (
        "**Rips and refolds** of 3 noise sd, where the noise is that of one sample. A jump is "
        f"lasting if the dwells on both sides hold {_LONG} samples and {_LONG} of the free bead's "
        "relaxation times. The errors are medians.\n"
    )
    hopping = ((0.1, 3.0), (3.0, 30.0))
    yield table(
        "Rate (kHz) | Hops per second at balance | True jumps | Precision | Recall | "
        "Recall of lasting jumps | Error of force (pN) | Error of the gap",
        (rips_row(rate, rates, seeds) for rates in hopping for rate in RATES),
    )
    yield (
        "\n**σ²** of the folded branch of one stretch and one relax in each repeat. The detector "
        "adds 0.02 pN of white noise. A Bluelake file's calibration states no such noise, so it is "
        "tried both without that noise and with it.\n"
    )
    yield table(
        "Rate (kHz) | Instrument | Teeth | Median over the truth | Has a value | Within 15% | "
        "Limits hold it | Windows rejected at 5%",
        (row for rate in (20_000.0, 40_000.0, 78_125.0) for row in diffusion_rows(rate, half)),
    )
    yield (
        "\n**The free energy** from 50 cycles at 1 to 78 kHz, of hairpins that hop 0.5 to 20 times "
        "a second at balance. A repeat that gives only bounds counts as not within 1 kT. The "
        "analysis always assumes a persistence length of 1 nm.\n"
    )
    yield table(
        "Data | Repeats | Error (kT) | Has a value | Within 1 kT | Limits hold it | "
        "Limits hold the rate at balance",
        map(partial(energy_row, seeds=half), FLAWS),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=32)
    parser.add_argument("--first-seed", type=int, default=8000)
    given = parser.parse_args()
    write("validation.md", section(range(given.first_seed, given.first_seed + given.repeats)))
