"""Runs that were once misread, with the values that their engines used."""

import pytest

import spa_core as spa
from tests.readers.md_runs import FOLDER, work_in_kt

FAULTS = FOLDER / "faults"
# The case, the answers given, and the right values.
RIGHT = [
    ("colvars_width_of_other_variable", {}, {"k": 1660.5, "work": 34.5}),
    ("colvars_after_restart", {}, {"stage": (1.5, 2), "work": 22.4, "peak": 397}),
    ("colvars_atom_list", {}, {"k": 4982}),
    ("colvars_namd_tcl_temperature", {}, {"kelvin": 310, "assumed": 0}),
    ("plumed_units_block", {}, {"k": 1660.5, "stage": (1, 2), "work": 34.5}),
    ("plumed_two_kappas", {}, {"k": 1660.5, "work": 34.4}),
    ("plumed_two_inputs", {"spring_constant": 4.98e5}, {"k": 4.98e5, "stage": (0.13, 0.1599)}),
    ("plumed_two_inputs", {"spring_constant": 4982}, {"k": 4982, "stage": (1.3, 1.599)}),
    ("gromacs_tinit_start", {}, {"stage": (1.5, 2.5), "work": 70.3, "peak": 830}),
    ("gromacs_ref_t_differs", {"temperature": 310}, {"kelvin": 310, "k": 1660.5}),
    ("gromacs_no_thermostat", {}, {"assumed": 1}),
    ("gromacs_kB", {}, {"k": 4981.6}),
    ("gromacs_force_averaged_only", {}, {"k": 1660.5, "work": 34.5}),
    ("gromacs_folder_with_gro", {}, {"k": 1660.5}),
    ("gromacs5_negative_dz", {}, {"k": 1660.5, "first": 2.03534}),
    ("amber_second_wt", {}, {"rate": 1e13, "kelvin": 310}),
    ("amber_with_heat_in", {}, {"speed": 2e10}),
    ("namd_temperature_reset.log", {}, {"kelvin": 310}),
    ("namd_bare_with_k2.log", {"sample_rate": 1e13}, {"k": 4863, "peak": 568, "lowest": -295}),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("case", "answers", "right"), RIGHT, ids=[row[0] for row in RIGHT])
def test_the_right_values(case, answers, right):
    (trace,) = spa.read(FAULTS / case, **answers)
    found = {
        "k": trace.spring_constant,
        "work": work_in_kt(trace),
        "stage": tuple(trace.stage[[0, -1]]),
        "first": trace.extension[0],
        "peak": trace.force.max(),
        "lowest": trace.force.min(),
        "kelvin": trace.temperature,
        "assumed": len(trace.source.assumed),
        "rate": trace.sample_rate,
        "speed": trace.speed,
    }
    for name, value in right.items():
        assert found[name] == pytest.approx(value, rel=0.002), name


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("colvars_stages", "moves in jumps"),
        ("colvars_angle_beside_distance", "angle"),
        ("plumed_one_sided", "one-sided"),
        ("plumed_angle", "angle"),
        ("gromacs_angle_no_mdp", "angle"),
    ],
)
def test_refusals(case, cause):
    with pytest.raises(spa.InputError, match=cause):
        spa.read(FAULTS / case)


def test_an_old_constraint_is_not_taken_for_a_spring():
    (trace,) = spa.read(FAULTS / "gromacs5_constraint")
    assert isinstance(trace, spa.SpringlessTrace)
    assert (trace.stage[0], trace.speed) == pytest.approx((2, 1e10))


@pytest.mark.parametrize(
    ("case", "name", "choices"),
    [
        ("gromacs_ref_t_differs", "temperature", "100 K and 310 K"),
        ("plumed_two_inputs", "spring_constant", "498162 pN/nm by plumed.dat and 4981.62 pN/nm by"),
    ],
)
def test_questions(case, name, choices):
    with pytest.raises(spa.MissingValue, match=choices) as question:
        spa.read(FAULTS / case)
    assert question.value.names == (name,)
