"""The collocations that the page lists, and those of them that an offline folder holds."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.stream import DOCUMENT
from semrel_spark.query import collocations
from semrel_spark.query.result import Result
from semrel_spark.store.tables import arrays, ranks_in_runs, sorting_order
lazy from semrel_spark.method import merging  # needs Numba

IN_POOL, FOR_A_WORD = 100, 10
FIELDS = ("phrase", "size", "name", "group", "documents", *collocations.ORDERS)
_BRIEF = FIELDS[: FIELDS.index("count") + 1]


def listed(rows: pa.Table, fields: tuple[str, ...] = FIELDS) -> list[list[Any]]:
    """Rows with the columns of a `Collocation`, as lists of these fields."""
    words = rows["words"].cast(pa.list_(pa.string()))
    rows = rows.drop_columns([name for name in ("size",) if name in rows.column_names])
    rows = rows.append_column("phrase", pc.binary_join(words, " ")).append_column(
        "size", pc.list_value_length(words)
    )
    return [*map(list, zip(*rows.select(fields).to_pydict().values(), strict=True))]


class Entrywise:
    """Finds entries in a run of terms, also inside longer ones."""

    def __init__(self, result: Result, words: int) -> None:
        """Only the first `words` entries."""
        starts, terms = result.entry_terms
        self.lengths, count = np.diff(starts)[:words], result.term_index.size
        self.of_term = np.full(count, -1, np.int32)
        self.of_term[terms[starts[:words][self.lengths == 1]]] = np.flatnonzero(self.lengths == 1)
        self._longer = np.flatnonzero(self.lengths > 1)
        self.matcher = merging.Matcher(
            result.stored("vocabulary").read(["term_ids"])[0].take(self._longer), count
        )

    def phrases_in(self, terms: np.ndarray, end: int) -> tuple[np.ndarray, np.ndarray]:
        """As `Matcher.find`, with the ids of entries."""
        numbers, offsets = self.matcher.find(terms, end)
        return self._longer[numbers], offsets


class Held:
    """The best collocations under every choice of the browser, and the best of each word."""

    def __init__(self, result: Result) -> None:
        self.table = result.stored("collocations").read([*FIELDS[1:], "words", "term_ids"]).combine_chunks()

    @cached_property
    def pool(self) -> np.ndarray:
        """Rows that hold the first IN_POOL by any measure, for any length, names and group."""
        sizes, names = arrays(self.table, "size", "name")
        cells = (
            (np.array(self.table["group"].fill_null(-1), np.int64) + 1) << 9
            | sizes.astype(np.int64) << 1
            | names
        )
        order, found = sorting_order(cells), [np.empty(0, np.int64)]
        for rows in np.split(order, np.flatnonzero(np.diff(cells[order])) + 1):
            for scores in arrays(self.table, *collocations.ORDERS):
                near = collocations.candidates(rows, scores, IN_POOL)
                found.append(
                    near[
                        collocations.best_first(
                            self.table.select(["words", "count"]).take(near), scores[near]
                        )[:IN_POOL]
                    ]
                )
        return np.unique(np.concatenate(found))

    def of_words(self, entries: Entrywise | None) -> tuple[np.ndarray, np.ndarray]:
        """Ascending entries, each with the rows of its best FOR_A_WORD."""
        if entries is None:
            return np.empty(0, np.int64), np.empty(0, np.int64)
        best = collocations.best_first(self.table, self.table["termhood"]).astype(np.int64)
        phrases = self.table["term_ids"].take(best)
        ends = np.cumsum(pc.list_value_length(phrases), dtype=np.int64)
        terms = np.insert(np.array(pc.list_flatten(phrases), np.int32), ends, DOCUMENT)
        places = np.repeat(np.arange(len(best)), np.diff(ends, prepend=0) + 1)
        longer, offsets = entries.phrases_in(terms, len(terms))
        words = np.append(entries.of_term[terms], longer).astype(np.int64)
        keys = np.sort((words << 32 | np.append(places, places[offsets]))[words >= 0])
        keys = keys[np.diff(keys, prepend=-1) > 0]
        keys = keys[ranks_in_runs(keys >> 32) < FOR_A_WORD]
        return keys >> 32, best[keys & 0xFFFFFFFF]

    def rows(self, rows: np.ndarray, lines: np.ndarray, *, brief: bool) -> list[list[Any]]:
        """Each as its line, and then its FIELDS: if `brief`, only those up to its count."""
        found = listed(self.table.take(rows), _BRIEF if brief else FIELDS)
        return [[line, *own] for line, own in zip(lines, found, strict=True)]
