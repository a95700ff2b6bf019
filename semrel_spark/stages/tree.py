"""The dendrogram (S&R, §4): sorted edges go into a union-find on the driver.

Single link takes the edges of the neighbour graph as they are. Average link first works out its merges
over the same graph, where a pair that is not an edge counts as unrelated. The driver reads the edges
from the store, about 60 bytes each at the peak, so `spark.driver.maxResultSize` is no limit.
"""

from typing import Any, NamedTuple

import numpy as np

from semrel_spark.kernels import linkage
from semrel_spark.stages.cluster import Cluster
from semrel_spark.store.tables import Output, arrays, write_part
from semrel_spark.vectors import ONE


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


def _average_merges(words: int, edges: Edges, farthest: float, unit: int) -> Edges:
    similarities = np.rint((farthest - edges.distances) * unit).astype(np.int64)
    starts, links = linkage.adjacency(words, edges.firsts, edges.seconds, similarities)
    merges, means = linkage.average_link(starts, links)
    order = np.argsort(-means, kind="stable")
    return Edges(merges[order, 0], merges[order, 1], farthest - means[order] / unit)


def dendrogram(words: int, edges: Edges, method: str, distance: str) -> dict[str, np.ndarray]:
    """The columns of the table `tree`."""
    merges = edges
    if method == "average":
        farthest, unit = (1, ONE**2) if distance == "cosine" else (edges.distances.max(initial=0) + 1, 1)
        merges = _average_merges(words, edges, farthest, unit)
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


def run(_: Cluster, out: str, words: int, neighbours: Output, method: str, distance: str) -> dict[str, Any]:
    edges = sorted_edges(
        *arrays(neighbours.table("neighbours").read(), "word_id", "neighbour_id", "distance")
    )
    merges = write_part(out, "tree", 0, dendrogram(words, edges, method, distance))
    return {"rows": merges, "edges": len(edges.distances), "trees": words - merges}
