"""Asking a result, from Python and from the command line."""

import json
import random
import subprocess
import sys

import numpy as np
import pytest
from scipy.cluster import hierarchy

import semrel_spark
from semrel_spark import UnknownWord, UserError
from semrel_spark.query.senses import BulkFinder, of_word


def test_neighbours_make_sense(real):
    assert {"navy", "troop"} <= dict(real.similar("Armies", 5)).keys()
    assert {"tax", "duty"} <= dict(real.similar("tariff")).keys()
    assert all(real.distance("army", word) == distance for word, distance in real.similar("army", 50))


def test_lookup_takes_any_form(real):
    assert [real.lookup(form) for form in ("Universities", " UNITED  states ", "zzz", "")] == [
        "university",
        "United States",
        None,
        None,
    ]
    assert all(real.lookup(word) == word for word in real.words)


@pytest.mark.parametrize(
    ("word", "reason"),
    [
        ("univrsity", "does not occur.*Did you mean university"),
        ("the", "stop word.*text.stop_list"),
        ("1945", "number.*text.keep_numbers"),
        ("great nation", "merges stage.*phrases.min_npmi"),
        ("nation tariff", "phrases stage"),
        ("rico", "outside merged phrases such as .*Puerto Rico"),
    ],
)
def test_a_missing_word_gets_its_reason(real, word, reason):
    with pytest.raises(UnknownWord, match=reason):
        real.similar(word)


def test_shared_contexts_account_for_the_whole_similarity(real):
    found = real.why("army", "navy", n=10_000)
    assert sum(row.part for row in found.shared) == pytest.approx(1)
    assert not {row.pattern for row in found.only_a} & {row.context for row in found.shared}


def test_examples_quote_the_document_that_they_name(real, speeches):
    texts = {name: " ".join(text.split()) for name, text in speeches.items()}
    for word in [*real.words[::300], "United States"]:
        assert 1 <= len(examples := real.examples(word)) <= 3
        for before, match, after, document in examples:
            assert real.lookup(match) == word
            assert before + match + after in texts[document]


def test_a_path_climbs_and_descends(real):
    steps, links = real.path("army", "wheat"), real.chain("army", "wheat")
    (top,) = [step for step in steps if step.direction == "top"]
    assert (steps[0].words, steps[-1].words) == (["army"], ["wheat"])
    assert sum(step.size for step in steps if step is not top) == top.size
    assert top.height == max(step.height or 0 for step in steps)
    assert [link.a for link in links] + ["wheat"] == ["army"] + [link.b for link in links]
    assert [link for link in links if link.weakest] == [max(links, key=lambda link: link.distance)]


def test_separate_trees_have_no_path(awkward, cli):
    assert awkward.path("far", "plain") == awkward.chain("far", "plain") == []
    assert hierarchy.is_valid_linkage(awkward.linkage()[0])
    assert "no path" in cli("path", awkward.root, "far", "plain")[1]


def test_clusters_are_scipys_and_none_swallows_the_vocabulary(real):
    matrix, words = real.linkage()

    def groups(labels):
        return {frozenset(words[i] for i in np.flatnonzero(labels == label)) for label in set(labels)}

    by_count = real.clusters(count=300)
    assert {frozenset(c.words) for c in by_count} == groups(hierarchy.fcluster(matrix, 300, "maxclust"))
    assert {frozenset(c.words) for c in real.clusters(distance=0.95)} == groups(
        hierarchy.fcluster(matrix, 0.95, "distance")
    )
    assert real.clusters(count=2000)[0].size < 0.02 * len(words)
    assert by_count[0].size < 0.04 * len(words) and all(set(c.label) <= set(c.words) for c in by_count)
    small = real.clusters(max_size=20)
    assert sorted(word for c in small for word in c.words) == sorted(words) and small[0].size <= 20
    assert real.cluster("army", max_size=20) in small


def test_merged_pairs_of_words_come_apart(build, speeches, real, tmp_path):
    pairs = [("nuclear", "silver"), ("canal", "poverty"), ("postal", "soviet"), ("Indian", "inflation")]
    index = real.term_index
    lines = [
        f"{form} {a}" for a, b in pairs for form in index.forms_of(index.term_ids([b]))["key"].to_pylist()
    ]
    (tmp_path / "lemmas").write_text("\n".join(lines))
    settings = {"text.lemma_table": str(tmp_path / "lemmas"), "examples.count": 0}
    result = build(list(speeches.values()), settings, tiny=False)
    for a, b in pairs:
        senses = result.senses(a)
        nearest = (next(word for word in sense.neighbours if word in real.ids) for sense in senses)
        assert {min(a, b, key=lambda original: real.distance(original, word)) for word in nearest} == {a, b}
        assert sum(sense.share for sense in senses) == pytest.approx(1, abs=0.001)
    plain = "wheat cotton corn cruiser battleship gunboat postage pension rifle harbor".split()
    assert sum(len(result.senses(word)) == 1 for word in plain) >= 6
    in_bulk = BulkFinder(result)
    assert all(of_word(in_bulk, result.ids[a], 10) == result.senses(a) for a, _ in pairs)


