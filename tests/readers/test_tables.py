"""Tables as people save them."""

import json
import pickle
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import spa_core as spa
from tests.readers.samples import RATE, K, clean_text, retract, rows, table, upload

CLEAN = "# k_pN_per_nm=50\ntime_s,stage_nm,force_pN"


def with_lines(change):
    lines = clean_text().splitlines()
    change(lines)
    return upload("\n".join(lines) + "\n")


def scaled(header, factors, **style):
    return table(header, *(c * f for c, f in zip(retract(), factors, strict=True)), **style)


def german(text):
    return text.replace(",", ";").replace(".", ",")


VARIANTS = {
    "semicolons": lambda: upload(german(clean_text())),
    "tabs and decimal commas": lambda: upload(german(clean_text()).replace(";", "\t")),
    "quoted decimal commas": lambda: upload(
        re.sub(r"-?\d+\.\d[\de-]*", lambda n: f'"{german(n[0])}"', clean_text())
    ),
    "spaces": lambda: upload(clean_text().replace(",", "   ")),
    "UTF-16": lambda: upload(clean_text(), encoding="utf-16"),
    "UTF-16 unmarked": lambda: upload(clean_text(), encoding="utf-16-le"),
    "UTF-8 marked": lambda: upload(clean_text(), encoding="utf-8-sig"),
    "CR LF": lambda: upload(clean_text().replace("\n", "\r\n")),
    "CR": lambda: upload(clean_text().replace("\n", "\r")),
    "no last newline": lambda: upload(clean_text().rstrip()),
    "title": lambda: upload("Titin, day 2, 12.5 mM\n2024,7\n\n" + clean_text()),
    "a title like a setting": lambda: upload("structure 1TIT\n" + clean_text()),
    "time in another language": lambda: upload(clean_text().replace("time_s", "Zeit (s)")),
    "k in the title": lambda: scaled("Titin (k = 50 pN/nm)\nt_s,z_nm,f_pN", (1, 1, 1)),
    "k with a decimal comma": lambda: upload(german(clean_text().replace("=50", "=50.000"))),
    "blank rows": lambda: upload(clean_text().replace("5\n", "5\n\n,,\n")),
    "upper case": lambda: upload(clean_text().upper()),
    "trailing separator": lambda: upload(clean_text().replace("\n", ",\n")),
    "footer": lambda: upload(clean_text() + "End of data\n"),
    "repeated header": lambda: with_lines(lambda lines: lines.insert(300, lines[1])),
    "true minus": lambda: upload(clean_text().replace(",-", ",−")),
    "other units": lambda: scaled(
        "Spring constant: 0.05 N/m\nTime (ms),Piezo position [µm],Force / nN", (1e3, 1e-3, 1e-3)
    ),
    "Windows code page": lambda: upload(
        "k = 50 mN/m\nt (µs)\tZ (µm)\tF (pN)\n"
        + rows(retract()[0] * 1e6, retract()[1] / 1e3, retract()[2], separator="\t"),
        encoding="cp1252",
    ),
    "a row of units": lambda: scaled("k (N/m),0.05\nTime,Height,Force\ns,m,N", (1, 1e-9, 1e-12)),
    "units between spaces": lambda: scaled(
        "# k=50 pN/nm\n# time (s) stage (nm) force (pN)", (1, 1, 1), separator=" "
    ),
    "thousands": lambda: scaled(
        "k=50 pN/nm\ntime_us;stage_pm;force_fN", (1e6, 1e3, 1e3), separator=";", number="{:,.5f}"
    ),
    "an index and labels": lambda: upload(
        "# k_pN_per_nm=50\n,time_s,stage_nm,force_pN,segment\n"
        + rows(np.arange(retract()[0].size), *retract()).replace("\n", ",retract\n")
    ),
    "sorted by force": lambda: table(CLEAN, *(c[np.argsort(retract()[2])] for c in retract())),
    "last row first": lambda: table(CLEAN, *(column[::-1] for column in retract())),
}


