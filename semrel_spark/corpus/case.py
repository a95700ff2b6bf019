"""Whether a capital belongs to a word (`May`, `US`, `Ort`) or only to its position (`The`, `INTRODUCTION`).

It is decided once for each spelling, from where its tokens stand.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.language import CAPITAL_NOUNS, Language
from semrel_spark.kernels import tally

# Shapes of forms. OPENER is any punctuation after which a sentence or a title may start.
OPENER, PAUSE, LOWER, ARTICLE, GOVERNOR, AUXILIARY, CAPITALISED, UPPER = _SHAPES = range(8)
_CONSISTENT = 15  # uses with a capital inside a sentence, which make a name of a word that is never without


class Uses(NamedTuple):
    """How often a spelling occurs in each kind of surroundings."""

    opening: int  # at the start of a sentence
    shouted: int  # beside a word in capitals
    after_capital: int  # `Union` in `the European Union`
    before_capital: int  # `European` there
    after_article: int  # `Union` in `the Union of`
    after_governor: int  # after a preposition, or a determiner that is no article
    after_auxiliary: int
    elsewhere: int

    @property
    def bare(self) -> int:
        """Uses with no article or capital beside them: `Turkey` in `from Turkey to`."""
        return self.after_governor + self.after_auxiliary + self.elsewhere

    @property
    def inside(self) -> int:
        """Uses where only the word itself can be the reason for a capital."""
        return self.before_capital + self.after_article + self.bare


def _kind_of_use(before: int, after: int) -> int:
    if UPPER in (before, after):
        name = "shouted"
    elif before in (OPENER, CAPITALISED):
        name = "opening" if before == OPENER else "after_capital"
    elif after == CAPITALISED:
        name = "before_capital"
    else:
        names = {ARTICLE: "after_article", GOVERNOR: "after_governor", AUXILIARY: "after_auxiliary"}
        name = names.get(before, "elsewhere")
    return Uses._fields.index(name)


def shapes_of(forms: pa.StringArray, language: Language) -> np.ndarray:
    first = pc.utf8_slice_codeunits(forms, 0, 1)
    rare = np.flatnonzero(pc.match_substring(forms, "\t"))
    written = pc.replace_substring_regex(forms, "\t.*", "") if len(rare) else forms
    lists = language.lists

    def is_one_of(*words: str) -> pa.BooleanArray:
        return pc.is_in(written, pa.array([*words, *(w.replace("'", "\u2019") for w in words)], pa.string()))

    tests = {
        ARTICLE: is_one_of(*lists.articles, *map(str.capitalize, lists.articles)),
        GOVERNOR: is_one_of(*lists.adpositions, *lists.determiners),
        AUXILIARY: is_one_of(*lists.auxiliaries),
        UPPER: pc.and_(pc.utf8_is_upper(written), pc.utf8_is_alpha(pc.utf8_slice_codeunits(written, 1, 2))),
        CAPITALISED: pc.utf8_is_upper(first),
        LOWER: pc.utf8_is_alpha(first),
        PAUSE: pc.is_in(first, pa.array([",", ";"])),
    }
    return np.select([np.array(test) for test in tests.values()], list(tests), OPENER).astype(np.uint8)


def count_uses(
    tokens: np.ndarray, shapes: np.ndarray, before: int = OPENER, after: int = OPENER
) -> np.ndarray:
    """A row of `Uses` for each form. `before` and `after` are the shapes beyond the ends of `tokens`."""
    kinds = np.array([[_kind_of_use(a, b) for b in _SHAPES] for a in _SHAPES], np.uint8)
    return tally.surroundings(tokens, shapes, before, after, kinds)


def stands_as_a_name(uses: Uses) -> bool:
    """Names stand alone, with no article. `the University of` and `President Lincoln` show no name."""
    return uses.bare > 2 * uses.after_article and uses.bare >= 0.1 * sum(uses)


def _swamps(own: Uses, other: Uses) -> bool:
    """Whether a spelling with capitals is so much the commoner that the other is the same word: `doppler`.

    It takes more if the other is used as a common noun, as `patty` is beside `Patty`.
    """
    is_noun = other.after_article >= 3 and stands_as_a_name(own)
    return sum(other) <= max(0.05 * sum(own), 0 if is_noun else (own.inside + own.after_capital) / 3)


class Judge:
    """`lemma_of` is the dictionary, which tells letter case apart."""

    def __init__(self, language: Language, lemma_of: Callable[[str], str | None]) -> None:
        self._language, self._lemma_of = language, lemma_of

    def _is_acronym(self, word: str, own: Uses, is_word: bool) -> bool:
        if not is_word:
            return True
        if own.shouted > 0.6 * sum(own):
            return False
        return len(word) <= 3 or own.inside >= 0.2 * sum(own)

    def _is_name(self, word: str, own: Uses, small: str, other: Uses, is_word: bool) -> bool:
        lemma, total = self._lemma_of(word), sum(own)
        is_listed = lemma is not None and not lemma[0].islower()
        if not is_word and _swamps(own, other):
            return is_listed or lemma is None
        if own.inside + own.after_capital >= _CONSISTENT and not sum(other):  # `Fort Snelling`
            return True
        if own.inside + own.after_capital < 0.2 * total or not own.inside:  # it starts sentences, and no more
            return (
                is_listed
                and total < 5
                and not sum(other)
                and small not in self._language.stop_words
                and (self._language.code in CAPITAL_NOUNS or self._lemma_of(small) != small)
            )
        if self._language.code in CAPITAL_NOUNS:
            return is_listed or not is_word
        takes_articles = bool(self._language.lists.articles)
        prevails = own.bare > 2 * other.inside + 4 or (own.bare >= 20 and own.inside > other.inside)
        if stands_as_a_name(own) and (is_listed or (takes_articles and prevails)):
            return True
        if is_listed and own.inside > 1 and not sum(other):  # `l'Africa`, in a small corpus
            return True
        # `Polish` and `Alps` take an article, but are seldom written as `polish` and `alps`.
        is_common_word = not is_listed and self._lemma_of(small) == small
        return own.inside >= max(10 * other.inside, 5) * (2 if is_common_word else 1)

    def words(self, small: str, spellings: dict[str, Uses]) -> dict[str, str]:
        """For each way of capitalising `small`, the word that it is counted as."""
        other, lemma = spellings.get(small, _NEVER), self._lemma_of(small)
        is_stop_word = self._language.fold(small) in self._language.stop_words
        is_word = is_stop_word or (lemma is not None and not lemma[0].isupper())
        names = []
        for word, own in spellings.items():
            is_letter = len(word.partition("'")[0] if is_stop_word else word) == 1  # `I`, `I'm`
            if word == small or is_letter or (is_stop_word and not own.inside and not word.isupper()):
                continue
            if word[1:] != self._language.lower(word[1:]) and not ("-" in word and not word.isupper()):
                is_own = self._is_acronym(word, own, is_word or sum(other) > sum(own))
            else:
                is_own = self._is_name(word, own, small, other, is_word)
            if is_own:
                names.append((-sum(own), word))
        if not names:
            return dict.fromkeys(spellings, small)

        # `Nasa` and `LONDON` go with the usual spelling. `SAM` and `Sam` are both established.
        most, usual = min(names)
        if len(spellings) == 1:
            return {usual: usual}
        found = dict.fromkeys(spellings, usual if not is_word and _swamps(spellings[usual], other) else small)
        for _, word in names:
            uses = spellings[word]
            is_short = len(word) <= 4 and word.isupper() != usual.isupper()
            found[word] = word if is_short and uses.inside >= max(-0.02 * most, 3) else usual
        if not usual.isupper():  # in a heading
            found |= {
                word: usual for word in spellings if found[word] == small != word and -most > sum(other)
            }
        return found


_NEVER = Uses(*[0] * len(Uses._fields))
