"""From the classifier's probabilities and the abbreviations to rows of the table `relations`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.method.abbreviations import Abbreviation
from semrel_spark.method.classifier import NARROWER, SAME
from semrel_spark.method.spellings import Spellings

LEAST = 0.1  # a pair with no kind this likely has none
_NAMES = np.array(["", "synonym", "opposite", "broader", "broader", "sister"], object)  # by class


def _rows(
    a: np.ndarray,
    b: np.ndarray,
    kinds: object,
    confidences: object,
    words: pa.Array,
    distances: pa.Array,
    long: pa.Array | None = None,
) -> pa.Table:
    others = pa.array(b, pa.int32(), mask=b < 0)
    second = words.take(others) if long is None else pc.coalesce(words.take(others), long)
    columns = {"a_id": pa.array(a, pa.int32()), "b_id": others, "a": words.take(a), "b": second}
    figures = {"confidence": pa.array(confidences, pa.float64()), "distance": distances}
    return pa.table(columns | {"kind": pa.array(kinds, pa.string())} | figures)


def of_pairs(
    keys: np.ndarray, distances: np.ndarray, probabilities: np.ndarray, spellings: Spellings, words: pa.Array
) -> pa.Table:
    """The commoner word comes first, except that a broader word or a long form comes second.

    A phrase gets no distance to a word that it holds, or such phrases would crowd out the word's synonyms.
    """
    classes, confidences = probabilities[:, 1:].argmax(axis=1) + 1, probabilities[:, 1:].max(axis=1)
    lowered = pc.utf8_lower(words)  # `Porter` and `porter` are entries apart because their meanings are
    kept = (confidences >= LEAST) & np.array(
        pc.not_equal(lowered.take(keys >> 32), lowered.take(keys & 0xFFFFFFFF))
    )
    keys, classes, confidences = keys[kept], classes[kept], confidences[kept]
    a, b, names, is_turned = keys >> 32, keys & 0xFFFFFFFF, _NAMES[classes], classes == NARROWER
    same = np.flatnonzero(classes == SAME)
    names[same[spellings.are_variants(a[same], b[same])]] = "variant"
    for short, long, turns in ((a, b, False), (b, a, True)):
        rows = same[spellings.are_initials(short[same], long[same])]
        names[rows], is_turned[rows] = "abbreviation", turns
    weighed = pa.array(distances[kept], mask=spellings.are_nested(a, b))
    return _rows(np.where(is_turned, b, a), np.where(is_turned, a, b), names, confidences, words, weighed)


def of_abbreviations(found: list[Abbreviation], words: pa.Array) -> pa.Table:
    """A long form need not be an entry."""
    found = [own for own in found if own.confidence >= LEAST]
    long = pa.array([own.long for own in found], pa.string())
    others = pc.index_in(pc.utf8_lower(long), pc.utf8_lower(words)).fill_null(-1).to_numpy()
    shorts = np.array([own.word for own in found], np.int64)
    confidences, unweighed = [own.confidence for own in found], pa.nulls(len(found), pa.float64())
    return _rows(shorts, others, ["abbreviation"] * len(found), confidences, words, unweighed, long)


def keys_of(rows: pa.Table) -> np.ndarray:
    """As those of `ClosePairs`; negative if the second is no entry."""
    a, b = (rows[name].fill_null(-1).to_numpy().astype(np.int64) for name in ("a_id", "b_id"))
    return np.asarray(np.minimum(a, b) << 32 | np.maximum(a, b))


def combined(judged: pa.Table, defined: pa.Table) -> pa.Table:
    """Each pair once. One that the corpus defines is an abbreviation, with the higher confidence."""
    keys, own = keys_of(judged), keys_of(defined)
    is_same = pc.is_in(judged["kind"], pa.array(["synonym", "variant", "abbreviation"]))
    rows = pc.index_in(own, pa.array(keys))
    others = pc.if_else(is_same, judged["confidence"], 0.0).take(rows)
    defined = (
        defined.drop_columns(["confidence", "distance"])
        .append_column("confidence", pc.max_element_wise(defined["confidence"], others))
        .append_column("distance", pc.if_else(is_same, judged["distance"], None).take(rows))
    )
    return pa.concat_tables([judged.filter(~np.isin(keys, own)), defined])
