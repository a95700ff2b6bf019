"""Lemmas checked against the corpus.

The dictionary proposes, and the counts of a word's relatives decide. Relatives are sought among the words
that begin alike, so each task needs only those. A lemma that begins otherwise, as `go` for `went`, is taken
on trust.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

from semrel_spark.corpus import readings
from semrel_spark.corpus.case import Uses
from semrel_spark.corpus.dictionary import Dictionary
from semrel_spark.corpus.election import elect
from semrel_spark.corpus.language import Language
from semrel_spark.corpus.spelling import unaccented

INFLECTS = re.compile(r"[^\d.]{3,64}")
_CODES = re.compile(r"[A-Z].*[\dA-Z]s")
_ENOUGH = 10  # tokens; fewer cannot contradict the dictionary
_PLENTY = 50  # tokens of one form alone that contradict it. `visitors` may well occur 20 times so
_ALL_BUT = 200  # one token in so many
_SURE, _VERY_SURE = 0.4, 0.8  # the probability at which an ending decides alone, and against an article


def sole_form(family: Counter[str]) -> str | None:
    """Of the forms of a lemma, with their counts: the one that has nearly all tokens, if there are enough."""
    (word, count), total = family.most_common(1)[0], family.total()
    return word if total >= _ENOUGH and total - count <= total / _ALL_BUT else None


class Paradigms:
    """For the words of the corpus that begin alike. `is_near` says if a lemma would be among them."""

    def __init__(
        self,
        uses: Mapping[str, Uses],
        dictionary: Dictionary,
        language: Language,
        is_near: Callable[[str], bool],
    ) -> None:
        self._uses, self._dictionary, self._language, self._is_near = uses, dictionary, language, is_near
        self._counts = {word: sum(own) for word, own in uses.items()}
        self.lemmas = {word: self._cased(word, lemma) for word in uses if (lemma := dictionary.lemma(word))}

    def _cased(self, word: str, lemma: str) -> str:
        """A name's lemma is a name: `WHO` is no form of `who`. But `Unii` is one of `Unia`."""
        if not (word[0].isupper() and lemma[0].islower()):
            return lemma
        return word if self._language.lists.articles or not word.istitle() else lemma.capitalize()

    def _governed(self, word: str) -> float:
        """The share of a word's tokens that follow an article, a determiner or a preposition."""
        return (self._uses[word].after_article + self._uses[word].after_governor) / self._counts[word]

    def _takes_articles(self, word: str, plurals: int = 0) -> bool:
        """Whether a word is used as a noun. Three uses of its plural show that as well as one article."""
        return (
            word in self._uses and self._uses[word].after_article + plurals / 3 >= 0.15 * self._counts[word]
        )

    def _cannot_be(self, word: str, lemma: str) -> bool:
        """Whether the way in which a form is used rules out a lemma."""
        if self._language.code == "en" and word[0].isupper():
            # `Americans`, `CDs` and `the Saudis` are plurals. `Andrews` and `Steelers` are not.
            ratio = self._counts.get(lemma, 0) / self._counts[word]
            least = 0.2 if self._takes_articles(lemma) else 2 if self._takes_articles(word) else math.inf
            return lemma != word and ratio < least
        # `premier` only looks like a verb: it has a plural.
        is_verb = (
            lemma.endswith(self._language.lists.infinitives) and self._dictionary.lemma(f"{lemma}s") != lemma
        )
        if not (is_verb and self._language.lists.articles):
            return False
        share = self._dictionary.guesses(word).get(lemma, 0)
        if self._dictionary.lemma(word) is None:  # `lavoro` is no form of `lavorare`
            return share < _SURE or self._takes_articles(word)
        # Nor is `il partito` one of `partire`. But `lo hicieron` has a pronoun, not an article.
        if not self._takes_articles(word) or self._governed(word) < 0.4 or word.startswith(lemma):
            return False
        articles = self._uses[word].after_article
        if lemma[:-1] in word:  # a regular form, such as `falta`, takes more
            return articles > 2 and self._governed(word) >= 0.6
        return share < _VERY_SURE or articles > 1

    def _rule_out(self) -> None:
        for word, lemma in self.lemmas.items():
            if word != lemma and self._cannot_be(word, lemma):
                self.lemmas[word] = self._attested(word, 1) or word

    def _is_lemma(self, word: str) -> bool:
        return self._dictionary.lemma(word) == word

    def _families(self) -> defaultdict[str, list[str]]:
        """For each lemma, its forms other than itself."""
        families = defaultdict(list)
        for word, lemma in self.lemmas.items():
            if word != lemma:
                families[lemma].append(word)
        return families

    def _total(self, words: list[str]) -> int:
        return sum(self._counts[word] for word in words)

    def _break_circles(self) -> None:
        """`bacteria` and `bacterium` are listed as forms of each other. Their endings decide."""
        for word, lemma in self.lemmas.items():
            if word != lemma and self.lemmas.get(lemma) == word:
                best = max((self._dictionary.guesses(own).get(own, 0), own) for own in (word, lemma))[1]
                self.lemmas[best] = best

    def _looks_like_a_lemma(self, word: str, lemma: str, forms: list[str]) -> bool:
        """Whether a form of `lemma` is a word in its own right, by the `forms` that are listed under it."""
        infinitives, total = self._language.lists.infinitives, self._total(forms)
        if word.endswith(lemma) or lemma.endswith(word):
            return True
        if not self._is_near(lemma) and total < _ENOUGH:
            return False
        if self._language.code == "en":
            return f"{word}s" in forms and self._takes_articles(word, self._counts[f"{word}s"])
        inflects = total >= max(self._counts[word] / 3, _ENOUGH) or (len(forms) > 1 and self._is_near(lemma))
        return word.endswith(infinitives) or (inflects and not lemma.endswith(infinitives))

    def _free_lemmas(self) -> None:
        """A form with forms of its own may be a lemma itself.

        `opera` is, because `operas` is commoner than all the other forms of `opus`. `meeting` is, because it
        has a plural and follows articles. `porodit` is, because it is an infinitive. `čepička` is, because it
        inflects, and `čepice` is no verb of which it could be a participle.
        """
        families, freed = self._families(), []
        for word, forms in families.items():
            if (lemma := self.lemmas.get(word, word)) == word:
                continue
            rivals = self._total(families[lemma]) - self._counts[word] + self._counts.get(lemma, 0)
            prevails = self._is_near(lemma) and self._total(forms) > rivals
            if prevails or self._looks_like_a_lemma(word, lemma, forms):
                freed.append(word)
        self.lemmas.update((word, word) for word in freed)

    def _find_verbs(self) -> None:
        """`donne` is listed as a noun. In most text it is a verb: it has no article and no plural.

        A participle such as `perdido` is one if it mostly follows auxiliaries.
        """
        infinitives, families = self._language.lists.infinitives, self._families()
        for word, lemma in self.lemmas.items() if infinitives and self._language.lists.articles else ():
            count = self._counts[word]
            if word != lemma or count < 3 or word.endswith(infinitives) or self._governed(word) > 0.2:
                continue
            verbs = [
                (self._total(families[guess]), guess)
                for guess in self._dictionary.guesses(word)
                if guess.endswith(infinitives) and guess in self._counts and len(guess) >= len(word) - 1
            ]
            is_participle = self._uses[word].after_auxiliary >= 0.4 * count
            stands_as_a_verb = is_participle or self._total(families[word]) <= count / 10
            if stands_as_a_verb and verbs and max(verbs)[0] >= count / 2 and self._is_lemma(max(verbs)[1]):
                self.lemmas[word] = max(verbs)[1]

    def _follow_participles(self) -> None:
        """The dictionary leads from `usata` to `usato`, and from there to `usare`. All go to the verb."""
        endings = self._language.lists.infinitives
        for word, lemma in self.lemmas.items():
            verb = self.lemmas.get(lemma) or self._dictionary.lemma(lemma) or ""
            if verb.endswith(endings) and not lemma.endswith(endings) and not self._takes_articles(word):
                self.lemmas[word] = verb

    def _attested(self, word: str, least: float) -> str | None:
        """The likeliest other lemma for a form, among those that occur `least` times."""
        guesses = self._dictionary.guesses(word)
        common = (
            g for g in guesses if g != word and self._counts.get(g, 0) >= least and self.lemmas.get(g, g) == g
        )
        common = (guess for guess in common if not self._cannot_be(word, guess))
        return max(common, key=lambda guess: (guesses[guess], guess), default=None)

    def _drop_ghosts(self) -> None:
        """A lemma that hardly occurs, though its forms are common, is replaced by one that does.

        `developed` moves from `develope` to `develop`. With nowhere to go, a form that is all but alone in
        its family is a word of its own: `handmade`, not `handmake`.
        """
        changes = {}
        for lemma, forms in self._families().items():
            total, own = self._total(forms), self._counts.get(lemma, 0)
            if own > total / 20 or not self._is_near(lemma):
                continue
            # Only the English dictionary lists many ghosts. Elsewhere `souhaiter` is merely rare.
            may_move = self._language.code == "en" or not self._is_lemma(lemma)
            for word in forms:
                better = self._attested(word, max(total / 50, 5 * own)) if may_move else None
                if better and better.startswith(lemma[: -2 if total >= _ENOUGH else -1]):
                    changes[word] = better
                elif self._is_alone(word, total + own) and not self._is_surely_verb(word, lemma):
                    changes[word] = word
        self.lemmas |= changes

    def _is_alone(self, word: str, family: int) -> bool:
        """Whether a form has nearly all of its family's tokens. It takes less to doubt a guess."""
        is_listed = self._dictionary.lemma(word) is not None
        is_doubtful = not is_listed or (self._language.code == "en" and word[-1] != "s")
        others = family / (_ALL_BUT if is_listed else 20)
        return family >= (_ENOUGH if is_doubtful else _PLENTY) and family - self._counts[word] <= others

    def _is_surely_verb(self, word: str, lemma: str) -> bool:
        """Whether the lemma is an infinitive: a listed one, or one that the form's ending all but proves."""
        return lemma.endswith(self._language.lists.infinitives) and (
            self._is_lemma(lemma) or self._dictionary.guesses(word).get(lemma, 0) >= _VERY_SURE
        )

    def _derived(self, word: str) -> str | None:
        for prefix in self._language.lists.negations:
            verb = self._dictionary.lemma(word.removeprefix(prefix)) or ""
            if verb.endswith(self._language.lists.infinitives):
                return verb
        if "-" in word or not word[0].isupper():
            return None if "-" in word else self._dictionary.derived(word)
        common = self._dictionary.lemma(word.lower())  # a surname declines like the word that it was
        return common and common.capitalize()

    def _allowed(self, word: str, guesses: dict[str, float]) -> dict[str, float]:
        """Without those that are ruled out. A likely guess that has a lemma of its own leads on to that."""
        found: defaultdict[str, float] = defaultdict(float)
        # `versa` is common and ends like a lemma, so it is no form of a far rarer word.
        is_settled = guesses.get(word, 0) >= _VERY_SURE and self._counts[word] >= _ENOUGH
        for guess, share in guesses.items():
            if is_settled and share < _SURE and 10 * self._counts.get(guess, 0) < self._counts[word]:
                continue
            lemma = self.lemmas.get(guess, guess)
            is_stop_word = lemma in self._language.stop_words  # a closed class has no unlisted forms
            if (lemma == guess or share >= _SURE) and not is_stop_word and not self._cannot_be(word, lemma):
                found[lemma] += share
        return found

    def _standing(self, lemma: str) -> int:
        """How many times likelier a guess is for occurring in the corpus, and for being in the dictionary."""
        return 2 ** min(self._counts.get(lemma, 0), 2) * (3 if self._is_lemma(lemma) else 1)

    def _needs_no_support(self, word: str, lemma: str, guesses: dict[str, float]) -> bool:
        """Whether a form's ending is enough for a lemma of which no other form occurs."""
        if guesses[lemma] < _SURE * sum(guesses.values()) or guesses[word] >= guesses[lemma] / 3:
            return False
        if self._is_lemma(lemma):
            return True
        if self._language.code in readings.LANGUAGES and lemma.endswith(self._language.lists.infinitives):
            return False  # its verbs are all listed, and `lunedì` only looks like one
        # A word that keeps recurring in one form is likelier one that never changes.
        return self._counts[word] <= 2 or self._is_surely_verb(word, lemma)

    def _guess(self, unlisted: list[str]) -> None:
        """An unlisted form takes the lemma that its ending suggests and that other forms point to as well."""
        options: dict[str, dict[str, float]] = {}
        for word in unlisted:
            guesses = self._dictionary.guesses(word)
            # English has no clitics, so an ending that never inflects spares the slow search.
            may_derive = len(guesses) > 1 or word not in guesses or self._language.code != "en"
            if may_derive and (derived := self._derived(word)):
                if not self._is_near(derived):
                    self.lemmas[word] = derived
                    continue
                guesses[derived] = guesses.get(derived, 0) + (1 if self._dictionary.lemma(derived) else 0.2)
            if guesses.keys() - {word} and (guesses := self._allowed(word, guesses)).keys() - {word}:
                options[word] = {word: 0.02} | guesses

        # Words with no choice are lemmas already.
        settled = Counter(self.lemmas.get(word, word) for word in self._counts if word not in options)
        standing = {guess: self._standing(guess) for guess in set().union(*options.values())}
        chosen = elect(options, settled, standing)
        members = Counter(chosen.values())
        for word, lemma in chosen.items():
            if (
                members[lemma] + settled[lemma] > 1
                or lemma in self._counts
                or self._needs_no_support(word, lemma, options[word])
            ):
                self.lemmas[word] = chosen.get(lemma, lemma)

    def _join_misaccented(self, unlisted: list[str]) -> None:
        """A rare form is a far commoner listed one with one accent more or less: `prosim` is `prosím`."""
        listed = sorted(filter(str.islower, self.lemmas), key=self._counts.__getitem__)
        commonest = {unaccented(word): word for word in listed}
        for word in unlisted:
            usual = commonest.get(unaccented(word)) if word.islower() and len(word) > 3 else None
            if usual and self._counts[usual] >= 5 * self._counts[word]:
                changes = [(a, b) for a, b in zip(word, usual, strict=False) if a != b]
                if len(changes) == 1 and any(map(str.isascii, changes[0])):
                    self.lemmas[word] = self.lemmas[usual]

    def _join_plurals_of_codes(self) -> None:
        """`B-29s` counts with `B-29`, and `CEOs` with `CEO`. No other word with a digit inflects."""
        for word in filter(_CODES.fullmatch, self._counts) if self._language.code == "en" else ():
            if self._counts.get(word[:-1], 0) >= self._counts[word] / 5:
                self.lemmas[word] = word[:-1]

    def _take_off_pronouns(self) -> None:
        """`hacerlo` and `convertirse` count with their infinitives."""
        lists = self._language.lists
        pattern = re.compile(f"(.+?)(?:{'|'.join(lists.attached)}){{1,2}}")
        for word in self._counts if lists.attached else ():
            verb = unaccented(found[1]) if (found := pattern.fullmatch(word)) else ""
            is_free = word not in self.lemmas or (word.endswith("se") and self.lemmas[word] == word)
            if is_free and verb.endswith(lists.infinitives) and self._is_lemma(verb):
                self.lemmas[word] = verb

    def _free_derived(self) -> None:
        """Indonesian `pemerintah`, government, is no form of `perintah`, command."""
        for pattern in self._language.lists.derived:
            for word in filter(re.compile(pattern).fullmatch, self._counts):
                lemma = self.lemmas.get(word, word)
                self.lemmas[word] = lemma if word.startswith(lemma) and re.fullmatch(pattern, lemma) else word

    def _may_inflect(self, word: str) -> bool:
        if word[0].isupper():
            return (
                word[:-1] in self._counts and word[-1] == "s"
                if self._language.code == "en"
                else not word.isupper()
            )
        return (
            self._language.fold(word) not in self._language.stop_words
            and word not in self._language.lists.whole
        )

    def check(self) -> dict[str, str]:
        """The lemma of each word that has one."""
        self._rule_out()
        self._break_circles()
        self._free_lemmas()
        self._find_verbs()
        self._follow_participles()
        self._take_off_pronouns()
        self._free_derived()
        unlisted = [
            word
            for word in self._counts
            if word not in self.lemmas and self._may_inflect(word) and INFLECTS.fullmatch(word)
        ]
        self._join_misaccented(unlisted)
        self._join_plurals_of_codes()
        self._guess([word for word in unlisted if word not in self.lemmas])
        self._drop_ghosts()
        chosen = readings.choose(self._uses, self._dictionary.lemma, self._language.code)
        chosen = {word: lemma for word, lemma in chosen.items() if word not in self._language.lists.content}
        return self.lemmas | chosen | self._dictionary.irregular
