"""`semrel evaluate`, on gold files small enough to work out by hand."""

import json
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import spearmanr

from semrel_spark.evaluation.gold import read_pairs


@pytest.fixture
def evaluate(cli, real, tmp_path):
    def run(option, text):
        (tmp_path / "gold").write_text(text, "utf-8")
        status, out, errors = cli("evaluate", real.root, option, tmp_path / "gold", "--json")
        return (
            {row["measure"]: row["value"] for row in json.loads(out)} | json.loads(out)[0]
            if status == 0
            else errors
        )

    return run


PAIRS = [
    ("army", "navy", 9.5),
    ("wheat", "corn", 8.25),
    ("army", "corn", 1.0),
    ("tax", "ship", 2.5),
    ("zzz", "tax", 7.0),
]


@pytest.mark.parametrize("saved", ["{}\t{}\t{}\n", "{} {} {}\r\n", "{},{},N,{}\n", "{};{};{}\n"])
def test_pair_ratings(evaluate, real, saved):
    rows = "".join(saved.format(*pair) for pair in [("w1", "w2", "score"), *PAIRS])
    found = evaluate("--pairs", "\ufeff" + (rows.replace(".", ",") if ";" in saved else rows))
    distances, ratings = [real.distance(a, b) for a, b, _ in PAIRS[:4]], [rating for *_, rating in PAIRS]
    assert found["spearman"] == pytest.approx(-spearmanr([*distances, 9], ratings)[0])
    assert (
        found["spearman_covered"] == pytest.approx(-spearmanr(distances, ratings[:4])[0])
        and found["coverage"] == 0.8
    )


def test_a_bad_rating_is_named(evaluate):
    assert "line 2: expected two words and a rating" in evaluate("--pairs", "a\tb\t1\nc\td\thigh\n")
    assert "line 2: expected" in evaluate("--pairs", "score,word1,word2\nn/a,a,b\n1,c,d\n")


def test_purity_by_its_definition(evaluate, real):
    groups = {
        "war": "army navy ship soldier zzz",
        "farm": "wheat corn cotton farmer",
        "money": "tax bank gold loan",
    }
    labels = {word: name for name, words in groups.items() for word in words.split()}
    lines = {word: real.dendrogram.ancestors(real.ids[word]) if word in real.ids else [] for word in labels}
    shares = []
    for a, b in combinations(labels, 2):
        if labels[a] == labels[b]:
            meeting = next((node for node in lines[a] if node in lines[b]), None)
            shares.append(
                np.mean([labels[w] == labels[a] for w in labels if meeting is None or meeting in lines[w]])
            )
    found = evaluate("--categories", "word\tcategory\n" + "".join(f"{w}\t{c}\n" for w, c in labels.items()))
    assert found["purity"] == pytest.approx(np.mean(shares))


def test_outliers(evaluate):
    found = evaluate("--outliers", "wheat\ncorn\ncotton\n\nnavy\nzzz\n")
    assert (found["accuracy"], found["position"], found["coverage"]) == (0.5, 0.5, 0.5)


def test_wordnet(evaluate, real):
    def entry(word, synset):
        lemma = f'<Lemma writtenForm="{word}" partOfSpeech="n"/>'
        return f'<LexicalEntry id="{word}">{lemma}<Sense id="{word}1" synset="{synset}"/></LexicalEntry>'

    def synset(name, parent=""):
        relation = f'<SynsetRelation relType="hypernym" target="{parent}"/>' * bool(parent)
        return f'<Synset id="{name}" ili="" partOfSpeech="n">{relation}</Synset>'

    content = entry("army", "a") + entry("navy", "b") + entry("wheat", "c")
    content += synset("a", "force") + synset("b", "force") + synset("c") + synset("force")
    found = evaluate(
        "--wordnet",
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.0.dtd">\n'
        '<LexicalResource xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f'<Lexicon id="t" label="t" language="en" email="" license="" version="1">'
        f"{content}</Lexicon></LexicalResource>",
    )
    assert found["p10"] == pytest.approx(2 / 30) and found["items"] == 3
    assert "not a wordnet" in evaluate("--wordnet", "plain text\n")


def test_a_column_of_row_numbers_is_no_rating(tmp_path):
    (tmp_path / "a.csv").write_text(",word1,word2,score\n0,cat,dog,7.5\n")
    assert read_pairs(tmp_path / "a.csv") == [("cat", "dog", 7.5)]
