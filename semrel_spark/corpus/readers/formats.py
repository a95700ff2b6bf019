"""The input formats, by name and by file extension; and archives of them."""

import functools
import importlib.util
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from typing import NamedTuple

from semrel_spark.corpus.readers import (
    archives,
    conllu,
    delimited,
    jsonl,
    markup,
    parquet,
    plain,
    publications,
    vertical,
    web,
)
from semrel_spark.corpus.readers.skipping import LISTED, STRAY
from semrel_spark.corpus.readers.source import DAMAGED, InputFile, Member, Piece, Source, splits_at_line_feeds
from semrel_spark.corpus.readers.unpacking import DECOMPRESSORS
from semrel_spark.corpus.tokens import MAX_TOKEN
from semrel_spark.errors import UserError

RECORD_FORMATS = ("jsonl", "parquet", "csv", "tsv")
_DEEPEST_ARCHIVE = 3
_IN_MEMORY = 32 << 20  # bytes of a file from an archive; a larger one waits on the local disk
LITTER = re.compile(
    r"(^|/)(\.[^/]*/|__MACOSX/|\._|~\$|\.DS_Store$|\..*\.crc$|Thumbs\.db$|desktop\.ini$"
    r"|_(temporary|delta_log|spark_metadata|change_data)/|_(SUCCESS|(common_)?metadata|(started|committed)_\w+)$)"
)


def _read_archive(source: Source) -> Iterator[Piece]:
    outer = source.member
    if (depth := outer.depth + 1 if outer else 1) > _DEEPEST_ARCHIVE:
        raise UserError(
            f"{source.file.uri}: archives are nested over {_DEEPEST_ARCHIVE} deep. Unpack them first."
        )
    with source.open() as stream:
        try:
            for name, size, content in archives.ENTRIES[source.file.format](source, stream):
                file = describe(f"{source.file.uri}/{name}", size, source.settings.format)
                if not file or LITTER.search(name):
                    source.passed_over["other_files"] += 1
                    continue
                if source.settings.where and file.format not in (*RECORD_FORMATS, *archives.ENTRIES):
                    raise UserError(f"The setting input.where has no effect on {file.uri}. Leave it out.")
                with tempfile.SpooledTemporaryFile(_IN_MEMORY) as copy:
                    shutil.copyfileobj(content, copy)
                    member = Member(copy, source.budget, depth)
                    inner = Source(file, 0, size, source.settings, source.coordinators, member)
                    yield from _read_member(source, name, inner)
        except archives.DAMAGE as error:
            raise UserError(f"{source.file.uri} {DAMAGED}: {error}") from None


def _read_member(archive: Source, name: str, source: Source) -> Iterator[Piece]:
    for piece in pieces(source):
        is_named = piece.name is not None or len(piece.text) > MAX_TOKEN  # in a table or in a message
        yield piece._replace(member=f"/{name}{piece.member}") if is_named else piece
    source.check_skipped()
    archive.line_count += source.line_count
    archive.passed_over += source.passed_over
    archive.bad[STRAY] += source.bad.total()  # the member has passed its own check
    room = LISTED - len(archive.skipped)
    archive.skipped += [
        skip._replace(member=f"/{name}{skip.member}", kind=STRAY) for skip in source.skipped[:room]
    ]


class Format(NamedTuple):
    read: Callable[[Source], Iterator[Piece]]
    extensions: tuple[str, ...]
    splittable: bool = False
    modules: tuple[str, ...] = ()  # from the extra `documents`


FORMATS = {
    "text": Format(plain.read, ("txt", "text"), splittable=True),
    "jsonl": Format(jsonl.read, ("jsonl", "ndjson", "json"), splittable=True),
    "parquet": Format(parquet.read, ("parquet",), splittable=True),
    # A quoted field may hold line ends, so a record cannot be found from the middle of the file.
    "csv": Format(delimited.read, ("csv",)),
    "tsv": Format(delimited.read, ("tsv", "tab")),
    "conllu": Format(conllu.read, ("conllu",), splittable=True),
    "vertical": Format(vertical.read, ("vert", "vrt", "vertical"), splittable=True),
    "html": Format(web.read_html, ("html", "htm", "xhtml"), modules=("resiliparse",)),
    "warc": Format(web.read_warc, ("warc", "wet"), modules=("resiliparse", "fastwarc")),
    "xml": Format(markup.read, ("xml", "tei"), modules=("lxml", "mwparserfromhell", "resiliparse")),
    "pdf": Format(publications.read_pdf, ("pdf",), modules=("pypdfium2",)),
    "docx": Format(publications.read_docx, ("docx",), modules=("lxml",)),
    "epub": Format(publications.read_epub, ("epub",), modules=("lxml", "resiliparse")),
    "zip": Format(_read_archive, ("zip",), splittable=True),
    "tar": Format(_read_archive, ("tar",)),
}
_BY_EXTENSION = {extension: name for name, known in FORMATS.items() for extension in known.extensions}


def describe(uri: str, size: int, forced: str) -> InputFile | None:
    """A file's format and compression, if its name tells. An archive stays one whatever is `forced`."""
    name = re.sub(r"\.tbz$", ".tbz2", uri.rpartition("/")[2].lower())
    name = re.sub(r"\.t(gz|bz2|xz|zst)$", r".tar.\1", name)
    stem, *suffixes = re.sub(r"\.xml-p\d+p\d+[^.]*", ".xml", name).split(".")  # a part of a Wikimedia dump
    compression = suffixes.pop() if suffixes and suffixes[-1] in DECOMPRESSORS else ""
    found = _BY_EXTENSION.get(suffixes[-1]) if suffixes else "text" * bool(re.fullmatch(r"wiki_\d\d+", stem))
    if forced != "auto" and found not in archives.ENTRIES:
        found = forced
    return InputFile(uri, size, found, compression) if found else None


def is_splittable(file: InputFile, encoding: str) -> bool:
    return FORMATS[file.format].splittable and not file.compression and splits_at_line_feeds(encoding)


@functools.cache
def _is_installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None


def pieces(source: Source) -> Iterator[Piece]:
    """A source's text. Every file starts a document; a later range of it continues the one before."""
    known = FORMATS[source.file.format]
    if not all(map(_is_installed, known.modules)):
        raise UserError(f"Reading {source.file.uri} needs an extra: install semrel-spark[documents].")
    if source.start == 0:
        yield Piece(0, b"", "")
    yield from known.read(source)
