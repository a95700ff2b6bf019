"""Columns come out of a shuffle as they went in."""

import numpy as np
import pyarrow as pa
import pytest

from semrel_spark.engine import shuffle


@pytest.mark.parametrize("is_local", [False, True])
def test_columns_keep_their_types_and_shapes(tmp_path, is_local):
    grid = np.arange(12, dtype=np.int32).reshape(4, 3)
    numbers = (
        grid,
        grid[:0],
        grid[1:, ::2],
        grid[:, 0] > 3,
        np.array([2**64 - 1], np.uint64),
        np.empty(0, np.uint8),
    )
    texts = pa.array(["a", "", "žluť"])[1:]
    rows = [shuffle.send(7, (texts, *numbers), str(tmp_path) if is_local else None) for _ in range(2)]
    block, (first, second) = shuffle.receive(pa.Table.from_batches(rows))
    assert block == 7 and first[0] == second[0] == texts
    for found, sent in zip(first[1:], numbers, strict=True):
        np.testing.assert_array_equal(found, sent, strict=True)
