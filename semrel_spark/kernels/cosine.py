"""Exact nearest neighbours by dot product over sparse vectors of small, positive integers.

Word `w` has `weights[starts[w]:starts[w + 1]]` in the same slice of `columns`, and a squared length of at
most 2^30. Words are dealt to *tiles* by id modulo their number. A tile is indexed by column, and is small
enough that its sums stay in the fastest cache. Each pair of words is scored once, in one of its two tiles.

A few hundred columns, such as `the _`, make most of the products. A tile holds those as dense rows, which
the processor multiplies many words at a time. They are stored in *strips* of WIDE words.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from semrel_spark.kernels.best import offer
from semrel_spark.kernels.jit import kernel, prefetch, unsigned
from semrel_spark.kernels.lanes import NARROW, WIDE, reaching, set_weighted_sum

TILE = 4096  # words; no more than fit in 16 bits
_BATCH = 256  # words that go through the dense rows together
_DENSE_FROM = 20  # a column is dense if it has one word in this many


@kernel
def _add_products(
    sums: np.ndarray, columns: np.ndarray, weights: np.ndarray, spans: np.ndarray, postings: np.ndarray
) -> None:
    last = len(columns) - 1
    for i in range(len(columns)):
        prefetch(spans, 2 * columns[unsigned(min(i + 12, last))])
        ahead = np.int64(spans[unsigned(columns[unsigned(min(i + 4, last))]), 0])
        for line in range(4):
            prefetch(postings, ahead + 16 * line)
        weight, column = np.uint32(weights[i]), unsigned(columns[i])
        at, end = unsigned(spans[column, 0]), unsigned(spans[column, 1])
        while at + unsigned(4) <= end:
            for step in range(4):  # unrolled by the compiler
                posting = postings[at + unsigned(step)]
                sums[unsigned(posting & 0xFFFF)] += weight * (posting >> 16)
            at += unsigned(4)
        while at < end:
            sums[unsigned(postings[at] & 0xFFFF)] += weight * (postings[at] >> 16)
            at += unsigned(1)


@kernel
def _dense_products(
    sums: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    row_of: np.ndarray,
    dense: np.ndarray,
) -> None:
    """Fill a row of `sums` for each word. They all go through one strip of `dense` while it is cached."""
    terms, ends = np.empty(len(words) * dense.shape[1], np.int64), np.zeros(len(words) + 1, np.int64)
    for n, word in enumerate(words):
        found = ends[n]
        for at in range(starts[word], starts[word + 1]):
            row = row_of[unsigned(columns[unsigned(at)])]
            terms[unsigned(found)] = np.int64(row) << 16 | weights[unsigned(at)]
            found += row > 0
        ends[n + 1] = found
    for strip in range(len(dense)):
        start = strip * dense.shape[1] * WIDE
        for n in range(len(words)):
            set_weighted_sum(
                sums, n * sums.shape[1] + strip * WIDE, dense, start, terms, ends[n], ends[n + 1]
            )


@kernel
def _least(heaps: np.ndarray, word: int) -> int:
    """The smallest product that can still enter a word's row."""
    return max(-(heaps[word, 0] >> 32), 1)


