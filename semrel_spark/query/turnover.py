"""The words and phrases that only one of two results has, with their true counts in both corpora.

Missing from a table is not absent from the corpus. A word's count is always stored. That of a phrase under
the thresholds is not, so it is counted in the token store. If that was not kept, the count is None.
"""

import math
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.terms import field_of
from semrel_spark.errors import UserError
from semrel_spark.method import measures
from semrel_spark.method.keyness import SIGNIFICANT
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored
from semrel_spark.store.facts import LexiconFacts
from semrel_spark.store.tables import arrays, lists
lazy from semrel_spark.query import tallies  # needs Numba


class Difference(NamedTuple):
    """`keyness` is the log-likelihood ratio of the two counts."""

    word: str
    old_count: int | None
    new_count: int | None
    keyness: float


class _Missing(NamedTuple):
    """Items that one result has and the other lacks."""

    labels: pa.Array
    here: np.ndarray
    there: np.ndarray  # where it is not known, the most that it is likely to be
    known: bool


def term_map(own: Stored, other: Stored) -> np.ndarray:
    """For each term of one result, its id in the other, or 0.

    The other corpus may have decided otherwise on a lemma or a capital. The term then maps to whatever
    counts its commonest form there. If only one of the two is tagged, all terms do, where that form occurs.
    """
    mine, theirs = (
        pc.binary_join_element_wise(terms["term"], terms["kind"].cast(pa.string()), " ")
        for terms in (own.term_index.terms, other.term_index.terms)
    )
    mapped = pc.index_in(mine, theirs).fill_null(0).to_numpy().copy()
    forms, others = own.term_index.forms, other.term_index.forms
    if own.facts(LexiconFacts).tagged == other.facts(LexiconFacts).tagged:
        forms = forms.filter(mapped[forms["term_id"].to_numpy()] == 0)
    if other.facts(LexiconFacts).tagged:  # one spelling may have several terms
        others = others.sort_by([("count", "descending")])
    forms = forms.sort_by([("count", "descending")])
    terms, firsts = np.unique(forms["term_id"], return_index=True)
    rows = pc.index_in(field_of(forms["form"].take(firsts), 0), field_of(others["form"], 0))
    mapped[terms] = pc.coalesce(others["term_id"].take(rows), pa.array(mapped[terms]))
    return mapped


def counts_by_spelling(own: Stored, other: Stored, counts: np.ndarray) -> np.ndarray:
    """For each term of one result, its tokens in another whose lemmas are of a different make.

    `counts` are by the other's forms. A spelling that has several terms here is shared out as it is here.
    """
    forms, others = own.term_index.forms, other.term_index.forms
    written = field_of(forms["form"], 0).combine_chunks().dictionary_encode()
    spellings, (terms, here) = written.indices.to_numpy(), arrays(forms, "term_id", "count")
    rows = pc.index_in(field_of(others["form"], 0), written.dictionary).fill_null(-1).to_numpy()
    is_known, size = rows >= 0, own.term_index.size
    there = np.bincount(rows[is_known], counts[is_known], len(written.dictionary))
    shared = np.bincount(terms, here * (there / np.bincount(spellings, here).clip(1))[spellings], size)
    unseen = term_map(other, own)[others["term_id"].to_numpy()[~is_known]]
    return np.asarray(np.rint(shared + np.bincount(unseen, counts[~is_known], size)), np.int64)


def mapped_phrases(mapped: np.ndarray, phrases: pa.ChunkedArray) -> pa.ListArray:
    """Lists of term ids, with each id put through a `term_map`."""
    lengths = np.array(pc.list_value_length(phrases), np.int64)
    return lists(mapped[np.array(pc.list_flatten(phrases), np.int64)], lengths)


def _single_terms(store: Stored) -> np.ndarray:
    starts, terms = store.entry_terms
    return np.asarray(terms[starts[:-1][np.diff(starts) == 1]])


def _words(own: Stored, other: Stored, mapped: np.ndarray) -> _Missing:
    terms = _single_terms(own)
    terms = terms[~np.isin(mapped[terms], _single_terms(other))]
    here, there = (store.term_index.column("count").to_numpy() for store in (own, other))
    return _Missing(own.term_index.labels.take(terms), here[terms], there[mapped[terms]], True)


def _phrases(own: Stored, other: Stored, mapped: np.ndarray) -> _Missing:
    rows = own.stored("collocations").read(["term_ids", "words", "count"])
    terms = mapped_phrases(mapped, rows["term_ids"])
    missing = other.collocation_rows(terms).is_null()
    rows, phrases = rows.filter(missing), terms.filter(missing)
    labels, here = pc.binary_join(rows["words"], " "), rows["count"].to_numpy()
    possible = np.array([*map(all, phrases.to_pylist())], np.bool_)  # the other corpus has all their words
    if not possible.any():
        return _Missing(labels, here, np.zeros_like(here), True)
    try:
        return _Missing(labels, here, tallies.of_phrases(other, None, phrases).counts, True)
    except UserError:  # its tokens are gone or damaged
        most = math.ceil(other.settings["collocations"]["min_count"]) - 1
        return _Missing(labels, here, possible * most, False)


def differences(old: Stored, new: Stored, n: int) -> dict[str, tuple[int, Rows[Difference]]]:
    """The lists of `diff.Diff` by name: how long each would be, and its first `n` rows.

    An item is gained or lost if the other corpus lacks it, or has it significantly less often.
    """
    found = {
        f"{kind}_{verb}": (0, Rows(Difference))
        for kind in ("words", "phrases")
        for verb in ("gained", "lost")
    }
    crossed: list[Difference] = []
    crossings = 0
    for verb, own, other in (("gained", new, old), ("lost", old, new)):
        mapped, size, other_size = term_map(own, other), *(s.facts(LexiconFacts).words for s in (own, other))
        kinds = {"words": _words} if old.has_thesaurus and new.has_thesaurus else {}
        for kind, find in (kinds | {"phrases": _phrases}).items():
            missing = find(own, other, mapped)
            table = measures.table(missing.here, missing.here + missing.there, size, size + other_size)
            keyness = measures.log_likelihood(table)
            changed = (missing.there == 0) | (keyness >= SIGNIFICANT)
            found[f"{kind}_{verb}"] = int(changed.sum()), _first(missing, keyness, changed, keyness, verb, n)
            crossed += _first(missing, keyness, ~changed, missing.here, verb, n)
            crossings += int((~changed).sum())
    crossed.sort(key=lambda row: (-max(row.old_count or 0, row.new_count or 0), row.word))
    return found | {"crossed_a_threshold": (crossings, Rows(Difference, crossed[:n]))}


def _first(
    missing: _Missing, keyness: np.ndarray, wanted: np.ndarray, merit: np.ndarray, verb: str, n: int
) -> Rows[Difference]:
    columns = {"word": missing.labels, "here": missing.here, "there": missing.there, "keyness": keyness}
    table = pa.table(columns | {"merit": merit}).filter(pa.array(wanted, pa.bool_()))
    rows = Rows(Difference)
    for row in table.sort_by([("merit", "descending"), ("word", "ascending")]).slice(0, n).to_pylist():
        here, there = row["here"], row["there"] if missing.known or not row["there"] else None
        old_count, new_count = (there, here) if verb == "gained" else (here, there)
        rows.append(Difference(row["word"], old_count, new_count, row["keyness"]))
    return rows
