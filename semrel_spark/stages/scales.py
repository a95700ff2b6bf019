"""Each word's scale under the cosine. Hubs are told by their cosines with probes: about one word in 16."""

from functools import partial
from typing import Any

import numpy as np

from semrel_spark import vectors
from semrel_spark.stages.neighbours import Lists, search_tiles
from semrel_spark.stages.vocabulary import load_vocabulary
from semrel_spark.store.tables import write_part
from semrel_spark.tasks.cluster import Cluster

_PROBE_TILES, _PROBE_NEIGHBOURS = 2, 3


def run(cluster: Cluster, out: str, lists: Lists) -> dict[str, Any]:
    tiles = min(max(lists.words // 1000, _PROBE_TILES), 32)
    search = partial(search_tiles, lists, None, _PROBE_NEIGHBOURS, tiles)
    heaps = np.hstack(cluster.each(search, [range(tile, tile + 1) for tile in range(_PROBE_TILES)]))
    products = np.maximum(-(np.sort(heaps)[:, :_PROBE_NEIGHBOURS] >> 32), 0)
    counts = load_vocabulary(lists.vocabulary).counts[: lists.words]
    scales = vectors.scales(counts, 1 - vectors.distance(products.mean(axis=1)))
    return {"rows": write_part(out, "scales", 0, {"word_id": np.arange(lists.words), "scale": scales})}
