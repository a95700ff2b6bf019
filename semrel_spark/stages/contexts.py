"""Each word's best contexts (S&R, §3), ranked by a window function.

A row for each pair would keep the JVM busy for longer than the rest of the job. So tasks stream through
the pairs, store the likely contexts, and emit a row for each *band* of scores in a list. The window function
ranks the bands of each list, from whichever batches they came, and cuts the list; a kernel then orders the
contexts within each band.
"""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from semrel_spark.engine.cluster import Cluster, as_task, numbered_tasks, task_numbers
from semrel_spark.errors import UserError, check_offsets
from semrel_spark.kernels import bands
from semrel_spark.method import slots
from semrel_spark.method.association import Scorer
from semrel_spark.method.vocabulary import load_vocabulary
from semrel_spark.settings import ContextSettings
from semrel_spark.store import files
from semrel_spark.store.facts import (
    ContextFacts,
    PairFacts,
    VocabularyFacts,
)
from semrel_spark.store.tables import Output, arrays, open_part, part_uris, ranges, write_part

_BANDS = "block int, list int, band int, size int, start long"
BATCH = 1 << 17  # pairs; the arrays of one batch fit in the processor's cache


def _packing(scorer: Scorer) -> np.dtype:
    """The narrowest record that holds a context."""
    count = np.min_scalar_type(int(load_vocabulary(scorer.vocabulary).counts[0]) * 2 * scorer.window)
    key = np.float32 if scorer.settings.score == "smoothed" else np.float64
    return np.dtype([("slot", np.int8), ("context", np.int32), ("count", count), ("key", key)])


def _candidates(
    out: str, scorer: Scorer, uris: list[str], size: int, blocks: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """A band's `start` is that of its contexts among those stored for its block."""
    margins, packing = scorer.margins(), _packing(scorer)
    for block in task_numbers(blocks):
        with files.writing(f"{out}/candidates/{block}") as stored:
            start = 0
            for batch in open_part(uris[block]).iter_batches(size, use_threads=False):
                words, names, contexts, counts, _ = pairs = [column.to_numpy() for column in batch.columns]
                keys = scorer.keys(margins, *pairs)
                order, rows = bands.best_bands(
                    words * slots.FAMILIES + slots.family(names), keys, scorer.limits
                )
                packed = np.empty(len(order), packing)
                for name, column in zip(packing.names or (), (names, contexts, counts, keys), strict=True):
                    packed[name] = column.take(order)
                stored.write(packed.view(np.uint8))
                columns = (c.astype(np.int32) for c in (np.full(len(rows), block), *rows.T))
                yield pa.record_batch([*columns, start + np.cumsum(rows[:, 2]) - rows[:, 2]], list("01234"))
                start += len(order)


def _write_lists(out: str, scorer: Scorer, rows: pa.Table) -> pa.Table:
    # The stored contexts follow the order of the pairs, so a tie goes to the lower id.
    rows = rows.sort_by([("list", "ascending"), ("band", "descending"), ("start", "ascending")])
    lists, before, sizes, origins = arrays(rows, "list", "before", "size", "start")
    check_offsets(sizes.sum(), "contexts")
    block = rows["block"][0].as_py()
    with files.open_file(f"{out}/candidates/{block}") as file:
        stored = np.frombuffer(file.read_buffer(), _packing(scorer))
    packed = stored.take(ranges(origins, sizes))
    firsts = np.flatnonzero(np.diff(lists, prepend=-1) | np.diff(before, prepend=-1))
    bounds = np.append(0, np.cumsum(sizes))[np.append(firsts, len(sizes))]
    lists, keys = lists[firsts], packed["key"].astype(np.float64)
    items, owners, ranks = bands.rank_bands(
        keys, bounds, before[firsts], scorer.limits[lists % slots.FAMILIES]
    )

    starts = np.flatnonzero(ranks == 1)
    words, lists = (lists // slots.FAMILIES)[owners], lists[owners[starts]]
    ranked = {"word_id": words, "slot": packed["slot"][items], "rank": ranks}
    ranked |= {"context_id": packed["context"][items], "count": packed["count"][items]}
    scores = scorer.scores(words, ranked["context_id"], ranked["count"], keys[items])
    ranked["score"] = scores.astype(np.float32)
    ranked["weight"], own = scorer.weights(lists, starts, scores)

    # A word as its own context has rank 0.
    at = starts[own > 0]
    itself = {
        "word_id": words[at],
        "slot": ranked["slot"][at],
        "context_id": words[at],
        "weight": own[own > 0],
    }
    columns = {name: np.insert(column, at, itself.get(name, 0)) for name, column in ranked.items()}
    write_part(out, "contexts", block, columns)
    return pa.table({"rows": [len(words)], "words": [len(np.unique(words[starts]))]})


def run(
    cluster: Cluster,
    out: str,
    vocabulary: Output[VocabularyFacts],
    pairs: Output[PairFacts],
    settings: ContextSettings,
    window: int,
) -> ContextFacts:
    from pyspark.sql import Window
    from pyspark.sql import functions as F

    scorer = Scorer(vocabulary, pairs, settings, window)
    uris = part_uris(f"{pairs.folder}/pairs")
    blocks = numbered_tasks(cluster.session(), len(uris))
    candidates = blocks.mapInArrow(as_task(partial(_candidates, out, scorer, uris, BATCH)), _BANDS)

    better = (
        Window.partitionBy("block", "list")
        .orderBy(F.desc("band"))
        .rangeBetween(Window.unboundedPreceding, -1)
    )
    limit = F.array(*map(F.lit, scorer.limits.tolist()))[F.col("list") % slots.FAMILIES]
    best = (
        candidates.repartitionById(len(uris), "block")
        .withColumn("before", F.coalesce(F.sum("size").over(better), F.lit(0)))
        .where(F.col("before") < limit)
    )
    written = best.groupBy("block").applyInArrow(
        as_task(partial(_write_lists, out, scorer)), "rows long, words long"
    )
    totals = written.collect()
    files.delete(f"{out}/candidates")
    if not totals:
        raise UserError(
            "No word has a context: no two words occur together often enough. "
            "Lower window.min_count, add text, or ask for --collocations-only."
        )
    return ContextFacts(sum(row.rows for row in totals), words=sum(row.words for row in totals))
