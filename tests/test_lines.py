"""Concordances and subcorpora, held against a scan of the text in plain Python."""

import csv
import json
import pickle
import random
import re
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import semrel_spark
from semrel_spark import UserError
from semrel_spark.method import keyness
from semrel_spark.query import subcorpora
from tests.conftest import TINY, random_corpus

GENRES = ("news", "law", "verse")
SETTINGS = TINY | {
    "examples.count": 2,
    "text.lemmatizer": "none",
    "text.keep_case": False,
    "text.drop_duplicates": True,
    "phrases.min_count": 5,
    "phrases.min_npmi": 0.7,
    "phrases.common_npmi": 0.1,
    "window.size": 3,
    "window.slots": 2,
    "run.task_bytes": 3000,
    "run.task_tokens": 2500,
}
COPIED = "a paragraph of bamx that is said twice , word for word , counts once"


@pytest.fixture(scope="module")
def records():
    texts = [text.replace("bazx", "the balx bamx ,", 3) for text in random_corpus(7)]
    texts = [f"{text}\n{COPIED}" if i in (1, 4) else text for i, text in enumerate(texts)] + [texts[2]]
    return [
        {
            "id": f"d{i}",
            "text": text,
            "genre": GENRES[i % 3],
            "date": f"{1995 + i}-0{i % 2 + 1}-15",
            "tags": ["all", f"t{i % 2}"],
        }
        for i, text in enumerate(texts)
    ]


