"""How much more often something occurs in one corpus, the *focus*, than in another, the *reference*."""

from typing import NamedTuple

import numpy as np

SIGNIFICANT = 3.84  # the log-likelihood ratio at p = 0.05


class Counts(NamedTuple):
    focus: np.ndarray
    reference: np.ndarray
    focus_words: int
    reference_words: int

    @property
    def per_million(self) -> tuple[np.ndarray, np.ndarray]:
        return self.focus * 1e6 / self.focus_words, self.reference * 1e6 / self.reference_words


def simple_maths(counts: Counts, smoothing: float) -> np.ndarray:
    """Kilgarriff's (2009) ratio of the rates per million, with `smoothing` added to each."""
    here, there = counts.per_million
    return (here + smoothing) / (there + smoothing)


def log_ratio(counts: Counts) -> np.ndarray:
    """Hardie's (2014) effect size: log2 of the ratio of the rates. A count of 0 is taken as a half."""
    here, there = (np.maximum(own, 0.5) for own in counts[:2])
    return np.asarray(np.log2(here / counts.focus_words / (there / counts.reference_words)))


def log_likelihood(counts: Counts) -> np.ndarray:
    """Rayson and Garside's (2000) G², negative for what is rarer in the focus. 10.83 means p = 0.001."""
    rate = (counts.focus + counts.reference) / (counts.focus_words + counts.reference_words)
    cells = (counts.focus, rate * counts.focus_words), (counts.reference, rate * counts.reference_words)
    total = sum(
        seen * np.log(np.where(seen > 0, seen, 1) / np.where(seen > 0, due, 1)) for seen, due in cells
    )
    return np.asarray(2 * np.abs(total) * np.sign(counts.focus - cells[0][1]))
