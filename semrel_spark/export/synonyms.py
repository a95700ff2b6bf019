"""A synonym file in the Solr format, which Elasticsearch and OpenSearch read too, and a table to review it.

Rules that a user copies into an accept or a reject list are honoured by every later export.
"""

from collections import Counter, defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.errors import UserError
from semrel_spark.export import harms, tables
from semrel_spark.export.rules import Review, Rule
from semrel_spark.query import relations, standing
from semrel_spark.query.stored import Stored

_NEAREST = 2  # without kinds of relation, a candidate is among this many nearest of the other
_FORMS = 8  # of a word; those under a hundredth of its uses are mostly slips


class Choice(NamedTuple):
    """Which candidates are wanted."""

    confidence: float | None
    nearest: int | None
    min_count: int
    new: bool


def _mutual(store: Stored, n: int) -> list[dict[str, Any]]:
    """Pairs that are each among the `n` nearest of the other, nearest first."""
    firsts, seconds, distances, mutual = store.nearest_pairs(n)
    order = np.flatnonzero(mutual)[distances[mutual].argsort(kind="stable")]
    return [
        {"a_id": a, "b_id": b, "a": store.words[a], "b": store.words[b], "kind": None, "confidence": None}
        for a, b in zip(firsts[order].tolist(), seconds[order].tolist(), strict=True)
    ]


def candidates(store: Stored, choice: Choice, default: float) -> list[dict[str, Any]]:
    """Rows of the table `relations`, best first. With `nearest`, or with no such table, they have no kind."""
    if choice.nearest or ("relations" not in store.tables and choice.confidence is None and not choice.new):
        if choice.confidence is not None or choice.new:
            raise UserError(
                "-n lists neighbours whatever their kind, so it goes without --confidence and --new."
            )
        rows = _mutual(store, choice.nearest or _NEAREST)
    else:
        least = default if choice.confidence is None else choice.confidence
        now, before = standing.of(store), standing.earlier(store) if choice.new else {}
        if before is None:
            raise UserError(
                f"--new needs the run before this one, with its relations, and {store.root} keeps none."
            )
        rows = [
            row
            for row in standing.same_meaning(store, standing.STAYS * least).to_pylist()
            if now[pair := frozenset((row["a"], row["b"]))] >= least > before.get(pair, -1)
        ]
    counts = store.counts.tolist()
    return [
        row
        for row in rows
        if min(counts[word] for word in (row["a_id"], row["b_id"]) if word is not None) >= choice.min_count
    ]


def _is_judged(row: dict[str, Any], review: Review) -> bool:
    return review.has_judged(row["a"], row["b"], (row["a_id"], row["b_id"]))


class _Terms:
    """Entries as a search engine sees them: in lower case, and so perhaps as another word."""

    def __init__(self, store: Stored, words: set[int]) -> None:
        self._store, self._language = store, store.term_index.language
        self._words = words
        starts, terms = store.entry_terms
        self._term_of = {
            word: int(terms[starts[word]]) for word in words if starts[word + 1] - starts[word] == 1
        }
        forms = store.term_index.forms
        keys = pc.unique(store.term_index.forms_of([*self._term_of.values()])["key"])
        self._by_key: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self._by_term: defaultdict[int, Counter[str]] = defaultdict(Counter)
        for row in forms.filter(pc.is_in(forms["key"], keys)).to_pylist():
            spelling = self._language.spelling(row["form"].partition("\t")[0])
            self._by_key[spelling][row["term_id"]] += row["count"]
            self._by_term[row["term_id"]][spelling] += row["count"]

    @cached_property
    def units(self) -> set[int]:
        return harms.units(self._store, self._words)

    def _share(self, spelling: str, word: int) -> float:
        """Of the uses of a spelling, those that are this entry."""
        uses = self._by_key.get(self._language.spelling(spelling))
        return uses[self._term_of[word]] / uses.total() if uses and word in self._term_of else 1

    def label(self, word: int) -> str:
        entry, tag = self._store.words[word], self._store.tags[word]
        return entry.removesuffix(f"/{tag}") if tag else entry

    def is_shadowed(self, word: int | None) -> bool:
        """Whether it is mostly another word once it has lost its capitals, as `WHO` is."""
        return (
            word is not None and not self.label(word).islower() and self._share(self.label(word), word) < 0.5
        )

    def forms(self, word: int) -> list[str]:
        """Its common inflections that no other word shares. A name has none."""
        seen, label = self._by_term.get(self._term_of.get(word, -1), Counter()), self.label(word)
        common = sorted(
            (form for form in seen if 100 * seen[form] >= seen.total()), key=lambda form: (-seen[form], form)
        )
        own = [form for form in common if self._share(form, word) >= 0.9 and not form.endswith("'s")]
        return [label, *own[: _FORMS * (label == self._language.lower(label))]]


