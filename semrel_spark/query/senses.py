"""Word senses, by grouping a word's contexts.

1. The words of its window list are clustered by the cosine of their own window lists. Clusters that
   are akin are joined into *facets*: a word has many even in one sense.
2. The word's *substitutes* are its neighbours and the words that it is coordinated with. Two facets are
   one sense if the same substitutes fit both. A small facet must stand further apart than a large one.
3. Every context and substitute then belongs to each sense in some degree.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from semrel_spark import slots
from semrel_spark.query.comparison import ContextList, load_lists
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored
from semrel_spark.vectors import ONE

LISTED = 10  # neighbours and contexts for each sense, in the table and the explorer
_CLUSTERS, _SMALLEST_CLUSTER = 40, 4
# Unrelated words have a cosine too, and more so when their lists cover much of the vocabulary.
_CHANCE, _CROWDING, _HIGHEST_CHANCE = 0.015, 1.0, 0.1
_LEAST_OVERLAP = 0.02
_AKIN = 0.22
_LEAST_SHARE = 0.04
_DISTINCT, _FURTHER_SENSES = (
    2.6,
    3.5,
)  # the limit on overlap; once a word is split, it is this many times higher
_TINY = 1e-12


class Sense(NamedTuple):
    share: float  # of the word's co-occurrences with its contexts
    neighbours: list[str]
    contexts: list[str]


class Finder:
    """Finds the senses of a few words, reading only the lists that it needs."""

    def __init__(self, store: Stored) -> None:
        self.store = store

    def lists(self, words: np.ndarray) -> Sequence[ContextList]:
        return load_lists(self.store, words)

    def products(self, starts: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
        from scipy import sparse

        matrix = sparse.csr_array((weights, columns, starts), (len(starts) - 1, len(self.store.words)))
        return np.asarray((matrix @ matrix.T).toarray())


class BulkFinder(Finder):
    """The same senses, for many words: it takes seconds to start, and is then much faster."""

    def __init__(self, store: Stored) -> None:
        super().__init__(store)
        self._lists = load_lists(store, np.arange(len(store.words)))

    def lists(self, words: np.ndarray) -> Sequence[ContextList]:
        return [self._lists[word] for word in words.tolist()]

    def products(self, starts: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
        from semrel_spark.kernels.cosine import all_products

        return all_products(starts, columns, weights)


def _compare(finder: Finder, word: int, own: ContextList, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cosines among the items' window lists, leaving `word` out; and each one's similarity to `own`."""
    lists = [*finder.lists(items), own]
    columns = np.concatenate([found.column for found in lists])
    weights = np.concatenate([found.weight for found in lists])
    starts = np.cumsum([0, *(len(found.column) for found in lists[:-1])])
    by_column = np.zeros(columns.max() + 1, np.int16)
    by_column[own.column] = own.weight
    columns, weights = columns[: starts[-1]], weights[: starts[-1]]
    nearness = np.diff(np.append(0, np.cumsum(by_column.take(columns) * weights))[starts]) / ONE**2
    kept = np.flatnonzero((columns < len(finder.store.words)) & (columns != word))
    return _cosines(finder.products(np.searchsorted(kept, starts), columns[kept], weights[kept])), nearness


def _cosines(products: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.diag(products)) + _TINY
    return products / lengths / lengths[:, None]


