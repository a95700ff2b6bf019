"""What is known of a language beforehand, from `languages/CODE.toml`. Each list is words between spaces.

The stop list is the closed word classes of Universal Dependencies: those that take no new members. A
spelling that is commonly a noun as well is left out, or its noun forms are named under `content`.
"""

import functools
from dataclasses import dataclass
lazy import tomllib
lazy from importlib import resources

type Words = tuple[str, ...]

_SHARED = {"bs": "hr", "sr": "hr", "hbs": "hr", "nb": "no", "nn": "no", "ms": "id"}


@dataclass(frozen=True)
class Wordlists:
    articles: Words = ()  # also those fused with a preposition
    determiners: Words = ()
    pronouns: Words = ()
    adpositions: Words = ()  # with the particles of phrasal verbs
    conjunctions: Words = ()
    auxiliaries: Words = ()
    particles: Words = ()  # with adverbs that stand for a place, a time or a degree
    content: Words = ()  # forms that are no stop words, though a lemmatiser takes them for one
    irregular: Words = ()  # common forms that the dictionary gets wrong, with their lemmas: `gone=go`
    attached: Words = ()  # pronouns written onto an infinitive: `hacerlo`
    derived: Words = ()  # patterns of words that the dictionary takes for forms of their root
    infinitives: Words = ()  # their endings. A form that follows articles is no form of a verb
    adverbs: Words = ()  # their endings
    negations: Words = ()  # prefixes that make no new verb
    coordinators: Words = ()  # `and` and `or`
    titles: Words = ()  # abbreviations that stand before a name
    abbreviations: Words = ()  # others that keep their dot
    elided: Words = ()  # cut off the front of a word: `l'`
    enclitics: Words = ()  # cut off after a hyphen: `dit-il`
    whole: Words = ()  # never cut
    possessives: Words = ()  # endings that a word loses before it is counted: `'s`
    ending_marks: Words = ()  # what parts a name or a number from its ending: `Ankara'da`
    noun_tags: Words = ()  # of the segmenter. A word with one is no stop word, however it is spelt
    verb_tags: Words = ()  # the same, unless its lemma is one
    # Cues to how two words are related, as they are written between the two:
    naming: Words = ()  # `X, also called Y`
    instancing: Words = ()  # `X such as Y`
    remaining: Words = ()  # `X and other Y`
    contrasting: Words = ()  # `X rather than Y`
    alternatives: Words = ()  # `X or Y`
    framing: Words = ()  # before both: `either X or Y`, `from X to Y`
    opposing: Words = ()  # prefixes: `un`

    @property
    def function_words(self) -> Words:
        nominal = self.articles + self.determiners + self.pronouns + self.adpositions
        every = nominal + self.conjunctions + self.auxiliaries + self.particles
        return tuple(word for word in every if word not in self.content)


@functools.cache
def wordlists(code: str) -> Wordlists:
    """Empty for a language that has no file."""
    name = f"{_SHARED.get(code, code)}.toml"
    for file in (resources.files("semrel_spark.corpus") / "languages").iterdir():
        if file.name == name:
            return Wordlists(
                **{key: tuple(words.split()) for key, words in tomllib.loads(file.read_text("utf-8")).items()}
            )
    return Wordlists()
