"""The scores of a phrase, and the rule that accepts it as an entry. Rows are those of `collocations`."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from semrel_spark.method import measures
from semrel_spark.store.tables import arrays, lexical_order

_FLOOR = 0.001  # names and nested phrases come last, but in order


def counts_of(phrases: pa.Table) -> measures.Table:
    """Each phrase as its last word against the words before it."""
    return measures.table(*arrays(phrases, "count", "left_count", "right_count", "total"))


def weakest_counts_of(phrases: pa.Table) -> measures.Table:
    """Each phrase as its two sides, cut where they are least bound to each other."""
    return measures.table(*arrays(phrases, "count", "head_count", "tail_count", "total"))


def termhood(rows: pa.Table) -> np.ndarray:
    """The default order: evidence (LLR) times strength (NPMI), both at the phrase's weakest split.

    It is lowered by the share of uses that are written as a name or run on into another phrase.
    """
    counts = weakest_counts_of(rows)
    clear, named = (column / counts.joint for column in arrays(rows, "clear_count", "name_count"))
    strength = measures.log_likelihood(counts) * np.abs(measures.npmi(counts))
    return strength * (_FLOOR + (1 - _FLOOR) * np.sqrt(clear) * (1 - named) ** 2)


def dictionary_forms(
    owners: np.ndarray, spellings: np.ndarray, is_lemma: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """For each of the ascending owners 0, 1, ...: the row of the way of writing that a dictionary would list.

    That is the one with most words in the form of their lemma (`česká republika`, not `české republiky`),
    unless it is rare (`human right`). Among k ways in use, it needs 1/2k² of the uses. Letter case aside.
    `spellings` and `is_lemma` have a column for each word: see `attributes.load_spellings`.
    """
    hashes = owners.astype(np.uint64)
    for column in spellings.T.astype(np.uint64):
        hashes = (hashes ^ hashes >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) + column
    _, firsts, ways = np.unique(hashes, return_index=True, return_inverse=True)
    uses = np.bincount(ways, counts)[ways]
    shares = uses / np.bincount(owners, counts)[owners]
    in_use = np.bincount(owners[firsts], shares[firsts] >= 0.01).clip(2)[owners]
    merit = np.where(2 * shares * in_use**2 >= 1, is_lemma.sum(axis=1), -1)
    order = lexical_order(owners, *(own.max(initial=0) - own for own in (merit, uses, counts)))
    return order[np.flatnonzero(np.diff(owners, prepend=-1))]


_COMMON = 8  # times `min_count`


class Rule(NamedTuple):
    """The settings under `phrases.` that a phrase must pass to be merged."""

    min_count: int
    max_words: int
    min_mi: float
    min_npmi: float
    terms: bool = False  # format 1 has neither of these
    common_npmi: float = 1

    @classmethod
    def of(cls, settings: dict[str, Any]) -> Rule:
        return cls(**{name: settings[name] for name in cls._fields if name in settings})

    def failures(self, rows: pa.Table) -> dict[str, np.ndarray]:
        """For each test, in a user's words: which phrases fail it. A phrase that fails none is accepted."""
        counts, sizes = arrays(rows, "count", "size")
        weak = (npmi := strength(rows)) < self.min_npmi
        found = {
            f"fewer than {self.min_count} uses (phrases.min_count)": counts < self.min_count,
            f"over {self.max_words} words (phrases.max_words)": sizes > self.max_words,
            f"MI under {self.min_mi} (phrases.min_mi)": measures.pmi(counts_of(rows)).round(9) < self.min_mi,
        }
        too_weak = f"NPMI under {self.min_npmi} (phrases.min_npmi)"
        if not self.terms:
            return found | {too_weak: weak}

        marks = ("name_count", "in_name_count", "bounded_count", "governed_count", "clear_count")
        named, in_name, bounded, governed, clear = (column / counts for column in arrays(rows, *marks))
        is_name, is_plain = named > 0.5, np.array(rows["plain_inside"])
        return found | {
            too_weak: weak & (counts < _COMMON * self.min_count),
            f"NPMI under {self.common_npmi} (phrases.common_npmi)": weak & (npmi < self.common_npmi),
            "it is nearly always a piece of a longer name (phrases.terms)": is_name & (in_name > 0.8),
            "it is a piece of a longer run of repeated text (phrases.terms)": (sizes == self.max_words)
            & (clear < 0.05)
            & (sizes > 3),
            "its stop words make it a clause or a list, not a term (phrases.terms)": ~is_plain
            & (weak | ~is_name),
            "it is not strongly bound, and seldom stands as a noun does (phrases.terms)": weak
            & ((bounded < 0.1) | (governed < 0.1) | (sizes > 2) & ~is_name & (bounded < 0.4)),
        }


def strength(rows: pa.Table) -> np.ndarray:
    """NPMI at the weakest split. Rounded, so that the last bit of a logarithm cannot decide anything."""
    return measures.npmi(weakest_counts_of(rows)).round(9)


type Phrase = tuple[int, ...]  # its terms


class Accepted(NamedTuple):
    strength: float
    uses: int  # 0 for a phrase that the user has protected
    label: str


PIECE = "it nearly always runs on into the same longer phrase (phrases.terms)"


def pieces(accepted: dict[Phrase, Accepted], longer: Iterable[tuple[Phrase, int]]) -> set[Phrase]:
    """Those with four fifths of their uses at one end of one `longer` phrase: `seen with the naked`."""
    ends = ((end, uses) for own, uses in longer for n in range(2, len(own)) for end in (own[:n], own[-n:]))
    return {end for end, uses in ends if end in accepted and uses >= 0.8 * accepted[end].uses}


def by_precedence(accepted: dict[Phrase, Accepted]) -> list[Phrase]:
    """The order in which phrases claim their words.

    A phrase is as strong as the strongest that it contains, and then wins by length. Otherwise
    `united states` would always keep `united states army` from forming.
    """

    def precedence(phrase: Phrase) -> tuple[Any, ...]:
        spans = (phrase[i:j] for i in range(len(phrase)) for j in range(i + 2, len(phrase) + 1))
        inside = (accepted[span] for span in spans if span in accepted and accepted[span].uses)
        own = accepted[phrase]
        return -max(found.strength for found in (own, *inside)), -len(phrase), -own.uses, own.label, phrase

    return sorted(accepted, key=precedence)
