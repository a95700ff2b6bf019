"""Starting Spark."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from semrel_spark.errors import UserError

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
_CHATTER = re.compile("WARNING: Using incubator|Setting default log level|To adjust logging|Picked up ")


def _check_java() -> None:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=str(Path(home, "bin")) if home else None)
    if not java:
        where = f"in JAVA_HOME ({home})" if home else "on the PATH"
        raise UserError(
            f"Spark needs Java {_OLDEST_JAVA} or later, and there is no java {where}. Install a JDK."
        )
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


def _relay(pipe: int) -> None:
    with open(pipe, errors="replace") as lines:
        sys.stderr.writelines(line for line in lines if not _CHATTER.match(line))


def _launch(settings: dict[str, str]) -> None:
    """Start the JVM with what it prints sent to standard error, less its greetings."""
    from pyspark import SparkConf, SparkContext
    from pyspark.java_gateway import launch_gateway

    logging = Path(str(resources.files("semrel_spark.runtime") / "log4j2.properties")).as_uri()
    options = {"spark.driver.extraJavaOptions": f'"-Dlog4j2.configurationFile={logging}" -XX:+UseParallelGC'}
    conf = SparkConf(loadDefaults=False).setAll(list((options | settings).items()))
    gateway = SparkContext._gateway  # the JVM outlives a session
    if gateway is None:
        reading, writing = os.pipe()
        threading.Thread(target=_relay, args=(reading,), daemon=True).start()
        try:
            gateway = launch_gateway(conf, {"stdout": writing, "stderr": writing})
        finally:
            os.close(writing)
    SparkContext(conf=conf, gateway=gateway)


def start_session(
    master: str | None, input_bytes: int, extra: dict[str, str] | None = None
) -> "SparkSession":
    """Under spark-submit, the session that it set up. Otherwise a quiet one, local unless told."""
    from pyspark.sql import SparkSession

    settings = {"spark.app.name": "semrel", "spark.ui.showConsoleProgress": "false"}
    settings |= {"spark.master": master} if master else {}
    if "PYSPARK_GATEWAY_PORT" not in os.environ:
        _check_java()
        if master is None or master.startswith("local"):
            settings |= _local_settings(master, input_bytes)
            os.environ["PYSPARK_PYTHON"] = sys.executable
        _launch(settings | (extra or {}))
    return SparkSession.builder.config(map=dict(settings)).getOrCreate()


def _check_executors(spark: "SparkSession") -> None:
    """Fail now if the executors lack a library, or have another release of this package."""

    def release(_: object) -> list[str]:
        from semrel_spark.runtime import fingerprints, pipeline  # noqa: F401

        return [fingerprints.code_version()]

    if spark.sparkContext.parallelize([0], 1).mapPartitions(release).collect() != release(None):
        raise UserError(
            "The executors have another version of semrel-spark or of a library that decides its tables "
            "(simplemma, PyStemmer, regex). Pack the environment again with scripts/pack-env.sh."
        )


class LazySession(contextlib.ExitStack):
    """Call it for a session, which is started if need be. One that was there is left as it was found."""

    def __init__(
        self,
        given: "SparkSession | None",
        master: str | None,
        input_bytes: int,
        progress: Callable[[str], None],
    ) -> None:
        super().__init__()
        self._given, self._master, self._input_bytes, self._progress = given, master, input_bytes, progress
        self._spark: SparkSession | None = None
        self._lock = threading.Lock()
        self.seconds = 0.0

    def __call__(self) -> "SparkSession":
        with self._lock:
            self._spark = self._spark or self._start()
        return self._spark

    def _start(self) -> "SparkSession":
        start = time.perf_counter()
        from pyspark.sql import SparkSession

        spark = self._given or SparkSession.getActiveSession()
        if spark is None:
            spark = start_session(self._master, self._input_bytes)
            self.callback(spark.stop)
        for key, value in SQL_SETTINGS.items():
            self.callback(spark.conf.set, key, str(spark.conf.get(key)))
            spark.conf.set(key, value)
        if not re.fullmatch(r"local(\[.*])?", spark.sparkContext.master):
            _check_executors(spark)
        self.seconds = time.perf_counter() - start
        self._progress(f"{'spark':<13}{self.seconds:6.1f} s   {spark.sparkContext.master}")
        return spark
