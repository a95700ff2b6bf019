"""Each word's nearest words.

Rare words share frequent contexts, so a join on the context would make tens of billions of rows. Instead
every executor holds all the lists, and each task searches them for its share of the words.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from semrel_spark.engine.cluster import Blocks, Cluster, balanced_ranges
from semrel_spark.errors import UserError
from semrel_spark.kernels import cosine
from semrel_spark.kernels.best import NONE
from semrel_spark.method import vectors
from semrel_spark.method.neighbours import Lists, search_by_rank, search_candidates, search_tiles
from semrel_spark.settings import NeighbourSettings
from semrel_spark.store.facts import Facts
from semrel_spark.store.tables import Output, write_part

MAX_EDGES = 50_000_000  # each task of the exact search has room for them all
_WORD_COST = 2000  # finding a word's neighbours takes about as long as counting this many tokens


def _by_tiles(
    lists: Lists, scaled: Output[Facts], size: int, tasks: int, bounds: list[int], task: int
) -> Blocks:
    tiles = tasks * math.ceil(lists.words / cosine.TILE / tasks)
    heaps = search_tiles(lists, scaled, size, tiles, range(task, tiles, tasks))
    return enumerate(zip(np.split(heaps, bounds[1:-1])))


def _write(out: str, table: str, by_cosine: bool, bounds: list[int], block: int, payloads: list[Any]) -> int:
    heaps = [own for (own,) in payloads]
    best = np.sort(np.hstack(heaps))[:, : heaps[0].shape[1]]
    words, ranks = np.nonzero(best != NONE)
    costs, others = np.divmod(best[words, ranks], 1 << 32)
    columns = {"word_id": words + bounds[block], "rank": ranks + 1, "neighbour_id": others}
    return write_part(
        out, table, block, columns | {"distance": vectors.distance(-costs) if by_cosine else costs}
    )


def _by_range(
    out: str, table: str, by_cosine: bool, search: Callable[..., np.ndarray], bounds: list[int], block: int
) -> int:
    return _write(out, table, by_cosine, bounds, block, [(search(*bounds[block : block + 2]),)])


def check_size(words: int, settings: NeighbourSettings) -> None:
    if min(words, settings.exact_up_to) * min(settings.size, words - 1) > MAX_EDGES:
        raise UserError(
            f"{words:,} words with {settings.size:,} neighbours each are over the limit of "
            f"{MAX_EDGES:,} edges. Lower neighbours.size or raise vocabulary.min_count."
        )


def run(
    cluster: Cluster,
    out: str,
    table: str,
    lists: Lists,
    scaled: Output[Facts] | None,
    settings: NeighbourSettings,
) -> Facts:
    """`table` is `neighbours`, or `nearest` if the stage `weighing` is to make those."""
    size, evenly = min(settings.size, lists.words - 1), np.ones(lists.words)
    if scaled and lists.words <= settings.exact_up_to:
        # Every task sends a row for every word, so more tasks than cores would only lengthen the shuffle.
        tasks = min(
            cluster.tasks(lists.contexts.facts.rows / 4), max(cluster.cores, 2), lists.words // 500 + 2
        )
        bounds = balanced_ranges(evenly, cluster.blocks(lists.words * size * tasks / 2))
        tiled, write = (
            partial(_by_tiles, lists, scaled, size, tasks, bounds),
            partial(_write, out, table, True, bounds),
        )
        return Facts(sum(cluster.aggregate(tiled, range(tasks), len(bounds) - 1, write)))

    search = partial(search_by_rank, lists, settings.rank_differences, size)
    if scaled:
        search = partial(search_candidates, lists, scaled, size)
    bounds = balanced_ranges(evenly, cluster.blocks(lists.words * _WORD_COST / 2))
    return Facts(
        sum(
            cluster.each(partial(_by_range, out, table, bool(scaled), search, bounds), range(len(bounds) - 1))
        )
    )
