"""The hits that a concordance or a list of examples is asked for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from semrel_spark.corpus.stream import DOCUMENT
from semrel_spark.errors import UserError
from semrel_spark.query import cql, entries, hits, senses, sketch, subcorpora
from semrel_spark.query.hits import Hits
from semrel_spark.query.stored import Stored
from semrel_spark.query.subcorpora import Where
lazy from semrel_spark.query import occurrences  # needs Numba

SENSE_CLUES = 1000  # words for each sense

_SENSE_REACH = 25  # tokens on each side
_AT_ONCE = 1 << 16  # hits


class Search(NamedTuple):
    """What narrows the hits of a query."""

    where: Where = None
    near: str | None = None  # a context, as `contexts` and `collocates` show it
    alone: bool = False  # outside longer entries
    relation: str | None = None  # with the next two, a row of the sketch
    collocate: str | None = None
    word_class: str | None = None
    sense: int | None = None  # from 1, as `senses` lists them
    form: str | None = None  # as `forms` lists it


def senses_of(store: Stored, every: Sequence[senses.Sense], found: Hits) -> np.ndarray:
    """Each hit's sense, from 1, or 0 if it is unclear. `every` has SENSE_CLUES contexts for each.

    A hit has the sense whose contexts stand around it: two or more, of twice the weight of another's.
    """
    text, (firsts, terms) = store.text, store.entry_terms
    clues = np.zeros((store.term_index.size, len(every)), np.float32)
    for number, own in enumerate(every):
        words = np.array([store.ids[context] for context in own.contexts], np.int64)
        ranks = np.flatnonzero(firsts[words + 1] - firsts[words] == 1)
        clues[terms[firsts[words[ranks]]], number] = 1 / np.log2(ranks + 8)
    steps, numbers = np.arange(_SENSE_REACH), [np.empty(0, np.int64)]
    for first in range(0, len(found.starts), _AT_ONCE):
        starts, ends, _ = found.take(slice(first, first + _AT_ONCE))
        scores, seen = np.zeros((2, len(starts), len(every)))
        for offsets in (starts[:, None] - 1 - steps, ends[:, None] + steps):
            forms = text.forms_at(offsets)
            weights = ~np.logical_or.accumulate(forms == DOCUMENT, axis=1) / np.sqrt(steps + 1)
            near = clues[text.term_of[forms]] * weights[..., None]
            scores += near.sum(axis=1)
            seen += (near > 0).sum(axis=1)
        best, (second, highest) = scores.argmax(axis=1), np.sort(scores.round(6))[:, -2:].T
        numbers.append((best + 1) * ((seen[np.arange(len(best)), best] > 1) & (highest > 2 * second)))
    return np.concatenate(numbers)


def _in_sense(store: Stored, query: str, found: Hits, sense: int) -> Hits:
    every = senses.of_entry(store, entries.require(store, query), SENSE_CLUES)
    if not 1 <= sense <= len(every):
        raise UserError(
            f"{query!r} has {len(every)} sense{'s' * (len(every) > 1)}, so there is no sense {sense}."
        )
    return found if len(every) == 1 else found.take(senses_of(store, every, found) == sense)


def _written(store: Stored, found: Hits, form: str) -> Hits:
    if (found.ends - found.starts > 1).any():
        raise UserError("A form is asked of a single word. For a phrase as it is written, use CQL.")
    forms, rows = store.text.describe(store.text.forms_at(found.starts))
    return found.take(np.array(pc.equal(forms["word"], form.encode(errors="replace").decode()))[rows])


def find(store: Stored, query: str, search: Search) -> Hits:
    """In the order of the documents, and within each in that of its text."""
    is_sketch_row = bool(search.relation or search.collocate)
    if bool(search.near) + search.alone + is_sketch_row > 1:
        raise UserError("Ask for one of: a word that is near, uses that are alone, or a row of the sketch.")
    if (search.near or search.alone or search.sense) and cql.is_query(query) and store.id_of(query) is None:
        raise UserError(
            "A context, a sense and uses that are alone belong to an entry, not to a query in CQL."
        )
    chosen = subcorpora.choose(store, search.where)
    if search.near:
        found = occurrences.with_context(store, query, search.near)
    else:
        found = occurrences.alone(store, query) if search.alone else hits.find(store, query)
    found = sketch.of_class(store, found.within(store, chosen), search.word_class)
    if search.form is not None:
        found = _written(store, found, search.form)
    if is_sketch_row:
        found = sketch.hits_of_row(store, found, search.relation, search.collocate)
    if search.sense is not None:
        found = _in_sense(store, query, found, search.sense)
    if store.text.is_in_order:
        return found
    return found.take(np.argsort(store.text.documents_at(found.starts), kind="stable"))


def first(store: Stored, query: str, search: Search, n: int | None) -> tuple[Hits, int]:
    """At least the first `n` hits of `find`, and how many there are. For one word, its count tells that."""
    is_plain = search == Search() and not cql.is_query(query) and store.text.is_in_order
    if n is not None and is_plain and len(terms := entries.known_terms(store, query)) == 1:
        total = store.term_index.term(terms[0])["count"]
        starts = store.text.scan_first(store.text.term_of == terms[0], min(n, total))
        return Hits(starts, starts + 1, starts), total
    found = find(store, query, search)
    return found, len(found.starts)
