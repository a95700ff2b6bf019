"""Exact counts of word sequences, grown a word at a time (S&R, §2.3). One aggregation for each length.

A candidate starts with a word that is not a stop word, holds no punctuation or break, and is frequent
enough. Only a candidate of n words is extended to n + 1, which loses nothing: no sequence is more
frequent than its beginning. Every task holds the candidates, at 48 bytes each. Where they occur is
stored for the next length, so no occurrence is looked up twice.
"""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from semrel_spark.corpus.attributes import load_terms
from semrel_spark.corpus.language import PUNCTUATION, WORD
from semrel_spark.corpus.stream import Shard, Stream
from semrel_spark.engine.cluster import Blocks, Cluster, by_block, joined
from semrel_spark.errors import UserError
from semrel_spark.kernels import tally, trie
from semrel_spark.method.sequences import load_level
from semrel_spark.store import files
from semrel_spark.store.facts import (
    NgramFacts,
)
from semrel_spark.store.tables import arrays

MAX_CANDIDATES = 100_000_000


def _occurrences(
    out: str, length: int, terms: np.ndarray, opens: np.ndarray, shard: Shard
) -> tuple[np.ndarray, ...]:
    """The offsets and nodes of the candidates of this length."""
    if length <= 2:
        starts = trie.select(terms, opens, 0, shard.end - shard.start)
        nodes = terms[starts]
    else:
        starts, nodes = arrays(files.read_arrow(f"{out}/found/{length - 1}-{shard.start}"), "start", "node")
    if length > 1:
        starts, nodes = trie.follow(terms, starts, nodes, length - 1, load_level(out, length).table)
        files.write_arrow(f"{out}/found/{length}-{shard.start}", pa.table({"start": starts, "node": nodes}))
    return starts, nodes


def _count(stream: Stream, out: str, length: int, min_count: int, blocks: int, shard: Shard) -> Blocks:
    kinds, counts = load_terms(stream.lexicon)
    frequent = counts >= min_count
    terms = stream.load(shard.start, shard.end + length)
    starts, nodes = _occurrences(out, length - 1, terms, frequent & (kinds == WORD), shard)
    keys = trie.extension_keys(terms, starts, nodes, length - 1, frequent & (kinds != PUNCTUATION))
    keys.sort()
    keys, sums = tally.sum_runs(keys, np.empty(0, np.int64))
    return by_block((keys >> 32) % blocks, blocks, keys, sums.astype(np.int32))


def _keep_frequent(out: str, length: int, min_count: int, block: int, payloads: list[Any]) -> int:
    keys, counts = joined(payloads)
    order = np.argsort(keys, kind="stable")  # merges the sorted runs
    keys, counts = tally.sum_runs(keys[order], counts[order].astype(np.int64))
    kept = counts >= min_count
    files.write_arrow(
        f"{out}/{length}/part-{block:05}", pa.table({"key": keys[kept], "count": counts[kept]}), compress=True
    )
    return int(kept.sum())


def run(cluster: Cluster, out: str, stream: Stream, min_count: int, max_words: int) -> NgramFacts:
    sizes: list[int] = []
    for length in range(2, max_words + 1):
        blocks = cluster.blocks(stream.size / length)
        count = partial(_count, stream, out, length, min_count, blocks)
        sizes.append(
            sum(
                cluster.aggregate(
                    count, cluster.shards(stream), blocks, partial(_keep_frequent, out, length, min_count)
                )
            )
        )
        if sum(sizes) > MAX_CANDIDATES:
            raise UserError(
                f"{sum(sizes):,} word sequences occur {min_count} times or more; the limit is "
                f"{MAX_CANDIDATES:,}. Raise collocations.min_count."
            )
        if not sizes[-1]:
            break
    files.delete(f"{out}/found")
    return NgramFacts(sum(sizes), longest=len(sizes) + 1)
