"""From the forms of a corpus, with their counts, to the terms that they are counted as."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise, repeat
from operator import add
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus import hyphens
from semrel_spark.corpus.case import Judge, Uses, count_uses, shapes_of
from semrel_spark.corpus.cutting import Tokens
from semrel_spark.corpus.dictionary import dictionary
from semrel_spark.corpus.language import PUNCTUATION, STOP, WORD, Language
from semrel_spark.corpus.lemmas import INFLECTS, Paradigms, sole_form
from semrel_spark.corpus.stream import BREAK

_ALPHANUMERIC = re.compile(r"[^\W_]")
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_PREFIX = 2
_SHORTEST_VERB = 6  # letters that must follow a negation, if the dictionary knows the verb in neither form
_AT_ONCE = 5000  # analyses that are held as Python objects


class Analysis(NamedTuple):
    word: str  # the form in plain spelling, with a capital only if that belongs to it
    key: str
    lemma: str  # as it would be shown
    term: str  # what is counted: the folded lemma or stem, with its tag if entries carry one
    tag: str
    kind: int


_ANALYSIS = pa.struct({name: pa.int8() if name == "kind" else pa.string() for name in Analysis._fields})


def beginnings(forms: pa.StringArray, language: Language) -> pa.StringArray:
    """The first letters of each form's key. Forms that share them must be analysed together."""
    foreign = (
        pc.invert(pc.string_is_ascii(forms)) if language.code not in ("tr", "az") else pc.is_valid(forms)
    )
    keys = [language.key(form.partition("\t")[0]) for form in forms.filter(foreign).to_pylist()]
    lowered = pc.replace_with_mask(pc.ascii_lower(forms), foreign, pa.array(keys, pa.string()))
    prefixes = pc.utf8_slice_codeunits(lowered, 0, _PREFIX).dictionary_encode()
    return pc.replace_substring_regex(prefixes.dictionary, "[\t'].*", "").take(prefixes.indices)


def _pooled(rows: Iterable[tuple[str, Uses]]) -> dict[str, Uses]:
    found: dict[str, Uses] = {}
    for word, own in rows:
        found[word] = Uses._make(map(add, found[word], own, strict=True)) if word in found else own
    return found


