"""How the two words of a sketch's row are most often written together."""

from collections import Counter

import numpy as np

from semrel_spark.corpus.language import PUNCTUATION, WORD
from semrel_spark.method import grammar
from semrel_spark.query import concordance
from semrel_spark.query.hits import Hits
from semrel_spark.query.stored import Stored

_SPELT_WHOLE = 6  # tokens
_RUNS_ON, _MOST = 2, 0.6  # tokens, and the share of a row's links that must have them
_NEARLY_ALL, _FEWEST = 0.8, 3  # of a row's links


def _run_on(store: Stored, owners: np.ndarray, edges: np.ndarray, step: int) -> np.ndarray:
    """For each link: how many tokens beyond this edge belong to the wording of its row.

    Those that most links share do, up to a word or a first preposition: `per capita income`. None do if the
    row shares more than _RUNS_ON, as a formula does that would be cut short. In English, whose nouns come
    last, the next word does if nearly every link goes on to one, whichever it is: `encompass vast areas`.
    """
    forms = store.text.forms_at(edges[:, None] + step * np.arange(_RUNS_ON + 1))
    terms, sizes = store.text.term_of[forms], np.bincount(owners)[owners]
    kinds = store.term_index.column("kind").to_numpy()[terms]
    shared, groups = ~np.logical_or.accumulate(kinds == PUNCTUATION, axis=1), owners
    for column, own in enumerate(terms.T):
        _, groups, counts = np.unique(groups << 32 | own, return_inverse=True, return_counts=True)
        shared[:, column] &= counts[groups] >= np.maximum(_MOST * sizes, _FEWEST)
    may_end = kinds == WORD
    if step < 0:
        may_end[:, 0] |= store.text.traits.take(forms[:, 0]) & grammar.CLASS == grammar.LETTERS.index("p")
    lengths = (np.arange(1, _RUNS_ON + 2) * (shared & may_end)).max(axis=1) * ~shared[:, -1]
    if step < 0 or store.term_index.language.code != "en":
        return np.asarray(lengths)
    goes_on = np.bincount(owners, may_end[:, 0])[owners] >= np.maximum(_NEARLY_ALL * sizes, 2 * _FEWEST)
    return np.asarray(np.maximum(lengths, goes_on & may_end[:, 0] & ~shared[:, -1]))


def commonest(store: Stored, links: Hits, owners: np.ndarray) -> list[str]:
    """For each row, the commonest text from one word to the other, and on: `Monte Carlo method`.

    `owners` has each link's row. They ascend from 0.
    """
    starts, ends, partners = links
    lows, highs = np.minimum(starts, partners), np.maximum(ends, partners + 1)
    is_cut = highs - lows > _SPELT_WHOLE + ends - starts - 1
    lows, highs = lows - _run_on(store, owners, lows - 1, -1), highs + _run_on(store, owners, highs, 1)
    middle = np.where(is_cut, np.where(partners < starts, partners + 1, ends), highs)
    resumed = np.where(is_cut, np.where(partners < starts, starts, partners), highs)
    heads, tails = (
        concordance.spell(store.text, *pair).to_pylist() for pair in ((lows, middle), (resumed, highs))
    )
    texts = (
        head.lstrip() + (f" \u2026 {tail.lstrip()}" if tail else "")
        for head, tail in zip(heads, tails, strict=True)
    )
    counts = Counter(zip(owners.tolist(), texts, strict=True))
    best = dict(
        sorted(counts, key=lambda pair: ("\u2026" not in pair[1], counts[pair], -len(pair[1]), pair[1]))
    )
    return [best[owner] for owner in range(len(best))]
