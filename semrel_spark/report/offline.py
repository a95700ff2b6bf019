"""The answers that an offline folder holds, as named pieces that the page loads when it needs them."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from itertools import batched, chain, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from semrel_spark.query import senses, tallies, trend
from semrel_spark.query.keywords import Comparison
from semrel_spark.query.result import Result
from semrel_spark.query.rows import jsonable
from semrel_spark.report import core, overview, phrases, quotations, samples, spellings
from semrel_spark.report.entries import Entries, context_lists
from semrel_spark.store.facts import CorpusFacts
from semrel_spark.store.schemas import SCHEMAS

type Save = Callable[[str, Any], None]

WORDS_IN_PIECE = 32
_CONSTANTS = {
    "wordsInPiece": WORDS_IN_PIECE,
    "spellingPieces": spellings.PIECES,
    "phraseFields": phrases.FIELDS,
    "sample": {"lines": samples.LINES, "pool": phrases.IN_POOL, "phrases": phrases.FOR_A_WORD},
}
_THREADS, _BRIEF = 8, 10_000  # at most; words in a batch beyond the limit
_KEYWORDS = 50  # of each kind, for a part of the corpus
_PARTS, _PART_TOKENS = 6, 100_000_000  # parts that get keywords: at least so many, and more in a small corpus


def _keywords(result: Result, facets: list[dict[str, Any]], save: Save) -> dict[str, Any]:
    """Saves those of the largest parts. Returns these parts, and each field's values with their words."""
    parts, fields = [], []
    by_document = tallies.words_by_document(result) if facets else np.empty(0)
    for facet in facets:
        values, groups = trend.grouping(result, facet["field"])
        words = np.bincount(groups, by_document, len(values)).astype(np.int64).tolist()
        fields.append(list(zip(values, words, strict=True)))
        parts += [
            (-own, facet["field"], value)
            for value, own in fields[-1]
            if value is not None and 0 < own < sum(words)
        ]
    parts = sorted(parts)[: max(_PARTS, _PART_TOKENS // result.facts(CorpusFacts).stream_size)]
    for number, (_, field, value) in enumerate(parts):
        save(f"keywords-{number}", jsonable(Comparison(result, None, {field: value}, None).both(_KEYWORDS)))
    return {"parts": [own[1:] for own in parts], "periods": fields}


class _Phrases:
    """The collocations that the folder holds, each with a line if the text is searched."""

    def __init__(self, result: Result, entrywise: phrases.Entrywise | None, has_text: bool) -> None:
        self._held = held = phrases.Held(result)
        self._owners, self._rows = held.of_words(entrywise)
        quoted, places = np.unique(np.append(self._rows, held.pool), return_inverse=True)
        lines = (
            samples.first_lines(result, held.table["term_ids"].take(quoted))
            if has_text
            else [None] * len(quoted)
        )
        self._lines = np.array(lines, object)[places]

    def pool(self) -> list[list[Any]]:
        return self._held.rows(self._held.pool, self._lines[len(self._rows) :], brief=False)

    def of(self, words: range) -> list[list[Any]]:
        bounds = np.searchsorted(self._owners, np.arange(words.start, words.stop + 1))
        own = slice(bounds[0], bounds[-1])
        rows = self._held.rows(self._rows[own], self._lines[own], brief=True)
        return [rows[low:high] for low, high in pairwise(bounds - bounds[0])]


class _Words:
    """Everything about the entries. Only the first `limit` get more than their forms and neighbours."""

    def __init__(
        self, result: Result, pool: Executor, limit: int, with_senses: int, fields: list[str]
    ) -> None:
        """What all batches need is made in the pool."""
        self._result, self._with_senses, has_text = result, with_senses, result.is_quick_to_search
        entrywise = phrases.Entrywise(result, limit)
        self.batches = samples.batches(result.counts[:limit], WORDS_IN_PIECE) if limit else []
        self._samples = (
            pool.submit(samples.Samples, result, entrywise, self.batches, fields)
            if has_text and limit
            else None
        )
        self.phrases = pool.submit(_Phrases, result, entrywise, has_text)
        self._finder = pool.submit(senses.BulkFinder if with_senses else senses.Finder, result)
        self._entries = pool.submit(Entries, result, range(len(result.words)))

    def _stored(self, name: str, words: range) -> pa.Table:
        result = self._result
        return result.stored(name).rows_of(words) if name in result.tables else SCHEMAS[name].empty_table()

    def brief(self, words: range) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = [{"entry": own} for own in self._entries.result().of(words)]
        quoted, split = self._stored("examples", words), self._stored("senses", words)
        for name, table, values in (
            ("examples", quoted, quotations.packed([quoted])),
            ("senses", split, [*zip(*split.select(senses.Sense._fields).to_pydict().values(), strict=True)]),
        ):
            for word, value in zip(table["word_id"].to_pylist(), values, strict=True):
                rows[word - words.start].setdefault(name, []).append(value)
        return rows

    def whole(self, save: Save, words: range) -> list[dict[str, Any]]:
        rows, finder = self.brief(words), self._finder.result()
        lists = finder.lists(np.array(words))
        for first in words[::WORDS_IN_PIECE]:
            own = range(first, min(first + WORDS_IN_PIECE, words.stop))
            save(f"lists-{first // WORDS_IN_PIECE}", context_lists(self._result, lists, own))
        for row, listed in zip(rows, self.phrases.result().of(words), strict=True):
            row["phrases"] = listed
        if self._samples:
            for row, more in zip(
                rows, self._samples.result().of(words, finder, self._with_senses), strict=True
            ):
                row |= more
        else:
            for row, word in zip(rows, range(words.start, self._with_senses), strict=False):
                row["senses"] = senses.of_word(finder, word, senses.LISTED)
        return rows


def _finding(result: Result, save: Save) -> None:
    pieces, is_whole = spellings.table(result)
    for number, piece in enumerate(pieces):
        save(f"spellings-{number}", piece)
    starts, terms = result.entry_terms if result.has_thesaurus else np.zeros((2, 1), np.int64)
    save(
        "finding",
        {
            "folding": spellings.folding(result),
            "isWhole": is_whole,
            "starts": starts.tolist(),
            "terms": terms.tolist(),
        },
    )


def _summaries(result: Result, save: Save) -> None:
    save("overview", jsonable(overview.overview(result)))
    save("triage", jsonable(overview.triage(result)))
    if result.has_thesaurus:
        save("candidates", overview.candidates(result))


@contextlib.contextmanager
def _threads(count: int) -> Iterator[Executor]:
    """A thread that comes back from NumPy would by default wait 5 ms for one that runs Python."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(interval / 25)
    try:
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(count) as pool:
            yield pool
    finally:
        sys.setswitchinterval(interval)


def write(result: Result, limit: int, with_senses: int, save: Save) -> None:
    """`save` is called from several threads."""
    has_text, threads = result.is_quick_to_search, min(pa.cpu_count(), _THREADS)
    with _threads(threads) as pool:
        holding = pool.submit(result.text.hold) if has_text else None
        others = [pool.submit(_finding, result, save)]
        save("core", first := core.core(result))
        if holding:
            holding.result()
        count, facets = len(first["words"]), first["facets"] * has_text
        limit = min(limit, count)
        with_senses = min(with_senses, limit)
        words = _Words(result, pool, limit, with_senses, [own["field"] for own in facets]) if count else None
        others.append(pool.submit(_summaries, result, save))
        keywords = pool.submit(_keywords, result, facets, save)
        if words:
            rare = (range(start, min(start + _BRIEF, count)) for start in range(limit, count, _BRIEF))
            rows = chain(
                pool.map(partial(words.whole, save), words.batches, buffersize=threads + 1),
                map(words.brief, rare),
            )
            for number, piece in enumerate(batched(chain.from_iterable(rows), WORDS_IN_PIECE, strict=False)):
                save(f"words-{number}", piece)
        save("pool", (words.phrases.result() if words else _Phrases(result, None, has_text)).pool())
        for own in others:
            own.result()
        save(
            "contents",
            _CONSTANTS | keywords.result() | {"limit": limit, "hasText": has_text, "withSenses": with_senses},
        )
