"""What the page may ask of a served result. `page/offline.js` answers the same from a folder."""

import functools
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field, validate_call

from semrel_spark.query import comparison, concordance, entries, examples, hits, search, senses, sketch
from semrel_spark.query.keywords import Comparison
from semrel_spark.query.result import Result
from semrel_spark.query.rows import jsonable
from semrel_spark.report import core, overview, phrases, quotations
from semrel_spark.report.entries import Entries, context_lists

type _Count = Annotated[int, Field(ge=1, le=5000)]
type _Conditions = list[str] | None

_JUDGED = 3000  # hits, among which those of each sense are sought
_COLLOCATES, _EXAMPLES = 10, 5


class Questions:
    """Each public method is a question, and its parameters are checked as they come from an address."""

    def __init__(self, result: Result) -> None:
        self._result = result

    def core(self) -> Any:
        return core.core(self._result)

    def overview(self) -> Any:
        return jsonable(overview.overview(self._result))

    def triage(self) -> Any:
        return jsonable(overview.triage(self._result))

    def candidates(self) -> Any:
        return overview.candidates(self._result)

    def find(self, word: str) -> Any:
        result = self._result
        entry = entries.find(result, word) if result.has_thesaurus else None
        others = entries.homographs(result, word) if result.has_thesaurus else []
        return {
            "entry": entry,
            "others": others,
            "reason": entries.why_missing(result, word) if entry is None else None,
        }

    def entry(self, word: str) -> Any:
        words = [entries.require(self._result, word)]
        return Entries(self._result, words).of(words)[0]

    def contexts(self, word: str) -> Any:
        entry = entries.require(self._result, word)
        lists = comparison.Lists(self._result, [entry])
        return [[*context_lists(self._result, lists, range(entry, entry + 1))]]

    def examples(self, word: str) -> Any:
        is_searched = self._result.quotes_unasked
        return quotations.packed([self._result.examples(word, _EXAMPLES if is_searched else None).to_arrow()])

    def sketch(self, word: str) -> Any:
        found = []
        for name in sketch.classes_shown(self._result, word, None):
            rows = self._result.sketch(word, _COLLOCATES, word_class=name)
            found.append(
                (
                    name,
                    [
                        (own.relation, own.relation_count, own.word, own.count, own.score, None, own.form)
                        for own in rows
                    ],
                )
            )
        return found

    def contrast(self, a: str, b: str) -> Any:
        name = sketch.classes_shown(self._result, a, None)[0]
        return {"wordClass": name, "rows": jsonable(self._result.contrast(a, b, 5, word_class=name))}

    def senses(self, word: str) -> Any:
        result = self._result
        found = hits.find(result, word) if result.has_text and result.may_quote else None
        return [
            (
                *sense,
                quotations.packed(
                    [examples.best(result, own, quotations.FOR_A_SENSE).to_arrow()] if own else []
                ),
            )
            for sense, own in quotations.by_sense(
                senses.Finder(result), entries.require(result, word), found, _JUDGED
            )
        ]

    def uses(self, word: str) -> Any:
        return jsonable(self._result.uses(word, 12))

    def patterns(self, a: str, b: str) -> Any:
        return [(own.pattern, own.count, own.example) for own in self._result.patterns(a, b)]

    def collocations(
        self,
        word: str | None = None,
        measure: str = "termhood",
        size: int | None = None,
        names: bool | None = None,
        group: int | None = None,
        n: _Count = 100,
    ) -> Any:
        rows = self._result.collocations(word, n=n, measure=measure, size=size, names=names, group=group)
        return (
            [dict(zip(phrases.FIELDS, own, strict=True)) for own in phrases.listed(rows.to_arrow())]
            if rows
            else []
        )

    def keywords(self, field: str | None = None, value: str | None = None, where: _Conditions = None) -> Any:
        return jsonable(Comparison(self._result, None, where or (field and {field: value}), None).both(50))

    def trend(self, query: str, by: str) -> Any:
        return [(own.value, own.count, own.words) for own in self._result.trend(query, by)]

    def lines(
        self,
        query: str,
        n: _Count = 50,
        skip: Annotated[int, Field(ge=0)] = 0,
        sort: str | None = None,
        seed: int | None = None,
        where: _Conditions = None,
        near: str | None = None,
        alone: bool = False,
        relation: str | None = None,
        collocate: str | None = None,
        word_class: str | None = None,
        sense: int | None = None,
        form: str | None = None,
    ) -> Any:
        concordance.require_quotations(self._result)
        found = search.find(
            self._result,
            query,
            search.Search(where, near, alone, relation, collocate, word_class, sense, form),
        )
        tables = concordance.batches(self._result, found, skip + n, sort, seed, skip)
        return {"total": len(found.starts), "lines": quotations.packed(tables)}


def by_name(result: Result) -> dict[str, Callable[..., Any]]:
    questions = Questions(result)
    found: dict[str, Callable[..., Any]] = {
        name: validate_call(getattr(questions, name)) for name in vars(Questions) if name[0] != "_"
    }
    return found | {
        name: functools.cache(found[name]) for name in ("core", "overview", "triage", "candidates")
    }