@pytest.fixture(scope="module")
def result(spark, records, tmp_path_factory):
    """Many segments, with documents and matches across their edges."""
    folder = tmp_path_factory.mktemp("lines")
    (folder / "a.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    settings = SETTINGS | {"input.unwrap": False}
    return semrel_spark.build(folder / "a.jsonl", folder / "out", lang="en", settings=settings)


@pytest.fixture(scope="module")
def paragraphs(records):
    """Those that count, each with its record."""
    found = [(record, line.split()) for record in records[:-1] for line in record["text"].split("\n")]
    return [(record, words) for record, words in found if (record["id"], words) != ("d4", COPIED.split())]


def random_query(rng, words):
    """In CQL, and as a regular expression over words that each end in a space."""
    query, pattern = [], ""
    for _ in range(rng.randint(1, 3)):
        a, b = rng.sample(words, 2)
        token, own = rng.choice(
            [
                (f'"{a}"', a),
                (f'[lemma="{a}"]', f"(?i:{a})"),
                (f'[word="{a.upper()}"%c | word="{b}"]', f"(?i:{a})|{b}"),
                (f'[word="{a[0]}.*" & !(word="{b}")]', f"(?!{b} ){a[0]}\\S*"),
                (f'[word!="{a}"]', f"(?!{a} )\\S+"),
                ("[]", "\\S+"),
            ]
        )
        times = rng.choice(["", "", "?", "{0,3}", "{2}", "{1,2}"]) if query or rng.random() < 0.5 else ""
        query.append(token + times)
        pattern += f"(?:(?:{own}) ){times}"
    return " ".join([*query, f'"{(last := rng.choice(words))}"']), f"{pattern}{last} "


@pytest.mark.parametrize("seed", range(40))
def test_a_query_finds_what_a_scan_does(result, paragraphs, seed):
    query, pattern = random_query(
        random.Random(seed), ["pax", "vox", "nox", "the", "of", "balx", "bamx", "belx"]
    )
    expected = []
    for record, words in paragraphs:
        for start in range(len(words)):
            spans = (" ".join(words[start:end]) for end in range(start + 1, min(start + 11, len(words)) + 1))
            if match := next((span for span in spans if re.fullmatch(pattern, span + " ")), None):
                expected.append((record["id"], match))
    assert [(line.document, line.match) for line in result.lines(query, None)] == expected


def test_every_count_leads_to_as_many_lines(result):
    def total(query, **only):
        return result.lines(query, 1, **only).total

    assert {True, False} == set(result.table("merges")["loose"].to_pylist())
    for row in result.frequencies(n=None):
        assert total(row.word) == row.count
    for row in result.frequencies("forms", n=None):
        assert total(f'"{row.word}"') == total(f'"{row.word}"%l') == row.count
    for row in [*result.collocations(n=100), *result.collocations("rex", n=None)]:
        assert total(" ".join(row.words)) == row.count
    for word in [*result.words[:4], *[word for word in result.words if " " in word][:3], "balx", "bamx"]:
        assert total(word, alone=True) == result.frequency(word)
        for row in (
            row for kind in ("window", "place", "coordination") for row in result.contexts(word, 3, kind)
        ):
            assert total(word, near=row.pattern) == row.count
        for row in result.collocates(word, n=3, measure="count"):
            assert total(word, near=row.word) == row.count
        for row in result.sketch(word, 2):
            assert total(word, relation=row.relation, collocate=row.word) == row.count


def test_lines_are_the_text_as_written(real, speeches):
    texts = {name: " ".join(own.split()) for name, own in speeches.items()}
    for line in [*real.lines("tariff", None), *real.lines('"of" "the" []? "Treasury"', 30, seed=1)]:
        assert "".join(line[:3]) in texts[line.document]
    assert all(
        "navy" in "".join(line[:3]).lower() or "navies" in "".join(line[:3]).lower()
        for line in real.lines("army", near="navy")
    )


def test_a_letter_is_one_of_any_script(build):
    result = build(["český lůj , les"], {"examples.count": 1, "run.collocations_only": True}, lang="cs")
    assert [line.match for line in result.lines(r'"\w+|[\w-]"')] == ["český", "lůj", "les"]
    assert result.lines('"[[:lower:]]+"').total == 3
    assert [line.match for line in result.lines(r'"\W"')] == [","] and result.sketch("lůj")


def test_sorting_and_sampling(result):
    every = result.lines("vox", None)
    some = result.lines("vox", 20, seed=3)
    assert some == result.lines("vox", 20, seed=3) != result.lines("vox", 20, seed=4)
    assert len(some) == 20 and some.total == len(every) and set(some) <= set(every)
    right = [line.after.lower().split()[:3] for line in result.lines("vox", None, sort="right")]
    left = [line.before.lower().split()[::-1][:3] for line in result.lines("vox", None, sort="left")]
    assert right == sorted(right) and left == sorted(left) and len(left) == len(every)


@pytest.mark.parametrize(
    ("where", "test"),
    [
        ({"genre": "news"}, lambda record: record["genre"] == "news"),
        ({"genre": ["law", "verse"], "tags": "t1"}, lambda r: r["genre"] != "news" and "t1" in r["tags"]),
        (["date>=2000", "date<=2003"], lambda record: "2000" < record["date"] < "2004"),
        (["date.decade=1990, 2010", "genre<>law"], lambda r: r["date"][2] in "91" and r["genre"] != "law"),
        (["name~^d1"], lambda record: record["id"].startswith("d1")),
    ],
)
def test_counts_in_some_documents(result, paragraphs, where, test):
    counts, documents, rest = Counter(), {}, Counter()
    for record, words in paragraphs:
        for size in range(1, 6):
            for start in range(len(words) - size + 1):
                item = " ".join(words[start : start + size]).lower()
                (counts if test(record) else rest)[item] += 1
                documents.setdefault(item, set()).update([record["id"]] * test(record))
    words = sum(count for item, count in counts.items() if item.isalnum())
    listed = result.frequencies(n=None, where=where)
    assert {row.word for row in listed} >= {item for item in counts if item.isalnum()}
    for row in listed:
        assert (row.count, row.documents) == (counts[row.word], len(documents[row.word]))
        assert row.per_million == pytest.approx(row.count * 1e6 / words)
    assert sum(row.count for row in result.frequencies("forms", None, where=where)) == words
    for row in [*result.collocations(n=None, where=where), *result.collocations("rex", where=where)]:
        whole, left = (" ".join(own).lower() for own in (row.words, row.words[:-1]))
        assert (row.count, row.left_count, row.total) == (counts[whole], counts[left], words)
    for row in [*result.keywords(where=where), *result.keywords(where=where, terms=True)]:
        assert (row.count, row.reference_count) == (counts[row.word.lower()], rest[row.word.lower()])
    assert result.lines("pax vox", where=where).total == counts["pax vox"]
    for row in result.sketch("balx", where=where, relation="_ X", min_count=1):
        if row.word == "pax":  # with a capital, it is taken for a name
            continue
        assert (row.count, row.word_count) == (counts[f"balx {row.word}"], counts[row.word])


def test_keywords_and_trends(result, real, paragraphs):
    names = {word for record, words in paragraphs if record["genre"] == "law" for word in words}
    others = {word for record, words in paragraphs if record["genre"] != "law" for word in words}
    assert {row.word for row in result.keywords(where={"genre": "law"}, n=8)} <= names - others
    against = result.keywords(where={"genre": "law"}, against=["genre=news,verse"])
    assert against == result.keywords(where={"genre": "law"})
    for row in [*real.keywords(result, n=5), *real.keywords(result, n=5, terms=True)]:
        assert (row.count, row.reference_count) == (real.lines(row.word, 1).total, 0)
    trend = result.trend("pax", "genre")
    assert [row.value for row in trend] == sorted(GENRES)
    for row in trend:
        own = [word.lower() for record, words in paragraphs if record["genre"] == row.value for word in words]
        assert (row.count, row.words) == (own.count("pax"), sum(map(str.isalnum, own)))
    assert [row.value for row in result.trend("pax", "date.decade")] == ["1990", "2000", "2010", "2020"]


def test_keyness_has_its_published_values():
    def counts(a, a_words, b, b_words):
        return keyness.Counts(np.array([a]), np.array([b]), a_words, b_words)

    # Sketch Engine's documentation of simple maths: `shard` in the BNC against ukWaC.
    assert keyness.simple_maths(counts(35, 112_289_776, 263, 1_559_716_979), 1).round(4) == 1.1224
    # Lancaster's log-likelihood wizard, as the CLiC project records its answers.
    for a, b, expected in ((540, 7525, 534.64), (29, 504, 20.50), (16, 650, 0.32), (540, 0, 4180.78)):
        assert keyness.log_likelihood(counts(a, 116_000, b, 5_451_382)).round(2) == expected
    assert keyness.log_likelihood(counts(0, 10_000, 536, 100_000)).round(2) == -102.17
    # WordSmith's manual: a log ratio of 3 means 8 times as frequent.
    assert keyness.log_ratio(counts(80, 1000, 20, 2000)) == 3


def test_examples_are_whole_plain_sentences(build):
    good = "The old ferry crosses the river twice a day in the summer."
    faulty = [
        "Ferry",
        "It was a ferry (see p. 12; cf. [3]) of 1,200 tons.",
        "They met at the Harpers Ferry Inn with John Brown in 1859.",
        "the ferry " + "and the boat " * 30,
    ]
    text = f'"Wait!" he said. {good} Then it rained on example.org for days.'
    result = build([*faulty, text, text], {"examples.count": 1, "phrases.merge": False})
    assert ["".join(line[:3]) for line in result.examples("ferry")] == [good]
    assert len(result.examples("ferry", 9)) == 5


def test_a_czech_example_has_its_subject(build):
    good = "Babička viděla na louce za vesnicí koně a krávy."
    texts = ["Viděla na louce za vesnicí koně a krávy babičky.", "Babička a kůň a kráva na louce za vesnicí."]
    filler = "Babičce a babičku s babičkou, babičky."
    result = build([*texts, good, filler], {"text.lang": "cs", "examples.count": 1, "phrases.merge": False})
    assert ["".join(line[:3]) for line in result.examples("louka")] == [good]


def test_a_sketch_asks_less_of_less_text(real):
    assert min(row.count for row in real.sketch("war")) == 3
    assert {row.documents for row in real.sketch("war", where=["file~^1942"])} == {1}


def test_stability_follows_the_evidence(real):
    rows = real.stability("army", 10)
    assert [row[:2] for row in rows] == real.similar("army", 10) and rows == real.stability("army", 10)
    assert rows[0].word == "troop" and rows[0].stability > 0.95 > rows[-1].stability
    common, rare = (
        [row.stability for word in words for row in real.stability(word)]
        for words in (real.words[100:103], real.words[-3:])
    )
    assert np.mean(common) > np.mean(rare)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lines", '[word="a"'], "needs &, | or ] at its end"),
        (["lines", '[pos="N"]'], "needs word, lemma or tag"),
        (["lines", '[tag="N"]'], "has no tags"),
        (["lines", '"(a"'], "cannot use the pattern"),
        (["lines", "[]{0,99}"], "up to 50 tokens"),
        (["lines", r'"\bpax"'], "one whole token"),
        (["lines", '"pax vox"'], "Quote each word"),
        (["lines", '"pax"{1 2}'], "needs a token"),
        (["lines", '"pax"', "--alone"], "not to a query in CQL"),
        (["lines", "pax", "--where", "genre>=2000"], "No document has such a genre"),
        (["lines", "pax", "--where", "\udcff=1"], "No document has a field"),
        (["lines", "[]?"], "at least 1 token"),
        (["lines", "[" + "(" * 5000], "fewer parentheses"),
        (["lines", "paxx"], "does not occur"),
        (["lines", "balx", "--sense", "9"], "no sense 9"),
        (["lines", "pax", "--relation", "obj"], "has no relation 'obj'"),
        (["lines", "pax", "--alone", "--near", "vox"], "Ask for one of"),
        (["lines", "pax", "--examples", "--sort", "left"], "--sort has no effect"),
        (["lines", "pax", "--where", "genre"], "is no condition"),
        (["lines", "pax", "--where", "kind=x"], "They have date, file, genre, name, tags"),
        (["lines", "pax", "--where", "genre=News"], "Its values are law, news, verse"),
        (["lines", "pax", "--out", "a.xlsx"], ".csv"),
        (["sketch", "the"], "stop word"),
        (["keywords"], "something to compare"),
        (["keywords", "--where", "tags=all"], "one side empty"),
    ],
)
def test_mistakes_are_named(cli, result, arguments, message):
    status, _, errors = cli(arguments[0], result.root, *arguments[1:])
    assert status == 2 and message in errors


