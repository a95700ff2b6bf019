"""Grouping the forms of a corpus into terms, and numbering both.

Forms are numbered by code point, and terms by falling frequency. In both, 0 is the start of a document
and 1 a paragraph break.
"""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.language import PUNCTUATION, WORD, Language
from semrel_spark.errors import UserError
from semrel_spark.store.tables import arrays

_BOUNDARIES = ["", "\n"]  # the forms and terms DOCUMENT and BREAK
_ENOUGH = 20  # tokens of a lemma, or lemmas of a kind, to judge by
# Scripts written without spaces, and the mean token length above which they were not segmented.
_UNSPACED = {r"\p{Han}\p{Hiragana}\p{Katakana}": 3.5, r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}": 10}


def codes(strings: Any) -> np.ndarray:
    """Numbers from 0, which are equal where the strings are."""
    found = np.asarray(pc.dictionary_encode(strings.combine_chunks()).indices, np.int64)
    pa.default_memory_pool().release_unused()  # its hash table, which NumPy could not reuse
    return found


def _commonest(groups: np.ndarray, values: Any, counts: np.ndarray) -> np.ndarray:
    """For each of the groups 0, 1, ... the first row that has the group's commonest value."""
    _, firsts, pair = np.unique(groups << 32 | codes(values), return_index=True, return_inverse=True)
    best = firsts[np.lexsort((firsts, -np.bincount(pair, counts), groups[firsts]))]
    return best[np.diff(groups[best], prepend=-1) > 0]


def _agree_on_folded_spellings(forms: pa.Table) -> pa.Table:
    """Spellings that fold alike all take the lemma of the commonest, so that they make one term."""
    keys = codes(forms["key"])
    leaders = _commonest(keys, forms["word"], forms["count"].to_numpy())[keys]
    for name in ("lemma", "term", "kind"):
        forms = forms.set_column(forms.column_names.index(name), name, forms[name].take(leaders))
    return forms


def _usual_shares(shares: np.ndarray, labels: pa.ChunkedArray) -> np.ndarray:
    """For each lemma, the median of these shares; or that of the lemmas with its last letter, if it is lower.

    The last letter stands for a kind of word: a Czech verb is seldom used in its infinitive.
    """
    letters = codes(pc.utf8_slice_codeunits(labels, -1))
    usual = np.full(len(shares), np.median(shares) if len(shares) else 0.0)
    for letter in np.flatnonzero(np.bincount(letters) >= _ENOUGH):
        usual[letters == letter] = min(usual[letters == letter][0], np.median(shares[letters == letter]))
    return usual


def _real_words(forms: pa.Table, groups: np.ndarray, labels: pa.ChunkedArray) -> pa.ChunkedArray:
    """Lemmas as labels, but the commonest form in place of two kinds of lemma.

    One is counted under another term: `founded` cannot be shown as `found`. The other is far rarer than the
    lemmas of this language usually are among their forms, so it is probably no word: `unburn`.
    """
    counts = forms["count"].to_numpy()
    is_lemma = np.array(pc.equal(pc.utf8_lower(forms["word"]), pc.utf8_lower(labels).take(groups)))
    own, totals = np.bincount(groups, counts * is_lemma), np.bincount(groups, counts)
    inflecting, is_ghost = (own < totals) & (totals >= _ENOUGH), np.zeros(len(labels), np.bool_)
    own, totals = own[inflecting], totals[inflecting]
    usual = _usual_shares(own / totals, labels.filter(inflecting))
    is_ghost[inflecting] = (own + 0.15) / totals < usual**2 / 50

    is_own_form = np.bincount(groups, np.array(pc.equal(forms["form"], labels.take(groups)))) > 0
    others = forms["form"].filter(pc.is_in(forms["form"], labels.filter(~is_own_form)))
    is_replaced = is_ghost | (~is_own_form & np.array(pc.is_in(labels, others)))
    is_replaced[groups[forms["kind"].to_numpy() != WORD]] = False  # or `other's` would be shown as `other`
    replaced = np.flatnonzero(is_replaced)
    members = np.flatnonzero(is_replaced[groups])
    words = forms["word"].take(members)
    leaders = _commonest(np.searchsorted(replaced, groups[members]), words, counts[members])
    mask = pa.array(is_replaced)
    return pa.chunked_array(
        [pc.replace_with_mask(labels.combine_chunks(), mask, words.take(leaders).combine_chunks())]
    )


