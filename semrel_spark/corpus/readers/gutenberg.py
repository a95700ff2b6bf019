"""Project Gutenberg puts a book between two marked lines. A header comes before them, and a licence after."""

import re
from collections.abc import Iterable, Iterator

_NAME = "PROJECT GUTENBERG"
_START = re.compile(rf"\s*(\*{{3}} ?START OF TH(E|IS) .{{0,12}}{_NAME}|\*END\*? ?THE SMALL PRINT)")
_END = re.compile(rf"\s*(\*{{3}} ?END OF TH(E|IS) .{{0,12}}{_NAME}|End of (the |this )?Project Gutenberg)")
_HEADER = re.compile(
    r"\W*((The |This is a )?Project Gutenberg(['\u2019]s| e-?(book|text))|Title:)", re.IGNORECASE
)
_LONGEST_HEADER = 1000  # lines
_LAST_WORDS = "about new eBooks."  # of the licence
_LONGEST_GAP = 100  # lines of the licence without the name
_FIELD = re.compile(r"(Title|Author|Release [Dd]ate): *([^\[\n]*)")


def may_be_book(text: str) -> bool:
    return _NAME in text


def header(head: list[str]) -> dict[str, str] | None:
    """The title, author and date, if these lines begin a book."""
    for number, line in enumerate(head):
        if "*" in line and _START.match(line):
            fields = filter(None, map(_FIELD.match, head[:number]))
            return {found[1].lower().removeprefix("release "): found[2].strip() for found in fields}
    return None


def body(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """The numbered lines of books and other texts, end to end, without the books' headers and licences."""
    is_book = is_licence = False
    held: list[tuple[int, str]] = []  # lines that may yet prove to be a header, or part of a licence
    for number, line in lines:
        if _END.match(line) if is_book else _START.match(line):
            is_book, is_licence, held = not is_book, is_book, []
            yield number, "\n"
        elif is_licence:
            is_licence = not line.rstrip().endswith(_LAST_WORDS)
            held = [*held, (number, line)] if is_licence and _NAME not in line.upper() else []
            if len(held) > _LONGEST_GAP:
                yield from held
                is_licence, held = False, []
        else:
            opens = not is_book and _HEADER.match(line)
            if len(held) > _LONGEST_HEADER or (opens and held and _FIELD.match(held[0][1])):
                yield from held
                held = []
            if opens or held:
                held.append((number, line))
            else:
                yield number, line
    yield from () if is_licence else held
