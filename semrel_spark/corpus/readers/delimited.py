"""CSV and TSV, as spreadsheets, pandas and Spark save them. Without a header, columns go by number."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, Self

from semrel_spark.corpus.readers import records
from semrel_spark.corpus.readers.skipping import MISREAD
from semrel_spark.corpus.readers.source import MAX_LINE, Piece, Source
from semrel_spark.errors import UserError
from semrel_spark.settings import InputSettings

_TITLE_LINES = 20
_QUOTE_ADVICE = "If quotation marks in this file are plain text, set input.quoted=false."
_ESCAPE = re.compile(r'\\([\\"])')


class _Lines:
    """A file's lines, of which those of the last record can be read again.

    Spark writes `\\"` where others write `""`. From the first record that needs it, that is assumed.
    """

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines, self._escaped = lines, False
        self._again: list[str] = []
        self.record: list[str] = []

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        self.record.append(line := self._again.pop(0) if self._again else next(self._lines))
        return _ESCAPE.sub(lambda found: '""' if found[1] == '"' else "\\", line) if self._escaped else line

    def retry_as_escaped(self) -> bool:
        if self._escaped or not any('\\"' in line for line in self.record):
            return False
        self._escaped, self._again = True, self.record
        return True


def _rows(lines: Iterable[str], delimiter: str, settings: InputSettings, *, strict: bool = False) -> Any:
    quoting = csv.QUOTE_MINIMAL if settings.quoted else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=delimiter, quoting=quoting, strict=strict)  # type: ignore[arg-type]


def _find_header(source: Source, head: list[str]) -> tuple[list[str], str, int]:
    """The column names, the delimiter, and how many lines come before the first record."""
    settings = source.settings
    delimiters = settings.delimiter or ("\t,;" if source.file.format == "tsv" else ",;\t")
    found, headers, full = [], [], set[tuple[str, int]]()
    for skipped, delimiter in itertools.product(range(min(len(head), _TITLE_LINES)), delimiters):
        rows = _rows(head[skipped:], delimiter, settings)
        found.append((names := next(rows), delimiter, skipped + rows.line_num))
        is_data = (delimiter, len(names)) in full and any(map(str.isdecimal, names))  # as `7,text,Hello` is
        if not (is_data or settings.column.isdecimal()) and records.find_field(names, settings.column):
            headers.append(found[-1])
        if len(names) > 1 and all(names[1:]):
            full.add((delimiter, len(names)))
    if headers:  # a title such as `Text;;` leaves the other cells empty
        return next((own for own in headers[:2] if len(own[0]) == 1 or any(own[0][1:])), headers[0])
    first = next(filter(str.strip, head)).strip()

    def is_regular(delimiter: str) -> bool:
        rows = _rows(head[:_TITLE_LINES], delimiter, settings)
        return len(widths := {len(row) for row in rows if row}) == 1 and widths != {1}

    # Prose has commas of its own, so another mark that every row has as often comes first.
    for names, delimiter, _ in sorted(found, key=lambda own: own[1] == "," or not is_regular(own[1])):
        if settings.column.isdecimal() and 0 < int(settings.column) <= len(names):
            return [str(number + 1) for number in range(len(names))], delimiter, 0
    raise UserError(
        f"{source.file.uri}: no header row names the column {settings.column!r}; the file starts with "
        f"{first[:100]!r}. Set input.column to the name of the text column, or with no header its number."
    )


def read(source: Source) -> Iterator[Piece]:
    csv.field_size_limit(MAX_LINE)
    if not any(map(str.strip, head := source.head(keep_rejected=True))):
        return
    names, delimiter, number = _find_header(source, head)
    for name in records.needed_columns(names, source.settings, source.file.uri):
        if names.count(name) > 1:
            raise UserError(f"{source.file.uri}: two columns are named {name!r}. Rename one.")
    quoted = source.settings.quoted
    lines = _Lines(line for _, line in source.lines(keep_rejected=True))
    list(itertools.islice(lines, number))  # now, so that a bad byte in a title costs no record
    rows = _rows(lines, delimiter, source.settings, strict=True)
    while True:
        lines.record, listed, before = [], len(source.skipped), source.bad.total()
        line = max(source.line_count, number) + 1
        try:
            row = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            if lines.retry_as_escaped():
                continue
            # Where the next record starts is unknown, so this one cannot be skipped.
            raise UserError(
                f"{source.file.uri}, line {line}: bad quoting ({error}). {_QUOTE_ADVICE}"
            ) from None
        if len(names) == 1 and any(row[1:]):  # where cells are parted by semicolons, a comma needs no quotes
            row = [delimiter.join(row)]
        if source.bad.total() > before:  # one record, however many of its lines are bad
            source.bad -= Counter(skip.kind for skip in source.skipped[listed + 1 :])
            del source.skipped[listed + 1 :]
        elif row == names or not any(cell.strip() for cell in row):
            continue
        elif len(row) < len(names) or any(row[len(names) :]):
            if not (quoted and lines.retry_as_escaped()):
                source.reject(line, f"{len(row)} fields, but the first row has {len(names)}.")
        elif delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in row):
            source.reject(
                line, f"a quotation mark joins several rows into one field. {_QUOTE_ADVICE}", MISREAD
            )
        else:
            yield from records.document(source, line, dict(zip(names, row, strict=False)))
