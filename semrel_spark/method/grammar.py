"""Relations between nearby words, for a corpus that is not parsed.

Each token gets a letter for its class. A rule is a regular expression over the letters from one word to the
other, and of the token after them. The first rule that matches decides.

    N noun   V verb   A adjective   R adverb   W any other content word: in raw text, all of them
    d determiner   p preposition   c and, or   x auxiliary   o any other token
"""

import functools
import mmap
import re
import threading
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.language import CAPITAL_NOUNS, PUNCTUATION, STOP, Language

LETTERS = "oWNVARdpcx"
CLASSES = {"N": "NOUN", "V": "VERB", "A": "ADJ", "R": "ADV"}
REACH = 5  # tokens from one word to the other
CLASS, CAPITAL, COMMON = 15, 16, 32  # bits of a form's `traits`

_AS_LETTERS = str.maketrans("0123456789", LETTERS)

# Universal, Penn, CLAWS, Prague, STTS, MULTEXT, Majka, Sudachi and Kiwi tags. The first that matches counts.
_TAGS = {
    "o": r"NUM|PRON|PART|PUNCT|SYM|INTJ|SCONJ|X$|RP$|R[RVF]-",
    "d": r"DET$|DT$|ART$",
    "p": r"ADP$|APPR",
    "c": r"CCONJ$",
    "x": r"AUX$",
    "R": r"ADV|RB|RR|AV0|R[a-z]|D[bg]|k6|MAG|\u526f\u8a5e",
    "A": r"A|JJ|k2|VA$|\u5f62\u5bb9\u8a5e|\u5f62\u72b6\u8a5e",
    "V": r"V|k5|\u52d5\u8a5e",
    "N": r"N|PROPN|k1|\u540d\u8a5e",
}
_TAG = re.compile("|".join(f"(?P<{letter}>{pattern})" for letter, pattern in _TAGS.items()))
_LISTS = {
    "x": ("auxiliaries",),
    "d": ("articles", "determiners"),
    "c": ("coordinators",),
    "p": ("adpositions",),
}
_ADJECTIVE_AFTER = "ar br ca es fa fr ga gl he id it ms pt ro so sw th vi yo zu".split()


class Rule(NamedTuple):
    """The relation's name for each of the two words. `{}` is the preposition after the first."""

    pattern: str
    of_first: str
    of_second: str


def _headed(pattern: str, label: str, *, first: bool) -> Rule:
    return Rule(pattern, label, f"{label}_of") if first else Rule(pattern, f"{label}_of", label)


def _by_tags(code: str) -> list[Rule]:
    compounds = code == "en"
    noun = "d{0,2}R?A{0,2}" + ("N?N[^N]" if compounds else "N.")
    return [
        _headed("NA." if code in _ADJECTIVE_AFTER else "(?!)", "amod", first=True),
        _headed("A(c?A)?N.", "amod", first=False),
        _headed("NN[^N]", "compound", first=False) if compounds else _headed("NA?N.", "nmod", first=True),
        _headed(f"VR?{noun}", "obj", first=True),
        _headed("Nx{0,2}R?V.|NxR?A[^N]", "nsubj", first=False),
        _headed("R[VA].", "advmod", first=False),
        _headed("VR[^AR]", "advmod", first=True),
        _headed("Ncd?N.|VcV.|AcA.|RcR.", "conj", first=True),
        _headed(f"Np{noun}", "nmod:{}", first=True),
        _headed(f"[VA]p{noun}", "obl:{}", first=True),
        _headed("Vp[opc]", "compound:prt", first=True),
    ]


def _by_position(code: str) -> list[Rule]:
    """An English noun comes last among its words. Elsewhere, only a word alone is surely the noun."""
    noun = "W?W[^W]" if code == "en" else "W." if code in _ADJECTIVE_AFTER else "W[^W]"
    return [
        Rule("WW.", "_ X", "X _"),
        Rule(f"Wd{{1,2}}{noun}", "_ DET X", "X DET _"),
        Rule(f"Wpd?{noun}", "_ {} X", "X {} _"),
        Rule("Wcd?W.", "_ and/or X", "_ and/or X"),
        Rule("Wx{1,2}W[^W]", "_ AUX X", "X AUX _"),
        Rule("Wp.", "_ PREP", ""),
        Rule("pW[^W]", "", "PREP _"),
    ]


