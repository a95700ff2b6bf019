"""The senses of a word in a result: reading the lists that `method.senses` groups, and naming each group."""

from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
lazy from scipy import sparse

from semrel_spark.method import slots
from semrel_spark.method.senses import chance, cosines_of, memberships_of, split
from semrel_spark.method.vectors import ONE
from semrel_spark.query.comparison import ContextList, Lists
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored

LISTED = 10  # neighbours and contexts for each sense, in the table and the explorer


class Sense(NamedTuple):
    share: float  # of the word's co-occurrences with its contexts
    neighbours: list[str]
    contexts: list[str]


def _as_matrix(lists: Lists) -> sparse.csr_array:
    starts, columns, weights, width = lists.vectors
    if starts[-1] < 1 << 31:  # or SciPy would widen the columns too
        starts = starts.astype(np.int32)
    return sparse.csr_array((weights.astype(np.int32), columns, starts), (len(starts) - 1, width))


class Finder:
    """Finds the senses of a few words, reading only the lists that it needs."""

    def __init__(self, store: Stored) -> None:
        self.store = store

    def lists(self, words: np.ndarray) -> Lists:
        return Lists(self.store, words)

    def matrix(self, words: np.ndarray) -> sparse.csr_array:
        return _as_matrix(self.lists(words))[words]

    def products(self, rows: sparse.csr_array) -> np.ndarray:
        return np.asarray((rows @ rows.T).toarray())


class BulkFinder(Finder):
    """The same senses, for many words: it takes seconds to start, and is then much faster."""

    def __init__(self, store: Stored) -> None:
        super().__init__(store)
        self._lists = Lists(store, np.arange(len(store.words)))
        self._matrix = _as_matrix(self._lists)

    def lists(self, words: np.ndarray) -> Lists:
        return self._lists

    def matrix(self, words: np.ndarray) -> sparse.csr_array:
        return self._matrix[words]

    def products(self, rows: sparse.csr_array) -> np.ndarray:
        from semrel_spark.kernels.cosine import all_products

        return all_products(rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data)


def _compare(finder: Finder, word: int, own: ContextList, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cosines among the items' window lists, leaving `word` out; and each one's similarity to `own`."""
    rows = finder.matrix(items)
    by_column = np.zeros(rows.shape[1], np.int32)
    by_column[own.column] = own.weight
    window = rows[:, : len(finder.store.words)]
    window.data[window.indices == word] = 0
    window.eliminate_zeros()
    return cosines_of(finder.products(window)), rows @ by_column / ONE**2


def of_word(finder: Finder, word: int, n: int) -> Rows[Sense]:
    store = finder.store
    own = finder.lists(np.array([word]))[word]
    in_window = (own.slot == slots.WINDOW) & (own.rank > 0)
    contexts, counts = own.context_id[in_window], own.count[in_window]
    nearest, _ = store.neighbours_of(word, by_contexts=True)
    coordinated = own.context_id[(own.slot == slots.COORDINATED) & (own.rank > 0)]
    items = np.append(contexts, np.setdiff1d(np.append(nearest, coordinated), contexts))

    def names(words: np.ndarray) -> list[str]:
        return [*map(store.words.__getitem__, words[:n].tolist())]

    fits = None
    if own.weight.any():
        cosines, nearness = _compare(finder, word, own, items)
        fits = split(cosines, nearness, counts, chance(store.settings["contexts"]["size"], len(store.words)))
    if fits is None:
        return Rows(Sense, [Sense(1.0, names(store.neighbours_of(word)[0]), names(contexts))])

    memberships = memberships_of(fits)
    shares = counts @ memberships[: len(counts)]
    senses = []
    for share, belongs, fit in zip(shares / shares.sum(), memberships.T, fits.T, strict=True):
        typical = belongs**2 * np.sqrt(fit)
        scores = typical * nearness, typical[: len(counts)] * own.score[in_window] * np.log1p(counts)
        near, usual = (np.argsort(-score.round(9), kind="stable") for score in scores)
        senses.append(
            Sense(round(float(share), 4), *(names(items[o[belongs[o] > 0.5]]) for o in (near, usual)))
        )
    return Rows(Sense, sorted(senses, reverse=True))


def shortened(senses: Iterable[Sense], n: int) -> Rows[Sense]:
    return Rows(Sense, (Sense(own.share, own.neighbours[:n], own.contexts[:n]) for own in senses))


_LAST: WeakKeyDictionary[Stored, tuple[int, Rows[Sense]]] = WeakKeyDictionary()


def of_entry(store: Stored, word: int, n: int) -> Rows[Sense]:
    """`of_word` for a query. The last word is kept: the lines of its senses are often asked for next."""
    if (last := _LAST.get(store)) is None or last[0] != word:
        last = _LAST[store] = word, of_word(Finder(store), word, len(store.words))
    return shortened(last[1], n)
