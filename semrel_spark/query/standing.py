"""Which pairs of one meaning stood in the synonym file of the run before, so that the file changes little."""

import contextlib

import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.errors import UserError
from semrel_spark.query import relations
from semrel_spark.query.stored import Stored

CONFIDENCE = 0.6  # that the file asks for by default
STAYS = 0.5  # of the confidence asked for: a rule of the run before stays in the file down to this


def same_meaning(store: Stored, least: float = 0) -> pa.Table:
    wanted = pc.field("kind").isin(relations.SAME_MEANING) & (pc.field("confidence") >= least)
    return relations.best_first(relations.table(store).filter(wanted))


def earlier(store: Stored) -> dict[frozenset[str], float] | None:
    """The confidences in the run that this one replaced, if it is kept. A pair that it held over passes."""
    with contextlib.suppress(UserError):
        if run := store.manifest.get("replaces"):
            before = Stored(store.root, run)
            found = {
                frozenset((row["a"], row["b"])): row["confidence"] for row in same_meaning(before).to_pylist()
            }
            return found | dict.fromkeys(map(frozenset, before.manifest.get("held", ())), CONFIDENCE)
    return None


def held_over(store: Stored) -> list[list[str]]:
    """The pairs that the default file has only because the run before had them."""
    if "relations" not in store.tables or not (before := earlier(store)):
        return []
    rows = same_meaning(store, STAYS * CONFIDENCE).filter(pc.field("confidence") < CONFIDENCE)
    pairs = ([row["a"], row["b"]] for row in rows.to_pylist())
    return [pair for pair in pairs if before.get(frozenset(pair), 0) >= CONFIDENCE]
