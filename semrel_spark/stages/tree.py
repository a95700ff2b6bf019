"""The dendrogram (S&R, §4): sorted edges go into a union-find on the driver.

Single link takes the edges of the neighbour graph as they are. Average link first works out its merges
over the same graph, where a pair that is not an edge counts as unrelated.

Merging is greedy: a word follows its nearest neighbour, even if all its others lie elsewhere. So a draft
of the tree is cut into *fields*, each word moves to the field of most of its neighbours, and the tree is
grown again with less weight on the edges between fields.

The driver reads the edges from the store, about 100 bytes each at the peak, so
`spark.driver.maxResultSize` is no limit.
"""

from typing import Any, NamedTuple

import numpy as np

from semrel_spark.kernels import linkage
from semrel_spark.settings import TreeSettings
from semrel_spark.store.tables import Output, arrays, write_part
from semrel_spark.tasks.cluster import Cluster
from semrel_spark.vectors import ONE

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
    # Distances are whole numbers or multiples of 2^-30, so one integer holds a distance and its place.
    steps = distances[order] * (ONE**2 if distances.max(initial=0) <= 1 else 1)
    order = order[np.sort(steps.astype(np.int64) << 32 | np.arange(len(order))) & 0xFFFFFFFF]
    return Edges(pairs[order] >> 32, pairs[order] & 0xFFFFFFFF, distances[order])


def _average_merges(words: int, edges: Edges, farthest: float, unit: int, field_size: int) -> Edges:
    similarities = np.rint((farthest - edges.distances) * unit).astype(np.int64)
    starts, links = linkage.adjacency(words, edges.firsts, edges.seconds, similarities)
    weighted = np.empty_like(links)

    def grow(fields: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        linkage.favour(starts, links, fields, _INSIDE, weighted)
        return linkage.average_link(starts, weighted)

    merges, means = grow(np.zeros(words, np.int32))
    count = words // field_size if field_size else 0
    for _ in range(_DRAFTS if count > 1 else 0):
        fields = linkage.components(words, merges[: words - count])
        for _ in range(_VOTES):
            fields = linkage.vote(starts, links, fields)
        merges, means = grow(fields)
    return Edges(merges[:, 0].copy(), merges[:, 1].copy(), farthest - means / (unit * _INSIDE))


def dendrogram(words: int, edges: Edges, settings: TreeSettings, distance: str) -> dict[str, np.ndarray]:
    """The columns of the table `tree`."""
    merges = edges
    if settings.linkage == "average":
        farthest, unit = (1, ONE**2) if distance == "cosine" else (edges.distances.max(initial=0) + 1, 1)
        merges = _average_merges(words, edges, farthest, unit, settings.field_size)
    used, lefts, rights, sizes = linkage.join(words, merges.firsts, merges.seconds).T.copy()
    closest, left_words = linkage.closest_edges(words, lefts, rights, sizes, edges.firsts, edges.seconds)
    return {
        "node": words + np.arange(len(used)),
        "left": lefts,
        "right": rights,
        "height": merges.distances[used],
        "size": sizes,
        "left_word": left_words,
        "right_word": edges.firsts[closest] + edges.seconds[closest] - left_words,
        "word_distance": edges.distances[closest],
    }


def run(
    _: Cluster, out: str, words: int, neighbours: Output, settings: TreeSettings, distance: str
) -> dict[str, Any]:
    edges = sorted_edges(
        *arrays(neighbours.table("neighbours").read(), "word_id", "neighbour_id", "distance")
    )
    merges = write_part(out, "tree", 0, dendrogram(words, edges, settings, distance))
    return {"rows": merges, "edges": len(edges.distances), "trees": words - merges}
