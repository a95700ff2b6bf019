"""The product as users start and stop it: by spark-submit, from a wheel, and with signals."""

import os
import re
import signal
import subprocess
from functools import partial
from pathlib import Path

import psutil

import semrel_spark
from tests.conftest import redone, tables
from tests.processes import (
    SEMREL,
    from_the_wheel,
    on_a_local_cluster,
    run_arguments,
    running,
)

NOISE = re.compile("WARN|Warning|Traceback|Exception")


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
