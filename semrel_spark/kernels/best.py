"""Keeping the few nearest of many."""

import numpy as np

from semrel_spark.kernels.jit import kernel


@kernel
def offer(ids: np.ndarray, distances: np.ndarray, candidate: int, distance: float) -> None:
    """Insert into a list sorted by (distance, id), dropping its last. Unused places hold infinity."""
    at = len(ids)
    while at > 0 and (distance < distances[at - 1] or (distance == distances[at - 1] and candidate < ids[at - 1])):
        if at < len(ids):
            ids[at], distances[at] = ids[at - 1], distances[at - 1]
        at -= 1
    if at < len(ids):
        ids[at], distances[at] = candidate, distance
