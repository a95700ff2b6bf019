"""The public face of a result. Words are taken in any form as typed; an unknown one raises `UnknownWord`."""

from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from semrel_spark.errors import UserError
from semrel_spark.method import slots
from semrel_spark.query import (
    collocations,
    communities,
    comparison,
    concordance,
    documents,
    entries,
    examples,
    explanations,
    frequencies,
    keywords,
    patterns,
    relations,
    search,
    senses,
    sketch,
    summary,
    trend,
    uses,
)
from semrel_spark.query.arguments import checked
from semrel_spark.query.collocations import Collocate, Collocation, Filter, Group
from semrel_spark.query.communities import Community
from semrel_spark.query.comparison import Context
from semrel_spark.query.concordance import Lines
from semrel_spark.query.dendrogram import Branch, Cluster, Dendrogram, Step
from semrel_spark.query.documents import Document, Removed, Skipped
from semrel_spark.query.explanations import Explanation, Link
from semrel_spark.query.frequencies import Form, Frequency
from semrel_spark.query.keywords import Keyword
from semrel_spark.query.patterns import Pattern
from semrel_spark.query.relations import Relation
from semrel_spark.query.rows import Rows
from semrel_spark.query.search import Search
from semrel_spark.query.senses import Sense
from semrel_spark.query.sketch import Contrast, SketchRow, WordClass
from semrel_spark.query.stored import Stored
from semrel_spark.query.subcorpora import Where
from semrel_spark.query.summary import Statistic
from semrel_spark.query.trend import Point
from semrel_spark.query.uses import Use

if TYPE_CHECKING:
    from semrel_spark.query.phraser import Phraser
    from semrel_spark.query.stability import Stable

_KINDS = {"window": slots.TOPIC, "place": slots.PLACE, "coordination": slots.SERIES}


class Neighbour(NamedTuple):
    word: str
    distance: float


