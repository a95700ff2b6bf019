"""Two words side by side: their distance, the contexts that account for it, and what sets each apart."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from semrel_spark.method import slots, vectors
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored


class Context(NamedTuple):
    word: str
    count: int  # type: ignore[assignment]
    score: float
    slot: int
    pattern: str


class Shared(NamedTuple):
    """`part` is a share of the cosine, or the rank difference that is added to the distance."""

    context: str
    count_a: int
    count_b: int
    part: float


class ContextList(NamedTuple):
    """One word's rows of the table `contexts`, with the weights of its scaled vector."""

    slot: np.ndarray
    rank: np.ndarray
    context_id: np.ndarray
    count: np.ndarray  # type: ignore[assignment]
    score: np.ndarray
    column: np.ndarray
    weight: np.ndarray


class Lists:
    """The lists of some words, by word. `vectors` has all their weights together."""

    def __init__(self, store: Stored, words: Sequence[int] | np.ndarray) -> None:
        rows = store.stored("contexts").rows_of(words)
        self.vectors = vectors.from_contexts(rows, len(store.words), len(store.context_words))
        if store.by_cosine:
            self.vectors = self.vectors.scaled(store.scales)
        self._columns = (*(rows[name].to_numpy() for name in ContextList._fields[:5]), self.vectors.columns)

    def __getitem__(self, word: int) -> ContextList:
        return self.span(word, word + 1)

    def span(self, first: int, end: int) -> ContextList:
        """The lists of a range of words, end to end."""
        own = slice(self.vectors.starts[first], self.vectors.starts[end])
        slot, rank, context, count, score, column = (column[own] for column in self._columns)
        return ContextList(
            slot, rank, context, count, score, column, self.vectors.weights[own].astype(np.int64)
        )


def load_lists(store: Stored, words: Sequence[int] | np.ndarray) -> list[ContextList]:
    return [*map(Lists(store, words).__getitem__, words)]


def describe(store: Stored, own: ContextList, rows: np.ndarray) -> Rows[Context]:
    names = store.context_words
    columns = (column[rows].tolist() for column in (own.context_id, own.count, own.score, own.slot))
    return Rows(
        Context,
        (
            Context(names[i], n, score, slot, slots.describe(slot, names[i]))
            for i, n, score, slot in zip(*columns, strict=True)
        ),
    )


def _account(store: Stored, a: ContextList, b: ContextList) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The shared contexts that make the distance, weightiest first: rows in each list, and what each adds."""
    _, in_a, in_b = np.intersect1d(a.column, b.column, assume_unique=True, return_indices=True)
    if store.by_cosine:
        addends = a.weight[in_a] * b.weight[in_b]
        order = np.argsort(-addends, kind="stable")
    else:
        addends = np.abs(a.rank[in_a] - b.rank[in_b])
        order = np.lexsort((a.rank[in_a], addends))
        order = order[(a.rank[in_a] * b.rank[in_b])[order] > 0][
            : store.settings["neighbours"]["rank_differences"]
        ]
    return in_a[order], in_b[order], addends[order]


def distance(store: Stored, words: Sequence[int], lists: Sequence[ContextList]) -> float:
    """Of two entries, with these lists. A close pair's kind of relation has a say."""
    (a, b), (keys, weighed) = words, store.weighed
    row = np.searchsorted(keys, key := int(a) << 32 | int(b))
    if key in keys[row : row + 1]:
        return float(weighed[row])
    return 0.0 if a == b else by_contexts(store, *lists)


def by_contexts(store: Stored, a: ContextList, b: ContextList) -> float:
    addends = _account(store, a, b)[2]
    if store.by_cosine:
        return float(vectors.distance(addends.sum()))
    return (
        float(addends.sum()) if len(addends) == store.settings["neighbours"]["rank_differences"] else math.inf
    )


def shared(store: Stored, a: ContextList, b: ContextList, n: int | None) -> Rows[Shared]:
    in_a, in_b, addends = _account(store, a, b)
    shares = addends / max(addends.sum(), 1) if store.by_cosine else addends.astype(np.float64)
    # Where a word is its own context, the two occur beside each other: the other list has that count.
    rows = zip(describe(store, a, in_a[:n]), b.count[in_b].tolist(), shares.tolist(), strict=False)
    return Rows(
        Shared,
        (Shared(own.pattern, own.count or other, other or own.count, part) for own, other, part in rows),
    )


def apart(store: Stored, own: ContextList, other: ContextList, n: int) -> Rows[Context]:
    """The best contexts of one word that the other lacks."""
    rows = np.flatnonzero(~np.isin(own.column, other.column) & (own.rank > 0))
    return describe(store, own, rows[np.argsort(-own.score[rows], kind="stable")[:n]])
