"""Why two words are near: by the contexts that they share, or link by link along the tree."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from semrel_spark.query import comparison
from semrel_spark.query.comparison import Context, Shared
from semrel_spark.query.concordance import Line
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored


class Link(NamedTuple):
    a: str
    b: str
    distance: float
    weakest: bool
    contexts: list[str]


class Explanation(NamedTuple):
    a: str
    b: str
    distance: float
    shared: Rows[Shared]
    only_a: Rows[Context]
    only_b: Rows[Context]
    examples_a: Rows[Line]
    examples_b: Rows[Line]

    def _repr_html_(self) -> str:
        sections = [(name, section) for name, section in self._asdict().items() if isinstance(section, Rows)]
        return f"<p>Distance {self.distance:.3f}</p>" + "".join(
            f"<h4>{n}</h4>{p._repr_html_()}" for n, p in sections
        )


def of_pair(store: Stored, ids: list[int], n: int, examples: list[Rows[Line]]) -> Explanation:
    first, second = comparison.load_lists(store, ids)
    return Explanation(
        store.words[ids[0]],
        store.words[ids[1]],
        comparison.distance(store, ids, (first, second)),
        comparison.shared(store, first, second, n),
        comparison.apart(store, first, second, n),
        comparison.apart(store, second, first, n),
        *examples,
    )


def of_chain(store: Stored, words: list[int], shown: int) -> Rows[Link]:
    lists = comparison.load_lists(store, words)
    distances = [
        comparison.distance(store, *pair) for pair in zip(pairwise(words), pairwise(lists), strict=True)
    ]
    weakest = np.argmax(distances) if distances else -1
    links = Rows(Link)
    for i, length in enumerate(distances):
        contexts = [row.context for row in comparison.shared(store, lists[i], lists[i + 1], shown)]
        links.append(
            Link(store.words[words[i]], store.words[words[i + 1]], length, bool(i == weakest), contexts)
        )
    return links
