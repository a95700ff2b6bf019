"""What an offline folder takes from the text: sketches, patterns, trends, and a sample of lines.

The text is held in memory, and thousands of words go through the queries' own code at once.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.terms import field_of
from semrel_spark.query import (
    concordance,
    frequencies,
    links,
    patterns,
    relations,
    senses,
    sketch,
    tallies,
    trend,
)
from semrel_spark.query.hits import Hits
from semrel_spark.query.result import Result
from semrel_spark.report import quotations
from semrel_spark.report.phrases import Entrywise
from semrel_spark.store.tables import arrays, ranks_in_runs

LINES, COLLOCATES, PATTERNS = 5, 6, 2  # for a word, a relation, and each order of a pair
_JUDGED = 300  # hits, among which those of each sense are sought
_BATCH, _BATCHES, _WORD = 1_000_000, 250, 800  # the work of a batch in hits; their most; a word's own work


def batches(counts: np.ndarray, unit: int) -> list[range]:
    """Ranges of entries that take about equal work. Each starts at a multiple of `unit`."""
    work = np.cumsum(counts + _WORD)
    steps = work // max(_BATCH, work[-1] // _BATCHES + 1)
    bounds = {0, *((np.flatnonzero(np.diff(steps)) + 1) // unit * unit).tolist(), len(counts)}
    return [range(*pair) for pair in pairwise(sorted(bounds))]


def _by_word(words: np.ndarray, rows: Iterable[Any]) -> defaultdict[int, list[Any]]:
    grouped = defaultdict(list)
    for word, row in zip(words.tolist(), rows, strict=True):
        grouped[word].append(row)
    return grouped


def first_lines(result: Result, phrases: pa.ChunkedArray) -> list[str | None]:
    """The first line of each of these lists of terms."""
    starts = tallies.first_uses(result, phrases)
    return quotations.of_hits(result, Hits(starts, starts + np.array(pc.list_value_length(phrases)), starts))


class Samples:
    def __init__(self, result: Result, entries: Entrywise, every: list[range], fields: list[str]) -> None:
        """For the entries of `every` batch, with their trends by these fields."""
        self._result, self._entries, text = result, entries, result.text
        self._linker, self._corpus = links.Linker(result), frequencies.Subcorpus(result, None)
        self._forms, self._firsts = text.hold(), [own.start for own in every]
        self._entry_of = entries.of_term[text.term_of]
        batch_of = np.searchsorted(self._firsts, self._entry_of, "right").astype(np.uint8)
        found, self._offsets = [], [list[np.ndarray]() for _ in every]  # of single words, by batch
        for start, end in text.shards():
            words, offsets = entries.phrases_in(
                text.stream.load(start, end + entries.matcher.longest), end - start
            )
            found.append(words << 40 | offsets.astype(np.int64) + start)
            numbers = batch_of.take(self._forms[start:end])
            numbers = numbers.take(offsets := np.flatnonzero(numbers))
            offsets = (offsets + start).astype(np.int32).take(np.argsort(numbers, kind="stable"))
            pieces = np.split(offsets, np.cumsum(np.bincount(numbers, minlength=len(every) + 1)))
            for own, piece in zip(self._offsets, pieces[1:], strict=False):
                own.append(piece)
        self._phrases = np.sort(np.concatenate(found))
        self._groupings = [trend.grouping(result, field) for field in fields]
        pairs = np.empty((2, 0), np.int64)
        if "relations" in result.tables:
            rows = relations.table(result).filter(
                (pc.field("confidence") >= relations.SHOWN_FROM) & pc.field("b_id").is_valid()
            )
            pairs = np.array(arrays(rows, "a_id", "b_id"), np.int64)
        self._pairs = np.hstack([pairs, pairs[::-1]])

    def _hits(self, words: range) -> tuple[Hits, np.ndarray]:
        """With the entry of each: by entry, and then ascending."""
        offsets = np.concatenate(self._offsets[self._firsts.index(words.start)])
        single = self._entry_of.take(self._forms.take(offsets)).astype(np.int64) << 40 | offsets
        longer = self._phrases[slice(*np.searchsorted(self._phrases, [words.start << 40, words.stop << 40]))]
        keys = np.sort(np.append(single, longer))
        owners, starts = keys >> 40, keys & ((1 << 40) - 1)
        return Hits(starts, starts + self._entries.lengths[owners], starts), owners

    def _lines(self, found: Hits, owners: np.ndarray, bounds: np.ndarray) -> defaultdict[int, list[Any]]:
        """Evenly spread over each word's hits."""
        steps = (np.arange(LINES) + 0.5) / LINES
        rows = np.unique(bounds[:-1, None] + (np.diff(bounds)[:, None] * steps).astype(np.int64))
        return _by_word(owners[rows], quotations.of_hits(self._result, found.take(rows)))

    def _form_lines(self, found: Hits, owners: np.ndarray) -> defaultdict[int, list[Any]]:
        """The first of each form of a single word."""
        rows, firsts = np.flatnonzero(found.ends - found.starts == 1)[::-1], np.full(len(self._entry_of), -1)
        firsts[self._forms[found.starts[rows]]] = rows
        rows, written = firsts[forms := np.flatnonzero(firsts >= 0)], self._result.text.forms
        lines = quotations.of_hits(self._result, found.take(rows))
        return _by_word(owners[rows], zip(field_of(written.take(forms), 0).to_pylist(), lines, strict=True))

    def _sketches(self, found: Hits, owners: np.ndarray, words: range) -> dict[int, list[Any]]:
        result, width = self._result, len(sketch.CLASSES)
        by_class = links.source(result) != links.POSITION
        owners = (owners - words.start) * width + (sketch.classes_of(result, found) if by_class else 0)
        counted = sketch.Counted(self._linker, found, owners, self._corpus)
        rows = sketch.best(counted.rows(None), COLLOCATES, sketch.RELATIONS_SHOWN)
        lines = quotations.of_hits(result, counted.middle_links(rows["row"].to_numpy()))
        columns = [rows[name].to_pylist() for name in ("relation", "relation_count", "word", "count")]
        listed = _by_word(
            rows["owner"].to_numpy(),
            zip(*columns, rows["score"].to_numpy().round(6).tolist(), lines, strict=True),
        )
        if not by_class:
            return {word: [(None, listed[i * width])] for i, word in enumerate(words)}
        counts = np.bincount(owners, minlength=len(words) * width).reshape(-1, width)
        return {
            word: [
                (name, listed[i * width + sketch.CLASSES.index(name)])
                for name, _ in sketch.ranked_classes(counts[i], sketch.LEAST_CLASS)
            ]
            for i, word in enumerate(words)
        }

    def _patterns(self, found: Hits, owners: np.ndarray, words: range) -> defaultdict[int, list[Any]]:
        pairs = self._pairs[:, (self._pairs[0] >= words.start) & (self._pairs[0] < words.stop)]
        rows = patterns.count(self._result, found, owners, *pairs)
        firsts, seconds = arrays(rows, "first", "second")
        rows = rows.filter(ranks_in_runs(firsts << 32 | seconds) < PATTERNS)
        starts, ends = (np.array(pc.list_element(rows[name], 0), np.int64) for name in ("starts", "ends"))
        columns = rows.select(["second", "pattern", "count"]).to_pydict().values()
        lines = quotations.of_hits(self._result, Hits(starts, ends, starts))
        return _by_word(rows["first"].to_numpy(), zip(*columns, lines, strict=True))

    def _trends(self, found: Hits, owners: np.ndarray, words: range) -> list[list[list[int]]]:
        """For each field and word, a count for each of the field's values."""
        documents = self._result.text.documents_at(found.starts) if self._groupings else owners
        return [
            np.bincount(
                (owners - words.start) * len(values) + groups[documents], minlength=len(words) * len(values)
            )
            .reshape(len(words), -1)
            .tolist()
            for values, groups in self._groupings
        ]

    def of(self, words: range, finder: senses.Finder, with_senses: int) -> list[dict[str, Any]]:
        """One of the batches. The entries below `with_senses` get their senses, with lines."""
        found, owners = self._hits(words)
        bounds = np.searchsorted(owners, np.arange(words.start, words.stop + 1))
        columns: dict[str, Any] = {
            "lines": self._lines(found, owners, bounds),
            "formLines": self._form_lines(found, owners),
            "sketch": self._sketches(found, owners, words),
            "patterns": self._patterns(found, owners, words),
        }
        trends = self._trends(found, owners, words)
        rows: list[dict[str, Any]] = [
            {name: own[word] for name, own in columns.items()} | {"trends": [own[i] for own in trends]}
            for i, word in enumerate(words)
        ]
        waiting: list[tuple[list[str | None], Hits]] = []
        for i, word in enumerate(words[: max(with_senses - words.start, 0)]):
            rows[i]["senses"] = []
            for sense, own in quotations.by_sense(
                finder, word, found.take(slice(*bounds[i : i + 2])), _JUDGED
            ):
                rows[i]["senses"].append((*sense, lines := list[str | None]()))
                waiting += [(lines, concordance.sample(own, quotations.FOR_A_SENSE))] if own else []
        if waiting:
            quoted = iter(quotations.of_hits(self._result, Hits(*np.hstack([own for _, own in waiting]))))
            for lines, own in waiting:
                lines += islice(quoted, len(own.starts))
        return rows
