"""Finding the sentence around a word, and judging it as an example for a dictionary.

After GDEX (Kilgarriff et al. 2008): a good example is a whole sentence of middling length that can be
understood alone, has common words only, and shows the word in typical company. Each fault adds a penalty.
Every array here has a row for each hit, and a column for each token around it.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.language import CAPITAL_NOUNS, PUNCTUATION, STOP, WORD, Language
from semrel_spark.corpus.quoting import SENTENCE_ENDS, WIDTH
from semrel_spark.corpus.stream import BREAK, DOCUMENT
from semrel_spark.method import measures

REACH = 45  # tokens on each side of a hit's start

_CLOSERS = [*"\"')]\u201c\u201d\u2019\xab\xbb"]
_PLAIN = [*SENTENCE_ENDS, *",-\u060c\u3001\uff0c"]
_SHORTEST, _LONGEST = 8, 18  # words that cost nothing
_RARE = 1 / 400_000  # of the corpus's words
_NEAR = 3  # tokens
_UNUSUAL = 20  # times rarer than its word, from which a form is costly
_CASES = 3  # forms that a word has by letter case alone


class Tokens(NamedTuple):
    # Distinct, as from `Text.describe`, with their `uses`, and their terms' `variety` of forms.
    forms: pa.Table
    rows: np.ndarray  # each token's row of those
    glued: np.ndarray
    lengths: np.ndarray  # of each hit, which starts in the column REACH

    def column(self, name: str) -> np.ndarray:
        return np.asarray(self.forms[name].to_numpy()[self.rows])

    def among(self, words: list[str], name: str = "word") -> np.ndarray:
        return np.asarray(np.array(pc.is_in(self.forms[name], pa.array(words, pa.string())))[self.rows])

    def listed(self, words: Iterable[str], language: Language) -> np.ndarray:
        """Whether each token's term is in one of the language's lists."""
        return self.among([*map(language.key, words)], "term")

    def matching(self, pattern: str, name: str = "word") -> np.ndarray:
        return np.asarray(np.array(pc.match_substring_regex(self.forms[name], pattern))[self.rows])


def _shifted(marks: np.ndarray) -> np.ndarray:
    """What holds for the token before each."""
    return np.pad(marks[:, :-1], ((0, 0), (1, 0)))


class Sentences(NamedTuple):
    lows: np.ndarray  # columns
    highs: np.ndarray
    whole: np.ndarray  # if not, it lacks a full stop, or is a piece of a very long one


def find(tokens: Tokens, language: Language) -> Sentences:
    is_edge, is_stop = tokens.column("term_id") <= BREAK, tokens.among(SENTENCE_ENDS)
    # A tagger cuts the dot off an abbreviation, and no list has them all.
    listed = [word.rstrip(".") for word in language.lists.titles + language.lists.abbreviations]
    is_short = tokens.among(listed) | tokens.matching(r"^\p{Ll}$") & (tokens.column("kind") == WORD)
    is_stop &= ~(_shifted(is_short) & tokens.among(["."]))
    closes = is_stop | (_shifted(is_stop) & tokens.glued & tokens.among(_CLOSERS))
    # `5. května` and `example.org` go on. Chinese puts no space after a sentence.
    goes_on = tokens.matching(r"^\p{Ll}") & tokens.matching(r"^\p{Lu}").any(axis=1, keepdims=True)
    goes_on |= tokens.glued & ~_shifted(tokens.among([*"\u3002\uff01\uff1f"])) | closes
    cuts = is_edge | _shifted(is_edge) | (_shifted(closes) & ~goes_on)
    columns, ends = np.arange(cuts.shape[1]), REACH + tokens.lengths
    lows = np.where(cuts & (columns <= REACH), columns, -1).max(axis=1)
    highs = np.where(cuts & (columns >= ends[:, None]), columns, len(columns)).min(axis=1)
    has_start, has_end = lows >= 0, highs < len(columns)
    lows, highs = np.where(has_start, lows, REACH - WIDTH), np.where(has_end, highs, ends + WIDTH)
    highs = np.minimum(highs, len(columns))
    return Sentences(lows, highs, has_start & has_end & closes[np.arange(len(highs)), highs - 1])


def company(tokens: Tokens, found: Sentences, hits: int) -> tuple[np.ndarray, np.ndarray]:
    """Each hit's most typical word nearby, and how typical, from 0 to 1. These are a sample of `hits`."""
    terms, columns = tokens.column("term_id"), np.arange(tokens.rows.shape[1])
    ends = (REACH + tokens.lengths)[:, None]
    is_near = (columns >= REACH - _NEAR) & (columns < ends + _NEAR) & ((columns < REACH) | (columns >= ends))
    is_near &= (columns >= found.lows[:, None]) & (columns < found.highs[:, None])
    is_near &= (tokens.column("kind") == WORD) & ~tokens.matching(r"^\p{Lu}", "label")
    _, owners, counts = np.unique(terms[is_near], return_inverse=True, return_counts=True)
    table = measures.table(counts[owners] * hits / len(terms), hits, tokens.column("count")[is_near], 0)
    scores = np.zeros(terms.shape)
    scores[is_near] = np.clip((measures.log_dice(table) - 4) / 5, 0, 1) * (counts[owners] > 2)
    best = np.arange(len(terms)), scores.argmax(axis=1)
    return terms[best] * (scores[best] > 0), scores[best]


