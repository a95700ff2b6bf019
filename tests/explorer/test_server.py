"""What the server and the folder give out, and what they refuse."""

import base64
import http.client
import json
import signal
import subprocess
import sys
import zlib
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.conftest import SPEECHES


def get(home, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(home).netloc)
    connection.request("GET", path, headers={name.replace("_", "-"): own for name, own in headers.items()})
    response = connection.getresponse()
    return response.status, response.read()


@pytest.mark.parametrize(
    "path",
    [
        "/semrel.json",
        "/app/../server.py",
        "/app/%2e%2e/server.py",
        "/app/..%2fserver.py",
        "/app//etc/passwd",
        "/data/core.js",
        "/api/__init__",
        "/api/_result",
    ],
)
def test_no_other_file_is_given_out(address, real, path):
    assert get(address(real, "served"), path)[0] == 404


def test_a_foreign_host_or_site_is_refused(address, real):
    home = address(real, "served")
    for path in ("/", "/api/core", "/app/app.js"):
        assert get(home, path)[0] == get(home, path, Host="localhost:1")[0] == 200
        assert {get(home, path, Host=host)[0] for host in ("example.org", "127.0.0.1.example.org", "")} == {
            400
        }
    assert get(home, "/api/core", Sec_Fetch_Site="cross-site")[0] == 403


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("lines", "query"),
        ("lines?query=army&n=1000000", "5000"),
        ("lines?query=army&skip=-1", "skip"),
        ("lines?query=army&sort=up", "Unknown order"),
        ("entry?word=armyy", "Did you mean army"),
        ("entry?word=%ff%00", "does not occur"),
        ("keywords?other=/", "other"),
        ("core?x=1", "x"),
        ("trend?query=army&by=nothing", "No document has a field"),
        ("collocations?size=99999999999999999999", "whole number"),
        ("collocations?measure=x", "Unknown measure"),
    ],
)
def test_a_bad_question_gets_its_reason(address, real, question, message):
    status, body = get(address(real, "served"), f"/api/{question}")
    assert status == 400 and message in json.loads(body)["error"]


def test_the_command_serves_on_loopback_until_it_is_stopped(cli, awkward):
    command = [sys.executable, "-m", "semrel_spark", "serve", awkward.root, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            home = server.stdout.readline().strip()
            assert home.startswith("http://127.0.0.1:") and get(home, "/")[0] == 200
            status, _, errors = cli("serve", awkward.root, "--port", urlsplit(home).port)
            assert status == 2 and "Cannot listen" in errors
        finally:
            server.terminate()
        assert server.wait(20) == 128 + signal.SIGTERM and "Traceback" not in server.stderr.read()


def test_a_folder_names_no_path_of_its_maker(address, real):
    for piece in Path.from_uri(address(real, "disk")).with_name("data").glob("*.js"):
        if piece.name != "source.js":
            text = zlib.decompress(base64.b64decode(piece.read_text().split('"')[3])).decode(errors="replace")
            assert str(SPEECHES.parent) not in text and real.root not in text


def test_other_files_are_not_overwritten(cli, awkward, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert cli("report", awkward.root, "--out", tmp_path)[0] == 2
    assert (tmp_path / "index.html").read_text() == "mine"
