"""Running whole processes. All that they start listens on loopback."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

from uv import find_uv_bin

ROOT = Path(__file__).parent.parent
SUBMIT = ROOT / "scripts" / "submit.sh"
SEMREL = [sys.executable, "-m", "semrel_spark"]
os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "SEMREL_PYTHON": sys.executable}


UV = find_uv_bin()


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


def install(package, folder):
    """A new environment with the package, and none of the checkout. Returns its `semrel` command."""
    call(UV, "venv", "--python", sys.executable, folder)
    call(UV, "pip", "install", "--python", folder, "--constraints", ROOT / "constraints.txt", package)
    return folder / "bin" / "semrel"


def run_arguments(corpus, out):
    return ["run", corpus, "--lang", "en", "--out", out]


def on_a_local_cluster(corpus, folder):
    spark = "--master", "local-cluster[2,1,1024]", "--conf", "spark.ui.enabled=false"
    return call(
        SUBMIT, *spark, *run_arguments(corpus, folder), env=os.environ | {"SPARK_SCALA_VERSION": "2.13"}
    )


def from_the_wheel(corpus, folder):
    call(UV, "build", "--wheel", "--out-dir", folder, ROOT)
    semrel = install(next(folder.glob("*.whl")), folder / "env")
    # Compiling would take a minute. Numba knows its machine code by the time of each source.
    kernels = next(folder.glob("env/lib/*/site-packages/semrel_spark/kernels"))
    compiled = ROOT / "semrel_spark" / "kernels"
    for source in kernels.glob("*.py"):
        shutil.copystat(compiled / source.name, source)
    shutil.copytree(compiled / "__pycache__", kernels / "__pycache__", dirs_exist_ok=True)
    # As in a read-only installation, Spark's classes cannot be kept. Keeping them would take half a minute.
    (kernels.parent.parent / "semrel-cache").touch()
    said = call(semrel, *run_arguments(corpus, "out"), cwd=folder)
    call(semrel, "report", "out", "--senses", "0", cwd=folder)
    return said
