"""Keeping the synonym file steady from run to run.

A pair's *standing* is the highest confidence that can be asked of the file with the pair still in it. That is
its own confidence, or more if it is *held* over from the run before.
"""

import contextlib

import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.errors import UserError
from semrel_spark.query import relations
from semrel_spark.query.stored import Stored

CONFIDENCE = 0.6  # that the file asks for by default
STAYS = 0.5  # of the confidence asked for: a rule of the run before stays in the file down to this
REVIEWED_FROM = 0.25  # below this, no pair is offered for review, or held


def same_meaning(store: Stored, least: float = 0) -> pa.Table:
    wanted = pc.field("kind").isin(relations.SAME_MEANING) & (pc.field("confidence") >= least)
    return relations.best_first(relations.table(store).filter(wanted))


def of(store: Stored) -> dict[frozenset[str], float]:
    found = {frozenset((row["a"], row["b"])): row["confidence"] for row in same_meaning(store).to_pylist()}
    return found | {frozenset((a, b)): held for a, b, held in store.manifest.get("held", ())}


def earlier(store: Stored) -> dict[frozenset[str], float] | None:
    """The standings in the run that this one replaced, if it is kept."""
    with contextlib.suppress(UserError):
        if run := store.manifest.get("replaces"):
            return of(Stored(store.root, run))
    return None


def held_over(store: Stored) -> list[tuple[str, str, float]]:
    """The pairs that stand higher than their confidence, with their standings."""
    if "relations" not in store.tables or not (before := earlier(store)):
        return []
    held = []
    for row in same_meaning(store).to_pylist():
        standing = min(before.get(frozenset((row["a"], row["b"])), 0), row["confidence"] / STAYS)
        if standing > row["confidence"] and standing >= REVIEWED_FROM:
            held.append((row["a"], row["b"], standing))
    return held
