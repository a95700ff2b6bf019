"""The product as users start and stop it: by spark-submit, from a wheel, and with signals."""

import os
import re
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil
import pytest

import semrel_spark
from tests.conftest import redone, tables
from tests.processes import ROOT, SEMREL, SUBMIT, UV, call, install, run_arguments, running

NOISE = re.compile("WARN|Warning|Traceback|Exception")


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


@pytest.fixture(scope="module")
def runs(corpus, tmp_path_factory):
    """Each run's folder and future output. They go side by side, since each leaves a core idle for long."""
    with ThreadPoolExecutor() as pool:
        folders = {run: tmp_path_factory.mktemp("run") for run in (on_a_local_cluster, from_the_wheel)}
        yield {run: (folder, pool.submit(run, corpus, folder)) for run, folder in folders.items()}


def test_a_job_on_a_local_cluster(runs, clean):
    folder, said = runs[on_a_local_cluster]
    assert "local-cluster" in said.result() and not NOISE.search(said.result())
    assert tables(semrel_spark.load(folder)) == clean


def test_the_wheel_runs_outside_the_checkout(runs, clean):
    folder, said = runs[from_the_wheel]
    assert not NOISE.search(said.result()) and (folder / "out/report/app/tree.js").exists()
    assert tables(semrel_spark.load(folder / "out")) == clean


def stop_a_driver_and_resume(corpus, clean, tmp_path, number):
    before = tables(semrel_spark.build(corpus / "0.jsonl", tmp_path, lang="en"))
    heeding = partial(
        signal.signal, signal.SIGINT, signal.SIG_DFL
    )  # a shell's background job would ignore it
    with running(
        *SEMREL, *run_arguments(corpus, tmp_path), stdout=subprocess.PIPE, preexec_fn=heeding
    ) as driver:
        next(line for line in driver.stdout if line.startswith("phrases"))
        started = psutil.Process(driver.pid).children(recursive=True)
        sockets = re.search(r"socket\.dir=(\S+)", " ".join(started[0].cmdline()))[1]
        # A terminal sends Ctrl-C to the whole group. A scheduler signals the driver alone.
        (os.killpg if number == signal.SIGINT else os.kill)(driver.pid, number)
        said = driver.stdout.read()
        assert psutil.wait_procs(started, 30)[1] == [] and not NOISE.search(said)
        if number != signal.SIGKILL:
            assert driver.wait() == 128 + number and "Stopped" in said
            assert not list(tmp_path.glob("runs/*.lease")) and not Path(sockets).exists()
    assert tables(semrel_spark.load(tmp_path)) == before
    assert '"unfinished"' in (tmp_path / "metrics.json").read_text()
    resumed = semrel_spark.build(corpus, tmp_path, lang="en")
    assert tables(resumed) == clean and "phrases" not in redone(resumed)


def test_a_driver_that_is_killed(spark, corpus, clean, tmp_path):
    stop_a_driver_and_resume(corpus, clean, tmp_path, signal.SIGKILL)


def test_a_reader_that_leaves_early_gets_no_traceback(real):
    command = [*SEMREL, "collocations", real.root]
    with running(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as query:
        query.stdout.close()
        assert query.stderr.read() == ""
