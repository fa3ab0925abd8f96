"""What `spa serve` refuses. A stand-in takes the server's place, so that no port is opened."""

import io
import math
import os
from datetime import timedelta

import psutil
import pytest

from spa_core import InputError
from spa_lab.cli import main
from spa_lab.server import certificate
from spa_lab.server import serve as server
from spa_lab.server.options import ServerOptions

PASSWORD = "correct horse"


@pytest.fixture
def served(monkeypatch, tmp_path):
    """The options of each server that would have been started."""
    started = []
    monkeypatch.setattr(server, "make_server", lambda port, options: started.append(options))
    monkeypatch.setattr(server, "serve", lambda *args, **kwargs: None)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(certificate, "state_folder", lambda: tmp_path / "state")
    return started


@pytest.mark.parametrize("address", [[], ["--address", "::"], ["--address", "127.0.0.1"]])
def test_no_group_is_served_without_a_password(served, capsys, address):
    assert main(["serve", *address]) == 2
    assert "needs a password" in capsys.readouterr().err
    assert served == []


@pytest.mark.parametrize("passwords", [None, "", {}])
def test_open_options_cannot_be_made_in_python_either(passwords):
    with pytest.raises(InputError, match="needs a password"):
        ServerOptions(address="0.0.0.0", passwords=passwords)


@pytest.mark.parametrize(
    ("option", "contents", "cause"),
    [
        ("--password-file", b"\n", "8 characters"),
        ("--password-file", b"horse", "8 characters"),
        ("--password-file", b"correct horse\nand another", "one line"),
        ("--password-file", PASSWORD.encode("utf-16"), "UTF-8"),
        ("--users-file", b"{}", "JSON"),
        ("--users-file", b"ada: correct horse", "JSON"),
        ("--users-file", b'{"ada": 12345678}', "JSON"),
        ("--users-file", b'{"ada": ""}', "8 characters"),
        ("--users-file", b'{"ada": "correct horse", "Ada": "correct horse"}', "by case"),
    ],
)
def test_a_bad_password_file_is_refused_unquoted(served, capsys, tmp_path, option, contents, cause):
    (tmp_path / "secret").write_bytes(contents)
    assert main(["serve", option, "secret"]) == 2
    message = capsys.readouterr().err
    assert cause in message
    assert "horse" not in message
    assert served == []


def test_a_password_typed_as_an_argument_is_neither_used_nor_printed(served, capsys):
    assert main(["serve", "--password", PASSWORD]) == 2
    assert PASSWORD not in capsys.readouterr().err


def test_a_file_from_notepad_and_the_defaults(served, tmp_path):
    (tmp_path / "secret").write_bytes(f"{PASSWORD}\r\n".encode("utf-8-sig"))
    assert main(["serve", "--password-file", "secret", "--name", "AFM.example"]) == 0
    assert main([]) == 0
    shared, local = served
    assert (shared.passwords, shared.names[0]) == (PASSWORD, "afm.example")
    assert PASSWORD not in repr(shared)
    assert (shared.memory_bytes, shared.keep_seconds) == (2e9, 3600)
    assert shared.total_memory_bytes == pytest.approx(psutil.virtual_memory().total / 2)
    assert (local.address, local.names, local.memory_bytes) == ("127.0.0.1", (), math.inf)


def test_a_terminal_is_asked_for_the_password(served, monkeypatch):
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("getpass.getpass", lambda prompt: PASSWORD)
    assert main(["serve"]) == 0
    assert served[0].passwords == PASSWORD


@pytest.fixture
def serve(served, tmp_path):
    (tmp_path / "secret").write_text(PASSWORD)

    def start(*options):
        assert main(["serve", "--password-file", "secret", *options]) == 0
        return served[-1].certificate

    return start


def test_https_is_the_default_off_loopback(serve):
    assert serve()
    assert serve("--address", "::", "--name", "büro.example", "--name", "[::1]")
    assert serve("--address", "127.0.0.1", "--https")
    assert serve("--address", "127.0.0.1") is None
    assert serve("--no-https") is None


def test_the_certificate_is_private_and_lasts_until_it_is_nearly_due(serve, tmp_path, monkeypatch):
    first = serve().fingerprint
    (path,) = (tmp_path / "state").rglob("*.pem")
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0
    assert serve().fingerprint == serve("--certificate", str(path)).fingerprint == first
    assert serve("--name", "afm.example").fingerprint != first
    monkeypatch.setattr(certificate, "_RENEWED_BEFORE", timedelta(days=900))
    assert serve().fingerprint != first


def test_an_unusable_certificate_never_leads_to_plain_http(serve, served, tmp_path, capsys):
    serve()
    (path,) = (tmp_path / "state").rglob("*.pem")
    path.write_text("damaged")
    for options in ([], ["--certificate", str(path)], ["--key", "k"]):
        assert main(["serve", "--password-file", "secret", *options]) == 2
        assert "certificate" in capsys.readouterr().err
    assert len(served) == 1
