"""Kinds of relation, and the synonym file that is made of them."""

import csv
import json
import os
import random
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import semrel_spark
from semrel_spark import UserError
from semrel_spark.export import harms
from semrel_spark.export.rules import Rule, read
from semrel_spark.kernels import relations as kernel
from semrel_spark.kernels import trie
from semrel_spark.method import classifier, weighing
from semrel_spark.method.abbreviations import long_form
from tests import jars
from tests.conftest import TINY, random_corpus, write_jsonl


@pytest.fixture
def export(cli, tmp_path):
    def run(result, *options, kind="synonyms"):
        status, _, errors = cli("export", result.root, kind, tmp_path / "out.txt", *options)
        assert status == 0, errors
        return tmp_path / "out.txt"

    return run


def rules(path):
    return [set(line.split(", ")) for line in path.read_text().splitlines() if line[0] != "#"]


def lucene(*arguments):
    command = [
        "java",
        "-cp",
        os.pathsep.join(jars.fetch(*jars.LUCENE)),
        Path(__file__).with_name("ReadSynonyms.java"),
    ]
    return subprocess.run(
        [*command, *arguments], capture_output=True, text=True, check=True
    ).stdout.splitlines()


@pytest.mark.parametrize("seed", range(5))
def test_cues_are_counted_as_a_scan_does(seed):
    rng, words = random.Random(seed), 600
    used = [0, 1, 2, 513, 514]  # some share a bit of the sketches
    pairs = sorted(rng.sample([(a, b) for a in used for b in used if a < b], 6))
    names = {
        "or": kernel.OR,
        ",": kernel.COMMA,
        "either": kernel.FRAMING,
        "the": kernel.FILLER,
        "(": kernel.BRACKET,
    }
    text = [".", *rng.choices([*used, *names, "."], k=3000), *"......"]
    expected = Counter()
    for i, j in ((at, at + step) for at in range(len(text) - 6) for step in range(1, 6)):
        between, pair = text[i + 1 : j], (text[i], text[j])
        if "." not in between and (own := next((p for p in (pair, pair[::-1]) if p in pairs), None)):
            cue = (
                min([kernel.FILLER, *(names.get(token, 99) for token in between)])
                if between
                else kernel.ADJACENT
            )
            if set(between) & set(used):
                cue = kernel.NEARBY
            elif cue == kernel.OR and text[i - 1] == "either":
                cue = kernel.FRAMED
            elif cue == kernel.OR and between[0] == "," != text[i - 1]:
                cue = kernel.GLOSS
            expected[(2 * pairs.index(own) + (own != pair)) * kernel.CUES + cue] += 1
    ids = np.array(
        [-1 if own == "." else words + names[own] if own in names else own for own in text], np.int32
    )
    sketches = np.zeros((words, 8), np.int64)
    for a, b in (*pairs, *(pair[::-1] for pair in pairs)):
        sketches[a, b >> 6 & 7] |= 1 << (b & 63)
    classes = np.append(np.full(words, kernel.CONTENT), np.arange(kernel.CONTENT + 1)).astype(np.int8)
    table = trie.index_keys(np.array([a << 32 | b for a, b in pairs]))
    starts = np.flatnonzero((ids >= 0) & (ids < words))
    assert Counter(kernel.cues(ids, starts, classes, sketches, table).tolist()) == expected


def test_what_lists_and_neighbours_share():
    rng = np.random.default_rng(0)
    dense, groups = (
        rng.integers(0, 9, (12, 30)) * (rng.random((12, 30)) < 0.5),
        rng.integers(0, 3, 30).astype(np.int8),
    )
    owners, columns = np.nonzero(dense)
    vectors = (
        np.searchsorted(owners, np.arange(13)),
        columns.astype(np.int32),
        dense[owners, columns].astype(np.int16),
    )
    firsts, seconds = (np.array(own) for own in np.nonzero(~np.eye(12, dtype=bool)))
    nearest = np.array([[*rng.permutation(np.delete(np.arange(12), a))[:5], -1] for a in range(12)], np.int32)
    found = (
        kernel.overlaps(firsts, seconds, *vectors, 30, groups, 3),
        kernel.circles(firsts, seconds, nearest, 3),
    )
    for a, b, sums, circles in zip(firsts, seconds, *found, strict=True):
        for group, own in enumerate(sums.tolist()):
            x, y = dense[[a, b]][:, (groups == group) & (dense[a] * dense[b] > 0)]
            assert own == [x @ y, x @ x, y @ y, len(x)]
        mine, theirs = nearest[[a, b], :5].tolist()
        rank, votes = (
            mine.index(b) + 1 if b in mine else 7,
            sum(b in nearest[other, :3] for other in mine[:3]),
        )
        assert circles.tolist() == [rank, len({*mine} & {*theirs}), len({*mine[:3]} & {*theirs[:3]}), votes]


