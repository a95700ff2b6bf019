"""GraphFrames, with its real jar."""

from collections import defaultdict

from semrel_spark.runtime import graph
from tests.conftest import random_corpus


def test_components_are_the_single_link_cut(build, spark):
    result = build(random_corpus(5), {"tree.linkage": "single", "vocabulary.min_count": 5})
    distance = result.table("tree")["height"][len(result.words) // 2].as_py()
    frame = graph.graph_frame(spark, result)
    assert (frame.vertices.count(), frame.edges.count()) == (
        len(result.words),
        result.table("neighbours").num_rows,
    )

    spark.conf.set("spark.sql.shuffle.partitions", 2)
    groups = {"component": defaultdict(set), "community": defaultdict(set)}
    rows = graph.analyse(frame, distance, 5).collect()
    for row in rows:
        for name, found in groups.items():
            found[row[name]].add(row.word)
    assert set(map(frozenset, groups["component"].values())) == {
        frozenset(c.words) for c in result.clusters(distance=distance)
    }
    assert 1 < len(groups["community"]) < len(rows) / 3
    for row in rows:
        assert (row.place > 1) or row.centrality == max(
            r.centrality for r in rows if r.community == row.community
        )
