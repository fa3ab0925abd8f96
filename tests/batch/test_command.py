import subprocess
import sys
import zipfile

import pandas as pd

import spa_core as spa
from spa_lab.cli import main
from tests.app.support import sawtooth_file


def test_tables_equal_the_engines_and_a_bad_file_stops_no_other(tmp_path, capsys):
    file = sawtooth_file()
    (tmp_path / "bad.csv").write_bytes(b"")
    (tmp_path / "saw.csv").write_bytes(file.data)
    inputs = [str(tmp_path / name) for name in ("bad.csv", "saw.csv")]
    assert main(["analyze", *inputs, "--out", str(tmp_path / "out"), "--windows", "4"]) == 1
    assert "bad.csv: the file is empty" in capsys.readouterr().err
    teeth = spa.find_teeth(spa.read(file)[0])
    assert len(list((tmp_path / "out").glob("*_windows.csv"))) == len(teeth) == 4
    for number, tooth in enumerate(teeth, start=1):
        expected = spa.fit(tooth.trace, windows=4).windows
        written = pd.read_csv(tmp_path / "out" / f"saw_tooth{number}_windows.csv")
        pd.testing.assert_frame_equal(written[expected.columns], expected)


def test_like_names_get_their_own_tables_and_nothing_is_overwritten_unasked(tmp_path):
    with zipfile.ZipFile(tmp_path / "night.zip", "w") as archive:
        for seed, name in enumerate(("a/=saw.csv", "b/=SAW.csv")):
            archive.writestr(name, sawtooth_file(seed=seed).data)
    command = ["analyze", str(tmp_path / "night.zip"), "--out", str(tmp_path / "out")]
    assert main(command) == 0
    tables = sorted((tmp_path / "out").glob("*_windows.csv"))
    assert len({path.name.casefold() for path in tables}) == 8
    tables[0].write_text("mine")
    assert main(command) == 1
    assert tables[0].read_text() == "mine"
    assert main([*command, "--overwrite"]) == 0
    assert tables[0].read_text() != "mine"


def test_the_command_and_the_plot_data_need_no_web_library():
    script = (
        "import sys, spa_lab.cli, spa_lab.state, spa_lab.plots.model, spa_lab.plots.sawtooth, "
        "spa_lab.plots.work; assert not {'panel', 'bokeh', 'holoviews'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
