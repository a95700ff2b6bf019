"""How each phrase is used: how it is usually written, whether as a name, and whether inside a longer one.

A phrase is a frequent sequence that begins and ends with a word, not a stop word. Nor does it end in a title.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.attributes import (
    load_capitals,
    load_enders,
    load_forms,
    load_spellings,
    load_tags,
    load_term_hashes,
    load_term_of,
    load_terms,
    load_terms_in,
)
from semrel_spark.corpus.language import WORD
from semrel_spark.kernels import tally, trie
from semrel_spark.method import measures, thresholds
from semrel_spark.method.phrases import dictionary_forms
from semrel_spark.method.sequences import load_level, walk
from semrel_spark.store.facts import LexiconFacts, NgramFacts
from semrel_spark.store.tables import Output, lexical_order, lists


class Occurrences(NamedTuple):
    """Of the phrases of one length, in one stretch of text."""

    offsets: np.ndarray
    nodes: np.ndarray
    free: np.ndarray  # not inside a longer phrase
    clear: np.ndarray  # free, and sharing no two words with another phrase of this length
    bounded: np.ndarray  # with no word next to it on either side, only stop words or punctuation
    governed: np.ndarray  # after an article or a preposition, as a noun is
    in_name: np.ndarray  # next to another word with a capital


# The columns that count each kind of occurrence.
MARKS = tuple(f"{name}_count" for name in Occurrences._fields[2:])


class Ways(NamedTuple):
    """A row for each way in which a phrase is written."""

    nodes: np.ndarray
    forms: np.ndarray  # a column for each word
    counts: np.ndarray


def find(
    terms: np.ndarray,
    forms: np.ndarray,
    low: int,
    high: int,
    lexicon: Output[LexiconFacts],
    ngrams: Output[NgramFacts],
) -> dict[int, Occurrences]:
    """By length, the phrases that start in terms[low:high].

    `forms` is the same text as written. It needs a margin of the greatest length before that range,
    and of twice as much and one after it.
    """
    is_word, longest = load_terms(lexicon).kinds == WORD, ngrams.facts.longest
    tables = [load_level(ngrams.folder, length).table for length in range(2, longest + 1)]
    enders = load_enders(lexicon)
    found = {}
    for length, offsets, nodes in walk(terms, trie.select(terms, is_word, 0, high + longest), tables):
        if length > 1:
            found[length] = trie.ending_in(terms, offsets, nodes, length, enders)

    from_here = np.zeros(len(terms), np.uint8)  # the longest phrase that starts at each offset
    for length, (offsets, _) in found.items():
        from_here[offsets] = length
    from_before = tally.longest_reach(from_here)
    governs, capitals = load_terms_in(lexicon, "articles", "adpositions"), load_capitals(lexicon)
    occurrences = {}
    for length, (offsets, nodes) in found.items():
        own = slice(*np.searchsorted(offsets, [low, high]))
        offsets, nodes = offsets[own], nodes[own]
        marks = tally.marks(offsets, length, from_here, from_before, terms, forms, is_word, governs, capitals)
        occurrences[length] = Occurrences(offsets, nodes, *marks)
    return occurrences


def ways_of_writing(forms: np.ndarray, found: Occurrences, length: int, size: int) -> Ways:
    """`forms` is the text as written, and `size` the number of nodes of this length."""
    examples, counts = tally.variants(forms, found.offsets, found.nodes, size, length)
    return Ways(found.nodes[examples], forms[found.offsets[examples, None] + np.arange(length)], counts)


def _name_counts(rows: np.ndarray, capitals: np.ndarray, counts: np.ndarray, language: str) -> np.ndarray:
    """How often each phrase is written as a name, given which words of each variant have a capital."""
    both_ends = np.bincount(rows, counts * (capitals[:, 0] & capitals[:, -1]))
    if language == "en":
        return both_ends
    # Elsewhere only a name's first word need have a capital, but then it nearly always does.
    first = np.bincount(rows, counts * capitals[:, 0])
    return np.where(first >= 0.95 * np.bincount(rows, counts), first, both_ends)


def _weakest_split(
    terms: np.ndarray, lexicon: Output[LexiconFacts], ngrams: Output[NgramFacts]
) -> tuple[np.ndarray, np.ndarray]:
    """The counts of each phrase's two sides, cut before the word where they are least bound to each other.

    `entire united states` looks strong as `entire united` + `states`, but not as `entire` + `united states`.
    """
    kinds, counts = load_terms(lexicon)
    phrases, length = terms.shape
    text = np.column_stack([terms, np.zeros(phrases, terms.dtype)]).ravel()
    levels = [load_level(ngrams.folder, n) for n in range(2, length)]
    heads, tails = np.zeros((2, phrases, length), np.int64)  # by the offset of the cut
    for n, offsets, nodes in walk(
        text, trie.select(text, kinds == WORD, 0, len(text)), [x.table for x in levels]
    ):
        found = (counts if n == 1 else levels[n - 2].counts)[nodes]
        rows, offsets = np.divmod(offsets, length + 1)
        heads[rows[offsets == 0], n] = found[offsets == 0]
        tails[rows[offsets == length - n], length - n] = found[offsets == length - n]
    cuts = np.arange(phrases), np.argmax(heads.astype(np.float64) * tails, axis=1)
    return heads[cuts], tails[cuts]


class Describer:
    """Makes the rows of phrases from their totals."""

    def __init__(self, lexicon: Output[LexiconFacts], ngrams: Output[NgramFacts], language: str) -> None:
        self._lexicon, self._ngrams, self._language = lexicon, ngrams, language

    def _tags(self, forms: np.ndarray, lengths: np.ndarray) -> pa.Array:
        if not self._lexicon.facts.tagged:
            return pa.repeat("", len(forms))
        return pc.binary_join(lists(load_tags(self._lexicon).take(forms.ravel()), lengths), " ")

    def _plain_inside(self, terms: np.ndarray) -> np.ndarray:
        """Whether a phrase's stop words are those of a term: prepositions, each perhaps with an article."""
        prepositions = load_terms_in(self._lexicon, "adpositions")[terms]
        allowed = (load_terms(self._lexicon).kinds == WORD)[terms] | prepositions
        allowed[:, 1:] |= prepositions[:, :-1] & load_terms_in(self._lexicon, "articles")[terms[:, 1:]]
        return np.asarray(allowed.all(axis=1))

    def rows(self, nodes: np.ndarray, totals: np.ndarray, ways: Ways) -> pa.Table:
        """For ascending nodes of one length, with their count, documents and `MARKS`."""
        # Form ids follow code points, so a tie between two ways of writing goes to the lower.
        order = lexical_order(ways.nodes, *ways.forms.T)
        rows, written = np.searchsorted(nodes, ways.nodes[order]), ways.forms.take(order, 0)
        firsts = np.flatnonzero(np.diff(np.column_stack([rows, written]), axis=0, prepend=-1).any(axis=1))
        rows, written, counts = rows[firsts], written[firsts], np.add.reduceat(ways.counts[order], firsts)
        spellings, is_lemma = load_spellings(self._lexicon)
        usual = written[dictionary_forms(rows, spellings[written], is_lemma[written], counts)]

        length, terms = usual.shape[1], load_term_of(self._lexicon)[usual]
        lengths = np.full(len(nodes), length, np.int8)
        keys, term_counts = (
            load_level(self._ngrams.folder, length).keys[nodes],
            load_terms(self._lexicon).counts,
        )
        beginnings = term_counts if length == 2 else load_level(self._ngrams.folder, length - 1).counts
        left, right = beginnings[keys >> 32], term_counts[keys & 0xFFFFFFFF]
        head, tail = _weakest_split(terms, self._lexicon, self._ngrams)
        return pa.table(
            {
                "words": lists(load_forms(self._lexicon).take(usual.ravel()), lengths),
                "term_ids": lists(terms.ravel(), lengths),
                "tags": self._tags(usual, lengths),
                "size": lengths,
                **dict(zip(("count", "documents", *MARKS), totals.T, strict=True)),
                "left_count": left,
                "right_count": right,
                "total": measures.table(totals[:, 0], left, right, self._lexicon.facts.words).total.astype(
                    np.int64
                ),
                "head_count": head,
                "tail_count": tail,
                "name_count": _name_counts(
                    rows, load_capitals(self._lexicon)[written], counts, self._language
                ).astype(np.int64),
                "plain_inside": self._plain_inside(terms),
                "lot": thresholds.lots(load_term_hashes(self._lexicon)[terms].sum(axis=1)),
            }
        )
