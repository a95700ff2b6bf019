"""Writing the token store. What one task has read is a *batch*: a folder under `tokens/`.

A batch covers some *extents*: small files, or one range of bytes of a large file. Its text is cut into
*segments* of bounded size, each with three files: `.tokens`, `.forms` and `.documents`; parsed text has
`.arcs` too. A later run reuses a batch if none of its files has changed or left the corpus.
"""

import json
import math
import uuid
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from semrel_spark.corpus.annotation import Model, annotate
from semrel_spark.corpus.cutting import Cutter
from semrel_spark.corpus.pieces import gathered, report_long_token, tokenise_pieces
from semrel_spark.corpus.readers import formats
from semrel_spark.corpus.readers.skipping import Skip
from semrel_spark.corpus.readers.source import InputFile, Piece, Source
from semrel_spark.corpus.segment import write_tokens
from semrel_spark.corpus.segmenters import SEGMENTERS
from semrel_spark.corpus.tokens import hash_forms
from semrel_spark.kernels.scan import hash_documents
from semrel_spark.settings import InputSettings
from semrel_spark.store import checksums, files

_OPENING_COST = 2_000  # what opening a file costs, in bytes read
_COMPRESSION = 4


class Extent(NamedTuple):
    file: InputFile
    start: int
    end: int


@dataclass
class Reading:
    """What came of reading an extent."""

    extent: Extent
    tally: dict[str, int]  # see `readers.skipping`
    passed_over: dict[str, int]  # by reason
    skipped: list[Skip]


@dataclass
class Batch:
    path: str  # inside the result folder
    segments: list[int]  # the tokens in each
    readings: list[Reading]
    checksums: checksums.Checksums

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Batch:
        """The inverse of `dataclasses.asdict`, through JSON."""
        readings = []
        for stored in record["readings"]:
            file, start, end = stored["extent"]
            extent, skipped = Extent(InputFile(*file), start, end), [Skip(*own) for own in stored["skipped"]]
            readings.append(Reading(**stored | {"extent": extent, "skipped": skipped}))
        return cls(record["path"], record["segments"], readings, record["checksums"])


type _Text = list[tuple[int, Piece]]  # of one segment. Each piece has the number of its extent


def _write_segment(uri: str, cutter: Cutter, text: _Text) -> tuple[int, _Text]:
    """Returns the number of tokens, and the pieces that held too long a one."""
    tokens, faulty = tokenise_pieces([piece for _, piece in text], cutter)
    # Row 0 describes what precedes the first document: the end of one from the segment before.
    openers = [(text[0][0], Piece(0, b"", "")), *(own for own in text if own[1].name is not None)]
    sums, lengths = hash_documents(np.array(tokens.ids), hash_forms(tokens.forms), len(openers) - 1)
    documents = {
        "start": np.append(0, tokens.document_starts),
        "extent": [extent for extent, _ in openers],
        "line": [piece.line for _, piece in openers],
        "name": [piece.name for _, piece in openers],
        "member": [piece.member for _, piece in openers],
        "metadata": [json.dumps(p.metadata, ensure_ascii=False) if p.metadata else "{}" for _, p in openers],
        "hash": sums,
        "length": lengths,
    }
    write_tokens(uri, tokens.ids, tokens.glued)
    files.write_arrow(f"{uri}.forms", pa.table({"form": tokens.forms}))
    files.write_arrow(f"{uri}.documents", pa.table(documents))
    if tokens.arcs is not None:
        files.write_arrow(f"{uri}.arcs", tokens.arcs)
    return len(tokens.ids), [text[i] for i in faulty]


class Plan(NamedTuple):
    """How batches are written."""

    root: str
    key: str  # the name of each folder begins with it
    cutter: Cutter
    segment_bytes: int
    model: Model | None = None  # annotates the text
    helpers: int = 1  # threads that tokenise while the task's own goes on reading


def write_batch(plan: Plan, contents: Iterable[tuple[Source, Iterable[Piece]]]) -> Batch:
    path = f"tokens/{plan.key}-{uuid.uuid4().hex[:12]}"  # a retried task gets a folder of its own
    folder, sources, sizes, faulty = (
        f"{plan.root}/{path}",
        list[Source](),
        list[int](),
        list[tuple[int, Piece]](),
    )

    def texts() -> Iterator[_Text]:
        text, size = [], 0
        for extent, (source, pieces) in enumerate(contents):
            sources.append(source)
            for piece in gathered(annotate(plan.model, pieces) if plan.model else pieces):
                text.append((extent, piece))
                if (size := size + len(piece.text) + 64) >= plan.segment_bytes:
                    yield text
                    text, size = [], 0
        yield from [text] if text else ()

    def wait(until: int) -> None:
        while len(running) > until:
            size, own = running.popleft().result()
            sizes.append(size)
            faulty.extend((extent, piece._replace(text=b"")) for extent, piece in own)

    helpers = 1 if plan.cutter.code in SEGMENTERS else plan.helpers  # a segmenter is for one thread
    running: deque[Future[tuple[int, _Text]]] = deque()
    with ThreadPoolExecutor(helpers) as pool:
        for number, text in enumerate(texts()):
            wait(helpers - 1)
            running.append(pool.submit(_write_segment, f"{folder}/{number}", plan.cutter, text))
        wait(0)
    for extent, piece in faulty:
        report_long_token(sources[extent], piece)
    readings = [
        Reading(Extent(s.file, s.start, s.end), dict(s.tally), dict(s.passed_over), s.skipped)
        for s in sources
    ]
    written = {name: checksums.of_file(f"{folder}/{name}") for name in files.listing(folder)}
    return Batch(path, sizes, readings, written)


def read_extents(plan: Plan, settings: InputSettings, extents: list[Extent]) -> Batch:
    sources = (Source(*extent, settings, plan.cutter.lists.coordinators) for extent in extents)
    return write_batch(plan, ((source, formats.pieces(source)) for source in sources))


def split(file: InputFile, encoding: str, task_bytes: int) -> list[Extent]:
    """A file's byte ranges. They depend on nothing but the file, so they are the same in every run."""
    expanded = file.size * (_COMPRESSION if file.format in ("parquet", "zip") else 1)
    count = min(math.ceil(expanded / task_bytes), file.size) if formats.is_splittable(file, encoding) else 1
    count = max(count, 1)
    return [Extent(file, file.size * i // count, file.size * (i + 1) // count) for i in range(count)]


def deal(extents: Sequence[Extent], task_bytes: int, cores: int) -> Iterator[list[Extent]]:
    """Small files share a task. A range of a large file has one to itself."""

    def cost(extent: Extent) -> int:
        return (extent.end - extent.start) * (_COMPRESSION if extent.file.compression else 1) + _OPENING_COST

    yield from ([extent] for extent in extents if extent.end - extent.start < extent.file.size)
    whole = [extent for extent in extents if extent.end - extent.start == extent.file.size]
    limit = min(task_bytes, max(sum(map(cost, whole)) // cores, 1 << 20))
    batch: list[Extent] = []
    size = 0
    for extent in whole:
        if batch and size + cost(extent) // 2 > limit:
            yield batch
            batch, size = [], 0
        batch.append(extent)
        size += cost(extent)
    if batch:
        yield batch
