"""The dendrogram (S&R, §4): sorted edges go into a union-find.

Single link takes the edges of the neighbour graph as they are. Average link first works out its joins
over the same graph, where a pair that is not an edge counts as unrelated.

Joining is greedy: a word follows its nearest neighbour, even if all its others lie elsewhere. So a draft
of the tree is cut into *fields*, each word moves to the field of most of its neighbours, and the tree is
grown again with less weight on the edges between fields.
"""

from typing import NamedTuple

import numpy as np

from semrel_spark.kernels import linkage
from semrel_spark.method.vectors import ONE
from semrel_spark.settings import TreeSettings

_DRAFTS, _VOTES = 2, 3
_INSIDE = 4  # an edge inside a field weighs this many times as much as one between two


class Edges(NamedTuple):
    """Sorted by (distance, first, second), with first < second."""

    firsts: np.ndarray
    seconds: np.ndarray
    distances: np.ndarray


def sorted_edges(words: np.ndarray, others: np.ndarray, distances: np.ndarray) -> Edges:
    pairs = np.minimum(words, others).astype(np.int64) << 32 | np.maximum(words, others)
    order = np.argsort(pairs)
    order = order[np.diff(pairs[order], prepend=-1) > 0]
    # Distances are whole numbers or multiples of 2^-30, so one integer holds a distance and its row.
    steps = distances[order] * (ONE**2 if distances.max(initial=0) <= 1 else 1)
    order = order[np.sort(steps.astype(np.int64) << 32 | np.arange(len(order))) & 0xFFFFFFFF]
    pairs = pairs[order]
    return Edges((pairs >> 32).astype(np.int32), pairs.astype(np.int32), distances[order])


def _average_joins(words: int, edges: Edges, farthest: float, whole: int, field_size: int) -> Edges:
    similarities = np.rint((farthest - edges.distances) * whole).astype(np.int32)
    starts, links = linkage.adjacency(words, edges.firsts, edges.seconds, similarities)
    weighted = np.empty(links.shape, np.int64)  # to be summed

    def grow(fields: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        linkage.favour(starts, links, fields, _INSIDE, weighted)
        return linkage.average_link(starts, weighted)

    joins, means = grow(np.zeros(words, np.int32))
    count = words // field_size if field_size else 0
    for _ in range(_DRAFTS if count > 1 else 0):
        fields = linkage.components(words, joins[: words - count])
        for _ in range(_VOTES):
            fields = linkage.vote(starts, links, fields)
        joins, means = grow(fields)
    return Edges(joins[:, 0].copy(), joins[:, 1].copy(), farthest - means / (whole * _INSIDE))


def dendrogram(words: int, edges: Edges, settings: TreeSettings, distance: str) -> dict[str, np.ndarray]:
    """The columns of the table `tree`."""
    joins = edges
    if settings.linkage == "average":
        farthest, whole = (1, ONE**2) if distance == "cosine" else (edges.distances.max(initial=0) + 1, 1)
        joins = _average_joins(words, edges, farthest, whole, settings.field_size)
    used, lefts, rights, sizes = linkage.join(words, joins.firsts, joins.seconds).T.copy()
    closest, left_words = linkage.closest_edges(words, lefts, rights, sizes, edges.firsts, edges.seconds)
    return {
        "node": words + np.arange(len(used)),
        "left": lefts,
        "right": rights,
        "height": joins.distances[used],
        "size": sizes,
        "left_word": left_words,
        "right_word": edges.firsts[closest] + edges.seconds[closest] - left_words,
        "word_distance": edges.distances[closest],
    }
