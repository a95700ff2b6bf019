"""Gathering the evidence on a result's close pairs again, in one process, to train the model of relations."""

from collections.abc import Iterable

import numpy as np

from semrel_spark.errors import UserError
from semrel_spark.kernels.relations import CUES
from semrel_spark.method import classifier, cues, evidence
from semrel_spark.method.classifier import Features, Model
from semrel_spark.method.neighbours import Lists
from semrel_spark.query import relations
from semrel_spark.query.stored import Stored

_FEWEST = 5  # pairs of each sort
_AT_ONCE = 1 << 15  # pairs


def survey(store: Stored, wanted: np.ndarray | None = None) -> tuple[np.ndarray, Features]:
    """The keys of all close pairs, or of those that are `wanted`, and their evidence."""
    relations.table(store)
    stages, stream = store.stages, store.text.stream
    stages["vocabulary"].read_file("units.arrow")
    sources = evidence.Sources(
        stream.lexicon, Lists(stages["vocabulary"], stages["contexts"]), stages["nearest"]
    )
    pairs = sources.pairs
    counts = np.zeros((len(pairs.keys), 2, CUES), np.int32)
    for shard in store.text.shards():
        keys, sums = cues.count(stream, stages["merges"], sources, shard)
        counts.reshape(-1)[keys] += sums
    rows = np.arange(len(pairs.keys)) if wanted is None else np.flatnonzero(np.isin(pairs.keys, wanted))
    if not len(rows):
        raise UserError("None of these pairs is a close pair of this result.")
    found = (
        evidence.features(sources, own, counts[own])
        for own in np.array_split(rows, len(rows) // _AT_ONCE + 1)
    )
    return pairs.keys[rows], Features(*map(np.concatenate, zip(*found, strict=True)))


def retrain(
    store: Stored, accepted: Iterable[tuple[int, int]], rejected: Iterable[tuple[int, int]]
) -> tuple[Model, int, int]:
    """The shipped model, fitted to pairs of ascending ids; and how many of each sort it could use."""
    good, bad = (np.array([a << 32 | b for a, b in pairs], np.int64) for pairs in (accepted, rejected))
    keys, features = survey(store, np.append(good, bad))
    are_same = np.isin(keys, good)
    used = int(are_same.sum()), int((~are_same).sum())
    if min(used) < _FEWEST:
        raise UserError(
            f"Only {used[0]} accepted and {used[1]} rejected pairs are close pairs of this result. "
            f"Retraining needs {_FEWEST} of each."
        )
    return Model.from_json(classifier.model_text("")).tuned(features, are_same), *used
