"""Word sketches: a word's collocates in each grammatical relation, by logDice (Rychlý 2008).

logDice = 14 + log2(2 f(word, relation, collocate) / (f(word, relation) + f(collocate))).
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.language import CAPITAL_NOUNS, WORD
from semrel_spark.errors import UserError
from semrel_spark.method import grammar, measures
from semrel_spark.query import cql, entries, frequencies, hits, links, subcorpora, wording
from semrel_spark.query.hits import Hits
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored
from semrel_spark.query.subcorpora import Where
from semrel_spark.store.tables import arrays, lexical_order, ranges, ranks_in_runs, sorting_order

CLASSES = (*grammar.CLASSES.values(), "OTHER")
RELATIONS_SHOWN = 12  # unless all are asked for
LEAST_CLASS = 0.03  # of a word's uses, for a class to be shown

_STEPS, _MANY_DOCUMENTS = (100_000, 300_000), 20  # the words from which a row needs 2 uses, and 3
_SIGNIFICANT = 10.83  # the likelihood ratio at p = .001
_SPELT = 40  # links of a row, among which its commonest form is sought
_APART = 2.0  # logDice: four times as typical


class SketchRow(NamedTuple):
    relation: str
    word: str
    count: int  # type: ignore[assignment]
    score: float
    form: str  # how the two are most often written together
    documents: int
    relation_count: int  # with `count` and `word_count`, it gives the score
    word_count: int


class WordClass(NamedTuple):
    word_class: str
    count: int  # type: ignore[assignment]


class Contrast(NamedTuple):
    relation: str
    word: str
    side: str  # a, both or b
    count_a: int
    count_b: int
    score_a: float | None
    score_b: float | None


def classes_of(store: Stored, found: Hits) -> np.ndarray:
    """For each hit, an index into CLASSES."""
    forms, rows = store.text.describe(store.text.forms_at(found.ends - 1))
    numbers = np.array([CLASSES.index(grammar.CLASSES.get(letter, "OTHER")) for letter in grammar.LETTERS])
    as_words = forms.set_column(forms.column_names.index("kind"), "kind", pa.repeat(WORD, len(forms)))
    return np.asarray(numbers[grammar.classes(as_words, store.term_index.language)][rows])


def of_class(store: Stored, found: Hits, word_class: str | None) -> Hits:
    if word_class is None:
        return found
    store.require_tags()
    if word_class.upper() not in CLASSES:
        raise UserError(f"Unknown word class {word_class!r}. Choose from {', '.join(CLASSES)}.")
    return found.take(classes_of(store, found) == CLASSES.index(word_class.upper()))


def ranked_classes(counts: np.ndarray, least: float = 0) -> Rows[WordClass]:
    """From a count for each of CLASSES: those that have at least this share, commonest first."""
    rows = (
        WordClass(*own)
        for own in zip(CLASSES, counts.tolist(), strict=True)
        if own[1] >= max(least * counts.sum(), 1)
    )
    return Rows(WordClass, sorted(rows, key=lambda row: (-row.count, row.word_class)))


def word_classes(store: Stored, word: str, where: Where, least: float = 0) -> Rows[WordClass]:
    store.require_tags()
    found = hits.find(store, word).within(store, subcorpora.choose(store, where))
    return ranked_classes(np.bincount(classes_of(store, found), minlength=len(CLASSES)), least)


def classes_shown(store: Stored, word: str, where: Where, every: bool = False) -> list[str | None]:
    """The classes that each get a sketch. None stands for all uses, in text without tags."""
    if links.source(store) == links.POSITION:
        return [None]
    return [row.word_class for row in word_classes(store, word, where, 0 if every else LEAST_CLASS)] or [None]


def hits_of_row(store: Stored, found: Hits, relation: str | None, collocate: str | None) -> Hits:
    """The links in a relation, or with a collocate, or both."""
    linked = links.Linker(store).of(found)
    by_count = np.argsort(-(counts := np.bincount(linked.relations)), kind="stable")
    links.require_relation([linked.names[number] for number in by_count if counts[number]], relation)
    own = np.flatnonzero(linked.relations == linked.names.index(relation) if relation else linked.rows >= 0)
    found = linked.hits(found, own)
    if collocate is not None:
        forms, rows = store.text.describe(linked.forms[own])
        if not (
            is_it := np.array(pc.equal(forms["label"], collocate.encode(errors="replace").decode()))
        ).any():
            if len(terms := entries.known_terms(store, collocate)) > 1:
                raise UserError(f"A collocate is one word, and {collocate!r} is {len(terms)}.")
            is_it = forms["term_id"].to_numpy() == terms[0]
        found = found.take(is_it[rows])
    return found


class Counted:
    """The sketches of any number of words. Each hit has an *owner*, and those of one owner ascend."""

    def __init__(
        self, linker: links.Linker, found: Hits, owners: np.ndarray, subcorpus: frequencies.Subcorpus
    ) -> None:
        self._store, self._subcorpus, self._found = linker.store, subcorpus, found
        self._links, text = linker.of(found), linker.store.text
        self._shape = int(owners.max(initial=0)) + 1, len(self._links.names) + 1, len(subcorpus.counts)
        terms = text.term_of.take(self._links.forms)
        keys = np.ravel_multi_index((owners[self._links.rows], self._links.relations, terms), self._shape)
        self._order = sorting_order(keys)
        opens = np.diff(keys := keys[self._order], prepend=-1) > 0
        self._firsts = np.flatnonzero(opens)
        self._keys, self._counts = keys[self._firsts], np.diff(self._firsts, append=len(keys))
        self._document_of = text.documents_at(found.starts)[self._links.rows]  # by link
        documents = self._document_of[self._order]
        self._documents = np.add.reduceat(
            opens | (np.diff(documents, prepend=-1) != 0), self._firsts, dtype=np.int64
        )

    def rows(self, min_count: int | None) -> pa.Table:
        """Those with enough evidence, by owner, relation and score. By default, more text asks for more.

        The columns are those of `SketchRow` but `form`, and `owner`, `group` (one for each owner and
        relation) and `row` (for `links_of`).
        """
        least = min_count or 1 + sum(self._subcorpus.words >= step for step in _STEPS)
        kept = np.flatnonzero(self._counts >= least)
        groups = np.cumsum(np.diff(self._keys // self._shape[2], prepend=-1) > 0)
        counts, totals = self._counts[kept], np.bincount(groups, self._counts).astype(np.int64)[groups[kept]]
        owners, relations, terms = np.unravel_index(self._keys[kept], self._shape)
        word_counts = self._subcorpus.counts[terms]
        table = pa.table(
            {
                "relation": pa.array(self._links.names, pa.string()).take(relations),
                "word": self._store.term_index.labels.take(terms),
                "count": counts,
                "score": measures.log_dice(measures.table(counts, totals, word_counts, 0)).round(10),
                "documents": self._documents[kept],
                "relation_count": totals,
                "word_count": word_counts,
                "owner": owners,
                "group": groups[kept],
                "row": kept,
            }
        )
        if min_count is None and least > 1:
            table = table.filter(self._are_sure(table))
        falling = ("relation_count", "score")
        by = ("owner", "relation_count", "relation", "score", "word")
        return table.sort_by([(name, "descending" if name in falling else "ascending") for name in by])

    def _are_sure(self, rows: pa.Table) -> np.ndarray:
        """Those that are neither chance, nor the matter of one document. A name must be in more."""
        joint, left, right, documents = arrays(rows, "count", "relation_count", "word_count", "documents")
        is_sure = (
            measures.log_likelihood(measures.table(joint, left, right, self._subcorpus.words)).round(6)
            >= _SIGNIFICANT
        )
        if self._subcorpus.size < _MANY_DOCUMENTS:
            return is_sure
        is_name = np.array(pc.match_substring_regex(rows["word"], r"^\p{Lu}"))
        is_name &= self._store.term_index.language.code not in CAPITAL_NOUNS
        return np.asarray(is_sure & (documents >= np.where(is_name, 4, 2)))

    def links_of(self, rows: np.ndarray, most: int) -> tuple[Hits, np.ndarray]:
        """Up to so many links of each row, spread over the corpus; and the index of each one's row."""
        counts = self._counts[rows]
        owners, own = np.repeat(np.arange(len(rows)), counts), self._order[ranges(self._firsts[rows], counts)]
        own = own[lexical_order(owners, self._document_of[own])]
        kept = ranks_in_runs(owners) % -(-counts // most)[owners] == 0
        return self._links.hits(self._found, own[kept]), owners[kept]

    def middle_links(self, rows: np.ndarray) -> Hits:
        return self._links.hits(self._found, self._order[self._firsts[rows] + self._counts[rows] // 2])


def _count(store: Stored, word: str, where: Where, word_class: str | None) -> Counted:
    chosen = subcorpora.choose(store, where)
    needs_word = not cql.is_query(word) and links.source(store) != links.DEPENDENCIES
    if needs_word and store.term_index.kind(entries.known_terms(store, word)[-1]) != WORD:
        raise UserError(
            f"{word!r} ends in a stop word or a mark. Those have a sketch only in a parsed corpus."
        )
    found = of_class(store, hits.find(store, word).within(store, chosen), word_class)
    return Counted(
        links.Linker(store), found, np.zeros_like(found.starts), frequencies.Subcorpus(store, chosen)
    )


def best(rows: pa.Table, n: int | None, relations: int | None = None) -> pa.Table:
    """Of `Counted.rows`: the first `n` in each of an owner's first `relations`."""
    owners, groups = arrays(rows, "owner", "group")
    opens = (ranks := ranks_in_runs(groups)) == 0
    places = ranks_in_runs(owners[opens])[np.cumsum(opens) - 1]
    return rows.filter((ranks < (len(ranks) if n is None else n)) & (places < (relations or len(ranks))))


def _forms(store: Stored, counted: Counted, rows: np.ndarray) -> list[str]:
    if not len(rows) or not store.may_quote:
        return [""] * len(rows)
    return wording.commonest(store, *counted.links_of(rows, _SPELT))


def of_word(
    store: Stored,
    word: str,
    n: int | None,
    where: Where,
    word_class: str | None,
    relation: str | None,
    min_count: int | None,
) -> Rows[SketchRow]:
    counted = _count(store, word, where, word_class)
    rows = counted.rows(min_count)
    if relation is not None:
        links.require_relation(pc.unique(counted.rows(1)["relation"]).to_pylist(), relation)
        rows = rows.filter(pc.field("relation") == relation)
    rows = best(rows, n)
    rows = rows.append_column("form", pa.array(_forms(store, counted, rows["row"].to_numpy()), pa.string()))
    return Rows(SketchRow, (SketchRow(**row) for row in rows.select(SketchRow._fields).to_pylist()))


def contrast(
    store: Stored, a: str, b: str, n: int, where: Where, word_class: str | None, min_count: int | None
) -> Rows[Contrast]:
    """In each relation: `n` collocates that are far more typical of `a`, `n` of both, and `n` of `b`."""
    scores: dict[tuple[str, str], list[tuple[int, float | None]]] = {}
    sure, totals = Counter[tuple[str, str]](), dict[tuple[str, int], int]()
    for side, word in enumerate((a, b)):
        rows = (counted := _count(store, word, where, word_class)).rows(1)
        for relation, collocate, count, score, _, total, *_ in zip(*rows.to_pydict().values(), strict=True):
            scores.setdefault((relation, collocate), [(0, None)] * 2)[side] = count, score
            totals[relation, side] = total
        sure.update(
            zip(
                *counted.rows(min_count).select(["relation", "word"]).to_pydict().values(),
                strict=True,
            )
        )
    ranked = []
    for (relation, collocate), sides in sure.items():
        (count_a, score_a), (count_b, score_b) = scores[relation, collocate]
        first, second = (-math.inf if score is None else score for score in (score_a, score_b))
        side = 0 if first - second >= _APART else 2 if second - first >= _APART else 1
        weight = -sum(totals.get((relation, own), 0) for own in (0, 1))
        row = Contrast(relation, collocate, ("a", "both", "b")[side], count_a, count_b, score_a, score_b)
        if side != 1 or sides == 2:
            ranked.append((weight, relation, side, -(first, min(first, second), second)[side], row))
    taken, found = Counter[tuple[str, str]](), Rows(Contrast)
    for *_, row in sorted(ranked):
        taken[row.relation, row.side] += 1
        found.extend([row] if taken[row.relation, row.side] <= n else [])
    return found
