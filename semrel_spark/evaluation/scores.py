"""The measures. What a result lacks counts against it, so dropping a word never helps."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from semrel_spark.errors import UserError
from semrel_spark.query import comparison, entries
from semrel_spark.query.result import Result


class Score(NamedTuple):
    set: str
    measure: str
    value: float | None
    items: int
    coverage: float  # the share of items whose words all have entries


class _Words:
    """The entries of some gold words, looked up and read at once."""

    def __init__(self, result: Result, words: Iterable[str]) -> None:
        self._result, typed = result, set(words)
        result.term_index.term_ids(
            [word for phrase in typed for word in phrase.split()]
        )  # one search for all
        self.ids = {word: found for word in typed if (found := entries.find(result, word)) is not None}
        self._lists: dict[int, comparison.ContextList] = {}

    def distance(self, a: str, b: str) -> float:
        if a not in self.ids or b not in self.ids:
            return math.inf
        if not self._lists:
            ids = list(self.ids.values())
            self._lists = dict(zip(ids, comparison.load_lists(self._result, ids), strict=True))
        pair = self.ids[a], self.ids[b]
        return comparison.distance(self._result, pair, [self._lists[word] for word in pair])


def pair_ratings(result: Result, name: str, pairs: Sequence[tuple[str, str, float]]) -> list[Score]:
    """Spearman's correlation: with pairs that have no distance as the farthest, and without unknown words."""
    from scipy.stats import spearmanr

    words = _Words(result, (word for pair in pairs for word in pair[:2]))
    distances, ratings = np.array([(min(words.distance(a, b), 1e18), rating) for a, b, rating in pairs]).T
    covered = np.array([a in words.ids and b in words.ids for a, b, _ in pairs])

    def correlation(rows: np.ndarray) -> float | None:
        varies = len(set(distances[rows])) > 1 and len(set(ratings[rows])) > 1
        return -float(spearmanr(distances[rows], ratings[rows])[0]) if varies else None

    measured = {"spearman": np.ones_like(covered), "spearman_covered": covered}
    return [
        Score(name, measure, correlation(rows), len(pairs), float(covered.mean()))
        for measure, rows in measured.items()
    ]


def purity(result: Result, name: str, categories: Mapping[str, str]) -> list[Score]:
    """Dendrogram purity (Heller & Ghahramani 2005).

    For two words of one category: that category's share of the labelled words under their lowest common
    node. Averaged over all such pairs. A word with no leaf of its own joins at the root.
    """
    sizes = Counter(categories.values())
    apart = Counter({category: math.comb(size, 2) for category, size in sizes.items()})
    if not (pairs := apart.total()):
        raise UserError(f"{name}: no category has two words.")
    ids = _Words(result, categories).ids
    groups = {
        ids[word]: Counter([category]) for word, category in reversed(list(categories.items())) if word in ids
    }
    total = 0.0
    for node, sides in enumerate(result.dendrogram.linkage()[:, :2].astype(int).tolist(), len(result.words)):
        if found := sorted((groups.pop(side) for side in sides if side in groups), key=len):
            merged = groups[node] = found.pop()
            for other in found:
                labelled = merged.total() + other.total()
                for category, count in other.items():
                    apart[category] -= (met := count * merged[category])
                    merged[category] += count
                    total += met * merged[category] / labelled
    total += sum(count * sizes[category] for category, count in apart.items()) / len(categories)
    return [Score(name, "purity", total / pairs, len(categories), len(ids) / len(categories))]


def outliers(result: Result, name: str, sets: Sequence[tuple[list[str], list[str]]]) -> list[Score]:
    """Outlier detection (Camacho-Collados & Navigli 2016).

    A group and one outlier are ranked by their summed distance to the others. `accuracy` is how often the
    outlier is the farthest; `position` is the share of the group that is nearer than it.
    """
    words = _Words(result, (word for group, odd in sets for word in group + odd))
    positions, covered = [], 0
    for group, odd in sets:
        for outlier in odd:
            known = all(word in words.ids for word in [*group, outlier])
            covered += known
            distances = np.zeros((len(group) + 1,) * 2)
            for (i, a), (j, b) in combinations(enumerate([*group, outlier]), 2):
                distances[i, j] = distances[j, i] = min(words.distance(a, b), 1e9)
            sums = distances.sum(axis=0)
            positions.append(np.mean(sums[:-1] < sums[-1]) if known else 0)
    measured = {"accuracy": np.mean(np.equal(positions, 1)), "position": np.mean(positions)}
    return [
        Score(name, m, float(value), len(positions), covered / len(positions))
        for m, value in measured.items()
    ]
