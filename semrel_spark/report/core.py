"""What the page needs before anything else: the vocabulary, its tree, and what the result can answer."""

import re
from typing import Any

import numpy as np

from semrel_spark.export.tables import NOT_KEPT_AS_TEXT
from semrel_spark.method import slots, vectors
from semrel_spark.query import collocations, links, relations, subcorpora, trend
from semrel_spark.query.result import Result
from semrel_spark.store.tables import arrays

_FACETS, _VALUES = 3, 40  # fields that the page offers, and the most values of one
_DATED = re.compile(r"(?<!\d)(1\d|20)\d\d(?!\d)")


def _facet(result: Result, name: str) -> dict[str, Any] | None:
    """A field, or else its years or decades, if that puts the documents into a few groups."""
    values, owners = subcorpora.field(result, name)
    some = [values[owner] or "" for owner in owners[:: len(owners) // 200 + 1]]
    is_dated = sum(bool(_DATED.search(own)) for own in some) > 0.9 * sum(map(bool, some))
    for field in [name] * (name != "file" and len(values) <= _VALUES) + [
        f"{name}.year",
        f"{name}.decade",
    ] * is_dated:
        ordered, groups = trend.grouping(result, field)
        sizes = np.bincount(groups, subcorpora.counted(result)[:-1], len(ordered))[:-1]
        if 2 <= np.count_nonzero(sizes) <= min(_VALUES, sizes.sum() / 2):
            return {
                "field": field,
                "values": [own for own, size in zip(ordered, sizes, strict=False) if size],
            }
    return None


def facets(result: Result) -> list[dict[str, Any]]:
    """The fields that suit keywords and trends. The corpus's own come before the names of its files."""
    names = subcorpora.fields(result) if result.has_text else []
    found = (_facet(result, name) for name in sorted(names, key=("file", "name").__contains__))
    return list(filter(None, found))[:_FACETS]


def _tree(result: Result) -> dict[str, Any]:
    tree = result.dendrogram
    joins, centrality = tree.linkage(), tree.centrality(np.zeros(len(result.words), np.int8))
    lefts, rights, distances = arrays(tree.joins, "left_word", "right_word", "word_distance")
    return {
        "prominence": np.argsort(np.argsort(-centrality, kind="stable")).tolist(),
        "lefts": joins[:, 0].astype(int).tolist(),
        "rights": joins[:, 1].astype(int).tolist(),
        "heights": joins[:, 2].round(8).tolist(),
        "links": [lefts.tolist(), rights.tolist(), distances.round(8).tolist()],
    }


def core(result: Result) -> dict[str, Any]:
    found = {
        "name": result.root.rpartition("/")[2],
        "language": result.term_index.language.code,
        "longest": result.settings["collocations"]["max_words"],
        "measures": collocations.ORDERS,
        "groups": [[group.group, group.excluded] for group in result.triage(0)],
        "facets": facets(result),
        "quotes": result.may_quote,
        "sketchSource": links.source(result) if result.has_text else None,
        "hasKinds": "relations" in result.tables,
        "kindsFrom": relations.SHOWN_FROM,
        "notKeptAsText": NOT_KEPT_AS_TEXT,
        "words": [],
    }
    if not result.has_thesaurus:
        return found
    return found | {
        "words": result.words,
        "markers": result.context_words[len(result.words) :],
        "slots": [
            slots.describe(slot, "\0") for slot in sorted(slots.EVERY, key=lambda slot: slot % slots.SPAN)
        ],
        "cosine": result.by_cosine,
        "one": vectors.ONE,
        "rankDifferences": result.settings["neighbours"]["rank_differences"],
        "tree": _tree(result),
    }
