"""Every stage against `reference`, on random and on real text, cut into awkward shards."""

import functools
import math
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from semrel_spark.corpus.language import PUNCTUATION, STOP, WORD
from semrel_spark.corpus.tokens import words_of
from semrel_spark.method import slots
from semrel_spark.query import frames
from semrel_spark.stages import contexts
from tests import reference
from tests.conftest import random_corpus

SMALL = {"vocabulary.min_count": 5, "phrases.min_count": 5, "phrases.min_mi": 1.0, "phrases.min_npmi": 0.35}
SMALL |= {"collocations.min_count": 3, "window.min_count": 2, "run.partitions": 3, "phrases.terms": False}
BATCH = 37  # pairs in an Arrow batch: so few that most lists straddle several
TERMS = {"phrases.terms": True, "phrases.min_npmi": 0.8, "phrases.min_count": 3}
CASES = {
    "paper-random": (
        "paper",
        1,
        {"contexts.size": 20, "neighbours.rank_differences": 4, "neighbours.size": 999},
    ),
    "paper-real": ("paper", None, {"vocabulary.min_count": 12, "contexts.size": 80, "neighbours.size": 5}),
    "tuned-random": ("tuned", 2, {"contexts.size": 12, "window.slots": 2, "neighbours.size": 999}),
    "tuned-real": (
        "tuned",
        None,
        {"vocabulary.min_count": 12, "contexts.size": 40, "neighbours.size": 13} | TERMS,
    ),
}


@pytest.fixture(scope="module", params=CASES)
def case(request, build, speeches):
    preset, seed, settings = CASES[request.param]
    documents = random_corpus(seed) if seed else list(speeches.values())[150:157]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(contexts, "BATCH", BATCH)
        result = build(documents, SMALL | settings, preset=preset)
    terms = [(row["term"], row["kind"]) for row in result.table("terms").to_pylist()]
    texts = reference.analyse(documents, result)
    language = result.term_index.language
    ordered = [tuple(terms[i] for i in ids) for ids in result.table("merges")["term_ids"].to_pylist()]
    entries = [tuple(terms[i] for i in ids) for ids in result.table("vocabulary")["term_ids"].to_pylist()]
    merged = [reference.merge(text, ordered) for text in texts]
    ids = {unit: i for i, unit in enumerate(entries)}
    loose = {
        phrase
        for phrase, (is_loose,) in zip(ordered, rows(result, "merges", "loose"), strict=True)
        if is_loose
    }
    insides = [[(token,) for token in unit] for text in merged for unit in text if unit in loose]
    window = reference.window_pairs(merged + insides, ids, result.settings["window"]["size"])
    counted = Counter(unit for text in merged for unit in text)
    markers = {(terms[term],): i for i, term in rows(result, "markers", "context_id", "term_id")}
    running = Counter(token for text in texts for token in text)
    frequencies = [counted[unit] for unit in entries] + [running[term] for (term,) in markers]
    size, others = result.settings["contexts"]["size"], Counter()
    if preset == "paper":
        pairs = {key: len(distances) for key, distances in window.items() if len(distances) >= 2}
        lists = reference.mi_lists(pairs, frequencies, size)
    else:
        others = reference.place_pairs(merged + insides, ids, markers, result.settings["window"]["slots"])
        joiners = {(("and", STOP),), (("or", STOP),), (("nor", STOP),), *(((c, PUNCTUATION),) for c in ",/&")}
        joined = reference.coordinated_pairs(merged, ids, joiners & set(markers))
        others.update({(x, slots.COORDINATED, y): count for (x, y), count in joined.items()})
        lists = reference.smoothed_lists(window, others, frequencies, size)
    return SimpleNamespace(**locals())


def rows(result, name, *columns):
    return list(zip(*(result.table(name)[column].to_pylist() for column in columns), strict=True))


def test_phrases_and_which_are_merged(case):
    counts, documents = reference.count_sequences(case.texts, 5)
    words = sum(kind != PUNCTUATION for text in case.texts for _, kind in text)
    expected = {
        key: (count, len(documents[key]), counts[key[:-1]], counts[key[-1:]], words)
        for key, count in reference.phrases(counts, 3, case.language).items()
    }
    stored = rows(
        case.result, "collocations", "term_ids", "count", "documents", "left_count", "right_count", "total"
    )
    assert {tuple(case.terms[i] for i in ids): tuple(rest) for ids, *rest in stored} == expected

    accepted = reference.accepted_phrases(counts, words, case.result.settings["phrases"], case.language)
    if case.result.settings["phrases"]["terms"]:
        settings = case.result.settings["phrases"] | {"min_npmi": 0.28, "min_count": 8 * 3}
        common = reference.accepted_phrases(counts, words, settings, case.language)
        assert set() < case.loose <= common.keys() - accepted.keys()
        assert set() < set(case.ordered) - case.loose < accepted.keys()
        accepted |= common
    else:
        assert set(case.ordered) == set(accepted) != set()
    pairs = [round(accepted[phrase], 9) for phrase in case.ordered if len(phrase) == 2]
    assert pairs == sorted(pairs, reverse=True)


