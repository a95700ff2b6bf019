"""Each word's nearest words, exactly.

Rare words share frequent contexts, so a join on the context would make tens of billions of rows. Instead
every task reads all the lists, 6 to 20 bytes for each context, and searches for its share of the words.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from semrel_spark import vectors
from semrel_spark.errors import UserError
from semrel_spark.kernels import cosine, ranks
from semrel_spark.kernels.best import NONE
from semrel_spark.settings import NeighbourSettings
from semrel_spark.store.tables import Output, arrays, write_part
from semrel_spark.tasks.cluster import Blocks, Cluster, balanced_ranges
from semrel_spark.tasks.worker_cache import held

MAX_EDGES = 50_000_000  # the driver sorts them all for the tree


class Lists(NamedTuple):
    vocabulary: Output
    contexts: Output

    @property
    def words(self) -> int:
        return int(self.vocabulary.facts["rows"])


@held
def _load_vectors(lists: Lists) -> vectors.Vectors:
    ids = lists.words + lists.vocabulary.facts["markers"]
    return vectors.from_contexts(lists.contexts.table("contexts").read(vectors.COLUMNS), lists.words, ids)


def search_tiles(lists: Lists, scaled: Output | None, size: int, tiles: int, own: range) -> np.ndarray:
    """Each word's `size` best candidates from the tiles `own`. Without scales, those tiles are probes."""
    found = _load_vectors(lists)
    if scaled:
        found = found.scaled(*arrays(scaled.table("scales").read(), "scale"))
    heaps = np.full((lists.words, size), NONE)
    for tile in own:
        cosine.search_tile(tile, tiles, *found, heaps, scaled is None)
    return heaps


def _by_cosine(lists: Lists, scaled: Output, size: int, tasks: int, bounds: list[int], task: int) -> Blocks:
    tiles = tasks * math.ceil(lists.words / cosine.TILE / tasks)
    heaps = search_tiles(lists, scaled, size, tiles, range(task, tiles, tasks))
    return enumerate(np.split(heaps, bounds[1:-1]))


def _by_rank(lists: Lists, needed: int, size: int, tasks: int, bounds: list[int], task: int) -> Blocks:
    owners, places, contexts = arrays(
        lists.contexts.table("contexts").read(["word_id", "rank", "context_id"]),
        "word_id",
        "rank",
        "context_id",
    )
    starts = np.searchsorted(owners[places > 0], np.arange(lists.words + 1, dtype=np.int32))
    contexts = contexts[places > 0]
    index = ranks.index_by_rank(starts, contexts, lists.words)
    heaps = np.full((lists.words, size), NONE)
    words = np.arange(task, lists.words, tasks)
    heaps[words] = ranks.nearest(words, starts, contexts, *index, lists.words, needed, size)
    return enumerate(np.split(heaps, bounds[1:-1]))


def _write(out: str, by_cosine: bool, bounds: list[int], block: int, parts: list[np.ndarray]) -> int:
    best = np.sort(np.hstack(parts))[:, : parts[0].shape[1]]
    words, places = np.nonzero(best != NONE)
    costs, others = np.divmod(best[words, places], 1 << 32)
    columns = {"word_id": words + bounds[block], "rank": places + 1, "neighbour_id": others}
    return write_part(
        out, "neighbours", block, columns | {"distance": vectors.distance(-costs) if by_cosine else costs}
    )


def check_size(words: int, settings: NeighbourSettings) -> None:
    if words * min(settings.size, words - 1) > MAX_EDGES:
        raise UserError(
            f"{words:,} words with {settings.size:,} neighbours each are over the limit of "
            f"{MAX_EDGES:,} edges. Lower neighbours.size or raise vocabulary.min_count."
        )


def run(
    cluster: Cluster, out: str, lists: Lists, scaled: Output | None, settings: NeighbourSettings
) -> dict[str, Any]:
    size = min(settings.size, lists.words - 1)
    # A task's memory does not depend on its share, so more tasks than cores would only repeat the reading.
    tasks = min(
        cluster.tasks(lists.contexts.facts["rows"] / 4), max(cluster.cores, 2), max(lists.words // 2000, 2)
    )
    bounds = balanced_ranges(np.ones(lists.words), cluster.blocks(lists.words * size * tasks / 2))
    if scaled:
        search = partial(_by_cosine, lists, scaled, size, tasks, bounds)
    else:
        search = partial(_by_rank, lists, settings.rank_differences, size, tasks, bounds)
    return {"rows": sum(cluster.aggregate(search, range(tasks), partial(_write, out, bool(scaled), bounds)))}
