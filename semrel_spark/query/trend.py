"""How often a word or a query occurs for each value of a field of the documents."""

from typing import NamedTuple

import numpy as np

from semrel_spark.errors import UserError
from semrel_spark.query import hits, subcorpora
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored
from semrel_spark.query.subcorpora import Where
lazy from semrel_spark.query import tallies  # needs Numba


class Point(NamedTuple):
    value: str | None  # None for the documents that lack the field
    count: int  # type: ignore[assignment]
    per_million: float
    words: int
    documents: int  # that hold a hit


def grouping(store: Stored, name: str) -> tuple[list[str | None], np.ndarray]:
    """The values of a field in their order, numbers first and by size; and the index of each document's."""
    values, owners = subcorpora.field(store, name)
    ordered: list[str | None] = [
        *sorted({own for own in values if own is not None}, key=subcorpora.sort_key),
        None,
    ]
    numbers = {value: number for number, value in enumerate(ordered)}
    return ordered, np.array([numbers[value] for value in values])[owners]


def by_field(store: Stored, query: str, name: str, where: Where) -> Rows[Point]:
    found, (ordered, groups) = hits.find(store, query), grouping(store, name)
    if ordered == [None]:
        raise UserError(f"No document has a value for {name!r}.")
    chosen = subcorpora.choose(store, where)
    chosen = (subcorpora.counted(store) if chosen is None else chosen)[:-1]
    counts = np.bincount(store.text.documents_at(found.starts), minlength=len(groups))
    columns = (
        np.bincount(groups, own * chosen, len(ordered)).astype(np.int64).tolist()
        for own in (counts, tallies.words_by_document(store), counts > 0)
    )
    return Rows(
        Point,
        (
            Point(value, count, count * 1e6 / words, words, documents)
            for value, count, words, documents in zip(ordered, *columns, strict=True)
            if words
        ),
    )
