"""How far each of a word's neighbours can be trusted: a bootstrap over documents.

Each resample counts every document 0, 1, 2... times, drawn from a Poisson distribution of mean 1. The
contexts of the word and of its stored neighbours are counted and scored again, and the neighbours are ranked
again. Their lists, scales and kinds, and the rest of the corpus, stay as they are, so it errs towards trust.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from semrel_spark.errors import UserError
from semrel_spark.method import association, slots, weighing
from semrel_spark.method.vectors import ONE
from semrel_spark.query import comparison, occurrences
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored
from semrel_spark.store.facts import CorpusFacts

_RESAMPLES = 100
_FEWEST_DOCUMENTS = 10


class Stable(NamedTuple):
    word: str
    distance: float
    stability: float  # the share of resamples in which it stays among the nearest that were asked for


def _resampled(store: Stored, words: list[int], keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For ascending keys `word << 32 | column`: counts and weights, as they are and in each resample.

    One more row for each word has all its pairs.
    """
    ids, size = len(store.context_words), len(keys) + len(words)
    numbers = np.zeros(len(store.words), np.int64)
    numbers[words] = np.arange(len(words))
    cells = [np.empty((3, 0), np.int32)]
    for slot, weight, own, contexts, starts, _ in occurrences.pairs(store, words):
        found = numbers[own] << 32 | slot % slots.SPAN * ids + contexts
        rows = np.searchsorted(keys, found).clip(max=len(keys) - 1)
        rows = np.where(keys[rows] == found, rows, len(keys) + numbers[own])
        cells.append(np.array([rows, store.text.documents_at(starts), np.full(len(rows), weight)], np.int32))
    rows, documents, weights = np.concatenate(cells, axis=1)
    seen, documents = np.unique(documents, return_inverse=True)
    times = np.insert(np.random.RandomState(0).poisson(1, (len(seen), _RESAMPLES)), 0, 1, axis=1).astype(
        np.float64
    )
    shape = size, len(seen)
    counts, weights = (
        sparse.coo_array((own, (rows, documents)), shape).tocsr() @ times
        for own in (np.ones(len(rows)), weights)
    )
    np.add.at(weights, len(keys) + (keys >> 32), weights[: len(keys)].copy())
    return counts, weights


def of_word(store: Stored, word: int, n: int) -> Rows[Stable]:
    if not store.by_cosine or store.settings["contexts"]["score"] != "smoothed":
        raise UserError("Stability needs the cosine distance and smoothed scores, as the preset tuned has.")
    if store.facts(CorpusFacts).documents < _FEWEST_DOCUMENTS:
        raise UserError(f"Stability resamples documents, so it needs at least {_FEWEST_DOCUMENTS} of them.")
    neighbours, distances = store.neighbours_of(word)
    if not len(neighbours):
        return Rows(Stable)
    words = [word, *neighbours.tolist()]
    lists = comparison.load_lists(store, words)
    owners = np.repeat(np.arange(len(words)), [len(own.column) for own in lists])
    every = comparison.ContextList(*map(np.concatenate, zip(*lists, strict=True)))
    order = np.argsort(keys := owners << 32 | every.column)
    owners, every = owners[order], comparison.ContextList(*(column[order] for column in every))
    counts, weights = _resampled(store, words, keys[order])
    counts, shares = (
        counts[: len(owners)],
        weights[: len(owners)] / np.maximum(weights[len(owners) + owners], 1),
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        pmi = every.score[:, None] / association.damping(counts[:, :1]) + np.log2(shares / shares[:, :1])
        factors = np.nan_to_num(np.maximum(pmi, 0) * association.damping(counts) / every.score[:, None])
    vectors = every.weight[:, None] * np.where(every.rank[:, None] > 0, factors, 1)
    # Each of a word's lists keeps its length.
    groups, squares = (
        owners * slots.FAMILIES + slots.family(every.slot),
        np.zeros((len(words) * slots.FAMILIES, _RESAMPLES + 1)),
    )
    np.add.at(squares, groups, vectors**2)
    vectors *= np.sqrt(squares[:, :1] / np.maximum(squares, 1e-9))[groups]
    own = every.column[owners == 0]
    rows = np.searchsorted(own, every.column).clip(max=len(own) - 1)
    products = np.zeros((len(words), _RESAMPLES + 1))
    np.add.at(products, owners, vectors * vectors[rows] * (own[rows] == every.column)[:, None])
    resampled = weighing.odds(1 - products[1:].round() / ONE**2)
    resampled *= (weighing.odds(distances) / resampled[:, 0])[:, None]
    ranks = np.argsort(np.argsort(-resampled[:, 1:].round(9), axis=0, kind="stable"), axis=0)
    shares = ((ranks < n) & (products[1:, 1:] > 0)).mean(axis=1)
    found = map(Stable, [store.words[i] for i in words[1:]], distances.tolist(), shares.tolist(), strict=True)
    return Rows(Stable, list(found)[:n])
