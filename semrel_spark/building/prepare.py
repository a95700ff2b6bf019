"""Doing ahead what a first run would do: compiling the kernels, and archiving Spark's classes."""

import random
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from semrel_spark.building.run import build
from semrel_spark.engine import jvm
from semrel_spark.engine.session import start_session
from semrel_spark.settings import load_settings

_WAYS: list[dict[str, object]] = [{"tree.field_size": 10}, {"preset": "paper"}, {"neighbours.exact_up_to": 0}]


def prepare(progress: Callable[[str], None]) -> None:
    """Build in each way while Java records the classes that it loads."""
    shutil.rmtree(jvm.class_archive().parent, ignore_errors=True)
    words = random.Random(0).choices(
        [f"w{i}" for i in range(60)] + ["and", "new york", "new york city"], k=20_000
    )
    with (
        jvm.keeping_classes(progress),
        tempfile.TemporaryDirectory() as scratch,
        start_session("local[1]") as spark,  # several workers would each compile the same kernel
    ):
        Path(scratch, "text.txt").write_text(" ".join(words))
        for number, changes in enumerate(_WAYS):
            settings = load_settings({"text.lang": "en", "run.partitions": 2, **changes})
            build([f"{scratch}/text.txt"], f"{scratch}/{number}", settings, spark=spark)
