"""The pairs whose kind of relation is asked: each entry with its few nearest."""

from typing import NamedTuple

import numpy as np

from semrel_spark.kernels import trie
from semrel_spark.store.facts import Facts
from semrel_spark.store.tables import Output, arrays
from semrel_spark.store.worker_cache import kept

CLOSE, KNOWN = 10, 50  # neighbours that make a pair, and that serve as evidence


class ClosePairs(NamedTuple):
    keys: np.ndarray  # ascending: `lower id << 32 | higher id`
    distances: np.ndarray  # by contexts alone
    table: np.ndarray  # with `sketches`, the index that `kernels.relations.cues` wants
    sketches: np.ndarray
    nearest: np.ndarray  # a row for each word, padded with -1
    similarities: np.ndarray  # 1 - distance; 0 for padding


@kept(lambda neighbours: 16 * neighbours.facts.rows)
def load_close_pairs(neighbours: Output[Facts], words: int) -> ClosePairs:
    nearest, similarities = np.full((words, KNOWN), -1, np.int32), np.zeros((words, KNOWN), np.float32)
    close = []
    for part in neighbours.table("nearest").parts:
        owners, ranks, others, distances = arrays(
            part.read(None), "word_id", "rank", "neighbour_id", "distance"
        )
        cells = (owners.astype(np.int64) * KNOWN + ranks - 1)[known := ranks <= KNOWN]
        nearest.put(cells, others[known])
        similarities.put(cells, 1 - distances[known])
        close.append(distances[ranks <= CLOSE])
    owners, ranks = np.nonzero(nearest[:, :CLOSE] >= 0)
    others = nearest[owners, ranks].astype(np.int64)
    keys, firsts = np.unique(np.minimum(owners, others) << 32 | np.maximum(owners, others), return_index=True)
    sketches = np.zeros((words, 8), np.int64)
    for a, b in ((owners, others), (others, owners)):
        np.bitwise_or.at(sketches.reshape(-1), 8 * a + (b >> 6 & 7), 1 << (b & 63))
    return ClosePairs(
        keys, np.concatenate(close)[firsts], trie.index_keys(keys), sketches, nearest, similarities
    )
