"""Forms that can be read in more than one way: Italian `seguito` is a noun and a participle.

simplemma gives a form one lemma and no word class. Where a dictionary with word classes exists, a form's
tokens are shared out among its *readings*, by the word that each token follows and by how common the other
forms of each lemma are. The lemma with most is taken. The figures were set on the treebanks ISDT and PUD.
"""

import functools
import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from importlib import resources

import numpy as np

from semrel_spark.corpus.case import Uses

LANGUAGES = ("it",)
NOUN, ADJECTIVE, VERB, PARTICIPLE, INFINITIVE = range(5)

# By word class: how readily it follows an article, a governor, an auxiliary, or anything else.
_FOLLOWS = np.array(
    [
        [0.56, 0.2, 0.01, 0.23],
        [0.28, 0.04, 0.05, 0.77],
        [0.01, 0.002, 0.002, 0.5],
        [0.005, 0.005, 0.42, 0.57],
        [0.01, 0.55, 0.01, 0.43],
    ]
)
_FORM_SHARE = np.array([0.5, 0.125, 0.02, 0.16, 0.2])  # of a lemma's tokens, for one of its forms
_GRANTED = np.array([1, 1, 0.3, 1.5, 1])  # tokens that a lemma is taken to have before any is seen
_IRREGULAR = 20  # the same for a lemma that begins otherwise: only common verbs are so irregular
_TRUST = 8  # the other forms count as much as this many tokens of a form that is seen once
_ROUNDS = 6


@functools.cache
def _tables(code: str) -> list[dict[str, str]]:
    """The lemmas of the forms of nouns, adjectives and verbs."""
    import spacy_lookups_data

    folder = resources.files(spacy_lookups_data) / "data"
    files = (folder / f"{code}_lemma_lookup_{name}.json.gz" for name in ("noun", "adj", "verb"))
    return [json.loads(gzip.decompress(file.read_bytes())) for file in files]


def _verb_class(word: str, lemma: str, verbs: Mapping[str, str]) -> int:
    """A past participle has an ending for each gender and number."""
    stem = word[:-1]
    if stem.endswith(("t", "s")) and not stem.endswith("nt") and all(stem + end in verbs for end in "oaie"):
        return PARTICIPLE
    return INFINITIVE if lemma == word else VERB


def _readings(word: str, proposed: str, code: str) -> list[tuple[str, int]]:
    """Lemmas with their classes. A table has one lemma for a form, and the `proposed` one may be another."""
    found = []
    for word_class, table in enumerate(_tables(code)):
        if word not in table:
            continue
        is_other = table.get(proposed) == proposed and table[word] != word
        for lemma in sorted({table[word], proposed if is_other else table[word]}):
            if word_class == VERB:
                found.append((lemma, _verb_class(word, lemma, table)))
            elif lemma[:2] == word[:2]:  # `maggiore` is listed as a form of `grande`
                found.append((lemma, word_class))
    return found


def _preceded(uses: Uses) -> list[int]:
    """In the order of `_FOLLOWS`."""
    marked = [uses.after_article, uses.after_governor, uses.after_auxiliary]
    return [*marked, sum(uses) - sum(marked)]


def _tokens(rows: list[tuple[str, str, int]], uses: Mapping[str, Uses]) -> np.ndarray:
    """How many tokens speak for each reading, which is a form, a lemma and a class."""
    words, lemmas, classes = map(np.array, zip(*rows, strict=True))
    form, lemma = (np.unique(own, return_inverse=True)[1] for own in (words, lemmas))
    paradigm = lemma * (VERB + 1) + np.minimum(classes, VERB)
    seen = np.array([_preceded(uses[word]) for word, *_ in rows])
    total = seen.sum(axis=1)
    granted = np.where(words.astype("U2") == lemmas.astype("U2"), _GRANTED[classes], _IRREGULAR)

    def shared_out(weights: np.ndarray) -> np.ndarray:
        return np.asarray(weights / np.bincount(form, weights)[form])

    def of_other_forms(tokens: np.ndarray) -> np.ndarray:
        return np.asarray(np.bincount(paradigm, tokens)[paradigm] - tokens)

    tokens = total * (np.bincount(form) == 1)[form]
    for _ in range(_ROUNDS):
        prior = shared_out((of_other_forms(tokens) + granted) * _FORM_SHARE[classes])
        shares = shared_out(tokens + prior * _TRUST * np.sqrt(total))
        tokens = (np.column_stack([shared_out(shares * own[classes]) for own in _FOLLOWS.T]) * seen).sum(
            axis=1
        )
    # An entry that lost the form of its lemma would have to be shown under another.
    return np.asarray(tokens + of_other_forms(tokens) * (words == lemmas) / 2).round(6)


def choose(uses: Mapping[str, Uses], proposal: Callable[[str], str | None], code: str) -> dict[str, str]:
    """The lemma of each of these words, which begin alike, that the dictionary with word classes has."""
    if code not in LANGUAGES:
        return {}
    rows = [(word, *own) for word in uses for own in _readings(word, proposal(word) or "", code)]
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (word, lemma, _), tokens in zip(rows, _tokens(rows, uses).tolist() if rows else (), strict=True):
        totals[word][lemma] += tokens
    return {word: max(own, key=own.__getitem__) for word, own in totals.items()}
