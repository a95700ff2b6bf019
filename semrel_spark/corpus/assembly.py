"""Laying the segments of all batches end to end, and noting which documents and paragraphs do not count.

The driver holds about 80 bytes for each document here.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from semrel_spark.corpus import origins, repeats
from semrel_spark.corpus.batches import Batch
from semrel_spark.corpus.readers.skipping import FOREIGN, RECORDS
from semrel_spark.corpus.segment import Segment
from semrel_spark.corpus.stream import BREAK, DOCUMENT
from semrel_spark.errors import UserError
from semrel_spark.kernels.scan import HASH_BASE
from semrel_spark.store import files
from semrel_spark.store.facts import CorpusFacts
from semrel_spark.store.manifest import root_of
from semrel_spark.store.tables import arrays, write_part


class Documents(NamedTuple):
    """Columns, in the order of the stream."""

    starts: np.ndarray
    hashes: np.ndarray
    lengths: np.ndarray  # in tokens
    files: np.ndarray  # numbered by name


def _lay_out(root: str, batches: Sequence[Batch]) -> tuple[list[Segment], Documents]:
    segments: list[Segment] = []
    rows: list[np.ndarray] = []  # for each segment, a row of `Documents` for each one that starts in it
    start = 0
    # Of two duplicates the one in the first file is kept, in whichever order the files were read.
    uris = sorted({reading.extent.file.uri for batch in batches for reading in batch.readings})
    numbers = {uri: number for number, uri in enumerate(uris)}
    for batch in batches:
        by_extent = np.array([numbers[reading.extent.file.uri] for reading in batch.readings])
        for number, size in enumerate(batch.segments):
            path = f"{batch.path}/{number}"
            stored = files.read_arrow(f"{root}/{path}.documents")
            starts, extents, hashes, lengths = arrays(stored, "start", "extent", "hash", "length")
            open_document = int(rows[-1][-1, 0]) if rows else 0
            segments.append(Segment(path, start, size, open_document, f"{number}.arcs" in batch.checksums))
            if rest := int(lengths[0]):  # of the document that the segment before left open
                last = Documents(*rows[-1][-1:].T)
                last.hashes[0] = (int(last.hashes[0]) * pow(HASH_BASE, rest, 1 << 64) + int(hashes[0])) % (
                    1 << 64
                )
                last.lengths[0] += rest
            if len(starts) > 1:
                columns = (starts + start, hashes, lengths, by_extent[extents])
                rows.append(np.column_stack([column[1:].astype(np.uint64) for column in columns]))
            start += size
    return segments, Documents(*(np.concatenate(rows) if rows else np.empty((0, 4), np.uint64)).T)


class Assembly:
    """The corpus while it is cleaned. The extents of one file must come in order."""

    def __init__(self, out: str, batches: Sequence[Batch], check_skipped: bool) -> None:
        self._out, self._batches, self._skipped = out, batches, origins.skipped(batches)
        if check_skipped:
            origins.check_skipped(batches, self._skipped)
        self._segments, self._documents = _lay_out(root_of(out), batches)
        _, hashes, lengths, numbers = self._documents
        self._present = np.flatnonzero(lengths)
        # The best first. Of two exact duplicates, that is the one in the first file.
        self._ranked = self._present[np.lexsort([key[self._present] for key in (numbers, hashes, ~lengths)])]
        self._copy_of = np.full(len(hashes), -1)
        self._duplicates = 0
        self._paragraphs = repeats.Paragraphs(*np.empty((3, 0), np.int64))

        self._passed_over: Counter[str] = Counter()
        for reading in (reading for batch in batches for reading in batch.readings):
            self._passed_over.update(reading.passed_over)
            self._passed_over["bad_records"] += sum(
                n for kind, n in reading.tally.items() if kind not in (RECORDS, FOREIGN)
            )
        self._first_bad = self._skipped[0].describe() if self._skipped else ""
        if not len(self._present):
            reasons = "".join(
                f" {name.replace('_', ' ').capitalize()}: {n:,}." for name, n in (+self._passed_over).items()
            )
            raise UserError(
                f"The corpus is empty: the input holds no text.{reasons} {self._first_bad}".strip()
            )

    @property
    def size(self) -> int:
        return self._segments[-1].end

    def drop_documents(self, ranks: np.ndarray, originals: np.ndarray) -> None:
        self._copy_of[self._ranked[ranks]] = self._ranked[originals]
        self._ranked = np.delete(self._ranked, ranks)

    def drop_duplicates(self) -> None:
        hashes, lengths = self._documents.hashes[self._ranked], self._documents.lengths[self._ranked]
        is_first = np.append(True, (np.diff(hashes) != 0) | (np.diff(lengths) != 0))
        copies = np.flatnonzero(~is_first)
        self.drop_documents(copies, np.flatnonzero(is_first)[np.cumsum(is_first)[copies] - 1])
        self._duplicates = len(copies)

    def drop_paragraphs(self, paragraphs: repeats.Paragraphs) -> None:
        self._paragraphs = paragraphs

    def search(self, uri: str) -> repeats.Search:
        """For a search among the documents that are left. Their ranks are written to `uri`."""
        starts, lengths = self._documents.starts.astype(np.int64), self._documents.lengths.astype(np.int64)
        ranks = np.full(len(starts), -1, np.int32)
        ranks[self._ranked] = np.arange(len(self._ranked))
        files.write_arrow(uri, pa.table({"start": starts, "length": lengths, "rank": ranks}))
        root = root_of(self._out)
        segments = [segment._replace(uri=f"{root}/{segment.uri}") for segment in self._segments]
        return repeats.Search(
            segments, uri, repeats.widespread(int(lengths[self._ranked].sum()), len(self._ranked))
        )

    def _dropped(self) -> pa.Table:
        starts, gone = self._documents.starts.astype(np.int64), self._documents.lengths > 0
        gone[self._ranked] = False
        own = self._paragraphs
        columns = {
            "start": np.append(starts[gone], own.starts),
            "end": np.append(np.append(starts[1:], self.size)[gone], own.starts + own.lengths),
            "filling": np.repeat([DOCUMENT, BREAK], [int(gone.sum()), len(own.starts)]),
        }
        return pa.table(columns).sort_by("start")

    def write(self) -> CorpusFacts:
        """Write what `stream.Stream` and the stage `documents` read, and the table `skipped`."""
        out, (starts, hashes, _, numbers) = self._out, self._documents
        ids = np.full(len(starts) + 1, -1)  # in the order of the files; the last answers for -1
        ids[self._present[np.argsort(numbers[self._present], kind="stable")]] = np.arange(len(self._present))
        columns = {
            "start": starts,
            "hash": hashes,
            "length": self._documents.lengths,
            "id": ids[:-1],
            "copy_of": ids[self._copy_of],
        }
        files.write_arrow(
            f"{out}/documents.arrow", pa.table({name: own.astype(np.int64) for name, own in columns.items()})
        )
        files.write_arrow(f"{out}/dropped.arrow", self._dropped())
        files.write_arrow(f"{out}/repeats.arrow", repeats.examples(self._paragraphs))
        files.write_json(f"{out}/segments.json", self._segments)
        files.write_json(f"{out}/origins.json", origins.origins(self._batches))
        listed = {
            "file": [own.name + own.skip.member for own in self._skipped],
            "line": [own.skip.line for own in self._skipped],
            "reason": [own.skip.reason.encode(errors="replace").decode() for own in self._skipped],
        }
        write_part(out, "skipped", 0, listed)
        return CorpusFacts(
            rows=len(self._ranked),
            documents=len(self._ranked),
            duplicates=self._duplicates,
            near_duplicates=len(self._present) - len(self._ranked) - self._duplicates,
            repeated_paragraphs=int((self._paragraphs.keys >= 0).sum()),
            boilerplate=int((self._paragraphs.keys < 0).sum()),
            paragraph_tokens=int(self._paragraphs.lengths.sum()),
            stream_size=self.size,
            needs=[batch.path for batch in self._batches],
            first_bad=self._first_bad,
            **self._passed_over,
        )
