"""One file, or one range of its bytes, as numbered lines; and what a reader makes of them."""

import codecs
import contextlib
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import IO, Any, NamedTuple

import pyarrow as pa
from w3lib.encoding import read_bom

from semrel_spark.corpus.readers import skipping, unpacking
from semrel_spark.corpus.readers.skipping import FOREIGN, MALFORMED, RECORDS, STRAY, UNDECODABLE, Skip
from semrel_spark.corpus.wordlists import Words
from semrel_spark.errors import UserError, explain, is_from_storage
from semrel_spark.settings import InputSettings
from semrel_spark.store import files

MAX_LINE = 256 << 20  # characters; also the bytes of a document that is read whole
DAMAGED = "is truncated or damaged, or has the wrong extension"
_BLOCK = 1 << 20
_HEAD = 1 << 17  # characters
_LINE_END, _BLANK_LINE = re.compile(b"(\n)"), re.compile(b"(?=(\n\r?\n))")
_EARLY = 1000  # bad records at the start of a file, after which it is judged at once

type Lines = Iterator[tuple[int, str]]


class InputFile(NamedTuple):
    uri: str
    size: int
    format: str
    compression: str
    digest: str = ""  # of its bytes, once a run has taken it

    @property
    def kind(self) -> str:
        return f"{self.format}.{self.compression}".rstrip(".")

    @property
    def counted(self) -> str:
        """What its records are numbered by."""
        return {"parquet": "row", "warc": "record"}.get(self.format, "line")


class Piece(NamedTuple):
    """Some text, encoded by `corpus.tokens`. With a `name`, even an empty one, it starts a document."""

    line: int
    text: bytes
    name: str | None = None
    metadata: dict[str, str] | None = None
    member: str = ""  # the file inside an archive, after a slash


class Member(NamedTuple):
    """A file inside an archive."""

    content: IO[bytes]
    budget: unpacking.Budget
    depth: int


