"""Reading gold files: rows of fields, and outlier sets."""

import csv
import math
import re
from pathlib import Path

from semrel_spark.errors import UserError
from semrel_spark.store import files

_WORD = re.compile(r"(word|term|lemma|concept|item)[ _]?[12ab]?|w[12]", re.IGNORECASE)
_CATEGORY = re.compile(r"category|class|domain|label|group|set", re.IGNORECASE)
_TITLE_LINES = 5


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
    found = [(number, [field.strip() for field in row]) for number, row in rows]
    for number, row in found[1:] if delimiter == " " else ():
        if sum(map(bool, row)) > len(found[-1][1]):
            raise UserError(
                f"{path}, line {number}: too many fields. If a word has spaces, part them with tabs."
            )
    return found


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _under_header(path: Path, *wanted: re.Pattern[str]) -> tuple[list[int], list[tuple[int, list[str]]]]:
    """The columns whose names match `wanted`, and the rows below; with no such header, the first columns."""
    rows = _rows(path)
    for at, (_, row) in enumerate(rows[:_TITLE_LINES]):
        columns: list[int] = []
        for name in wanted:
            columns += [i for i, field in enumerate(row) if i not in columns and name.fullmatch(field)][:1]
        if len(columns) == len(wanted):
            return columns, [(number, other) for number, other in rows[at + 1 :] if other != row]
    return list(range(len(wanted))), rows


def read_pairs(path: Path) -> list[tuple[str, str, float]]:
    """Two words and a rating: the next column with a number, so that tags may lie between, and ids before."""
    columns, rows = _under_header(path, _WORD, _WORD)
    numeric = {i for _, row in rows for i, text in enumerate(row) if math.isfinite(_number(text))}
    columns.append(min(numeric - {*columns}, key=lambda i: (i < max(columns), i), default=2))
    pairs = []
    for number, row in rows:
        a, b, rating = (row[i] if i < len(row) else "" for i in columns)
        if not (a and b and math.isfinite(_number(rating))):
            raise UserError(
                f"{path}, line {number}: expected two words and a rating, not {row[:4]}. "
                "A header should name the words word1 and word2."
            )
        pairs.append((a, b, _number(rating)))
    if not pairs:
        raise UserError(f"{path} has no rows under its header.")
    return pairs


def read_categories(path: Path) -> dict[str, str]:
    """A word and its category on each row. A word in two categories is left out."""
    columns, rows = _under_header(path, _WORD, _CATEGORY)
    found: dict[str, set[str]] = {}
    for number, row in rows:
        word, category = (row[i] if i < len(row) else "" for i in columns)
        if not (word and category):
            raise UserError(f"{path}, line {number}: expected a word and its category, not {row}.")
        found.setdefault(word, set()).add(category.casefold())
    return {word: min(categories) for word, categories in found.items() if len(categories) == 1}


def read_outlier_sets(path: Path) -> list[tuple[list[str], list[str]]]:
    """A file, or a folder of .txt files, each with a group's words, a blank line and its outliers."""
    sets = []
    for file in sorted(path.rglob("*.txt")) if path.is_dir() else [path]:
        lines = files.read_user_text(file, "evaluate").splitlines()
        text = "\n".join(line.strip() for line in lines if not line.startswith("#")).strip()
        blocks = [block.replace("_", " ").split("\n") for block in re.split(r"\n{2,}", text)]
        if len(blocks) != 2 or len(blocks[0]) < 2:
            raise UserError(
                f"{file}: expected a group's words, one on each line, then a blank line and its outliers."
            )
        sets.append((blocks[0], blocks[1]))
    if not sets:
        raise UserError(f"{path} holds no .txt files.")
    return sets
