"""Starting Spark, and turning its failures into messages."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from semrel_spark.errors import SemrelError, UserError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

# What the stages assume. A caller's own session gets these for the length of a build.
SQL_SETTINGS = {
    # Block rows are small in number and heavy in work: merging their partitions would idle cores.
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "200000",
    "spark.sql.shuffle.partitions": "8",
}
_OLDEST_JAVA = 17


def _check_java() -> None:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=str(Path(home, "bin")) if home else None)
    if not java:
        where = f"in JAVA_HOME ({home})" if home else "on the PATH"
        raise UserError(f"Spark needs Java {_OLDEST_JAVA} or later, and there is no java {where}. Install a JDK.")
    shown = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr
    version = re.search(r'version "(?:1\.)?(\d+)', shown)
    if not version or int(version[1]) < _OLDEST_JAVA:
        raise UserError(f"Spark needs Java {_OLDEST_JAVA} or later, but {java} says: {shown.strip()[:200]}")


def _memory() -> int:
    """The bytes that this machine, or this container, may use."""
    total = int(psutil.virtual_memory().total)
    with contextlib.suppress(OSError, ValueError):
        return min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total


def _local_settings(master: str | None, input_bytes: int) -> dict[str, str]:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # The JVM only passes blocks along and spills the rest; most memory goes to the Python workers.
    cores = max(1, min(usable, _memory() // (2 << 30)))
    heap_mb = 1024 + min(cores * 384, input_bytes >> 19)
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    return {
        "spark.master": master or f"local[{cores}]",
        "spark.driver.memory": f"{heap_mb}m",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.python.daemon.module": "semrel_spark.runtime.daemon",
        "spark.shuffle.compress": "false",  # the disk is local, and the blocks are packed already
    }


def start_session(master: str | None, input_bytes: int, extra: dict[str, str] | None = None) -> "SparkSession":
    """Under spark-submit, the session that it set up. Otherwise a quiet one, local unless told."""
    from pyspark.sql import SparkSession

    settings = {"spark.ui.showConsoleProgress": "false"}
    if "PYSPARK_GATEWAY_PORT" in os.environ:
        settings |= {"spark.master": master} if master else {}
    else:
        _check_java()
        if master is None or master.startswith("local"):
            settings |= _local_settings(master, input_bytes)
            os.environ["PYSPARK_PYTHON"] = sys.executable
        else:
            settings["spark.master"] = master
        logging = resources.files("semrel_spark.runtime") / "log4j2.properties"
        settings["spark.driver.extraJavaOptions"] = f'"-Dlog4j2.configurationFile={Path(str(logging)).as_uri()}" -XX:+UseParallelGC'
    builder = SparkSession.builder.appName("semrel").config(map=dict(settings | (extra or {})))
    return builder.getOrCreate()


@contextlib.contextmanager
def plain_failures() -> Iterator[None]:
    """Report a known cause, from a task or from the driver, without the stack traces around it."""
    try:
        yield
    except SemrelError:
        raise
    except Exception as error:
        text = f"{type(error).__name__}: {error}"
        if found := re.search(r"^semrel_spark\.errors\.UserError: (.*)", text, re.MULTILINE):
            raise UserError(found[1]) from None
        if found := re.search(r"ModuleNotFoundError: No module named '([^'.]+)", text):
            raise UserError(
                f"The executors' Python lacks the library {found[1]}. Install semrel-spark on them, or "
                "pack an environment with scripts/pack-env.sh and pass it to scripts/submit.sh --env."
            ) from None
        if found := re.search(r"^.*(No space left on device|Disk quota exceeded).*", text, re.MULTILINE):
            raise SemrelError(f"The disk is full, and nothing was published. {found[0].strip()[:400]}") from None
        if found := re.search(r"Could not parse Master URL: .*|Master must either be .*", text):
            raise UserError(f"--master: {found[0]}") from None
        if isinstance(error, OSError):
            raise SemrelError(f"{error}") from None
        raise