@dataclass
class Source:
    """The records of `file` that start in the byte range [start, end). Line numbers count from there."""

    file: InputFile
    start: int
    end: int
    settings: InputSettings
    coordinators: Words = ()  # of the language, for `wrapping.run_on`
    member: Member | None = None
    passed_over: Counter[str] = field(default_factory=Counter)
    skipped: list[Skip] = field(default_factory=list)
    bad: Counter[str] = field(default_factory=Counter)  # by kind
    line_count: int = 0
    foreign_lines: int = 0
    share_read: Callable[[], float] = lambda: 1.0  # about how far reading has come, while the file is open
    _offset: int = 0
    _unsplit: bool = False

    def __post_init__(self) -> None:
        self.budget = self.member.budget if self.member else unpacking.Budget(self.file.uri, self.file.size)

    @property
    def tally(self) -> skipping.Tally:
        return self.bad + Counter({RECORDS: self.line_count, FOREIGN: self.foreign_lines})

    def _describe(self, skip: Skip) -> str:
        line = skip.line and self._lines_before() + skip.line
        return skip._replace(line=line).describe(self.file.uri, self.file.counted)

    def reject(self, line: int, reason: str, kind: str = MALFORMED, member: str = "") -> None:
        """Leave out a bad record, or stop at it if the settings say so."""
        skip = Skip(member, line, kind, reason)
        if self.settings.bad_records == "stop":
            raise UserError(f"{self._describe(skip)} (To skip such records, set input.bad_records=skip.)")
        self.bad[kind] += 1
        if len(self.skipped) < skipping.LISTED:
            self.skipped.append(skip)
        if self.start == 0 and self.bad.total() == _EARLY and self.line_count < 2 * _EARLY:
            self.check_skipped()

    def check_skipped(self) -> None:
        """Stop if so much of what has been read was bad that the file seems to be misread."""
        if self.settings.bad_records == "auto":
            skipping.check(self.tally, ((skip.kind, self._describe(skip)) for skip in self.skipped))

    def unsplit(self) -> bool:
        """For a file that proves not to be splittable: its first range reads it all. Is this the first?"""
        self._unsplit = True
        return self.start == 0

    @contextlib.contextmanager
    def open(self) -> Iterator[Any]:
        """The whole file's bytes, decompressed. A failure while reading them names the file."""
        try:
            with contextlib.ExitStack() as stack:
                if self.member:
                    (raw := self.member.content).seek(0)
                else:
                    system, path = files.locate(self.file.uri)
                    raw = stack.enter_context(system.open_input_file(path))
                self.share_read = lambda: raw.tell() / self.file.size
                if self.file.compression:
                    yield io.BufferedReader(
                        unpacking.Decompressed(raw, self.file.compression, self.budget), _BLOCK
                    )
                else:
                    yield raw
        except unpacking.ERRORS as error:
            if isinstance(error, OSError) and is_from_storage(error):
                raise explain(error, f"Cannot read {self.file.uri}") from None
            raise UserError(f"{self.file.uri} {DAMAGED}: {error}") from None
        except UnicodeError as error:
            raise UserError(f"{self.file.uri} is cut short, or needs --encoding: {error}.") from None

    def content(self) -> bytes:
        """The whole file, for a format that has one document in each."""
        self.line_count += 1
        with self.open() as stream:
            found = b"".join(islice(iter(lambda: stream.read(_BLOCK), b""), MAX_LINE // _BLOCK + 1))
        if len(found) > MAX_LINE:
            raise UserError(
                f"{self.file.uri} is over the limit of {MAX_LINE:,} bytes for a document. Split it."
            )
        return found

    def _is_range(self) -> bool:
        return (self.start, self.end) != (0, self.file.size) and not self._unsplit

    def lines(self, *, keep_rejected: bool = False, records_end_at_blank_lines: bool = False) -> Lines:
        """Decoded lines, each ending in a line feed, whichever line ends the file has.

        A format whose records span lines needs the undecodable ones too, to see where a record ends.
        """
        with self.open() as stream:
            buffered = io.BufferedReader(stream, 1 << 16)
            try:
                encoding = self.settings.encoding
                if not encoding.startswith("utf-32"):  # whose mark begins like that of UTF-16
                    encoding = read_bom(buffered.peek(4)[:4])[0] or encoding
                if self._is_range() and not splits_at_line_feeds(encoding) and not self.unsplit():
                    return
                if self._is_range():
                    ending = _BLANK_LINE if records_end_at_blank_lines else _LINE_END
                    self._offset = self._record_start(stream, ending, self.start, self.end)
                    if self._offset >= self.end:
                        return
                    end = self._record_start(stream, ending, self.end, self.file.size)
                    buffered.detach()
                    buffered = io.BufferedReader(stream.get_stream(self._offset, end - self._offset), 1 << 16)
                # Undecodable bytes survive as surrogates, so that the error can name their line.
                text = io.TextIOWrapper(buffered, encoding, "surrogateescape")
                yield from self._decoded(text, keep_rejected)
            finally:
                buffered.detach()  # or it would close an archive's member, which may be read again

    def _decoded(self, text: io.TextIOWrapper, keep_rejected: bool) -> Lines:
        while line := text.readline(MAX_LINE + 1):
            self.line_count += 1
            if len(line) > MAX_LINE:
                where = f"{self.file.uri}, line {self._lines_before() + self.line_count}"
                raise UserError(f"{where}: longer than the limit of {MAX_LINE:,} characters. Split it.")
            if line.isascii() and line[-1] == "\n" and "\0" not in line:
                yield self.line_count, line
            elif self._is_text(line, text.encoding) or keep_rejected:
                yield self.line_count, line.removeprefix("\ufeff") + ("" if line[-1] == "\n" else "\n")

    def head(self, *, keep_rejected: bool = False, size: int = _HEAD) -> list[str]:
        """The file's first lines, whichever range this is. They decide how the whole file is read."""
        lenient = self.settings.model_copy(update={"bad_records": "skip"})
        whole = Source(self.file, 0, self.file.size, lenient, member=self.member)
        with contextlib.closing(whole.lines(keep_rejected=keep_rejected)) as lines:  # type: ignore[type-var]
            return [line for _, line in _first(lines, size)]

    def head_and_lines(self) -> tuple[list[str], Lines]:
        """`head` and `lines`, opening the file once if it is read whole."""
        lines = self.lines()
        if self._is_range():
            return self.head(), lines
        first = _first(lines)
        return [line for _, line in first], chain(first, lines)

    def _is_text(self, line: str, encoding: str) -> bool:
        if "\0" in line:
            if self.start == 0 and self.line_count <= 3 and line.count("\0") > len(line) / 10:
                raise UserError(
                    f"{self.file.uri} holds NUL bytes, so it is a binary file, or text that needs "
                    "--encoding: utf-32, or utf-16-le if it has no byte-order mark."
                )
            self.reject(self.line_count, "it holds a NUL byte, which is no text.", STRAY)
            return False
        self.foreign_lines += not line.isascii()
        try:
            line.encode()
        except UnicodeEncodeError as error:
            self.reject(self.line_count, undecodable(ord(line[error.start]) & 0xFF, encoding), UNDECODABLE)
            return False
        return True

    def _record_start(
        self, raw: pa.NativeFile, ending: re.Pattern[bytes], position: int, give_up: int
    ) -> int:
        """The first position from this one on that follows an `ending`, of at most three bytes."""
        if position == 0:
            return 0
        for at in range(max(position - 3, 0), min(give_up, self.file.size), _BLOCK):
            for found in ending.finditer(raw.read_at(min(_BLOCK + 3, self.file.size - at), at)):
                if at + found.end(1) >= position:
                    return at + found.end(1)
        return min(give_up, self.file.size)

    def _lines_before(self) -> int:
        if not self._offset:
            return 0
        with self.open() as raw:
            starts = range(0, self._offset, _BLOCK)
            return sum(raw.read_at(min(_BLOCK, self._offset - at), at).count(b"\n") for at in starts)


def _first(lines: Lines, enough: int = _HEAD) -> list[tuple[int, str]]:
    found, size = [], 0
    for numbered in lines:
        found.append(numbered)
        if (size := size + len(numbered[1])) > enough:
            break
    return found


def undecodable(byte: int, encoding: str) -> str:
    return (
        f"byte 0x{byte:02X} is not {encoding}. Name the file's code page with --encoding, such as "
        "windows-1252, windows-1250 or windows-1256. That holds for all files, so if others are UTF-8, "
        "convert this one instead."
    )


def splits_at_line_feeds(encoding: str) -> bool:
    """Whether a file in this encoding can be entered after any line feed byte."""
    return codecs.lookup(encoding).name.startswith(("utf-8", "ascii", "iso8859", "cp125", "koi8"))
