"""Hits as lines of text: sampled, sorted, and put back into words."""

import random
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus import quoting
from semrel_spark.corpus.stream import BREAK
from semrel_spark.errors import UserError
from semrel_spark.query.hits import Hits
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored
from semrel_spark.query.text import Text
from semrel_spark.store.facts import LexiconFacts
from semrel_spark.store.tables import ranges

_ORDERS = ("left", "right", "match")
_SORTED_BY = 3  # tokens
_PAST_PARTNER = 4  # tokens
_MOST_PARTS = 4  # of a multiword token, beside the one that is quoted
_AT_ONCE = 20_000  # lines


class Line(NamedTuple):
    """The first three, end to end, are the text as it was written."""

    before: str
    match: str
    after: str
    document: str


class Lines(Rows[Line]):
    """`total` counts all the hits, whether they are listed or not."""

    def __init__(self, rows: Iterable[Line], total: int) -> None:
        super().__init__(Line, rows)
        self.total = total


def require_quotations(store: Stored) -> None:
    if not store.may_quote:
        raise UserError(
            f"{store.root} quotes nothing: it was built with examples.count=0. Build it without that."
        )


def sample(found: Hits, n: int | None, seed: int = 0) -> Hits:
    """The same hits for the same seed, in their order."""
    if n is None or n >= len(found.starts):
        return found
    return found.take(np.array(sorted(random.Random(seed).sample(range(len(found.starts)), n)), np.int64))


def _sorted(text: Text, found: Hits, order: str) -> Hits:
    """By the three tokens next to the match, or by the match and what follows, whatever their letter case."""
    steps = np.arange(_SORTED_BY)
    firsts = {"left": found.starts - 1, "right": found.ends, "match": found.starts}[order]
    forms = text.forms_at(firsts[:, None] + (-steps if order == "left" else steps))
    forms[np.logical_or.accumulate(forms <= BREAK, axis=1)] = 0
    ids, rows = text.distinct(forms)
    words = pc.utf8_lower(quoting.as_quoted(text.forms.take(ids).combine_chunks()))
    return found.take(np.lexsort(np.array(pc.rank(words, tiebreaker="dense"))[rows].T[::-1]))


def spell(text: Text, lows: np.ndarray, highs: np.ndarray) -> pa.Array:
    """The text of each of these ranges of the stream."""
    forms = text.forms_at(offsets := ranges(lows, highs - lows))
    kept = (forms > BREAK) | (np.append(BREAK + 1, forms[:-1]) > BREAK)  # one mark for a run of breaks
    lengths = np.diff(np.append(0, np.cumsum(kept))[np.append(0, np.cumsum(highs - lows))])
    return quoting.spell(*text.spacings(forms[kept]), text.glued_at(offsets[kept]), lengths)


def _with_written_token(text: Text, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One word of a multiword token is quoted as all of it: `el` as `al`. A match of another takes it in."""
    starts, ends, rows = starts.copy(), ends.copy(), np.flatnonzero(ends - starts == 1)
    for _ in range(_MOST_PARTS):
        written = pc.utf8_ltrim(spell(text, starts[rows], ends[rows]), " ")
        if not len(rows := rows[np.array(pc.equal(written, ""))]):
            break
        following = text.forms.take(text.forms_at(ends[rows]))
        goes_on = text.glued_at(ends[rows]) & (np.array(pc.count_substring(following, "\t")) == 3)
        starts[rows], ends[rows] = starts[rows] - ~goes_on, ends[rows] + goes_on
    return starts, ends


def quote(store: Stored, found: Hits, lows: np.ndarray, highs: np.ndarray) -> pa.Table:
    """The columns of `Line`, for the text from `lows` up to `highs`."""
    text, (starts, ends, _) = store.text, found
    documents, owners = np.unique(text.documents_at(starts), return_inverse=True)
    names = quoting.names_of(store.documents_table.select(["name", "file", "line"]).take(documents)).take(
        owners
    )
    if store.facts(LexiconFacts).tagged:
        starts, ends = _with_written_token(text, starts, ends)
        lows, highs = np.minimum(lows, starts), np.maximum(highs, ends)
    columns = quoting.trimmed(spell(text, lows, starts), spell(text, starts, ends))
    return pa.table(columns | {"after": spell(text, ends, highs), "document": names})


def _reach(text: Text, edges: np.ndarray, partners: np.ndarray, step: int) -> np.ndarray:
    """How many tokens to show from each edge outwards: within the paragraph, but always past the partner."""
    passed = np.maximum((partners - edges) * step + 1, 0)
    beyond = text.forms_at((edges + step * passed)[:, None] + step * np.arange(quoting.WIDTH))
    room = np.logical_and.accumulate(beyond > BREAK, axis=1).sum(axis=1)
    return np.asarray(passed + np.minimum(room, np.maximum(quoting.WIDTH - passed, _PAST_PARTNER)))


def batches(
    store: Stored,
    found: Hits,
    n: int | None,
    order: str | None = None,
    seed: int | None = None,
    skip: int = 0,
) -> Iterator[pa.Table]:
    """The first `n` lines, without the first `skip`. With a seed, a sample of `n`, which is then sorted."""
    require_quotations(store)
    if order not in (None, *_ORDERS):
        raise UserError(f"Unknown order {order!r}. Choose from {', '.join(_ORDERS)}.")
    text = store.text
    found = found if seed is None else sample(found, n, seed)
    found = (_sorted(text, found, order) if order else found).take(slice(skip, n))
    for first in range(0, max(len(found.starts), 1), _AT_ONCE):
        starts, ends, partners = own = found.take(slice(first, first + _AT_ONCE))
        yield quote(
            store,
            own,
            starts - _reach(text, starts - 1, partners, -1),
            ends + _reach(text, ends, partners, 1),
        )


def as_lines(tables: Iterable[pa.Table], total: int) -> Lines:
    rows = (row for table in tables for row in zip(*table.to_pydict().values(), strict=True))
    return Lines(map(Line._make, rows), total)
