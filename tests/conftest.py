import os
from pathlib import Path

import pytest
from hypothesis import settings

# The one threading layer on which a parallel kernel would crash; see spa_core.arrays.kernel.
os.environ.setdefault("NUMBA_THREADING_LAYER", "workqueue")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the sample files in ../shared/data are not here")
    return SHARED_DATA


@pytest.fixture(scope="session", autouse=True)
def own_state_folder(tmp_path_factory):
    """No server that a test starts may save work or certificates among the user's."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            patch.setenv(name, str(tmp_path_factory.mktemp("state")))
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("SPA_FORBID_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skip: {report.longrepr}"
    return report
