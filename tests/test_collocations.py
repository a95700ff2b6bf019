"""Association measures, the triage, the table of collocations, and phrases applied to new text."""

import math
import pickle
from collections import Counter

import numpy as np
import pytest
from nltk import collocations as nltk

from semrel_spark import UserError
from semrel_spark.corpus.tokens import words_of
from semrel_spark.method import measures, triage
from semrel_spark.settings import TriageSettings
from semrel_spark.store.tables import arrays

# From Manning & Schütze 1999, Dunning 1993, Church & Hanks 1990, and Apache Mahout's tests.
PUBLISHED = [
    ("t", 8, 15828, 4675, 14307668, 0.9999, 5e-05),
    ("t", 20, 42, 20, 14307668, 4.4721, 5e-05),
    ("chi2", 8, 15828, 4675, 14307668, 1.55, 0.005),
    ("chi2", 59, 67, 65, 571007, 456400, 0.5),
    ("llr", 110, 2552, 221, 31777, 270.72, 0.005),
    ("llr", 8, 13, 32, 31777, 95.29, 0.005),
    ("llr", 150, 12593, 932, 14307668, 1291, 0.5),
    ("pmi", 20, 42, 20, 14307668, 18.38, 0.005),
    ("pmi", 20, 15019, 15629, 14307668, 0.29, 0.005),
    ("pmi", 7, 84, 481, 4112943, 9.48, 0.005),
    ("pmi", 29, 660, 195, 4112943, 9.9, 0.05),
    ("llr", 1, 1, 1, 2, 2.772589, 5e-07),
    ("llr", 10, 10, 10, 20, 27.72589, 5e-06),
    ("llr", 5, 2000, 5, 102000, 39.33052, 5e-06),
    ("llr", 1000, 2995, 2000, 103995, 4730.737, 0.0005),
    ("llr", 1000, 2000, 2000, 103000, 5734.343, 0.0005),
    ("llr", 1000, 2000, 2000, 102000, 5714.932, 0.0005),
]
ONLY = {"run.collocations_only": True}


@pytest.mark.parametrize("row", PUBLISHED)
def test_published_scores(row):
    name, *counts, published, tolerance = row
    assert measures.MEASURES[name](measures.table(*counts)) == pytest.approx(published, abs=tolerance)


def test_margins_whose_product_overflows():
    counts = measures.table(*np.array([[10**8], [5 * 10**9], [5 * 10**9], [10**12]]))
    assert measures.pmi(counts) == pytest.approx(2) and measures.t_score(counts) == pytest.approx(7500)
    assert measures.log_dice(counts) == pytest.approx(14 + math.log2(0.02))


def test_words_that_avoid_each_other_score_below_zero():
    assert measures.log_likelihood(measures.table(1, 1000, 1000, 10_000)) < -100


def test_agreement_with_nltk_on_real_text(build, speeches):
    text = list(speeches.values())[100]
    words = [word for word in words_of(text.lower()) if word.isalpha()]
    result = build([" ".join(words)], ONLY | {"collocations.min_count": 2}, lang="none")
    finder = nltk.BigramCollocationFinder.from_words(words)
    finder.apply_freq_filter(2)
    theirs = {"pmi": "pmi", "t": "student_t", "chi2": "chi_sq", "llr": "likelihood_ratio"}
    for name, other in theirs.items():
        expected = dict(finder.score_ngrams(getattr(nltk.BigramAssocMeasures, other)))
        found = {row.words: getattr(row, name) for row in result.collocations(size=2, n=None)}
        assert {words: abs(s) if name == "llr" else s for words, s in found.items()} == pytest.approx(
            expected, abs=1e-6
        )


@pytest.mark.parametrize("documents", [["one two three four"] * 30, ["lone pair"], ["ha ha ha ha ha ha ho"]])
def test_degenerate_corpora_give_finite_scores(build, documents):
    result = build(documents, {"phrases.merge": False, "window.size": 50}, lang="none")
    assert (rows := result.collocations(n=None))
    for row in rows:
        assert all(math.isfinite(getattr(row, name)) for name in measures.MEASURES) and -1 <= row.npmi <= 1
        assert row.count <= min(row.left_count, row.right_count)
        assert row.total >= row.left_count + row.right_count - row.count
    for name in measures.MEASURES:
        assert all(math.isfinite(row.score) for row in result.collocates(result.words[0], measure=name))


