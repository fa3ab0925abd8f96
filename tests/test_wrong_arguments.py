"""A public function given the wrong kind of object works, or raises InputError."""

import inspect
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import spa_core as spa
from spa_core.synthetic import CASES, Tweezers
from tests.app.support import sawtooth_file

ENTRIES = [
    entry
    for entry in map(vars(spa).get, spa.__all__)
    if entry is not spa.warm_up
    if inspect.isfunction(entry) or entry in (spa.Trace, spa.Population, spa.CurveEdits)
]


@cache
def right_arguments():
    trace = replace(CASES["A"], samples=1000).simulate()
    model, file = spa.fit(trace), sawtooth_file(domains=1)
    (curve,) = spa.read(file)
    start, end = np.linspace(*model.extension_range, 4)[1:3]
    return {
        **{name: getattr(trace, name) for name in ("time", "stage", "extension", "force")},
        **{"trace": trace, "model": model, "models": [model, model], "path": file, "files": file},
        **{"teeth": spa.find_teeth(trace), "spring_constant": 50, "start": start, "end": end},
        **{"curve": curve, "curves": [curve], "instrument": curve.instrument, "index": 0},
        "traces": [trace, trace],
        "polymer": spa.Polymer(),
        "sweeps": list(map(spa.find_rips, Tweezers(cycles=2, sample_rate=200).simulate().sweeps())),
        "rows": list(spa.rejection_map(trace, [3])),
    }


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.__name__)
def test_each_argument_in_turn(entry):
    known, parameters = right_arguments(), inspect.signature(entry).parameters
    needed = {name: known[name] for name, p in parameters.items() if p.default is p.empty}
    wrong = [known[name] for name in ("trace", "model", "models", "teeth", "time")]
    wrong += [known["teeth"][0], [known["trace"]], pd.DataFrame({"a": [1.0, 2.0]}), {"a": 1}]
    wrong += [None, "absent", b"absent", 1.5, np.timedelta64(1, "ms"), object()]
    faults = []
    for name in parameters:
        for value in wrong:
            try:
                with suppress(spa.InputError):
                    result = entry(**needed | {name: value})
                    if isinstance(result, Iterator):
                        next(result)
            except Exception as error:
                faults.append(f"{name}={type(value).__name__}: {error!r}")
    assert faults == []


def test_the_refusal_says_what_to_pass():
    with pytest.raises(spa.InputError, match=r"list of Tooth objects, not a Trace.*find_teeth"):
        spa.curve_status(right_arguments()["trace"])
