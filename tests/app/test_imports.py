import subprocess
import sys


def test_the_page_does_not_wait_for_the_heavy_libraries():
    heavy = {"numba", "scipy.special", "scipy.linalg", "pandas", "holoviews", "matplotlib", "h5py"}
    script = "import sys, spa_lab.cli, spa_lab.server.serve; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "spa_core" in loaded
    assert heavy.isdisjoint(loaded)
