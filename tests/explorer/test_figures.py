"""The page's figures are those of the command line, from disk and served."""

import json
import random
import re

import pytest

import semrel_spark
from semrel_spark.query.rows import cell
from tests.conftest import TINY, random_corpus
from tests.explorer.conftest import SOURCES
from tests.test_sketches import random_treebank

pytestmark = pytest.mark.parametrize("source", SOURCES)


@pytest.fixture
def answer(cli):
    def of(*arguments):
        status, out, errors = cli(*arguments, "--json")
        assert status == 0, errors
        return json.loads(out)

    return of


def shown(rows, *names):
    return [[cell(row[name]).removesuffix(".000") for name in names] for row in rows]


def sampled(result):
    rng, phrases = random.Random(1), [word for word in result.words if " " in word]
    return [rng.choice(result.words[low : 4 * low]) for low in (10, 100, 1000)] + phrases[:1]


def check_sketch(tab, answer, result, word, source):
    expected = []
    for own in answer("sketch", result.root, word, "-n", 6 if source == "disk" else 10)["sketches"]:
        relations = [*dict.fromkeys(row["relation"] for row in own["rows"])][:12]
        expected += [row for row in own["rows"] if row["relation"] in relations]
    rows = tab.rows("#sketch")
    assert [row[:2] for row in rows] == shown(expected, "word", "count")
    assert [float(row[2]) for row in rows] == pytest.approx([row["score"] for row in expected], abs=0.051)


def test_a_word(visit, answer, real, source):
    tab = visit(real, source)
    for word in sampled(real):
        tab.open(word=word)
        assert tab.rows("#neighbours") == shown(
            answer("similar", real.root, word, "-n", 12), "word", "distance", "kind"
        )
        assert tab.rows("#forms") == shown(answer("why", real.root, word)["forms"][:8], "form", "count")
        assert tab.rows("#window") == shown(answer("contexts", real.root, word, "-n", 10), "pattern", "count")
        check_sketch(tab, answer, real, word, source)


@pytest.fixture(scope="module")
def parsed(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("parsed")
    sentences = (
        "".join(
            f"{i}\t{lemma}\t{lemma}\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n"
            for i, (lemma, tag, head, label) in enumerate(own, 1)
        )
        for own in random_treebank(random.Random(2))
    )
    (folder / "bank.conllu").write_text("\n".join(sentences))
    return semrel_spark.build(
        folder / "bank.conllu",
        folder / "out",
        lang="none",
        settings=TINY | {"examples.count": 1},
        spark=spark,
    )


def test_the_sketch_of_a_parsed_corpus(visit, answer, parsed, source):
    tab = visit(parsed, source)
    for word in ["saw", *parsed.words[:2]]:
        tab.open(word=word)
        check_sketch(tab, answer, parsed, word, source)


def test_every_count_leads_to_its_lines(visit, real, source):
    tab = visit(real, source)
    for parameters in ({"word": "navy"}, {"view": "compare", "a": "army", "b": "navy"}):
        tab.open(**parameters)
        firsts = ".title .count, h3 .count, tbody tr:first-child .count"
        links = tab.locator(firsts).evaluate_all("links => links.map(own => [own.textContent, own.href])")
        for number, (count, href) in enumerate(links[:7] + links[7:][-4:]):
            with tab.leading_to("lines"):
                tab.goto(f"{href}&visit={number}")
            assert tab.inner_text("#total strong") == count, href
            assert tab.rows(".concordance") or (
                source == "disk" and re.search("(near|alone|where)=", href)
            ), href


def test_quotations_are_those_of_their_sense(visit, real, source):
    word = next(word for word in real.words[:100] if len(real.senses(word)) > 1)
    (tab := visit(real, source)).open(word=word)
    for number, sense in enumerate(real.senses(word), 1):
        own = tab.locator(".sense").nth(number - 1)
        assert own.locator("dd").first.inner_text() == ", ".join(sense.neighbours)
        lines = {(line.before[-6:], line.match) for line in real.lines(word, None, sense=number)}
        for before, match in own.locator("blockquote mark").evaluate_all(
            "all => all.map(own => [own.previousSibling?.data ?? '', own.textContent])"
        ):
            assert len(before) < 6 or (before[-6:], match) in lines
    assert tab.locator(".sense blockquote").count()


@pytest.fixture(scope="module")
def paper(build):
    return build(random_corpus(4), preset="paper")


def test_two_words(visit, answer, real, paper, source):
    for result, pairs in (
        (real, [("army", "navy"), sampled(real)[:2], sampled(real)[2:]]),
        (paper, [paper.words[3:5]]),
    ):
        tab = visit(result, source)
        for a, b in pairs:
            tab.open(view="compare", a=a, b=b)
            why = answer("why", result.root, a, b)
            assert tab.locator("#verdict strong").first.inner_text() == cell(why["distance"])
            assert tab.rows("#shared")[:10] == shown(why["shared"], "context", "count_a", "count_b", "part")
            assert tab.rows("#only-a") == shown(why["only_a"], "pattern", "count")
            assert tab.rows("#only-b") == shown(why["only_b"], "pattern", "count")
            if why["relation"]:
                assert (
                    f"{why['relation']['kind']}, with confidence {cell(why['relation']['confidence'])}"
                    in tab.inner_text("#verdict")
                )
                assert tab.rows("#patterns")[0][:2] == shown(why["patterns"], "pattern", "count")[0]


@pytest.mark.parametrize(
    "options",
    [{}, {"measure": "pmi", "size": 3}, {"measure": "count", "names": True}, {"measure": "t", "group": 2}],
)
def test_collocations(visit, real, source, options):
    (tab := visit(real, source)).open(
        view="collocations", **{name: str(own).lower() for name, own in options.items()}
    )
    expected = real.collocations(n=100, **options)
    assert [row[:2] for row in tab.rows("main")] == [[cell(row.words), cell(row.count)] for row in expected]


def test_keywords_and_trends(visit, answer, real, source):
    (tab := visit(real, source)).open(
        view="keywords", part="file.decade=1940", query="wars", **{"all-trend": 1}
    )
    keywords = answer("keywords", real.root, "--where", "file.decade=1940")
    for kind, rows in keywords.items():
        assert tab.rows(f"#key-{kind}") == shown(
            rows, "word", "count", "reference_count", "score", "documents"
        )
    trend = answer("trend", real.root, "wars", "--by", "file.decade")
    assert tab.rows("#trend") == shown(trend, "value", "count", "per_million", "words")


def test_a_form_finds_the_entry_that_counts_it(visit, real, source):
    (tab := visit(real, source)).open()
    forms = [
        row.word
        for row in random.Random(0).sample(real.frequencies("forms", 6000), 150)
        if row.word.isalpha()
    ]
    found = tab.evaluate("forms => Promise.all(forms.map(form => semrel.vocabulary.find(form)))", forms)
    assert [own["word"] for own in found] == [*map(real.lookup, forms)]
    for form, own in zip(forms, found, strict=True):
        assert own["word"] or own["reason"].split(" ", 1)[1] == real.why_missing(form).split(" ", 1)[1]
