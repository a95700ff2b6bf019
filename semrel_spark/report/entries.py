"""What the tables say of some entries. None of it needs the text."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.query import communities, frequencies, relations
from semrel_spark.query.comparison import Lists
from semrel_spark.query.result import Result
from semrel_spark.store.tables import lists, sorting_order

_CENTRAL = 12  # words of a community


def _joined(numbers: np.ndarray, lengths: np.ndarray) -> list[str]:
    """With commas, so that the page parses only those of the word that it shows."""
    return list(pc.binary_join(lists(pa.array(numbers).cast(pa.string()), lengths), ",").to_pylist())


def context_lists(result: Result, lists: Lists, words: range) -> bytes:
    """Whole lists, best first, from which the page compares any two words.

    Four runs of integers: each list's length; and for all rows the columns, twice the weights (or the ranks)
    plus 1 where a word is its own context, and the counts. A run is a byte that says how many bytes its
    numbers take, and then their lowest bytes, their next, and so on, which compresses well.
    """
    lengths, own = (
        np.diff(lists.vectors.starts[words.start : words.stop + 1]),
        lists.span(words.start, words.stop),
    )
    bits = own.score.view(np.int32).astype(
        np.int64
    )  # they rise with a positive float, and fall with a negative
    falling = (1 << 31) - 1 - (bits ^ bits >> 63 & 0x7FFFFFFF)
    order = sorting_order(np.repeat(np.arange(len(words)), lengths) << 32 | falling)
    values = 2 * (own.weight if result.by_cosine else own.rank) + (own.rank == 0)
    runs = []
    for numbers in (lengths, *(column.take(order) for column in (own.column, values, own.count))):
        width = -(-int(numbers.max(initial=0)).bit_length() // 8)
        runs += [bytes([width]), *((numbers >> 8 * i).astype(np.uint8).tobytes() for i in range(width))]
    return b"".join(runs)


def _shortened(distances: Any) -> Any:
    """To the middle of their millionth. Rounding could land on a tie, which the page would round again."""
    return np.where(distances % 1, (np.floor(distances * 1e6) + 0.5) / 1e6, distances).round(7)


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
            words, _joined(ids, lengths), _joined(_shortened(distances), lengths), strict=True
        ):
            found.append(
                {
                    "alone": int(result.counts[word]),
                    "forms": forms[word],
                    "neighbours": near,
                    "distances": far,
                    "kinds": [
                        (other, *own[:2], own[2] and float(_shortened(own[2])))
                        for other, own in kinds[word].items()
                    ],
                    "community": self._communities.get(word),
                }
            )
        return found