def test_saved_lines_stay_text(cli, awkward, tmp_path):
    assert cli("lines", awkward.root, "=cmd", "--out", tmp_path / "a.csv")[0] == 0
    rows = list(csv.DictReader((tmp_path / "a.csv").open(encoding="utf-8-sig")))
    assert len(rows) == awkward.lines("=cmd").total > 50 and {row["match"] for row in rows} == {"'=cmd"}
    assert {line.match for line in awkward.lines('"q"')} == {'"q"'}


def test_a_result_without_its_text_says_why(cli, build, result, tmp_path):
    silent = build(["red fox and red hen"])
    with pytest.raises(UserError, match="examples.count=0"):
        silent.lines("red")
    assert {row.form for row in silent.sketch("red")} == {""} and not silent.examples("red")
    copy = Path(shutil.copytree(result.root, tmp_path / "copy"))
    tokens = next(copy.glob("tokens/*/0.tokens"))
    tokens.write_bytes(b"\x05" + tokens.read_bytes()[1:])
    assert "is damaged" in cli("lines", copy, "pax", "--all")[2]
    shutil.rmtree(copy / "tokens")
    assert "`tokens` was not copied" in cli("sketch", copy, "pax")[2]
    assert len(semrel_spark.load(copy).examples("balx")) == 2
    shutil.unpack_archive(Path(__file__).parent / "results/format-1.zip", old := tmp_path / "old")
    for command in (
        ["lines", "cat"],
        ["sketch", "cat"],
        ["trend", "cat", "--by", "file"],
        ["keywords", "--where", "a=b"],
    ):
        assert re.search("format 1.*Build it again", cli(command[0], old, *command[1:])[2])
    assert "Key words" in cli("keywords", old, result.root)[1]


