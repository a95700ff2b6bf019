"""What changed between two results: two runs, two corpora or two periods."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from semrel_spark import measures
from semrel_spark.query.collocations import Filter, ranked
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored
from semrel_spark.store.tables import arrays

_NEAREST = 10
_LEADING_PHRASES = 1000


class Difference(NamedTuple):
    """`keyness` is the log-likelihood ratio of the two counts."""

    word: str
    old_count: int
    new_count: int
    keyness: float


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


def _only_in(
    own: Stored, other: Stored, counts: dict[str, int], elsewhere: dict[str, int], n: int
) -> list[tuple[str, int, int, float]]:
    """The most telling of `counts`. What merely crossed a threshold has a like count in `elsewhere`."""
    words, here = list(counts), np.array(list(counts.values()))
    there = np.array([elsewhere.get(word, 0) for word in words])
    size, other_size = (store.stages["lexicon"].facts["words"] for store in (own, other))
    keyness = measures.log_likelihood(measures.table(here, here + there, size, size + other_size))
    return [
        (words[i], int(here[i]), int(there[i]), float(keyness[i]))
        for i in np.lexsort((np.array(words, object), -keyness))[:n]
    ]


def _entries(store: Stored) -> dict[str, int]:
    if not store.has_thesaurus:
        return {}
    return {
        word: count for word, count in zip(store.words, store.counts.tolist(), strict=True) if " " not in word
    }


def _terms(store: Stored) -> dict[str, int]:
    rows = store.stored("terms").read(["label", "count"]).to_pydict()
    return dict(zip(reversed(rows["label"]), reversed(rows["count"]), strict=True))


def _phrases(store: Stored) -> tuple[dict[str, int], dict[str, str]]:
    """Counts and written forms, by lemmas: the usual form of a phrase may differ between two corpora."""
    rows = store.stored("collocations").read(["term_ids", "words", "count"]).combine_chunks()
    if not rows.num_rows:
        return {}, {}
    ids = rows["term_ids"].chunk(0)
    terms = type(ids).from_arrays(
        ids.offsets, store.term_index.terms["term"].combine_chunks().take(ids.values)
    )
    keys, written = (pc.binary_join(words, " ").to_pylist() for words in (terms, rows["words"]))
    return dict(zip(keys, rows["count"].to_pylist(), strict=True)), dict(zip(keys, written, strict=True))


class Edges(NamedTuple):
    words: np.ndarray
    neighbours: np.ndarray
    ranks: np.ndarray


def _edges_among(store: Stored, ids: np.ndarray) -> Edges:
    """Words are numbered by their place in `ids`, and neighbours ranked from 0 among those."""
    places = np.full(len(store.words), -1)
    places[ids] = np.arange(len(ids))
    starts, neighbours, _ = store.graph
    owners, others = np.repeat(places, np.diff(starts)), places[neighbours]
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
    starts, _, distances = store.graph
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
    anchored = np.minimum(_anchored(before, after, words), _anchored(after, before, words))
    overlaps = (_overlaps(before, after, words) + anchored) / 2
    evidence, closeness = np.minimum(_steadiness(old)[:, old_ids], _steadiness(new)[:, new_ids])
    terms = np.column_stack([np.ones(len(overlaps)), evidence, evidence**2, closeness, evidence * closeness])
    expected = np.clip(terms @ np.linalg.lstsq(terms, overlaps)[0], 0, 1).round(6)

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
    stores, both = (old, new), old.has_thesaurus and new.has_thesaurus
    words = [_entries(store) if both else {} for store in stores]
    phrases = [_phrases(store) for store in stores]
    totals, lists = {}, []
    for kind in ("words", "phrases"):
        for verb, own, other in (("gained", 1, 0), ("lost", 0, 1)):
            mine, theirs = (words[side] if kind == "words" else phrases[side][0] for side in (own, other))
            counts = {word: count for word, count in mine.items() if word not in theirs}
            elsewhere = _terms(stores[other]) if kind == "words" and counts else {}
            rows = Rows(Difference)
            for word, here, there, keyness in _only_in(stores[own], stores[other], counts, elsewhere, n):
                shown = word if kind == "words" else phrases[own][1][word]
                rows.append(Difference(shown, *((there, here) if own else (here, there)), keyness))
            totals[f"{kind}_{verb}"] = len(counts)
            lists.append(rows)
    return Diff(
        change(old, new),
        totals,
        lists[0],
        lists[1],
        lists[2],
        lists[3],
        _moved(old, new, n) if both else Rows(Moved),
    )
