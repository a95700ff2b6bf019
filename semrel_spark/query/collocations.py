"""Ranked phrases, a word's collocates, and the summary of the triage."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.errors import UserError
from semrel_spark.method import measures, slots, triage
from semrel_spark.query import entries, frames, subcorpora
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored
from semrel_spark.query.subcorpora import Where
from semrel_spark.store.facts import (
    CollocationFacts,
    VocabularyFacts,
)
from semrel_spark.store.tables import arrays
lazy from semrel_spark.query import recounting  # needs Numba

ORDERS = ("termhood", "count", *measures.MEASURES)


class Collocation(NamedTuple):
    words: tuple[str, ...]  # in their dictionary form
    count: int  # type: ignore[assignment]
    documents: int
    termhood: float
    pmi: float
    npmi: float
    t: float
    chi2: float
    llr: float
    log_dice: float
    left_count: int  # of all words but the last
    right_count: int
    total: int
    tags: str
    nested: bool
    name: bool
    group: int | None
    excluded: bool


class Collocate(NamedTuple):
    word: str
    count: int  # type: ignore[assignment]
    score: float


class Group(NamedTuple):
    """A row of Ben Mohamed et al.'s Table I, with the centroid and samples as in their Tables II and III."""

    group: int
    size: int
    share: float
    excluded: bool
    pmi: float | None
    t: float | None
    llr: float | None
    samples: list[str]


class Filter(NamedTuple):
    size: int | None = None
    min_count: int = 0
    min_score: float | None = None
    group: int | None = None
    tags: str | None = None  # such as "ADJ NOUN"; each may be a prefix, or * for any
    names: bool | None = None  # only those, or none of them
    nested: bool | None = None
    excluded: bool | None = None
    where: Where = None  # the documents to count in


def _check_order(measure: str, choices: tuple[str, ...] = ORDERS) -> None:
    if measure not in choices:
        raise UserError(f"Unknown measure {measure!r}. Choose from {', '.join(choices)}.")