def test_topical_leans_towards_topic_mates(spark, tmp_path):
    rng = random.Random(0)
    frames = {"noun": "the {} of", "verb": "to {} it"}
    lines = []
    for topic in list("abcd") * 100:
        kinds = rng.choices(list(frames), k=12)
        lines.append(" ".join(frames[kind].format(f"{kind}{topic}{rng.randrange(2)}") for kind in kinds))
    (tmp_path / "a.txt").write_text("\n".join(lines))
    nearer = []
    for lean in (0.0, 1.0):
        settings = {"contexts.topical": lean, "input.document": "line", "phrases.merge": False}
        result = semrel_spark.build(tmp_path / "a.txt", tmp_path / "out", lang="en", settings=settings)
        nearer.append(min(["nounb0", "verba0"], key=lambda word: result.distance("nouna0", word)))
    assert nearer == ["nounb0", "verba0"]


QUERIES = [
    "similar army", "contexts army --kind place", "path army wheat", "tree army", "clusters --count 50",
    "clusters army", "senses bank", "why army navy", "why army", "why the",
    "collocations --size 3 --no-names", "collocations war", "collocations --triage", "info",
]  # fmt: skip


@pytest.mark.parametrize("query", QUERIES)
def test_every_query_prints_text_and_json(cli, real, query):
    command, *rest = query.split()
    status, text, errors = cli(command, real.root, *rest)
    assert (status, errors) == (0, "") and text.strip()
    assert json.loads(cli(command, real.root, *rest, "--json")[1], parse_constant=pytest.fail)


def test_queries_load_neither_spark_nor_numba(real):
    script = f"""
import sys
from semrel_spark.cli.main import main
for query in {QUERIES!r}:
    sys.argv = ["semrel", query.split()[0], {real.root!r}, *query.split()[1:]]
    try:
        main()
    except SystemExit as stop:
        assert stop.code == 0
sys.exit(sorted({{"pyspark", "numba", "pandas"}} & set(sys.modules)) or 0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env={})
    assert (done.returncode, done.stderr) == (0, "")


def test_answers_show_and_convert_in_a_notebook(awkward):
    rows = awkward.similar("plain", 50)
    assert (
        rows.to_pandas()["word"].tolist() == rows.to_arrow()["word"].to_pylist() == [row.word for row in rows]
    )
    assert "&lt;/script&gt;" in rows._repr_html_() and "</script>" not in rows._repr_html_()
    assert "documents" in awkward._repr_html_() and "<table>" in awkward.why("plain", "null")._repr_html_()
    assert awkward.collocations().to_arrow().num_rows == 50


def test_why_on_collocations_alone(build, cli):
    result = build(["the salt marsh and the salt marsh"], {"run.collocations_only": True})
    assert "is a stop word" in cli("why", result.root, "the")[1]
    assert "occurs 2 times" in cli("why", result.root, "salt")[1]


def test_json_cannot_steer_the_terminal(build, cli):
    result = build(["red\x9b\u202e fox"], {"input.tokenised": True, "run.collocations_only": True})
    out = cli("collocations", result.root, "--json")[1]
    assert out.isascii() and json.loads(out)[0]["words"] == ["red\x9b\u202e", "fox"]


@pytest.mark.parametrize(
    "ask",
    [
        lambda result: result.similar("army", -1),
        lambda result: result.path("army", "navy", shown=-1),
        lambda result: result.clusters(count=2.5),
        lambda result: result.clusters(distance=float("nan")),
        lambda result: result.relations(min_confidence=60),
        lambda result: result.collocations(min_count=10**20),
    ],
)
def test_a_number_that_makes_no_sense_is_refused(real, ask):
    with pytest.raises(UserError, match="must be a"):
        ask(real)


def test_the_command_line_checks_numbers_and_targets_too(cli, real, tmp_path):
    assert "must be a" in cli("diff", real.root, real.root, "--max-change", "nan")[2]
    assert "part of a result" in cli("export", real.root, "newick", f"{real.root}/semrel.json")[2]
    assert "Cannot write .xlsx" in cli("export", real.root, "csv", tmp_path / "a.xlsx")[2]