def test_a_segment_with_more_forms_than_two_bytes_can_number(build):
    rng = random.Random(0)
    words = [f"w{i}x" for i in range(70_000)]
    text = [*words, *rng.choices(words[65_000:66_000] + words[:50], k=20_000)]
    settings = {"vocabulary.min_count": 5, "collocations.min_count": 3, "examples.count": 1}
    result, counts = build([" ".join(text)], settings, lang="none"), Counter(text)
    assert {row.word: row.count for row in result.frequencies("forms", None)} == counts
    for word in words[65_529:65_539]:
        expected = [" ".join(text[i + 1 : i + 15]) for i, own in enumerate(text) if own == word]
        assert [line.after.strip() for line in result.lines(word, None)] == expected
        assert result.lines(word, alone=True).total == result.frequency(word) == counts[word]
    assert [line.match for line in result.lines('"w655..x"', None)] == [
        own for own in text if own[:4] == "w655" and len(own) == 7
    ]


@pytest.mark.parametrize("count", [0, 1, 12, 200])
def test_rows_of_forms_equal_single_forms(real, count):
    text = real.text
    edges = [0, text.size, *(segment.start for segment in text.segments), *text._dropped[0][:50]]
    offsets = (np.array(edges)[:, None] + np.arange(-20, 20)).ravel()
    assert (
        text.forms_around(offsets, -5, count) == text.forms_at(offsets[:, None] - 5 + np.arange(count))
    ).all()


