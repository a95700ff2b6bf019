"""What the spellings of two words suggest: `colour` and `color`, `able` and `unable`, `UN` and its name."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import distance, process

from semrel_spark.corpus.language import Language

_NUMERAL = re.compile(r"[IVX]+|\d+")
_MARKS = r"[^\pL\pN]"


def _bare(words: pa.Array) -> pa.Array:
    """Letters and digits only, in lower case and without accents."""
    return pc.utf8_lower(pc.replace_substring_regex(pc.utf8_normalize(words, "NFD"), _MARKS, ""))


def _initials(word: str, stop_words: frozenset[str]) -> str:
    """A numeral stays whole: `WWII`."""
    parts = re.split("[ -]", word)
    kept = [part for part in parts if part.lower() not in stop_words or part == "I"] if len(parts) > 1 else []
    return "".join(part if _NUMERAL.fullmatch(part) else part[:1] for part in kept).lower()


class Spellings:
    """Of the entries."""

    def __init__(self, words: pa.Array, language: Language) -> None:
        self._bare = np.array(_bare(words).to_pylist(), object)
        self._lengths = np.array([*map(len, self._bare)])
        self._opposing = frozenset(_bare(pa.array(language.lists.opposing, pa.string())).to_pylist())
        self._initials = np.array(
            [_initials(word, language.stop_words) for word in words.to_pylist()], object
        )
        self._heads = np.array(_bare(pc.replace_substring_regex(words, ".*[ -]", "")).to_pylist(), object)
        self._spaced = np.array([f" {word.lower().replace('-', ' ')} " for word in words.to_pylist()], object)
        self._sizes = np.array([word.count(" ") for word in self._spaced])
        patterns = (r"^\p{Lu}", r"^\p{Lu}[^\p{Ll}]+$", " ", "-", r"\pN", r"\.$")
        self.shapes = np.column_stack(
            [*(pc.match_substring_regex(words, own) for own in patterns), np.log1p(self._lengths)]
        )

    def are_initials(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Whether `a` is made of the first letters of `b`."""
        return np.asarray((self._bare[a] == self._initials[b]) & (self._lengths[a] > 1))

    def are_nested(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Whether one is made of the other and more words: `army` and `French army`."""
        found, rows = np.zeros(len(a), np.bool_), np.flatnonzero(self._sizes[a] != self._sizes[b])
        found[rows] = [
            x in y or y in x for x, y in zip(self._spaced[a[rows]], self._spaced[b[rows]], strict=True)
        ]
        return found

    def _measure(self, a: np.ndarray, b: np.ndarray, scorer: Any) -> np.ndarray:
        return np.asarray(process.cpdist(self._bare[a], self._bare[b], scorer=scorer, dtype=np.int32))

    def edits(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return self._measure(a, b, distance.OSA.distance)

    def are_variants(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Whether two words of one meaning are one word, spelt in two ways."""
        return np.asarray(4 * self.edits(a, b) <= np.maximum(self._lengths[a], self._lengths[b]) + 1)

    def compare(
        self, a: np.ndarray, b: np.ndarray
    ) -> tuple[list[np.ndarray], list[np.ndarray], list[np.ndarray]]:
        """Features of the pair, of `a` beside `b`, and of `b` beside `a`."""
        start, end, common = (
            self._measure(a, b, kind.similarity)
            for kind in (distance.Prefix, distance.Postfix, distance.LCSseq)
        )
        edits, longer = self.edits(a, b), np.maximum(self._lengths[a], self._lengths[b]).clip(1)
        shared = [edits == 0, edits == 1, edits == 2, edits / longer, self._heads[a] == self._heads[b]]
        shared += [own / longer for own in (start, end, common)] + [np.minimum(start, 6), np.minimum(end, 6)]

        def of_one(own: np.ndarray, other: np.ndarray) -> list[np.ndarray]:
            length, is_opposed = self._lengths[own], np.zeros(len(own), np.bool_)
            rows = np.flatnonzero((end == self._lengths[other]) & (length > end))
            is_opposed[rows] = [
                word[:-n] in self._opposing for word, n in zip(self._bare[own[rows]], end[rows], strict=True)
            ]
            inside = [start == length, end == length, common == length, self._bare[own] == self._heads[other]]
            return [
                *inside,
                np.minimum(length - start - end, 5).clip(0),
                is_opposed,
                self.are_initials(own, other),
            ]

        return shared, of_one(a, b), of_one(b, a)