def _terms(forms: pa.Table, language: Language, tagged: bool) -> tuple[pa.Table, np.ndarray]:
    """The terms by falling frequency, and each form's row among them."""
    kinds, counts = arrays(forms, "kind", "count")
    groups = np.unique(codes(forms["term"]) * 4 + kinds, return_inverse=True)[1]
    # A stem is no word, so it is shown as its commonest form.
    shown = forms["word" if language.lemmatizer == "snowball" and not tagged else "lemma"]
    leaders = _commonest(groups, shown, counts)
    terms = forms.select(["term", "tag", "kind"]).take(leaders)
    labels = shown.take(leaders)
    if not tagged:
        labels = _real_words(forms, groups, labels)
    if tagged:
        terms = terms.set_column(1, "tag", forms["tag"].take(_commonest(groups, forms["tag"], counts)))
    if tagged and language.tagged_entries:
        has_tag = pc.and_(pc.equal(terms["kind"], WORD), pc.not_equal(terms["tag"], ""))
        labels = pc.if_else(has_tag, pc.binary_join_element_wise(labels, terms["tag"], "/"), labels)
    terms = terms.append_column("label", labels)
    terms = terms.append_column("count", pa.array(np.bincount(groups, counts).astype(np.int64)))
    order = pc.sort_indices(terms, [("count", "descending"), ("term", "ascending"), ("kind", "ascending")])
    return terms.take(order), np.argsort(order.to_numpy())[groups]


def check_analysis(forms: pa.Table) -> None:
    """Refuse text that would be counted as nonsense. `forms` has an `Analysis` and a count in each row."""
    is_word = forms["kind"].to_numpy() != PUNCTUATION
    counts, lengths = forms["count"].to_numpy() * is_word, pc.utf8_length(forms["key"]).to_numpy()
    foreign = np.flatnonzero(is_word & ~pc.string_is_ascii(forms["key"]).to_numpy())
    for script, longest in _UNSPACED.items():
        rows = foreign[pc.match_substring_regex(forms["key"].take(foreign), f"^[{script}]").to_numpy()]
        characters = counts[rows] @ lengths[rows]
        if characters > 0.3 * (counts @ lengths) and characters > longest * counts[rows].sum():
            raise UserError(
                "This text is in a script written without spaces, and is not cut into words: "
                f"{forms['key'][int(rows[np.argmax(lengths[rows])])].as_py()[:30]!r}. For zh, ja or th, "
                "name that language with --lang. Any other must first be cut into words, with spaces between."
            )
    tags = pc.count_distinct(forms["tag"].filter(is_word)).as_py()
    if tags > 20 and tags > 2 * pc.count_distinct(forms["lemma"].filter(is_word)).as_py():
        raise UserError(
            "The corpus has far more tags than lemmas, so these columns seem to be swapped. "
            """Try --set 'input.vertical_columns=["word","tag","lemma"]'."""
        )


def count_types(forms: pa.Table) -> int:
    return int(pc.count_distinct(forms["key"].filter(pc.not_equal(forms["kind"], PUNCTUATION))).as_py())


class Numbered(NamedTuple):
    forms: dict[str, Any]  # the columns of the table `forms`
    terms: dict[str, Any]
    tagged: bool


def number(forms: pa.Table, language: Language) -> Numbered:
    """`forms` is sorted, and has each form's `Analysis` and count."""
    tagged = bool(pc.any(pc.match_substring(forms["form"], "\t")).as_py())
    if language.code == "ar" and not tagged:
        forms = _agree_on_folded_spellings(forms)
    terms, term_of = _terms(forms, language, tagged)

    def after_boundaries(column: Any, firsts: list[Any]) -> pa.ChunkedArray:
        return pa.chunked_array([pa.array(firsts, column.type), *column.chunks])

    term_columns = {name: after_boundaries(terms[name], _BOUNDARIES) for name in ("term", "label")} | {
        "term_id": np.arange(terms.num_rows + 2),
        "tag": after_boundaries(terms["tag"], ["", ""]),
        "kind": after_boundaries(terms["kind"], [PUNCTUATION] * 2),
        "count": after_boundaries(terms["count"], [0, 0]),
    }
    form_columns = {name: after_boundaries(forms[name], _BOUNDARIES) for name in ("form", "key")} | {
        "term_id": np.append([0, 1], term_of + 2).astype(np.int32),
        "count": after_boundaries(forms["count"], [0, 0]),
    }
    return Numbered(form_columns, term_columns, tagged)
