"""Building a dendrogram: the union-find of S&R's Fig. 2, and average link over a graph."""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from semrel_spark.kernels.jit import kernel, unsigned


@kernel
def _find(parents: np.ndarray, word: int) -> int:
    """The root of a word's cluster, with path compression."""
    root = word
    while parents[root] != root:
        root = parents[root]
    while parents[word] != root:
        parents[word], word = root, parents[word]
    return root


@kernel
def join(words: int, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Take edges in order, and join the clusters at their ends if they differ.

    Returns a row for each join: the edge, the nodes of its first and second word, and the new size.
    Words are the nodes below `words`, and join `i` makes node `words + i`.
    """
    parents, nodes, sizes = np.arange(words), np.arange(words), np.ones(words, np.int64)
    joins = np.empty((words, 4), np.int64)
    made = 0
    for edge in range(len(firsts)):
        a, b = _find(parents, np.int64(firsts[edge])), _find(parents, np.int64(seconds[edge]))
        if a != b:
            joins[made] = edge, nodes[a], nodes[b], sizes[a] + sizes[b]
            if sizes[a] < sizes[b]:
                a, b = b, a
            parents[b], nodes[a], sizes[a] = a, words + made, sizes[a] + sizes[b]
            made += 1
    return joins[:made]


@kernel
def _gather(links: np.ndarray, cluster: int, parents: np.ndarray, row_of: np.ndarray) -> np.ndarray:
    """Links renamed to the clusters that they now reach, and summed. Works in place."""
    size = 0
    for i in range(len(links)):
        other, total = _find(parents, links[i, 0]), links[i, 1]
        if other == cluster:
            continue
        if row_of[other] < 0:
            row_of[other] = size
            links[size, 0], links[size, 1] = other, 0
            size += 1
        links[row_of[other], 1] += total
    for i in range(size):
        row_of[links[i, 0]] = -1
    return links[:size]


@kernel
def adjacency(
    words: int, firsts: np.ndarray, seconds: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each word's edges as compressed rows of (other word, value)."""
    ends = np.zeros(words + 2, np.int64)
    ends[2:] = np.cumsum(np.bincount(firsts, minlength=words) + np.bincount(seconds, minlength=words))
    links = np.empty((2 * len(values), 2), values.dtype)
    for edge in range(len(values)):
        for word, other in ((firsts[edge], seconds[edge]), (seconds[edge], firsts[edge])):
            links[ends[word + 1], 0], links[ends[word + 1], 1] = other, values[edge]
            ends[word + 1] += 1
    return ends[:-1], links


@kernel
def average_link(starts: np.ndarray, links: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Joins, nearest first: the lowest id of each side, and the mean similarity of their words.

    Takes an `adjacency` of similarities, and overwrites it; what is not linked has similarity 0. The joins
    are found by nearest-neighbour chain. One follows those that made its sides and is never more similar
    than they, so a stable sort orders them.
    """
    count = len(starts) - 1
    own = [links[starts[i] : starts[i + 1]] for i in range(count)]
    parents, sizes, row_of = np.arange(count), np.ones(count, np.int64), np.full(count, -1)
    formed_at = np.full(count, np.inf)
    joins, means = np.empty((count, 2), np.int64), np.empty(count)
    chain = np.empty(count + 1, np.int64)
    made = depth = seed = 0
    while seed < count:
        if depth == 0:
            chain[0], depth = _find(parents, seed), 1
        top, previous = chain[depth - 1], chain[depth - 2] if depth > 1 else -1
        own[top] = near = _gather(own[top], top, parents, row_of)
        best, mean = -1, -1.0
        for i in range(len(near)):
            other = near[i, 0]
            value = near[i, 1] / (sizes[top] * sizes[other])
            # A tie goes to the previous cluster, so that the chain ends; then to the lower id.
            if value > mean or (value == mean and best != previous and (other == previous or other < best)):
                best, mean = other, value
        if best < 0:  # a finished tree of the forest
            depth, seed = 0, seed + 1
        elif best != previous:
            chain[depth] = best
            depth += 1
        else:
            kept, gone = min(top, best), max(top, best)
            parents[gone], sizes[kept] = kept, sizes[top] + sizes[best]
            own[kept], own[gone] = np.concatenate((own[top], own[best])), links[:0]
            formed_at[kept] = min(mean, formed_at[top], formed_at[best])  # against rounding
            joins[made, 0], joins[made, 1], means[made] = kept, gone, formed_at[kept]
            made += 1
            depth -= 2
    order = np.argsort(-means[:made], kind="mergesort")
    return joins[order], means[order]


@kernel
def components(words: int, joins: np.ndarray) -> np.ndarray:
    """For each word, the lowest id in its cluster after these joins of `average_link`."""
    lowest = np.arange(words, dtype=np.int32)
    for kept, gone in joins:
        lowest[gone] = kept
    for word in range(words):
        lowest[word] = lowest[lowest[word]]
    return lowest


@kernel
def vote(starts: np.ndarray, links: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each word, the group that holds most of its links' weight; of two such, the lower."""
    chosen, sums = groups.copy(), np.zeros(len(groups), np.int64)
    for word in range(len(groups)):
        own, most = links[starts[word] : starts[word + 1]], 0
        for i in range(len(own)):
            group = groups[unsigned(own[i, 0])]
            sums[unsigned(group)] = total = sums[unsigned(group)] + own[i, 1]
            if total > most or (total == most and group < chosen[word]):
                chosen[word], most = group, total
        for i in range(len(own)):
            sums[unsigned(groups[unsigned(own[i, 0])])] = 0
    return chosen


@kernel
def favour(starts: np.ndarray, links: np.ndarray, groups: np.ndarray, factor: int, out: np.ndarray) -> None:
    """Copy the links to `out`, making those inside a group `factor` times as heavy."""
    for word in range(len(groups)):
        for i in range(starts[word], starts[word + 1]):
            other, weight = links[unsigned(i), 0], links[unsigned(i), 1]
            inside = groups[unsigned(other)] == groups[word]
            out[unsigned(i), 0], out[unsigned(i), 1] = other, weight * (1 + (factor - 1) * inside)


@kernel
def closest_edges(
    words: int,
    lefts: np.ndarray,
    rights: np.ndarray,
    sizes: np.ndarray,
    firsts: np.ndarray,
    seconds: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """For each join, the first edge that links its two sides, and that edge's word on the left side."""
    # With the leaves laid out in a row, the join that unites two is the latest between their offsets.
    offsets = np.full(words + len(lefts), -1)
    latest = np.full((int(np.log2(words)) + 1, words), len(lefts), np.int32)
    free = 0
    for node in range(len(offsets) - 1, -1, -1):
        join = node - words
        if offsets[node] < 0:
            offsets[node] = free
            free += sizes[join] if join >= 0 else 1
        if join >= 0:
            offsets[lefts[join]] = offsets[node]
            offsets[rights[join]] = offsets[node] + (
                sizes[lefts[join] - words] if lefts[join] >= words else 1
            )
            latest[0, offsets[rights[join]] - 1] = join
    for level in range(1, len(latest)):
        half = 1 << level - 1
        latest[level, :-half] = np.maximum(latest[level - 1, :-half], latest[level - 1, half:])
    closest, left_words = np.full(len(lefts) + 1, -1), np.empty(len(lefts) + 1, np.int64)
    for edge in range(len(firsts)):
        a, b = firsts[edge], seconds[edge]
        low, high = min(offsets[a], offsets[b]), max(offsets[a], offsets[b])
        level = 63 - leading_zeros(high - low)
        join = max(latest[level, low], latest[level, high - (1 << level)])
        if closest[join] < 0:
            closest[join], left_words[join] = edge, a if offsets[a] == low else b
    return closest[:-1], left_words[:-1]
