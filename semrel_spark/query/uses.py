"""Senses by grammar: groups of like collocates in one relation, as `charge a fee, a toll, a fare`.

A meaning that is spread over many topics has no cluster among a word's window contexts, but its objects or
modifiers still resemble one another. They are grouped by average link on the thesaurus's own cosine.
"""

from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np
lazy from scipy import sparse
lazy from scipy.cluster import hierarchy

from semrel_spark.method.senses import cosines_of
from semrel_spark.query import comparison, sketch
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored

_COLLOCATES, _LEAST_SCORE = 40, 4.0  # of each relation
_ALIKE, _SMALLEST = 0.05, 3  # the mean cosine in a group, and its words
_NO_SENSE_IN = ("_ PREP", "PREP _", "_ and/or X", "conj", "advmod", "compound:prt", "punct", "dep")


class Use(NamedTuple):
    relation: str
    count: int  # type: ignore[assignment]
    collocates: list[str]  # most typical first
    form: str  # with the first of them


def _groups(lists: list[comparison.ContextList]) -> np.ndarray:
    starts = np.cumsum([0, *(len(own.column) for own in lists)])
    weights, columns = (
        np.concatenate([getattr(own, name) for own in lists]) for name in ("weight", "column")
    )
    vectors = sparse.csr_array((weights, columns, starts), (len(lists), columns.max(initial=0) + 1))
    distances = 1 - cosines_of((vectors @ vectors.T).toarray())[np.triu_indices(len(lists), 1)]
    return np.asarray(
        hierarchy.fcluster(hierarchy.linkage(distances.clip(0).round(9), "average"), 1 - _ALIKE, "distance")
    )


def of_word(store: Stored, word: str, n: int | None) -> Rows[Use]:
    """The commonest first."""
    usable = [
        row
        for row in sketch.of_word(store, word, _COLLOCATES, None, None, None, None)
        if row.score >= _LEAST_SCORE
        and row.word in store.ids
        and not row.word[0].isupper()
        and not row.relation.startswith(_NO_SENSE_IN)
    ]
    lists, found = comparison.Lists(store, [store.ids[row.word] for row in usable]), []
    for relation, listed in groupby(usable, attrgetter("relation")):
        if len(rows := list(listed)) < _SMALLEST:
            continue
        labels = _groups([lists[store.ids[row.word]] for row in rows])
        for label in np.flatnonzero(np.bincount(labels) >= _SMALLEST):
            own = [rows[i] for i in np.flatnonzero(labels == label)]
            found.append(Use(relation, sum(row.count for row in own), [row.word for row in own], own[0].form))
    return Rows(Use, sorted(found, key=lambda use: (-use.count, use.relation, use.collocates))[:n])