def _lacks_clause(tokens: Tokens, inside: np.ndarray, language: Language) -> np.ndarray:
    """Whether there is no verb, or nothing like a subject before the first verb or preposition.

    A Czech or Italian sentence leaves out a subject that is known from the one before. An article, a name
    or a word that inflects may be one. Verbs and adverbs are known by their endings, where those are listed.
    """
    lists, is_word = language.lists, tokens.column("kind") == WORD
    if not lists.infinitives:
        return np.zeros(len(inside), np.bool_)

    def ends_in(endings: tuple[str, ...]) -> np.ndarray:
        return tokens.matching(f"^\\p{{Ll}}.*({'|'.join(endings)})(/.*)?$", "label") & is_word & bool(endings)

    is_verb = inside & (ends_in(lists.infinitives) | tokens.listed(lists.auxiliaries, language))
    too_late = np.logical_or.accumulate(is_verb | inside & tokens.listed(lists.adpositions, language), axis=1)
    inflects = (tokens.column("variety") > _CASES) & ~ends_in(lists.adverbs)
    is_subject = tokens.listed(lists.articles, language) | is_word & (
        inflects | tokens.matching(r"^\p{Lu}", "label")
    )
    return np.asarray(~(inside & is_subject & ~too_late).any(axis=1) | ~is_verb.any(axis=1))


def _of_passage(tokens: Tokens) -> np.ndarray:
    """Penalties for signs of formulas, tables or damage near a hit. A sentence among them seldom is plain."""
    kinds, documents = tokens.column("kind"), np.cumsum(tokens.column("term_id") == DOCUMENT, axis=1)
    own = documents == documents[:, [REACH]]
    symbols = (kinds == WORD) & tokens.matching(r"^[\p{Latin}\p{Greek}]$")
    marks = (kinds == PUNCTUATION) & (tokens.column("term_id") > BREAK) & ~tokens.among(_PLAIN)
    holes = tokens.among([".", ","]) & ~tokens.glued  # something before the mark was lost
    signs = ((0.6, symbols, 3), (0.06, marks, 10), (0.45, holes, 3))
    return np.asarray(
        sum(weight * np.minimum((found & own).sum(axis=1), most) for weight, found, most in signs)
    )


def penalties(tokens: Tokens, found: Sentences, language: Language, corpus_words: int) -> np.ndarray:
    columns, kinds, lists = np.arange(tokens.rows.shape[1]), tokens.column("kind"), language.lists
    inside = (columns >= found.lows[:, None]) & (columns < found.highs[:, None])
    is_first = columns == found.lows[:, None]
    is_hit = (columns >= REACH) & (columns < (REACH + tokens.lengths)[:, None])
    others, has_capital = inside & ~is_hit, tokens.matching(r"^\p{Lu}")
    is_rare = (kinds == WORD) & (tokens.column("count") < _RARE * corpus_words)
    is_name = has_capital & (~is_first | tokens.matching(r"^\p{Lu}", "label")) & (kinds == WORD)
    pointing = [*lists.pronouns, *lists.determiners, *lists.conjunctions, *lists.particles]
    linking = {*lists.conjunctions, *lists.particles} - {*lists.coordinators}  # `however`, `then`, `because`
    words, is_edge = (inside & (kinds != PUNCTUATION)).sum(axis=1), tokens.column("term_id") <= BREAK
    oddness = np.log10(
        np.maximum(tokens.column("count") / np.maximum(tokens.column("uses"), 1) / _UNUSUAL, 1)
    )

    is_joint = tokens.among(["-", "/"])

    def count(marks: np.ndarray) -> np.ndarray:
        return np.asarray(marks.sum(axis=1))

    faults = (
        (4.0, ~found.whole),
        (2.0, count(is_first & (tokens.matching(r"^\p{Ll}") | (kinds == PUNCTUATION)))),
        (0.5, np.maximum(_SHORTEST - words, 0)),
        (0.1, np.maximum(words - _LONGEST, 0)),
        (0.4, count(others & is_rare)),
        (0.4, count(oddness * (inside & ~is_first & (kinds != PUNCTUATION)))),  # dated or misspelt
        (0.0 if language.code in CAPITAL_NOUNS else 0.12, count(others & is_name)),
        (0.12, count(others & tokens.matching(r"\pN"))),
        (0.7, count(others & (kinds == PUNCTUATION) & ~tokens.among(_PLAIN))),
        (0.1, count(others & tokens.among([","]))),
        # It leans on the sentence before.
        (0.25, count(is_first & ~_shifted(is_edge))),
        (0.15, count(is_edge & (columns == found.highs[:, None]))),  # a conclusion, or a caption
        (0.7, count(is_first & tokens.listed(pointing, language))),
        (0.3, count(others & tokens.listed(lists.pronouns + lists.determiners, language))),
        (0.3, count(others & tokens.listed(linking, language))),
        (1.5, _lacks_clause(tokens, inside, language)),
        (0.7, np.maximum(count(inside & tokens.among(SENTENCE_ENDS)) - 1, 0)),  # it trails off
        # The word is part of a name or a title.
        (2.0, count(is_hit & ~is_first & has_capital & tokens.matching(r"^\p{Ll}", "label")) > 0),
        # Or of a compound: `self` in `self-awareness`.
        (2.0, count(tokens.glued & (is_hit != _shifted(is_hit)) & (is_joint | _shifted(is_joint))) > 0),
        # A list or a caption has few function words.
        (1.0, bool(language.stop_words) & (6 * count(inside & (kinds == STOP)) < words)),
    )
    return np.asarray(sum(weight * fault for weight, fault in faults) + _of_passage(tokens))
