"""PDF, Word and EPUB. Each file is one document; one that cannot be read is left out and named."""

import functools
import io
import posixpath
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import Any
from urllib.parse import unquote

lazy from lxml import etree

from semrel_spark.corpus.readers import documents, markup, web
from semrel_spark.corpus.readers.skipping import STRAY
from semrel_spark.corpus.readers.source import MAX_LINE, Piece, Source
from semrel_spark.corpus.readers.web import Unreadable

type _Document = tuple[str, dict[str, Any]]

_NUMBER = re.compile(r"\d+|^[ivx]{1,5}$")
_AFTER_WORD = re.compile(r"\d(?<=[^\W\d_]{3}\d)")
_EDGE, _NEAR, _RECURS = 3, 4, 3  # lines of a page, pages on each side, and pages among those
_WORD_MARKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}
_MARKER = re.compile(
    rb"""<(a|span)\s[^<>]*\b(?:epub:type|role)=["'][^"'<>]*(?:noteref|pagebreak)[^<>]*(?<!/)>[^<>]*</\1>"""
)


def _reader(extract: Callable[[Source], _Document]) -> Callable[[Source], Iterator[Piece]]:
    @functools.wraps(extract)
    def read(source: Source) -> Iterator[Piece]:
        try:
            text, fields = extract(source)
            if not text.strip():
                raise Unreadable("it has no text of its own; it may hold only pictures or other files.")
        except Unreadable as reason:
            source.reject(0, str(reason), STRAY)
        except (zipfile.BadZipFile, zlib.error, SyntaxError, KeyError, ValueError, RuntimeError) as error:
            source.reject(
                0, f"it is damaged, locked, or no {source.file.format.upper()} file ({error}).", STRAY
            )
        else:
            yield documents.whole(source, 0, text, None, fields)

    return read


def _without_running_lines(pages: list[list[str]]) -> Iterator[str]:
    """Page numbers and running heads stand at one edge of nearby pages, and recur but for their numbers."""
    bare = [[_NUMBER.sub("0", line.strip()) for line in lines] for lines in pages]

    def running(number: int, step: int) -> int:
        """How many lines of a page, from its top (a `step` of 1) or from its foot (-1)."""
        near = bare[max(number - _NEAR, 0) : number + _NEAR + 1]
        seen = Counter(text for own in near for text in set(own[::step][:_EDGE]))
        edge = bare[number][::step][:_EDGE]
        return len([*takewhile(lambda text: text in ("", "0") or seen[text] >= _RECURS, edge)])

    for number, lines in enumerate(pages):
        yield from lines[running(number, 1) : len(lines) - running(number, -1)]


def _page_text(page: Any) -> str:
    """With a space before a raised number, which is no part of the word that it follows."""

    def parted(found: re.Match[str]) -> str:
        if found.start() >= characters.count_chars():
            return found[0]
        (_, low, _, high), (_, bottom, *_) = (
            characters.get_charbox(found.start() + i, True) for i in (-1, 0)
        )
        return f" {found[0]}" if bottom - low > (high - low) / 5 else found[0]

    characters = page.get_textpage()
    return _AFTER_WORD.sub(parted, characters.get_text_range())


@_reader
def read_pdf(source: Source) -> _Document:
    import pypdfium2

    with pypdfium2.PdfDocument(source.content()) as pdf:
        texts = []
        for page in pdf:
            texts.append(_page_text(page))
            page.close()
        given = pdf.get_metadata_dict()
    # PDFium marks a hyphen at the end of a line, and joins the lines.
    pages = [text.replace("\ufffe", "-\n").replace("\x02", "-\n").splitlines() for text in texts]
    if not any(map(str.isalpha, body := "\n".join(_without_running_lines(pages)))):
        raise Unreadable("this PDF has no text; it is probably a scan. Run OCR on it first.")
    if (empty := sum(not any(map(str.isalpha, text)) for text in texts)) > len(texts) / 2:
        reason = (
            f"{empty} of its {len(texts)} pages have no text, and are probably scans. The others were read."
        )
        source.reject(0, reason, STRAY)
    date = (
        "-".join(found.groups())
        if (found := re.search(r"(\d{4})(\d\d)(\d\d)", given["CreationDate"]))
        else None
    )
    return body, {
        "title": given["Title"],
        "author": given["Author"],
        "date": date,
    }


def _package(source: Source) -> Callable[[str], bytes]:
    """Reads the files of a zipped document."""
    package = zipfile.ZipFile(io.BytesIO(source.content()))

    def read(name: str) -> bytes:
        source.budget.spend(size := package.getinfo(name).file_size)
        if size > MAX_LINE:
            raise Unreadable(f"its {name} has over {MAX_LINE:,} bytes.")
        return package.read(name)

    return read


def _parse(content: bytes) -> Any:
    return etree.fromstring(content, etree.XMLParser(**markup.SAFELY))


def _dublin_core(root: Any, date: str) -> dict[str, Any]:
    return {
        field: root.findtext(f".//{{*}}{name}")
        for field, name in (("title", "title"), ("author", "creator"), ("date", date))
    }


def _drop_unread_runs(root: Any) -> None:
    """Hidden text goes, and a raised number, which marks a note, becomes a space."""
    for style in list(root.iter("{*}vanish", "{*}vertAlign")):
        run, value = style.getparent().getparent(), next(iter(style.values()), "true")
        if value in ("true", "on", "1"):
            run.clear()
        elif value == "superscript" and "".join(run.itertext()).strip()[:1].isdigit():
            run[:] = [etree.Element(etree.QName(run, "tab"))]


@_reader
def read_docx(source: Source) -> _Document:
    """The body with its tables and text boxes, as it reads with all tracked changes accepted."""
    read = _package(source)
    parts = {
        link.get("Type").rpartition("/")[2]: link.get("Target").lstrip("/")
        for link in _parse(read("_rels/.rels"))
    }
    root = _parse(read(parts["officeDocument"]))
    etree.strip_elements(root, "{*}Fallback", "{*}moveFrom", "{*}pPr", "{*}rt")
    for box in list(root.iter("{*}txbxContent")):  # the paragraph around it goes on
        etree.SubElement(box, etree.QName(box, "p"))
    _drop_unread_runs(root)
    marks = {
        f"{{{etree.QName(root).namespace}}}{name}": text for name, text in (_WORD_MARKS | {"t": ""}).items()
    }
    text = "".join(marks[element.tag] or element.text or "" for element in root.iter(*marks))
    return text, _dublin_core(
        _parse(read(parts["core-properties"])), "created"
    ) if "core-properties" in parts else {}


@_reader
def read_epub(source: Source) -> _Document:
    """The chapters in reading order, less the table of contents."""
    read = _package(source)
    path = _parse(read("META-INF/container.xml")).xpath("string(//@full-path)")
    package = _parse(read(path))
    items = {item.get("id"): item for item in package.iter("{*}item")}
    chapters = []
    for item in (items[entry.get("idref")] for entry in package.iter("{*}itemref")):
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split():
            content = read(
                posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(item.get("href"))))
            )
            chapters.append(web.page(_MARKER.sub(b"", content), None, "utf-8", main=False)[0])
    return "\n".join(chapters), _dublin_core(package, "date")
