"""Co-occurrence counts (S&R, §3): one aggregation, with a block for each range of words.

Each shard counts the contexts of the words that it owns, reading a little beyond its ends.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from semrel_spark.corpus.stream import Shard, Stream
from semrel_spark.engine.cluster import Blocks, Cluster, balanced_ranges, joined
from semrel_spark.kernels import windows
from semrel_spark.method import slots
from semrel_spark.method.cooccurrence import Job, joiners, texts
from semrel_spark.method.vocabulary import load_vocabulary
from semrel_spark.settings import WindowSettings
from semrel_spark.store.facts import (
    Facts,
    PairFacts,
    VocabularyFacts,
    summed,
)
from semrel_spark.store.schemas import SCHEMAS
from semrel_spark.store.tables import Output, write_batches, write_part

_BATCH = 1 << 20  # pairs
_LIST_COST = 500  # ranking a word's contexts takes about as much memory as counting this many tokens


def _count(job: Job, shard: Shard) -> Blocks:
    for text, low, high, weights, slot_numbers, _ in texts(job, shard):
        starts, offsets = windows.list_offsets(text, low, high, job.words)
        bounds, bases = np.array(job.bounds), slot_numbers * job.width
        data, cuts = windows.count_rows(text, starts, offsets, bounds, weights, bases, job.width)
        yield from enumerate(zip(np.split(data, cuts[1:-1])))


def _total(out: str, job: Job, block: int, payloads: list[Any]) -> PairFacts:
    """Sum and write a block's pairs. A pair of words is counted from either word, so twice in all."""
    first, last = job.bounds[block : block + 2]
    names = np.array(job.slots, np.int8)
    # A threshold of 1.25 is 2 for the commonest quarter of the words, which have contexts to spare.
    least, share = divmod(float(job.settings.min_count), 1)
    stricter = round(share * job.words)
    (data,), cursors = joined(payloads), np.cumsum([0, *(len(run) for (run,) in payloads[:-1])])
    by_word: list[list[np.ndarray]] = []

    def batches() -> Iterator[dict[str, np.ndarray]]:
        word = first
        while word < last:
            # A word in an exact place says much even once, so only the window has a minimum.
            min_counts = np.where(names == slots.WINDOW, int(least) + (word < stricter), 1)
            end = min(last, stricter) if word < stricter else last
            ids, values, *margins = windows.sum_rows(data, cursors, end - word, job.width, min_counts, _BATCH)
            yield dict(
                zip(SCHEMAS["pairs"].names, (ids[0] + word, names[ids[1]], ids[2], *values), strict=True)
            )
            by_word.append(margins)
            word += len(margins[0])

    rows = write_batches(out, "pairs", block, batches())
    weights, distinct = joined(by_word)
    owners = {"word_id": np.repeat(np.arange(first, last), len(names)), "slot": np.tile(names, last - first)}
    write_part(out, "margins", block, owners | {"weight": weights.ravel()})
    return PairFacts(rows, int(distinct[:, 0].sum()), kept=rows - int(distinct[:, 1:].sum()))


def run(
    cluster: Cluster,
    out: str,
    stream: Stream,
    merges: Output[Facts],
    vocabulary: Output[VocabularyFacts],
    settings: WindowSettings,
) -> PairFacts:
    # A word's distinct partners grow with about this power of its frequency; its lists have a fixed size.
    costs = load_vocabulary(vocabulary).counts[: vocabulary.facts.rows] ** 0.7
    work = stream.size * math.sqrt(settings.size / 10) + len(costs) * _LIST_COST
    bounds = balanced_ranges(costs + costs.mean() / 2, cluster.blocks(work))
    job = Job(stream, merges, vocabulary, settings, joiners(stream.lexicon, vocabulary), bounds)
    steps = partial(_count, job), cluster.shards(stream), len(bounds) - 1, partial(_total, out, job)
    found = summed(cluster.aggregate(*steps))
    return PairFacts(found.rows, found.distinct // 2, found.kept // 2)
