"""A synonym file in the Solr format, which Elasticsearch and OpenSearch read too, and a table to review it.

Rules that a user copies into an accept or a reject list are honoured by every later export.
"""

import contextlib
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.errors import UserError
from semrel_spark.export import tables
from semrel_spark.export.rules import Review, Rule
from semrel_spark.query import relations
from semrel_spark.query.stored import Stored

CONFIDENCE, REVIEWED_FROM = 0.6, 0.25

_STAYS = 0.5  # of the confidence asked for: a rule of the run before stays in the file down to this
_NEAREST = 2  # without kinds of relation, a candidate is among this many nearest of the other
_FORMS = 8  # of a word; those under a hundredth of its uses are mostly slips
_NO_WORD = "an analyser would see no word in a term"
_WORDS = re.compile(r"(?:[^\W_]|['\u2019.](?=[^\W_]))+")


class Choice(NamedTuple):
    """Which candidates are wanted."""

    confidence: float | None
    nearest: int | None
    min_count: int
    new: bool


def _earlier(store: Stored) -> dict[frozenset[str], float] | None:
    """The pairs of one meaning in the run that this one replaced, if it is still kept."""
    with contextlib.suppress(UserError):
        if run := store.manifest.get("replaces"):
            rows = _same_meaning(Stored(store.root, run)).to_pylist()
            return {frozenset((row["a"], row["b"])): row["confidence"] for row in rows}
    return None


def _same_meaning(store: Stored) -> pa.Table:
    return relations.best_first(relations.table(store).filter(pc.field("kind").isin(relations.SAME_MEANING)))


def _mutual(store: Stored, n: int) -> list[dict[str, Any]]:
    """Pairs that are each among the `n` nearest of the other, nearest first."""
    firsts, seconds, distances, mutual = store.nearest_pairs(n)
    order = np.flatnonzero(mutual)[distances[mutual].argsort(kind="stable")]
    return [
        {"a_id": a, "b_id": b, "a": store.words[a], "b": store.words[b], "kind": None, "confidence": None}
        for a, b in zip(firsts[order].tolist(), seconds[order].tolist(), strict=True)
    ]


def candidates(store: Stored, choice: Choice, review: Review, default: float) -> list[dict[str, Any]]:
    """Rows of the table `relations`, best first. With `nearest`, or with no such table, they have no kind."""
    if choice.nearest or ("relations" not in store.tables and choice.confidence is None and not choice.new):
        if choice.confidence is not None or choice.new:
            raise UserError(
                "-n lists neighbours whatever their kind, so it goes without --confidence and --new."
            )
        rows = _mutual(store, choice.nearest or _NEAREST)
    else:
        least, rows, earlier = (
            default if choice.confidence is None else choice.confidence,
            [],
            _earlier(store),
        )
        listed = _same_meaning(store).filter(pc.field("confidence") >= _STAYS * least)
        if choice.new and earlier is None:
            raise UserError(
                f"--new needs the run before this one, with its relations, and {store.root} keeps none."
            )
        for row in listed.to_pylist():
            was_listed = (earlier or {}).get(frozenset((row["a"], row["b"])), -1) >= least
            if (row["confidence"] >= least or was_listed) and not (choice.new and was_listed):
                rows.append(row)
    counts = store.counts.tolist()
    return [
        row
        for row in rows
        if min(counts[word] for word in (row["a_id"], row["b_id"]) if word is not None) >= choice.min_count
        and not review.has_judged(row["a"], row["b"], (row["a_id"], row["b_id"]))
    ]