@pytest.mark.parametrize(
    ("short", "before", "expected"),
    [
        ("FBI", "agents of the Federal Bureau of Investigation", "Federal Bureau of Investigation"),
        ("DNA", "made of deoxyribonucleic acid", "deoxyribonucleic acid"),
        ("TV", "on television", "television"),
        (
            "OPEC",
            "the Organization of Petroleum Exporting Countries",
            "Organization of Petroleum Exporting Countries",
        ),
        ("CUC", "the city council", ""),
        ("USA", "born in Boston", ""),
    ],
)
def test_long_forms(short, before, expected):
    assert long_form(short, before, {"of"}) == expected


def test_kinds_on_a_corpus_that_the_model_has_not_seen(real, cli):
    assert (
        real.relation("increase", "decrease").kind == real.relation("direct", "indirect").kind == "opposite"
    )
    assert real.relation("army", "wheat") is None
    rows = real.relations(n=None)
    assert [row.confidence for row in rows] == sorted((row.confidence for row in rows), reverse=True)
    assert len({frozenset(row[:2]) for row in rows}) == len(rows) and rows[-1].confidence >= 0.1
    assert {"synonym", "variant", "opposite", "broader", "sister"} <= {row.kind for row in rows}
    for row in real.patterns("army", "navy"):
        assert real.lines(row.pattern, 1).total == row.count and "arm" in row.example.lower()
    assert "opposite" in cli("similar", real.root, "increase", "-n", "50")[1]
    why = json.loads(cli("why", real.root, "direct", "indirect", "--json")[1])
    assert why["relation"]["kind"] == "opposite" and why["patterns"][0]["count"] > 1
    assert "decrease" in cli("relations", real.root, "increase", "--kind", "opposite")[1]


