"""Without a login, saved work goes only to the account that made it."""

import json
import os
import re
import socket
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from bokeh.util.token import get_token_payload

from spa_lab.server.local_accounts import ACCOUNT_HEADER, other_account
from spa_lab.server.login import User
from spa_lab.server.options import ServerOptions
from spa_lab.server.sessions import Sessions
from tests.browser.dashboard import running_server

pytestmark = pytest.mark.skipif(not os.path.exists("/proc/net/tcp"), reason="needs Linux")


def test_a_connection_is_traced_to_its_account(monkeypatch):
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_connection(server.getsockname()) as client,
    ):
        ports, own = (client.getsockname()[1], server.getsockname()[1]), os.getuid()
        assert other_account(*ports) == ""
        monkeypatch.setattr(os, "getuid", lambda: own + 1)
        assert other_account(*ports) == str(own)


def test_another_account_has_another_shelf(tmp_path):
    sessions = Sessions(ServerOptions(autosave=tmp_path))
    assert vars(sessions.shelf(User())) != vars(sessions.shelf(User(browser="1001")))


def test_the_server_writes_the_account_whatever_the_request_claims():
    with running_server() as url:
        request = Request(url, headers={ACCOUNT_HEADER: "1001"})
        page = build_opener(ProxyHandler({})).open(request, timeout=120).read().decode()
    token = json.loads(re.search(r'"token":("[^"]+")', page)[1])
    assert get_token_payload(token)["headers"] == {ACCOUNT_HEADER: ""}
