"""The server answers this machine's own pages only."""

import http.client
import socket
from urllib.parse import urlsplit

import pytest

from spa_lab.cli import main

_UPGRADE = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
_SCRIPT = "/static/js/bokeh.min.js"


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        (_SCRIPT, {}, 200),
        (_SCRIPT, {"Host": "localhost:{port}", "Origin": "http://localhost:{port}"}, 200),
        (_SCRIPT, {"Host": "other.example:{port}"}, 403),
        ("/", {"Host": "localhost.other.example"}, 403),
        ("/", {"Host": "other.example:{port}", "Origin": "http://other.example:{port}"}, 403),
        ("/", {"Origin": "http://other.example"}, 403),
        ("/", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, 403),
        ("/autoload.js?bokeh-autoload-element=1", {}, 404),
        ("/static/../__init__.py", {}, 403),
        ("/ws", {"Host": "other.example", "Origin": "http://other.example", **_UPGRADE}, 403),
    ],
)
def test_foreign_host_or_origin_is_refused(server_url, path, headers, status):
    port = urlsplit(server_url).port
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("GET", path, headers={k: v.format(port=port) for k, v in headers.items()})
    assert connection.getresponse().status == status
    connection.close()


def test_binds_to_loopback_only():
    from spa_lab.server.options import ServerOptions
    from spa_lab.server.serve import make_server

    server = make_server(0, ServerOptions())
    addresses = {listener.getsockname()[0] for listener in server._http._sockets.values()}
    server.unlisten()
    assert addresses == {"127.0.0.1"}


def test_a_taken_port_gets_a_message(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["--port", str(port), "--no-browser"]) == 1
    assert f"port {port} is in use" in capsys.readouterr().err
