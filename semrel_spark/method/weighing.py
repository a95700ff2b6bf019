"""How a pair's kind of relation changes its distance.

Opposites share as many contexts as synonyms do, so contexts alone cannot part them. Each kind therefore
multiplies the *odds* of a close pair's similarity, s / (1 - s), by e to the power of its pull times its
probability. Odds keep every distance between 0 and 1.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.method.vectors import ONE
from semrel_spark.store.tables import arrays

_PULLS = np.array([0, 4, -4, 3, 3, 0.5])  # by `classifier.CLASSES`


def odds(distances: np.ndarray) -> np.ndarray:
    return np.asarray((1 - distances) / distances)


def distances(by_contexts: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Like those of the cosine, they are multiples of 2^-30, and under 1."""
    # Rounding hides the last bits of a power, which differ between processors.
    weighed = odds(by_contexts) * np.exp(probabilities @ _PULLS).round(3)
    return np.asarray(np.floor(ONE**2 / (1 + weighed)) / ONE**2)


def weighed_pairs(relations: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """The ascending keys `word << 32 | other` of the weighed pairs, both ways; and their distances."""
    a, b, found = arrays(relations.filter(pc.field("distance").is_valid()), "a_id", "b_id", "distance")
    keys = np.append(a, b).astype(np.int64) << 32 | np.append(b, a)
    order = np.argsort(keys)
    return keys[order], np.tile(found, 2)[order]
