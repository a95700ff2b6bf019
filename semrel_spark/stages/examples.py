"""A few short quotations for each entry: drawn in one pass, and put back into words in a second."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.attributes import load_whole_forms
from semrel_spark.corpus.quoting import quote, trimmed
from semrel_spark.corpus.stream import DOCUMENT, Shard, Stream
from semrel_spark.engine.cluster import Blocks, Cluster, balanced_ranges, by_block, joined
from semrel_spark.kernels import loading, sampling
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


def _later_copies(stream: Stream) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of duplicates that count. They would draw the same lots as their first copy."""
    documents = files.read_arrow(f"{stream.corpus.folder}/documents.arrow")
    starts, hashes, ids, originals = arrays(documents, "start", "hash", "id", "copy_of")
    order = np.lexsort((ids, hashes))
    later = np.sort(order[1:][np.diff(hashes[order]) == 0])
    later = later[(ids[later] >= 0) & (originals[later] < 0)]
    return starts[later], np.append(starts, stream.size)[later + 1]


def _draw(
    stream: Stream,
    merges: Output[Facts],
    vocabulary: Output[VocabularyFacts],
    count: int,
    bounds: list[int],
    unquoted: tuple[np.ndarray, np.ndarray],
    shard: Shard,
) -> Blocks:
    units, low, high, is_position = merged_text(stream, merges, vocabulary, shard, sampling.REACH)
    firsts, lasts = (np.maximum(own - shard.start + low, 0) for own in unquoted)
    loading.fill(units, firsts, lasts, np.full(len(firsts), DOCUMENT))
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
    bounds = balanced_ranges(np.ones(entries), cluster.blocks(entries * count * len(shards)))
    draw = partial(_draw, stream, merges, vocabulary, count, bounds, _later_copies(stream))
    offsets, words = joined(
        cluster.aggregate(draw, shards, len(bounds) - 1, partial(_winners, count, bounds))
    )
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
