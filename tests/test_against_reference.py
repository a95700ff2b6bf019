"""Every stage against `reference`, on random and on real text, cut into awkward shards."""

import functools
import math
from collections import Counter, defaultdict
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from semrel_spark import slots
from semrel_spark.text.language import PUNCTUATION, STOP, WORD
from tests import reference
from tests.conftest import random_corpus

SMALL = {"vocabulary.min_count": 5, "phrases.min_count": 5, "phrases.min_mi": 1.0, "phrases.min_npmi": 0.35}
SMALL |= {"collocations.min_count": 3, "window.min_count": 2, "run.partitions": 3}
CASES = {
    "paper-random": (
        "paper",
        1,
        {"contexts.size": 20, "neighbours.rank_differences": 4, "neighbours.size": 999},
    ),
    "paper-real": ("paper", None, {"vocabulary.min_count": 12, "contexts.size": 80, "neighbours.size": 5}),
    "tuned-random": ("tuned", 2, {"contexts.size": 12, "window.slots": 2, "neighbours.size": 999}),
    "tuned-real": ("tuned", None, {"vocabulary.min_count": 12, "contexts.size": 40, "neighbours.size": 7}),
}


@pytest.fixture(scope="module", params=CASES)
def case(request, build, speeches):
    preset, seed, settings = CASES[request.param]
    documents = random_corpus(seed) if seed else list(speeches.values())[150:157]
    result = build(documents, SMALL | settings, preset=preset)
    terms = [(row["term"], row["kind"]) for row in result.table("terms").to_pylist()]
    texts = reference.analyse(documents, result.term_index.language)
    ordered = [tuple(terms[i] for i in ids) for ids in result.table("merges")["term_ids"].to_pylist()]
    entries = [tuple(terms[i] for i in ids) for ids in result.table("vocabulary")["term_ids"].to_pylist()]
    merged = [reference.merge(text, ordered) for text in texts]
    ids = {unit: i for i, unit in enumerate(entries)}
    window = reference.window_pairs(merged, ids, result.settings["window"]["size"])
    return SimpleNamespace(**locals())


def rows(result, name, *columns):
    return list(zip(*(result.table(name)[column].to_pylist() for column in columns), strict=True))


def test_phrases_and_which_are_merged(case):
    counts, documents = reference.count_sequences(case.texts, 5)
    words = sum(kind != PUNCTUATION for text in case.texts for _, kind in text)
    expected = {
        key: (count, len(documents[key]), counts[key[:-1]], counts[key[-1:]], words)
        for key, count in reference.phrases(counts, 3).items()
    }
    stored = rows(
        case.result, "collocations", "term_ids", "count", "documents", "left_count", "right_count", "total"
    )
    assert {tuple(case.terms[i] for i in ids): tuple(rest) for ids, *rest in stored} == expected

    accepted = reference.accepted_phrases(counts, words, case.result.settings["phrases"])
    assert set(case.ordered) == set(accepted) != set()
    pairs = [round(accepted[phrase], 9) for phrase in case.ordered if len(phrase) == 2]
    assert pairs == sorted(pairs, reverse=True)


def test_vocabulary(case):
    counts = Counter(unit for text in case.merged for unit in text if unit[0][1] == WORD)
    documents = Counter(unit for text in case.merged for unit in set(text))
    least = case.result.settings["vocabulary"]["min_count"]
    stored = rows(case.result, "vocabulary", "count", "documents")
    expected = {unit: (count, documents[unit]) for unit, count in counts.items() if count >= least}
    assert dict(zip(case.entries, stored, strict=True)) == expected
    assert case.result.words == sorted(
        case.result.words, key=lambda word: (-case.result.frequency(word), word)
    )


def test_pairs(case):
    def weight(distance):
        return 1 if case.preset == "paper" else round(60 / distance)

    expected = {(x, 0, y): (len(d), sum(map(weight, d))) for (x, y), d in case.window.items() if len(d) >= 2}
    if case.preset == "tuned":
        markers = {
            (case.terms[term],): i for i, term in rows(case.result, "markers", "context_id", "term_id")
        }
        places = reference.place_pairs(
            case.merged, case.ids, markers, case.result.settings["window"]["slots"]
        )
        expected |= {key: (count, count) for key, count in places.items()}
        joiners = {(("and", STOP),), (("or", STOP),), (("nor", STOP),), *(((c, PUNCTUATION),) for c in ",/&")}
        joined = reference.coordinated_pairs(case.merged, case.ids, joiners & set(markers))
        expected |= {(x, slots.COORDINATED, y): (count, count) for (x, y), count in joined.items()}
    stored = rows(case.result, "pairs", "word_id", "slot", "context_id", "count", "weight")
    assert {row[:3]: row[3:] for row in stored} == expected