class _Groups:
    """Groups of contexts: a column of weights for each. The first rows of `affinity` are the contexts."""

    def __init__(self, members: np.ndarray, affinity: np.ndarray, masses: np.ndarray) -> None:
        self.members, self._masses = members, masses
        self._pull = affinity @ members

    def __len__(self) -> int:
        return int(self.members.shape[1])

    @property
    def shares(self) -> np.ndarray:
        return np.asarray(self._masses @ (self.members > 0))

    def mean_affinities(self) -> np.ndarray:
        sizes = self.members.sum(axis=0)
        pairs = np.outer(sizes, sizes) - np.diag((self.members**2).sum(axis=0))
        return np.asarray(self.members.T @ self._pull[: len(self.members)] / pairs)

    def fits(self) -> np.ndarray:
        """Each item's cosine with the centre of each group."""
        return np.asarray(
            self._pull / self.members.sum(axis=0) / (np.sqrt(np.diag(self.mean_affinities())) + _TINY)
        )

    def keep(self, wanted: np.ndarray) -> None:
        self.members, self._pull = self.members[:, wanted], self._pull[:, wanted]

    def join_while(self, likeness: Callable[[], np.ndarray], least: float) -> None:
        while len(self) > 1:
            scores = np.triu(likeness().round(9), 1)
            first, second = np.unravel_index(scores.argmax(), scores.shape)
            if scores[first, second] < least:
                return
            for columns in (self.members, self._pull):
                columns[:, first] += columns[:, second]
            self.keep(np.arange(len(self)) != second)


def _memberships(fits: np.ndarray) -> np.ndarray:
    return np.asarray(fits**2 / ((fits**2).sum(axis=1, keepdims=True) + _TINY))


def _split(cosines: np.ndarray, nearness: np.ndarray, counts: np.ndarray, chance: float) -> np.ndarray | None:
    """How well each item fits each sense; None for one sense. Items past the `counts` are substitutes."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    size = len(counts)
    if size < 2 * _SMALLEST_CLUSTER:
        return None
    distances = np.maximum(1 - squareform(cosines[:size, :size], checks=False), 0)
    labels = fcluster(linkage(distances, "average"), min(_CLUSTERS, size // _SMALLEST_CLUSTER), "maxclust")
    members = labels[:, None] == np.flatnonzero(np.bincount(labels) >= _SMALLEST_CLUSTER)
    affinity = np.maximum(cosines[:, :size] - chance, 0)
    np.fill_diagonal(affinity, 0)
    groups = _Groups(members * counts[:, None] ** 0.3, affinity, np.sqrt(counts) / np.sqrt(counts).sum())
    groups.join_while(lambda: _cosines(groups.mean_affinities()), _AKIN)
    groups.keep(groups.shares >= _LEAST_SHARE)
    if len(groups) < 2:
        return None

    # A word with no close neighbours has vague contexts, which fall apart whatever it means.
    closeness = np.sort(nearness[:, None] * _memberships(groups.fits()) ** 2, axis=0)[-5:].mean(axis=0).max()
    judges = slice(size if len(cosines) > size + _SMALLEST_CLUSTER else 0, None)

    def overlap() -> np.ndarray:
        fits, shares = groups.fits()[judges], groups.shares
        limit = _DISTINCT * np.minimum.outer(shares, shares) ** 0.62 * np.sqrt(closeness)
        return np.asarray((_cosines(fits.T @ fits) + _LEAST_OVERLAP) / (limit + _TINY))

    if overlap()[np.triu_indices(len(groups), 1)].min() >= 1:
        return None
    groups.join_while(overlap, _FURTHER_SENSES)
    return groups.fits() if len(groups) > 1 else None


def of_word(finder: Finder, word: int, n: int) -> Rows[Sense]:
    store = finder.store
    (own,) = finder.lists(np.array([word]))
    in_window = (own.slot == slots.WINDOW) & (own.rank > 0)
    contexts, counts = own.context_id[in_window], own.count[in_window]
    nearest, _ = store.neighbours_of(word)
    coordinated = own.context_id[(own.slot == slots.COORDINATED) & (own.rank > 0)]
    items = np.append(contexts, np.setdiff1d(np.append(nearest, coordinated), contexts))

    def names(words: np.ndarray) -> list[str]:
        return [store.words[i] for i in words[:n]]

    fits = None
    if own.weight.any():
        cosines, nearness = _compare(finder, word, own, items)
        crowding = store.settings["contexts"]["size"] / len(store.words)
        fits = _split(cosines, nearness, counts, min(_CHANCE + _CROWDING * crowding, _HIGHEST_CHANCE))
    if fits is None:
        return Rows(Sense, [Sense(1.0, names(nearest), names(contexts))])

    memberships = _memberships(fits)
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
