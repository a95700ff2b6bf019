"""Searching all lists of contexts for each word's nearest words.

A search fills *heaps*: a row of candidates for each word, packed as `kernels.best` describes. The lists take
6 bytes a context, or 20 under the rank distance, and a large set is held once by each executor.
"""

from typing import NamedTuple

import numpy as np

from semrel_spark.kernels import candidates, cosine, ranks
from semrel_spark.kernels.best import NONE
from semrel_spark.method import vectors
from semrel_spark.method.vectors import Vectors
from semrel_spark.store.facts import ContextFacts, Facts, VocabularyFacts
from semrel_spark.store.tables import Output, arrays
from semrel_spark.store.worker_cache import kept

# Of the approximate search: the words listed for a context, those that a word may meet, and those scored.
_DEPTH, _BUDGET, _CANDIDATES = 4000, 300_000, 256
_ENOUGH_FOR = 450_000  # words; with more, all three grow in step, which keeps the recall
_SCALED_AT_ONCE = 2000  # words


class Lists(NamedTuple):
    vocabulary: Output[VocabularyFacts]
    contexts: Output[ContextFacts]

    @property
    def words(self) -> int:
        return self.vocabulary.facts.rows


_kept = kept(lambda lists: 6 * lists.contexts.facts.rows)


@_kept
def load_renumbered(lists: Lists) -> tuple[Vectors, np.ndarray]:
    """The vectors, and for each of their columns the one that `vectors.from_contexts` gave it."""
    parts, ids = lists.contexts.table("contexts").parts, lists.words + lists.vocabulary.facts.markers
    size = sum(part.parquet.metadata.num_rows for part in parts)
    starts, columns, weights = (
        np.zeros(lists.words + 1, np.int64),
        np.empty(size, np.int32),
        np.empty(size, np.int16),
    )
    for part in parts:
        own = vectors.from_contexts(part.read(vectors.COLUMNS), lists.words, ids)
        rows = slice(starts[-1], starts[-1] + own.starts[-1])
        columns[rows], weights[rows] = own.columns, own.weights
        starts += own.starts
    origins = cosine.renumber(columns, own.width)
    return Vectors(starts, columns, weights, len(origins)), origins


def load_vectors(lists: Lists) -> Vectors:
    return load_renumbered(lists)[0]


@_kept
def _scaled_weights(lists: Lists, scaled: Output[Facts]) -> np.ndarray:
    found, (scales,) = load_vectors(lists), arrays(scaled.table("scales").read(), "scale")
    weights = np.empty_like(found.weights)
    for first in range(0, lists.words, _SCALED_AT_ONCE):
        starts = found.starts[first : first + _SCALED_AT_ONCE + 1]
        rows = slice(starts[0], starts[-1])
        own = found._replace(starts=starts, weights=found.weights[rows])
        weights[rows] = own.scaled(scales[first : first + _SCALED_AT_ONCE]).weights
    return weights


def _load_scaled(lists: Lists, scaled: Output[Facts]) -> Vectors:
    return load_vectors(lists)._replace(weights=_scaled_weights(lists, scaled))


def _grown(limit: int, lists: Lists) -> int:
    return limit * max(lists.words, _ENOUGH_FOR) // _ENOUGH_FOR


@_kept
def _load_postings(lists: Lists, scaled: Output[Facts]) -> tuple[np.ndarray, np.ndarray]:
    return candidates.heaviest(*_load_scaled(lists, scaled), _grown(_DEPTH, lists))


def probe(lists: Lists, size: int, tiles: int, tile: int, probed: np.ndarray) -> np.ndarray:
    """For the words of the tiles `probed`, in order: their `size` greatest products with those of `tile`."""
    heaps = np.full((lists.words, size), NONE)
    cosine.search_tile(tile, tiles, *load_vectors(lists), heaps, probed)
    return np.maximum(-(heaps[np.isin(np.arange(lists.words) % tiles, probed)] >> 32), 0).astype(np.int32)


def search_tiles(lists: Lists, scaled: Output[Facts], size: int, tiles: int, own: range) -> np.ndarray:
    """Each word's `size` best candidates by cosine. Tile `t` is the words whose id modulo `tiles` is `t`.

    A pair is scored in the tile of just one of its words, so the heaps of all tiles must be pooled.
    """
    heaps = np.full((lists.words, size), NONE)
    for tile in own:
        cosine.search_tile(tile, tiles, *_load_scaled(lists, scaled), heaps, np.arange(0))
    return heaps


def search_candidates(lists: Lists, scaled: Output[Facts], size: int, first: int, last: int) -> np.ndarray:
    """The `size` nearest of a range of words by cosine, approximately. See `kernels.candidates`."""
    found, index = _load_scaled(lists, scaled), _load_postings(lists, scaled)
    budget, scored = _grown(_BUDGET, lists), max(_grown(_CANDIDATES, lists), 4 * size)
    return candidates.nearest(first, last, *found, *index, budget, scored, size)


@_kept
def _load_ranks(lists: Lists) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    names = ["word_id", "rank", "context_id"]
    owners, stored_ranks, contexts = arrays(lists.contexts.table("contexts").read(names), *names)
    starts = np.searchsorted(owners[stored_ranks > 0], np.arange(lists.words + 1, dtype=np.int32))
    contexts = contexts[stored_ranks > 0]
    return starts, contexts, *ranks.index_by_rank(starts, contexts, lists.words)


def search_by_rank(lists: Lists, needed: int, size: int, first: int, last: int) -> np.ndarray:
    """The `size` nearest of a range of words, by the sum of the `needed` smallest differences of rank."""
    return ranks.nearest(np.arange(first, last), *_load_ranks(lists), lists.words, needed, size)
