"""Kernels against their definitions, on small inputs full of ties."""

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from semrel_spark.kernels import bands, cosine, interning, ranks, windows
from semrel_spark.kernels.best import NONE
from semrel_spark.method import tree
from semrel_spark.method.merging import Matcher
from semrel_spark.settings import TreeSettings
from semrel_spark.store.tables import lexical_order
from tests import reference

seeds = pytest.mark.parametrize("seed", range(25))


def unpacked(heaps):
    return {
        word: [(int(c & 0xFFFFFFFF), int(c >> 32)) for c in sorted(row) if c != NONE]
        for word, row in enumerate(heaps)
    }


def as_vectors(dense):
    """A matrix as the search kernels take it."""
    matrix = sparse.csr_array(dense)
    starts, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32)
    return starts, columns, matrix.data.astype(np.int16), dense.shape[1]


@seeds
def test_rank_search(seed):
    rng = np.random.default_rng(seed)
    words, needed, size = rng.integers(2, 40), rng.integers(1, 6), rng.integers(1, 8)
    lists = [rng.permutation(30)[: rng.integers(0, 30)].tolist() for _ in range(words)] + [[0]]
    starts, contexts = np.cumsum([0, *map(len, lists)]), np.array(sum(lists, []), np.int32)
    index = ranks.index_by_rank(starts, contexts, 30)
    heaps = ranks.nearest(np.arange(len(lists)), starts, contexts, *index, 30, needed, size)
    expected = reference.nearest(
        len(lists), lambda a, b: reference.rank_distance(lists[a], lists[b], needed), size
    )
    assert unpacked(heaps) == expected


@seeds
def test_cosine_search_with_any_number_of_tiles(seed):
    rng = np.random.default_rng(seed)
    words, tiles, size = rng.integers(2, 90), seed % 6 + 1, rng.integers(1, 6)
    words += 550 * (seed < 2)  # several strips and batches
    # Both the columns that a tile holds as dense rows, and those that it indexes.
    dense = rng.integers(0, 4, (words, 60)) * (rng.random((words, 60)) < np.geomspace(0.01, 0.6, 60))
    arguments, products = as_vectors(dense), dense @ dense.T
    assert (cosine.all_products(*arguments[:3]) == products).all()
    heaps, probed = np.full((2, words, size), NONE)
    for tile in range(tiles):
        cosine.search_tile(tile, tiles, *arguments, heaps, np.arange(0))
    assert unpacked(heaps) == reference.nearest(words, lambda a, b: -products[a, b], size, 0)
    cosine.search_tile(0, tiles, *arguments, probed, np.arange(tiles))
    assert unpacked(probed) == reference.nearest(
        words, lambda a, b: -products[a, b] * (b % tiles == 0), size, 0
    )


@seeds
def test_bands_rank_as_a_stable_sort_does(seed):
    rng = np.random.default_rng(seed)
    lists, limit = np.sort(rng.integers(0, 6, 600)).astype(np.int32), int(rng.integers(1, 150))
    keys = rng.choice(np.append(rng.lognormal(0, 2, rng.integers(1, 200)), [0, -1]), 600)
    order, rows = bands.best_bands(lists, keys, np.array([limit]))
    bounds = np.append(0, np.cumsum(rows[:, 2]))
    before = (bounds[:-1] - bounds[np.searchsorted(rows[:, 0], rows[:, 0])]).astype(np.int64)
    items, _, _ = bands.rank_bands(keys[order], bounds, before, np.full(len(rows), limit))
    best = (
        sorted(np.flatnonzero((lists == own) & (keys > 0)), key=lambda i: -keys[i])[:limit]
        for own in range(6)
    )
    assert order[items].tolist() == sum(best, [])


@seeds
def test_lexical_order(seed):
    rng = np.random.default_rng(seed)
    columns = [rng.choice(rng.integers(0, 1 << bits, 4), 300) for bits in rng.integers(0, 62, 5).tolist()]
    assert lexical_order(*columns).tolist() == np.lexsort(columns[::-1]).tolist()


def test_packed_rows_hold_large_numbers():
    text = np.array([-1, *[0, 70_000] * 300, -1], np.int32)
    starts, places = windows.list_offsets(text, 0, len(text), 1)
    packed, _ = windows.count_rows(
        text, starts, places, np.array([0, 1]), np.array([2**40]), np.zeros((2, 1), np.int64), 70_002
    )
    ids, values, *_ = windows.sum_rows(
        np.tile(packed, 2), np.array([0, len(packed)]), 1, 70_002, np.array([1]), 9
    )
    assert (ids.ravel().tolist(), values.ravel().tolist()) == ([0, 0, 70_000], [2 * 599, 2 * 599 * 2**40])


@seeds
def test_merging(seed):
    rng = np.random.default_rng(seed)
    phrases = list(dict.fromkeys(tuple(rng.integers(1, 4, rng.integers(2, 5)).tolist()) for _ in range(6)))
    text = [*rng.integers(0, 4, 200).tolist(), 0]
    units, _ = Matcher(phrases, 4).merge(np.array(text, np.int32))
    assert [(u,) if u < 4 else phrases[u - 4] for u in units.tolist() if u >= 0] == reference.merge(
        text, phrases
    )


@seeds
def test_average_link_counts_a_missing_edge_as_unrelated(seed):
    rng = np.random.default_rng(seed)
    words = int(rng.integers(3, 40))
    distances = rng.integers(1, 2**30, words * (words - 1) // 2) / 2**30
    distances[1:][rng.random(len(distances) - 1) < 0.8] = 1
    firsts, seconds = (side[distances < 1] for side in np.triu_indices(words, 1))
    found = tree.dendrogram(
        words,
        tree.sorted_edges(seconds, firsts, distances[distances < 1]),
        TreeSettings(field_size=0),
        "cosine",
    )
    heights = hierarchy.linkage(squareform(squareform(distances)), "average")[:, 2]
    assert found["height"] == pytest.approx(heights[heights < 1 - 1e-12])


@seeds
def test_the_tree_is_grown_again_within_fields(seed):
    rng = np.random.default_rng(seed)
    words, field_size = int(rng.integers(20, 60)), int(rng.integers(3, 9))
    likeness = np.triu(rng.integers(1, 2**30, (words, words)) * (rng.random((words, words)) < 0.15), 1)
    firsts, seconds = np.nonzero(likeness)
    edges = tree.sorted_edges(firsts, seconds, 1 - likeness[firsts, seconds] / 2**30)
    found = tree.dendrogram(words, edges, TreeSettings(field_size=field_size), "cosine")
    heights = reference.heights_with_fields((likeness + likeness.T) / 2**30, words // field_size)
    assert found["height"] == pytest.approx(heights[heights < 1 - 1e-12])


@pytest.mark.parametrize("alphabet", ["a\0", "abcdefghijklmnopqrstuvwxyz"])
def test_numbering_strings_against_a_dict(alphabet):
    rng = np.random.default_rng(0)
    strings = ["".join(rng.choice(list(alphabet), length)) for length in rng.integers(0, 26, 20_000)]
    data = np.frombuffer("".join(strings).encode() + bytes(8), np.uint8).copy()[:-8]
    ids, firsts = interning.number(data, np.cumsum([0, *map(len, strings)]).astype(np.int32))
    numbers = {string: number for number, string in enumerate(dict.fromkeys(strings))}
    assert ids.tolist() == [numbers[string] for string in strings]
    assert [strings[first] for first in firsts] == list(numbers)
