"""Telling the accounts on this machine apart, so that none is offered another's saved work."""

import os
from pathlib import Path
from typing import Any

from tornado.httputil import HTTPServerRequest
from tornado.routing import Matcher

ACCOUNT_HEADER = "X-Spa-Account"
# Linux lists every connection here, with the account that opened it.
_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))


def other_account(client_port: int, server_port: int) -> str:
    """The number of the account behind a local connection; empty if it is ours, or unknown."""
    rows = (line.split() for t in _TABLES if t.exists() for line in t.read_text().splitlines())
    owners = {
        row[7]
        for row in rows
        if row[1].endswith(f":{client_port:04X}") and row[2].endswith(f":{server_port:04X}")
        if row[9] != "0"  # a closed connection has no inode, and no owner
    }
    return min((owner for owner in owners if int(owner) != os.getuid()), default="")


class NoteAccount(Matcher):
    """Matches nothing. It writes the account on a request for the page, whatever that claimed."""

    def match(self, request: HTTPServerRequest) -> dict[str, Any] | None:
        if request.path == "/":
            connection = request.connection.stream.socket  # type: ignore[union-attr]
            ports = connection.getpeername()[1], connection.getsockname()[1]
            request.headers[ACCOUNT_HEADER] = other_account(*ports)
        return None