def classes(forms: pa.Table, language: Language) -> np.ndarray:
    """For rows with `term`, `kind` and `tag`: the index of each one's letter."""
    listed = {
        language.key(word): letter
        for letter, names in _LISTS.items()
        for name in names
        for word in getattr(language.lists, name)
    }

    def of_tag(tag: str) -> str:
        return str(found.lastgroup) if (found := _TAG.match(tag)) else "W"

    tags, kinds = forms["tag"].combine_chunks().dictionary_encode(), forms["kind"].to_numpy()
    found = np.array([LETTERS.index(of_tag(tag)) for tag in tags.dictionary.to_pylist()], np.int8)[
        tags.indices
    ]
    found[(kinds == PUNCTUATION) | (kinds == STOP) & (found < LETTERS.index("d"))] = LETTERS.index("o")
    stops = np.flatnonzero(kinds == STOP)
    rows = pc.index_in(forms["term"].take(stops), pa.array(listed, pa.string())).combine_chunks()
    found[stops[np.array(rows.is_valid())]] = np.take(
        [*map(LETTERS.index, listed.values())], rows.drop_null()
    )
    return found


def traits(forms: pa.Table, language: Language) -> np.ndarray:
    """For rows of `describe_forms`: the class, and two more bits.

    CAPITAL marks a content word with a capital and no tag, and COMMON one whose lemma is in lower case.
    """
    found = classes(forms, language)
    is_capital = np.array(pc.utf8_is_upper(pc.utf8_slice_codeunits(forms["word"], 0, 1)))
    is_common = np.array(pc.utf8_is_lower(forms["label"])) & (language.code not in CAPITAL_NOUNS)
    return (found + CAPITAL * (is_capital & (found == LETTERS.index("W"))) + COMMON * is_common).astype(
        np.int8
    )


class Grammar:
    """The rules of a language, for tagged or for raw text.

    The classes of a span are read as the digits of a number. Each span is matched when it is first met.
    """

    def __init__(self, code: str, tagged: bool) -> None:
        self.rules = _by_tags(code) if tagged else _by_position(code)
        self._pattern = re.compile("|".join(f"(?P<r{i}>{rule.pattern})" for i, rule in enumerate(self.rules)))
        self._number = functools.cache(self._first_match)
        # For each side and span, a row of `_found`. Few are met, and NumPy would clear huge pages for them.
        pages = mmap.mmap(-1, 2 * 4 * 10 ** (REACH + 2), access=mmap.ACCESS_COPY)
        self._rows = np.frombuffer(pages, np.int32).reshape(2, -1)
        self._found, self._lock = np.zeros((1, REACH), np.int8), threading.Lock()

    def _first_match(self, code: int) -> int:
        found = self._pattern.fullmatch(str(code).translate(_AS_LETTERS))
        return int(str(found.lastgroup)[1:]) if found else -1

    def _matches(self, codes: np.ndarray, is_after: bool) -> np.ndarray:
        """For spans on one side of the word: the rule that ties it to each token."""
        powers = 10 ** np.arange(REACH + 1, -1, -1)
        digits, found = codes[:, None] // powers % 10, np.full((len(codes), REACH), -1, np.int8)
        for i in range(REACH):
            span = digits[:, : i + 3] if is_after else digits[:, i:]
            rows = np.flatnonzero(span[:, :-1].all(axis=1))  # no rule has `o` before its last token
            found[rows, i] = [*map(self._number, (span[rows] @ powers[-span.shape[1] :]).tolist())]
        return found

    def _side(self, classes: np.ndarray, is_after: bool) -> np.ndarray:
        codes, known = np.zeros(len(classes), np.int32), self._rows[int(is_after)]
        for column in classes.T:
            codes *= 10
            codes += column
        if not (rows := known.take(codes)).all():
            with self._lock:
                new = np.unique(codes[rows == 0])
                self._found = np.vstack([self._found, self._matches(new, is_after)])
                known[new] = np.arange(len(self._found) - len(new), len(self._found))
            rows = known.take(codes)
        return self._found.take(rows, axis=0)

    def around(self, classes: np.ndarray) -> np.ndarray:
        """The number of the rule that ties a word to each token within REACH of it, or -1.

        A row of `classes` has the word in the column REACH, and one token more than the answer on the right.
        """
        itself = np.full((len(classes), 1), -1, np.int8)
        return np.hstack(
            [self._side(classes[:, : REACH + 2], False), itself, self._side(classes[:, REACH:], True)]
        )
