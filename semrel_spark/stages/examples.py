"""A few short quotations for each entry: drawn in one pass, and put back into words in a second."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.kernels import sampling
from semrel_spark.kernels.best import NONE
from semrel_spark.stages.lexicon import load_forms
from semrel_spark.stages.merges import merged_text
from semrel_spark.stages.vocabulary import load_vocabulary
from semrel_spark.store import files
from semrel_spark.store.stream import BREAK, Shard, Stream
from semrel_spark.store.tables import Output, arrays, lists, write_part
from semrel_spark.tasks.cluster import Blocks, Cluster, balanced_ranges, joined

WIDTH = 14  # tokens on each side, at most
_SENTENCE_ENDS = [".", "!", "?", "\u061f", "\u3002", "\u0964"]


def _draw(
    stream: Stream, merges: Output, vocabulary: Output, count: int, bounds: list[int], shard: Shard
) -> Blocks:
    units, low, high, is_position = merged_text(stream, merges, shard, sampling.REACH)
    words = vocabulary.facts["rows"]
    word_of = np.full(len(is_position), -1, np.int32)
    word_of[load_vocabulary(vocabulary).units[:words]] = np.arange(words)
    starts, hashes = arrays(files.read_arrow(f"{stream.corpus.folder}/documents.arrow"), "start", "hash")
    own = slice(np.searchsorted(starts, shard.start, "right") - 1, np.searchsorted(starts, shard.end))
    documents = np.column_stack([starts[own] - shard.start + low, hashes[own]])
    heaps = np.sort(sampling.draw(units, low, high, word_of, documents, count))
    return enumerate(
        np.split(np.array([heaps >> 32, (heaps & 0xFFFFFFFF) + shard.start]), bounds[1:-1], axis=1)
    )


def _winners(
    count: int, bounds: list[int], block: int, parts: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The places and words with the lowest distinct lots."""
    drawn = np.concatenate(parts, axis=2)
    lots, places = np.take_along_axis(drawn, np.lexsort(drawn[::-1])[None], axis=2)
    fresh = (np.diff(lots, prepend=-1) > 0) & (lots < NONE >> 32)
    words, ranks = np.nonzero(fresh & (np.cumsum(fresh, axis=1) <= count))
    return places[words, ranks], words + bounds[block]


def _documents(stream: Stream, places: np.ndarray) -> pa.Array:
    """For ascending places: the document's own id, or else its file and line."""
    origins = files.read_json(f"{stream.corpus.folder}/origins.json")
    first = stream.document_at(int(places[0]))
    starts, names = [], []
    for _, segment, _, _ in stream.overlaps(first, int(places[-1]) + 1):
        rows = files.read_arrow(f"{segment.uri}.documents").slice(1)
        own = rows["start"].to_numpy() + segment.start
        used = np.searchsorted(places, own) < np.searchsorted(places, np.append(own[1:], stream.size))
        parts = origins["/".join(segment.uri.split("/")[-3:-1])]
        for row in rows.filter(used).select(["start", "part", "line", "name"]).to_pylist():
            uri, lines_before = parts[row["part"]]
            line = f":{lines_before + row['line']}" if row["line"] else ""
            starts.append(row["start"] + segment.start)
            names.append(row["name"] or uri.rpartition("/")[2] + line)
    return pa.array(names, pa.string()).take(np.searchsorted(starts, places, "right") - 1)


def _quote(stream: Stream, bounds: list[int], picks: tuple[np.ndarray, np.ndarray, np.ndarray]) -> Blocks:
    places, words, lengths = picks
    span = int(places[0]) - WIDTH, int(places[-1]) + WIDTH + int(lengths.max())
    ids, glued = stream.load(*span, "form_id"), stream.glued(*span)
    forms = load_forms(stream.lexicon)
    ends_sentence = np.array(pc.is_in(forms, pa.array(_SENTENCE_ENDS)))
    spelt = pa.concat_arrays([pc.binary_join_element_wise(" ", forms, ""), forms])

    def text(at: np.ndarray, wanted: np.ndarray) -> pa.Array:
        at = at[wanted]
        return pc.binary_join(lists(spelt.take(ids[at] + glued[at] * len(forms)), wanted.sum(axis=1)), "")

    starts = (places - span[0])[:, None]
    before, after = starts + np.arange(-WIDTH, 0), starts + lengths[:, None] + np.arange(WIDTH)
    inside = starts + np.arange(lengths.max())
    stops_before = (ids[before] <= BREAK) | ends_sentence[ids[before]]
    stops_after = ids[after] <= BREAK
    stops_after[:, 1:] |= ends_sentence[ids[after[:, :-1]]]
    quotes = pa.table(
        {
            "word_id": words,
            "before": text(before, ~np.logical_or.accumulate(stops_before[:, ::-1], axis=1)[:, ::-1]),
            "match": text(inside, inside < starts + lengths[:, None]),
            "after": text(after, ~np.logical_or.accumulate(stops_after, axis=1)),
            "document": _documents(stream, places),
        }
    )
    return (
        (block, quotes.filter((words >= low) & (words < high)))
        for block, (low, high) in enumerate(pairwise(bounds))
    )


def _write(out: str, block: int, parts: list[pa.Table]) -> int:
    texts = ["word_id", "before", "match", "after"]  # a passage that is repeated is quoted once
    quotes = pa.concat_tables(parts).group_by(texts, use_threads=False).aggregate([("document", "min")])
    quotes = quotes.rename_columns({"document_min": "document"}).sort_by(
        [(name, "ascending") for name in texts]
    )
    gap = pc.if_else(pc.starts_with(quotes["match"], " "), " ", "")
    before = pc.utf8_ltrim(pc.binary_join_element_wise(quotes["before"], gap, ""), " ")
    columns = {name: quotes[name] for name in quotes.column_names}
    return write_part(
        out, "examples", block, columns | {"before": before, "match": pc.utf8_ltrim(quotes["match"], " ")}
    )


def run(
    cluster: Cluster, out: str, stream: Stream, merges: Output, vocabulary: Output, count: int
) -> dict[str, Any]:
    shards = cluster.shards(stream)
    entries = vocabulary.facts["rows"]
    bounds = balanced_ranges(np.ones(entries), cluster.blocks(entries * count * len(shards) / 4))
    draw = partial(_draw, stream, merges, vocabulary, count, bounds)
    places, words = joined(cluster.aggregate(draw, shards, partial(_winners, count, bounds)))
    places, words = np.sort(places), words[np.argsort(places)]
    lengths = pc.list_value_length(vocabulary.table("vocabulary").read(["term_ids"])[0]).to_numpy()[words]
    cuts = np.searchsorted(places, [shard.start for shard in shards[1:]])
    picks = [
        pick
        for pick in zip(*(np.split(c, cuts) for c in (places, words, lengths)), strict=True)
        if len(pick[0])
    ]
    return {"rows": sum(cluster.aggregate(partial(_quote, stream, bounds), picks, partial(_write, out)))}
