"""All the settings and lists that decide what a form is counted as."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from semrel_spark.corpus import spelling
from semrel_spark.corpus.cutting import Cutter
from semrel_spark.corpus.wordlists import Wordlists

# Kinds of term. Only WORD takes a position in a window; a phrase may also hold a STOP.
WORD, STOP, PUNCTUATION = range(3)
CAPITAL_NOUNS = ("de", "lb")  # the languages in which every noun has a capital

_INITIAL = re.compile(r"[^\W\d_]\.")


@dataclass(frozen=True)
class Language:
    """Plain data: it is sent to tasks, and stored in the result for queries."""

    code: str
    lemmatizer: str = "none"
    lemmatizer_code: str = ""
    stop_words: frozenset[str] = frozenset()  # keys
    lemma_table: Mapping[str, str] = field(default_factory=dict)  # by key
    stop_numbers: bool = False
    stop_tags: tuple[str, ...] = ()
    corpus_lemmas: bool = True
    guessed_lemmas: bool = False  # by a model, so that the corpus may overrule them
    tagged_entries: bool = False
    keep_case: bool = False
    lists: Wordlists = Wordlists()

    def to_json(self) -> dict[str, Any]:
        return {
            **{own.name: getattr(self, own.name) for own in fields(self)},
            "stop_words": sorted(self.stop_words),
            "lists": vars(self.lists),
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Language:
        lists = Wordlists(**{name: tuple(words) for name, words in stored.get("lists", {}).items()})
        sets = {"stop_words": frozenset(stored["stop_words"]), "stop_tags": tuple(stored["stop_tags"])}
        return cls(**{**stored, **sets, "lists": lists})

    @property
    def cutter(self) -> Cutter:
        return Cutter(self.code, self.lists)

    def plain(self, written: str) -> str:
        return written if written.isascii() else spelling.plain(written, self.code)

    # These two are called millions of times, so each is chosen once.
    @cached_property
    def lower(self) -> Callable[[str], str]:
        return spelling.lowering(self.code)

    @cached_property
    def fold(self) -> Callable[[str], str]:
        return spelling.folding(self.code)

    def spelling(self, written: str) -> str:
        """Plain, and in lower case."""
        return self.lower(self.plain(written))

    def key(self, written: str) -> str:
        """What all ways of writing a form have in common. Queries are matched by it."""
        return self.fold(self.spelling(written))

    def join(self, words: Iterable[str]) -> str:
        """A phrase as it is shown. No space follows `l'` or the hyphen of a compound."""
        spelt = [self.plain(word) if self.keep_case else self.spelling(word) for word in words]
        return "".join(
            w if w[-1:] == "-" or self.lower(w) in self.lists.elided else f"{w} " for w in spelt
        ).rstrip(" ")

    def is_title(self, term: str) -> bool:
        """Whether a name must follow, as after `Dr.` or an initial. No phrase ends in one."""
        return self.lower(term) in self.lists.titles or bool(_INITIAL.fullmatch(term))