class _Analyser:
    def __init__(self, language: Language) -> None:
        self.language = language
        self.dictionary = dictionary(language.lemmatizer, language.lemmatizer_code)
        self.dictionary.hold()
        self._judge = Judge(language, self.dictionary.lemma)
        self._dotted = frozenset(own[:-1] for own in language.lists.titles + language.lists.abbreviations)
        self._content = frozenset(language.lists.content)

    def base(self, spelling: str) -> str:
        """Without a last hyphen, a note's number, a final `'s` or a name's ending.

        An abbreviation gets its dot.
        """
        language = self.language
        if spelling[-1] in _RAISED and len(word := spelling.rstrip(_RAISED)) > 2:  # `km²` is a word
            spelling = word
        if len(spelling) > 1 and spelling[-1] == "-":  # the first member of a German compound
            return spelling[:-1]
        for mark in language.lists.ending_marks:
            stem, _, ending = spelling.rpartition(mark)
            if (len(stem) > 1 or stem.isdigit()) and not stem.islower() and ending.islower():
                return stem
        # `Who's` is a contraction, but `WHO's` is none.
        if spelling.endswith(language.lists.possessives) and (
            spelling.lower() not in language.stop_words or (spelling[:2].isupper() and spelling[-1] == "s")
        ):
            return spelling.rpartition("'")[0] or spelling
        if spelling.lower() in self._dotted and not (
            spelling.isupper() or spelling == self.dictionary.lemma(spelling.lower())
        ):
            return f"{spelling}."
        return spelling

    def words(self, uses: dict[str, Uses]) -> dict[str, str]:
        """For each spelling, the word that it stands for."""
        groups: defaultdict[str, dict[str, Uses]] = defaultdict(dict)
        for spelling, own in uses.items():
            groups[self.language.lower(spelling)][spelling] = own
        found: dict[str, str] = {}
        for small, spellings in groups.items():
            if len(spellings) == 1 and small in spellings:
                found[small] = small
            else:
                found |= self._judge.words(small, spellings)
        return found

    def lemmas(self, uses: dict[str, Uses], words: dict[str, str]) -> dict[str, str]:
        """For words that begin alike."""
        language, by_word = self.language, _pooled((word, uses[spelling]) for spelling, word in words.items())
        if stem := self.dictionary.stem:
            stems = {word: stem(language.lower(word)) for word in by_word if INFLECTS.fullmatch(word)}
            return {word: word[:1] + own[1:] for word, own in stems.items() if own and not word.isupper()}
        if language.lemmatizer == "none":
            return {}
        prefix = language.key(next(iter(by_word)))[:_PREFIX]
        found = Paradigms(
            by_word, self.dictionary, language, lambda lemma: language.key(lemma).startswith(prefix)
        ).check()
        # `Senátu` follows `Senát`, if that counts as `senát`.
        lowered = {own: word for own, word in words.items() if own != word and found.get(word, word) == word}
        found = {word: lemma if lemma == word else lowered.get(lemma, lemma) for word, lemma in found.items()}
        return (
            {word: self._affirmative(lemma) for word, lemma in found.items()}
            if language.lists.negations
            else found
        )

    def _affirmative(self, lemma: str) -> str:
        """A verb without its prefix of negation, as dictionaries list it: `ptát` for `neptat`."""
        lists = self.language.lists
        for prefix in lists.negations:
            if lemma.startswith(prefix) and lemma.endswith(lists.infinitives) and lemma not in lists.whole:
                rest = lemma.removeprefix(prefix)
                is_whole = self.dictionary.lemma(lemma) or len(rest) < _SHORTEST_VERB
                return self.dictionary.lemma(rest) or (lemma if is_whole else rest)
        return lemma

    def finish(self, word: str, key: str, lemma: str, tag: str) -> Analysis:
        language = self.language
        if not (key.isalnum() or _ALPHANUMERIC.search(key)):
            return Analysis(word, key, word, word, tag, PUNCTUATION)
        lemma = language.lemma_table.get(key, lemma)
        if not language.keep_case:
            word, lemma = language.lower(word), language.lower(lemma)
        term = language.fold(lemma)
        is_stop_form, has_stop_lemma = key in language.stop_words, term in language.stop_words
        if (is_stop_form or has_stop_lemma) and len(word) > 1 and word != language.lower(word):  # a name
            is_stop_form = has_stop_lemma = False
        if tag and tag.startswith(language.lists.noun_tags + language.lists.verb_tags):
            is_stop_form, has_stop_lemma = False, has_stop_lemma and tag not in language.lists.noun_tags
        if (
            is_stop_form
            or (has_stop_lemma and language.lemmatizer != "snowball" and key not in self._content)
            or (language.stop_numbers and not word[0].isalpha() and not any(map(str.isalpha, word)))
            or (tag and tag.startswith(language.stop_tags))
        ):
            # Function words keep their forms apart: `is` and `are` say different things of a neighbour.
            return Analysis(word, key, word if key == language.fold(word) else key, key, tag, STOP)
        if has_stop_lemma:  # `estado` is not to be shown as `estar`
            term = language.fold(lemma := self._content_lemma(word))
        if language.tagged_entries and tag:
            term = f"{term}/{tag}"
        return Analysis(word, key, lemma, term, tag, WORD)

    def _content_lemma(self, word: str) -> str:
        guesses = self.dictionary.guesses(word)
        return max(self._content & guesses.keys(), key=guesses.__getitem__, default=word)

    def _ghosts(self, forms: list[str], uses: list[Uses]) -> dict[str, str]:
        """A model's lemmas that have one other word for nearly all their tokens: `specie`, for `species`."""
        families = defaultdict[str, Counter[str]](Counter)
        for form, own in zip(forms, uses, strict=True):
            written, lemma, *_ = f"{form}\t".split("\t")
            if lemma.islower() and (word := self.language.spelling(written))[:_PREFIX] == lemma[:_PREFIX]:
                families[lemma][word] += sum(own)
        return {lemma: sole for lemma, family in families.items() if (sole := sole_form(family))}

    def group(self, forms: list[str], uses: list[Uses]) -> list[Analysis]:
        """The analyses of forms that begin alike."""
        language = self.language
        found: list[Analysis | None] = []
        spellings, bases, tags, counted = [], [], [], []
        ghosts = self._ghosts(forms, uses) if language.guessed_lemmas else {}
        for form, own in zip(forms, uses, strict=True):
            written, lemma, tag = form.split("\t")[:3] if "\t" in form else (form, "", "")
            spelling = language.plain(written) or written
            if lemma and language.corpus_lemmas:
                found.append(self.given(spelling, ghosts.get(lemma, lemma), tag))
            else:
                found.append(None)
                spellings.append(spelling)
                bases.append(self.base(spelling))
                tags.append(tag)
                counted.append(own)
        by_base = _pooled(zip(bases, counted, strict=True))
        words = self.words(by_base)
        lemmas = self.lemmas(by_base, words) if words else {}
        worked_out = (
            self.finish(
                word := words[base], language.fold(language.lower(spelling)), lemmas.get(word, word), tag
            )
            for spelling, base, tag in zip(spellings, bases, tags, strict=True)
        )
        return [given or next(worked_out) for given in found]

    def given(self, spelling: str, lemma: str, tag: str) -> Analysis:
        """A form whose lemma the corpus has. A Korean treebank's is a list of morphemes."""
        language = self.language
        lemma = language.plain(lemma.partition("+")[0] if language.code == "ko" else lemma).replace(
            " ", "\xa0"
        )
        if any(map(str.isalpha, spelling)) and not any(map(str.isalpha, lemma)):
            lemma = ""  # `1990s` is no form of the number 1990
        word = spelling if lemma != language.lower(lemma) else language.lower(spelling)
        return self.finish(word, language.key(spelling), lemma or word, tag)