def test_what_stands_around_each_phrase(case):
    stored = rows(case.result, "collocations", "term_ids", "bounded_count", "governed_count", "in_name_count")
    stored = {tuple(case.terms[i] for i in ids): rest for ids, *rest in stored}
    written = [words_of(text, case.language.cutter) for text in case.documents]
    governors = {(word, STOP) for word in case.language.lists.articles + case.language.lists.adpositions}
    assert stored == reference.surroundings(case.texts, written, stored, governors)


def test_frames(case):
    prepositions = {(word, STOP) for word in case.language.lists.adpositions}
    counts = Counter()
    for text in case.texts:
        sides = [token if token in prepositions else case.terms[0] for token in (None, *text, None)]
        for before, word, after in zip(sides, text, sides[2:], strict=False):
            none = case.terms[0]
            counts.update(
                {(before, word, none), (none, word, after), (before, word, after)} - {(none, word, none)}
            )
    words = [i for i, term in enumerate(case.terms) if term[1] == WORD][:25]
    found = (row for i in words for row in frames.of_term(case.result, i).to_pylist())
    assert {tuple(case.terms[i] for i in row["term_ids"]): row["count"] for row in found} == {
        tuple(token for token in key if token != case.terms[0]): count
        for key, count in counts.items()
        if key[1] in [case.terms[i] for i in words] and count >= 3
    }


def test_documents_of_terms_and_forms(case):
    expected = Counter(token for text in case.texts for token in set(text) if token[0] != "\n")
    assert {
        case.terms[i]: n for i, n in rows(case.result, "term_documents", "term_id", "documents")
    } == expected
    forms = Counter(form for text in case.documents for form in set(words_of(text, case.language.cutter)))
    assert all(row.documents == forms[row.word] for row in case.result.frequencies("forms", None))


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
    expected |= {key: (count, count) for key, count in case.others.items()}
    stored = rows(case.result, "pairs", "word_id", "slot", "context_id", "count", "weight")
    assert {row[:3]: row[3:] for row in stored} == expected


def test_lists(case):
    result = case.result
    longest = max(
        Counter(word for word, slot in rows(result, "pairs", "word_id", "slot") if not slot).values()
    )
    assert longest > max(BATCH, case.size)  # it straddles batches, and is cut
    for word, name in enumerate(result.words):
        if case.preset == "paper":
            positions = sum(n for unit, n in case.counted.items() if unit[0][1] == WORD)
            chance = 40 * case.frequencies[word] / positions
            expected = {
                "window": [
                    (math.log2(case.pairs[word, y] / chance / case.frequencies[y]), 0, y)
                    for y in case.lists.get(word, [])
                ]
            }
        else:
            expected = {
                kind: case.lists.get((word, kind), []) for kind in ("window", "place", "coordination")
            }
        for kind, own in expected.items():
            found = result.contexts(name, kind=kind)
            assert [(row.slot, row.word) for row in found] == [
                (s, result.context_words[y]) for _, s, y in own
            ]
            assert [row.score for row in found] == pytest.approx([score for score, *_ in own], abs=1e-5)


def naive_distance(case):
    settings, lists, words = case.result.settings, case.lists, len(case.entries)
    if case.preset == "paper":
        needed = settings["neighbours"]["rank_differences"]
        return functools.cache(
            lambda a, b: reference.rank_distance(lists.get(a, []), lists.get(b, []), needed)
        )
    vectors = reference.vectors(lists, words, settings["contexts"]["topical"])
    vectors = reference.shortened(vectors, case.frequencies[:words])
    return functools.cache(lambda a, b: 1 - reference.product(vectors[a], vectors[b]) / 2**30)


def test_distances_neighbours_and_tree(case):
    result, by_contexts, words = case.result, naive_distance(case), len(case.result.words)
    size = result.settings["neighbours"]["size"]
    expected = reference.nearest(words, by_contexts, size, 1 if case.preset == "tuned" else math.inf)
    weighed = {}
    if case.preset == "tuned":
        found = rows(result, "nearest", "word_id", "neighbour_id", "distance")
        assert found == [(word, *own) for word in range(words) for own in expected[word]]
        for a, b, length in rows(result, "relations", "a_id", "b_id", "distance"):
            weighed |= {(a, b): length, (b, a): length} if length else {}
        assert weighed
        for word, own in expected.items():
            every = dict(own) | {b: length for (a, b), length in weighed.items() if a == word}
            kept = sorted(every, key=lambda b: (b not in dict(own[:10]), every[b], b))[:size]
            expected[word] = sorted(((b, every[b]) for b in kept), key=lambda pair: pair[::-1])

    def distance(a, b):
        return weighed.get((a, b)) or by_contexts(a, b)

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