def test_a_weekly_file_of_abbreviations(spark, cli, export, tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    defined = ["Xeno Quartz Works (XQW)", "Board of Gnomes (BG)", "World Hat Office (WHO)"]
    filler = [*random_corpus(3), "who is who " * 9, "XQW and BG and WHO and KYN met"]
    filler += ["an Old Cart Trip (OCT) began"] * 4 + ["on 3 Oct and " * 30]  # mostly no abbreviation

    def run(name, texts):
        write_jsonl(corpus / name, texts)
        return semrel_spark.build(
            corpus,
            tmp_path / "result",
            lang="en",
            settings=TINY | {"phrases.merge": False, "examples.count": 1},
        )

    result = run("a.jsonl", [*filler, *(f"then the {own} left" for own in defined * 4)])
    assert {f"{row.b} ({row.a})" for row in result.relations("abbreviation")} == set(defined)
    text = (path := export(result)).read_text()
    assert {"XQW", "Xeno Quartz Works"} in rules(path)
    assert (
        "stop filter may refuse it: BG, Board of Gnomes" in text
        and "# left out" in text.split("WHO,")[0][-90:]
    )
    assert lucene(path, "XQW", "the Xeno Quartz Works closed") == ["1"]
    assert {"BG", "Board of Gnomes"} in rules(export(result, "--stop-words"))
    # A rival definition lowers the confidence, but a rule that was written stays.
    result = run(
        "b.jsonl", ["then the Kind Yak Network (KYN) left"] * 4 + ["an Xray Quiz Week (XQW) began"] * 3
    )
    assert result.relations("abbreviation", word="XQW")[0].confidence < 0.6
    assert {"XQW", "Xeno Quartz Works"} in rules(export(result))
    new = list(
        csv.DictReader(export(result, "--new", kind="review").open(encoding="utf-8-sig"), delimiter="\t")
    )
    assert {row["b"] for row in new if row["kind"] == "abbreviation"} == {
        "Kind Yak Network",
        "Xray Quiz Week",
    }
    result = run("c.jsonl", ["a week later"])
    shutil.rmtree(f"{result.root}/runs")
    for options in ((), ("--confidence", "0.58")):
        assert {"XQW", "Xeno Quartz Works"} in rules(export(result, *options))
    why = cli("why", result.root, "XQW", "Xeno Quartz Works")[1]
    assert [row.a for row in result.relations(word="xeno quartz works")] == ["XQW"]
    assert "is short for" in why and "Works (XQW)" in why

    (tmp_path / "no").write_text(
        '"a","b","kind","confidence"\n"KYN","Kind-Yak Networks","abbreviation",0.8,4\n'
    )
    (tmp_path / "yes").write_text("  # ours\nXQW => Xeno Quartz Works  # one way\nBG, Board of Gnomes\n")
    lists = "--accept", tmp_path / "yes", "--reject", tmp_path / "no"
    assert "will refuse the file for `BG," in cli("export", result.root, "synonyms", path, *lists)[2]
    text = path.read_text()
    assert "XQW => Xeno Quartz Works\n" in text and text.count("Xeno") == 1 and "KYN" not in text


def test_lucene_reads_awkward_terms(export, awkward, tmp_path):
    (tmp_path / "yes").write_text("tv, telly => television\n\xbd, \xbc\nx\\=>y, z\n", "utf-8")
    mapped = {
        tuple(line.split("\t")) for line in lucene(export(awkward, "-n", "50", "--accept", tmp_path / "yes"))
    }
    assert {("tv", "television"), ("telly", "television"), ("x=>y", "z")} <= mapped and (
        "television",
        "tv",
    ) not in mapped
    assert {"new york", "#tag", "b\\c", "1,000"} <= {a for a, _ in mapped}


@pytest.mark.parametrize(
    ("a", "b", "are_units", "reason"),
    [
        ("Louis XIV", "Louis XV", False, "number"),
        ("World War II", "Second World War", False, ""),
        ("mph", "kph", True, "units"),
        ("kilojoule", "kilocalorie", True, "units"),
        ("km", "kilometre", True, ""),
        ("mg", "microgram", True, "units"),
        ("\xb5g", "microgram", True, ""),
        ("MB", "megabit", True, "units"),
        ("GB", "GiB", True, "units"),
        ("è", "é", False, "letters"),
        ("दवा", "दवाई", False, ""),
        ("litre", "liter", True, ""),
    ],
)
def test_pairs_that_would_find_the_wrong_documents(a, b, are_units, reason):
    assert harms.harm(a, b, are_units=are_units).rpartition(" ")[2] == reason


def test_units_are_the_words_that_follow_numbers(real):
    found = {real.words[word] for word in harms.units(real, range(len(real.words)))}
    assert {"percent", "billion"} <= found and not found & {"freedom", "tariff"}


def test_reviewed_rules_carry_over(cli, export, real, tmp_path):
    assert {"army", "troop"} in rules(export(real, "-n", "2")) and {"army", "troop"} not in rules(
        export(real)
    )
    assert any({"army", "armies", "troop"} <= rule for rule in rules(export(real, "-n", "2", "--forms")))
    (tmp_path / "no").write_text("Troops, armies\r\n")
    (tmp_path / "yes").write_text("tax, levy, unheard words\naids, hiv\n")
    lists = "--accept", tmp_path / "yes", "--reject", tmp_path / "no"
    reviewed = rules(export(real, "-n", "2", "--forms", *lists))
    assert reviewed[:2] == [{"tax", "levy", "unheard words"}, {"aids", "hiv"}]
    assert not [rule for rule in reviewed if {"army", "armies"} & rule and "troop" in rule]
    (tmp_path / "no").write_text("army, trooop\n")
    assert "rejected words: trooop" in cli("export", real.root, "synonyms", tmp_path / "out", *lists)[2]


def test_retraining_follows_the_review(cli, spark, corpus, tmp_path):
    def run(settings=None):
        return semrel_spark.build(corpus, tmp_path / "out", lang="en", settings=settings)

    def share(result):
        return np.mean(
            [getattr(result.relation(a, b), "kind", "") == "synonym" for a, b, *_ in opposites[10:]]
        )

    before = run()
    opposites, sisters = before.relations("opposite", 20), before.relations("sister", 10)
    for name, rows in (("yes", opposites[:10]), ("no", sisters)):
        (tmp_path / name).write_text("".join(f"{row.a}, {row.b}\n" for row in rows))
    lists = "--accept", tmp_path / "yes", "--reject", tmp_path / "no"
    assert cli("retrain", before.root, tmp_path / "model.json", *lists)[0] == 0
    after = run({"relations.model": str(tmp_path / "model.json")})
    assert {name for name, stage in after.manifest["stages"].items() if not stage["reused"]} == {
        "relations",
        "neighbours",
        "tree",
    }
    assert share(after) > 0.5 > share(before)
    with pytest.raises(UserError, match="is no model"):
        run({"relations.model": str(tmp_path / "yes")})


def test_synonyms_are_brought_nearer_and_opposites_moved_away(real):
    def change(row):
        return real.distance(row.a, row.b) - real.distance(row.a, row.b, by_contexts=True)

    assert change(real.relation("railroad", "railway")) < 0
    assert real.distance("army", "Army and Navy") == real.distance("army", "Army and Navy", by_contexts=True)
    assert all(change(row) > 0 for row in real.relations("opposite", 10))


def test_a_kind_multiplies_the_odds_of_a_similarity():
    certain = np.eye(len(classifier.CLASSES))[[classifier.NONE, classifier.SAME, classifier.OPPOSITE]]
    found = weighing.distances(np.full(3, 0.75), certain)
    assert found[0] == 0.75 and (found * 2**30 % 1 == 0).all()
    assert weighing.odds(found) == pytest.approx(np.exp([0, 4, -4]) / 3, rel=0.02)


def test_kinds_can_leave_the_distances_alone(build, speeches):
    result = build(list(speeches.values())[150:157], {"relations.weigh": False})
    assert len(result.relations()) > 0 and result.table("neighbours") == result.table("nearest")


@pytest.mark.parametrize(
    "line",
    [
        "true;valid;synonym;0,78;100;50;some, text;",
        '"\'true","valid","synonym",0.131,7,8,"some text",""',
        "true\tvalid\tsynonym",
        "0,12,true,valid,sister,0.3,0.798",
    ],
)
def test_a_row_of_a_table_is_the_rule_of_its_terms(tmp_path, line):
    (path := tmp_path / "good.txt").write_text(f"a;b;kind;confidence\n{line}\n")
    assert read(path, "--accept") == [Rule(["true", "valid"], [])]
