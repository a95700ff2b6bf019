"""Words as someone types them, looked up among the terms of a result."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.dictionary import dictionary
from semrel_spark.corpus.language import Language
from semrel_spark.store.schemas import SCHEMAS
from semrel_spark.store.tables import Part, StoredTable


class Match(NamedTuple):
    """A term that a typed word may stand for."""

    term: int
    exact: int  # its tokens that are written just so
    alike: int  # those that differ at most in letter case and the like


def field_of(forms: pa.ChunkedArray, number: int) -> pa.ChunkedArray:
    """Of each form: 0 the word as written, 1 the lemma that the corpus gave it, 2 its tag."""
    if not pc.any(pc.match_substring(forms, "\t")).as_py():
        return pa.chunked_array([pa.repeat("", len(forms))]) if number else forms
    return pc.list_element(pc.split_pattern(pc.binary_join_element_wise(forms, "\t\t", ""), "\t"), number)


def describe_forms(forms: pa.ChunkedArray, terms: pa.Table) -> pa.Table:
    """Each form's row of `terms`, with its own `tag`, and the `word` as written."""
    return (
        terms.drop_columns("tag")
        .append_column("word", field_of(forms, 0))
        .append_column("tag", field_of(forms, 2))
    )


def unseen_terms(word: str, language: Language) -> list[str]:
    """What a form that the corpus lacks would be counted as, by the dictionary alone. Likeliest first."""
    if (key := language.key(word)) in language.lemma_table:
        lemmas = [language.lemma_table[key]]
    else:
        known, plain = dictionary(language.lemmatizer, language.lemmatizer_code), language.plain(word)
        plain = plain.removesuffix("'s") if language.code == "en" else plain
        spellings = plain, language.lower(plain), plain.capitalize()
        found = [*map(known.stem or known.lemma, spellings), known.derived(spellings[1]), *spellings]
        lemmas = list(filter(None, found))
    return [language.fold(spelt) for lemma in lemmas for spelt in (lemma, language.lower(lemma))]


class TermIndex:
    """The tables are read on first use, and searched in Arrow: a dict of them would take a second."""

    def __init__(self, language: Language, forms: StoredTable, terms: StoredTable) -> None:
        self.language = language
        self._stored_forms, self._stored_terms = forms, terms
        self._known: dict[str, list[Match]] = {}
        self._read_group, self.column = functools.cache(Part.read_group), functools.cache(self._read_column)

    @functools.cached_property
    def forms(self) -> pa.Table:
        return self._stored_forms.read()

    def _read_column(self, name: str) -> pa.Array:
        """In one piece, since `take` would join the pieces at every call."""
        return self._stored_terms.read([name])[0].combine_chunks()

    @functools.cached_property
    def terms(self) -> pa.Table:
        """For a few of its columns, `column` is quicker."""
        return pa.table({name: self.column(name) for name in SCHEMAS["terms"].names})

    @property
    def labels(self) -> pa.Array:
        """By term."""
        return self.column("label")

    @property
    def size(self) -> int:
        """The number of terms."""
        return len(self.column("kind"))

    def term(self, number: int) -> dict[str, Any]:
        """One row of `terms`."""
        part = self._stored_terms.parts[0]  # the only one
        group, row = divmod(number, part.parquet.metadata.row_group(0).num_rows)
        return dict(self._read_group(part, group).slice(row, 1).to_pylist()[0])

    def kind(self, number: int) -> int:
        return int(self.column("kind")[number].as_py())

    def forms_of(self, terms: Sequence[int] | np.ndarray) -> pa.Table:
        """The rows of `forms` that these terms count."""
        return self.forms.filter(np.isin(self.forms["term_id"].to_numpy(), terms))

    def _look_up(self, words: Iterable[str]) -> None:
        # A result of format 1 has keys that are only in lower case.
        keys = {word: {self.language.key(word), word.lower()} for word in words}
        wanted = set[str]().union(*keys.values())
        texts, pieces = pa.array(wanted, pa.string()), [SCHEMAS["forms"].empty_table()]
        for group in self._stored_forms.groups_with(wanted):
            if len(found := pc.indices_nonzero(pc.is_in(self._read_group(*group, ("key",))[0], texts))):
                pieces.append(self._read_group(*group).take(found))
        rows = pa.concat_tables(pieces)
        by_key = defaultdict(list)
        for form, key, term, count in zip(*rows.to_pydict().values(), strict=True):
            by_key[key].append((form.partition("\t")[0], term, count))
        unseen = {}
        for word, own in keys.items():
            exact, alike = Counter[int](), Counter[int]()
            for form, term, count in (row for key in own for row in by_key[key]):
                exact[term] += count * (form == word)
                alike[term] += count
            matches = (Match(term, exact[term], alike[term]) for term in alike)
            self._known[word] = sorted(matches, key=lambda found: (-found.exact, -found.alike, found.term))
            if not alike:
                unseen[word] = unseen_terms(word, self.language)
        if unseen:
            rows = self.terms.filter(
                pc.is_in(self.terms["term"], pa.array(chain(*unseen.values()), pa.string()))
            )
            ids = dict(zip(*(reversed(rows[name].to_pylist()) for name in ("term", "term_id")), strict=True))
            for word, terms in unseen.items():
                self._known[word] = [Match(ids[term], 0, 0) for term in dict.fromkeys(terms) if term in ids]

    def matches(self, words: Sequence[str]) -> list[list[Match]]:
        """For each word, its terms: first the one that counts most tokens written just so."""
        if new := {word for word in words if word not in self._known}:
            self._look_up(new)
        return [self._known[word] for word in words]

    def term_ids(self, words: Sequence[str]) -> list[int]:
        """The first match of each word, or 0 if the corpus has none."""
        return [found[0].term if found else 0 for found in self.matches(words)]

    def defaults(self, terms: Sequence[int] | np.ndarray) -> dict[str, int]:
        """The term for each key of these terms' forms, and for each written form that has another."""
        rows = self.forms.filter(pc.is_in(self.forms["key"], pc.unique(self.forms_of(terms)["key"])))
        written = pc.replace_substring_regex(rows["form"], "\t.*", "").to_pylist()
        keys = rows["key"].to_pylist()
        matches = self.matches([*keys, *written])
        found = {key: own[0].term for key, own in zip(keys, matches, strict=False)}
        forms = zip(written, keys, matches[len(keys) :], strict=True)
        return found | {form: own[0].term for form, key, own in forms if own and own[0].term != found[key]}
