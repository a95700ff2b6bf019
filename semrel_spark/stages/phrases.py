"""A row for each phrase, with its counts and its usual written form. One aggregation.

The rows go on to `collocations`, which scores them, and to `merges`, which picks those that become entries.
"""

from functools import partial
from itertools import batched

import pyarrow as pa

from semrel_spark.corpus.stream import Shard, Stream
from semrel_spark.engine import spread
from semrel_spark.engine.cluster import Blocks, Cluster, by_block, joined
from semrel_spark.engine.shuffle import Columns
from semrel_spark.method import thresholds, usage
from semrel_spark.method.sequences import load_level
from semrel_spark.store import files
from semrel_spark.store.facts import LexiconFacts, NgramFacts, PhraseFacts, summed
from semrel_spark.store.tables import Output, arrays

_COLUMNS = spread.COLUMNS + len(usage.Ways._fields)  # of a payload, for each length


def _observe(stream: Stream, ngrams: Output[NgramFacts], blocks: int, shard: Shard) -> Blocks:
    margin = ngrams.facts.longest
    span = (shard.start - margin, shard.end + 2 * margin + 1)
    terms, forms = stream.load(*span), stream.load(*span, "form_id")
    counter = spread.Spread(stream, shard, terms, margin)
    payloads: list[Columns] = [()] * blocks
    by_length = usage.find(terms, forms, margin, margin + shard.end - shard.start, stream.lexicon, ngrams)
    for length, found in by_length.items():
        size = len(load_level(ngrams.folder, length).keys)
        ways = usage.ways_of_writing(forms, found, length, size)
        for (block, tallies), (_, own) in zip(
            counter.count(blocks, found.offsets, found.nodes, size, *found[2:]),
            by_block(ways.nodes % blocks, blocks, *ways),
            strict=True,
        ):
            payloads[block] += tallies + own
    return enumerate(payloads)


def _describe(
    out: str,
    lexicon: Output[LexiconFacts],
    ngrams: Output[NgramFacts],
    language: str,
    min_count: float,
    min_documents: float,
    block: int,
    payloads: list[Columns],
) -> PhraseFacts:
    describer = usage.Describer(lexicon, ngrams, language)
    by_length = zip(*(batched(own, _COLUMNS, strict=True) for own in payloads), strict=True)
    every = pa.concat_tables(
        describer.rows(
            *spread.total([own[: spread.COLUMNS] for own in sent]),
            usage.Ways(*joined(own[spread.COLUMNS :] for own in sent)),
        )
        for sent in by_length
    )
    documents, counts = arrays(every, "documents", "count")
    table = every.filter(thresholds.in_enough_documents(documents, counts, min_documents, min_count))
    files.write_arrow(f"{out}/rows/part-{block:05}", table, compress=True)
    return PhraseFacts(table.num_rows, too_few_documents=every.num_rows - table.num_rows)


def run(
    cluster: Cluster,
    out: str,
    stream: Stream,
    ngrams: Output[NgramFacts],
    language: str,
    min_count: float,
    min_documents: float,
) -> PhraseFacts:
    blocks = cluster.blocks(stream.size / 2)
    observe = partial(_observe, stream, ngrams, blocks)
    describe = partial(_describe, out, stream.lexicon, ngrams, language, min_count, min_documents)
    return summed(cluster.aggregate(observe, cluster.shards(stream), blocks, describe))
