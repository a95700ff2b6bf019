"""The words and terms that set some documents apart from the others, or from another result."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.language import WORD
from semrel_spark.errors import UserError
from semrel_spark.method import keyness
from semrel_spark.query import frequencies, subcorpora, turnover
from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored
from semrel_spark.query.subcorpora import Where
from semrel_spark.store.facts import LexiconFacts
from semrel_spark.store.tables import arrays
lazy from semrel_spark.query import tallies  # needs Numba

SMOOTHING = 10.0  # per million; more favours commoner words

_DOCUMENTS_EACH, _MOST_DOCUMENTS = 10, 5  # a keyword needs 1 document for every 10 of the focus, up to 5


class Keyword(NamedTuple):
    word: str
    count: int  # type: ignore[assignment]
    score: float  # simple maths
    reference_count: int
    per_million: float
    reference_per_million: float
    log_ratio: float
    llr: float
    documents: int | None  # None in a result of format 1
    spread: float | None  # their share of the focus's documents


class Comparison:
    """The reference is `against` in `other`. With neither, it is the rest of the corpus."""

    def __init__(self, store: Stored, other: Stored | None, where: Where, against: Where) -> None:
        if not where and not other:
            raise UserError(
                "Keywords need something to compare: choose documents with --where, or name another result."
            )
        self._focus, self._reference = (
            frequencies.Subcorpus(own, subcorpora.choose(own, conditions))
            for own, conditions in ((store, where), (other or store, against))
        )
        self._is_rest = not other and not against
        self._mapped = turnover.term_map(store, other) if other else np.arange(len(self._focus.counts))
        self._reference_words = self._reference.words - self._focus.words * self._is_rest
        if not self._focus.words or not self._reference_words:
            raise UserError("Keywords need words on both sides, but these conditions leave one side empty.")

    def _words(self) -> pa.Table:
        focus, terms = self._focus, self._focus.store.term_index.terms
        other, chosen = self._reference.store, self._reference.chosen
        is_wanted = (terms["kind"].to_numpy() == WORD) & (focus.counts > 0)
        if focus.store.facts(LexiconFacts).tagged == other.facts(LexiconFacts).tagged:
            there = self._reference.counts[self._mapped] * (self._mapped > 0) - focus.counts * self._is_rest
        else:
            by_form = (
                other.term_index.forms["count"] if chosen is None else tallies.of_forms(other, chosen).counts
            )
            there = turnover.counts_by_spelling(focus.store, other, np.asarray(by_form))
            # One side may have cut `well-known` into pieces.
            is_wanted &= ~np.array(pc.match_substring_regex(terms["label"], r"[-.'\x{2019}]"))
        rows = pa.table(
            {
                "row": np.arange(len(terms)),
                "count": focus.counts,
                "reference_count": there,
                "documents": focus.documents,
            }
        )
        return rows.filter(is_wanted)

    def _terms(self) -> pa.Table:
        """The collocations that are shaped like a term, and often stand outside longer ones."""
        focus, reference = self._focus, self._reference
        focus.store.text  # noqa: B018  # says so if the result is too old for this
        listed = focus.store.stored("collocations").read(
            ["term_ids", "count", "documents", "clear_count", "plain_inside", "bounded_count"]
        )
        totals, documents, clear, bounded = arrays(
            listed, "count", "documents", "clear_count", "bounded_count"
        )
        rows = np.flatnonzero(
            np.array(listed["plain_inside"]) & (5 * clear >= totals) & (5 * bounded >= totals)
        )
        counts, documents, phrases = totals[rows], documents[rows], listed["term_ids"].take(rows)
        if focus.chosen is not None:
            counts, documents = tallies.of_phrases(focus.store, focus.chosen, phrases)
        if self._is_rest:
            there = totals[rows] - counts
        else:
            mapped = turnover.mapped_phrases(self._mapped, phrases)
            there = tallies.of_phrases(reference.store, reference.chosen, mapped).counts
        return pa.table(
            {"row": rows, "count": counts, "reference_count": there, "documents": documents}
        ).filter(counts > 0)

    def both(
        self, n: int | None, smoothing: float = SMOOTHING, min_count: int = 0
    ) -> dict[str, Rows[Keyword]]:
        """The key `words`, and the key `terms` if both sides hold their text."""
        kinds = ("words", "terms")[: 1 + (self._focus.store.has_text and self._reference.store.has_text)]
        return {kind: self.ranked(kind == "terms", n, smoothing, min_count) for kind in kinds}

    def ranked(self, terms: bool, n: int | None, smoothing: float, min_count: int) -> Rows[Keyword]:
        if not smoothing > 0:
            raise UserError(f"The smoothing must be above 0, not {smoothing}.")
        focus, rows = self._focus, self._terms() if terms else self._words()
        here, there = arrays(rows, "count", "reference_count")
        counts = keyness.Counts(here, there, focus.words, self._reference_words)
        columns = {
            "score": keyness.simple_maths(counts, smoothing),
            **dict(zip(("per_million", "reference_per_million"), counts.per_million, strict=True)),
            "log_ratio": keyness.log_ratio(counts),
            "llr": keyness.log_likelihood(counts),
        }
        rows = pa.table(
            {name: rows[name] for name in rows.column_names}
            | {name: own.round(10) for name, own in columns.items()}
        )
        rows = rows.append_column("spread", pc.divide(rows["documents"], float(focus.size)))
        needed = min(focus.size // _DOCUMENTS_EACH, _MOST_DOCUMENTS)
        is_spread = pc.field("documents").is_null() | (pc.field("documents") >= needed)
        rows = rows.filter(
            is_spread & (pc.field("llr") >= keyness.SIGNIFICANT) & (pc.field("count") >= min_count)
        )
        if n is not None and 0 < n < len(rows):
            rows = rows.filter(pc.field("score") >= np.partition(rows["score"], -n)[-n])
        if terms:
            listed = focus.store.stored("collocations").take(rows["row"].to_numpy(), ["words"])
            words = pc.binary_join(listed["words"], " ")
        else:
            words = focus.store.term_index.labels.take(rows["row"])
        rows = rows.append_column("word", words).sort_by([("score", "descending"), ("word", "ascending")])
        return Rows(Keyword, (Keyword(**row) for row in rows.select(Keyword._fields)[:n].to_pylist()))
