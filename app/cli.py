"""The `spa` command."""

import argparse
import errno
import gc
import sys
from collections.abc import Sequence
from importlib.metadata import version

from spa_core import InputError

from . import batch
from .server.options import add_limits, add_sharing, server_options

DEFAULT_PORT = 5006


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="spa", description="Open the SPA Lab dashboard.")
    parser.add_argument("--version", action="version", version=f"SPA Lab {version('spa-lab')}")
    parser.add_argument(
        "--port", type=_port, help=f"default: {DEFAULT_PORT}, or a free port if that is taken"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    add_limits(parser)
    parser.set_defaults(run=_dashboard)
    commands = parser.add_subparsers(title="commands")
    analyze = commands.add_parser("analyze", help="fit files without a browser")
    batch.add_arguments(analyze)
    analyze.set_defaults(run=batch.run)
    share = commands.add_parser("serve", help="serve a lab group, with a password")
    share.add_argument(
        "--port", type=_port, default=argparse.SUPPRESS, help=f"default: {DEFAULT_PORT}"
    )
    add_sharing(share)
    add_limits(share)
    share.set_defaults(run=_dashboard, no_browser=True)
    options = parser.parse_args(arguments)
    return int(options.run(options))


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError("give a number from 0 to 65535")
    return int(text)


def _dashboard(options: argparse.Namespace) -> int:
    try:
        serving = server_options(options)
    except InputError as error:
        print(f"spa: {error}", file=sys.stderr)
        return 2

    # Panel takes seconds to import, a fifth of them in a vain search for garbage.
    gc.disable()
    from .server.serve import make_server, serve

    gc.freeze()
    gc.enable()

    # A group's address must not change by itself.
    defaults = (DEFAULT_PORT,) if serving.passwords else (DEFAULT_PORT, 0)
    for port in defaults if options.port is None else (options.port,):
        try:
            server = make_server(port, serving)
        except OSError as error:
            cause = "is in use" if error.errno == errno.EADDRINUSE else f"is refused ({error})"
        else:
            serve(server, serving, open_browser=not options.no_browser)
            return 0
    print(f"spa: port {port} {cause}. Choose another with --port.", file=sys.stderr)
    return 1
