"""How two words stand together in a sentence, with no content word between them: `hot and cold`."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.language import WORD
from semrel_spark.corpus.quoting import SENTENCE_ENDS
from semrel_spark.corpus.stream import BREAK
from semrel_spark.query import entries, examples, hits
from semrel_spark.query.hits import Hits
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored
from semrel_spark.store.tables import lists, ranges

_GAP = 4  # tokens
_BEST_FIRST = [("count", "descending"), ("length", "ascending"), ("pattern", "ascending")]


class Pattern(NamedTuple):
    pattern: str  # a query for `lines`
    count: int  # type: ignore[assignment]
    example: str


def count(
    store: Stored, found: Hits, owners: np.ndarray, firsts: np.ndarray, seconds: np.ndarray
) -> pa.Table:
    """For pairs of entries, where the second follows the first. `owners` has the entry of each hit.

    A row has `first`, `second`, `pattern`, `count`, and the lists `starts` and `ends` of its uses. Rows are
    by pair, and then the commonest first, and of those the shortest.
    """
    text, (offsets, terms) = store.text, store.entry_terms
    may_part = store.term_index.column("kind").to_numpy() != WORD
    others = np.flatnonzero(may_part)
    may_part[others] = ~np.array(pc.is_in(store.term_index.labels.take(others), pa.array(SENTENCE_ENDS)))
    is_second = np.zeros_like(may_part)
    may_part[: BREAK + 1], is_second[terms[offsets[seconds]]] = False, True
    keys = firsts.astype(np.int64) << 32 | terms[offsets[seconds]]
    order = np.argsort(keys)
    keys, firsts, seconds = keys[order], firsts[order], seconds[order]
    rows, wanted, uses = np.arange(len(owners)), pa.array(keys), []
    for gap in range(_GAP + 1):
        following = text.term_of.take(text.forms_at(found.ends[rows] + gap))
        near = np.flatnonzero(is_second.take(following))
        asked = owners[rows[near]].astype(np.int64) << 32 | following[near]
        is_pair = np.array(pc.is_in(asked, wanted))
        lows, highs = (np.searchsorted(keys, asked[is_pair], side) for side in ("left", "right"))
        pairs, own = ranges(lows, highs - lows), np.repeat(rows[near[is_pair]], highs - lows)
        lengths = np.diff(offsets)[seconds[pairs]]
        differs = text.term_of.take(text.forms_at(ranges(found.ends[own] + gap, lengths)))
        differs = differs != terms[ranges(offsets[seconds[pairs]], lengths)]
        whole = np.bincount(np.repeat(np.arange(len(own)), lengths), differs, len(own)) == 0
        pairs, own, lengths = pairs[whole], own[whole], lengths[whole]
        middles = store.term_index.labels.take(
            text.term_of[text.forms_around(found.ends[own], 0, gap).ravel()]
        )
        spaced = pc.binary_join(
            lists(pc.binary_join_element_wise(middles, "", " "), np.full(len(own), gap)), ""
        )
        uses.append(
            pa.table(
                {
                    "pair": pairs,
                    "middle": spaced,
                    "starts": found.starts[own],
                    "ends": found.ends[own] + gap + lengths,
                }
            )
        )
        rows = rows.compress(may_part.take(following))
    grouped = pa.concat_tables(uses).group_by(["pair", "middle"], use_threads=False)
    counted = grouped.aggregate([("starts", "list"), ("ends", "list")])
    firsts, seconds = (own[counted["pair"].to_numpy()] for own in (firsts, seconds))
    before, after = store.labels.take(firsts), store.labels.take(seconds)
    return pa.table(
        {
            "first": firsts,
            "second": seconds,
            "pattern": pc.binary_join_element_wise(before, " ", counted["middle"], after, ""),
            "count": pc.list_value_length(counted["starts_list"]),
            "length": pc.utf8_length(counted["middle"]),
            "starts": counted["starts_list"],
            "ends": counted["ends_list"],
        }
    ).sort_by([("first", "ascending"), ("second", "ascending"), *_BEST_FIRST])


def between(store: Stored, a: str, b: str, n: int) -> Rows[Pattern]:
    """The commonest patterns of two entries, in either order."""
    pair = [entries.require(store, word) for word in (a, b)]
    tables = []
    for first, second in {tuple(pair), tuple(pair[::-1])}:
        found = hits.find(store, store.words[first])
        tables.append(
            count(store, found, np.full(len(found.starts), first), np.array([first]), np.array([second]))
        )
    best = Rows(Pattern)
    for row in pa.concat_tables(tables).sort_by(_BEST_FIRST)[:n].to_pylist():
        starts, ends = np.array(row["starts"]), np.array(row["ends"])
        line = examples.best(store, Hits(starts, ends, starts), 1)[0] if store.may_quote else ()
        best.append(Pattern(row["pattern"], row["count"], "".join(line[:3])))
    return best
