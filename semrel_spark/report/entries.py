"""What the tables say of some entries. None of it needs the text."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.query import communities, frequencies, relations
from semrel_spark.query.comparison import ContextList
from semrel_spark.query.result import Result
from semrel_spark.store.tables import lists

_CENTRAL = 12  # words of a community


def _joined(numbers: np.ndarray, lengths: np.ndarray) -> list[str]:
    return list(pc.binary_join(lists(pa.array(numbers).cast(pa.string()), lengths), ",").to_pylist())


def context_lists(result: Result, found: Sequence[ContextList]) -> list[dict[str, Any]]:
    """Whole lists, best first, from which the page compares any two words.

    `values` are weights under cosine, and else ranks. `own` are the rows in which a word is its own context.
    Numbers are joined by commas, so that the page parses only those of the words that it shows.
    """
    lengths = np.array([len(own.column) for own in found])
    order = np.concatenate([np.argsort(-own.score, kind="stable") for own in found]) + np.repeat(
        np.cumsum(lengths) - lengths, lengths
    )
    columns, values, counts, ranks = (
        np.concatenate([getattr(own, name) for own in found])[order]
        for name in ("column", "weight" if result.by_cosine else "rank", "count", "rank")
    )
    rows = zip(
        *(_joined(own, lengths) for own in (columns, values, counts)),
        np.split(ranks == 0, np.cumsum(lengths)[:-1]),
        strict=True,
    )
    return [
        {"columns": a, "values": b, "counts": c, "own": own.nonzero()[0].tolist()} for a, b, c, own in rows
    ]


class Entries:
    def __init__(self, result: Result, words: Sequence[int]) -> None:
        """For these entries. Each table is searched once, however many they are."""
        self._result = result
        self._forms, self._kinds = frequencies.forms_of(result, words), relations.of_words(result, words)

    @cached_property
    def _communities(self) -> dict[int, tuple[int, list[int]]]:
        """For each word, the size of its community and its most central words."""
        shown: dict[int, tuple[int, list[int]]] = {}
        if "communities" in self._result.tables:
            for own in communities.members(self._result.table("communities")):
                shown |= dict.fromkeys(own.tolist(), (len(own), own[:_CENTRAL].tolist()))
        return shown

    def of(self, words: Sequence[int]) -> list[dict[str, Any]]:
        result, forms, kinds, found = self._result, self._forms, self._kinds, []
        neighbours = [result.neighbours_of(word) for word in words]
        lengths = np.array([len(ids) for ids, _ in neighbours])
        ids, distances = (np.concatenate(column) for column in zip(*neighbours, strict=True))
        for word, near, far in zip(
            words, _joined(ids, lengths), _joined(distances.round(6), lengths), strict=True
        ):
            found.append(
                {
                    "alone": int(result.counts[word]),
                    "forms": forms[word],
                    "neighbours": near,
                    "distances": far,
                    "kinds": [(other, *own) for other, own in kinds[word].items()],
                    "community": self._communities.get(word),
                }
            )
        return found
