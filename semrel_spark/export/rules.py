"""Rules in the Solr format of synonyms, and the two files of them in which a user keeps their review."""

import csv
import re
from collections.abc import Iterable
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

import regex

from semrel_spark.errors import UserError
from semrel_spark.export.tables import NOT_KEPT_AS_TEXT
from semrel_spark.query import entries
from semrel_spark.query.relations import KINDS, Relation
from semrel_spark.query.stored import Stored
from semrel_spark.store import files

_WORDS = regex.compile(r"(?:[\pL\pN]\pM*|['\u2019.](?=[\pL\pN]))+")
_COMMENT = re.compile(r"^\s*#.*|\s#(\s.*)?$")
_GUARD = re.compile(f"(?is)^'(?={NOT_KEPT_AS_TEXT[1:]})")  # keeps a cell from being a formula
_PIECE = re.compile(r"""=>| *"(?:[^"]|"")*" *(?=[,\t]|=>|$)|(?:\\.|(?!=>)[^,\t\\])+""")
_SPECIAL = re.compile(r"([\\,=#])")


class Rule(NamedTuple):
    """`tv, telly`, or one way: `tv, telly => television`."""

    terms: list[str]
    targets: list[str]

    def __str__(self) -> str:
        return " => ".join(", ".join(_SPECIAL.sub(r"\\\1", term) for term in side) for side in self if side)

    def pairs(self) -> set[frozenset[str]]:
        """The terms that it ties together, in lower case, as most analysers see them."""
        tied = product(*self) if self.targets else combinations(self.terms, 2)
        return {pair for a, b in tied if len(pair := frozenset((a.lower(), b.lower()))) > 1}


def analysed(term: str) -> str:
    """The words of a term as most analysers cut them, in lower case and between spaces."""
    return " ".join(_WORDS.findall(term.lower()))


def _loosely(pair: Iterable[str]) -> frozenset[str]:
    """Without what an analyser drops or stems: letter case, hyphens, a plural s."""
    return frozenset(analysed(term).removesuffix("s") for term in pair)


def _term(piece: str) -> str:
    if quoted := re.fullmatch(r'\s*"(.*)"\s*', piece):  # as in a CSV file
        return quoted[1].replace('""', '"')
    return re.sub(r"\\(.)", r"\1", piece).strip()


def _of_a_row(cells: list[str], needs_confidence: bool) -> list[str] | None:
    """The two terms, if these cells are a row in which their kind follows them. A header has none."""
    for at in range(2, len(cells)):
        if tuple(cells[at - 2 : at + 2]) == Relation._fields:
            return []
        has_confidence = re.fullmatch(r"[\d.,]+", "".join(cells[at + 1 : at + 2]))
        if cells[at] in KINDS and (has_confidence or not needs_confidence):
            return [_GUARD.sub("", cell) for cell in cells[at - 2 : at]]
    return None


def _sides(line: str) -> list[list[str]]:
    sides: list[list[str]] = [[]]
    for piece in filter(str.strip, _PIECE.findall(line)):
        if piece == "=>":
            sides.append([])
        else:
            sides[-1].append(_term(piece))
    # A row as it is copied from a sheet, or as Excel saves it in much of Europe.
    rows = (sides[0], "\t" not in line), (next(csv.reader([line], delimiter=";"), []), False)
    return next(([terms] for row in rows if (terms := _of_a_row(*row)) is not None), sides)


def read(path: Path | None, option: str) -> list[Rule]:
    """A row of the table `review` or `relations` counts as the rule of its two terms."""
    found = []
    for number, line in enumerate(files.read_user_text(path, option).splitlines() if path else (), 1):
        if (sides := _sides(_COMMENT.sub("", line))) == [[]]:
            continue
        if len(sides) > 2 or not all(sides) or sum(map(len, sides)) < 2:
            raise UserError(
                f"{path}, line {number}: expected two or more terms, as in `a, b` or `a, b => c`."
            )
        found.append(Rule(sides[0], sides[1] if len(sides) == 2 else []))
    return found


def check_apart(target: Path, *lists: Path | None) -> None:
    if target.resolve() in [path.resolve() for path in lists if path]:
        raise UserError(f"{target} is your reviewed list. Write to another file.")


class Review(NamedTuple):
    accepted: list[Rule]
    judged: set[frozenset[str]]  # pairs of terms from both files, `_loosely` spelt
    rejected: set[frozenset[str]]
    both_ways: set[frozenset[str]]  # accepted so
    as_spelt: set[frozenset[str]]  # the accepted pairs
    unknown: list[str]  # rejected terms that the corpus lacks, so perhaps mistyped
    accepted_entries: set[tuple[int, int]]  # pairs of ascending ids
    rejected_entries: set[tuple[int, int]]

    @classmethod
    def read(cls, store: Stored, accept: Path | None, reject: Path | None) -> Review:
        good, bad = read(accept, "--accept"), read(reject, "--reject")
        store.term_index.term_ids(
            [word for rule in good + bad for side in rule for term in side for word in term.split()]
        )

        def of_entries(rule: Rule) -> set[tuple[int, int]]:
            terms, targets = (
                {word for term in side if (word := entries.find(store, term)) is not None} for side in rule
            )
            tied = product(terms, targets) if rule.targets else combinations(terms, 2)
            return {(min(pair), max(pair)) for pair in tied if pair[0] != pair[1]}

        texts = [set[frozenset[str]]().union(*map(Rule.pairs, own)) for own in (good, bad)]
        ids = [set[tuple[int, int]]().union(*map(of_entries, own)) for own in (good, bad)]
        both = [
            *map(sorted, texts[0] & texts[1]),
            *([store.words[i] for i in pair] for pair in ids[0] & ids[1]),
        ]
        if both:
            raise UserError(f"{' and '.join(min(both))} are both accepted and rejected.")
        rejected = dict.fromkeys(term for rule in bad for side in rule for term in side)
        unknown = [
            term for term in rejected if not all(store.term_index.term_ids(entries.words_in(store, term)))
        ]
        both_ways = (pair for rule in good if not rule.targets for pair in rule.pairs())
        judged, refused, mutual = (
            {*map(_loosely, own)} for own in (texts[0] | texts[1], texts[1], both_ways)
        )
        return cls(good, judged, refused, mutual, texts[0], unknown, *ids)

    def has_judged(self, a: str, b: str, ids: tuple[int, int | None]) -> bool:
        pair = tuple(sorted(own for own in ids if own is not None))
        is_listed = pair in self.accepted_entries or pair in self.rejected_entries
        return is_listed or _loosely((a, b)) in self.judged

    def is_other_spelling(self, a: str, b: str) -> bool:
        """Of a rule that is accepted both ways. An analyser that does not stem needs the two."""
        return _loosely((a, b)) in self.both_ways and frozenset((a.lower(), b.lower())) not in self.as_spelt

    def rejects(self, rule: Rule) -> bool:
        return not self.rejected.isdisjoint(map(_loosely, rule.pairs()))
