"""A few short quotations for each entry: drawn in one pass, and put back into words in a second."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.attributes import load_whole_forms
from semrel_spark.corpus.quoting import quote, trimmed
from semrel_spark.corpus.stream import Shard, Stream
from semrel_spark.engine.cluster import Blocks, Cluster, balanced_ranges, by_block, joined
from semrel_spark.kernels import sampling
from semrel_spark.kernels.best import NONE
from semrel_spark.method.merging import merged_text
from semrel_spark.method.vocabulary import load_vocabulary
from semrel_spark.store import files
from semrel_spark.store.facts import (
    Facts,
    VocabularyFacts,
)
from semrel_spark.store.schemas import SCHEMAS
from semrel_spark.store.tables import Output, arrays, write_part


def _draw(
    stream: Stream,
    merges: Output[Facts],
    vocabulary: Output[VocabularyFacts],
    count: int,
    bounds: list[int],
    shard: Shard,
) -> Blocks:
    units, low, high, is_position = merged_text(stream, merges, vocabulary, shard, sampling.REACH)
    words = vocabulary.facts.rows
    word_of = np.full(len(is_position), -1, np.int32)
    word_of[load_vocabulary(vocabulary).units[:words]] = np.arange(words)
    starts, hashes = arrays(files.read_arrow(f"{stream.corpus.folder}/documents.arrow"), "start", "hash")
    own = slice(np.searchsorted(starts, shard.start, "right") - 1, np.searchsorted(starts, shard.end))
    documents = np.column_stack([starts[own] - shard.start + low, hashes[own]])
    heaps = np.sort(sampling.draw(units, low, high, word_of, documents, count))
    return enumerate((own >> 32, (own & 0xFFFFFFFF) + shard.start) for own in np.split(heaps, bounds[1:-1]))


def _winners(count: int, bounds: list[int], block: int, payloads: list[Any]) -> tuple[np.ndarray, np.ndarray]:
    """The offsets and words with the lowest distinct lots."""
    drawn = np.concatenate(payloads, axis=2)
    lots, offsets = np.take_along_axis(drawn, np.lexsort(drawn[::-1])[None], axis=2)
    fresh = (np.diff(lots, prepend=-1) > 0) & (lots < NONE >> 32)
    words, ranks = np.nonzero(fresh & (np.cumsum(fresh, axis=1) <= count))
    return offsets[words, ranks], words + bounds[block]


def _in_first_copies(stream: Stream, offsets: np.ndarray) -> np.ndarray:
    """Equal documents draw equal lots. The first by file is quoted, in whichever order they were read."""
    documents = files.read_arrow(f"{stream.corpus.folder}/documents.arrow")
    starts, hashes, ids = arrays(documents, "start", "hash", "id")
    own, order = np.searchsorted(starts, offsets, "right") - 1, np.lexsort((ids, hashes))
    return np.asarray(offsets - starts[own] + starts[order[np.searchsorted(hashes[order], hashes[own])]])


def _quote(stream: Stream, bounds: list[int], picks: tuple[np.ndarray, np.ndarray, np.ndarray]) -> Blocks:
    offsets, words, lengths = picks
    quotes = quote(stream, load_whole_forms(stream.lexicon), offsets, lengths)
    texts = (quotes[name].combine_chunks() for name in SCHEMAS["examples"].names[1:])
    return by_block(np.searchsorted(bounds, words, "right") - 1, len(bounds) - 1, words, *texts)


def _write(out: str, block: int, payloads: list[Any]) -> int:
    texts = ["word_id", "before", "match", "after"]  # a passage that is repeated is quoted once
    quotes = pa.concat_tables(pa.table(list(own), SCHEMAS["examples"].names) for own in payloads)
    quotes = quotes.group_by(texts, use_threads=False).aggregate([("document", "min")])
    quotes = quotes.rename_columns({"document_min": "document"}).sort_by(
        [(name, "ascending") for name in texts]
    )
    columns = {name: quotes[name] for name in quotes.column_names}
    return write_part(out, "examples", block, columns | trimmed(quotes["before"], quotes["match"]))


def run(
    cluster: Cluster,
    out: str,
    stream: Stream,
    merges: Output[Facts],
    vocabulary: Output[VocabularyFacts],
    count: int,
) -> Facts:
    shards = cluster.shards(stream)
    entries = vocabulary.facts.rows
    bounds = balanced_ranges(np.ones(entries), cluster.blocks(entries * count * len(shards) / 4))
    draw = partial(_draw, stream, merges, vocabulary, count, bounds)
    offsets, words = joined(
        cluster.aggregate(draw, shards, len(bounds) - 1, partial(_winners, count, bounds))
    )
    offsets = _in_first_copies(stream, offsets)
    offsets, words = np.sort(offsets), words[np.argsort(offsets)]
    lengths = pc.list_value_length(vocabulary.table("vocabulary").read(["term_ids"])[0]).to_numpy()[words]
    cuts = np.searchsorted(offsets, [shard.start for shard in shards[1:]])
    picks = [
        pick
        for pick in zip(*(np.split(c, cuts) for c in (offsets, words, lengths)), strict=True)
        if len(pick[0])
    ]
    return Facts(
        sum(cluster.aggregate(partial(_quote, stream, bounds), picks, len(bounds) - 1, partial(_write, out)))
    )
