"""The vocabulary: words and merged phrases that are frequent enough, counted after merging (S&R, §3)."""

import functools
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from semrel_spark.errors import UserError
from semrel_spark.kernels import trie
from semrel_spark.settings import VocabularySettings
from semrel_spark.stages.lexicon import load_terms
from semrel_spark.stages.merges import merged_text
from semrel_spark.store import files
from semrel_spark.store.stream import Shard, Stream
from semrel_spark.store.tables import Output, arrays, part_uris, write_part
from semrel_spark.tasks import spread
from semrel_spark.tasks.cluster import Blocks, Cluster, joined
from semrel_spark.text.language import WORD

_MAX_MARKERS = 20_000  # the commonest; the rest are numbers


class Vocabulary(NamedTuple):
    """Entries, and after them the *markers*: stop words and punctuation, which can only be contexts."""

    units: np.ndarray  # by id: the term, or the unit of the merged phrase
    counts: np.ndarray


@functools.lru_cache(maxsize=1)
def load_vocabulary(vocabulary: Output) -> Vocabulary:
    return Vocabulary(*arrays(files.read_arrow(f"{vocabulary.folder}/units.arrow"), "unit", "count"))


def _count(stream: Stream, merges: Output, blocks: int, shard: Shard) -> Blocks:
    units, low, high, is_position = merged_text(stream, merges, shard, 0)
    counter = spread.Spread(stream, shard, units, low)
    units[units < 0] = 0
    places = trie.select(units, is_position, low, high)
    return counter.count(blocks, places, units[places], len(is_position))


def _total(out: str, block: int, parts: list[Any]) -> None:
    units, totals = spread.total(parts)
    table = pa.table({"unit": units, "count": totals[:, 0], "documents": totals[:, 1]})
    files.write_arrow(f"{out}/counts/part-{block:05}", table)


def run(
    cluster: Cluster, out: str, stream: Stream, merges: Output, settings: VocabularySettings
) -> dict[str, Any]:
    count = partial(_count, stream, merges, cluster.blocks(stream.size / 8))
    cluster.aggregate(count, cluster.shards(stream), partial(_total, out))
    parts = map(files.read_arrow, part_uris(f"{out}/counts"))
    seen, *totals = joined(arrays(part, "unit", "count", "documents") for part in parts)
    kinds, running_counts = load_terms(stream.lexicon)
    counts, documents = np.zeros((2, len(kinds) + merges.facts["rows"]), np.int64)
    counts[seen], documents[seen] = totals
    files.delete(f"{out}/counts")

    frequent = counts >= settings.min_count
    units = np.flatnonzero(frequent & (documents >= settings.min_documents))
    if len(units) < 2:
        raise UserError(
            f"The thresholds leave {len(units)} words: vocabulary.min_count is {settings.min_count} and "
            f"vocabulary.min_documents is {settings.min_documents}, but the commonest word occurs "
            f"{counts.max():,} times, in {documents[counts.argmax()]:,} documents. Lower them, or add text."
        )
    if len(units) > settings.max_size:
        enough = np.sort(counts[units])[-settings.max_size - 1] + 1
        raise UserError(
            f"The vocabulary would have {len(units):,} entries, over vocabulary.max_size of "
            f"{settings.max_size:,}. Set vocabulary.min_count to {enough} or more."
        )

    words = units[units < len(kinds)]
    labels = stream.lexicon.table("terms").read(["label", "tag"])
    terms = labels.take(words).to_pydict()
    phrases = merges.table("merges").read().take(units[len(words) :] - len(kinds)).to_pydict()
    entries = pa.table(
        {
            "unit": units,
            "word": terms["label"] + phrases["phrase"],
            "count": counts[units],
            "documents": documents[units],
            "term_ids": [[term] for term in words.tolist()] + phrases["term_ids"],
            "tag": terms["tag"] + [""] * len(phrases["phrase"]),
        }
    ).sort_by([("count", "descending"), ("word", "ascending"), ("unit", "ascending")])
    columns = {name: entries[name] for name in entries.column_names}
    write_part(
        out, "vocabulary", 0, columns | {"word_id": np.arange(len(units)), "word": _distinct(columns["word"])}
    )

    markers = np.flatnonzero((kinds != WORD) & (running_counts >= settings.min_count))[:_MAX_MARKERS]
    columns = {"context_id": len(units) + np.arange(len(markers)), "count": running_counts[markers]}
    write_part(out, "markers", 0, columns | {"word": labels["label"].take(markers), "term_id": markers})
    by_id = {
        "unit": np.append(entries["unit"], markers),
        "count": np.append(entries["count"], columns["count"]),
    }
    files.write_arrow(f"{out}/units.arrow", pa.table(by_id))

    lost = np.setdiff1d(np.flatnonzero((kinds == WORD) & (running_counts >= settings.min_count)), words)
    write_part(out, "left_out", 0, {"term_id": lost, "count": counts[lost], "documents": documents[lost]})
    return {
        "rows": len(units),
        "markers": len(markers),
        "phrases": len(units) - len(words),
        "positions": int(counts.sum()),
        "too_few_documents": int(frequent.sum()) - len(units),
    }


def _distinct(words: pa.ChunkedArray) -> list[str]:
    """Number homographs: a tagged corpus can give one written phrase two sets of lemmas."""
    uses: dict[str, int] = {}
    named = []
    for word in words.to_pylist():
        uses[word] = uses.get(word, 0) + 1
        named.append(word if uses[word] == 1 else f"{word} ({uses[word]})")
    return named
