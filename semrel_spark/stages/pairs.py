"""Co-occurrence counts (S&R, §3): one aggregation, with a block for each range of words.

f(x, y) is the number of position pairs at most `window.size` apart that hold x and y. The window is laid
over words only, and stops at the edge of a document. Each shard counts the windows of the words that it
owns, reading a little beyond its ends. See `slots` for the other kinds of context.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from semrel_spark import slots
from semrel_spark.kernels import windows
from semrel_spark.kernels.windows import EDGE
from semrel_spark.settings import WindowSettings
from semrel_spark.stages.merges import merged_text
from semrel_spark.stages.vocabulary import load_vocabulary
from semrel_spark.store.schemas import SCHEMAS
from semrel_spark.store.stream import BREAK, DOCUMENT, Shard, Stream
from semrel_spark.store.tables import Output, write_batches, write_part
from semrel_spark.tasks.cluster import Blocks, Cluster, balanced_ranges, joined
from semrel_spark.text.conjunctions import conjunctions

ADJACENT = 60  # the harmonic weight at distance 1; weights are integers so that sums are exact
_REMOVED = EDGE - 1
_BATCH = 1 << 20  # pairs
_LIST_COST = 500  # ranking a word's contexts takes about as much memory as counting this many tokens


@dataclass(frozen=True)
class _Job:
    stream: Stream
    merges: Output
    vocabulary: Output
    settings: WindowSettings
    joiners: list[int]  # ids of conjunctions
    bounds: list[int]  # block b holds the words from bounds[b] up to bounds[b + 1]

    @property
    def words(self) -> int:
        return int(self.vocabulary.facts["rows"])

    @property
    def width(self) -> int:
        """Entries, markers, and one id for everything that is not counted."""
        return self.words + int(self.vocabulary.facts["markers"]) + 1

    @property
    def slots(self) -> list[int]:
        places = [side * d for side in (-1, 1) for d in range(1, self.settings.slots + 1)]
        return [slots.WINDOW, *places, *[slots.COORDINATED] * self.settings.coordination]


def _coordinated(running: np.ndarray, low: int, high: int, job: _Job) -> np.ndarray:
    """A text of the word pairs that a conjunction joins (or two, as in `x, and y`), an edge after each."""
    is_joiner = np.zeros(job.width + 1, np.bool_)
    is_joiner[job.joiners] = True
    after = np.flatnonzero(is_joiner[running[low:high]]) + low + 1
    left, right = running[after - 2], running[after + is_joiner[running[after]]]
    triples = np.column_stack([left, right, np.full_like(left, EDGE)])
    both_words = (np.minimum(left, right) >= 0) & (np.maximum(left, right) < job.words)
    return np.append(np.int32(EDGE), triples[both_words])


def _texts(job: _Job, shard: Shard) -> Iterator[tuple[np.ndarray, int, int, np.ndarray, np.ndarray]]:
    """For each kind of context: a text, the part that is ours, and `count_rows`'s weights and slots."""
    size, places = job.settings.size, job.settings.slots
    units, low, high, is_position = merged_text(job.stream, job.merges, shard, max(size, places, 3))
    known = load_vocabulary(job.vocabulary).units

    codes = np.where(is_position, job.width - 1, _REMOVED).astype(np.int32)
    codes[known[: job.words]] = np.arange(job.words)
    codes[DOCUMENT] = EDGE
    weights = np.ones(size, np.int64)
    if job.settings.weighting == "harmonic":
        weights = np.maximum(np.rint(ADJACENT / np.arange(1, size + 1)).astype(np.int64), 1)
    yield *windows.recode(units, codes, low, high), weights, np.zeros((2, size), np.int64)

    if len(job.slots) > 1:
        codes[:-1] = job.width - 1
        codes[known] = np.arange(len(known))
        codes[[DOCUMENT, BREAK]] = EDGE
        running, low, high = windows.recode(units, codes, low, high)
        if places:
            yield running, low, high, np.ones(places, np.int64), np.arange(1, 2 * places + 1).reshape(2, -1)
        if job.settings.coordination:
            pairs = _coordinated(running, low, high, job)
            yield pairs, 0, len(pairs), np.ones(1, np.int64), np.full((2, 1), len(job.slots) - 1)


def _count(job: _Job, shard: Shard) -> Blocks:
    for text, low, high, weights, slot_numbers in _texts(job, shard):
        starts, places = windows.list_places(text, low, high, job.words)
        for block, (first, last) in enumerate(zip(job.bounds, job.bounds[1:], strict=False)):
            yield (
                block,
                windows.count_rows(
                    text, starts, places, first, last, weights, slot_numbers * job.width, job.width
                ),
            )


def _total(out: str, job: _Job, block: int, parts: list[Any]) -> tuple[int, int, int]:
    """Write a block's pairs. Returns their number, and that of the window's pairs: all, and those kept."""
    first, last = job.bounds[block : block + 2]
    names = np.array(job.slots, np.int8)
    # A word in an exact place says much even once, so only the window has a minimum.
    min_counts = np.where(names == slots.WINDOW, job.settings.min_count, 1)
    data, cursors = np.concatenate(parts), np.cumsum([0, *map(len, parts[:-1])])
    by_word: list[list[np.ndarray]] = []

    def batches() -> Iterator[dict[str, np.ndarray]]:
        word = first
        while word < last:
            ids, values, *margins = windows.sum_rows(
                data, cursors, last - word, job.width, min_counts, _BATCH
            )
            yield dict(
                zip(SCHEMAS["pairs"].names, (ids[0] + word, names[ids[1]], ids[2], *values), strict=True)
            )
            by_word.append(margins)
            word += len(margins[0])

    rows = write_batches(out, "pairs", block, batches())
    weights, distinct = joined(by_word)
    owners = {"word_id": np.repeat(np.arange(first, last), len(names)), "slot": np.tile(names, last - first)}
    write_part(out, "margins", block, owners | {"weight": weights.ravel()})
    return rows, int(distinct[:, 0].sum()), rows - int(distinct[:, 1:].sum())


def run(
    cluster: Cluster,
    out: str,
    stream: Stream,
    merges: Output,
    vocabulary: Output,
    settings: WindowSettings,
    language: str,
) -> dict[str, Any]:
    labels = [
        word
        for name in ("vocabulary", "markers")
        for word in vocabulary.table(name).read(["word"])[0].to_pylist()
    ]
    wanted = set(conjunctions(language))
    joiners = [number for number, word in enumerate(labels) if word in wanted]
    # A word's distinct partners grow with about this power of its frequency; its lists have a fixed size.
    costs = load_vocabulary(vocabulary).counts[: vocabulary.facts["rows"]] ** 0.7
    work = stream.size * math.sqrt(settings.size / 10) + len(costs) * _LIST_COST
    bounds = balanced_ranges(costs + costs.mean() / 2, cluster.blocks(work))
    job = _Job(stream, merges, vocabulary, settings, joiners, bounds)
    found = cluster.aggregate(partial(_count, job), cluster.shards(stream), partial(_total, out, job))
    rows, distinct, kept = map(sum, zip(*found, strict=True))
    return {"rows": rows, "distinct": distinct // 2, "kept": kept // 2}
