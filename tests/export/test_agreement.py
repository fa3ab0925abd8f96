"""The page, its script, its saved project and the command give one day the same numbers."""

import html
import runpy
from dataclasses import replace

import pandas as pd
import pytest

from spa_core import Estimate, InputFile
from spa_lab.cli import main
from spa_lab.content import notes
from spa_lab.content.fit_results import FitResults
from spa_lab.content.readouts import fit_readouts
from spa_lab.demos.curves import simulated_day
from spa_lab.export.catalogue import FIT
from spa_lab.project_file import pack_project
from tests.app.support import new_state
from tests.export.support import read_csv
from tests.readers.test_thermal import tnd


def test_page_script_project_and_batch_agree(tmp_path, monkeypatch):
    day = [upload.files[0] for upload in simulated_day()[:6]]
    files = [replace(file, name=f"day/{5 + number}.csv") for number, file in enumerate(day)]
    files.append(replace(tnd(), name="day/tune.tnd"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "day").mkdir()
    for file in files:
        (tmp_path / file.name).write_bytes(file.data)
    state, pool = new_state(*files[3:])
    state.add_files(files[:3])
    pool.finish()
    results = FitResults(analysis=state.analysis)
    model = results.result.model
    assert len(model.instrument.motions) == 6

    (tmp_path / "script.py").write_text(FIT.script(results), encoding="utf-8")
    assert runpy.run_path("script.py")["model"].windows.equals(model.windows)

    reopened, _ = new_state(InputFile("saved.spalab", pack_project(state.project)))
    assert reopened.analysis.result.model.windows.equals(model.windows)

    assert main(["analyze", "day", "--out", "out", "--jobs", "1"]) == 0
    (table,) = (tmp_path / "out").rglob(f"{results.stem}_windows.csv")
    page = read_csv(FIT.file(results, "windows.csv"))
    pd.testing.assert_frame_equal(read_csv(table), page, rtol=1e-10)
    batch = read_csv("out/instrument.csv").free_diffusion[0]
    assert batch == pytest.approx(model.instrument.diffusion, rel=1e-10)


def run_script(text, folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    capsys.readouterr()
    exec(text, {})
    return capsys.readouterr().out.splitlines()


REAL = {
    "picoforce": ("public/picoforce_day", ["*.10[0-7]", "*.124"], "auto"),
    "multimode": ("public/multimode_day", ["144632*", "144607*"], "auto"),
    "ruled out": ("public/tables", ["i27_multimode_144632*"], "none"),
    "bounded": ("public/multimode_day", ["144221*"], "auto"),
    "simulation": ("md/gromacs/forward", ["run002*"], "auto"),
}


@pytest.mark.parametrize("case", REAL)
def test_real_teeth_have_one_verdict_and_one_set_of_numbers(
    case, shared_data, tmp_path, monkeypatch, capsys
):
    folder, patterns, noise = REAL[case]
    files = [
        InputFile(f"day/morning/{path.name}", path.read_bytes())
        for pattern in patterns
        for path in sorted((shared_data / folder).glob(pattern))
    ]
    (tmp_path / "day/morning").mkdir(parents=True)
    for file in files:
        (tmp_path / file.name).write_bytes(file.data)
    state, pool = new_state(*files)
    state.set_settings(noise=noise)
    pool.finish()
    analysis = state.analysis
    results = FitResults(analysis=analysis)
    banner = notes.verdict(analysis)
    shown = {readout.label: readout for readout in fit_readouts(analysis, results.units)}
    diffusion = shown["σ²"].value
    assert diffusion.startswith("≥") == (case == "bounded")
    assert banner.tone == "warning" or case != "ruled out"

    # In the dropped folder itself, whose files lie in a subfolder.
    printed = run_script(FIT.script(results), tmp_path / "day", monkeypatch, capsys)
    assert printed[0] == banner.text
    labels = {"σ²", "Instrument noise", "Q-test p-value", "Rupture force", "Contour length"}
    for label in labels & shown.keys():
        assert any(line.startswith(f"{label}: {shown[label].value}") for line in printed)

    report = html.unescape(FIT.report(results).decode())
    assert banner.text in report
    assert diffusion in report
    windows = read_csv(FIT.file(results, "windows.csv"))
    assert (windows.verdict[0], windows.tone[0]) == (banner.text, banner.tone)

    monkeypatch.chdir(tmp_path)
    assert main(["analyze", "day", "--out", "out", "--jobs", "1", "--noise", noise]) == 0
    summary = read_csv("out/summary.csv")
    same = summary.source_sha256 == windows.source_sha256[0]
    (row,) = summary[same & (summary.tooth == results.tooth_number)].itertuples()
    assert (row.verdict, row.tone) == (banner.text, banner.tone)
    assert row.overall_p_value == pytest.approx(windows.overall_p_value[0], rel=1e-9)
    batch = Estimate(row.diffusion, row.diffusion_low, row.diffusion_high)
    assert batch.parts(results.units.diffusion)[0] == diffusion
    assert (row.noise_sd_kind == "upper limit") == shown["Instrument noise"].value.startswith("≤")
    assert row.noise_sd_kind == "value" or pd.isna(row.noise_sd)
    overview = html.unescape((tmp_path / "out/report.html").read_text(encoding="utf-8"))
    assert batch.text(results.units.diffusion) in overview
