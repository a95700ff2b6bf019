"""What counts as a context of a word, as texts for `kernels.windows` to count (S&R, §3).

f(x, y) is the number of position pairs at most `window.size` apart that hold x and y. The window is laid
over words only, and stops at the edge of a document. See `slots` for the other kinds of context.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from semrel_spark.corpus.attributes import load_language
from semrel_spark.corpus.stream import BREAK, DOCUMENT, Shard, Stream
from semrel_spark.kernels import windows
from semrel_spark.kernels.windows import EDGE
from semrel_spark.method import slots
from semrel_spark.method.merging import MergedText, inside_loose_phrases, merged_text
from semrel_spark.method.vocabulary import load_vocabulary
from semrel_spark.settings import WindowSettings
from semrel_spark.store.facts import Facts, LexiconFacts, VocabularyFacts
from semrel_spark.store.tables import Output

ADJACENT = 60  # the harmonic weight at distance 1; weights are integers so that sums are exact
_REMOVED = EDGE - 1
_JOINING_MARKS = ",/&\u060c\u3001"
_LONGEST_ARC = 30  # tokens


class Text(NamedTuple):
    """Context ids, of which a shard owns ids[low:high]. See `kernels.windows.count_rows`."""

    ids: np.ndarray
    low: int
    high: int
    weights: np.ndarray  # by distance
    slots: np.ndarray  # by side and distance: an index into `Job.slots`
    offsets: Callable[[], np.ndarray]  # of each id in the stream; only a concordance asks


@dataclass(frozen=True)
class Job:
    stream: Stream
    merges: Output[Facts]
    vocabulary: Output[VocabularyFacts]
    settings: WindowSettings
    joiners: list[int]  # ids of conjunctions
    bounds: list[int]  # block b holds the words from bounds[b] up to bounds[b + 1]

    @property
    def words(self) -> int:
        return self.vocabulary.facts.rows

    @property
    def width(self) -> int:
        """Entries, markers, and one id for everything that is not counted."""
        return self.words + self.vocabulary.facts.markers + 1

    @property
    def slots(self) -> list[int]:
        places = [side * d for side in (-1, 1) for d in range(1, self.settings.slots + 1)]
        related = slots.RELATED if self.settings.relations else ()
        return [slots.WINDOW, *places, *[slots.COORDINATED] * self.settings.coordination, *related]


def joiners(lexicon: Output[LexiconFacts], vocabulary: Output[VocabularyFacts]) -> list[int]:
    """The context ids of conjunctions, and of the marks that serve as one."""
    labels = (vocabulary.table(name).read(["word"])[0].to_pylist() for name in ("vocabulary", "markers"))
    wanted = {*_JOINING_MARKS, *load_language(lexicon).lists.coordinators}
    return [number for number, word in enumerate(sum(labels, [])) if word in wanted]


def _pairs(
    job: Job,
    ids: np.ndarray,
    ends: np.ndarray,
    offsets: Callable[[np.ndarray], np.ndarray],
    slot: int,
    back: int,
) -> Text:
    """A text of the pairs `ids[ends]` that are two words, with an edge after each.

    `slot` is that of the second for the first, and `back` the reverse.
    `offsets` says where indices of `ids` lie in the stream.
    """
    is_word = ids.take(ends).view(np.uint32) < job.words
    ends = ends.compress(is_word[:, 0] & is_word[:, 1], axis=0)

    def laid_out(pairs: np.ndarray) -> np.ndarray:
        return np.append(pairs.dtype.type(EDGE), np.insert(pairs, 2, EDGE, axis=1))

    text, sides = laid_out(ids[ends]), np.array([[job.slots.index(back)], [job.slots.index(slot)]])
    return Text(text, 0, len(text), np.ones(1, np.int64), sides, lambda: laid_out(offsets(ends)))


def _coordinated(job: Job, running: Text) -> Text:
    """The word pairs that a conjunction joins, or two, as in `x, and y`."""
    ids, is_joiner = running.ids, np.zeros(job.width + 1, np.bool_)
    is_joiner[job.joiners] = True
    after = np.flatnonzero(is_joiner[ids[running.low : running.high]]) + running.low + 1
    ends = np.column_stack([after - 2, after + is_joiner[ids[after]]])
    return _pairs(job, ids, ends, lambda at: running.offsets()[at], slots.COORDINATED, slots.COORDINATED)


def _related(job: Job, shard: Shard, merged: MergedText) -> Iterator[Text]:
    """For each relation, the heads and dependents that its arcs join. A shard owns its dependents' arcs."""
    units, low, _, _ = merged
    ids = _codes(job, merged)[units]
    relations, distances = np.full(shard.end - shard.start, -1), np.zeros(shard.end - shard.start, np.int64)
    for number, segment, inside, target in job.stream.overlaps(*shard):
        if segment.parsed:
            arcs = job.stream.arcs(number)[inside]
            labels = arcs["label"].combine_chunks()
            relations[target] = np.array([*map(slots.relation_of, labels.dictionary.to_pylist())])[
                labels.indices
            ]
            distances[target] = arcs["distance"]
    for relation, slot in enumerate(slots.RELATED[::2]):
        own = np.flatnonzero((relations == relation) & (np.abs(distances) <= _LONGEST_ARC))
        ends = np.column_stack([own + distances[own], own]) + low
        while (is_inside := units[ends] < 0).any():  # of a phrase, whose unit is at its first word
            ends -= is_inside
        yield _pairs(job, ids, ends, partial(np.add, shard.start - low), slot, slot + 1)


