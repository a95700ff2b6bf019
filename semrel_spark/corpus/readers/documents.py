"""What every reader does with the whole text of one document."""

import html
import re
from collections.abc import Mapping
from typing import Any

from semrel_spark.corpus.readers import gutenberg
from semrel_spark.corpus.readers.source import Piece, Source
from semrel_spark.corpus.tokens import running_text, whole_token
from semrel_spark.corpus.wrapping import unwrap

_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|nbsp|#\d{1,7}|#x[\da-fA-F]{1,6});")
_INLINE = "a|b|i|u|em|strong|span|font|code|img"
_BLOCK = "br|p|div|hr|li|ul|ol|pre|blockquote|table|tr|td|th|h[1-6]"
_ATTRIBUTE = r"""\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)"""
_TAG = re.compile(rf"</?(?:{_INLINE}|({_BLOCK}))(?:{_ATTRIBUTE})*+\s*/?>", re.IGNORECASE)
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


def unescaped(text: str, tokenised: bool) -> str:
    """For formats without markup. Forums leave `&amp;` and `<br>` in them, and terminals colours."""
    if tokenised:
        return text
    text = _COLOUR.sub("", text) if "\x1b" in text else text
    text = _TAG.sub(lambda found: "\n" if found[1] else "", text) if "<" in text else text
    return _ENTITY.sub(lambda found: html.unescape(found[0]), text) if "&" in text else text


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