def analyse(
    forms: pa.StringArray, uses: np.ndarray, prefixes: pa.StringArray, language: Language
) -> pa.Table:
    """A row for each form: its `Analysis`, the form, and its count.

    A form is a word, or a word, lemma and tag between tabs. It comes with its `Uses` and its `beginnings`.
    """
    # Sorted, so that sums of floats do not depend on the order of reading.
    order = pc.sort_indices(pa.table([prefixes, forms], ["a", "b"]), [("a", "ascending"), ("b", "ascending")])
    forms, uses, runs = forms.take(order), uses[order], pc.run_end_encode(prefixes.take(order))
    analyser, found, chunks = _Analyser(language), list[Analysis](), list[pa.Array]()
    for start, end in pairwise([0, *runs.run_ends.to_pylist()]):
        own = map(tuple.__new__, repeat(Uses), zip(*uses[start:end].T.tolist(), strict=True))
        found += analyser.group(forms[start:end].to_numpy(zero_copy_only=False).tolist(), list(own))
        if len(found) >= _AT_ONCE:
            chunks.append(pa.array(found, _ANALYSIS))
            found = []
    table = pa.Table.from_struct_array(pa.chunked_array([*chunks, pa.array(found, _ANALYSIS)]))
    return table.append_column("form", forms).append_column("count", [uses.sum(axis=1, dtype=np.int64)])


def mended(tokens: Tokens, language: Language) -> Tokens:
    """`hyphens.mend` for a text that is the whole corpus."""
    counts = np.bincount(tokens.ids, minlength=len(tokens.forms))
    encoded = hyphens.mend(tokens.forms, counts, language).dictionary_encode()
    return Tokens(encoded.indices.to_numpy()[tokens.ids], encoded.dictionary, tokens.glued)


def analyse_tokens(tokens: Tokens, language: Language) -> pa.Table:
    """`analyse` for a text that is the whole corpus, such as a sample."""
    uses = count_uses(tokens.ids, shapes_of(tokens.forms, language))
    uses[: BREAK + 1] = 0
    forms = tokens.forms.filter(seen := uses.any(axis=1))
    return analyse(forms, uses[seen], beginnings(forms, language), language)
