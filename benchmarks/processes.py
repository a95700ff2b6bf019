"""Running a command, and measuring its whole process tree."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

SEMREL = [sys.executable, "-m", "semrel_spark"]
# These pin OpenBLAS to old kernels, which would slow gensim.
ENVIRONMENT = {
    key: value for key, value in os.environ.items() if key not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
}


class Measured(NamedTuple):
    seconds: float
    gigabytes: float  # the peak of all processes together, with shared pages counted once
    output: str
    cores: float = 0  # how many were busy on average, on an otherwise idle machine


def _memory(process: psutil.Process) -> int:
    total = 0
    with contextlib.suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            total += member.memory_full_info().pss
    return total


def measure(command: Sequence[str | Path], limit: float | None = None) -> Measured:
    """A command that is still running after `limit` seconds is killed, and has taken for ever."""
    start, peak = time.perf_counter(), 0
    psutil.cpu_percent()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=ENVIRONMENT
    ) as run:
        process = psutil.Process(run.pid)
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired):
                output, errors = run.communicate(timeout=1)
                break
            peak = max(peak, _memory(process))
            if limit and time.perf_counter() - start > limit:
                for member in (*process.children(recursive=True), process):
                    member.kill()
                return Measured(float("inf"), peak / 1e9, "")
    if run.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{errors[-3000:]}")
    return Measured(
        time.perf_counter() - start, peak / 1e9, output, psutil.cpu_percent() * psutil.cpu_count() / 100
    )
