"""The server's command line, checked before Panel is imported or any port is opened."""

import argparse
import getpass
import ipaddress
import json
import math
import socket
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from spa_core import InputError

from ..project.argument_types import positive
from .state_folder import state_folder

if TYPE_CHECKING:
    from .certificate import Certificate

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")
KEEP_MINUTES = 60.0
SHARED_MEGABYTES = 2000.0
SHORTEST_PASSWORD = 8

Passwords = str | Mapping[str, str]
"""One for the whole group, or one for each name."""


@dataclass(frozen=True, kw_only=True)
class ServerOptions:
    """The defaults serve this machine alone. None that is open to others can be made."""

    address: str = "127.0.0.1"
    names: tuple[str, ...] = ()
    """What browsers may call this machine, besides the loopback names."""
    passwords: Passwords | None = field(default=None, repr=False)
    certificate: "Certificate | None" = None
    memory_bytes: float = math.inf
    total_memory_bytes: float = math.inf
    keep_seconds: float = 60 * KEEP_MINUTES
    autosave: Path | None = None
    """The folder in which every tab's work is saved as it changes."""

    def __post_init__(self) -> None:
        # A name of its own means that a proxy brings in other machines.
        if not self.passwords and (self.names or not self.is_loopback):
            raise InputError(
                "Serving other machines needs a password. Give --password-file or --users-file, "
                "or run this in a terminal to be asked for one."
            )

    @property
    def is_loopback(self) -> bool:
        return ipaddress.ip_address(self.address).is_loopback


def add_limits(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--memory",
        type=positive,
        default=argparse.SUPPRESS,
        metavar="MB",
        help=f"each user's allowance (default: {SHARED_MEGABYTES:g} under `serve`, otherwise none)",
    )
    parser.add_argument(
        "--keep",
        type=positive,
        default=argparse.SUPPRESS,
        metavar="MINUTES",
        help=f"how long a closed tab's work stays in memory (default: {KEEP_MINUTES:g})",
    )
    parser.add_argument(
        "--no-autosave",
        action="store_true",
        default=argparse.SUPPRESS,
        help="keep work in memory only, so that it is lost when the program stops",
    )


def add_sharing(parser: argparse.ArgumentParser) -> None:
    secret = parser.add_mutually_exclusive_group()
    secret.add_argument(
        "--password-file", type=Path, metavar="FILE", help="holds the group's password"
    )
    secret.add_argument(
        "--users-file", type=Path, metavar="FILE", help='JSON, as in {"name": "password"}'
    )
    parser.add_argument(
        "--address",
        type=ipaddress.ip_address,
        default="0.0.0.0",
        help="the IP address to listen on (default: all IPv4 addresses)",
    )
    parser.add_argument(
        "--name",
        action="append",
        type=_host_name,
        help="a name or IP address that browsers use for this machine; may be repeated "
        "(default: its host name)",
    )
    parser.add_argument(
        "--total-memory",
        type=positive,
        metavar="MB",
        help="for the whole server (default: half of the machine's)",
    )
    parser.add_argument(
        "--https",
        action=argparse.BooleanOptionalAction,
        help="encrypt the connection (default: unless the address is loopback)",
    )
    parser.add_argument("--certificate", type=Path, metavar="FILE", help="PEM (default: make one)")
    parser.add_argument("--key", type=Path, metavar="FILE", help="the certificate's private key")


def server_options(given: argparse.Namespace) -> ServerOptions:
    keep_seconds = 60 * getattr(given, "keep", KEEP_MINUTES)
    autosave = None if "no_autosave" in given else state_folder() / "work"
    if "address" not in given:
        megabytes = getattr(given, "memory", math.inf)
        return ServerOptions(
            memory_bytes=1e6 * megabytes, keep_seconds=keep_seconds, autosave=autosave
        )
    import psutil

    total = given.total_memory or psutil.virtual_memory().total / 2e6
    options = ServerOptions(
        passwords=_passwords(given),
        address=str(given.address),
        names=(*(given.name or ()), *_own_names(given.address)),
        memory_bytes=1e6 * getattr(given, "memory", SHARED_MEGABYTES),
        total_memory_bytes=1e6 * total,
        keep_seconds=keep_seconds,
        autosave=autosave,
    )
    return replace(options, certificate=_certificate(given, options))


def _own_names(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> tuple[str, ...]:
    literal = f"[{address}]" if address.version == 6 else str(address)
    if address.is_loopback:
        return (literal,)
    host = socket.gethostname().lower()
    names = (host, f"{host.partition('.')[0]}.local")
    return names if address.is_unspecified else (literal, *names)


def _passwords(given: argparse.Namespace) -> Passwords | None:
    if given.users_file:
        return _users(_secret_text(given.users_file, "--users-file"))
    if given.password_file:
        return _checked(_secret_text(given.password_file, "--password-file"))
    if sys.stdin and sys.stdin.isatty():
        return _checked(getpass.getpass("Choose the group's password: "))
    return None


def _secret_text(path: Path, option: str) -> str:
    # The path is not repeated: it may be a password typed in its place.
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"The {option} cannot be read ({error.strerror}).") from None
    except UnicodeError:
        raise InputError(f"The {option} is not UTF-8 text. Save it as UTF-8.") from None


def _users(text: str) -> dict[str, str]:
    try:
        users = json.loads(text)
    except ValueError:
        users = None
    if not (users and isinstance(users, dict) and all(isinstance(p, str) for p in users.values())):
        raise InputError('The --users-file must be JSON like {"ada": "her password", "ben": "…"}.')
    passwords = {plain_name(name): _checked(password) for name, password in users.items()}
    if "" in passwords or len(passwords) < len(users):
        raise InputError("A name in the --users-file is empty, or differs from another by case.")
    return passwords


def plain_name(name: str) -> str:
    return " ".join(name.casefold().split())


def _checked(password: str) -> str:
    password = password.strip()  # as Tornado does to what is typed
    if len(password) < SHORTEST_PASSWORD or not password.isprintable():
        raise InputError(f"A password must be one line of {SHORTEST_PASSWORD} characters or more.")
    return password


def _certificate(given: argparse.Namespace, options: ServerOptions) -> "Certificate | None":
    from .certificate import load_certificate, own_certificate

    if given.key and not given.certificate:
        raise InputError("--key needs --certificate.")
    if given.certificate and given.https is False:
        raise InputError("--certificate serves HTTPS. Leave out either it or --no-https.")
    if given.certificate:
        return load_certificate(given.certificate, given.key)
    https = not options.is_loopback if given.https is None else given.https
    return own_certificate((*options.names, *LOOPBACK_NAMES)) if https else None


def _host_name(text: str) -> str:
    if not text or "/" in text or "*" in text or ":" in text.rpartition("]")[2]:
        raise argparse.ArgumentTypeError("give a bare name, such as afm.example.org, with no port")
    return text.lower()