def _holding(store: Stored, terms: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose phrase holds these terms in a row, and at which of its words they start."""
    column = store.stored("collocations").read(["term_ids"])[0]
    ends, flat = np.cumsum(pc.list_value_length(column)), pc.list_flatten(column).to_numpy()
    hits = np.flatnonzero(flat == terms[0])
    rows = np.searchsorted(ends, hits, "right")
    found = hits + len(terms) <= ends[rows]
    for offset, term in enumerate(terms):
        found &= flat[np.minimum(hits + offset, len(flat) - 1)] == term
    return rows[found], (hits - np.append(0, ends)[rows])[found]


def _passing(
    store: Stored, measure: str, only: Filter, rows: pa.Table | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each row passes, and its score. The rows are those of the table `collocations` unless given."""
    tests = {
        "size": only.size,
        "group": only.group,
        "name": only.names,
        "nested": only.nested,
        "excluded": only.excluded,
    }
    tests = {name: value for name, value in tests.items() if value is not None}
    if rows is None:
        rows = store.stored("collocations").read(
            list({measure, "count", *tests, *["tags"] * bool(only.tags)})
        )
    scores = rows[measure].to_numpy()
    passes = (rows["count"].to_numpy() >= only.min_count) & (
        only.min_score is None or scores >= only.min_score
    )
    for name, value in tests.items():
        passes &= rows[name].to_numpy() == value
    if only.tags:
        store.require_tags()
        pattern = " ".join(re.escape(tag.rstrip("*")) + r"\S*" for tag in only.tags.split())
        passes &= pc.match_substring_regex(rows["tags"], f"^{pattern}$").to_numpy()
    return passes, scores


def best_first(rows: pa.Table, scores: np.ndarray | pa.ChunkedArray) -> np.ndarray:
    """The order of collocations: by score, then by count, then by code points."""
    keys = pa.table({"score": scores, "count": rows["count"], "phrase": pc.binary_join(rows["words"], " ")})
    order = pc.sort_indices(keys, [("score", "descending"), ("count", "descending"), ("phrase", "ascending")])
    return np.asarray(order)


def candidates(rows: np.ndarray, scores: np.ndarray, n: int | None) -> np.ndarray:
    """The `n` rows of highest score, and those that tie with the last."""
    if n is not None and 0 <= n < len(rows):
        return rows[scores[rows] >= np.partition(scores[rows], -n)[-n]] if n else rows[:0]
    return rows


def _best(store: Stored, rows: np.ndarray, scores: np.ndarray, n: int | None) -> pa.Table:
    found = store.stored("collocations").take(rows := candidates(rows, scores, n))
    return found.take(best_first(found, scores[rows])[:n])


def as_rows(found: pa.Table) -> Rows[Collocation]:
    rows = zip(*(found[name].to_pylist() for name in Collocation._fields), strict=True)
    return Rows(Collocation, (Collocation(tuple(words), *rest) for words, *rest in rows))


def _ranked_among(store: Stored, rows: pa.Table, measure: str, only: Filter, n: int | None) -> pa.Table:
    if (chosen := subcorpora.choose(store, only.where)) is not None:
        rows = recounting.phrases(store, chosen, rows)
    passes, scores = _passing(store, measure, only, rows)
    rows = rows.take(candidates(np.flatnonzero(passes), scores, n))
    return rows.take(best_first(rows, rows[measure])[:n])


def ranked(store: Stored, word: str | None, measure: str, only: Filter, n: int | None) -> Rows[Collocation]:
    _check_order(measure)
    columns = [*Collocation._fields, "term_ids", "size"]
    if word is None and only.where:
        return as_rows(_ranked_among(store, store.stored("collocations").read(columns), measure, only, n))
    passes, scores = _passing(store, measure, only)
    if word is None:
        return as_rows(_best(store, np.flatnonzero(passes), scores, n))
    rows = np.unique(_holding(store, terms := entries.known_terms(store, word))[0])
    rows = rows if only.where else candidates(rows[passes[rows]], scores, n)
    found = [store.stored("collocations").take(rows).select(columns)]
    found += [frames.of_term(store, terms[0])] if len(terms) == 1 and store.has_text else []
    return as_rows(
        _ranked_among(store, pa.concat_tables(found, promote_options="permissive"), measure, only, n)
    )


def beside(
    store: Stored, word: str, side: str, measure: str, min_count: int, n: int | None, where: Where
) -> Rows[Collocate]:
    """The words just to the left or right of a word, as they are written there."""
    _check_order(measure)
    terms = entries.known_terms(store, word)
    rows, offsets = _holding(store, terms)
    listed = store.stored("collocations").take(rows[offsets == (side == "left")])
    found = _ranked_among(
        store, listed, measure, Filter(len(terms) + 1, min_count, where=where), n
    ).to_pylist()
    return Rows(
        Collocate,
        (Collocate(r["words"][0 if side == "left" else -1], r["count"], float(r[measure])) for r in found),
    )


def in_window(store: Stored, word: str, measure: str, min_count: int, n: int | None) -> Rows[Collocate]:
    _check_order(measure, ORDERS[1:])
    own = entries.require(store, word)
    names, others, counts = arrays(store.stored("pairs").rows_of([own]), "slot", "context_id", "count")
    others, counts = (column[(names == slots.WINDOW) & (counts >= min_count)] for column in (others, counts))
    positions, window = store.facts(VocabularyFacts).positions, store.settings["window"]["size"]
    table = measures.window_table(counts, store.counts[own], store.counts[others], positions, window)
    if measure == "log_dice":  # defined on the words' own frequencies
        table = table._replace(left=store.counts[own], right=store.counts[others])
    scores = table.joint if measure == "count" else measures.MEASURES[measure](table)
    best = np.argsort(-scores, kind="stable")[:n]
    return Rows(
        Collocate, (Collocate(store.words[others[i]], int(counts[i]), float(scores[i])) for i in best)
    )


def groups(store: Stored, samples: int) -> Rows[Group]:
    facts = store.facts(CollocationFacts)
    numbers, scores = arrays(store.stored("collocations").read(["group", "llr"]), "group", "llr")
    rows = Rows(Group)
    for group in (group for group in facts.groups if group["size"]):
        best = _best(store, np.flatnonzero(numbers == group["group"]), scores, samples)["words"].to_pylist()
        share, centroid = group["size"] / max(facts.bigrams, 1), group["centroid"] or (None, None, None)
        pmi, t, llr = centroid
        rows.append(
            Group(
                group["group"], group["size"], share, group["excluded"], pmi, t, llr, [*map(" ".join, best)]
            )
        )
    return rows


def scatter(store: Stored, n: int) -> tuple[np.ndarray, pa.Table]:
    """About `n` bigrams for the paper's Fig. 3, some from every group: scaled points, and their rows."""
    numbers, scores = arrays(store.stored("collocations").read(["group", "termhood"]), "group", "termhood")
    facts = store.facts(CollocationFacts)
    picked = []
    for group in facts.groups:
        rows = np.flatnonzero(numbers == group["group"])
        picked.append(rows[np.argsort(-scores[rows])][:: len(rows) * len(facts.groups) // n + 1])
    found = store.stored("collocations").take(np.sort(np.concatenate(picked)))
    return triage.scale(np.column_stack(arrays(found, *triage.AXES)), np.array(facts.maxima)), found
