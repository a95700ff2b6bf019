"""Related words, a dendrogram of the vocabulary, and collocations from large corpora, on Apache Spark."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from semrel_spark.errors import SemrelError, TemporaryError, UnknownWord, UserError
lazy from semrel_spark.dataframes import ngram_counts, pair_counts, table_frame
lazy from semrel_spark.graph import graph_frame

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

    from semrel_spark.query.result import Result

__all__ = [
    "SemrelError",
    "TemporaryError",
    "UnknownWord",
    "UserError",
    "build",
    "graph_frame",
    "load",
    "ngram_counts",
    "pair_counts",
    "table_frame",
]

# The tests show that all that this package asks of PySpark works with pandas 3.
warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas", FutureWarning)

type Location = str | os.PathLike[str]


def load(path: Location, run: str | None = None) -> Result:
    """Open a result folder, or an earlier run that it still keeps. Needs neither Java nor pyspark."""
    from semrel_spark.query.result import Result

    return Result(path, run)


def build(
    corpus: Location | Sequence[Location] | DataFrame,
    out: Location,
    *,
    lang: str,
    preset: str = "tuned",
    settings: Mapping[str, Any] | None = None,
    spark: SparkSession | None = None,
    progress: Callable[[str], None] = lambda line: None,
) -> Result:
    """Build a result from files, folders, globs or a Spark DataFrame, and open it.

    `settings` has dotted keys, such as `{"window.size": 5}`. The work runs on `spark`, the DataFrame's
    session or the active one; failing those, on a local session that is started and stopped here.
    """
    from semrel_spark.building.run import build as run
    from semrel_spark.settings import load_settings

    chosen = load_settings({"preset": preset, "text.lang": lang, **(settings or {})})
    if isinstance(corpus, str | os.PathLike):
        corpus = [corpus]
    if isinstance(corpus, Sequence):
        return load(run([os.fspath(path) for path in corpus], out, chosen, spark=spark, progress=progress))
    if not hasattr(corpus, "sparkSession"):
        raise UserError(
            f"Expected files or a Spark DataFrame, not {type(corpus).__module__}.{type(corpus).__name__}. "
            "Save a table of pandas with `to_parquet`, and pass that file."
        )
    return load(run(corpus, out, chosen, spark=spark or corpus.sparkSession, progress=progress))
