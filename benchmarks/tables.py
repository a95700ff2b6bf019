"""Comparing results."""

from pathlib import Path

import semrel_spark
from semrel_spark.query.collocations import best_first


def same_tables(first: Path, second: Path) -> bool:
    a, b = semrel_spark.load(first), semrel_spark.load(second)
    for name in b.tables.keys() - {"documents", "skipped"}:  # those name files, which a DataFrame has not
        tables = a.table(name), b.table(name)
        if name == "collocations":  # its order follows the number of tasks
            tables = tuple(rows.take(best_first(rows, rows["termhood"])) for rows in tables)
        if name == "repeats":
            tables = tuple(rows.sort_by([(own, "ascending") for own in rows.column_names]) for rows in tables)
        if not tables[0].equals(tables[1]):
            return False
    return True
