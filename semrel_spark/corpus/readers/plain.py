"""Plain text, in which a file, a line or a paragraph is one document."""

from collections.abc import Iterator

from semrel_spark.corpus.readers import documents, gutenberg, jsonl, wikiextractor
from semrel_spark.corpus.readers.source import Lines, Piece, Source
from semrel_spark.corpus.wrapping import unwrap_lines

_STRETCH = 1 << 17  # characters that are unwrapped together


def _stretches(lines: Lines) -> Iterator[list[tuple[int, str]]]:
    """A file may hold texts of several widths. A stretch ends at a blank line, or else a full stop."""
    stretch, size = [], 0
    for number, line in lines:
        stretch.append((number, line))
        size += len(line)
        if size > _STRETCH * (1 if line.isspace() else 8 if line.endswith(".\n") else 64):
            yield stretch
            stretch, size = [], 0
    yield stretch


def _paragraphs(source: Source, lines: Lines) -> Lines:
    """Each with the number of its first line."""
    for stretch in _stretches(lines):
        texts, first = [line for _, line in stretch], 0
        texts = unwrap_lines(texts, source.coordinators) or texts
        for end, line in enumerate(texts, 1):
            if line[-1:] == "\n":
                yield stretch[first][0], "".join(texts[first:end])
                first = end


def read(source: Source) -> Iterator[Piece]:
    settings, (head, lines) = source.settings, source.head_and_lines()
    if wikiextractor.is_json(source, head):
        yield from jsonl.documents_in(source, lines)
        return
    if wikiextractor.begins(head):
        yield from wikiextractor.documents_in(source, lines) if source.unsplit() else ()
        return
    if (book := gutenberg.header(head)) is not None:
        head = [line for _, line in gutenberg.body(enumerate(head))]
        lines = gutenberg.body(lines)
    is_wrapped = settings.unwraps and (book is not None or unwrap_lines(head) is not None)
    if (is_wrapped or book is not None) and not source.unsplit():
        return
    if book:
        yield documents.opening(source, 0, None, book)
    for number, line in _paragraphs(source, lines) if is_wrapped else lines:
        if line.strip():
            text = documents.encode_text(documents.unescaped(line, settings.tokenised), settings.tokenised)
            yield Piece(number, text, "" if settings.document == "line" else None)
        elif settings.document == "paragraph":
            yield Piece(number + 1, b"", "")
