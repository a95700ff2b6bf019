"""Abbreviations that the corpus defines, as in `Federal Bureau of Investigation (FBI)`.

The long form is found as Schwartz and Hearst (2003) do: the shortest text before the bracket that holds the
letters of the short form in order, the first of them at the start of a word.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.attributes import (
    load_form_counts,
    load_forms,
    load_language,
    load_term_of,
    load_terms,
)
from semrel_spark.corpus.language import PUNCTUATION
from semrel_spark.corpus.stream import Shard, Stream
from semrel_spark.store.tables import lists

_LONGEST = 10  # words
_RAREST_SPELLING = 5  # a short form has one in this many of its term's tokens
_USUAL_RATE = 0.003  # of a short form's uses are its definition, if that is what it mostly stands for

type Definitions = Counter[tuple[int, str]]  # by the short form's term and the long form


class Abbreviation(NamedTuple):
    word: int
    long: str
    confidence: float


def long_form(short: str, before: str, stop_words: Container[str] = ()) -> str:
    """The end of `before` that `short` stands for, or nothing."""
    letters, text, at = [letter for letter in short.lower() if letter.isalnum()], before.lower(), len(before)
    if len(text) != len(before):
        return ""
    for letter in letters[:0:-1]:
        at = max(text.rfind(letter, 0, at), 0)
    at = f" {text}".rfind(f" {letters[0]}", 0, at + 1)
    while at >= 0 and before[at:].partition(" ")[0] in stop_words:  # the O of `OPEC` is not that of `of`
        at = f" {text}".rfind(f" {letters[0]}", 0, at)
    found = before[at:] if at >= 0 else ""
    words = len(re.split("[ -]", found))  # with too few, the letters are there by chance: `CUC` in `council`
    fits = len(letters) / 2 <= words <= min(len(letters) + 5, 2 * len(letters))
    return found if fits and len(found) > len(short) + 2 and short not in found else ""


def definitions(stream: Stream, shard: Shard) -> tuple[np.ndarray, pa.StringArray, np.ndarray]:
    """The terms of short forms, their long forms, and how often each is defined so."""
    written, term_of = load_forms(stream.lexicon), load_term_of(stream.lexicon)
    forms = stream.load(shard.start - _LONGEST, shard.end + 2, "form_id")
    opening, closing = (np.array(pc.equal(written, mark)) for mark in "()")
    at = np.flatnonzero(opening.take(forms[_LONGEST:-2])) + _LONGEST
    at = at[closing[forms[at + 2]]]
    at = at[
        np.array(pc.match_substring_regex(written.take(forms[at + 1]), r"^\pL?\p{Lu}[\pL.&]{0,6}\p{Lu}\.?$"))
    ]
    # `OCT` is defined, but its term is mostly the `Oct` of dates.
    short = forms[at + 1]
    at = at[
        _RAREST_SPELLING * load_form_counts(stream.lexicon)[short]
        >= load_terms(stream.lexicon).counts[term_of[short]]
    ]
    before = forms[at[:, None] + np.arange(-_LONGEST, 0)]
    is_mark = load_terms(stream.lexicon).kinds[term_of[before]] == PUNCTUATION
    kept = ~np.logical_or.accumulate(is_mark[:, ::-1], axis=1)[:, ::-1]
    texts = pc.binary_join(lists(written.take(before[kept]), kept.sum(axis=1)), " ")
    texts = pc.replace_substring_regex(texts, " (['\u2019]s )", r"\1").to_pylist()  # as a tagger has cut them
    language = load_language(stream.lexicon)
    finder = partial(long_form, stop_words=language.stop_words)
    longs = map(finder, written.take(forms[at + 1]).to_pylist(), texts, strict=True)
    found = Counter(
        (term, language.plain(long))
        for term, long in zip(term_of[forms[at + 1]].tolist(), longs, strict=True)
        if long
    )
    terms, counts = np.array([term for term, _ in found], np.int32), np.array([*found.values()], np.int64)
    return terms, pa.array([long for _, long in found], pa.string()), counts


def weigh(found: Definitions, word_of: dict[int, int], counts: np.ndarray) -> list[Abbreviation]:
    """For the terms that are entries: each long form seen twice or more, in its commonest letter case.

    The confidence is its share of the definitions, less if the short form is very seldom defined.
    """
    ways: defaultdict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    totals = Counter[int]()
    for (term, long), count in sorted(found.items()):
        if term in word_of:
            ways[word_of[term], re.sub(r"\W|s$", "", long.lower())][long] += count
            totals[word_of[term]] += count
    return [
        Abbreviation(
            word,
            own.most_common(1)[0][0],
            round(n / (totals[word] + 1) * min(n / counts[word] / _USUAL_RATE, 1) ** 0.25, 3),
        )
        for (word, _), own in ways.items()
        if (n := own.total()) > 1
    ]
