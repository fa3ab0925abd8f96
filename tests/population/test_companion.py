import numpy as np
import pytest
from numpy.testing import assert_allclose

import spa_core as spa

TIME = np.linspace(0, 200, 11)
VALUES = np.round(np.sqrt(TIME) / 20, 3)
PULL = spa.Trace(
    time=np.linspace(0, 200e-12, 101),
    stage=np.linspace(1, 3, 101),
    extension=np.linspace(1, 3, 101),
    spring_constant=5000.0,
)


def rows(pattern, time=TIME):
    return "\n".join(pattern.format(t, value) for t, value in zip(time, VALUES, strict=True)) + "\n"


def framed():
    return "".join(f"{frame},{row}\n" for frame, row in enumerate(rows("{},{}").split()))


XVG = '# gmx rms\n@    xaxis  label "Time (ns)"\n@    yaxis  label "RMSD (nm)"\n@TYPE xy\n'
FILES = {
    "xvg": (XVG + rows("  {} {}", TIME / 1000), True),
    "csv": ("time (ps),RMSD (nm)\n" + rows("{},{}"), True),
    "decimal comma": ("Run 1\n\nTIME [PS];RMSD (nm)\n" + rows("{};{}").replace(".", ","), True),
    "time last": ("RMSD (nm),time (ps)\n" + rows("{1},{0}"), True),
    "frame and time": ("Frame,Time (ps),RMSD (nm)\n" + framed(), True),
    "frame and bare time": ("Frame,Time,RMSD\n" + framed(), False),
    "no header": (framed(), False),
    "frames": ("#Frame RMSD\n" + rows("{} {}", range(1, 12)), False),
}


@pytest.mark.parametrize(("text", "timed"), FILES.values(), ids=FILES)
def test_every_spelling_gives_the_same_series(text, timed):
    companion = spa.read_companion(spa.InputFile("rmsd.dat", text.encode()))
    assert companion.timed == timed
    assert not timed or companion.label == "RMSD (nm)"
    assert_allclose(companion.along(PULL), [np.linspace(1, 3, 11), VALUES])


@pytest.mark.parametrize(
    "text",
    ["", "no numbers here", "1\n2\n3\n", "5,1\n3,2\n4,2\n1,7\n", "time (s),x\n" + rows("{},{}")],
)
def test_a_file_that_does_not_fit_is_refused(text):
    with pytest.raises(spa.InputError):
        spa.read_companion(spa.InputFile("rmsd.csv", text.encode())).along(PULL)
