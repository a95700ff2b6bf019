"""Why a pair that seems to mean the same is still no rule for a search engine."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np
import pyarrow.compute as pc
from rapidfuzz.distance import OSA, LCSseq

from semrel_spark.export.rules import Rule, analysed
from semrel_spark.query.stored import Stored
from semrel_spark.store.tables import arrays

NO_WORD = "an analyser would see no word in a term"
STOP_WORD = "a stop filter may refuse it"

_NUMERAL = re.compile(r"\b[IVXL]+\b|\d+")
_COUNTED = 0.1  # of a word's uses follow a number, if it is a unit


def fault(rule: Rule, stop_words: frozenset[str]) -> str:
    """Why Lucene would refuse the whole file, or gain nothing."""
    cut = [tuple(analysed(term).split()) for side in rule for term in side]
    if not all(any(letter.isalpha() or letter.isdecimal() for letter in "".join(words)) for words in cut):
        return NO_WORD
    if len(set(cut)) < 2:
        return "an analyser would not see two terms"
    has_stop_word = any(word.removesuffix("'s") in stop_words for words in cut for word in words)
    return STOP_WORD * has_stop_word


def units(store: Stored, words: Collection[int]) -> set[int]:
    """Those of these entries that often follow a number."""
    columns = ["word_id", "slot", "context_id", "count"]
    rows = store.stored("contexts").rows_of([*words], columns).filter(pc.field("slot") == -1)
    owners, _, contexts, counts = arrays(rows, *columns)
    is_number = np.array(
        [word[0].isdigit() and not any(map(str.isalpha, word)) for word in store.context_words]
    )
    counted = np.bincount(owners, counts * is_number[contexts], len(store.words))
    return set(np.flatnonzero(counted >= _COUNTED * store.counts).tolist())


def _bare(term: str) -> str:
    """Letters and digits in lower case. `micro` becomes its symbol, which is not its initial."""
    letters = filter(str.isalnum, unicodedata.normalize("NFKD", term.lower()))
    return re.sub("^mi[ck]ro", "\u03bc", "".join(letters))


def _name_one_unit(a: str, b: str) -> bool:
    """As `km` and `kilometre` do, or `litre` and `liter`; but not `mg` and `microgram`."""
    if any((mark in a) != (mark in b) for mark in ("iB", "bit")) and "B" in a + b:
        return False  # `MB` is neither `MiB` nor a megabit
    short, long = sorted(map(_bare, (a, b)), key=len)
    return short[:1] == long[:1] and (
        LCSseq.similarity(short, long) == len(short) or OSA.distance(short, long) < 2
    )


def harm(a: str, b: str, *, is_shadowed: bool = False, are_units: bool = False) -> str:
    """Why a rule would find the wrong documents."""
    short, long = sorted(map(analysed, (a, b)), key=len)
    if f" {short} " in f" {long} ":  # not every Johnson is Lyndon Johnson
        return "one term holds the other"
    if a != b and _NUMERAL.sub("0", a) == _NUMERAL.sub("0", b):  # `Louis XIV` and `Louis XV`
        return "the terms differ only in a number"
    if len(long) == 1 and long != long.upper():
        return "the terms are single letters"
    if are_units and not _name_one_unit(a, b):  # `16 kph (10 mph)` looks like a definition
        return "the terms seem to be two units"
    return "a term is mostly another word in lower case" * is_shadowed