def test_the_minimum_count_holds_under_every_measure(build):
    result = build(
        ["seen four"] * 4 + ["met five"] * 5,
        {"collocations.min_count": 5, "window.min_count": 5, "phrases.merge": False},
        lang="none",
    )
    for name in measures.MEASURES:
        assert [row.words for row in result.collocations(measure=name)] == [("met", "five")]
        assert (
            len(result.collocates("seen", measure=name)),
            len(result.collocates("met", measure=name)),
        ) == (0, 1)


def test_every_row_can_be_recomputed_from_its_own_counts(real):
    rows = real.table("collocations")
    counts = measures.Table(
        *(c.astype(float) for c in arrays(rows, "count", "left_count", "right_count", "total"))
    )
    for name, measure in measures.MEASURES.items():
        assert rows[name].to_numpy() == pytest.approx(measure(counts), abs=1e-9)


@pytest.mark.parametrize("points", [np.ones((1000, 3)), np.eye(3), np.zeros((0, 3))])
def test_triage_of_equal_or_few_points(points):
    mixture = triage.fit(points, TriageSettings())
    assert np.isfinite(mixture.centroids).all() and (mixture.groups(points) > 0).all()


def test_triage_excludes_a_weak_group_and_keeps_strays():
    rng = np.random.default_rng(0)
    points = np.vstack(
        [rng.normal(0.1, 0.01, (500, 3)), rng.normal([0.6, 0.1, 0.1], 0.01, (500, 3)), [[0.1, 0.2, 0.2]]]
    )
    mixture = triage.fit(points, TriageSettings(groups=2))
    groups = mixture.groups(points)
    assert mixture.excluded(0.3).tolist() == [False, False, True]
    assert set(groups[:500]) <= {0, 2} and set(groups[500:1000]) <= {0, 1}
    assert groups[-1] == 0 and (groups == 0).sum() == 10


def test_the_triage_table_accounts_for_every_bigram(real):
    groups = real.triage()
    assert {g.group: g.size for g in groups if g.size} == Counter(
        r.group for r in real.collocations(size=2, n=None)
    )
    assert all(g.excluded == (max(g.pmi, g.t, g.llr) <= 0.3) for g in groups if g.group)
    assert len(real.collocations(excluded=True, n=None)) == sum(g.size for g in groups if g.excluded)


def test_terms_come_first_and_names_are_one_filter_away(real):
    first = [" ".join(row.words) for row in real.collocations(size=2, n=30)]
    assert "fiscal year" in first and "United States" not in first
    assert real.collocations(names=True, measure="llr", n=1)[0].words == ("United", "States")
    assert all(
        "war" in map(str.lower, row.words) or "wars" in map(str.lower, row.words)
        for row in real.collocations("Wars")
    )
    assert real.collocates("year", side="left", n=1)[0].word == "fiscal"
    assert real.collocates("fiscal", side="right", n=1)[0].word == "year"


def test_the_usual_written_form_in_czech(build):
    result = build(["vysoká škola", "vysoká škola", "na vysoké škole"], ONLY, lang="cs")
    assert [(row.words, row.count) for row in result.collocations()] == [(("vysoká", "škola"), 3)]
    with pytest.raises(UserError, match="collocations only"):
        result.similar("škola")


def test_phrases_longer_than_five_words_on_request(build):
    result = build(["a b c d e f g"] * 2, ONLY | {"collocations.max_words": 7}, lang="none")
    assert [row.words for row in result.collocations(nested=False)] == [tuple("abcdefg")]


def test_learnt_phrases_in_new_text_match_the_build(build, speeches, spark):
    texts = list(speeches.values())[80:130]
    built = build(texts, {"text.drop_repeats": False, "input.unwrap": False}, tiny=False)
    phraser = pickle.loads(pickle.dumps(built.phraser()))
    assert phraser("The United States, united\nstates") == ["The", "United States", ",", "united", "states"]
    counts = Counter(token for tokens in phraser.apply(texts).to_pylist() for token in tokens)
    merged = Counter()
    for token in filter(lambda token: " " in token, counts):
        merged[built.lookup(token)] += counts[token]
    assert all(merged[word] == built.frequency(word) for word in built.words if " " in word)

    frame = spark.createDataFrame([(1, "in Great Britain"), (2, None), (3, "")], "id int, text string")
    assert [row.tokens for row in phraser.transform(frame).collect()] == [["in", "Great Britain"], None, []]


def test_the_phraser_finds_a_name_in_a_query_without_capitals(real):
    found = real.phraser().apply(["the united states", "They united states", "the United States"])
    assert list(map(len, found.to_pylist())) == [2, 3, 2]


def test_the_phraser_cuts_text_as_the_build_did(awkward):
    assert awkward.phraser()("a=>b new york </script>") == ["a=>b", "new york", "</script>"]
