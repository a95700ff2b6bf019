"""The table by which an offline folder looks up a word as typed, or says why it has no entry."""

from collections import defaultdict
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.terms import field_of
from semrel_spark.query import entries
from semrel_spark.query.result import Result
from semrel_spark.store.tables import arrays

PIECES = 128
_MOST = 1_000_000  # spellings, besides those of entries


def folding(result: Result) -> dict[str, str]:
    """The characters that fold to something other than their lower case, so that the page folds alike."""
    characters = (chr(code) for code in range(0x41, 0x10000) if not 0xD800 <= code < 0xE000)
    return {c: key for c in characters if (key := result.term_index.language.key(c)) != c.lower()}


def _piece_of(keys: pa.Array) -> np.ndarray:
    """By the sum of a key's bytes."""
    offsets = np.append(0, np.cumsum(pc.binary_length(keys), dtype=np.int64))
    joined = pc.binary_join(pa.ListArray.from_arrays([0, len(keys)], keys), "")[0].as_buffer()
    return np.asarray(
        np.diff(np.append(0, np.cumsum(np.frombuffer(joined, np.uint8), dtype=np.int64))[offsets]) % PIECES
    )


def _reasons(result: Result, keys: pa.Array, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Why each of these terms, spelt so, would have no entry: some texts, and an index into them for each."""
    kinds, counts = (own[terms] for own in arrays(result.term_index.terms, "kind", "count"))
    left = result.table("left_out").to_pylist() if result.has_thesaurus else []
    rows = np.array(
        pc.index_in(terms, pa.array([own["term_id"] for own in left], pa.int32())).fill_null(-1), np.int64
    )
    has_letter = np.array(pc.match_substring_regex(keys, r"\pL"))
    cases = np.where(rows < 0, counts, -1 - rows) << 3 | kinds << 1 | has_letter
    _, firsts, owners = np.unique(cases, return_index=True, return_inverse=True)
    texts = [
        entries.why_left_out(
            result, kinds[i], int(counts[i]), has_letter[i], left[rows[i]] if rows[i] >= 0 else None
        )
        for i in firsts
    ]
    return np.array(texts, object), owners


def _ways(result: Result, rows: pa.Table) -> dict[str, list[Any]]:
    """For the keys of these forms: each way to write them, with its readings and its reason."""
    keys = rows["key"].to_pylist()
    ways = [*dict.fromkeys(zip(keys * 2, keys + field_of(rows["form"], 0).to_pylist(), strict=True))]
    matches = result.term_index.matches([word for _, word in ways])
    read = [(*way, entries.readings(result, own)) for way, own in zip(ways, matches, strict=True) if own]
    texts, owners = _reasons(
        result,
        pa.array([own[0] for own in read], pa.string()),
        np.array([own[2][0] for own in read], np.int32),
    )
    found = defaultdict(list)
    for (key, word, terms), text in zip(read, texts[owners], strict=True):
        found[key].append((word, terms, text))
    return found


def table(result: Result) -> tuple[list[dict[str, Any]], bool]:
    """The pieces, and whether they have every spelling of the corpus.

    In a piece, `keys`, `terms` and `reasons` run side by side; a reason is an index into `texts`. A key that
    has several terms, an entry's among them, is in `several` too, with its `_ways`.
    """
    forms, held = result.term_index.forms, result.entry_terms[1] if result.has_thesaurus else np.empty(0)
    forms = forms.append_column("held", pa.array(np.isin(forms["term_id"], held)))
    keys = forms.group_by("key", use_threads=False).aggregate(
        [("term_id", "min"), ("term_id", "max"), ("held", "any"), ("count", "sum")]
    )
    least = np.sort(keys["count_sum"])[-_MOST - 1] if len(keys) > _MOST else 0
    keys = keys.filter(pc.field("held_any") | (pc.field("count_sum") > least))
    several = keys.filter(pc.field("held_any") & (pc.field("term_id_min") != pc.field("term_id_max")))["key"]
    ways = _ways(result, forms.filter(pc.is_in(forms["key"], several.combine_chunks())))
    names, terms = keys["key"].combine_chunks(), keys["term_id_min"].to_numpy()
    (texts, reasons), numbers, pieces = _reasons(result, names, terms), _piece_of(names), []
    for number in range(PIECES):
        own = names.take(rows := np.flatnonzero(numbers == number)).to_pylist()
        used, indices = np.unique(reasons[rows], return_inverse=True)
        pieces.append(
            {
                "keys": own,
                "terms": terms[rows].tolist(),
                "reasons": indices.tolist(),
                "texts": texts[used].tolist(),
                "several": [(key, ways[key]) for key in own if key in ways],
            }
        )
    return pieces, not least
