"""The neighbours as they are shown: the nearest by contexts, sorted again by what their kinds say."""

from functools import partial

import numpy as np

from semrel_spark.engine.cluster import Cluster
from semrel_spark.method.close_pairs import CLOSE
from semrel_spark.method.vectors import ONE
from semrel_spark.method.weighing import weighed_pairs
from semrel_spark.store.facts import Facts
from semrel_spark.store.schemas import SCHEMAS
from semrel_spark.store.tables import Output, arrays, lexical_order, ranks_in_runs, write_part
from semrel_spark.store.worker_cache import kept


@kept(lambda relations: 32 * relations.facts.rows)
def _load_pairs(relations: Output[Facts]) -> tuple[np.ndarray, np.ndarray]:
    return weighed_pairs(relations.table("relations").read(["a_id", "b_id", "distance"]))


def _sort_again(out: str, nearest: Output[Facts], relations: Output[Facts], size: int, block: int) -> int:
    """A word may gain a neighbour that had it among its own closest. It loses none of its own closest."""
    names = SCHEMAS["nearest"].names
    words, ranks, others, distances = arrays(nearest.table("nearest").parts[block].read(None), *names)
    pairs, changed = _load_pairs(relations)
    own = np.isin(pairs >> 32, words, kind="table")
    pairs, changed, keys = pairs[own], changed[own], words.astype(np.int64) << 32 | others
    rows = np.searchsorted(pairs, keys)
    is_weighed = np.append(pairs, -1)[rows] == keys
    distances = np.where(is_weighed, np.append(changed, 0)[rows], distances)
    gained = np.delete(np.arange(len(pairs)), rows[is_weighed])

    words, others = np.append(words, pairs[gained] >> 32), np.append(others, pairs[gained] & 0xFFFFFFFF)
    distances, may_go = (
        np.append(distances, changed[gained]),
        np.append(ranks > CLOSE, np.ones(len(gained), np.bool_)),
    )
    order = lexical_order(words, (distances * ONE**2).astype(np.int64), others)
    room = size - np.bincount(words, ~may_go)
    optional = order[may_go[order]]
    may_go[optional] = ranks_in_runs(words[optional]) >= room[words[optional]]
    order = order[~may_go[order]]
    columns = words[order], ranks_in_runs(words[order]) + 1, others[order], distances[order]
    return write_part(out, "neighbours", block, dict(zip(names, columns, strict=True)))


def run(cluster: Cluster, out: str, nearest: Output[Facts], relations: Output[Facts], size: int) -> Facts:
    sort = partial(_sort_again, out, nearest, relations, size)
    return Facts(sum(cluster.each(sort, range(nearest.parts["nearest"]))))
