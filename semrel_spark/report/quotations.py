"""Lines as the page takes them: before, match, after and document, with tabs between. No token has a tab."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.query import concordance, search, senses
from semrel_spark.query.concordance import Line
from semrel_spark.query.hits import Hits
from semrel_spark.query.result import Result

FOR_A_SENSE = 3


def packed(tables: Iterable[pa.Table]) -> list[str]:
    columns = (
        table.select(Line._fields).cast(pa.schema(dict.fromkeys(Line._fields, pa.string())))
        for table in tables
    )
    return [line for own in columns for line in pc.binary_join_element_wise(*own.columns, "\t").to_pylist()]


def of_hits(result: Result, found: Hits) -> list[str | None]:
    """A line for each hit, or None for each if the result must quote nothing."""
    if not result.may_quote or not len(found.starts):
        return [None] * len(found.starts)
    return [*packed(concordance.batches(result, found, None))]


def by_sense(
    finder: senses.Finder, word: int, found: Hits | None, judged: int
) -> list[tuple[senses.Sense, Hits | None]]:
    """A word's senses. If it has several, each comes with its hits among a sample of so many."""
    every = senses.of_word(finder, word, search.SENSE_CLUES)
    listed = senses.shortened(every, senses.LISTED)
    if found is None or len(every) == 1:
        return [(own, None) for own in listed]
    numbers = search.senses_of(finder.store, every, found := concordance.sample(found, judged))
    return [(own, found.take(np.flatnonzero(numbers == number))) for number, own in enumerate(listed, 1)]