def test_an_example_is_not_cut_at_an_abbreviation_or_taken_from_among_formulas(build):
    good = "The old ferry was built c. 1900 and still crosses the river in the summer."
    among_formulas = "A ferry crosses the river twice a day in the summer. Let x be y if z is , or else ."
    result = build([among_formulas, good], {"examples.count": 1, "phrases.merge": False})
    assert ["".join(line[:3]) for line in result.examples("ferry")] == [good]


def test_the_form_of_a_row_runs_on_as_most_of_its_uses_do(build):
    texts = [f"We {verb} the Monte Carlo method." for verb in ("tried", "liked", "taught")]
    rows = build(texts, {"examples.count": 1, "phrases.merge": False}).sketch("method", relation="X _")
    assert [(row.word.lower(), row.form) for row in rows] == [("carlo", "Monte Carlo method")]


@pytest.mark.parametrize(
    ("condition", "inside", "outside"),
    [
        ("x>1000", ["1234.5", "1e4"], ["1e-05", "999", "many"]),
        ("x>=2019/6/1", ["2019-06-01", "2019-11-02 13:00", "2020"], ["2019-05-31", "8/16/2020"]),
        ("x<='2019-06-01T12:00'", ["2019-06-01 12:00:59"], ["2019-06-01 13:00:00"]),
        ("x>=4 and y=1", [], ["5"]),
        ("x<m", ["law"], ["news", "3"]),
    ],
)
def test_an_order_holds_between_values_of_one_kind(condition, inside, outside):
    ((_, test),) = subcorpora._conditions([condition])
    assert [*filter(test, inside + outside)] == inside


def test_what_a_user_of_pandas_passes(result, real):
    assert result.documents(where={"genre": np.array(["law"])}) == result.documents(where={"genre": "law"})
    assert pickle.loads(pickle.dumps(real)).similar("army", None) == real.similar("army", 50)
    assert real.phraser().apply(iter(["Tom &amp;<br>Jo", np.nan])).to_pylist() == [["Tom", "&", "Jo"], None]
    with pytest.raises(UserError, match="one string"):
        real.similar(["army", "navy"])
