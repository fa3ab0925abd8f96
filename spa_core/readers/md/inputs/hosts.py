"""The engines that PLUMED or Colvars may have run in."""

from ...core.raw_pull import Settings
from .host import Host
from .mdin import Mdin
from .mdp import Mdp
from .namd_setup import configuration_hosts, log_host
from .recognition import SOURCED
from .texts import texts


def _gromacs(settings: Settings) -> list[Host]:
    return [mdp.host for mdp in map(Mdp, texts(settings, "mdp")) if mdp.is_dynamics]


def _namd_logs(settings: Settings) -> list[Host]:
    return [log_host(log) for log in texts(settings, "namd log")]


def _namd_scripts(settings: Settings) -> list[Host]:
    return configuration_hosts(texts(settings, "namd"), texts(settings, SOURCED))


def plumed_hosts(settings: Settings) -> list[Host]:
    """GROMACS is told of PLUMED on its command line, so any .mdp may be the one."""
    amber = [Mdin(file).host for file in texts(settings, "amber")]
    declared = [host for host in (*amber, *_namd_scripts(settings)) if host.plumed is not None]
    return declared or _gromacs(settings)


def colvars_hosts(settings: Settings) -> list[Host]:
    """A log says what a script came to. Before 2024, an .mdp did not mention Colvars."""
    gromacs, scripts = _gromacs(settings), _namd_scripts(settings)
    logs = [host for host in _namd_logs(settings) if host.colvars is not None]
    if logs and not any(host.colvars_text for host in scripts):
        scripts = logs
    return [host for host in (*gromacs, *scripts) if host.colvars is not None] or gromacs
