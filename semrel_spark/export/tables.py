"""Tables as CSV or TSV for a spreadsheet, with words in place of ids."""

import codecs
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from semrel_spark.query import frequencies
from semrel_spark.query.collocations import best_first
from semrel_spark.query.result import Result
from semrel_spark.query.subcorpora import Where

# A spreadsheet would run such a cell as a formula, or turn it into a number, a date or a truth value.
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_MONTH, _FIGURES = rf"({_MONTHS})[a-z]*", r"[\d.,/:\- ]"
_NUMBER = rf"[(%$€£¥]*{_FIGURES}+(e[+\-]?\d+|[ap]m)?[)%$€£¥]*"
NOT_KEPT_AS_TEXT = (
    rf"^(\s*[=+\-@].*|{_NUMBER}|true|false|{_MONTH}[- ]\d{_FIGURES}*|\d+[- ]{_MONTH}{_FIGURES}*)$"
)
_SPELT = {"term_id": "word", "form_id": "form"}
_NAMED = {
    "word_id": "word",
    "neighbour_id": "neighbour",
    "context_id": "context",
    "left_word": "left_word",
    "right_word": "right_word",
}


def _readable(rows: pa.Table, labels: pa.Array | None, raw: bool) -> pa.Table:
    columns = {}
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        if name == "term_ids":
            continue
        if name in _NAMED and "word" not in rows.column_names and labels is not None:
            columns[_NAMED[name]] = labels.take(column)
            continue
        if pa.types.is_list(column.type):
            column = pc.binary_join(column, " " if name == "words" else ", ")
        columns[name] = _as_text(column, raw) if pa.types.is_string(column.type) else column
    return pa.table(columns)


def _as_text(strings: pa.Array, raw: bool) -> pa.Array:
    return strings if raw else pc.replace_substring_regex(strings, f"(?is){NOT_KEPT_AS_TEXT}", r"'\0")


def _batches(result: Result, name: str) -> Iterator[pa.Table]:
    table = result.stored(name)
    yield table.parts[0].parquet.schema_arrow.empty_table()  # the stored columns, which format 1 has fewer of
    if name == "collocations":  # the only table whose parts are not in order
        rows = table.read()
        order = best_first(rows, rows["termhood"])
        rows = rows.combine_chunks()
        yield from map(rows.take, np.array_split(order, len(order) // 100_000 + 1))
    else:
        yield from (part.read_group(group) for part, group in table.row_groups())


def write_rows(
    path: Path, batches: Iterable[pa.Table], delimiter: str, raw: bool, labels: pa.Array | None = None
) -> int:
    """UTF-8 with a byte-order mark, which Excel needs, and every text in quotes. Returns the number of rows.

    Unless `raw`, text that a spreadsheet would not keep as text gets an apostrophe in front.
    """
    written = 0
    with path.open("wb") as file:
        for number, rows in enumerate(batches):
            file.write(b"" if number else codecs.BOM_UTF8)
            options = csv.WriteOptions(include_header=number == 0, delimiter=delimiter)
            csv.write_csv(_readable(rows, labels, raw), file, options)
            written += rows.num_rows
    return written


def _with_words(result: Result, rows: pa.Table) -> pa.Table:
    """A table that has only ids of forms and terms gets their text beside them."""
    index = result.term_index
    for name in reversed([name for name in rows.column_names if name in _SPELT]):
        words = index.forms["form"] if name == "form_id" else index.labels
        rows = rows.add_column(0, _SPELT[name], words.take(rows[name]))
    return rows


def write(result: Result, path: Path, name: str, delimiter: str, raw: bool) -> str:
    labels = _as_text(pa.array(result.context_words), raw) if result.has_thesaurus else None
    batches = _batches(result, name)
    if name in ("left_out", "form_documents", "term_documents"):
        batches = (_with_words(result, rows) for rows in batches)
    written = write_rows(path, batches, delimiter, raw, labels)
    return f"{written:,} rows of {name}" + (" (more than Excel opens)" if written >= 1 << 20 else "")


def delimiter_of(path: Path) -> str:
    return "," if path.suffix.lower() == ".csv" else "\t"


def word_list(
    result: Result, path: Path, kind: str, raw: bool, min_count: int, forms: bool, where: Where
) -> str:
    """`phrases` or `frequencies`, commonest first. With commas if the name ends in .csv, else with tabs."""
    if kind == "phrases":
        rows = frequencies.phrases(result).filter(pc.field("count") >= min_count)
        rows = rows.sort_by([("count", "descending"), ("word", "ascending")]).rename_columns(
            {"word": "phrase"}
        )
    else:
        rows = frequencies.table(result, "forms" if forms else "entries", min_count, where)
    return f"{write_rows(path, [rows], delimiter_of(path), raw):,} {kind}"
