"""Web pages, of which only the main text counts: HTML files, and crawls in WARC or WET."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom, to_unicode

from semrel_spark.corpus.readers import documents
from semrel_spark.corpus.readers.skipping import STRAY
from semrel_spark.corpus.readers.source import MAX_LINE, Piece, Source, undecodable

_LARGEST = MAX_LINE // 8  # bytes of a page in a crawl
_DEEPEST = 3000  # the parser's time grows with the square of the depth
# How the tags begin that need no end tag.
_FLAT = np.frombuffer(b"brimp>p litdtrthhrmeinopdddtwbsoar!-!d![?x", "<u2")
# To an HTML parser, XHTML's <title/> or <audio/> would swallow the rest of the page.
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-z][\w:]*+)([^<>]*)/>")
_XHTML = "http://www.w3.org/1999/xhtml"
_FIELDS = {
    "author": ("author", "article:author", "dc.creator", "citation_author"),
    "date": ("article:published_time", "date", "dc.date", "citation_date"),
    "url": ("og:url",),
}
# Resiliparse takes time in the square of the number of tags that it finds, so only these are sought.
_META = ",".join(
    f'meta[content][{key}="{name}" i]'
    for key in ("name", "property")
    for names in _FIELDS.values()
    for name in names
)


class Unreadable(Exception):
    """A document that is left out. The message says why."""


def _is_too_deep(html: str) -> bool:
    if html.count("<") <= _DEEPEST:
        return False
    data = np.frombuffer(html.encode().lower(), np.uint8)
    starts = np.flatnonzero(data[:-3] == ord("<")) + 1
    closing = data[starts] == ord("/")
    names = data[starts + closing] | data[starts + closing + 1].astype(np.uint16) << 8
    depths = np.cumsum(np.where(closing, -1, 1) * ~np.isin(names, _FLAT))
    return bool((depths - np.minimum.accumulate(depths)).max() > _DEEPEST)


def _decode(content: bytes, content_type: str | None, default: str) -> str:
    declared = read_bom(content)[0] or http_content_type_encoding(content_type)
    encoding = (declared := declared or html_body_declared_encoding(content)) or default
    text = to_unicode(content, encoding).removeprefix("\ufeff")
    if "\ufffd" in text:
        try:
            content.decode(encoding)
        except UnicodeDecodeError as error:
            if error.end < len(content):  # a crawler may cut a page in the middle of a character
                byte = content[error.start]
                against = f"byte 0x{byte:02X} is not {encoding}, as the page says it is."
                raise Unreadable(against if declared else undecodable(byte, encoding)) from None
    return text


def page(
    content: bytes, content_type: str | None, encoding: str, *, main: bool = True
) -> tuple[str, dict[str, Any]]:
    """The text of a page and its metadata."""
    from resiliparse.extract.html2text import extract_plain_text
    from resiliparse.parse.html import HTMLTree

    html = _decode(content, content_type, encoding)
    needs_ends = not main or _XHTML in html[:1000] or _is_too_deep(html)
    if needs_ends and _is_too_deep(html := _SELF_CLOSED.sub(r"<\1\2></\1>", html)):
        raise Unreadable(f"its tags are nested over {_DEEPEST:,} deep.")
    tree = HTMLTree.parse(documents.part_note_marks(html))
    tags = tree.head.query_selector_all(_META) if tree.head else ()
    given = {(tag.getattr("name") or tag.getattr("property") or "").lower(): tag["content"] for tag in tags}
    fields = {field: next((given[n] for n in names if n in given), None) for field, names in _FIELDS.items()}
    readings = ["rt", "rp"] if "<ruby" in html else None
    text = extract_plain_text(
        tree, main_content=main, list_bullets=False, alt_texts=False, skip_elements=readings
    )
    return text, {"title": tree.title, **fields}


def read_html(source: Source) -> Iterator[Piece]:
    try:
        text, fields = page(source.content(), None, source.settings.encoding)
    except Unreadable as reason:
        source.reject(0, str(reason), STRAY)
        return
    source.passed_over["empty_rows"] += not text.strip()
    yield documents.whole(source, 0, text, None, fields)


def _record(source: Source, record: Any) -> Piece | None:
    """None for what is no page: an image, a redirect, an error."""
    content_type = record.headers.get("Content-Type") or ""
    if record.is_http:
        if record.content_length < _LARGEST:
            record.freeze()  # or a body that cannot be decoded would end the whole file
        record.parse_http(auto_decode="all")
        if record.http_headers.status_code != 200:
            return None
        content_type = record.http_headers.get("Content-Type") or ""
    kind, url = (
        content_type.partition(";")[0].strip().lower(),
        (record.headers.get("WARC-Target-URI") or "").strip("<>"),
    )
    if kind not in ("text/html", "application/xhtml+xml", "text/plain") or url.startswith("metadata:"):
        return None
    if record.is_http and url.endswith("/robots.txt"):
        return None
    if len(content := record.reader.read(_LARGEST)) == _LARGEST:
        raise Unreadable(f"the page has over {_LARGEST:,} bytes.")
    source.budget.spend(len(content))
    encoding, fields = source.settings.encoding, dict[str, Any]()
    if kind == "text/plain":
        text = _decode(content, content_type if record.is_http else "text/plain; charset=utf-8", encoding)
    else:
        text, fields = page(content, content_type, encoding)
    fields |= {"url": url, "date": fields.get("date") or record.headers.get("WARC-Date")}
    fields["language"] = record.headers.get("WARC-Identified-Content-Language")
    return documents.whole(source, source.line_count, text, url, fields)


class _Watched:
    """A stream for FastWARC, which passes over a file that is cut short, and may panic if a stream fails."""

    def __init__(self, stream: Any) -> None:
        self._stream, self._position, self._tail = stream, 0, b"\n\n"
        self._failure: Exception | None = None

    def tell(self) -> int:
        return self._position

    def read(self, size: int) -> bytes:
        try:
            data: bytes = self._stream.read(size)
        except Exception as error:
            self._failure, data = self._failure or error, b""
        if not self._position and re.match(rb"WARC/[\d.]+(\n|\r[^\n])", data):
            self._failure = EOFError("its line ends were converted, so the lengths of its records are wrong")
            data = b""
        self._position, self._tail = self._position + len(data), (self._tail + data[-4:])[-4:]
        return data

    def check(self) -> None:
        if self._failure:
            raise self._failure

    def check_end(self) -> None:
        if not self._tail.replace(b"\r", b"").endswith(b"\n\n"):
            raise EOFError("it ends in the middle of a record")


def read_warc(source: Source) -> Iterator[Piece]:
    from fastwarc.warc import ArchiveIterator, WarcRecordType

    wanted = WarcRecordType.response | WarcRecordType.conversion | WarcRecordType.resource
    with source.open() as raw:
        stream: Any = _Watched(raw)
        try:
            for record in ArchiveIterator(stream, wanted, parse_http=False, stream_detect=False):
                source.line_count += 1
                try:
                    piece = _record(source, record)
                except (Unreadable, OSError) as reason:
                    source.reject(source.line_count, str(reason), STRAY)
                    continue
                source.passed_over["filtered_rows"] += piece is None
                yield piece or Piece(source.line_count, b"")
        finally:
            stream.check()
        stream.check_end()
