"""Neighbours against a wordnet of any language, in the WN-LMF format, read by the library `wn`."""

from collections import defaultdict
from pathlib import Path

from semrel_spark.errors import UserError
from semrel_spark.evaluation.scores import Score
from semrel_spark.query.result import Result

_QUERIES, _NEAREST = 5000, 10
_UP, _DOWN = ("hypernym", "instance_hypernym"), ("hyponym", "instance_hyponym")


class Wordnet:
    def __init__(self, path: Path) -> None:
        try:
            from wn import Error, lmf
        except ImportError:
            raise UserError(
                "Reading a wordnet needs the library wn: install semrel-spark[wordnet]."
            ) from None
        try:
            lexicons = lmf.load(path, progress_handler=None)["lexicons"]
        except (Error, OSError, UnicodeError, AssertionError) as error:
            raise UserError(f"{path} is not a wordnet in uncompressed WN-LMF XML: {error}") from None
        self.synsets: dict[str, set[str]] = defaultdict(set)
        self._words: dict[str, set[str]] = defaultdict(set)
        self._links: dict[str, set[str]] = defaultdict(set)
        self._parents: dict[str, set[str]] = defaultdict(set)
        self._children: dict[str, set[str]] = defaultdict(set)
        for lexicon in lexicons:
            self._add(dict(lexicon))

    def _add(self, lexicon: dict) -> None:
        for entry in lexicon.get("entries", ()):
            for sense in entry.get("senses", ()) if entry.get("lemma") else ():
                word = entry["lemma"]["writtenForm"].lower().replace("_", " ")
                self.synsets[word].add(sense.get("synset"))
                self._words[sense.get("synset")].add(word)
        for synset in lexicon.get("synsets", ()):
            for relation in synset.get("relations", ()):
                ends = synset["id"], relation["target"]
                for one, other in (ends, ends[::-1]):
                    self._links[one].add(other)
                if relation["relType"] in _UP + _DOWN:
                    child, parent = ends if relation["relType"] in _UP else ends[::-1]
                    self._parents[child].add(parent)
                    self._children[parent].add(child)

    def synonyms(self, word: str) -> set[str]:
        return {other for synset in self.synsets.get(word, ()) for other in self._words[synset]}

    def related(self, word: str) -> set[str]:
        """Synonyms, words one link away, and sister terms."""
        own = self.synsets.get(word, set())
        sisters = (
            child for synset in own for parent in self._parents[synset] for child in self._children[parent]
        )
        near = own.union(sisters, *(self._links[synset] for synset in own))
        return {other for synset in near for other in self._words[synset]}


def precision(result: Result, name: str, wordnet: Wordnet) -> list[Score]:
    """The share of related words among the ten nearest, for the commonest entries that the wordnet has.

    `p10` passes over neighbours that the wordnet lacks; `p10_all` counts them as wrong.
    """
    known = [word for word in result.words if word.lower() in wordnet.synsets]
    queries = known[:_QUERIES]
    hits = {"p10": 0, "p10_all": 0}
    for word in queries:
        related = wordnet.related(word.lower()) - {word.lower()}
        nearest = [found.word.lower() for found in result.similar(word, 50)]
        hits["p10"] += len(related.intersection([w for w in nearest if w in wordnet.synsets][:_NEAREST]))
        hits["p10_all"] += len(related.intersection(nearest[:_NEAREST]))
    asked, coverage = _NEAREST * len(queries), len(known) / len(result.words)
    return [
        Score(name, measure, count / asked if asked else None, len(queries), coverage)
        for measure, count in hits.items()
    ]
