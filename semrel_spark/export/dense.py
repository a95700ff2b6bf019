"""Dense word vectors in word2vec's format: a truncated SVD of the sparse ones, so only an approximation."""

from pathlib import Path

import numpy as np

from semrel_spark import vectors
from semrel_spark.query.result import Result


def keys(words: list[str]) -> list[str]:
    """The format ends a word at a space. A phrase gets underscores, or no-break spaces if that is taken."""
    taken, named = set(words), []
    for word in words:
        key = word.replace(" ", "_")
        if " " in word and key in taken:
            key = word.replace(" ", "\xa0")
        taken.add(key)
        named.append(key)
    return named


def reduce(result: Result, dimensions: int) -> np.ndarray:
    from scipy import sparse
    from sklearn.utils.extmath import randomized_svd

    rows = result.stored("contexts").read(vectors.COLUMNS)
    starts, columns, weights, width = vectors.from_contexts(
        rows, len(result.words), len(result.context_words)
    )
    matrix = sparse.csr_matrix(
        (weights / np.float32(vectors.ONE), columns, starts), (len(result.words), width)
    )
    matrix = matrix[:, np.bincount(columns, minlength=width) > 0]
    left, values, _ = randomized_svd(matrix, min(dimensions, *matrix.shape), n_iter=3, random_state=0)
    return np.asarray(left * np.sqrt(values), "<f4")


def word2vec(result: Result, path: Path, dimensions: int, binary: bool) -> str:
    dense = reduce(result, dimensions)
    line = " ".join(["%.6g"] * dense.shape[1])
    with path.open("wb") as file:
        file.write(b"%d %d\n" % dense.shape)
        for key, row in zip(keys(result.words), dense, strict=True):
            file.write(
                b"%b %b\n"
                % (key.encode(), row.tobytes() if binary else (line % tuple(row.tolist())).encode())
            )
    return f"{len(dense):,} vectors of {dense.shape[1]} dimensions"
