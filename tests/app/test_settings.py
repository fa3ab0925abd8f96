"""Every route takes the same values of a setting, and refuses the same."""

import json
from dataclasses import asdict

import pytest

from spa_core import InputError, InputFile
from spa_lab.analysis.settings_file import FORMAT, unpack_settings
from spa_lab.cli import main
from spa_lab.project.settings import DISPLAY, SETTINGS, Display, Settings
from spa_lab.session.links import Link
from spa_lab.views.controls import Controls
from tests.app.support import new_state
from tests.export.test_project_file import reopened, rewritten

EDGES = {
    "windows": ([1, 200], [0, 201, 2.5]),
    "noise": (["tsrv"], ["Joint"]),
    "stride": ([1, 100], [0, 101]),
    "alpha": ([1e-6, 0.999], [0, 1, float("nan")]),
    "lag": ([1, 10], [0, 11]),
    "paths": ([2, 10**6], [1, 10**6 + 1]),
    "seed": ([0, 2**31], [-1, 2**31 + 1, "auto"]),
}


def settings_file(settings, version=FORMAT):
    text = json.dumps({"spa_lab_settings": version, "settings": settings})
    return unpack_settings(InputFile("s.json", text.encode())).settings


def project_file(settings):
    return reopened(rewritten(lambda s, m: s["project"]["settings"].update(settings))).settings


def link(settings):
    query = {name: str(value) for name, value in settings.items()}
    return Link.from_query({"demo": "titin", **query}, ()).settings


@pytest.mark.parametrize("name", SETTINGS)
def test_every_route_has_the_same_limits(name, tmp_path, capsys):
    (tmp_path / "a.csv").write_text("1,2\n")
    command = ["analyze", str(tmp_path / "a.csv"), "--out", str(tmp_path / "out"), "--jobs", "1"]
    allowed, refused = EDGES[name]
    for value in refused:
        for route in (settings_file, project_file, link):
            with pytest.raises(InputError, match=name):
                route({name: value})
        assert main([*command, f"--{name}={value}"]) == 2
        assert f"--{name} must be" in capsys.readouterr().err
    for value in allowed:
        expected = Settings(**{name: value})
        assert {route({name: value}) for route in (settings_file, project_file, link)} == {expected}
    main([*command, f"--{name}={value}"])
    saved = json.loads((tmp_path / "out" / "settings.json").read_text())
    assert saved["settings"] == asdict(expected)


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_settings_file_may_ask_for_more_than_a_fit_uses(version):
    found = settings_file({"windows": 10**6, "stride": 101, "seed": 3}, version)
    assert found == Settings(windows=200, stride=100, seed=3)


def test_the_sidebar_has_every_setting_and_refuses_a_negative_seed():
    state, _ = new_state()
    controls = Controls(state)
    shown = [widget for part in controls.sliders for widget in part]
    assert {controls.widgets[name] for name in ("windows", "stride")} <= set(shown)
    assert list(controls.widgets) == [*SETTINGS, *DISPLAY]
    seed = controls.widgets["seed"]
    seed.value = "-1"
    assert (state.settings, state.display, seed.error_state) == (Settings(), Display(), True)
    seed.value = " 7"
    assert (state.settings.seed, seed.error_state) == (7, False)
