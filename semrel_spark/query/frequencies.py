"""Frequency lists: of entries, of forms as written, and of whole terms and names."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.language import PUNCTUATION, STOP
from semrel_spark.corpus.terms import field_of
from semrel_spark.errors import UserError
from semrel_spark.query import subcorpora
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored
from semrel_spark.query.subcorpora import Where
from semrel_spark.store.facts import CorpusFacts, LexiconFacts
from semrel_spark.store.tables import arrays
lazy from semrel_spark.query import tallies  # needs Numba


class Frequency(NamedTuple):
    word: str
    count: int  # type: ignore[assignment]
    per_million: float  # words
    documents: int | None  # None in a result of format 1
    in_phrases: int | None  # of `count`, the uses inside longer entries; None where nothing is merged
    stop_word: bool


class Form(NamedTuple):
    form: str
    count: int  # type: ignore[assignment]


def documents(store: Stored, name: str, size: int) -> pa.Array:
    """By id, for `form` or `term`."""
    if f"{name}_documents" not in store.tables:
        return pa.nulls(size, pa.int64())
    ids, counts = arrays(store.stored(f"{name}_documents").read(), f"{name}_id", "documents")
    return pa.array(np.bincount(ids, counts, size).astype(np.int64))


class Subcorpus:
    """The chosen documents of a result, or all of them.

    It has so many `words`, and `size` documents. `counts` and `documents` are by term.
    """

    def __init__(self, store: Stored, chosen: np.ndarray | None) -> None:
        self.store, self.chosen = store, chosen
        if chosen is None:
            self.words, self.size = store.facts(LexiconFacts).words, store.facts(CorpusFacts).documents
            self.counts = store.term_index.column("count").to_numpy()
        else:
            self._tally = tallies.of_terms(store, chosen)
            self.words, self.size = tallies.words_in(store, self._tally), int(chosen.sum())
            self.counts = self._tally.counts

    @property
    def documents(self) -> pa.Array:
        if self.chosen is None:
            return documents(self.store, "term", len(self.counts))
        return pa.array(self._tally.documents)


def _forms(store: Stored, chosen: np.ndarray | None) -> pa.Table:
    forms = store.term_index.forms
    counts, spread = (
        (forms["count"], documents(store, "form", len(forms)))
        if chosen is None
        else tallies.of_forms(store, chosen)
    )
    kinds = store.term_index.column("kind").take(forms["term_id"])
    rows = pa.table({"word": field_of(forms["form"], 0), "count": counts, "kind": kinds, "documents": spread})
    rows = rows.group_by("word", use_threads=False).aggregate(
        [("count", "sum"), ("documents", "max"), ("kind", "min")]
    )
    rows = rows.rename_columns({"count_sum": "count", "documents_max": "documents", "kind_min": "kind"})
    return rows.append_column("in_phrases", pa.nulls(len(rows), pa.int64()))


def _terms(store: Stored, chosen: np.ndarray | None) -> pa.Table:
    terms = store.term_index.terms
    counts, spread = (
        (terms["count"], documents(store, "term", len(terms)))
        if chosen is None
        else tallies.of_terms(store, chosen)
    )
    in_phrases = pa.nulls(len(terms), pa.int64())
    if store.has_thesaurus and chosen is None:
        starts, held = store.entry_terms
        lengths = np.diff(starts)
        in_phrases = np.bincount(held, np.repeat(store.counts * (lengths > 1), lengths), len(terms)).astype(
            np.int64
        )
    columns = {"word": terms["label"], "count": counts, "kind": terms["kind"]}
    return pa.table(columns | {"documents": spread, "in_phrases": in_phrases})


def _phrase_entries(store: Stored) -> pa.Table:
    entries = store.stored("vocabulary").read()
    return entries.filter(pc.greater(pc.list_value_length(entries["term_ids"]), 1))


def _phrases_in(store: Stored, chosen: np.ndarray | None) -> pa.Table:
    if chosen is None:
        return phrases(store).drop_columns("name")
    entries = _phrase_entries(store)
    counts, spread = tallies.of_phrases(store, chosen, entries["term_ids"])
    return pa.table({"word": entries["word"], "count": counts, "documents": spread})


def phrases(store: Stored, words: Sequence[int] | None = None) -> pa.Table:
    """The entries that are phrases: word, count, documents, in_phrases, name. Counts take in nested uses."""
    entries = _phrase_entries(store) if words is None else store.stored("vocabulary").read().take(words)
    listed = store.stored("collocations").read(["count", "documents", "name"])
    listed = listed.take(store.collocation_rows(entries["term_ids"]))
    # A protected phrase need not be among the collocations.
    counts, spread = (pc.coalesce(listed[name], entries[name]) for name in ("count", "documents"))
    columns = {"word": entries["word"], "count": counts, "documents": spread}
    return pa.table(
        columns
        | {"in_phrases": pc.subtract(counts, entries["count"]), "name": listed["name"].fill_null(False)}
    )


def table(store: Stored, of: str, min_count: int = 0, where: Where = None) -> pa.Table:
    """The columns of `Frequency`, commonest first."""
    if of not in ("entries", "forms"):
        raise UserError(f"Unknown list {of!r}. Choose from entries, forms.")
    chosen = subcorpora.choose(store, where)
    rows = _forms(store, chosen) if of == "forms" else _terms(store, chosen)
    words = store.facts(LexiconFacts).words
    if chosen is not None:
        words = pc.sum(rows["count"].filter(pc.not_equal(rows["kind"], PUNCTUATION))).as_py()
    if of == "entries" and store.has_thesaurus:
        rows = pa.concat_tables([rows, _phrases_in(store, chosen)], promote_options="default")
    kinds = rows["kind"].fill_null(0)
    rates = pa.array(rows["count"].to_numpy() * 1e6 / max(words, 1))
    rows = rows.append_column("per_million", rates).append_column("stop_word", pc.equal(kinds, STOP))
    is_frequent = pc.greater_equal(rows["count"], max(min_count, int(chosen is not None)))
    rows = rows.filter(pc.and_(pc.not_equal(kinds, PUNCTUATION), is_frequent))
    return rows.select(Frequency._fields).sort_by([("count", "descending"), ("word", "ascending")])


def ranked(store: Stored, of: str, n: int | None, min_count: int, where: Where) -> Rows[Frequency]:
    return Rows(
        Frequency, (Frequency(**row) for row in table(store, of, min_count, where).slice(0, n).to_pylist())
    )


def forms_of(store: Stored, words: Sequence[int]) -> dict[int, Rows[Form]]:
    """The written forms of entries. Of a phrase only the dictionary form is stored, with all its uses."""
    starts, terms = store.entry_terms
    found = {word: Rows(Form) for word in words}
    by_term = {
        int(terms[starts[word]]): found[word] for word in words if starts[word + 1] - starts[word] == 1
    }
    forms = store.term_index.forms_of([*by_term])
    rows = pa.table({"term": forms["term_id"], "form": field_of(forms["form"], 0), "count": forms["count"]})
    rows = rows.group_by(["term", "form"]).aggregate([("count", "sum")])
    for term, *form in zip(
        *rows.sort_by([("count_sum", "descending"), ("form", "ascending")]).to_pydict().values(), strict=True
    ):
        by_term[term].append(Form(*form))
    if longer := [word for word in words if not found[word]]:
        for word, row in zip(longer, phrases(store, longer).to_pylist(), strict=True):
            found[word].append(Form(row["word"], row["count"]))
    return found