def test_lists(case):
    result, size = case.result, case.result.settings["contexts"]["size"]
    pairs = {key: len(distances) for key, distances in case.window.items() if len(distances) >= 2}
    found = {word: result.contexts(name) for word, name in enumerate(result.words)}
    if case.preset == "paper":
        positions = sum(unit[0][1] == WORD for text in case.merged for unit in text)
        counts = result.counts.tolist()
        for word, expected in reference.mi_lists(pairs, counts, size).items():
            assert [result.ids[context.word] for context in found[word]] == expected
            scores = [
                math.log2(pairs[word, y] * positions / (40 * counts[word] * counts[y])) for y in expected
            ]
            assert [context.score for context in found[word]] == pytest.approx(scores, abs=1e-5)
        return
    weights = {key: sum(round(60 / d) for d in distances) for key, distances in case.window.items()}
    totals = Counter()
    for (x, _), weight in weights.items():
        totals[x] += weight
    whole = sum(total**0.75 for total in totals.values())
    scores = defaultdict(dict)
    for (x, y), n in pairs.items():
        scores[x][y] = math.log2(weights[x, y] / totals[x] / (totals[y] ** 0.75 / whole)) * n / (n + 2)
    for word, own in scores.items():
        best = sorted((score for score in own.values() if score > 0), reverse=True)[:size]
        assert [context.score for context in found[word]] == pytest.approx(best, abs=1e-5)
        assert [own[result.ids[context.word]] for context in found[word]] == pytest.approx(best, abs=1e-5)


def naive_distance(case):
    result, lists = case.result, defaultdict(dict)
    for word, slot, rank, context, weight in rows(
        result, "contexts", "word_id", "slot", "rank", "context_id", "weight"
    ):
        if case.preset == "tuned":
            lists[word][slot, context] = weight * int(result.scales[word]) // 2**15
        elif rank:
            lists[word][context] = rank
    if case.preset == "paper":
        needed = result.settings["neighbours"]["rank_differences"]
        return functools.cache(lambda a, b: reference.rank_distance(lists[a], lists[b], needed))
    return functools.cache(
        lambda a, b: 1 - sum(lists[a][c] * lists[b][c] for c in lists[a].keys() & lists[b]) / 2**30
    )


def test_distances_neighbours_and_tree(case):
    result, distance, words = case.result, naive_distance(case), len(case.result.words)
    size = result.settings["neighbours"]["size"]
    expected = reference.nearest(words, distance, size, 1 if case.preset == "tuned" else math.inf)
    for word, name in enumerate(result.words):
        assert [(result.ids[other], length) for other, length in result.similar(name, size)] == expected[word]
    for a, b in np.random.default_rng(0).integers(words, size=(100, 2)).tolist():
        assert result.distance(result.words[a], result.words[b]) == (0 if a == b else distance(a, b))

    merges = rows(result, "tree", "left", "right", "left_word", "right_word", "word_distance", "height")
    if case.preset == "paper":
        assert [(height, a, b) for _, _, a, b, _, height in merges] == reference.single_link(expected)
    edges = {frozenset((a, b)): length for a, found in expected.items() for b, length in found}
    for left, right, a, b, length, _ in merges:
        lefts, rights = (set(result.dendrogram.members(side).tolist()) for side in (left, right))
        assert a in lefts and b in rights
        assert length == min(d for pair, d in edges.items() if pair & lefts and pair & rights)

    matrix, leaves = result.linkage()
    assert hierarchy.is_valid_linkage(matrix) and hierarchy.is_monotonic(matrix) and leaves == result.words
    if size >= words:
        full = np.array(
            [[0 if a == b else min(distance(a, b), 1e6) for b in range(words)] for a in range(words)]
        )
        theirs = hierarchy.cophenet(hierarchy.linkage(squareform(full), result.settings["tree"]["linkage"]))
        linked = theirs < (1 if case.preset == "tuned" else 1e6)
        assert linked.mean() > 0.9
        assert hierarchy.cophenet(matrix)[linked] == pytest.approx(theirs[linked], abs=1e-9)
