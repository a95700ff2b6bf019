"""Undoing hard wrapping: telling a line end that a printer made from one that ends a paragraph.

A line is *open* if it does not end as a sentence does. It *runs on* if it is open and the next begins in
lower case. Only text in which that happens regularly counts as wrapped, in one of two ways:

- *filled*, as by a program: each line of a paragraph is so long that the next word would not have fitted;
- *ragged*, as on a printed page or by hand: lines run on, in prose whose sentences begin with capitals.
"""

import re
import statistics
import unicodedata
from itertools import pairwise

from semrel_spark.corpus.wordlists import Words

# Stands for a hyphen at a line end. `hyphens.mend` decides whether the word has one.
LINE_HYPHEN = "\xad-"

_SOFT_HYPHENS = "\xad\xac"  # scanners write the second
_HYPHENS = "-\u2010" + _SOFT_HYPHENS
_ENGLISH = ("and", "or")  # the coordinators of a language that lists none
_WIDEST = 200  # characters
_CLOSED = re.compile("[.!?:\u2026\u061f\u0964\u3002\uff01\uff1f][)\"'\u2019\u201c\u201d\xab\xbb_*]*$")
_BROKEN_WORD = re.compile(r"[^\W\d_]{2}[-\u2010]$")


def _is_unspaced(character: str) -> bool:
    return character > "\u2e80" and unicodedata.name(character, "").startswith(
        ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "FULLWIDTH")
    )


def _run_together(last: str, following: str) -> bool:
    return _is_unspaced(last) and _is_unspaced(following)


class _Layout:
    """Lines without white space at their ends."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.pairs = [i for i, (a, b) in enumerate(pairwise(lines)) if a and b]
        self.firsts = [line.lstrip()[:1] for line in lines]
        self.open = {i for i in self.pairs if lines[i][-1].isalnum() or not _CLOSED.search(lines[i][-6:])}
        self.run_on = {i for i in self.open if self.firsts[i + 1].islower()}
        # A line of one word, such as a long address, may be wider than the page.
        lengths = (len(line) for line in lines if " " in line.lstrip() or line and _is_unspaced(line[-1]))
        self.width = max(lengths, default=0)

    def is_full(self, i: int) -> bool:
        following = self.lines[i + 1].lstrip()
        word = 1 if _run_together(self.lines[i][-1], following[0]) else len(following.partition(" ")[0])
        return len(self.lines[i]) + 1 + word > self.width

    def is_prose(self) -> bool:
        """Whether sentences end in a stop, and begin with a capital."""
        openers = [first for i, first in enumerate(self.firsts) if first and i - 1 not in self.open]
        has_stops = any(_CLOSED.search(line[-6:]) for line in self.lines)
        return has_stops and sum(map(str.islower, openers)) <= len(openers) / 5

    def filled(self) -> set[int]:
        is_wide = any(line and _is_unspaced(line[-1]) for line in self.lines[:3])  # takes two columns
        if not 30 / (1 + is_wide) <= self.width <= _WIDEST:
            return set()
        full = set(filter(self.is_full, self.pairs))
        # Verse has lines of about one length too, but they begin with capitals.
        evidence = {i for i in full & self.open if not self.firsts[i + 1].isupper()}
        long = {
            i for i in self.open if len(self.lines[i]) > self.width / 2 and not self.firsts[i + 1].isupper()
        }
        is_regular = len(evidence) > 0.8 * len(long) and len(evidence) >= len(full) / 4
        if not is_regular or (len(evidence) < 5 and not self.is_prose()):
            return set()
        # Where blank lines part the paragraphs, a line that is nearly full ends none either.
        others = set(self.pairs) - full
        has_blank_lines = self.lines.count("") > 3 * len(others)
        return full | {i for i in others if has_blank_lines and len(self.lines[i]) > self.width / 2}

    def ragged(self) -> set[int]:
        broken = {i for i in self.run_on if self.lines[i][-1] in _HYPHENS}
        if not self.is_prose():
            return broken if len(broken) >= len(self.pairs) / 5 else set()
        joined = broken
        if len(self.run_on) >= len(self.pairs) / 5:
            joined = self.run_on | {i for i in self.open if _BROKEN_WORD.search(self.lines[i][-3:])}
        lengths = [len(self.lines[i]) for i in self.open if not self.firsts[i + 1].isupper()]
        if len(lengths) >= max(5, len(self.pairs) / 3):
            usual = statistics.median(lengths)
            if 30 <= usual <= _WIDEST and sum(abs(n - usual) <= usual / 5 for n in lengths) > 0.7 * len(
                lengths
            ):
                joined = joined | {i for i in self.pairs if 0.85 * usual <= len(self.lines[i]) <= 1.3 * usual}
        return joined


def run_on(line: str, following: str, coordinators: Words) -> str:
    """A line with what joins it to the next, in place of its end.

    A hyphen before one of the language's `coordinators` cuts no word: `pre- and post-war`.
    """
    last, first = line[-1], following[0]
    if last in _SOFT_HYPHENS or _run_together(last, first):
        return line.rstrip(_SOFT_HYPHENS)
    is_cut = last in "-\u2010" and line[-2:-1].isalnum() and first.isalnum()
    if is_cut and following.partition(" ")[0] not in (coordinators or _ENGLISH):
        return line[:-1] + LINE_HYPHEN if first.islower() and _BROKEN_WORD.search(line[-3:]) else line
    return line + " "


def _may_be_wrapped(trimmed: list[str]) -> bool:
    """A quick look, which rules out most text that has a paragraph on each line."""
    long = [line for line in trimmed if len(line) > _WIDEST]
    if len(long) > len(trimmed) / 5 and sum(map(len, trimmed)) > _WIDEST * len(trimmed) / 2:
        return False
    followed = [(line, after) for line, after in pairwise(trimmed) if line and after]
    ends = [line[-1] for line, after in followed if not after[0].isupper()]
    is_too_wide = any(" " in line for line in long)
    return bool(ends) and not (
        is_too_wide and len(ends) < len(followed) / 5 and set(ends).isdisjoint(_HYPHENS)
    )


def unwrap_lines(lines: list[str], coordinators: Words = ()) -> list[str] | None:
    """The same lines, with a line feed only at the end of a paragraph. None if they are not wrapped."""
    if not _may_be_wrapped(trimmed := [*map(str.strip, lines)]):
        return None
    layout = _Layout([line.rstrip() for line in lines])
    if not layout.open or not (joined := layout.filled() or layout.ragged()):
        return None
    return [
        run_on(line, trimmed[i + 1], coordinators) if i in joined else f"{line}\n"
        for i, line in enumerate(trimmed)
    ]


def unwrap(text: str, coordinators: Words) -> str:
    lines = unwrap_lines(text.splitlines(), coordinators) if "\n" in text or "\r" in text else None
    return text if lines is None else "".join(lines)
