"""Ranking many lists at once. A list is a run of equal `lists` values; a greater key is better.

A *band* is a range of keys half an octave wide, read off the bits of the positive float.
"""

import numpy as np

from semrel_spark.kernels.jit import kernel, unsigned

_BANDS = 1 << 12


@kernel
def best_bands(lists: np.ndarray, keys: np.ndarray, limits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Group each list's items by band, dropping keys up to 0 and bands wholly past the list's limit.

    The limit of list `l` is `limits[l % len(limits)]`. Returns the kept items in their new order, and a
    row for each band: list, band, size. A list's bands are joined into one, except in the first list and
    the last, which may go on in another batch.
    """
    bits = keys.view(np.int64)
    order, rows = np.empty(len(keys), np.int64), np.empty((len(keys), 3), np.int64)
    cursors = np.zeros(_BANDS, np.int64)
    kept = found = start = 0
    while start < len(keys):
        end, low, high = start, _BANDS, -1
        while end < len(keys) and lists[unsigned(end)] == lists[unsigned(start)]:
            if keys[unsigned(end)] > 0:
                band = bits[unsigned(end)] >> 51
                cursors[unsigned(band)] += 1
                low, high = min(low, band), max(high, band)
            end += 1
        full, lowest = kept + limits[lists[start] % len(limits)], high + 1
        first_row = found
        while lowest > low and kept < full:
            lowest -= 1
            size = cursors[lowest]
            if size > 0:
                rows[found, 0], rows[found, 1], rows[found, 2] = lists[start], lowest, size
                found += 1
                cursors[lowest] = kept
                kept += size
        for i in range(start, end):
            band = bits[unsigned(i)] >> 51
            if keys[unsigned(i)] > 0 and band >= lowest:
                order[unsigned(cursors[unsigned(band)])] = i
                cursors[unsigned(band)] += 1
        if start > 0 and end < len(keys) and found > first_row + 1:
            rows[first_row, 2], found = rows[first_row:found, 2].sum(), first_row + 1
        cursors[low : high + 1] = 0
        start = end
    return order[:kept], rows[:found]


@kernel
def rank_bands(keys: np.ndarray, bounds: np.ndarray, before: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Rows of (item, band's row, rank from 1) for the items that make their lists. Ties keep their order.

    Band `b` is `keys[bounds[b]:bounds[b + 1]]`, follows `before[b]` items, and is cut at `limits[b]`.
    """
    ranked = np.empty((3, len(keys)), np.int32)
    longest = (bounds[1:] - bounds[:-1]).max()
    bits = keys.view(np.int64)
    buckets, items = np.empty(longest + 2, np.int32), np.empty(longest, np.int32)
    size = 0
    for band in range(len(before)):
        first, count = bounds[band], bounds[band + 1] - bounds[band]
        # Keys spread over their band, so one pass into buckets leaves little to sort.
        top = bits[first : first + count].max()
        scale = (count - 0.5) / max(top - bits[first : first + count].min(), 1)
        buckets[: count + 2] = 0
        for i in range(first, first + count):
            buckets[unsigned(np.int64((top - bits[unsigned(i)]) * scale) + 1)] += 1
        for i in range(count):
            buckets[unsigned(i + 1)] += buckets[unsigned(i)]
        for i in range(first, first + count):
            bucket = unsigned(np.int64((top - bits[unsigned(i)]) * scale))
            items[unsigned(buckets[bucket])] = i
            buckets[bucket] += 1
        start = 0
        for end in buckets[:count]:
            if end - start > 32:
                items[start:end] = items[start:end][np.argsort(-keys[items[start:end]], kind="mergesort")]
            start = end
        for i in range(1, count):
            item, at = items[unsigned(i)], i
            while at > 0 and keys[unsigned(items[unsigned(at - 1)])] < keys[unsigned(item)]:
                items[unsigned(at)] = items[unsigned(at - 1)]
                at -= 1
            items[unsigned(at)] = item
        for i in range(min(count, limits[band] - before[band])):
            at = unsigned(size + i)
            ranked[0, at], ranked[1, at], ranked[2, at] = items[unsigned(i)], band, before[band] + i + 1
        size += min(count, limits[band] - before[band])
    return ranked[:, :size]
