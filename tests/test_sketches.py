"""Word sketches from dependencies, from tags, from position, and from a model."""

import json
import math
import random
from collections import Counter

import pytest

import semrel_spark
from semrel_spark import UserError
from semrel_spark.method import slots
from tests import conda
from tests.conftest import TINY, tables, write_jsonl

SETTINGS = TINY | {"examples.count": 1, "phrases.merge": False}
WORDS = {
    "dog": "NOUN",
    "saw": "NOUN",
    "wood": "NOUN",
    "cut": "VERB",
    "run": "VERB",
    "old": "ADJ",
    "with": "ADP",
}


def random_treebank(rng):
    """Sentences of (lemma, tag, head, label), in which any word may head any other."""
    for _ in range(150):
        lemmas = rng.choices([*WORDS], k=rng.randint(1, 40))
        yield [
            (
                lemma,
                rng.choice([WORDS[lemma], "VERB"]) if lemma == "saw" else WORDS[lemma],
                rng.choice([head for head in range(len(lemmas) + 1) if head != i]),
                "case" if lemma == "with" else rng.choice(["obj", "nsubj", "amod", "obl", "acl:relcl"]),
            )
            for i, lemma in enumerate(lemmas, 1)
        ]


def test_a_tagged_result_is_asked_and_compared_as_a_raw_one_is(spark, build, tmp_path):
    rows = [
        "they they PRON",
        "did do AUX",
        "n't not PART",
        "meet meet VERB",
        "at at ADP",
        "meetings meet NOUN",
    ]
    (tmp_path / "a.vert").write_text("".join(row.replace(" ", "\t") + "\n" for row in rows) * 40)
    settings = SETTINGS | {"run.collocations_only": True}
    columns = {"input.vertical_columns": ["word", "lemma", "tag"]}
    tagged = semrel_spark.build(tmp_path / "a.vert", tmp_path / "out", lang="en", settings=settings | columns)
    assert tagged.lines("didn't").total == 40
    raw = build(["they did not meet at meetings " * 40], settings)
    assert raw.lines("meetings").total and not raw.keywords(tagged)
    (row,) = (own for own in build(["meet " * 40], settings).keywords(tagged) if own.word == "meet")
    assert row.reference_count == 80  # `meetings` too, which only the tagger has
    with pytest.raises(UserError, match="one word"):
        tagged.lines("meet", collocate="meet at")


def test_a_sketch_counts_the_arcs(spark, tmp_path):
    sentences, lines, arcs = list(random_treebank(random.Random(1))), [], []
    for sentence in sentences:
        for i, (lemma, tag, head, label) in enumerate(sentence, 1):
            lines += [f"{i}-{i + 1}\tboth" + "\t_" * 8] * (i == 3 < len(sentence))
            lines.append(
                f"{i}\t{lemma}s\t{lemma}\t{tag}\t_\t_\t{head}\t{label}\t_\t_".replace("withs", "with")
            )
            label += ":with" * (label == "obl" and any(own[2:] == (i, "case") for own in sentence))
            if head and "with" not in (lemma, sentence[head - 1][0]):
                arcs.append((sentence[head - 1][:2], label, (lemma, tag), abs(head - i)))
        lines.append("")
    (tmp_path / "a.conllu").write_text("\n".join(lines))
    settings = SETTINGS | {"run.task_bytes": 9000, "run.partitions": 5, "window.relations": True}
    result = semrel_spark.build(tmp_path / "a.conllu", tmp_path / "out", lang="en", settings=settings)
    links = [*((a, label, b) for a, label, b, _ in arcs), *((b, f"{label}_of", a) for a, label, b, _ in arcs)]
    for word, word_class in (("dog", None), ("saw", None), ("saw", "VERB"), ("saw", "NOUN")):
        expected = Counter((label, b[0]) for a, label, b in links if a == (word, word_class or a[1]))
        rows = result.sketch(word, word_class=word_class)
        assert {(row.relation, row.word): row.count for row in rows} == expected
        for row in rows:
            assert row.score == pytest.approx(
                14 + math.log2(2 * row.count / (row.relation_count + row.word_count))
            )
            only = {"relation": row.relation, "collocate": row.word, "word_class": word_class}
            assert result.lines(word, 1, **only).total == row.count
    assert result.lines('[lemma="saw" & tag="V.*"]').total == dict(result.word_classes("saw"))["VERB"]
    # The same arcs are the thesaurus's contexts.
    expected = Counter()
    for (a, _), label, (b, _), distance in arcs:
        if a != b and distance <= 30 and (name := label.partition(":")[0]) != "acl":
            expected.update([(a, f"_ {name} {b}"), (b, f"_ {name}_of {a}")])
    pairs = [row for row in result.table("pairs").to_pylist() if row["slot"] in slots.RELATED]
    words = result.words
    found = {
        (words[r["word_id"]], slots.describe(r["slot"], words[r["context_id"]])): r["count"] for r in pairs
    }
    assert (
        found == expected
        and result.lines("dog", near="_ obj_of cut").total == expected["dog", "_ obj_of cut"]
    )


def rows_of(result, word, **options):
    return {(row.relation, row.word): (row.count, row.form) for row in result.sketch(word, **options)}