def texts(job: Job, shard: Shard) -> Iterator[Text]:
    """Texts for each kind of context: the shard's own, and the insides of its loose phrases."""
    reach = max(job.settings.size, job.settings.slots, 3, _LONGEST_ARC * job.settings.relations)
    units, low, high, is_position = merged = merged_text(job.stream, job.merges, job.vocabulary, shard, reach)
    yield from _texts(job, merged, partial(np.add, shard.start - low))
    if job.settings.relations:
        yield from _related(job, shard, merged)
    term_count = len(is_position) - 1 - job.merges.facts.rows
    inside, offsets = inside_loose_phrases(units[low:high], term_count, job.merges)
    if len(inside) > 1:
        yield from _texts(
            job, MergedText(inside, 1, len(inside) - 1, is_position), (offsets + shard.start).take
        )


def _codes(job: Job, merged: MergedText) -> np.ndarray:
    """By unit: its id in a window."""
    codes = np.where(merged.is_position, job.width - 1, _REMOVED).astype(np.int32)
    codes[load_vocabulary(job.vocabulary).units[: job.words]] = np.arange(job.words)
    codes[DOCUMENT] = EDGE
    return codes


def _texts(job: Job, merged: MergedText, in_stream: Callable[[np.ndarray], np.ndarray]) -> Iterator[Text]:
    """`in_stream` translates offsets in `merged`."""
    size, places = job.settings.size, job.settings.slots

    def recoded(codes: np.ndarray, weights: np.ndarray, sides: np.ndarray) -> Text:
        ids, low, high = windows.recode(merged.units, codes, merged.low, merged.high)
        return Text(
            ids, low, high, weights, sides, lambda: in_stream(np.flatnonzero(codes[merged.units] >= EDGE))
        )

    weights = np.ones(size, np.int64)
    if job.settings.weighting == "harmonic":
        weights = np.maximum(np.rint(ADJACENT / np.arange(1, size + 1)).astype(np.int64), 1)
    yield recoded(_codes(job, merged), weights, np.zeros((2, size), np.int64))
    if places or job.settings.coordination:
        codes, known = _codes(job, merged), load_vocabulary(job.vocabulary).units
        codes[:-1] = job.width - 1
        codes[known] = np.arange(len(known))
        codes[[DOCUMENT, BREAK]] = EDGE
        running = recoded(codes, np.ones(places, np.int64), np.arange(1, 2 * places + 1).reshape(2, places))
        if places:
            yield running
        if job.settings.coordination:
            yield _coordinated(job, running)