@kernel
def search_tile(
    tile: int,
    tiles: int,
    starts: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    width: int,
    heaps: np.ndarray,
    probed: np.ndarray,
) -> None:
    """Offer this tile's share of all pairs to `heaps`, at a cost of minus their product.

    If any tiles are `probed`, their words are offered this tile's words instead, and no others.
    """
    members = np.arange(tile, len(heaps), tiles)
    sizes = np.zeros(width + 1, np.int32)
    for word in members:
        for column in columns[starts[word] : starts[word + 1]]:
            sizes[column + 1] += 1
    is_dense = sizes[1:] * _DENSE_FROM > len(members)
    row_of = (np.cumsum(is_dense) * is_dense).astype(np.int32)
    sizes[1:] *= ~is_dense
    spans = np.empty((width + 1, 2), np.int32)  # of each column's postings: `weight << 16 | member`
    spans[:, 0] = spans[:, 1] = np.cumsum(sizes)
    postings = np.empty(spans[-1, 0], np.uint32)
    strips = -(-len(members) // WIDE)
    dense = np.zeros((strips, row_of.max() + 1, WIDE), np.int16)
    for number, word in enumerate(members):
        for at in range(starts[word], starts[word + 1]):
            if is_dense[columns[at]]:
                dense[number // WIDE, row_of[columns[at]], number % WIDE] = weights[at]
    batch, needed = np.empty((_BATCH, strips * WIDE), np.int32), np.ones(strips * WIDE, np.int32)

    # The tile's own words come first, each meeting those before it. Then half of the other tiles.
    steps = np.arange(1, tiles // 2 + (tiles % 2 == 1 or 2 * tile < tiles))
    if len(probed):
        steps = (probed[probed != tile] - tile) % tiles
    for step in np.append(0, steps):
        if len(probed) and step > 0:
            needed[:] = 1 << 30 | 1
        words = np.arange((tile + step) % tiles, len(heaps), tiles)
        for n, word in enumerate(words):
            if n % _BATCH == 0:
                _dense_products(batch, words[n : n + _BATCH], starts, columns, weights, row_of, dense)
            sums = batch[n % _BATCH]
            if step == 0:
                sums[n:] = 0
            own = slice(starts[word], starts[word + 1])
            for cell in range(0, min(heaps.shape[1], 64), 8):
                prefetch(heaps, word * heaps.shape[1] + cell)
            _add_products(sums, columns[own], weights[own], spans, postings)
            least = np.int32(_least(heaps, word))
            for first in range(0, len(sums), NARROW):
                wanted = reaching(sums, needed, first, least)
                while wanted:
                    i, wanted = first + trailing_zeros(wanted), wanted & wanted - 1
                    if sums[unsigned(i)] >= least:
                        offer(heaps, word, -sums[i], members[i])
                        least = np.int32(_least(heaps, word))
                    if sums[unsigned(i)] >= needed[unsigned(i)]:
                        offer(heaps, members[i], -sums[i], word)
                        needed[i] = _least(heaps, members[i])
            if step == 0:
                needed[word // tiles] = least
                for at in range(starts[word], starts[word + 1]):
                    if not is_dense[columns[at]]:
                        postings[spans[columns[at], 1]] = np.int64(weights[at]) << 16 | word // tiles
                        spans[columns[at], 1] += 1


@kernel
def renumber(columns: np.ndarray, width: int) -> np.ndarray:
    """Number the columns in use by falling frequency, which suits the cache. Returns their old numbers."""
    numbers = np.zeros(width, np.int32)
    for column in columns:
        numbers[unsigned(column)] += 1
    used = np.flatnonzero(numbers)
    used = used[np.argsort(-numbers[used], kind="mergesort")]
    numbers[used] = np.arange(len(used))
    for at in range(len(columns)):
        columns[at] = numbers[unsigned(columns[at])]
    return used


@kernel
def all_products(starts: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The products of a few hundred vectors with each other, as a square matrix."""
    cursors = np.zeros(columns.max() + 2 if len(columns) else 1, np.int32)
    for column in columns:
        cursors[unsigned(column + 1)] += 1
    firsts = np.cumsum(cursors)
    cursors[:] = firsts
    postings = np.empty(len(columns), np.int64)
    products = np.zeros((len(starts) - 1, len(starts) - 1), np.int64)
    for word, sums in enumerate(products):
        for at in range(starts[word], starts[word + 1]):
            column, weight = unsigned(columns[unsigned(at)]), np.int64(weights[unsigned(at)])
            postings[unsigned(cursors[column])] = weight << 32 | word
            cursors[column] += 1
            for i in range(firsts[column], cursors[column]):
                sums[unsigned(postings[unsigned(i)] & 0xFFFFFFFF)] += weight * (postings[unsigned(i)] >> 32)
        products[:word, word] = sums[:word]
    return products
