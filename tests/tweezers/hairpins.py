"""Simulated files, and scoring what was found against their truth."""

import io

import numpy as np

import spa_core as spa
from tests.readers.bluelake import write_bluelake


def matches(recording, sweeps):
    """Pairs of a found rip and its true jump, then the rips and the jumps that have no partner."""
    left, pairs, false = list(recording.jumps), [], []
    for sweep in sweeps:
        for rip in sweep.rips:
            near = [
                jump
                for jump in left
                if abs(jump.time - rip.time) < max(3 * sweep.response_time, 0.006)
                and (jump.after > jump.before) == (rip.kind == "unfolding")
            ]
            if near:
                jump = min(near, key=lambda jump: abs(jump.time - rip.time))
                left.remove(jump)
                pairs.append((rip, jump))
            else:
                false.append(rip)
    return pairs, false, left


def true_force(recording, jump):
    """Just before it."""
    tweezers, forces = recording.tweezers, np.linspace(0, 60, 6000)
    stage = np.interp(jump.time, recording.time, recording.stage) - tweezers.position_zero
    return np.interp(stage, tweezers.separation(jump.before, forces), forces)


def true_gap(recording, jump, force):
    separation = recording.tweezers.separation
    return separation(jump.after, force) - separation(jump.before, force)


def bluelake_file(tweezers, name="cycles.h5", seed=0):
    recording, stream = tweezers.simulate(seed), io.BytesIO()
    write_bluelake(
        stream,
        time=recording.time,
        trap_position=recording.stage,
        force=recording.force,
        stiffness=tweezers.spring_constant,
        diffusion=tweezers.diffusion,
        diode=tweezers.diode,
        temperature=tweezers.temperature,
        seed=seed,
    )
    return spa.InputFile(name, stream.getvalue())
