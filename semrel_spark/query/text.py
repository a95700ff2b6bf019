"""A result's token store, for queries: finding forms in it, and reading the tokens at any offsets.

Each segment's dictionary is its index. A search skips the segments that lack the form, and compares the
tokens of the others at the speed of memory. No file is used before its checksum is.
"""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view

from semrel_spark.corpus import quoting
from semrel_spark.corpus.segment import RARE, Rare, translate
from semrel_spark.corpus.stream import BATCH_RECORD, BREAK, Shard, Stream, segments
from semrel_spark.corpus.terms import describe_forms
from semrel_spark.errors import Damaged, UserError
from semrel_spark.store import files
from semrel_spark.store.checksums import CheckedFile, read_record
from semrel_spark.store.tables import arrays

if TYPE_CHECKING:
    from semrel_spark.query.stored import Stored

_COMPARED = 12  # forms; for more, a look-up for each token is quicker
_CHUNK = 1 << 18  # tokens that stay in the cache
_PAGE = 7  # bits of an offset
_SHARD = 8_000_000  # tokens


class _Segment(NamedTuple):
    narrow: np.ndarray  # the tokens as they are stored
    rare: Rare
    glued: np.ndarray  # a bit for each token
    map: pa.Table

    def tokens_at(self, offsets: np.ndarray, count: int = 1) -> np.ndarray:
        """A row of so many tokens from each offset on."""
        tokens = sliding_window_view(self.narrow, count)[offsets] if count != 1 else self.narrow.take(offsets)
        tokens = tokens.astype(np.int32).reshape(len(offsets), count)
        if len(cells := np.flatnonzero(tokens == RARE)):
            listed, ids = self.rare
            places = offsets[cells // count] + cells % count
            tokens.put(cells, ids[np.searchsorted(listed, places.astype(np.int32))])
        return np.asarray(tokens)

    @property
    def form_ids(self) -> np.ndarray:
        """By a token's number."""
        return np.asarray(self.map["form_id"].to_numpy())


class _Held(NamedTuple):
    """With one more token at each end, which answers for all offsets beyond it."""

    forms: np.ndarray
    glued: np.ndarray
    spaced: pa.Array  # of all forms


@dataclass(frozen=True)
class _CheckedStream(Stream):
    """For counting with the kernels of a build, in files that have been checked and are held open."""

    opened: Callable[[int], _Segment]
    opened_arcs: Callable[[int], pa.Table]

    def translate(self, number: int, rows: slice, mapping: np.ndarray, target: np.ndarray) -> None:
        own = self.opened(number)
        translate(own.narrow[rows], rows.start, lambda: own.rare, mapping, target)

    def map(self, number: int) -> pa.Table:
        return self.opened(number).map

    def arcs(self, number: int) -> pa.Table:
        return self.opened_arcs(number)


class Text:
    def __init__(self, store: Stored) -> None:
        if store.manifest["format_version"] < 2:
            raise UserError(
                f"{store.root} has format 1, whose text cannot be searched. Build it again for lines, "
                "sketches, trends and --where."
            )
        self._store, self._corpus = store, store.stages["corpus"]
        self._corpus.read_file("segments.json")
        self._record, self._open = functools.cache(self._read_record), functools.cache(self._open_segment)
        self._map = functools.cache(self._read_map)
        self.stream = _CheckedStream(
            self._corpus, store.stages["lexicon"], self._open, functools.cache(self._read_arcs)
        )
        self.segments, self.size = segments(self._corpus), self.stream.size
        self._starts = np.array([segment.start for segment in self.segments])
        self._dropped = arrays(
            files.arrow_in(self._corpus.read_file("dropped.arrow")), "start", "end", "filling"
        )
        self._record(self.segments[0].uri.rpartition("/")[0])
        self._held: _Held | None = None
        self._scanning, self._scanned = threading.Lock(), (np.empty(0, np.bool_), np.empty(0, np.int64))

    def read_ahead(self) -> None:
        """Start to read in another thread what the answer will need. Damage is reported when it does."""

        def read() -> None:
            with contextlib.suppress(Damaged):
                _ = self.term_of, self.forms, self._store.term_index.labels

        threading.Thread(target=read).start()

    def hold(self) -> np.ndarray:
        """Keep the whole text in memory, at 5 bytes a token, for millions of readings. Returns its forms."""
        if self._held is None:
            glued = (
                np.unpackbits(self._open(n).glued, count=own.size) for n, own in enumerate(self.segments)
            )
            edge = np.zeros(1, np.uint8)
            self._held = _Held(
                self.stream.load(-1, self.size + 1, "form_id"),
                np.concatenate([edge, *glued, edge]).view(np.bool_),
                self._spaced(np.arange(len(self.term_of))),
            )
        return self._held.forms[1:-1]

    def _read_record(self, folder: str) -> dict[str, str]:
        try:
            return dict(read_record(f"{folder}/{BATCH_RECORD}")["checksums"])
        except FileNotFoundError:
            cause = "its folder `tokens` was not copied, or a later run has replaced it"
            if not self._store.settings["run"]["keep_tokens"]:
                cause = "it was built with run.keep_tokens=false"
            raise UserError(
                f"{self._store.root} does not hold its text: {cause}. Lines, sketches, trends and --where "
                "need it. Build it again with run.keep_tokens=true."
            ) from None

    def _read(self, number: int, extension: str) -> pa.Buffer:
        folder, _, name = (uri := self.segments[number].uri + extension).rpartition("/")
        try:
            return CheckedFile(uri, self._record(folder)[name]).read()
        except FileNotFoundError:
            raise Damaged(f"{uri} is missing.") from None

    def _open_segment(self, number: int) -> _Segment:
        content, size = self._read(number, ".tokens"), self.segments[number].size
        narrow, glued = (
            np.frombuffer(content, np.uint16, size),
            np.frombuffer(content, np.uint8, -1, 2 * size),
        )
        folder, _, name = self.segments[number].uri.rpartition("/")
        rare = Rare(*np.empty((2, 0), np.int32))
        if f"{name}.rare" in self._record(folder):
            rare = Rare.of(files.arrow_in(self._read(number, ".rare")))
        return _Segment(narrow, rare, glued, self._map(number))

    def _read_map(self, number: int) -> pa.Table:
        return files.arrow_in(self.stream.lexicon.read_file(f"maps/{number}"))

    def _read_arcs(self, number: int) -> pa.Table:
        return files.arrow_in(self._read(number, ".arcs"))

    @property
    def is_parsed(self) -> bool:
        return any(segment.parsed for segment in self.segments)

    def shards(self) -> list[Shard]:
        return self.stream.shards(self.size // min(_SHARD, self._store.settings["run"]["task_tokens"]) + 1)

    @cached_property
    def term_of(self) -> np.ndarray:
        """By form."""
        return np.asarray(self._store.stored("forms").read(["term_id"])[0].to_numpy())

    @cached_property
    def form_counts(self) -> np.ndarray:
        return np.asarray(self._store.stored("forms").read(["count"])[0].to_numpy())

    @cached_property
    def traits(self) -> np.ndarray:
        """By form: see `grammar.traits`."""
        return np.asarray(files.arrow_in(self.stream.lexicon.read_file("traits.arrow"))[0].to_numpy())

    @cached_property
    def varieties(self) -> np.ndarray:
        """By term: how many forms it has."""
        return np.bincount(self.term_of)

    @cached_property
    def forms(self) -> pa.ChunkedArray:
        return pa.chunked_array([self._store.stored("forms").read(["form"])[0].combine_chunks()])

    @cached_property
    def _has_gap(self) -> np.ndarray:
        """By page: whether any of it was dropped."""
        starts, ends, _ = self._dropped
        pages = (self.size >> _PAGE) + 2
        edges = np.bincount(starts >> _PAGE, minlength=pages) - np.bincount(
            (ends >> _PAGE) + 1, minlength=pages
        )
        return np.cumsum(edges) > 0

    def _gaps(self, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of these offsets were dropped, and what stands in for their tokens."""
        starts, ends, fillings = self._dropped
        near = np.flatnonzero(self._has_gap.take(offsets >> _PAGE, mode="clip"))
        rows = np.searchsorted(ends, offsets[near], "right").clip(max=len(ends) - 1)
        is_gap = (starts[rows] <= offsets[near]) & (offsets[near] < ends[rows])
        return near[is_gap], fillings[rows[is_gap]]

    def _scan(self, wanted: np.ndarray, number: int) -> np.ndarray:
        if not (is_wanted := wanted.take(self._map(number)["form_id"].to_numpy())).any():
            return np.empty(0, np.int64)
        tokens, (rare, ids), *_ = self._open(number)
        found = (
            [rare[is_wanted.take(ids)].astype(np.int64) + self.segments[number].start]
            if is_wanted[RARE:].any()
            else []
        )
        is_wanted[RARE:] = False
        own = np.flatnonzero(is_wanted).astype(np.uint16)[:, None]
        for start in range(0, len(tokens) if len(own) else 0, _CHUNK):
            chunk = tokens[start : start + _CHUNK]
            hits = is_wanted.take(chunk) if len(own) > _COMPARED else (chunk == own).any(axis=0)
            found.append(np.flatnonzero(hits) + (self.segments[number].start + start))
        offsets = np.sort(np.concatenate([np.empty(0, np.int64), *found]), kind="stable")  # merges two runs
        return np.delete(offsets, self._gaps(offsets)[0])

    def scan(self, wanted: np.ndarray) -> np.ndarray:
        """The ascending offsets of the tokens that count, and whose forms are `wanted`.

        The last answer is kept, since the questions about one word come together.
        """
        with self._scanning:
            if not np.array_equal(wanted, self._scanned[0]):
                with ThreadPoolExecutor(pa.cpu_count()) as pool:
                    found = pool.map(functools.partial(self._scan, wanted), range(len(self.segments)))
                    self._scanned = wanted.copy(), np.concatenate([*found])
            return self._scanned[1].copy()

    def scan_first(self, wanted: np.ndarray, n: int) -> np.ndarray:
        """The first `n` offsets of `scan`. No more segments are read than it takes."""
        found = np.empty(0, np.int64)
        for number in range(len(self.segments)):
            if len(found) < n:
                found = np.append(found, self._scan(wanted, number))
        return found[:n]

    def by_segment(self, offsets: np.ndarray) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Each segment that holds any of these offsets: its number, which they are, and where in it."""
        numbers = np.searchsorted(np.append(self._starts, self.size), offsets, "right")
        order = np.argsort(numbers.astype(np.min_scalar_type(len(self._starts) + 1)), kind="stable")
        bounds = np.cumsum(np.bincount(numbers, minlength=len(self._starts) + 1))
        for number, rows in enumerate(np.split(order, bounds)[1 : len(self._starts) + 1]):
            if len(rows):
                yield number, rows, offsets[rows] - self._starts[number]

    def _gather(self, offsets: np.ndarray, read: Callable[[_Segment, np.ndarray], np.ndarray]) -> np.ndarray:
        found = np.zeros(offsets.size, np.int32)
        for number, rows, inside in self.by_segment(offsets.ravel()):
            found[rows] = read(self._open(number), inside)
        return found.reshape(offsets.shape)

    def forms_at(self, offsets: np.ndarray) -> np.ndarray:
        """As `Stream.load` gives them: what is dropped or lies beyond the ends is DOCUMENT or BREAK."""
        if self._held:
            return self._held.forms.take(offsets + 1, mode="clip")
        forms = self._gather(offsets, lambda own, at: own.form_ids.take(own.tokens_at(at)[:, 0]))
        forms.put(*self._gaps(offsets.ravel()))
        return forms

    def forms_around(self, offsets: np.ndarray, first: int, count: int) -> np.ndarray:
        """For each offset, a row of `count` forms that starts `first` tokens after it."""
        lows = offsets + first
        if self._held and len(lows) and lows.min() >= 0 and lows.max() + count <= self.size:
            # Single elements are fetched many at a time, and rows one by one. So first bring them near.
            self._held.forms.take(lows), self._held.forms.take(lows + count)
            return np.asarray(sliding_window_view(self._held.forms[1:], count)[lows])
        # Most rows lie inside one segment, with nothing dropped, and need not be fetched token by token.
        forms, is_plain = np.empty((len(lows), count), np.int32), np.zeros(len(lows), np.bool_)
        near_gap = [self._has_gap.take(ends >> _PAGE, mode="clip") for ends in (lows, lows + count)]
        for number, rows, inside in self.by_segment(lows) if count <= 1 << _PAGE else ():
            fits = (inside + count <= self.segments[number].size) & ~near_gap[0][rows] & ~near_gap[1][rows]
            if len(rows := rows[fits]):
                own = self._open(number)
                forms[rows], is_plain[rows] = own.form_ids.take(own.tokens_at(inside[fits], count)), True
        forms[~is_plain] = self.forms_at(lows[~is_plain, None] + np.arange(count))
        return forms

    def glued_at(self, offsets: np.ndarray) -> np.ndarray:
        """Whether no space came before each token."""
        if self._held:
            return self._held.glued.take(offsets + 1, mode="clip")
        return self._gather(offsets, lambda own, at: own.glued[at >> 3] >> (7 - (at & 7)) & 1) > 0

    def distinct(self, forms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distinct ids among these forms, and the index of each form among those."""
        seen = np.zeros(len(self.term_of), np.bool_)
        seen[forms] = True
        ids, rows = np.flatnonzero(seen), np.empty(len(seen), np.int32)
        rows[ids] = np.arange(len(ids))
        return ids, rows.take(forms)

    def _spaced(self, ids: np.ndarray) -> pa.Array:
        words = quoting.as_quoted(self.forms.take(ids).combine_chunks())
        return quoting.spacings(pc.if_else(ids > BREAK, words, "\xb6"))

    def spacings(self, forms: np.ndarray) -> tuple[pa.Array, np.ndarray]:
        """For `quoting.spell`. A break is shown as a pilcrow."""
        if self._held:
            return self._held.spaced, forms
        ids, rows = self.distinct(forms)
        return self._spaced(ids), rows

    def describe(self, forms: np.ndarray) -> tuple[pa.Table, np.ndarray]:
        """A row of `describe_forms` for each distinct form, with its `form_id`; and each form's row."""
        ids, rows = self.distinct(forms)
        table = describe_forms(self.forms.take(ids), self._store.term_index.terms.take(self.term_of[ids]))
        return table.append_column("form_id", [ids]), rows

    @cached_property
    def documents(self) -> tuple[np.ndarray, np.ndarray]:
        """In the order of the stream: where each starts, and its id. That is -1 if it has no text."""
        starts, ids = arrays(files.arrow_in(self._corpus.read_file("documents.arrow")), "start", "id")
        return starts, ids

    @property
    def is_in_order(self) -> bool:
        """Whether the documents follow their ids. A rerun may have read the files in another order."""
        ids = self.documents[1]
        return bool((np.diff(ids[ids >= 0]) > 0).all())

    def documents_at(self, offsets: np.ndarray) -> np.ndarray:
        starts, ids = self.documents
        return np.asarray(ids[np.searchsorted(starts, offsets, "right") - 1])
