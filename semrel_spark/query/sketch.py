"""Word sketches: a word's collocates in each grammatical relation, by logDice (Rychlý 2008).

logDice = 14 + log2(2 f(word, relation, collocate) / (f(word, relation) + f(collocate))).
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.language import WORD
from semrel_spark.errors import UserError
from semrel_spark.method import grammar, measures
from semrel_spark.query import concordance, cql, entries, frequencies, hits, links, subcorpora
from semrel_spark.query.hits import Hits
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored
from semrel_spark.query.subcorpora import Where

_OTHER = "OTHER"
_STEPS, _MANY_DOCUMENTS = (100_000, 1_000_000), 20  # the words from which a row needs 2 uses, and 3
_SPELT = 40  # links of a row, among which its commonest form is sought
_SPELT_WHOLE = 6  # tokens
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


def _classes(store: Stored, found: Hits) -> np.ndarray:
    forms, rows = store.text.describe(store.text.forms_at(found.ends - 1))
    names = np.array([grammar.CLASSES.get(letter, _OTHER) for letter in grammar.LETTERS])
    as_words = forms.set_column(forms.column_names.index("kind"), "kind", pa.repeat(WORD, len(forms)))
    return np.asarray(names[grammar.classes(as_words, store.term_index.language)][rows])


def of_class(store: Stored, found: Hits, word_class: str | None) -> Hits:
    if word_class is None:
        return found
    store.require_tags()
    if word_class.upper() not in (names := (*grammar.CLASSES.values(), _OTHER)):
        raise UserError(f"Unknown word class {word_class!r}. Choose from {', '.join(names)}.")
    return found.take(_classes(store, found) == word_class.upper())


def word_classes(store: Stored, word: str, where: Where) -> Rows[WordClass]:
    store.require_tags()
    found = hits.find(store, word).within(store, subcorpora.choose(store, where))
    counts = Counter(_classes(store, found).tolist())
    return Rows(WordClass, sorted(map(WordClass._make, counts.items()), key=lambda row: (-row[1], row[0])))


def hits_of_row(store: Stored, found: Hits, relation: str | None, collocate: str | None) -> Hits:
    """The links in a relation, or with a collocate, or both."""
    found, relations, names = links.of(store, found)
    links.require_relation(
        [names[number] for number, _ in Counter(relations.tolist()).most_common()], relation
    )
    if relation is not None:
        found = found.take(relations == names.index(relation))
    if collocate is not None:
        forms, rows = store.text.describe(store.text.forms_at(found.partners))
        if not (
            is_it := np.array(pc.equal(forms["label"], collocate.encode(errors="replace").decode()))
        ).any():
            is_it = np.isin(forms["term_id"], entries.known_terms(store, collocate))
        found = found.take(is_it[rows])
    return found


class _Table(NamedTuple):
    rows: pa.Table  # the columns of `SketchRow` but `form`, and `key`; by relation and then by score
    found: Hits
    keys: np.ndarray  # of each link's row
    words: int  # in the documents that were searched
    documents: int


def _count(store: Stored, word: str, where: Where, word_class: str | None) -> _Table:
    text, terms, chosen = store.text, store.term_index.terms, subcorpora.choose(store, where)
    needs_word = not cql.is_query(word) and links.source(store) != links.DEPENDENCIES
    if needs_word and terms["kind"][entries.known_terms(store, word)[-1]].as_py() != WORD:
        raise UserError(
            f"{word!r} ends in a stop word or a mark. Those have a sketch only in a parsed corpus."
        )
    found, relations, names = links.of(
        store, of_class(store, hits.find(store, word).within(store, chosen), word_class)
    )
    keys = relations << 32 | text.term_of[text.forms_at(found.partners)]
    order = np.argsort(keys, kind="stable")
    opens = np.diff(keys[order], prepend=-1) > 0
    rows, distinct = np.cumsum(opens) - 1, keys[order][opens]
    documents = np.bincount(rows, opens | (np.diff(text.documents_at(found.starts)[order], prepend=-1) != 0))
    subcorpus = frequencies.Subcorpus(store, chosen)
    counts, totals = np.bincount(rows), np.bincount(relations)[distinct >> 32]
    word_counts = subcorpus.counts[distinct & 0xFFFFFFFF]
    table = pa.table(
        {
            "relation": pa.array(names, pa.string()).take(distinct >> 32),
            "word": terms["label"].take(distinct & 0xFFFFFFFF),
            "count": counts,
            "score": measures.log_dice(measures.table(counts, totals, word_counts, 0)).round(10),
            "documents": documents.astype(np.int64),
            "relation_count": totals,
            "word_count": word_counts,
            "key": distinct,
        }
    )
    by = [
        ("relation_count", "descending"),
        ("relation", "ascending"),
        ("score", "descending"),
        ("word", "ascending"),
    ]
    return _Table(table.sort_by(by), found, keys, subcorpus.words, subcorpus.size)


def _sure(table: _Table, min_count: int | None) -> pa.Table:
    """The rows with enough evidence. By default, the more text there is, the more is asked."""
    if min_count is not None:
        return table.rows.filter(pc.field("count") >= min_count)
    least = 1 + sum(table.words >= step for step in _STEPS)
    spread = 2 if least > 1 and table.documents >= _MANY_DOCUMENTS else 1
    return table.rows.filter((pc.field("count") >= least) & (pc.field("documents") >= spread))


def _firsts(groups: pa.ChunkedArray, n: int | None) -> np.ndarray:
    """The first `n` rows of each run of equal values."""
    numbers = np.array(groups.combine_chunks().dictionary_encode().indices, np.int64)
    ranks = np.arange(len(numbers)) - np.searchsorted(numbers, numbers)
    return np.flatnonzero(ranks < (len(ranks) if n is None else n))


def _forms(store: Stored, table: _Table, keys: np.ndarray) -> list[str]:
    """For each key, the commonest text from one word to the other, among links spread over the corpus."""
    if not len(keys) or not concordance.may_quote(store):
        return [""] * len(keys)
    own = np.flatnonzero(np.isin(table.keys, keys))
    own = own[np.lexsort((store.text.documents_at(table.found.starts[own]), table.keys[own]))]
    firsts, lasts = (np.searchsorted(table.keys[own], table.keys[own], side) for side in ("left", "right"))
    own = own[(np.arange(len(own)) - firsts) % -((firsts - lasts) // _SPELT) == 0]
    starts, ends, partners = table.found.take(own)
    lows, highs = np.minimum(starts, partners), np.maximum(ends, partners + 1)
    is_cut = highs - lows > _SPELT_WHOLE + ends - starts - 1
    middle = np.where(is_cut, np.where(partners < starts, partners + 1, ends), highs)
    resumed = np.where(is_cut, np.where(partners < starts, starts, partners), highs)
    heads, tails = (
        concordance.spell(store.text, *pair).to_pylist() for pair in ((lows, middle), (resumed, highs))
    )
    texts = (
        head.lstrip() + (f" \u2026 {tail.lstrip()}" if tail else "")
        for head, tail in zip(heads, tails, strict=True)
    )
    counts = Counter(zip(table.keys[own].tolist(), texts, strict=True))
    best = dict(
        sorted(counts, key=lambda pair: ("\u2026" not in pair[1], counts[pair], -len(pair[1]), pair[1]))
    )
    return [best[key] for key in keys.tolist()]


def of_word(
    store: Stored,
    word: str,
    n: int | None,
    where: Where,
    word_class: str | None,
    relation: str | None,
    min_count: int | None,
) -> Rows[SketchRow]:
    table = _count(store, word, where, word_class)
    links.require_relation(pc.unique(table.rows["relation"]).to_pylist(), relation)
    rows = _sure(table, min_count)
    rows = rows.filter(pc.field("relation") == relation) if relation is not None else rows
    rows = rows.take(_firsts(rows["relation"], n))
    rows = rows.append_column("form", pa.array(_forms(store, table, rows["key"].to_numpy()), pa.string()))
    return Rows(SketchRow, (SketchRow(**row) for row in rows.select(SketchRow._fields).to_pylist()))


def contrast(
    store: Stored, a: str, b: str, n: int, where: Where, word_class: str | None, min_count: int | None
) -> Rows[Contrast]:
    """In each relation: `n` collocates that are far more typical of `a`, `n` of both, and `n` of `b`."""
    scores: dict[tuple[str, str], list[tuple[int, float | None]]] = {}
    sure, totals = Counter[tuple[str, str]](), dict[tuple[str, int], int]()
    for side, word in enumerate((a, b)):
        rows = (table := _count(store, word, where, word_class)).rows
        for relation, collocate, count, score, _, total, *_ in zip(*rows.to_pydict().values(), strict=True):
            scores.setdefault((relation, collocate), [(0, None)] * 2)[side] = count, score
            totals[relation, side] = total
        sure.update(
            zip(
                *_sure(table, min_count).select(["relation", "word"]).to_pydict().values(),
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
