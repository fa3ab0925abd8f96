"""What the Instrument tab and its exports say, on curves whose truth is known."""

import io
import re
import zipfile
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from spa_core import InputFile
from spa_core.synthetic import PICOFORCE, Experiment, Sawtooth
from spa_lab.analysis.library import read_project
from spa_lab.content import notes
from spa_lab.content.population.results import PopulationResults
from spa_lab.content.readouts import fit_readouts
from spa_lab.content.tables.glossary import define
from spa_lab.content.tables.summary import summary_row
from spa_lab.demos.curves import opening_demos, simulated_day
from spa_lab.export.catalogue import FIT, POPULATION
from spa_lab.export.pictures import instrument_figures, offered_figures
from spa_lab.project.project import Project, Upload
from spa_lab.views.instrument import InstrumentView
from tests.app.support import new_state
from tests.export.support import read_csv, subject_of
from tests.readers.test_thermal import table, tnd


def day_files(count=12):
    return [upload.files[0] for upload in simulated_day()[:count]]


@cache
def day_project():
    return Project(uploads=tuple(Upload.of((file,)) for file in day_files()))


def open_tab(*files):
    state, pool = new_state(*files)
    view = InstrumentView(state)
    view.set_visible(True)
    pool.finish()
    return state, pool, view


def said(view):
    panels = view.shown.panels
    found = [view.shown.verdict, *panels["findings"], *panels.get("advice", ())]
    readouts = [*panels.get("probe", ()), *panels.get("calibration", ())]
    texts = [note.text for note in found] + [f"{r.label} {r.value} {r.detail}" for r in readouts]
    texts += (" ".join(row) for name in {"family", "curves"} & {*panels} for row in panels[name][1])
    text = "\n".join(texts)
    assert not re.search(r"\b(nan|inf)\b|–", text)
    return text


def misstated(seed, column):
    """A curve from a spring of 50 pN/nm, in a file that says 65."""
    curve = Sawtooth(domains=1, speed=200.0, noise_sd=0.03).simulate(seed)
    signal = curve.force / 50 * (65 if column == "force (pN)" else 1)
    rows = np.column_stack([curve.time, curve.stage, signal]).tolist()
    lines = ["# spring constant: 65 pN/nm", f"time (s),stage (nm),{column}"]
    lines += [f"{time:.7f},{stage:.4f},{value:.4f}" for time, stage, value in rows]
    return InputFile(f"{seed}.csv", "\n".join(lines).encode())


def test_the_button_puts_a_wrong_spring_constant_right():
    other = day_files(1)[0]
    state, pool, view = open_tab(*(misstated(seed, "deflection (nm)") for seed in range(4)), other)
    state.select(state.library.curves[0].key)
    pool.finish()
    before = state.analysis.tooth.rupture_force
    view._use_implied(0)
    pool.finish()
    *changed, untouched = (curve.trace.spring_constant for curve in state.library.curves)
    assert (changed, untouched) == (pytest.approx([50] * 4, rel=0.06), PICOFORCE.spring_constant)
    assert state.analysis.tooth.rupture_force / before == pytest.approx(50 / 65, rel=0.07)
    assert view.shown.panels["offer"] is None
    assert "agrees with the spring constant" in said(view)


def test_a_file_in_units_of_force_gets_no_button():
    _, _, view = open_tab(*(misstated(seed, "force (pN)") for seed in range(4)))
    assert (view.shown.panels["offer"].options, view.shown.panels["offer"].note.action) == ({}, "")
    assert "cannot be applied to 4 files" in said(view)


def test_a_thermal_recording_calibrates_the_curves_of_its_cantilever():
    force = Experiment(speed=0.0, stiffness=0.0, samples=40_000, noise_sd=0.03).simulate().force
    still = table(force / 50, "thermal.csv", heading="deflection (nm)")
    still = replace(still, data=still.data.replace(b"50 pN", b"65 pN"))
    state, pool, view = open_tab(still, misstated(0, "deflection (nm)"))
    state.select(state.library.curves[1].key)
    pool.finish()
    assert [curve.status for curve in state.library.curves] == ["sawtooth", "thermal"]
    assert "measured apart from pulls" in said(view)
    assert len(view.shown.panels["offer"].options) == 2


def test_what_cannot_be_told_is_not_printed():
    _, _, view = open_tab(*day_files())
    assert re.search(r"Implied spring constant (≤ [\d.]+|[\d.]+ to [\d.]+) pN/nm", said(view))
    assert view.shown.panels["offer"] is None
    slow = Experiment(speed=0.0, stiffness=0.0, sample_rate=200.0, diffusion=3000.0, samples=4000)
    _, _, view = open_tab(table(slow.simulate().force, "thermal.csv", rate=200.0))
    assert re.search("Free σ² ≥.*\nResonance unresolved", said(view))
    assert view.shown.charts["spectrum"]["thermal"].is_empty


