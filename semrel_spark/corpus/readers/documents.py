"""What every reader does with the whole text of one document."""

import html
import re
from collections.abc import Mapping
from html.entities import html5
from typing import Any

from semrel_spark.corpus.readers import gutenberg
from semrel_spark.corpus.readers.source import Piece, Source
from semrel_spark.corpus.tokens import running_text, whole_token
from semrel_spark.corpus.wrapping import unwrap

_ENTITY = re.compile(r"&(#\d{1,7};|#x[\da-fA-F]{1,6};|\w{2,32};)")
_INLINE = "a|b|i|u|em|strong|span|font|code|img|small|sub|sup"
HTML_BLOCKS = "br p div hr li ul ol pre blockquote table tr td th h1 h2 h3 h4 h5 h6".split()
_ATTRIBUTE = r"""\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)"""
_TAG = re.compile(rf"</?(?:{_INLINE}|({'|'.join(HTML_BLOCKS)}))(?:{_ATTRIBUTE})*+\s*/?>", re.IGNORECASE)
_NOTE_MARK = re.compile(r"<sup\b(?=[^<>]{0,300}>(?:\s?<[^<>]{0,300}>){0,3}\s?\d)")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_LONGEST_VALUE = 1000  # characters; more is a text in its own right


def _encodable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


def metadata(fields: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """Fields as text, less the empty and the long. Those of a nested record get dotted names."""
    found: dict[str, str] = {}
    for name, value in fields.items():
        if isinstance(value, Mapping):
            found |= {} if prefix else metadata(value, f"{name}.")
        elif value is not None and not (isinstance(value, list) and len(value) > _LONGEST_VALUE / 10):
            text = "; ".join(map(str, value)) if isinstance(value, list) else str(value)
            if len(text) <= _LONGEST_VALUE and (text := " ".join(text.split())):
                found[_encodable(prefix + name)] = _encodable(text)
    return found


def opening(source: Source, line: int, name: Any = None, fields: Mapping[str, Any] | None = None) -> Piece:
    """The start of a document."""
    kept = metadata(fields) if fields and source.settings.metadata else None
    return Piece(line, b"", "" if name is None else _encodable(str(name)), kept)


def _character(entity: re.Match[str]) -> str:
    return html.unescape(entity[0]) if entity[1][0] == "#" else html5.get(entity[1], entity[0])


def without_entities(text: str) -> str:
    """Only whole ones are read: `html.unescape` would also find one in `a.php?x=1&copy=2`."""
    return _ENTITY.sub(_character, text) if "&" in text else text


def without_colours(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text else text


def part_note_marks(html: str) -> str:
    """A raised number is no part of the word before it, as the letters of `19th` are."""
    return _NOTE_MARK.sub(" <sup", html) if "<sup" in html else html


def unescaped(text: str, tokenised: bool) -> str:
    """For formats without markup. Forums leave `&amp;` and `<br>` in them, and terminals colours."""
    if tokenised:
        return text
    text = _TAG.sub(lambda found: "\n" if found[1] else "", part_note_marks(text)) if "<" in text else text
    return without_entities(without_colours(text))


def encode_text(text: str, tokenised: bool) -> bytes:
    if not tokenised:
        return running_text(text)
    return b"\n".join(b" ".join(map(whole_token, line.split())) for line in text.split("\n"))


def whole(
    source: Source, line: int, text: str, name: Any = None, fields: Mapping[str, Any] | None = None
) -> Piece:
    """A document, unwrapped, and without a licence around it."""
    settings = source.settings
    if gutenberg.may_be_book(text) and (book := gutenberg.header(lines := text.splitlines(True))) is not None:
        text, fields = "".join(own for _, own in gutenberg.body(enumerate(lines))), {**book, **(fields or {})}
    encoded = encode_text(unwrap(text, source.coordinators) if settings.unwraps else text, settings.tokenised)
    return opening(source, line, name, fields)._replace(text=encoded + b"\n")