def test_a_tagged_corpus_has_relations_by_patterns(spark, tmp_path):
    text = "Banks/bank/NNS usually/usually/RB charge/charge/VBP a/a/DT high/high/JJ fee/fee/NN ././SENT "
    text += "Police/police/NN dropped/drop/VVD the/the/DT murder/murder/NN charge/charge/NN "
    text += "against/against/IN Ann/Ann/NP"
    (tmp_path / "a.vert").write_text("".join(token.replace("/", "\t") + "\n" for token in text.split()))
    result = semrel_spark.build(tmp_path / "a.vert", tmp_path / "out", lang="en", settings=SETTINGS)
    assert rows_of(result, "charge", word_class="VERB") == {
        ("nsubj", "bank"): (1, "Banks usually charge"),
        ("advmod", "usually"): (1, "usually charge"),
        ("obj", "fee"): (1, "charge a high fee"),
    }
    assert set(rows_of(result, "charge", word_class="NOUN")) == {
        ("obj_of", "drop"),
        ("compound", "murder"),
        ("nmod:against", "Ann"),
    }


def test_a_row_leads_to_its_lines_where_forms_have_several_lemmas(spark, tmp_path):
    rows = [
        *["became become known known"] * 3,
        *["well well known know"] * 5,
        "the the 1990s 1990",
        "in in 1990 1990",
    ]
    lines = ("{}\t{}\tX\n{}\t{}\tX\n\n".format(*row.split()) for row in rows)
    (tmp_path / "a.vert").write_text("".join(lines))
    result = semrel_spark.build(tmp_path / "a.vert", tmp_path / "out", lang="en", settings=SETTINGS)
    assert result.lines("became known").total == 3
    assert [line.match for word in ("1990", "1990s") for line in result.lines(word)] == ["1990", "1990s"]


def test_raw_text_has_patterns_and_says_so(cli, build):
    text = "They brew strong tea. We drank the strong tea with milk. Tea and coffee. "
    text += "A powerful engine, strong and loud."
    result = build([text, "A strong engine. A powerful engine. Powerful tea."], SETTINGS)
    assert rows_of(result, "tea") == {
        ("X _", "strong"): (2, "strong tea"),
        ("X _", "powerful"): (1, "Powerful tea"),
        ("X DET _", "drink"): (1, "drank the strong tea"),
        ("_ with X", "milk"): (1, "tea with milk"),
        ("_ PREP", "with"): (1, "tea with"),
        ("_ and/or X", "coffee"): (1, "Tea and coffee"),
    }
    sides = {(row.relation, row.word): row[2:5] for row in result.contrast("strong", "powerful")}
    assert sides["_ X", "tea"] == ("both", 2, 1) and sides["_ and/or X", "loud"] == ("a", 1, 0)
    assert "not grammar" in cli("sketch", result.root, "tea")[1]
    assert json.loads(cli("sketch", result.root, "strong", "powerful", "--json")[1])["source"].startswith(
        "position"
    )


def test_a_model_annotates_only_new_files(cli, spark, tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    write_jsonl(
        corpus / "a.jsonl", ["She saw the dog.\nHe cut the wood with a sharp saw. They left the house."]
    )
    settings = SETTINGS | {"input.annotate": conda.english_model(), "run.collocations_only": True}

    def run(out="out", lang="en"):
        return semrel_spark.build(corpus, tmp_path / out, lang=lang, settings=settings)

    run()
    added = write_jsonl(
        corpus / "b.jsonl",
        ["Raise your left hand.\x07 The wood is hard. " + "word " * 2500, "Two species live here. " * 10],
    )
    result = run()
    assert result.manifest["stages"]["corpus"]["facts"]["bytes_read"] == added.stat().st_size
    assert tables(result) == tables(run("clean"))
    assert ["".join(line[:3]) for line in result.examples('[lemma="see"]', 3)] == ["She saw the dog."]
    assert [result.lines(f'[lemma="{lemma}"]').total for lemma in ("saw", "leave", "left", "word")] == [
        1,
        1,
        1,
        2500,
    ]
    assert (
        result.lines('[lemma="specie"]').total and "specie" not in result.table("terms")["label"].to_pylist()
    )
    assert set(rows_of(result, "wood")) == {("obj_of", "cut"), ("nsubj_of", "hard")}
    assert rows_of(result, "cut")["obl:with", "saw"] == (1, "cut \u2026 saw")
    with pytest.raises(UserError, match="is for en, but --lang is cs"):
        run(lang="cs")
    status, _, errors = cli("run", corpus, "--lang", "en", "--out", tmp_path / "x", "--annotate", "en_none")
    assert status == 2 and "no spaCy model 'en_none'" in errors


def test_senses_by_grammar_group_like_collocates(cli, real):
    uses = real.uses("force")
    assert any({"naval", "military"} <= set(use.collocates) for use in uses)
    for use in uses[:3]:
        assert use.count == sum(
            real.lines("force", 1, relation=use.relation, collocate=own).total for own in use.collocates
        )
    assert uses[0].form in cli("senses", real.root, "force")[1]


def test_a_row_is_worded_whole(build):
    nouns = ["lands", "areas", "plains", "seas", "woods", "lands", "fields"]
    texts = [f"Maps encompass vast {noun}. The per capita wage {n} rose." for n, noun in enumerate(nouns)]
    result = build(texts, {"examples.count": 1})
    assert "Maps encompass vast lands" in [row.form for row in result.sketch("vast")]
    assert "per capita wage" in [row.form for row in result.sketch("wage")]