def test_a_change_of_alignment_is_named():
    def file(number):
        changed = replace(PICOFORCE, noise_sd=0.6) if number > 5 else PICOFORCE
        curve = changed.simulate(number)
        return table(curve.force, f"{number}.csv", stage=curve.stage, rate=changed.sample_rate)

    state, pool, view = open_tab(*map(file, range(12)))
    assert "change of cantilever or of laser alignment" in said(view)
    assert sorted(row[:2] for row in view.shown.panels["family"][1]) == [["0", "6"], ["6", "6"]]
    view.panels["family"]._handle_msg(1)
    pool.finish()
    assert state.analysis.instrument is view.shown.panels["instruments"][1]


def test_a_simulation_and_a_curve_without_a_free_part_are_explained():
    assert "A simulation has no instrument" in said(open_tab(*opening_demos()[-1].upload.files)[2])
    curve = Sawtooth(domains=2, speed=400.0).simulate(0)
    held = curve.time < curve.time[np.argmax(curve.force)] - 0.002
    file = table(curve.force[held], stage=curve.stage[held])
    assert "the probe is never free" in said(open_tab(file)[2])


def test_the_tables_hold_the_simulated_instrument():
    subject = subject_of(day_project())
    (row,) = read_csv(FIT.file(subject, "instrument.csv")).itertuples()
    assert row.free_diffusion_low < PICOFORCE.diffusion < row.free_diffusion_high
    assert row.resonance_low < PICOFORCE.resonance < row.resonance_high
    assert row.gap_friction_low < PICOFORCE.friction < row.gap_friction_high
    assert np.isnan(row.implied_spring_constant)
    spectrum = read_csv(FIT.file(subject, "instrument_spectrum.csv"))
    parts = spectrum.power_thermal + spectrum.power_detector + spectrum.power_vibration
    assert list(parts) == pytest.approx(list(spectrum.power_model))
    assert len(read_csv(FIT.file(subject, "instrument_curves.csv"))) == row.instrument_curves == 12
    for name in ("instrument", "instrument_spectrum", "instrument_curves"):
        assert all(define(column)[1] for column in FIT.tables[name].make(subject).columns)


def test_reports_and_methods_say_how_the_instrument_was_measured():
    project = day_project()
    subject, pooled = (
        subject_of(project),
        PopulationResults(project=project, library=read_project(project)),
    )
    for catalogue, about in ((FIT, subject), (POPULATION, pooled)):
        assert "the free parts of 12 curves" in catalogue.methods(about)
        assert "Measured by: Titin day, curve 01," in catalogue.report(about).decode()


def test_everything_holds_every_file_that_measured_the_instrument(monkeypatch):
    project = replace(day_project(), uploads=(*day_project().uploads, Upload.of((tnd(),))))
    brief = replace(FIT, report=lambda _: b"")
    monkeypatch.setattr(
        "spa_lab.export.catalogue.offered_figures", lambda fit: instrument_figures(fit.instrument)
    )
    brief = replace(brief, tables={"instrument": FIT.tables["instrument"]})
    names = zipfile.ZipFile(
        io.BytesIO(brief.bundle(subject_of(project), project.uploads))
    ).namelist()
    assert sum("/data/" in name for name in names) == 12
    assert any(name.endswith("figures/instrument.pdf") for name in names)


def test_a_short_tooth_is_called_untested_everywhere():
    subject = subject_of(day_project())
    analysis = subject.analysis
    readouts = {readout.label: readout for readout in fit_readouts(analysis, subject.units)}
    assert readouts["Q-test p-value"].detail == "too few samples to test"
    assert notes.verdict(analysis).tone != "good"
    assert summary_row(subject)["tested"] is False
    assert "too few samples to test" in FIT.methods(subject)
    assert b"Too few samples to test" in FIT.file(subject, "q_test.svg")
    model = analysis.result.model
    tip_speed = np.ptp(model.extension_range) / np.ptp(model.trace.time)
    share = 100 * PICOFORCE.friction * tip_speed / model.trace.force.mean()
    assert float(readouts["Drag"].value.partition("%")[0]) == pytest.approx(share, rel=0.3)


def test_a_spectrum_without_samples_can_be_exported():
    subject = subject_of(Project(uploads=(Upload.of((tnd(),)),)))
    assert list(offered_figures(subject)) == ["instrument"]
    assert "measured from 1 thermal recording" in FIT.report(subject).decode().lower()
    assert FIT.file(subject, "tables.xlsx")
    assert summary_row(subject)["status"] == "thermal"
