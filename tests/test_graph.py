"""GraphFrames, with its real jar."""

from collections import defaultdict

import numpy as np
import pytest

import semrel_spark
from semrel_spark import graph
from semrel_spark.building.run import add_communities
from semrel_spark.report.entries import Entries
from semrel_spark.store.schemas import SCHEMAS
from tests.conftest import random_corpus


def test_components_are_the_single_link_cut(build, spark, cli):
    result = build(random_corpus(5), {"tree.linkage": "single", "vocabulary.min_count": 5})
    distance = result.table("tree")["height"][len(result.words) // 2].as_py()
    frame = semrel_spark.graph_frame(spark, result)
    assert (frame.vertices.count(), frame.edges.count()) == (
        len(result.words),
        result.table("neighbours").num_rows,
    )

    spark.conf.set("spark.sql.shuffle.partitions", 2)
    groups = {"component": defaultdict(set), "community": defaultdict(set)}
    rows = (analysed := graph.analyse(frame, distance, 5).cache()).collect()
    for row in rows:
        for name, found in groups.items():
            found[row[name]].add(row.word)
    assert set(map(frozenset, groups["component"].values())) == {
        frozenset(c.words) for c in result.clusters(distance=distance)
    }
    assert 1 < len(groups["community"]) < len(rows) / 3

    # PageRank by its definition, over the edges inside each community.
    rows.sort(key=lambda row: row.word_id)
    links = np.zeros((len(rows), len(rows)))
    for row in rows:
        near = [result.ids[word] for word, _ in result.similar(row.word, 5)]
        links[row.word_id, [other for other in near if rows[other].community == row.community]] = 1
    links /= np.maximum(links.sum(axis=1, keepdims=True), 1)
    ranks = np.ones(len(rows))
    for _ in range(10):
        ranks = 0.15 + 0.85 * ranks @ links
    assert [row.centrality for row in rows] == pytest.approx(ranks / ranks.mean(), abs=1e-5)
    for community in groups["community"]:
        members = sorted((row for row in rows if row.community == community), key=lambda row: row.place)
        assert members == sorted(members, key=lambda row: (-row.centrality, row.word_id))

    assert cli("clusters", result.root, "--communities")[0] == 2
    add_communities(result, analysed.select(SCHEMAS["communities"].names).toArrow().sort_by("word_id"))
    stored = semrel_spark.load(result.root)
    assert {frozenset(own.words) for own in stored.communities()} == set(
        map(frozenset, groups["community"].values())
    )
    central = next(row.word for row in rows if (row.community, row.place) == (rows[0].community, 1))
    assert stored.communities(rows[0].word)[0].words[0] == central
    assert central in cli("clusters", result.root, "--communities")[1]
    assert stored.words[Entries(stored, [0]).of([0])[0]["community"][1][0]] == central
