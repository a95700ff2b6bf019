"""What changed between two results: two runs, two corpora or two periods."""

from typing import NamedTuple

import numpy as np

from semrel_spark.query.collocations import Filter, ranked
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored
from semrel_spark.query.turnover import Difference, differences
from semrel_spark.store.tables import arrays

_NEAREST = 10
_LEADING_PHRASES = 1000


class Moved(NamedTuple):
    word: str
    overlap: float  # of its two neighbourhoods, from 0 to 1
    expected: float  # for a word as frequent, and with neighbours as close
    old_count: int
    new_count: int
    old_neighbours: list[str]
    new_neighbours: list[str]


class Diff(NamedTuple):
    change: float
    totals: dict[str, int]
    words_gained: Rows[Difference]
    words_lost: Rows[Difference]
    phrases_gained: Rows[Difference]
    phrases_lost: Rows[Difference]
    moved: Rows[Moved]
    crossed_a_threshold: Rows[Difference]  # in one result only, though about as frequent in both corpora


class Edges(NamedTuple):
    words: np.ndarray
    neighbours: np.ndarray
    ranks: np.ndarray


def _edges_among(store: Stored, ids: np.ndarray) -> Edges:
    """Words are numbered by their index in `ids`, and neighbours ranked from 0 among those."""
    numbers = np.full(len(store.words), -1)
    numbers[ids] = np.arange(len(ids))
    starts, neighbours, _ = store.graph_by_contexts
    owners, others = np.repeat(numbers, np.diff(starts)), numbers[neighbours]
    owners, others = (column[(owners >= 0) & (others >= 0)] for column in (owners, others))
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    return Edges(
        owners, others, np.arange(len(owners)) - np.repeat(firsts, np.diff(firsts, append=len(owners)))
    )


def _anchored(edges: Edges, other: Edges, words: int) -> np.ndarray:
    """By word: how far its nearest neighbours are still in its neighbourhood on the other side.

    One is, if the two words have five neighbours in common there. A word that has gained a meaning keeps
    many neighbours, but some of its new ones are strangers to it.
    """
    from scipy import sparse

    graph = sparse.csr_array((np.ones(len(other.ranks), np.int8), other[:2]), (words, words))
    graph += sparse.eye_array(words, dtype=np.int8)
    owners, near = (column[edges.ranks < _NEAREST] for column in edges[:2])
    batches = np.array_split(np.arange(len(owners)), len(owners) // 100_000 + 1)
    common = np.concatenate([(graph[owners[rows]] * graph[near[rows]]).sum(axis=1) for rows in batches])
    asked, needed = np.bincount(owners, minlength=words), np.minimum(np.diff(graph.indptr)[owners], 5)
    return 1 - np.bincount(owners, 1 - np.minimum(common / needed, 1), words) / np.maximum(asked, 1)


def _align(old: Stored, new: Stored) -> tuple[np.ndarray, np.ndarray, Edges, Edges]:
    """The words that both have: their ids in each, and the edges among them in each."""
    in_new = np.array([new.ids.get(word, -1) for word in old.words])
    old_ids = np.flatnonzero(in_new >= 0)
    return old_ids, in_new[old_ids], _edges_among(old, old_ids), _edges_among(new, in_new[old_ids])


def _overlaps(old: Edges, new: Edges, words: int) -> np.ndarray:
    """By word: the cosine of its two lists of neighbours, weighted by rank."""
    before, after = (1 / np.sqrt(edges.ranks + _NEAREST) for edges in (old, new))
    keys = (edges.words << 32 | edges.neighbours for edges in (old, new))
    both, in_old, in_new = np.intersect1d(next(keys), next(keys), assume_unique=True, return_indices=True)
    products = np.bincount(both >> 32, before[in_old] * after[in_new], words)
    old_squares, new_squares = (
        np.bincount(old.words, before**2, words),
        np.bincount(new.words, after**2, words),
    )
    lengths = np.sqrt(old_squares * new_squares)
    return np.where(lengths > 0, products / np.maximum(lengths, 1e-9), old_squares == new_squares).round(9)


def _steadiness(store: Stored) -> np.ndarray:
    """By word, the logarithms of what keeps its neighbours from moving by chance: evidence, and closeness."""
    # Uses in one text are much alike, so documents count as well as occurrences.
    (documents,) = arrays(store.stored("vocabulary").read(["documents"]), "documents")
    starts, _, distances = store.graph_by_contexts
    ends, sums = np.minimum(starts[1:], starts[:-1] + _NEAREST), np.append(0, np.cumsum(distances))
    mean = (sums[ends] - sums[starts[:-1]]) / np.maximum(ends - starts[:-1], 1)
    closeness = np.log(1.001 - mean) if store.by_cosine else -np.log1p(mean)
    return np.array(
        [np.log(documents * store.counts.astype(float)) / 2, np.where(ends > starts[:-1], closeness, -7)]
    )


def _moved(old: Stored, new: Stored, n: int) -> Rows[Moved]:
    """The overlap to expect by chance is a regression, over all words, on their steadiness."""
    old_ids, new_ids, before, after = _align(old, new)
    if not (words := len(old_ids)):
        return Rows(Moved)
    # A word may have had strangers among its neighbours all along.
    losses = (_anchored(a, a, words) - _anchored(a, b, words) for a, b in ((before, after), (after, before)))
    anchored = 1 - np.maximum(next(losses), next(losses)).clip(0)
    overlaps = (_overlaps(before, after, words) + anchored) / 2
    evidence, closeness = np.minimum(_steadiness(old)[:, old_ids], _steadiness(new)[:, new_ids])
    predictors = np.column_stack(
        [np.ones(len(overlaps)), evidence, evidence**2, closeness, evidence * closeness]
    )
    expected = np.clip(predictors @ np.linalg.lstsq(predictors, overlaps)[0], 0, 1).round(6)

    def nearest(store: Stored, word: int) -> list[str]:
        return [store.words[i] for i in store.neighbours_of(word)[0][:5]]

    rows = Rows(Moved)
    for i in np.argsort(overlaps - expected, kind="stable")[
        : min(n, int((overlaps < np.minimum(expected, 0.99)).sum()))
    ]:
        a, b = old_ids[i], new_ids[i]
        figures = float(overlaps[i]), float(expected[i]), int(old.counts[a]), int(new.counts[b])
        rows.append(Moved(old.words[a], *figures, nearest(old, a), nearest(new, b)))
    return rows


def change(old: Stored, new: Stored) -> float:
    """From 0 to 1: how much of the old neighbours is gone, with words weighted by the root of their count.

    Without a thesaurus on both sides, it is the share of the leading phrases that have dropped out.
    """
    if not (old.has_thesaurus and new.has_thesaurus):
        before, after = (
            {c.words for c in ranked(s, None, "termhood", Filter(), _LEADING_PHRASES)} for s in (old, new)
        )
        return len(before - after) / max(len(before), 1)
    old_ids, _, old_edges, new_edges = _align(old, new)
    overlaps = _overlaps(old_edges, new_edges, len(old_ids))
    weights = np.sqrt(old.counts)
    return abs(round(float(1 - weights[old_ids] @ overlaps / weights.sum()), 6))


def compare(old: Stored, new: Stored, n: int = 20) -> Diff:
    both = old.has_thesaurus and new.has_thesaurus
    found = differences(old, new, n)
    return Diff(
        change(old, new),
        {name: total for name, (total, _) in found.items()},
        moved=_moved(old, new, n) if both else Rows(Moved),
        **{name: rows for name, (_, rows) in found.items()},
    )
