"""WikiExtractor's output: plain text between the lines `<doc id="7" url="…" title="Mill">` and `</doc>`."""

import html
import re
from collections.abc import Iterator

from semrel_spark.corpus.readers import documents
from semrel_spark.corpus.readers.source import Lines, Piece, Source

_OPENING = re.compile(r'<doc id="(?P<id>[^"]*)"[^>]*? url="(?P<url>[^"]*)" title="(?P<title>.*)">\s*')
_LEFT_OVER = re.compile(r"</?(?:a|templatestyles|section|onlyinclude|nowiki)\b[^<>\n]*>")


def begins(head: list[str]) -> bool:
    return bool(_OPENING.fullmatch(next(filter(str.strip, head), "")))


def is_json(source: Source, head: list[str]) -> bool:
    """With --json it writes JSON Lines, into files with the same names."""
    return (
        source.settings.format == "auto"
        and bool(head)
        and head[0].startswith('{"id": ')
        and "/wiki_" in source.file.uri
    )


def documents_in(source: Source, lines: Lines) -> Iterator[Piece]:
    start, fields, text = 0, dict[str, str](), list[str]()

    def finished() -> Piece:
        own = dict(fields)
        prose = _LEFT_OVER.sub("", html.unescape("".join(text)))
        return documents.whole(source, start, prose, own.pop("id", None), own)

    for number, line in lines:
        opening = _OPENING.fullmatch(line) if line[0] == "<" else None
        if opening or line.startswith("</doc>"):
            if text:
                yield finished()
            start, text = number, []
            fields = (
                {name: html.unescape(own) for name, own in opening.groupdict().items()} if opening else {}
            )
        else:
            text.append(line)
    if text:
        yield finished()
