"""Printing answers. Results go to standard output; progress and errors go to standard error."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from semrel_spark.query.dendrogram import Branch
from semrel_spark.query.rows import cell, jsonable

# Corpus text must not steer the terminal.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_WIDEST = 48  # a longer cell does not widen its column


def plain(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "") -> None:
    print(plain(text))


def progress(text: str) -> None:
    sys.stderr.write(plain(text) + "\n")
    sys.stderr.flush()


def show_json(value: Any) -> None:
    text = json.dumps(jsonable(value), ensure_ascii=False)
    print(_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def show(
    rows: Iterable[Any],
    columns: Sequence[str] = (),
    title: str = "",
    header: bool = True,
    notes: Sequence[str] = (),
) -> None:
    """Named tuples as aligned columns. Each row may have a note after it."""
    rows = list(rows)
    if title:
        say(f"\n{title}")
    if not rows:
        say("(none)")
        return
    columns = columns or rows[0]._fields
    lines = [list(columns)] * header + [[cell(getattr(row, name)) for name in columns] for row in rows]
    widths = [min(max(map(len, column)), _WIDEST) for column in zip(*lines, strict=True)]
    numeric = [any(type(getattr(row, name)) in (int, float) for row in rows) for name in columns]
    for line, note in zip_longest(lines, [*[""] * header, *notes], fillvalue=""):
        cells = zip(line, widths, numeric, strict=True)
        padded = (text.rjust(width) if right else text.ljust(width) for text, width, right in cells)
        say("  ".join([*padded, note]).rstrip())


def tree_lines(branch: Branch, marked: str, first: str = "", rest: str = "") -> Iterator[tuple[str, str]]:
    """S&R's Fig. 3: each line of the drawing, and the height of the join that attaches it."""
    if not branch.branches:
        yield "", f"{first}─ {branch.label}{' ◀' * (branch.words == [marked])}"
        return
    yield from tree_lines(branch.branches[0], marked, first + "┬", rest + "│")
    lower = tree_lines(branch.branches[1], marked, rest + "└", rest + " ")
    yield cell(branch.height), next(lower)[1]
    yield from lower
