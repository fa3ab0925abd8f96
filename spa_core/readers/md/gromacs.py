"""GROMACS pull output: pullx.xvg, pullf.xvg and the .mdp, in ps, nm and kJ/mol."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...units import KJ_PER_MOL, PICOSECOND
from ..core.build import check_length
from ..core.files import Head, InputFile, base_name, decode, stem
from ..core.pull import Constants, Format, Options, Pull, Settings, positive
from .series import Series, join_parts, parse_series
from .settings import number, setting, thermostat
from .springs import Spring, fit_spring, moving

_TITLE = r'(?im)^@\s*title\s+"Pull (Average )?(COM|force)'
_NAME = r"(?i)pull[-_]?([xf])(?![a-z])"


@dataclass(frozen=True, kw_only=True)
class _Output:
    series: Series
    legends: list[str]
    averaged: bool

    def column(self, legend: str) -> Floats | None:
        found = legend in self.legends[: len(self.series.columns) - 1]
        return self.series.columns[self.legends.index(legend) + 1] if found else None


def output_kind(head: Head) -> str | None:
    """ "x" or "f". With `-xvg none` there is no header, and only the name can tell."""
    if title := re.search(_TITLE, head.words):
        return "x" if title[2].lower() == "com" else "f"
    named = re.search(_NAME, base_name(head.name))
    bare = not re.search(r"(?m)^[^#@\n]*[a-df-zA-DF-Z,;]", head.text[:2000])
    return named[1].lower() if named and (bare or "@" in head.words) else None


def run_name(name: str) -> str:
    """What the position file, the force file and the parts of one run have in common."""
    name = re.sub(r"(?i)\.part\d+", "", stem(name))
    return re.sub(r"[-_.]{2,}", "_", re.sub(_NAME, "", name)).strip("-_.")


def _output(files: Sequence[InputFile], kind: str) -> _Output | None:
    texts = {f: decode(f.data) for f in files if output_kind(Head(f.name, f.head)) == kind}
    if not texts:
        return None
    file, text = next(iter(texts.items()))
    header = "\n".join(re.findall(r"(?m)^@.*", text[:100_000]))
    series = join_parts(file.name, [parse_series(f.name, text) for f, text in texts.items()])
    if len(series.columns) < 2:
        raise InputError(f"{file.name}: it has only one column. Use the file that GROMACS wrote.")
    legends = re.findall(r'(?i)@\s*s\d+\s+legend\s+"(.*?)"', header)
    if not legends:  # a lone coordinate has none
        count = len(series.columns) - 1 if kind == "f" else 1
        legends = [str(index + 1) for index in range(count)]
    return _Output(series=series, legends=legends, averaged="average" in header.lower())


def _on_rows(output: _Output, time: Floats) -> _Output:
    series, rows = output.series, np.searchsorted(output.series.columns[0], time)
    shared = replace(series, columns=series.columns[:, rows], place=lambda i: series.place(rows[i]))
    return replace(output, series=shared)


def _read(files: Sequence[InputFile], settings: Settings, options: Options) -> list[Pull]:
    file = files[0].name
    positions, forces = _output(files, "x"), _output(files, "f")
    if positions and forces:  # the two may be written at different intervals
        time = np.intersect1d(positions.series.columns[0], forces.series.columns[0])
        check_length(file, time.size)
        positions, forces = _on_rows(positions, time), _on_rows(forces, time)
    output = positions or forces
    assert output
    time = output.series.columns[0]
    springs, refusals = {}, []
    for label in filter(str.isdigit, (forces or output).legends):
        try:
            springs[f"#{label}"] = _spring(file, label, time, positions, forces, settings)
        except InputError as refusal:
            refusals.append(refusal)
    if not springs:
        raise refusals[0] if refusals else _lacks_forces(file)
    steered = moving(
        file, springs, run_name(file) or base_name(str(files[0].folder)).strip(".") or "pull"
    )
    notes = output.series.notes
    if refusals or len(steered) < len(springs):
        notes += ("Pull coordinates that are not moving distance springs were left out.",)
    if not positions and setting(settings, "mdp", "pull-coord1-start") == "yes":
        notes += ("Without the position file, extension is measured from its starting value.",)
    averaged = setting(settings, "mdp", f"pull-{'x' if positions else 'f'}out-average") == "yes"
    return [
        Pull(
            name=name,
            time=time * PICOSECOND,
            stage=spring.stage,
            extension=spring.extension,
            stated=Constants(
                spring_constant=positive(spring.stiffness, KJ_PER_MOL),
                temperature=thermostat(settings),
            ),
            simulated=True,
            averaged=averaged or output.averaged,
            notes=notes,
            place=output.series.place,
        )
        for name, spring in steered.items()
    ]


def _spring(
    file: str,
    label: str,
    time: Floats,
    positions: _Output | None,
    forces: _Output | None,
    settings: Settings,
) -> Spring:
    key = f"pull-coord{label}-"
    kind = setting(settings, "mdp", key + "type") or "umbrella"
    geometry = setting(settings, "mdp", key + "geometry") or "distance"
    if kind != "umbrella" or re.search("angle|dihedral|transformation", geometry):
        raise InputError(
            f"{file}: this is {kind} pulling with {geometry} geometry, and the model needs a "
            "spring on a distance. Use pull-coord-type = umbrella."
        )
    stiffness, rate = (number(settings, "mdp", key + name) for name in ("k", "rate"))
    force = forces.column(label) if forces else None
    position = positions.column(label) if positions else None
    target = positions.column(f"{label} ref") if positions else None
    if positions and force is not None:
        # Without legends, the coordinate's column is the one that explains its force.
        candidates = [position] if position is not None else list(positions.series.columns[1:])
        spring = _from_forces(file, time, candidates, force, stiffness)
    elif position is not None and target is not None:
        spring = Spring(stage=target, extension=position, stiffness=stiffness)
    elif rate is None or (position is None and not stiffness) or _disagree(settings, key):
        raise _lacks_forces(file) if positions else _lacks_positions(file)
    else:
        stage = (number(settings, "mdp", key + "init") or 0) + rate * time
        if position is not None and setting(settings, "mdp", key + "start") == "yes":
            if time[0] != (number(settings, "mdp", "tinit") or 0):
                raise _lacks_forces(file)
            stage += position[0] - rate * time[0]
        if position is None:
            assert force is not None
            assert stiffness
            position = stage - force / stiffness
        spring = Spring(stage=stage, extension=position, stiffness=stiffness)
    return spring


def _disagree(settings: Settings, key: str) -> bool:
    """Whether the .mdp files at hand start the target in different places."""
    files = [{"mdp": [text]} for text in settings["mdp"]]
    pulling = [one for one in files if setting(one, "mdp", key + "rate")]
    starts = {
        (number(one, "mdp", key + "init") or 0, setting(one, "mdp", key + "start") == "yes")
        for one in pulling
    }
    return len(starts) > 1


def _from_forces(
    file: str, time: Floats, candidates: list[Floats], force: Floats, stated: float | None
) -> Spring:
    for spring in filter(None, (fit_spring(time, position, force) for position in candidates)):
        assert spring.stiffness
        if stated and abs(stated / spring.stiffness - 1) > 0.01:
            raise InputError(
                f"{file}: the .mdp gives k = {stated:g} but the run used {spring.stiffness:.4g} "
                "kJ/mol/nm², so it belongs to another run. Open the files without it."
            )
        return replace(spring, stiffness=stated or spring.stiffness)
    raise InputError(
        f"{file}: the forces are not those of a spring on these positions. The two files are from "
        "different runs, or this is constraint or constant-force pulling. Use the pullx and pullf "
        "files of one umbrella pull."
    )


def _lacks_forces(file: str) -> InputError:
    return InputError(
        f"{file}: it holds positions only, which do not tell where the spring's target was. "
        "Open it together with its pullf.xvg or its .mdp."
    )


def _lacks_positions(file: str) -> InputError:
    return InputError(
        f"{file}: it holds forces only, with no positions. Open it together with its pullx.xvg or "
        "its .mdp. Constraint pulling has no spring and cannot be analysed."
    )


FORMAT = Format(
    name="GROMACS",
    recognise=lambda head: output_kind(head) is not None,
    read=_read,
    settings_kinds=("mdp",),
)
