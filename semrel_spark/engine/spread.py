"""Counts and document frequencies that stay exact when a document is split between shards.

A shard counts the documents that lie wholly inside it. Its first and last may go on in other shards, so
for those it sends (item, document) rows instead, and `total` counts each distinct row once.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from semrel_spark.corpus.stream import DOCUMENT, Shard, Stream
from semrel_spark.engine.cluster import Blocks, by_block, joined
from semrel_spark.kernels import tally

COLUMNS = 3  # of a payload


class Spread:
    """Counts the items of one shard. `text` holds the shard from `low` on."""

    def __init__(self, stream: Stream, shard: Shard, text: np.ndarray, low: int) -> None:
        self._boundaries = np.flatnonzero(text[low : low + shard.end - shard.start] == DOCUMENT) + low
        # The first and last documents may go on in other shards: their numbers here and in the stream.
        self._shared = {0: stream.document_at(shard.start)}
        if len(self._boundaries):
            self._shared[len(self._boundaries)] = shard.start + int(self._boundaries[-1]) - low

    def count(
        self, blocks: int, starts: np.ndarray, items: np.ndarray, size: int, *marks: np.ndarray
    ) -> Blocks:
        """Payloads for `total`. Each of `marks` picks occurrences to be counted apart as well."""
        tallies = tally.spread(starts, items, size, self._boundaries)
        seen = np.flatnonzero(tallies[:, 0])
        tallies = tallies[seen]
        in_shared = [(tallies[:, 2] == local) | (tallies[:, 3] == local) for local in self._shared]
        marked = (np.bincount(items[mark], minlength=size)[seen] for mark in marks)
        sums = np.column_stack([tallies[:, 0], tallies[:, 1] - sum(in_shared), *marked]).astype(np.int32)
        which, rows = np.nonzero(in_shared)
        shared = np.column_stack([seen[rows], np.array(list(self._shared.values()))[which]])
        for (block, own), (_, edge) in zip(
            by_block(seen % blocks, blocks, seen, sums),
            by_block(shared[:, 0] % blocks, blocks, shared),
            strict=True,
        ):
            yield block, (*own, *edge)


def total(payloads: Sequence[Any]) -> tuple[np.ndarray, np.ndarray]:
    """A block's items, ascending, and a row for each: count, documents, then the marked counts."""
    items, sums, shared = joined(payloads)
    distinct, rows = np.unique(items, return_inverse=True)
    totals = np.column_stack([np.bincount(rows, column, len(distinct)) for column in sums.T]).astype(np.int64)
    np.add.at(totals[:, 1], np.searchsorted(distinct, np.unique(shared, axis=0)[:, 0]), 1)
    return distinct, totals
