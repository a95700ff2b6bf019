"""Starting Spark."""

import atexit
import contextlib
import importlib
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from semrel_spark.engine import internals, jvm, shuffle, stopping
from semrel_spark.store import hadoop

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

# What the stages assume. A caller's own session gets these for the length of a build.
SQL_SETTINGS = {
    # Block rows are small in number and heavy in work: merging their partitions would idle cores.
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "200000",
    "spark.sql.codegen.wholeStage": "false",  # compiling a plan takes longer than passing its few rows
    "spark.sql.classic.shuffleDependency.fileCleanup.enabled": "true",  # each shuffle is read once
}
_BORROWING = threading.Lock()
_BORROWERS: dict[SparkSession, tuple[int, dict[str, str | None]]] = {}
_STORE_VARIABLES = ("AWS_ENDPOINT_URL", "AWS_REGION", "AWS_DEFAULT_REGION")
_MALLOC = ("hugetlb=1", "mmap_max=0", f"trim_threshold={1 << 30}")


def _memory() -> int:
    """The bytes that this machine, or this container, may use."""
    total = int(psutil.virtual_memory().total)
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):  # control groups, version 2 and 1
        with contextlib.suppress(OSError, ValueError):
            total = min(total, int(Path("/sys/fs/cgroup", limit).read_text()))
    return total


def local_settings(master: str | None) -> dict[str, str]:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # The JVM only passes blocks along and spills the rest; most memory goes to the Python workers.
    cores = max(1, min(usable, _memory() // (2 << 30)))
    heap_mb = 512 + cores * 192  # it may grow to twice this, as GraphFrames needs
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    return {
        "spark.master": master or f"local[{cores}]",
        "spark.driver.memory": f"{2 * heap_mb}m",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        **(
            {"spark.python.daemon.module": "semrel_spark.engine.daemon"}
            if internals.has_worker_daemon()
            else {}
        ),
        "spark.shuffle.compress": "false",  # the disk is local, and the blocks are packed already
        "spark.shuffle.checksum.enabled": "false",
        # Tasks make many large arrays. Huge pages, kept for reuse, spare the kernel most of its page faults.
        "spark.executorEnv.GLIBC_TUNABLES": ":".join(f"glibc.malloc.{setting}" for setting in _MALLOC),
        "spark.executorEnv.ARROW_DEFAULT_MEMORY_POOL": "system",
        # Python does the work, so Java's optimising compiler would only take a core from it.
        "spark.driver.defaultJavaOptions": f"-XX:TieredStopAtLevel=1 -Xms{heap_mb}m -Xmn{heap_mb // 8}m",
    }


def _socket_settings() -> dict[str, str]:
    """Unix sockets to the workers, from Spark 4.1: TCP's delayed acknowledgements stall each task for 40 ms.

    They ask for no password, so they lie in a private folder. Its path must be short.
    """
    if not os.access("/tmp", os.W_OK):
        return {}
    folder = tempfile.mkdtemp(prefix="semrel-", dir="/tmp")
    stopping.CLEAN_UPS.append(atexit.register(partial(shutil.rmtree, folder, ignore_errors=True)))
    return {"spark.python.unix.domain.socket.enabled": "true", "spark.python.unix.domain.socket.dir": folder}


@contextlib.contextmanager
def _keeping_ctrl_c() -> Iterator[None]:
    """PySpark's own handler calls Java in the middle of another call to it, which ends in tracebacks."""
    handler = signal.getsignal(signal.SIGINT)
    yield
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, handler)


@_keeping_ctrl_c()
def start_session(master: str | None, extra: dict[str, str] | None = None) -> SparkSession:
    """Under spark-submit, the session that it set up. Otherwise a quiet one, local unless told."""
    from pyspark.sql import SparkSession

    settings = {"spark.app.name": "semrel", "spark.ui.showConsoleProgress": "false"}
    settings |= {"spark.master": master} if master else {}
    # Where an object store is. Credentials are not passed on: Spark's settings are no place for them.
    settings |= {
        f"spark.executorEnv.{name}": os.environ[name] for name in _STORE_VARIABLES if name in os.environ
    }
    if "PYSPARK_GATEWAY_PORT" not in os.environ:
        if master is None or master.startswith("local"):
            settings |= local_settings(master) | _socket_settings()
            os.environ["PYSPARK_PYTHON"] = sys.executable
        jvm.start_context(settings | (extra or {}))
    return SparkSession.builder.config(map=dict(settings)).getOrCreate()


@contextlib.contextmanager
def _borrowed(spark: SparkSession) -> Iterator[None]:
    """SQL_SETTINGS for as long as any build uses this session. The last to leave restores its own."""
    with _BORROWING:
        users, before = _BORROWERS.get(spark) or (0, {key: spark.conf.get(key, None) for key in SQL_SETTINGS})
        _BORROWERS[spark] = users + 1, before
        for key, value in SQL_SETTINGS.items():
            spark.conf.set(key, value)
    try:
        yield
    finally:
        with _BORROWING:
            if users := _BORROWERS.pop(spark)[0] - 1:
                _BORROWERS[spark] = users, before
            else:
                for key, own in before.items():
                    spark.conf.unset(key) if own is None else spark.conf.set(key, own)


def _running_session() -> SparkSession | None:
    from pyspark.errors import PySparkRuntimeError
    from pyspark.sql import SparkSession

    try:
        return SparkSession.active()
    except PySparkRuntimeError:
        return None


def adopt_storage(spark: SparkSession | None) -> None:
    """Reach storage as this session does, or else the one that is running."""
    spark = spark or (_running_session() if "pyspark" in sys.modules else None)
    hadoop.given = hadoop.from_spark(spark.sparkContext.getConf().getAll() if spark else ())


class LazySession(contextlib.ExitStack):
    """Call it for a session, which is started if need be. One that was there is left as it was found."""

    def __init__(
        self,
        given: SparkSession | None,
        master: str | None,
        check_executors: Callable[[SparkSession], None],
        progress: Callable[[str], None],
    ) -> None:
        super().__init__()
        self._given, self._master, self._progress = given, master, progress
        self._check_executors = check_executors
        self._spark: SparkSession | None = None
        self._lock = threading.Lock()
        self.seconds = 0.0

    def __call__(self) -> SparkSession:
        with self._lock:
            self._spark = self._spark or self._start()
        return self._spark

    def _start(self) -> SparkSession:
        start = time.perf_counter()
        spark = self._given or _running_session()
        if spark is None:
            with ThreadPoolExecutor(1) as meanwhile:  # Python would only wait for Java
                meanwhile.submit(importlib.import_module, "sklearn.mixture")
                spark = start_session(self._master)
            self.callback(internals.stop_quickly, spark)
        self.enter_context(_borrowed(spark))
        if not shuffle.is_local(spark):
            self._check_executors(spark)
        self.seconds = time.perf_counter() - start
        self._progress(f"{'spark':<13}{self.seconds:6.1f} s   {spark.sparkContext.master}")
        return spark
