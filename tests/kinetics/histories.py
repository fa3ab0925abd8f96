"""Ruptures under steady loading, drawn from the closed forms of their distributions."""

import numpy as np

import spa_core as spa
from spa_core.kinetics import Wait

KT = 4.11433  # at 298 K
DISTANCE, RATE = 0.3, 0.01


def bell_forces(rates, rng, folded=1, start=0.0):
    force = KT / DISTANCE
    waited = rng.exponential(size=np.shape(rates)) * rates / (folded * RATE * force)
    return force * np.log(np.exp(start / force) + waited)


def bell_table(seed, rates=(1e2, 1e3, 1e4), each=100, **options):
    rates = np.repeat(rates, each)
    forces = bell_forces(rates, np.random.default_rng(seed))
    return spa.RuptureTable(forces=forces, loading_rates=rates, **options)


def dudko_table(seed, shape, barrier=15.0, distance=0.5, rate=0.01, each=500):
    """Equation 4 of Dudko, Hummer and Szabo (2006), integrated and inverted."""
    rates = np.repeat([1e1, 1e2, 1e3, 1e4], each)
    waited = np.random.default_rng(seed).exponential(size=rates.size)
    lowered = np.log1p(waited * rates * distance / (rate * KT))
    forces = barrier * KT / (shape * distance) * (1 - (1 - lowered / barrier) ** shape)
    return spa.RuptureTable(forces=forces, loading_rates=rates)


def polyproteins(seed, curves=120, detachment=(400, 500), cantilevers=((50.0, 1.0),)):
    """Six domains each. A cantilever is its spring constant and its error of scale."""
    rng, histories = np.random.default_rng(seed), []
    for index in range(curves):
        rate, lets_go, waits = 10.0 ** (2 + index % 3), rng.uniform(*detachment), []
        k, scale = cantilevers[index * len(cantilevers) // curves]
        for folded in range(6, -1, -1):
            force = min(float(bell_forces(rate, rng, folded)), lets_go) if folded else lets_go
            ending = "unfolding" if force < lets_go else "detachment"
            ramp = {"times": (0.0, force / rate), "forces": (0.0, scale * force)}
            waits.append(Wait(ending=ending, loading_rate=scale * rate, **ramp))
            if ending == "detachment":
                break
        histories.append(spa.ForceHistory(waits=tuple(waits), speed=rate, spring_constant=k))
    return histories
