"""The kinds of relation between close words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.errors import UserError
from semrel_spark.query import entries
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored
from semrel_spark.store.tables import StoredTable

SAME_MEANING = ("synonym", "variant", "abbreviation")
KINDS = (*SAME_MEANING, "opposite", "broader", "sister")

SHOWN_FROM = 0.25  # the confidence at which a neighbour is labelled


class Relation(NamedTuple):
    a: str
    b: str  # the broader word, or the long form
    kind: str
    confidence: float


class Labelled(NamedTuple):
    word: str
    distance: float
    kind: str | None  # what it is to the word asked about, so `narrower` too
    confidence: float | None


def _stored(store: Stored) -> StoredTable:
    if "relations" not in store.tables and store.has_thesaurus:
        raise UserError(
            f"{store.root} has no kinds of relation. Build it again with this release, with the preset tuned "
            "and relations.find=true."
        )
    return store.stored("relations")


def table(store: Stored) -> pa.Table:
    return _stored(store).read()


def best_first(rows: pa.Table) -> pa.Table:
    return rows.sort_by([("confidence", "descending"), ("a", "ascending"), ("b", "ascending")])


def _of_words(store: Stored, words: Sequence[int]) -> pa.Table:
    """Only the ids of the other rows are read."""
    ids = _stored(store).read(["a_id", "b_id"])
    is_own = pc.or_(*(pc.is_in(column, pa.array(words, pa.int32())) for column in ids.columns))
    return _stored(store).take(np.flatnonzero(is_own))


def _as_long_form(store: Stored, typed: str) -> list[Relation]:
    """The abbreviations of a long form that is no entry."""
    if "relations" not in store.tables or entries.find(store, typed) is not None:
        return []
    is_it = pc.utf8_lower(pc.field("b")) == " ".join(typed.lower().encode(errors="replace").decode().split())
    return _as_rows(table(store).filter(pc.field("b_id").is_null() & is_it))


def _as_rows(rows: pa.Table, n: int | None = None) -> list[Relation]:
    return [Relation(**row) for row in best_first(rows)[:n].select(Relation._fields).to_pylist()]


def ranked(store: Stored, kind: str | None, n: int | None, word: str | None, least: float) -> Rows[Relation]:
    if kind not in (None, *KINDS):
        raise UserError(f"Unknown kind {kind!r}. Choose from {', '.join(KINDS)}.")
    kinds = [kind] if kind else KINDS
    if word is not None and (found := _as_long_form(store, word)):
        return Rows(Relation, [row for row in found if row.confidence >= least and row.kind in kinds][:n])
    rows = table(store) if word is None else _of_words(store, [entries.require(store, word)])
    return Rows(
        Relation, _as_rows(rows.filter((pc.field("confidence") >= least) & pc.field("kind").isin(kinds)), n)
    )


def between(store: Stored, a: int, b: int) -> Relation | None:
    rows = _of_words(store, [a]).to_pylist() if "relations" in store.tables else []
    return next(
        (
            Relation(*(row[name] for name in Relation._fields))
            for row in rows
            if {row["a_id"], row["b_id"]} == {a, b}
        ),
        None,
    )


def defined(store: Stored, a: str, b: str) -> Relation | None:
    """An abbreviation and a long form that is no entry, typed in either order."""
    for short, long in ((a, b), (b, a)):
        for row in _as_long_form(store, long):
            if entries.find(store, short) == store.id_of(row.a):
                return row
    return None


def of_words(store: Stored, words: Sequence[int]) -> dict[int, dict[str, tuple[str, float, float | None]]]:
    """For each word: what other words are to it, so `narrower` too, the confidence and the distance."""
    found: dict[int, dict[str, tuple[str, float, float | None]]] = {word: {} for word in words}
    if "relations" in store.tables:
        rows = best_first(_of_words(store, words))
        for a_id, b_id, a, b, kind, confidence, distance in zip(*rows.to_pydict().values(), strict=True):
            found.get(a_id, {})[b] = kind, confidence, distance
            found.get(b_id, {})[a] = "narrower" if kind == "broader" else kind, confidence, distance
    return found


def labelled(store: Stored, word: int, neighbours: list[tuple[str, float]]) -> Rows[Labelled]:
    kinds = {other: own[:2] for other, own in of_words(store, [word])[word].items() if own[1] >= SHOWN_FROM}
    return Rows(
        Labelled,
        (Labelled(other, distance, *kinds.get(other, (None, None))) for other, distance in neighbours),
    )
