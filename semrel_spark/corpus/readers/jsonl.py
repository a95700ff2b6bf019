"""JSON Lines: one object, and so one document, on each line. Or plain JSON: an array of objects, or one."""

import json
import re
from collections.abc import Iterator

from semrel_spark.corpus.readers import records
from semrel_spark.corpus.readers.source import MAX_LINE, Lines, Piece, Source
from semrel_spark.errors import UserError

_OPENS_A_VALUE = re.compile(r"\{$|\[\s*(\{|]?$)")  # an indented object, or an array of objects
_SHAPE = "Expected one JSON object on each line, or one array of objects."


def read(source: Source) -> Iterator[Piece]:
    head, lines = source.head_and_lines()
    first = next(filter(None, map(str.strip, head)), "")
    if not _OPENS_A_VALUE.match(first):
        yield from documents_in(source, lines)
    elif source.unsplit():
        yield from _whole(source, lines)


def _bad_json(error: ValueError | RecursionError) -> str:
    cause = str(error)
    if isinstance(error, json.JSONDecodeError):
        cause = f"{error.msg} at " + (f"column {error.colno}" if error.pos < len(error.doc) else "its end")
    return f"bad JSON ({cause}). {_SHAPE}"


def _document(source: Source, number: int, record: object) -> Iterator[Piece]:
    if isinstance(record, dict):
        yield from records.document(source, number, record)
    else:
        source.reject(number, f"this JSON is not an object. {_SHAPE}")


def _whole(source: Source, lines: Lines) -> Iterator[Piece]:
    """An object's place in the array stands for its line."""
    texts, size = [], 0
    for _, line in lines:
        texts.append(line)
        if (size := size + len(line)) > MAX_LINE:
            raise UserError(
                f"{source.file.uri} is one JSON value of over {MAX_LINE:,} characters. "
                "Put each object on a line, as `jq -c '.[]'` does."
            )
    try:
        value = json.loads("".join(texts))
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{source.file.uri}, line {getattr(error, 'lineno', 1)}: {_bad_json(error)}"
        ) from None
    items = value if isinstance(value, list) else [value]
    source.line_count = len(items)
    source.share_read = lambda: number / len(items)
    for number, record in enumerate(items, 1):
        yield from _document(source, number, record)


def documents_in(source: Source, lines: Lines) -> Iterator[Piece]:
    for number, line in lines:
        if line.isspace():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            source.reject(number, _bad_json(error))
        else:
            yield from _document(source, number, record)
