"""What simplemma or Snowball says of a single word, before any evidence from the corpus."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import islice

from semrel_spark.corpus.wordlists import wordlists

type Rule = tuple[int, str]  # how many letters to cut off a form, and what to add, to get its lemma

_ABBREVIATED = re.compile(r"[\d.]")
_NOTATION = re.compile(r"_|-\(.*\)")  # a Dutch lemma may be `aan_bieden`
_SAMPLE = 400_000  # forms of the dictionary from which endings are learnt
_LONGEST_ENDING, _SHORTEST_STEM, _RAREST_RULE = 5, 2, 0.01
# An ending leaves some of the say to the next shorter one: this share, and as much as this many examples.
_BACK_OFF, _EXAMPLES = 0.1, 3


class Dictionary:
    """For the lemmatiser `none`, it knows no word."""

    def __init__(self, lemmatizer: str, code: str) -> None:
        self._code = code
        self._lemmas: Mapping[str, str] = {}
        self.stem = None
        if lemmatizer == "simplemma":
            from simplemma.strategies import DEFAULT_DICTIONARY_FACTORY, DefaultStrategy

            self._lemmas = DEFAULT_DICTIONARY_FACTORY.get_dictionary(code)
            self._strategy = DefaultStrategy()
        elif lemmatizer == "snowball":
            import Stemmer

            self.stem = Stemmer.Stemmer(code, 0).stemWord
        pairs = wordlists(code).irregular if lemmatizer == "simplemma" else ()
        self.irregular = dict(pair.split("=") for pair in pairs)
        self._rules = functools.cache(self._rules_for)

    def hold(self) -> None:
        """Before very many look-ups: copy a small dictionary into a plain one, which is quicker."""
        if len(self._lemmas) <= _SAMPLE and not isinstance(self._lemmas, dict):
            self._lemmas = dict(self._lemmas.items())

    def lemma(self, word: str) -> str | None:
        """Of a form that is listed in just this letter case."""
        if not (found := self.irregular.get(word) or self._lemmas.get(word)):
            return None
        # The dictionary reads a final yeh as a misspelt alef maqsura, which makes Ali a preposition.
        if found[-1] == "\u0649" and word == found[:-1] + "\u064a":
            return word
        # It also spells out `km`, `1960s` and `USSR`, which are words as they stand.
        if found != word and (len(found) > 2 * len(word) + 2 or _ABBREVIATED.search(word + found)):
            return word
        if not found.isalpha() and (plain := _NOTATION.sub("", found)) != found and found != word:
            return plain if plain in self._lemmas else None
        return found if " " not in found else None

    def derived(self, word: str) -> str | None:
        """What simplemma makes of an unlisted form, by taking off clitics, prefixes and endings."""
        found = self._strategy.get_lemma(word, self._code) if self._lemmas else None
        return found if found and " " not in found and len(found) <= len(word) else None

    @functools.cached_property
    def _endings(self) -> dict[tuple[bool, str], dict[Rule, int]]:
        """By whether a form has a capital and how it ends: how often each rule gives its lemma."""
        from rapidfuzz import distance, process

        forms = list(islice(self._lemmas, 0, None, len(self._lemmas) // _SAMPLE + 1))
        lemmas = [*map(self._lemmas.__getitem__, forms)]
        stems = process.cpdist(forms, lemmas, scorer=distance.Prefix.similarity).tolist() if forms else []
        longest = Counter(
            (form[0].isupper(), form[1:][-_LONGEST_ENDING:], len(form) - stem, lemma[stem:])
            for form, lemma, stem in zip(forms, lemmas, stems, strict=True)
            if stem >= _SHORTEST_STEM
        )
        counts: defaultdict[tuple[bool, str], dict[Rule, int]] = defaultdict(dict)
        for (capital, ending, cut, added), count in longest.items():
            for length in range(max(cut, 1), len(ending) + 1):
                rules = counts[capital, ending[-length:]]
                rules[cut, added] = rules.get((cut, added), 0) + count
        return counts

    def _rules_for(self, capital: bool, ending: str) -> list[tuple[Rule, float]]:
        """The rules for forms that end like this, with their probabilities. Longer endings count more."""
        found: defaultdict[Rule, float] = defaultdict(float)
        weight = 1.0
        for start in range(len(ending) - 1):
            rules = self._endings.get((capital, ending[start:]))
            if rules and weight > _RAREST_RULE:
                total = (examples := sum(rules.values())) + _EXAMPLES
                for rule, count in rules.items():
                    found[rule] += weight * (1 - _BACK_OFF) * count / total
                weight *= (_EXAMPLES + examples * _BACK_OFF) / total
        if not found and capital:
            return self._rules(False, ending)
        found[0, ""] += max(1 - sum(found.values()), 0)  # with few examples, a form is likely its own lemma
        return [(rule, share) for rule, share in found.items() if share >= _RAREST_RULE]

    def guesses(self, word: str) -> dict[str, float]:
        """The lemmas that listed forms with the same ending suggest, each with its probability."""
        capital, ending = word[0].isupper(), word[-_LONGEST_ENDING:]
        while len(ending) > 2 and not capital and (False, ending) not in self._endings:
            ending = ending[1:]  # has the same rules, which may be known already
        rules = self._rules(capital, ending)
        return {
            word[: len(word) - cut] + added: share
            for (cut, added), share in rules
            if len(word) - cut >= _SHORTEST_STEM + (not added)  # or `cas` would be a plural
        }


@functools.cache
def dictionary(lemmatizer: str, code: str) -> Dictionary:
    return Dictionary(lemmatizer, code)
