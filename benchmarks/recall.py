"""How many of the exact nearest neighbours a result lists, for words drawn at random."""

import argparse

import numpy as np
import pyarrow as pa
from scipy import sparse

import semrel_spark
from semrel_spark.method import vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result")
    parser.add_argument("--words", type=int, default=500)
    args = parser.parse_args()
    result = semrel_spark.load(args.result)
    size = len(result.words)
    drawn = np.sort(np.random.default_rng(0).choice(size, args.words, replace=False))

    def matrix(rows: pa.Table) -> sparse.csr_array:
        found = vectors.from_contexts(rows, size, len(result.context_words)).scaled(result.scales)
        return sparse.csr_array(
            (found.weights.astype(np.int32), found.columns, found.starts), (size, found.width)
        )

    contexts = result.stored("contexts")
    queries = matrix(contexts.rows_of(drawn, vectors.COLUMNS))[drawn].T.tocsr()
    products = np.zeros((size, len(drawn)), np.int32)
    for part in contexts.parts:
        own = (matrix(part.read(vectors.COLUMNS)) @ queries).tocoo()
        products[own.row, own.col] = own.data
    products[drawn, np.arange(len(drawn))] = 0
    searched = result.stored("nearest" if "nearest" in result.tables else "neighbours")  # before any weighing
    for n in (10, 50):
        found = wanted = 0
        for word, own in zip(drawn, products.T, strict=True):
            best = np.argpartition(-own, n)[:n]
            best = best[own[best] > 0]
            listed = searched.rows_of([word])["neighbour_id"].to_numpy()
            found += int((own[listed[:n]] >= own[best].min(initial=1 << 30)).sum())
            wanted += len(best)
        print(f"Of the exact first {n}: {found / wanted:.2%}")


if __name__ == "__main__":
    main()