class _Terms:
    """Entries as a search engine sees them: in lower case, and so perhaps as another word."""

    def __init__(self, store: Stored, words: set[int]) -> None:
        self._store, self._language = store, store.term_index.language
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

    def _share(self, spelling: str, word: int) -> float:
        """Of the uses of a spelling, those that are this entry."""
        uses = self._by_key.get(self._language.spelling(spelling))
        return uses[self._term_of[word]] / uses.total() if uses and word in self._term_of else 1

    def label(self, word: int) -> str:
        entry, tag = self._store.words[word], self._store.tags[word]
        return entry.removesuffix(f"/{tag}") if tag else entry

    def is_shadowed(self, word: int | None) -> bool:
        """Whether its spelling is mostly another word's, as that of `WHO` is."""
        return word is not None and self._share(self.label(word), word) < 0.5

    def forms(self, word: int) -> list[str]:
        """Its common inflections that no other word shares. A name has none."""
        seen, label = self._by_term.get(self._term_of.get(word, -1), Counter()), self.label(word)
        common = sorted(
            (form for form in seen if 100 * seen[form] >= seen.total()), key=lambda form: (-seen[form], form)
        )
        own = [form for form in common if self._share(form, word) >= 0.9 and not form.endswith("'s")]
        return [label, *own[: _FORMS * (label == self._language.lower(label))]]


def _fault(rule: Rule, stop_words: frozenset[str]) -> str:
    """Why Lucene would refuse the whole file, or gain nothing."""
    cut = [tuple(_WORDS.findall(term.lower())) for side in rule for term in side]
    if not all(any(letter.isalpha() or letter.isdecimal() for letter in "".join(words)) for words in cut):
        return _NO_WORD
    if len(set(cut)) < 2:
        return "an analyser would not see two terms"
    has_stop_word = any(word.removesuffix("'s") in stop_words for words in cut for word in words)
    return "a stop filter would refuse it" * has_stop_word


def _harm(a: str, b: str, is_shadowed: bool) -> str:
    """Why a true pair would still find the wrong documents."""
    short, long = sorted((" ".join(_WORDS.findall(term.lower())) for term in (a, b)), key=len)
    if f" {short} " in f" {long} ":  # not every Johnson is Lyndon Johnson
        return "one term holds the other"
    return "a term is mostly another word in lower case" * is_shadowed


def solr(store: Stored, path: Path, choice: Choice, review: Review, forms: bool, stop_words: bool) -> str:
    rows = candidates(store, choice, review, CONFIDENCE)
    terms = _Terms(store, {row[name] for row in rows for name in ("a_id", "b_id")} - {None})
    refused = frozenset[str]() if stop_words else store.term_index.language.stop_words
    written = 0
    with path.open("w", encoding="utf-8") as file:
        file.write("# Accepted\n" if review.accepted else "")
        for rule in review.accepted:
            file.write(
                f"# left out, as {_NO_WORD}: {rule}\n" if _fault(rule, refused) == _NO_WORD else f"{rule}\n"
            )
        is_judged = not rows or rows[0]["kind"]
        file.write(
            "# Found in the corpus, most confident first\n"
            if is_judged
            else "# Neighbours, nearest first. Review them: antonyms are near too.\n"
        )
        for row in rows:
            ids = row["a_id"], row["b_id"]
            sides = [
                [row["b"]] if word is None else terms.forms(word) if forms else [terms.label(word)]
                for word in ids
            ]
            rule = Rule([*dict.fromkeys(sides[0] + sides[1])], [])
            if rule.pairs() & review.rejected:  # through an inflection
                rule = Rule([sides[0][0], sides[1][0]], [])
            if rule.pairs() & review.rejected:
                continue
            fault = _fault(rule, refused) or (
                _harm(sides[0][0], sides[1][0], any(map(terms.is_shadowed, ids))) if row["kind"] else ""
            )
            file.write(f"# left out, as {fault}: {rule}\n" if fault else f"{rule}\n")
            written += not fault
    return f"{len(review.accepted):,} accepted rules and {written:,} from the corpus"


def for_review(store: Stored, choice: Choice, review: Review) -> pa.Table:
    """The candidates that the user has not judged, with a quotation of the rarer word."""
    rows = candidates(store, choice, review, REVIEWED_FROM)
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
    return pa.table(columns | {"example": [texts.get(word, "") for word in rarer]})


def review_table(store: Stored, path: Path, choice: Choice, review: Review, raw: bool) -> str:
    table = for_review(store, choice, review)
    return f"{tables.write_rows(path, [table], tables.delimiter_of(path), raw):,} candidates"
