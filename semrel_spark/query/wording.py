"""How the two words of a sketch's row are most often written together."""

from collections import Counter

import numpy as np

from semrel_spark.corpus.language import PUNCTUATION, WORD
from semrel_spark.query import concordance
from semrel_spark.query.hits import Hits
from semrel_spark.query.stored import Stored

_SPELT_WHOLE = 6  # tokens
_RUNS_ON, _MOST = 2, 0.6  # tokens, and the share of a row's links that must have them


def _run_on(store: Stored, owners: np.ndarray, edges: np.ndarray, step: int) -> np.ndarray:
    """For each link: how many tokens beyond this edge most links of its row share. They end in a word.

    There are none if the row shares more than _RUNS_ON, as a formula does that would be cut short.
    """
    forms = store.text.forms_at(edges[:, None] + step * np.arange(_RUNS_ON + 1))
    kinds = store.term_index.column("kind").to_numpy()[store.text.term_of[forms]]
    shared = ~np.logical_or.accumulate(kinds == PUNCTUATION, axis=1)
    enough, groups = np.maximum(_MOST * np.bincount(owners)[owners], 3), owners
    for column, own in enumerate(forms.T):
        _, groups, counts = np.unique(groups << 32 | own, return_inverse=True, return_counts=True)
        shared[:, column] &= counts[groups] >= enough
    return np.asarray((np.arange(1, _RUNS_ON + 2) * (shared & (kinds == WORD))).max(axis=1) * ~shared[:, -1])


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
