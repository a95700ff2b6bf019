"""The kind of relation of each close pair. One aggregation: shards count cues, and blocks judge the pairs."""

from collections import Counter
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from semrel_spark.corpus.stream import Shard, Stream
from semrel_spark.engine.cluster import Blocks, Cluster, joined
from semrel_spark.kernels.relations import CUES
from semrel_spark.method import abbreviations, cues, evidence, kinds, weighing
from semrel_spark.method.classifier import CLASSES, Model
from semrel_spark.method.close_pairs import CLOSE
from semrel_spark.method.evidence import Sources
from semrel_spark.method.vocabulary import load_vocabulary
from semrel_spark.store.facts import Facts
from semrel_spark.store.tables import Output, write_part

_PAIR_COST = 30  # judging a pair takes about as much memory as counting this many tokens
_AT_ONCE = 4096  # pairs, whose features then stay in the cache


def _bounds(sources: Sources, blocks: int) -> np.ndarray:
    """Each block's range of the close pairs."""
    return np.arange(blocks + 1) * len(sources.pairs.keys) // blocks


def _observe(stream: Stream, merges: Output[Facts], sources: Sources, blocks: int, shard: Shard) -> Blocks:
    keys, counts = cues.count(stream, merges, sources, shard)
    defined = abbreviations.definitions(stream, shard)
    cuts = np.searchsorted(keys, _bounds(sources, blocks) * 2 * CUES)
    return enumerate((keys[low:high], counts[low:high], *defined) for low, high in pairwise(cuts))


def _judge(
    out: str, sources: Sources, model: Model, weighs: bool, blocks: int, block: int, payloads: list[Any]
) -> int:
    first, last = _bounds(sources, blocks)[block : block + 2]
    keys, sums = joined(own[:2] for own in payloads)
    counts = np.zeros((last - first, 2, CUES), np.int32)
    np.add.at(counts.reshape(-1), keys - first * 2 * CUES, sums.astype(np.int32))
    probabilities = np.empty((last - first, len(CLASSES)))
    for start in range(0, last - first, _AT_ONCE):
        rows, own = slice(first + start, min(first + start + _AT_ONCE, last)), slice(start, start + _AT_ONCE)
        probabilities[own] = model.probabilities(evidence.features(sources, rows, counts[own]))
    words, known = (
        sources.lists.vocabulary.table("vocabulary").read(["word"])[0].combine_chunks(),
        evidence.load_words(sources),
    )
    distances = weighing.distances(sources.pairs.distances[first:last], probabilities)
    judged = kinds.of_pairs(sources.pairs.keys[first:last], distances, probabilities, known.spellings, words)
    entries = load_vocabulary(sources.lists.vocabulary).units[: len(words)].tolist()
    definitions: abbreviations.Definitions = Counter()
    for *_, terms, longs, times in payloads:
        pairs = zip(terms.tolist(), longs.to_pylist(), strict=True)
        definitions.update(dict(zip(pairs, times.tolist(), strict=True)))
    defined = kinds.of_abbreviations(
        abbreviations.weigh(definitions, dict(zip(entries, range(len(words)), strict=True)), known.counts),
        words,
    )
    # Every block has every definition. It keeps those that would sort among its pairs.
    places = np.searchsorted(sources.pairs.keys, kinds.keys_of(defined))
    owners = np.searchsorted(_bounds(sources, blocks)[1:-1], places, "right")
    table: pa.Table = kinds.combined(judged, defined.filter(owners == block))
    columns = {name: table[name] for name in table.column_names}
    return write_part(
        out, "relations", block, columns if weighs else columns | {"distance": [None] * len(table)}
    )


def run(
    cluster: Cluster,
    out: str,
    stream: Stream,
    merges: Output[Facts],
    sources: Sources,
    model: str,
    weighs: bool,
) -> Facts:
    """`model` is the text of the model's file."""
    blocks = cluster.blocks(sources.lists.words * CLOSE * _PAIR_COST / 2)
    observe, judge = (
        partial(_observe, stream, merges, sources, blocks),
        partial(_judge, out, sources, Model.from_json(model), weighs, blocks),
    )
    return Facts(sum(cluster.aggregate(observe, cluster.shards(stream), blocks, judge)))
