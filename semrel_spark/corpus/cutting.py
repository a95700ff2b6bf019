"""Where a language's words end, beyond what `kernels.scan` does for every language.

Some forms are split (`l'Europe`, a run of Chinese) and some tokens are joined (`Dr` and its dot). Both are
decided once for each distinct form, and applied to the tokens in NumPy.
"""

import functools
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.segmenters import SEGMENTERS, segmenter
from semrel_spark.corpus.wordlists import Wordlists

# A German compound with a hyphen is cut after it: `Qing-` `Dynastie`. A frequent one returns as a phrase.
_MEMBER = re.compile(r"(?<=\w\w-)(?=[A-ZÄÖÜ][a-zäöüß]{2})")


class Tokens(NamedTuple):
    ids: np.ndarray  # indices into `forms`: 0 starts a document, 1 is a paragraph break
    forms: pa.StringArray  # as written
    glued: np.ndarray  # whether no space precedes the token
    # If any token is parsed: each one's `label`, and the `distance` to its head or 0.
    arcs: pa.Table | None = None

    @property
    def document_starts(self) -> np.ndarray:
        return np.flatnonzero(self.ids == 0)


def _matching(forms: pa.StringArray, pattern: str) -> np.ndarray:
    return np.array(pc.match_substring_regex(forms, pattern))


def _with_forms(forms: pa.StringArray, more: pa.Array) -> tuple[pa.StringArray, np.ndarray]:
    """A dictionary that goes on after `forms`, and the ids of both `forms` and `more` in it."""
    encoded = pa.concat_arrays([forms, more]).dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


@dataclass(frozen=True)
class Cutter:
    code: str = "none"
    lists: Wordlists = Wordlists()

    @functools.cached_property
    def _clitics(self) -> re.Pattern[str]:
        before, after = ("|".join(words) or "(?!)" for words in (self.lists.elided, self.lists.enclitics))
        return re.compile(f"({before})?(.+?)(?:(-)({after}))?".replace("'", "['\u2019]"), re.IGNORECASE)

    def split(self, form: str) -> list[str]:
        """The words in one run of letters."""
        if self.code in SEGMENTERS:
            return [form] if form.isascii() else segmenter(self.code)(form) or [form]
        if self.code == "de":
            return _MEMBER.split(form)
        if form.lower().replace("\u2019", "'") in self.lists.whole or not (
            found := self._clitics.fullmatch(form)
        ):
            return [form]
        elided, word, hyphen, enclitic = found.groups()
        words = self.split(word) if elided or enclitic else [word]
        return list(filter(None, (elided, *words, hyphen, enclitic)))

    def _split_all(self, tokens: Tokens, fixed: np.ndarray) -> tuple[Tokens, np.ndarray]:
        ids, forms, glued, _ = tokens
        marks = SEGMENTERS[self.code].script if self.code in SEGMENTERS else "'\u2019-"
        loose = np.bincount(ids[~fixed], minlength=len(forms)) > 0
        rows = np.flatnonzero(loose & _matching(forms, f"[{marks}]"))
        words = pa.array([self.split(form) for form in forms.take(rows).to_pylist()], pa.list_(pa.string()))
        known, by_row = _with_forms(forms, words.flatten())
        firsts, lengths = np.arange(len(forms)), np.ones(len(forms), np.int64)
        firsts[rows], lengths[rows] = len(forms) + words.offsets.to_numpy()[:-1], words.value_lengths()

        repeats = np.where(fixed, 1, lengths[ids])
        starts = np.cumsum(repeats) - repeats
        ids = by_row[
            np.repeat(np.where(fixed, ids, firsts[ids]) - starts, repeats) + np.arange(repeats.sum())
        ]
        touching = np.ones(len(ids), np.bool_)
        touching[starts] = glued
        used = np.bincount(ids, minlength=len(known)) > 0
        used[:2] = True
        renumbered = (np.cumsum(used, dtype=np.int32) - 1)[ids]
        return Tokens(renumbered, known.filter(used), touching), np.repeat(fixed, repeats)

    def _marked(self, tokens: Tokens, fixed: np.ndarray, mark: str) -> np.ndarray:
        """The offsets of the tokens that this mark follows without a space, with a token after it."""
        marks = np.flatnonzero(tokens.ids[1:-1] == pc.index(tokens.forms, mark).as_py())
        return marks[tokens.glued[marks + 1] & ~fixed[marks + 1]]

    def _dotted(self, tokens: Tokens, fixed: np.ndarray) -> np.ndarray:
        """Abbreviations and initials. Before a function word with a capital, a dot ends the sentence."""
        ids, forms, *_ = tokens
        lowered = pc.utf8_lower(forms)

        def among(words: tuple[str, ...]) -> np.ndarray:
            return np.array(
                pc.is_in(lowered, pa.array([word.removesuffix(".") for word in words], pa.string()))
            )

        capital = np.array(pc.utf8_is_upper(pc.utf8_slice_codeunits(forms, 0, 1)))
        letter = capital & (pc.utf8_length(forms).to_numpy() == 1)
        opener = capital & ~letter & among(self.lists.function_words)
        offsets = self._marked(tokens, fixed, ".")
        own, following = ids[offsets], ids[offsets + 2]
        listed = among(self.lists.titles + self.lists.abbreviations)[own]
        return offsets[(listed | letter[own] & capital[following]) & ~opener[following]]

    def _acronyms(self, tokens: Tokens, fixed: np.ndarray) -> np.ndarray:
        """Hebrew writes `"` before an acronym's last letter. After a prefix, it opens a quotation."""
        ids, forms, glued, _ = tokens
        lengths = pc.utf8_length(forms).to_numpy() * _matching(forms, r"^\p{Hebrew}")
        offsets = self._marked(tokens, fixed, '"')
        before, after = lengths[ids[offsets]], lengths[ids[offsets + 2]] * glued[offsets + 2]
        offsets = offsets[(before > 0) & (after > 0) & ((after == 1) | (before > 2))]
        return offsets[np.diff(offsets, prepend=-3) > 2]

    def apply(self, tokens: Tokens, fixed: np.ndarray) -> Tokens:
        """`fixed` marks the tokens that the corpus had cut out already."""
        if self.code == "none" or fixed[tokens.ids > 1].all():
            return tokens
        if self.code in (*SEGMENTERS, "de") or self.lists.elided or self.lists.enclitics:
            tokens, fixed = self._split_all(tokens, fixed)
        find, width = (self._acronyms, 3) if self.code == "he" else (self._dotted, 2)
        offsets = find(tokens, fixed)
        joined = pc.binary_join_element_wise(
            *(tokens.forms.take(tokens.ids[offsets + i]) for i in range(width)), ""
        )
        forms, by_row = _with_forms(tokens.forms, joined)
        kept = np.ones(len(tokens.ids), np.bool_)
        kept[offsets[:, None] + np.arange(1, width)] = False
        ids = tokens.ids[kept]
        ids[offsets - (width - 1) * np.arange(len(offsets))] = by_row[len(tokens.forms) :]
        return Tokens(ids, forms, tokens.glued[kept])
