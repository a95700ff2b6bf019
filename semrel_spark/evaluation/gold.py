"""Reading gold files: rows of fields, and outlier sets."""

import csv
import math
import re
from pathlib import Path

from semrel_spark.errors import UserError
from semrel_spark.store import files

_HEADER = re.compile(r"(word|term|lemma|concept|noun|item)s?[ _]?1?", re.IGNORECASE)


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    """Numbered rows, less blank ones and `#` comments. The last one shows what separates fields."""
    numbered = enumerate(files.read_user_text(path, "evaluate").splitlines(), 1)
    lines = [(number, line) for number, line in numbered if line.strip(" \t,;") and not line.startswith("#")]
    if not lines:
        raise UserError(f"{path} has no rows.")
    delimiter = next((sign for sign in "\t;," if sign in lines[-1][1]), " ")
    rows = (
        (number, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
        for number, line in lines
    )
    return [(number, [field.strip() for field in row]) for number, row in rows]


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def read_pairs(path: Path) -> list[tuple[str, str, float]]:
    """Two words and a rating: the first number after them, so that a column of tags may lie between."""
    pairs: list[tuple[str, str, float]] = []
    column = None
    for number, row in _rows(path):
        column = column or next((i for i in range(2, len(row)) if math.isfinite(_number(row[i]))), None)
        if column is None and number <= 10:  # a title or a header
            continue
        if column is None or len(row) <= column or not math.isfinite(rating := _number(row[column])):
            raise UserError(f"{path}, line {number}: expected two words and a rating, not {row[:4]}.")
        pairs.append((row[0], row[1], rating))
    if not pairs:
        raise UserError(f"{path}: no row has two words and a rating.")
    return pairs


def read_categories(path: Path) -> dict[str, str]:
    """A word and its category on each row. A word in two categories is left out."""
    rows = _rows(path)
    start = next(
        (i + 1 for i, (_, row) in enumerate(rows[:5]) if _HEADER.fullmatch(row[0]) and _is_header(row, rows)),
        0,
    )
    found: dict[str, set[str]] = {}
    for number, row in rows[start:]:
        if len(row) < 2 or not all(row[:2]):
            raise UserError(f"{path}, line {number}: expected a word and its category, not {row}.")
        found.setdefault(row[0], set()).add(row[1])
    return {word: min(categories) for word, categories in found.items() if len(categories) == 1}


def _is_header(row: list[str], rows: list[tuple[int, list[str]]]) -> bool:
    """`word` may be a real member of a category, but then that category has others."""
    return sum(other[1:2] == row[1:2] for _, other in rows) == 1


def read_outlier_sets(path: Path) -> list[tuple[list[str], list[str]]]:
    """A file, or a folder of .txt files, each with a group's words, a blank line and its outliers."""
    sets = []
    for file in sorted(path.rglob("*.txt")) if path.is_dir() else [path]:
        text = "\n".join(line.strip() for line in files.read_user_text(file, "evaluate").splitlines()).strip()
        blocks = [block.replace("_", " ").split("\n") for block in re.split(r"\n{2,}", text)]
        if len(blocks) != 2 or len(blocks[0]) < 2:
            raise UserError(
                f"{file}: expected a group's words, one on each line, then a blank line and its outliers."
            )
        sets.append((blocks[0], blocks[1]))
    if not sets:
        raise UserError(f"{path} holds no .txt files.")
    return sets