def _terms_in(store: Stored, rows: list[dict[str, Any]]) -> _Terms:
    return _Terms(store, {row[name] for row in rows for name in ("a_id", "b_id")} - {None})


def _rule(
    row: dict[str, Any], terms: _Terms, review: Review, forms: bool, refused: frozenset[str]
) -> tuple[Rule, str]:
    """A candidate as a rule, and why that is left out, if it is."""
    ids = row["a_id"], row["b_id"]
    sides = [
        [row["b"]] if word is None else terms.forms(word) if forms else [terms.label(word)] for word in ids
    ]
    rule, a, b = Rule([*dict.fromkeys(sides[0] + sides[1])], []), sides[0][0], sides[1][0]
    if review.rejects(rule):  # through an inflection
        rule = Rule([a, b], [])
    if (fault := harms.fault(rule, refused)) or not row["kind"]:
        return rule, fault
    is_shadowed = any(map(terms.is_shadowed, ids))
    return rule, harms.harm(a, b, is_shadowed=is_shadowed, are_units=terms.units >= {*ids})


def solr(store: Stored, path: Path, choice: Choice, review: Review, forms: bool, stop_words: bool) -> str:
    rows = candidates(store, choice, standing.CONFIDENCE)
    rows = [
        row for row in rows if not _is_judged(row, review) or review.is_other_spelling(row["a"], row["b"])
    ]
    terms = _terms_in(store, rows)
    refused = frozenset[str]() if stop_words else store.term_index.language.stop_words
    found = [own for row in rows if not review.rejects((own := _rule(row, terms, review, forms, refused))[0])]
    accepted = [(rule, harms.fault(rule, refused)) for rule in review.accepted]

    def line(rule: Rule, fault: str) -> str:
        return f"# left out, as {fault}: {rule}\n" if fault else f"{rule}\n"

    with path.open("w", encoding="utf-8") as file:
        file.write("# Accepted\n" if accepted else "")
        file.writelines(line(rule, fault * (fault == harms.NO_WORD)) for rule, fault in accepted)
        file.write(
            "# Found in the corpus, most confident first\n"
            if not rows or rows[0]["kind"]
            else "# Neighbours, nearest first. Review them: antonyms are near too.\n"
        )
        file.writelines(line(*own) for own in found)
    written = sum(not fault for _, fault in found)
    summary = f"{len(accepted):,} accepted rule{'s' * (len(accepted) != 1)} and {written:,} from the corpus"
    notes = [f"{len(found) - written:,} more are comments that say why"] * (written < len(found))
    if risky := [rule for rule, fault in accepted if fault == harms.STOP_WORD]:
        notes.append(f"behind a stop filter, Lucene will refuse the file for `{risky[0]}`")
    if review.unknown:
        notes.append(f"the corpus lacks these rejected words: {', '.join(review.unknown[:5])}")
    return summary + f" ({'; '.join(notes)})" * bool(notes)


def for_review(store: Stored, choice: Choice, review: Review) -> pa.Table:
    """The candidates that the user has not judged, with a quotation of the rarer word."""
    rows = [row for row in candidates(store, choice, standing.REVIEWED_FROM) if not _is_judged(row, review)]
    rarer = [max(row["a_id"], row["b_id"] or 0) for row in rows]
    quoted = store.stored("examples").rows_of(rarer).to_pylist() if "examples" in store.tables else []
    texts = {
        own["word_id"]: own["before"] + own["match"] + own["after"]
        for own in sorted(quoted, key=lambda own: len(own["before"] + own["after"]))
    }
    columns = {name: [row[name] for row in rows] for name in relations.Relation._fields}
    for side in "ab":
        columns[f"count_{side}"] = pa.array(store.counts).take(
            pa.array([row[f"{side}_id"] for row in rows], pa.int32())
        )
    terms, refused = _terms_in(store, rows), store.term_index.language.stop_words
    columns["example"] = [texts.get(word, "") for word in rarer]
    return pa.table(columns | {"left_out": [_rule(row, terms, review, False, refused)[1] for row in rows]})


def review_table(store: Stored, path: Path, choice: Choice, review: Review, raw: bool) -> str:
    table = for_review(store, choice, review)
    return f"{tables.write_rows(path, [table], tables.delimiter_of(path), raw):,} candidates"
