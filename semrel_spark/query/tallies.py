"""Counting again in some of the documents: forms, terms or phrases, each with its number of documents."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.attributes import load_written_ids
from semrel_spark.corpus.language import PUNCTUATION
from semrel_spark.corpus.stream import DOCUMENT
from semrel_spark.kernels import tally
from semrel_spark.method.merging import Matcher
from semrel_spark.query.stored import Stored
from semrel_spark.store.tables import lists

type _Finder = Callable[[np.ndarray, int], tuple[np.ndarray, np.ndarray]]

_RUN_COST = 20_000  # loading a run of documents by itself takes as long as this many more tokens


class Tally(NamedTuple):
    counts: np.ndarray
    documents: np.ndarray


def _stretches(
    store: Stored, chosen: np.ndarray | None, ids: Literal["form_id", "term_id"], margin: int
) -> Iterator[tuple[np.ndarray, int]]:
    """The chosen documents, end to end. Each stretch has this many tokens of its own, and then a margin."""
    text = store.text
    starts, documents = text.documents
    for start, end in text.shards():
        own = slice(np.searchsorted(starts, start, "right") - 1, np.searchsorted(starts, end + margin))
        if chosen is None:
            yield text.stream.load(start, end + margin, ids), end - start
        elif (is_chosen := chosen[documents[own]]).any():
            bounds = np.append(np.maximum(starts[own], start), end + margin)
            lows, highs = (
                bounds[np.flatnonzero(np.diff(is_chosen, prepend=False, append=False))].reshape(-1, 2).T
            )
            if len(lows) * _RUN_COST < end - start:
                runs = [
                    text.stream.load(*run, ids) for run in zip(lows.tolist(), highs.tolist(), strict=True)
                ]
            else:
                runs = [text.stream.load(start, end + margin, ids)[np.repeat(is_chosen, np.diff(bounds))]]
            yield (
                np.concatenate([*runs, np.full(1, DOCUMENT, np.int32)]),
                int((highs.clip(max=end) - lows.clip(max=end)).sum()),
            )


def _count(stretches: Iterator[tuple[np.ndarray, int]], size: int, find: _Finder) -> Tally:
    """`find` gives the items in a stretch and their offsets. Those of one item must ascend."""
    found, last, passed = Tally(*np.zeros((2, size), np.int64)), np.full(size, -1), 0
    for tokens, end in stretches:
        items, offsets = find(tokens, end)
        boundaries = np.flatnonzero(tokens[:end] == DOCUMENT)
        own = tally.spread(offsets, items, size, boundaries)
        seen = np.flatnonzero(own[:, 0])
        counts, documents, firsts, lasts = own[seen].T
        found.counts[seen] += counts
        found.documents[seen] += documents - (last[seen] == passed + firsts)  # one may go on from before
        last[seen], passed = passed + lasts, passed + len(boundaries)
    return found


def _every_token(tokens: np.ndarray, end: int) -> tuple[np.ndarray, np.ndarray]:
    return tokens[:end], np.arange(end, dtype=np.int32)


def of_terms(store: Stored, chosen: np.ndarray) -> Tally:
    return _count(_stretches(store, chosen, "term_id", 0), store.term_index.size, _every_token)


def of_forms(store: Stored, chosen: np.ndarray) -> Tally:
    """Forms that are written alike count as the first of them."""
    written = load_written_ids(store.stages["lexicon"])
    stretches = ((written[forms], end) for forms, end in _stretches(store, chosen, "form_id", 0))
    return _count(stretches, len(written), _every_token)


def of_phrases(store: Stored, chosen: np.ndarray | None, phrases: pa.Array | pa.ChunkedArray) -> Tally:
    """For lists of terms. One that holds the term 0 occurs nowhere."""
    unknown = store.term_index.size
    terms, lengths = (
        np.array(own, np.int32) for own in (pc.list_flatten(phrases), pc.list_value_length(phrases))
    )
    matcher = Matcher(lists(np.where(terms, terms, unknown), lengths), unknown + 1)

    def find(tokens: np.ndarray, end: int) -> tuple[np.ndarray, np.ndarray]:
        numbers, starts = matcher.find(tokens, end)
        order = np.argsort(starts, kind="stable")
        return numbers[order].astype(np.int32), starts[order]

    found = _count(_stretches(store, chosen, "term_id", matcher.longest), len(phrases), find)
    return Tally(*(column[matcher.firsts] for column in found))


def first_uses(store: Stored, phrases: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """For lists of terms that occur, the offset where each first does."""
    matcher, text = Matcher(phrases, store.term_index.size), store.text
    firsts = np.full(len(phrases), text.size)
    for start, end in text.shards():
        numbers, offsets = matcher.find(text.stream.load(start, end + matcher.longest), end - start)
        np.minimum.at(firsts, numbers, offsets.astype(np.int64) + start)
    return np.asarray(firsts[matcher.firsts])


def words_in(store: Stored, terms: Tally) -> int:
    return int(terms.counts[store.term_index.column("kind").to_numpy() != PUNCTUATION].sum())


def words_by_document(store: Stored) -> np.ndarray:
    text, is_word = store.text, store.term_index.column("kind").to_numpy() != PUNCTUATION
    starts, documents = text.documents
    words = np.zeros(store.documents_table.num_rows + 1, np.int64)
    for start, end in text.shards():
        own = slice(np.searchsorted(starts, start, "right") - 1, np.searchsorted(starts, end))
        sums = np.add.reduceat(
            is_word[text.stream.load(start, end)], np.maximum(starts[own] - start, 0), dtype=np.int64
        )
        np.add.at(words, documents[own], sums)
    return words[:-1]
