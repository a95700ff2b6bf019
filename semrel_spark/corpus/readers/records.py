"""What JSON Lines, Parquet, CSV and DataFrames share: named fields, a row filter, text or tokens."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from semrel_spark.corpus.fields import passes
from semrel_spark.corpus.readers import documents
from semrel_spark.corpus.readers.skipping import STRAY
from semrel_spark.corpus.readers.source import Piece, Source
from semrel_spark.corpus.tokens import whole_token
from semrel_spark.errors import UserError
from semrel_spark.settings import InputSettings

_DEFAULT_ID = InputSettings.model_fields["id_column"].default
_WIDE_STOPS = ("\u3002", "\uff01", "\uff1f")  # end a sentence that has no spaces


def find_field(names: Collection[str], wanted: str) -> str | None:
    """The field of that name, in whatever letter case."""
    if wanted in names:
        return wanted
    return next((name for name in names if name.strip().casefold() == wanted.casefold()), None)


def _asked(settings: InputSettings) -> list[tuple[str, str]]:
    """The fields that every record must have, each with the setting that names it."""
    asked = [(settings.column, "column"), *((name, "where") for name in settings.where)]
    return asked + [(settings.id_column, "id_column")] * (settings.id_column != _DEFAULT_ID)


def missing_field(names: Collection[str], settings: InputSettings) -> str:
    """What to tell the user if a field that the settings ask for is not among `names`."""
    for wanted, setting in _asked(settings):
        if find_field(names, wanted) is None:
            found = ", ".join(name[:40] for name in list(names)[:20]) or "none"
            return f"there is no field {wanted!r} (found: {found}). Set input.{setting}."
    return ""


def needed_columns(names: Collection[str], settings: InputSettings, origin: str) -> list[str]:
    """A field such as `data.text` may lie inside the column `data`."""
    outer = {own: own.partition(".")[0] for own, _ in _asked(settings) if own not in names}
    outer = {own: name for own, name in outer.items() if name in names}
    if problem := missing_field([*names, *outer], settings):
        raise UserError(f"{origin}: {problem}")
    wanted = (outer.get(own, own) for own in (settings.column, settings.id_column, *settings.where))
    return list(dict.fromkeys(name for field in wanted if (name := find_field(names, field))))


def _lift(record: dict[str, Any], path: str) -> None:
    """Move a nested field such as `data.text` to the top of the record, under that name."""
    *steps, last = path.split(".")
    inner: Any = record
    for step in steps:
        inner = inner.get(step) if isinstance(inner, dict) else None
    if isinstance(inner, dict) and last in inner:
        record[path] = inner.pop(last)


def _are_paragraphs(items: list[str]) -> bool:
    """A token may hold a space, as `New York` does, but few do."""
    spaces = sum(item.strip().count(" ") for item in items) / len(items)
    is_sentence = any(" " in item and item.rstrip().endswith((".", "!", "?")) for item in items)
    return (
        spaces >= (0.5 if is_sentence else 1)
        or sum(map(len, items)) > 25 * len(items)
        or any(item[:1].isalpha() and item.endswith(_WIDE_STOPS) for item in items)
    )


def _piece(source: Source, line: int, value: Any, name: Any, others: Mapping[str, Any]) -> Piece | None:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        if source.settings.tokenised or not _are_paragraphs(value):
            tokens = b" ".join(b"\n" if token == "\n" else whole_token(token) for token in value)
            return documents.opening(source, line, name, others)._replace(text=tokens + b"\n")
        value = "\n\n".join(value)
    if not isinstance(value, str):
        return None
    return documents.whole(source, line, documents.unescaped(value, source.settings.tokenised), name, others)


def document(source: Source, line: int, record: dict[str, Any]) -> Iterator[Piece]:
    """The document in a record, unless it is filtered out, empty or bad. The record is used up."""
    settings = source.settings

    def key(name: str) -> str:
        return find_field(record, name) or ""

    for path, _ in _asked(settings):
        if "." in path:
            _lift(record, path)
    if problem := missing_field(record, settings):
        source.reject(line, problem)
    elif not all(passes(record[key(name)], accepted) for name, accepted in settings.where.items()):
        source.passed_over["filtered_rows"] += 1
        yield Piece(line, b"")  # so that a look at the first record need not find one that passes
    elif (value := record.pop(key(settings.column))) in (None, "", []) or value != value:  # NaN, from pandas
        source.passed_over["empty_rows"] += 1
    else:
        name = record.pop(found) if (found := key(settings.id_column)) else None
        try:
            piece = _piece(source, line, value, name, record)
        except UnicodeEncodeError:
            source.reject(line, "the text holds half of a surrogate pair, which is no character.", STRAY)
            return
        if piece:
            yield piece
        else:
            source.reject(line, f"{settings.column!r} is neither text nor a list of tokens: {value!r:.60}.")