@checked
class Result(Stored):
    """What `load` and `build` return."""

    def __repr__(self) -> str:
        return f"<semrel result {self.root!r}, run {self.manifest['run']}>"

    def _repr_html_(self) -> str:
        return self.statistics()._repr_html_()

    def statistics(self) -> Rows[Statistic]:
        """What the run counted, and what it left out."""
        return summary.statistics(self)

    def table(self, name: str) -> pa.Table:
        """A whole stored table."""
        return self.stored(name).read()

    def documents(self, n: int | None = None, where: Where = None) -> Rows[Document]:
        """The first `n` documents, dropped ones too, in the order of their files and with their metadata."""
        return documents.documents(self, n, where)

    def removed(self, n: int = 10) -> Rows[Removed]:
        """Examples of each kind of repeated text that was dropped."""
        return documents.removed(self, n)

    def skipped(self, n: int | None = None) -> Rows[Skipped]:
        """The records that could not be read."""
        return documents.skipped(self, n)

    def lookup(self, word: str) -> str | None:
        """The entry that counts most tokens of this form of a word or phrase."""
        found = entries.find(self, word)
        return None if found is None else self.words[found]

    def homographs(self, word: str) -> list[str]:
        """The entries, other than that of `lookup`, that have this spelling in any letter case."""
        return [self.words[entry] for entry in entries.homographs(self, word)]

    def forms(self, word: str) -> Rows[Form]:
        """The written forms that an entry counts, commonest first. Uses inside phrases count too.

        A phrase has one row: its dictionary form, with the uses of all its forms.
        """
        entry = entries.require(self, word)
        return frequencies.forms_of(self, [entry])[entry]

    def frequencies(
        self, of: str = "entries", n: int | None = 50, min_count: int = 0, where: Where = None
    ) -> Rows[Frequency]:
        """A frequency list of `entries` or of `forms`, with stop words and rare words."""
        return frequencies.ranked(self, of, n, min_count, where)

    def why_missing(self, word: str) -> str | None:
        """The stage and threshold that removed a word; None if it has an entry."""
        return entries.why_missing(self, word) if entries.find(self, word) is None else None

    def frequency(self, word: str) -> int:
        """An entry's count outside longer entries. `forms` and `frequencies` give all its uses."""
        return int(self.counts[entries.require(self, word)])

    def lines(
        self, query: str, n: int | None = 50, *, sort: str | None = None, seed: int | None = None, **only: Any
    ) -> Lines:
        """The concordance of a word, a phrase or a query in CQL. Its `total` counts all the lines.

        `sort` is left, right or match. With a `seed`, the `n` lines are a sample. The other arguments are
        the fields of `Search`.
        """
        concordance.require_quotations(self)
        found, total = search.first(self, query, Search(**only), None if sort or seed is not None else n)
        return concordance.as_lines(concordance.batches(self, found, n, sort, seed), total)

    def examples(self, word: str, n: int | None = None, **only: Any) -> Lines:
        """Whole sentences that suit a dictionary, best first, for anything that `lines` finds.

        With only a word, there are `examples.count` of them. They are then the build's own quotations, if the
        text is large, remote or not kept.
        """
        if n is None and not only and not self.quotes_unasked:
            return examples.stored(self, entries.require(self, word))
        count = self.settings["examples"]["count"] if n is None else n
        return examples.best(self, search.find(self, word, Search(**only)), count)

    def sketch(
        self,
        word: str,
        n: int | None = 20,
        *,
        word_class: str | None = None,
        relation: str | None = None,
        min_count: int | None = None,
        where: Where = None,
    ) -> Rows[SketchRow]:
        """The `n` best collocates in each relation. Without a `word_class`, those of all are pooled."""
        return sketch.of_word(self, word, n, where, word_class, relation, min_count)

    def word_classes(self, word: str, where: Where = None) -> Rows[WordClass]:
        """How often a word is a NOUN, a VERB, an ADJ, an ADV or OTHER, in a tagged corpus."""
        return sketch.word_classes(self, word, where)

    def contrast(
        self,
        a: str,
        b: str,
        n: int = 10,
        *,
        word_class: str | None = None,
        min_count: int | None = None,
        where: Where = None,
    ) -> Rows[Contrast]:
        """Two sketches side by side: in each relation, `n` collocates of `a`, of both, and of `b`."""
        return sketch.contrast(self, a, b, n, where, word_class, min_count)

    def keywords(
        self,
        other: Stored | None = None,
        *,
        where: Where = None,
        against: Where = None,
        n: int | None = 100,
        terms: bool = False,
        smoothing: float = keywords.SMOOTHING,
        min_count: int = 0,
    ) -> Rows[Keyword]:
        """The words, or the `terms`, of the documents `where`: against the rest, or `against`, or `other`."""
        return keywords.Comparison(self, other, where, against).ranked(terms, n, smoothing, min_count)

    def trend(self, query: str, by: str, where: Where = None) -> Rows[Point]:
        """A word's or a query's rate for each value of a field, such as `genre` or `date.year`."""
        return trend.by_field(self, query, by, where)

    def stability(self, word: str, n: int = 10) -> Rows[Stable]:
        """`similar`, with how often each neighbour stays among the first `n` when documents are resampled."""
        from semrel_spark.query import stability

        return stability.of_word(self, entries.require(self, word), n)

    def contexts(self, word: str, n: int | None = None, kind: str = "window") -> Rows[Context]:
        """A word's list, best first: of the `window`, of exact `place`s beside it, or of `coordination`."""
        if kind not in _KINDS:
            raise UserError(f"Unknown kind of context {kind!r}. Choose from {', '.join(_KINDS)}.")
        (own,) = comparison.load_lists(self, [entries.require(self, word)])
        return comparison.describe(
            self, own, np.flatnonzero((slots.family(own.slot) == _KINDS[kind]) & (own.rank > 0))[:n]
        )

    def similar(self, word: str, n: int | None = 10, *, same_tag: bool = False) -> Rows[Neighbour]:
        """The nearest words, out of the `neighbours.size` that are stored."""
        own = entries.require(self, word)
        if same_tag:
            self.require_tags()
        found = zip(*(column.tolist() for column in self.neighbours_of(own)), strict=True)
        kept = (
            Neighbour(self.words[i], d) for i, d in found if not same_tag or self.tags[i] == self.tags[own]
        )
        return Rows(Neighbour, islice(kept, n))

    def relations(
        self,
        kind: str | None = None,
        n: int | None = 1000,
        *,
        word: str | None = None,
        min_confidence: float = 0,
    ) -> Rows[Relation]:
        """Close pairs with their kind, most confident first. In a `broader` pair, `b` is the broader word."""
        return relations.ranked(self, kind, n, word, min_confidence)

    def relation(self, a: str, b: str) -> Relation | None:
        """None if the two are not close, or if no kind is likely."""
        return relations.defined(self, a, b) or relations.between(
            self, entries.require(self, a), entries.require(self, b)
        )

    def patterns(self, a: str, b: str, n: int = 5) -> Rows[Pattern]:
        """How two entries stand together in the text, as in `hot and cold`, with counts and a sentence."""
        return patterns.between(self, a, b, n)

    def distance(self, a: str, b: str, *, by_contexts: bool = False) -> float:
        """Between any two entries. The rank distance is infinite if they share too few contexts.

        A close pair is nearer or farther for its kind of relation, unless you ask for it `by_contexts` alone.
        """
        ids = [entries.require(self, a), entries.require(self, b)]
        lists = comparison.load_lists(self, ids)
        if by_contexts and ids[0] != ids[1]:
            return comparison.by_contexts(self, *lists)
        return comparison.distance(self, ids, lists)

    def why(self, a: str, b: str, n: int = 10) -> Explanation:
        """The distance, `n` shared contexts, `n` that each word has alone, and examples of both."""
        ids = [entries.require(self, a), entries.require(self, b)]
        return explanations.of_pair(self, ids, n, [self.examples(a), self.examples(b)])

    @cached_property
    def dendrogram(self) -> Dendrogram:
        return Dendrogram(self)

    def linkage(self) -> tuple[np.ndarray, list[str]]:
        """A SciPy linkage matrix and its leaves. The trees of a forest are joined on top."""
        return self.dendrogram.linkage(), list(self.words)

    def path(self, a: str, b: str, shown: int = 5) -> Rows[Step]:
        """Up the tree from `a` and down to `b`, with `shown` words a group. Empty if there is no path."""
        return self.dendrogram.path(entries.require(self, a), entries.require(self, b), shown)

    def chain(self, a: str, b: str, shown: int = 4) -> Rows[Link]:
        """Word to word from `a` to `b`, with `shown` shared contexts for each link."""
        words = self.dendrogram.chain(entries.require(self, a), entries.require(self, b))
        return explanations.of_chain(self, words, shown)

    def subtree(self, word: str, lines: int = 25) -> Branch:
        """The tree around a word, with at most so many leaves and folded groups."""
        return self.dendrogram.subtree(entries.require(self, word), lines)

    def clusters(
        self, *, count: int | None = None, distance: float | None = None, max_size: int | None = None
    ) -> Rows[Cluster]:
        """Flat clusters, largest first, by one of the three limits."""
        return self.dendrogram.clusters(self.dendrogram.cut(count, distance, max_size))

    def cluster(
        self,
        word: str,
        *,
        count: int | None = None,
        distance: float | None = None,
        max_size: int | None = None,
    ) -> Cluster:
        """The cluster of that cut which holds a word."""
        top = self.dendrogram.around(entries.require(self, word), count, distance, max_size)
        return self.dendrogram.clusters(np.array([top]))[0]

    def communities(self, word: str | None = None) -> Rows[Community]:
        """The topic communities, largest first, or only that of a word. `semrel graph` adds them."""
        return communities.of(self, word=None if word is None else entries.require(self, word))

    def senses(self, word: str, n: int = 10) -> Rows[Sense]:
        """The groups that a word belongs to, each with `n` neighbours and contexts, largest share first."""
        return senses.of_entry(self, entries.require(self, word), n)

    def uses(self, word: str, n: int | None = None) -> Rows[Use]:
        """Senses by grammar: groups of like collocates in the relations of the word's sketch."""
        return uses.of_word(self, self.words[entries.require(self, word)], n)

    def collocations(
        self, word: str | None = None, *, n: int | None = 50, measure: str = "termhood", **only: Any
    ) -> Rows[Collocation]:
        """Phrases, or those that hold `word`, best first. The other arguments are the fields of `Filter`."""
        return collocations.ranked(self, word, measure, Filter(**only), n)

    def collocates(
        self,
        word: str,
        *,
        side: str = "window",
        measure: str = "llr",
        min_count: int = 0,
        n: int | None = 20,
        where: Where = None,
    ) -> Rows[Collocate]:
        """The words in a word's `window`, or just to its `left` or `right`."""
        if side == "window":
            if where:
                raise UserError(
                    "Windows are counted in the whole corpus only. For a part of it, ask for a sketch."
                )
            return collocations.in_window(self, word, measure, min_count, n)
        if side not in ("left", "right"):
            raise UserError(f"Unknown side {side!r}. Choose from window, left, right.")
        return collocations.beside(self, word, side, measure, min_count, n, where)

    def triage(self, samples: int = 3) -> Rows[Group]:
        """The groups of bigrams. Group 0 holds those that fit none."""
        return collocations.groups(self, samples)

    def phraser(self) -> Phraser:
        """The learnt phrases, ready to be applied to new text."""
        from semrel_spark.query.phraser import Phraser

        return Phraser.of(self)
