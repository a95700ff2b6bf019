import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import semrel_spark
from tests.conftest import tables, write_jsonl

ROOT = Path(__file__).parent.parent.parent
SUBMIT = ROOT / "scripts" / "submit.sh"
SEMREL = [sys.executable, "-m", "semrel_spark"]
os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "SEMREL_PYTHON": sys.executable}


def call(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout + done.stderr


@contextlib.contextmanager
def running(*command, **options):
    """A process, which is killed at the end together with all that it started."""
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.STDOUT} | options
    with subprocess.Popen(list(map(str, command)), start_new_session=True, text=True, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(ready):
    for _ in range(300):
        with contextlib.suppress(OSError):
            if ready():
                return
        time.sleep(0.2)
    raise TimeoutError


def run_arguments(corpus, out):
    return ["run", corpus, "--lang", "en", "--out", out]


@pytest.fixture(scope="session")
def corpus(speeches, tmp_path_factory):
    folder, texts = tmp_path_factory.mktemp("corpus"), list(speeches.values())[-40:]
    for part in range(4):
        write_jsonl(folder / f"{part}.jsonl", texts[part::4])
    return folder


@pytest.fixture(scope="session")
def clean(corpus, tmp_path_factory):
    """The tables of an undisturbed local run."""
    call(*SEMREL, *run_arguments(corpus, out := tmp_path_factory.mktemp("clean")))
    return tables(semrel_spark.load(out))
