"""The token store, read as one stream of integers.

Each segment holds tokens as indices into its own dictionary of forms, so it does not depend on the
rest of the corpus and outlives a run. The lexicon adds a small map from each segment's forms to the
forms and terms of the whole corpus. Any range of the stream can be loaded, whatever the segments are.
"""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from semrel_spark.corpus.segment import Segment
from semrel_spark.errors import check_offsets
from semrel_spark.store import files
from semrel_spark.store.facts import (
    CorpusFacts,
    LexiconFacts,
)
from semrel_spark.store.manifest import root_of
from semrel_spark.store.tables import Output, arrays
lazy from semrel_spark.kernels import loading  # queries need no Numba

# The same ids in every dictionary of forms, and among terms.
DOCUMENT, BREAK = 0, 1
BATCH_RECORD = "batch.json"  # written last in the folder of a batch


class Shard(NamedTuple):
    """A task's range of the stream. It owns whatever starts inside the range."""

    start: int
    end: int


@functools.lru_cache(maxsize=1)
def segments(corpus: Output[CorpusFacts]) -> list[Segment]:
    root = root_of(corpus.folder)
    stored = files.read_json(f"{corpus.folder}/segments.json")
    return [Segment(f"{root}/{path}", *rest) for path, *rest in stored]


def overlaps(every: Sequence[Segment], start: int, end: int) -> Iterator[tuple[int, Segment, slice, slice]]:
    """The segments in a range: number, segment, the overlap in it, and the same in the range."""
    for number, segment in enumerate(every):
        low, high = max(start, segment.start), min(end, segment.end)
        if low < high:
            yield (
                number,
                segment,
                slice(low - segment.start, high - segment.start),
                slice(low - start, high - start),
            )


def cut(size: int, count: int) -> list[Shard]:
    return [Shard(*pair) for pair in pairwise(sorted({size * i // count for i in range(count + 1)}))]


@functools.lru_cache(maxsize=1)
def _dropped(corpus: Output[CorpusFacts]) -> tuple[np.ndarray, ...]:
    return arrays(files.read_arrow(f"{corpus.folder}/dropped.arrow"), "start", "end", "filling")


def blank(corpus: Output[CorpusFacts], tokens: np.ndarray, offset: int) -> np.ndarray:
    """Overwrite what does not count in `tokens`, which begin at this offset of the stream.

    A dropped document becomes a run of DOCUMENT, and a dropped paragraph one of BREAK.
    """
    starts, ends, fillings = _dropped(corpus)
    near = slice(np.searchsorted(ends, offset, "right"), np.searchsorted(starts, offset + len(tokens)))
    loading.fill(tokens, starts[near] - offset, ends[near] - offset, fillings[near])
    return tokens


@dataclass(frozen=True)
class Stream:
    corpus: Output[CorpusFacts]
    lexicon: Output[LexiconFacts]

    @property
    def size(self) -> int:
        return self.corpus.facts.stream_size

    def shards(self, count: int) -> list[Shard]:
        return cut(self.size, count)

    def overlaps(self, start: int, end: int) -> Iterator[tuple[int, Segment, slice, slice]]:
        return overlaps(segments(self.corpus), start, end)

    def translate(self, number: int, rows: slice, mapping: np.ndarray, target: np.ndarray) -> None:
        segments(self.corpus)[number].translate(rows, mapping, target)

    def map(self, number: int) -> pa.Table:
        """A `form_id` and a `term_id` for each form in a segment's dictionary."""
        return files.read_arrow(f"{self.lexicon.folder}/maps/{number}")

    def arcs(self, number: int) -> pa.Table:
        """Of a parsed segment: see `cutting.Tokens`."""
        return files.read_arrow(f"{segments(self.corpus)[number].uri}.arcs")

    def load(self, start: int, end: int, ids: Literal["form_id", "term_id"] = "term_id") -> np.ndarray:
        """A range as ids of the whole corpus. Beyond either end of the stream lies DOCUMENT."""
        check_offsets(end - start, "tokens")
        loaded = np.zeros(end - start, np.int32)
        for number, _, inside, target in self.overlaps(start, end):
            self.translate(number, inside, self.map(number)[ids].to_numpy(), loaded[target])
        return blank(self.corpus, loaded, start)

    def glued(self, start: int, end: int) -> np.ndarray:
        """For each token of a range, whether no space came before it."""
        loaded = np.zeros(end - start, np.bool_)
        for _, segment, inside, target in self.overlaps(start, end):
            loaded[target] = segment.glued(inside)
        return loaded

    def document_at(self, offset: int) -> int:
        """Where the document that holds `offset` starts. That identifies it."""
        ((_, segment, inside, _),) = self.overlaps(offset, offset + 1)
        starts = np.flatnonzero(segment.tokens(slice(inside.stop)) == DOCUMENT)
        return segment.start + int(starts[-1]) if len(starts) else segment.open_document