@pytest.fixture(scope="module")
def clean():
    return spa.read(upload(clean_text()))[0]


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_gives_the_clean_trace(variant, clean):
    (trace,) = spa.read(VARIANTS[variant]())
    assert trace.spring_constant == pytest.approx(K)
    assert_allclose(trace.time, clean.time, atol=1e-12)
    assert_allclose(trace.stage, clean.stage, atol=1e-5)
    assert_allclose(trace.force, clean.force, atol=1e-4)


def test_a_messy_table_gives_the_same_fit(clean):
    messy = "Tag 2\n\n" + german(VARIANTS["other units"]().data.decode().upper()).replace(
        "5\n", "5\n;;\n"
    )
    traces = (clean, spa.read(upload(messy, encoding="utf-16"))[0])
    first, second = (spa.fit(spa.find_teeth(trace)[1].trace).windows for trace in traces)
    for column in ("extension", "force", "gradient", "diffusion"):
        assert_allclose(second[column], first[column], rtol=1e-3)


@given(
    separator=st.sampled_from([";", "\t", " ", "|"]),
    decimal=st.sampled_from(".,"),
    number=st.sampled_from(["{:.9g}", "{:.8E}", "{:+.7f}", "{:15.7f}"]),
    ending=st.sampled_from(["\n", "\r\n", "\n\n"]),
    order=st.permutations(range(3)),
    encoding=st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_any_mix_of_spellings(separator, decimal, number, ending, order, encoding):
    names = separator.join(("time_s", "stage_nm", "force_pN")[i] for i in order)
    body = rows(*(retract()[i] for i in order), separator=separator, number=number)
    text = f"Übersicht\n{names}\n{body}".replace(".", decimal).replace("\n", ending)
    (trace,) = spa.read(upload(text, encoding=encoding), spring_constant=K, columns={"zero": False})
    assert_allclose(trace.force, retract()[2], atol=1e-5)


@pytest.mark.parametrize("cell", ["NaN", "", "inf", "#DIV/0!", "oops", "1.2.3", "1,7", "1,7,7"])
def test_a_bad_cell_is_refused_with_its_line(cell):
    def spoil(lines):
        lines[10:10] = ["", "# a remark"]
        lines[499] = f"{lines[499].rpartition(',')[0]},{cell}"

    with pytest.raises(spa.InputError, match=r"pull\.csv.*line 500\b"):
        spa.read(with_lines(spoil))


def test_bad_rows_at_the_ends_are_left_out_with_a_note(unzeroed):
    (trace,) = spa.read(upload(CLEAN + "\n-0.0002,NaN,1\n" + rows(*retract()) + "9,9,NaN\n"))
    assert_allclose(trace.force, retract()[2], atol=1e-5)
    assert "left out: 2" in trace.source.notes[0]


def test_a_number_that_is_cut_short_is_not_used(unzeroed):
    text = scaled("k=50 pN/nm\ntime_s,stage_m,force_N", (1, 1e-9, 1e-12)).data[:-5]
    (trace,) = spa.read(upload(text))
    assert_allclose(trace.force, retract()[2][:-1], atol=1e-5)


@pytest.mark.parametrize(("start", "stop"), [(700, 701), (50, 90)])
def test_a_gap_is_refused_with_its_line(start, stop):
    with pytest.raises(spa.InputError, match=f"gap in time at line {start + 1} "):
        spa.read(with_lines(lambda lines: lines.__delitem__(slice(start, stop))))


def test_a_change_of_rate_is_refused():
    time, stage, force = retract()
    with pytest.raises(spa.InputError, match=r"uneven at line 60[34]"):
        spa.read(table(CLEAN, time + 0.2 * np.maximum(time - time[600], 0), stage, force))


@pytest.mark.parametrize("rate", [700, 8929])
def test_times_rounded_to_milliseconds_are_made_even(rate, unzeroed):
    time, stage, force = retract()
    (trace,) = spa.read(table(CLEAN, np.round(time * RATE / rate, 3), stage, force))
    assert_allclose(np.diff(trace.time), 1 / rate, rtol=0.005)


def test_a_comma_that_may_mean_two_things_is_refused():
    with pytest.raises(spa.InputError, match="decimals or thousands"):
        spa.read(
            upload("stage_nm\tforce_pN\n" + "".join(f"{i},100\t12,345\n" for i in range(1, 99)))
        )


@pytest.mark.parametrize(
    "line",
    ["k = 0.05", "k=50 pN/nm\nk=60 pN/nm", "k = 50 furlongs", "k error: 2 pN/nm", "k=4,982 pN/nm"],
)
def test_a_doubtful_constant_is_asked_for(line):
    with pytest.raises(spa.MissingValue) as refusal:
        spa.read(table(f"{line}\nstage_nm,force_pN", *retract()[1:]))
    assert pickle.loads(pickle.dumps(refusal.value)).names == ("spring_constant", "speed")


def test_constants_above_the_table(unzeroed):
    header = "Spring constant: 0,05 N/m\nTemperature: 25 °C\nSampling rate: 5 kHz\nInvOLS: 40 nm/V"
    _, stage, force = retract()
    (trace,) = spa.read(table(header + "\nZ (nm),Deflection (V)", stage, -force / K / 40))
    assert (trace.temperature, trace.sample_rate) == pytest.approx((298.15, RATE))
    assert_allclose(trace.force, force, atol=1e-5)


def test_a_headerless_table_is_asked_about_once_for_its_shape(unzeroed):
    first, second = (upload(rows(t * 1e3, z, f / 1e3)) for t, z, f in (retract(0), retract(1)))
    questions = []
    for file in (first, second, upload(rows(*retract()[1:]))):
        with pytest.raises(spa.MappingNeeded) as refusal:
            spa.read(file)
        questions.append(pickle.loads(pickle.dumps(refusal.value)))
    question = questions[0]
    assert question.shape_key == questions[1].shape_key != questions[2].shape_key
    assert question.missing == ("spring_constant",)
    assert str(question).startswith("pull.csv: ")
    assert question.preview.names == ("column 1", "column 2", "column 3")
    assert_allclose(question.preview.values[:, 1], retract()[1], atol=1e-5)
    mapping = json.loads(json.dumps(question.suggestion))
    with pytest.raises(spa.MappingNeeded, match="no unit"):
        spa.read(second, columns=mapping, spring_constant=K)
    for role, unit in {"time": "ms", "stage": "nm", "force": "nN"}.items():
        mapping[role]["unit"] = unit
    (trace,) = spa.read(second, columns=mapping, spring_constant=K)
    assert trace.sample_rate == pytest.approx(RATE)
    assert_allclose(trace.force, retract(1)[2], atol=1e-5)


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("time,stage,force", "no unit"),
        ("time_s,distance_nm,force_pN", "which columns"),
        ("force_pN,stage_nm,force_nN", "which columns"),
    ],
)
def test_what_headings_leave_open_is_asked(header, cause):
    with pytest.raises(spa.MappingNeeded, match=cause):
        spa.read(table(header, *retract()), spring_constant=K, speed=1000)


def test_a_short_mapping_amends_the_headings(unzeroed):
    file = table("time_s,Distance (nm),force", *retract()[:2], retract()[2] / 1e3)
    mapping = {"stage": "distance (nm)", "force": {"unit": "nN", "sign": -1}}
    (trace,) = spa.read(file, columns=mapping, spring_constant=K)
    assert_allclose(trace.force, -retract()[2], atol=1e-2)


@pytest.mark.parametrize(
    "mapping",
    [
        {"colour": 1},
        {"stage": 1, "height": 2},
        {"force": 7},
        {"force": 1, "stage": 1},
        {"force": {"unit": "nm"}},
        {"force": {"sign": 2}},
        {"force": {"scale": "x"}},
        {"force": [1]},
        {"zero": "no"},
        ["time", "force"],
    ],
)
def test_a_bad_mapping_is_explained(mapping):
    with pytest.raises(spa.InputError) as refusal:
        spa.read(upload(clean_text()), columns=mapping)
    assert "damaged" not in str(refusal.value)
