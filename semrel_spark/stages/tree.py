"""The dendrogram, grown on the driver.

It reads the edges from the store, so `spark.driver.maxResultSize` is no limit. They take about 100 bytes
each at the peak, and `tree.max_edges` bounds that.
"""

import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.engine.cluster import Cluster, joined
from semrel_spark.method.tree import dendrogram, sorted_edges
from semrel_spark.settings import TreeSettings
from semrel_spark.store.facts import Facts, TreeFacts
from semrel_spark.store.tables import Output, arrays, write_part


def run(
    _: Cluster, out: str, words: int, neighbours: Output[Facts], settings: TreeSettings, distance: str
) -> TreeFacts:
    is_near = pc.field("rank") <= max(settings.max_edges // words, 1)
    parts = (part.read(None).filter(is_near) for part in neighbours.table("neighbours").parts)
    edges = sorted_edges(*joined(arrays(part, "word_id", "neighbour_id", "distance") for part in parts))
    pa.default_memory_pool().release_unused()
    joins = write_part(out, "tree", 0, dendrogram(words, edges, settings, distance))
    return TreeFacts(joins, edges=len(edges.distances), trees=words - joins)
