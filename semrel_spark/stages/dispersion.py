"""In how many documents each form and each term occurs, stop words included. One aggregation."""

from functools import partial
from typing import Any

import numpy as np

from semrel_spark.corpus.attributes import load_term_of, load_written_ids
from semrel_spark.corpus.stream import Shard, Stream
from semrel_spark.engine import spread
from semrel_spark.engine.cluster import Blocks, Cluster
from semrel_spark.store.facts import Facts
from semrel_spark.store.tables import write_part


def _count(stream: Stream, blocks: int, shard: Shard) -> Blocks:
    forms = stream.load(*shard, "form_id")
    counter, offsets = spread.Spread(stream, shard, forms, 0), np.arange(len(forms), dtype=np.int32)
    term_of = load_term_of(stream.lexicon)
    written = load_written_ids(stream.lexicon)[forms] if stream.lexicon.facts.tagged else forms
    by_form, by_term = (
        counter.count(blocks, offsets, ids, len(term_of)) for ids in (written, term_of[forms])
    )
    return ((block, own + other) for (block, own), (_, other) in zip(by_form, by_term, strict=True))


def _write(out: str, block: int, payloads: list[Any]) -> int:
    rows = 0
    for name, columns in {"form": slice(spread.COLUMNS), "term": slice(spread.COLUMNS, None)}.items():
        ids, totals = spread.total([own[columns] for own in payloads])
        rows += write_part(
            out, f"{name}_documents", block, {f"{name}_id": ids[ids > 1], "documents": totals[ids > 1, 1]}
        )
    return rows


def run(cluster: Cluster, out: str, stream: Stream) -> Facts:
    blocks = cluster.blocks(stream.size / 8)
    count = partial(_count, stream, blocks)
    return Facts(sum(cluster.aggregate(count, cluster.shards(stream), blocks, partial(_write, out))))
