"""Each stage's time beside its floor: the time in its kernels (or its lemmatiser) alone, over all cores.

Also prints the bytes shuffled and stored. Spark starts this module a second time as its worker daemon.
"""

import argparse
import importlib
import os
import pkgutil
import runpy
import sys
import tempfile
import time
import traceback
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import semrel_spark
from semrel_spark import kernels
from semrel_spark.corpus import analysis
from semrel_spark.engine import shuffle
from semrel_spark.engine.session import start_session

_LOG = "SEMREL_FLOORS_LOG"


def _record(name: str, amount: float) -> None:
    with open(os.environ[_LOG], "a") as log:
        log.write(f"{name} {amount}\n")


def _timed(function: Callable[..., Any]) -> Callable[..., Any]:
    def run(*arguments: Any) -> Any:
        start = time.thread_time()
        value = function(*arguments)
        paths = (Path(frame.filename) for frame in traceback.extract_stack())
        stages = (path.stem for path in paths if path.parent.name == "stages")
        # Three tasks have no frame in their stage's module.
        probing = function.__name__ == "search_tile" and len(arguments[-1]) > 0
        stage = next(
            stages, "scales" if probing else "corpus" if "scan" in function.__module__ else "vocabulary"
        )
        _record(stage, time.thread_time() - start)
        return value

    return run


def _instrument() -> None:
    """The kernels must have been compiled before: a kernel cannot call a timed one."""
    for found in pkgutil.iter_modules(kernels.__path__):
        module = importlib.import_module(f"{kernels.__name__}.{found.name}")
        for name, value in list(vars(module).items()):
            if hasattr(value, "py_func") and not name.startswith("_") and name != "offer":
                setattr(module, name, _timed(value))
    analysis.analyse = _timed(analysis.analyse)
    receive = shuffle.receive

    def counted(rows: Any) -> Any:
        _record("shuffled", rows.nbytes)
        return receive(rows)

    shuffle.receive = counted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--lang", required=True)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ[_LOG] = f"{scratch}/log"
        _instrument()
        with start_session(None, {"spark.python.daemon.module": "benchmarks.floors"}) as spark:
            cores = spark.sparkContext.defaultParallelism
            result = semrel_spark.build(args.corpus, f"{scratch}/out", lang=args.lang, spark=spark)
        totals: dict[str, float] = defaultdict(float)
        for line in Path(scratch, "log").read_text().splitlines():
            totals[line.split()[0]] += float(line.split()[1])
        stored = sum(path.stat().st_size for path in Path(scratch, "out").rglob("*"))
    seconds = {name: stage["seconds"] for name, stage in result.manifest["stages"].items()}
    for name, spent in seconds.items():
        print(f"{name:<14}{spent:6.1f} s, floor {totals[name] / (1 if name == 'tree' else cores):5.1f} s")
    words = result.stages["lexicon"].facts.words
    print(
        f"For each million words: {totals['shuffled'] / words:.1f} MB of blocks shuffled, "
        f"{stored / words:.1f} MB stored"
    )


if __name__ == "__main__":
    if _LOG in os.environ:
        _instrument()
        sys.argv = sys.argv[:2]
        runpy.run_module("semrel_spark.engine.daemon", run_name="__main__")
    else:
        main()
