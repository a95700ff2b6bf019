"""Picking a few occurrences of every word, in a way that does not depend on how the text was split."""

import numpy as np

from semrel_spark.kernels.best import NONE, offer
from semrel_spark.kernels.jit import kernel, unsigned

REACH = 4  # tokens on each side that decide a lot


@kernel
def draw(units: np.ndarray, low: int, high: int, word_of: np.ndarray, words: int, count: int) -> np.ndarray:
    """Each word's `count` best places, as the rows of `best`, by a hash of the text around them.

    Places near the edge of a paragraph (units 0 and 1) lose to all others: they are often headings. A
    passage that is repeated is drawn once.
    """
    heaps = np.full((words, count), NONE, np.int64)
    for at in range(low, high):
        word = word_of[units[unsigned(at)]]
        if word < 0:
            continue
        digest, at_edge = 0, False
        for step in (-1, 1):
            for distance in range(1, REACH + 1):
                unit = units[unsigned(at + step * distance)]
                if 0 <= unit <= 1:  # what lies beyond may depend on the order of the files
                    at_edge = True
                    break
                digest = (digest + unit) * 0x2545F4914F6CDD1D
        lot = (digest >> 34 & 0x1FFFFFFF) | at_edge << 29
        if lot < heaps[word, 0] >> 32 and not (heaps[word] >> 32 == lot).any():
            offer(heaps, word, lot, at - low)
    return heaps
