"""Each export, read back by a real consumer."""

import csv
import json
import re
import subprocess
from xml.etree import ElementTree

import dendropy
import networkx
import numpy as np
import pytest
from scipy.cluster import hierarchy

import semrel_spark
from benchmarks import rival
from semrel_spark.export.tables import NOT_KEPT_AS_TEXT
from semrel_spark.method import tree
from semrel_spark.settings import TreeSettings
from semrel_spark.store.checksums import write_record
from semrel_spark.store.tables import write_part
from tests.conftest import AWKWARD


@pytest.fixture
def export(cli, tmp_path):
    def run(result, kind, *options, name="exported"):
        status, _, errors = cli("export", result.root, kind, tmp_path / name, *options)
        assert status == 0, errors
        return tmp_path / name

    return run


def test_the_awkward_words_are_entries(awkward):
    assert {*AWKWARD, "new york", "a b"} <= set(awkward.words)


@pytest.mark.parametrize(("kind", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_tables(export, awkward, kind, delimiter):
    def rows(*options):
        with export(awkward, kind, *options).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file, delimiter=delimiter))

    expected = [(word, *found) for word in awkward.words for found in awkward.similar(word, 50)]
    assert [(row["word"], row["neighbour"], float(row["distance"])) for row in rows("--raw")] == expected
    assert {"'=cmd", "'3:1", "'1,000", "null", '"q"', "</script>"} <= {row["word"] for row in rows()}
    assert export(awkward, kind).read_bytes().startswith(b"\xef\xbb\xbf")
    for name in awkward.tables:
        found = rows("--table", name)
        assert len(found) == awkward.table(name).num_rows
        assert not [value for row in found for value in row.values() if value.startswith("=")]


def test_newick(export, awkward):
    read = dendropy.Tree.get(
        path=export(awkward, "newick"), schema="newick", case_sensitive_taxon_labels=True
    )
    taxa = {taxon.label: taxon for taxon in read.taxon_namespace}
    assert sorted(taxa) == sorted(awkward.words)
    lengths = read.phylogenetic_distance_matrix()
    words = awkward.words
    found = [lengths(taxa[a], taxa[b]) / 2 for i, a in enumerate(words) for b in words[i + 1 :]]
    assert found == pytest.approx(hierarchy.cophenet(awkward.linkage()[0]))


def test_graphml_and_linkage(export, awkward):
    graph = networkx.read_graphml(export(awkward, "graphml", "-n", "3"))
    labels = dict(graph.nodes(data="label"))
    assert list(labels.values()) == awkward.words
    expected = {
        frozenset((word, other)): d for word in awkward.words for other, d in awkward.similar(word, 3)
    }
    assert {frozenset((labels[a], labels[b])): d for a, b, d in graph.edges(data="distance")} == expected

    stored = np.load(export(awkward, "linkage"))
    assert stored["words"].tolist() == awkward.words and (stored["linkage"] == awkward.linkage()[0]).all()
    assert len(hierarchy.dendrogram(stored["linkage"], no_plot=True)["leaves"]) == len(awkward.words)


def read_by_gensim(path, expression):
    script = f"""
import json, sys
from gensim.models import KeyedVectors
vectors = KeyedVectors.load_word2vec_format(sys.argv[1], binary={path.suffix == ".bin"})
print(json.dumps({expression}))"""
    return json.loads(subprocess.check_output([rival.python(), "-c", script, path]))


def test_vectors(export, awkward, real):
    keys = read_by_gensim(export(awkward, "word2vec"), "vectors.index_to_key")
    assert len(keys) == len(awkward.words) and {"new_york", "a_b", "a\xa0b"} <= set(keys)
    path = export(real, "word2vec", name="v.bin")
    words = ["army", "navy", "tariff", "school", "treaty", "tax", "farmer", "court"]
    nearest = read_by_gensim(path, f"[vectors.most_similar(word) for word in {words}]")
    shared = [
        dict(own).keys() & dict(real.similar(word)).keys() for word, own in zip(words, nearest, strict=True)
    ]
    assert sum(map(len, shared)) >= 5 * len(words)


def test_pictures(export, awkward):
    texts = [element.text for element in ElementTree.parse(export(awkward, "svg", "--word", "plain")).iter()]
    assert set(AWKWARD) <= set(texts)
    assert export(awkward, "scatter", name="triage.png").read_bytes().startswith(b"\x89PNG")


def test_an_export_keeps_the_permissions_of_the_old_file(cli, real, tmp_path):
    (path := tmp_path / "synonyms.txt").touch(0o640)
    assert cli("export", real.root, "synonyms", path)[0] == 0
    assert path.stat().st_size and path.stat().st_mode & 0o777 == 0o640


def test_a_failed_export_leaves_the_old_file(cli, real, tmp_path):
    (tmp_path / "figure.svg").write_text("old")
    assert cli("export", real.root, "svg", tmp_path / "figure.svg", "--word", "zzz")[0] == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_chain_of_50000_words_and_a_million_edges(export, awkward, tmp_path):
    words, size = 50_000, 20
    owners = np.repeat(np.arange(words), size)
    others = (owners + np.tile(np.arange(1, size + 1), words)) % words
    distances = np.where(others == owners + 1, owners, words).astype(float)
    columns = {
        "vocabulary": {"word_id": range(words), "word": [f"w{i}" for i in range(words)], "tag": [""] * words}
        | {"count": [9] * words, "documents": [1] * words, "term_ids": [[2]] * words},
        "neighbours": {"word_id": owners, "rank": others * 0, "neighbour_id": others, "distance": distances},
        "tree": tree.dendrogram(
            words, tree.sorted_edges(owners, others, distances), TreeSettings(linkage="single"), "rank"
        ),
    }
    for name, table in columns.items():
        write_part(str(tmp_path / "chain" / "all"), name, 0, table)
    stages = {"lexicon": {"path": "all", "facts": awkward.manifest["stages"]["lexicon"]["facts"]}}
    stages["lexicon"]["parts"] = dict.fromkeys(columns, 1)
    (tmp_path / "chain" / "all" / "language.json").write_text("{}")
    write_record(str(tmp_path / "chain" / "semrel.json"), awkward.manifest | {"stages": stages})
    result = semrel_spark.load(tmp_path / "chain")
    assert (
        len(result.path("w0", "w49999")) == words + 1 and len(result.dendrogram.chain(0, words - 1)) == words
    )
    assert export(result, "newick").read_text().count("(") == words - 1
    assert export(result, "graphml", "-n", "20").read_text().count("<edge") == words * size
    assert "w25000" in str(result.subtree("w25000"))


def test_words_that_were_left_out_are_named(export, real):
    with export(real, "csv", "--table", "left_out").open(encoding="utf-8-sig", newline="") as file:
        words = [row["word"] for row in csv.DictReader(file) if row["word"].isalpha()]
    assert words and not set(words) & set(real.words)


def test_an_option_for_another_format_is_refused(cli, real, tmp_path):
    status, _, errors = cli("export", real.root, "csv", tmp_path / "a.csv", "--word", "army")
    assert status == 2 and "--word has no effect on the format csv" in errors


@pytest.mark.parametrize("cell", ["27%", "$6000", "(5)", "1e-5", "10 am", "March 5, 2001", "5 March 2001"])
def test_what_a_spreadsheet_would_convert_is_guarded(cell):
    assert re.fullmatch(NOT_KEPT_AS_TEXT, cell, re.IGNORECASE)
    assert not re.fullmatch(NOT_KEPT_AS_TEXT, f"{cell} bananas", re.IGNORECASE)
