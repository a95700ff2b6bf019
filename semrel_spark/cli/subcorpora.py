"""The commands that compare parts of a corpus."""

from collections.abc import Sequence
from pathlib import Path

import click
import pyarrow as pa

from semrel_spark import load
from semrel_spark.cli import options
from semrel_spark.cli.output import (
    say,
    show,
    show_json,
)
from semrel_spark.cli.queries import load_for
from semrel_spark.cli.saving import save
from semrel_spark.query import cql
from semrel_spark.query.keywords import SMOOTHING, Comparison
from semrel_spark.query.rows import cell

_BAR = 30  # columns


@click.command()
@options.folder
@click.argument("other", required=False, help="Another result to compare with.")
@options.where
@click.option(
    "--against", multiple=True, metavar="CONDITION", help="The documents to compare with. Default: the rest."
)
@options.limit(20)
@click.option("--smoothing", type=float, default=SMOOTHING, help="1 favours rare words, 1000 common ones.")
@options.min_count
@options.save_as
@options.as_json
def keywords(
    folder: str,
    other: str | None,
    where: Sequence[str],
    against: Sequence[str],
    n: int,
    smoothing: float,
    min_count: int,
    out: Path | None,
    as_json: bool,
) -> None:
    """The words and terms that are typical of some documents, or of one result against another."""
    options.refuse(["as_json"] * bool(out), "--out")
    result, reference = load_for(folder, to_search=True), load(other) if other else None
    found = Comparison(result, reference, where, against).both(n, smoothing, min_count)
    if out:
        save(
            out,
            (
                rows.to_arrow().add_column(0, "kind", pa.repeat(kind, len(rows)))
                for kind, rows in found.items()
            ),
        )
    elif as_json:
        show_json(found)
    else:
        for kind, rows in found.items():
            columns = ["word", "count", "reference_count", "score", "log_ratio", "llr", "documents", "spread"]
            show(rows, columns, f"Key {kind}")
        if "terms" not in found:
            say("\nKey terms need the text of both results. Build again the one that lacks it.")


@click.command()
@options.folder
@click.argument("query", metavar="WORD", help="A word, a phrase, or CQL.")
@click.option(
    "--by", required=True, metavar="FIELD", help="Such as genre, date.year, date.month or file.decade."
)
@options.where
@options.save_as
@options.as_json
def trend(folder: str, query: str, by: str, where: Sequence[str], out: Path | None, as_json: bool) -> None:
    """How often a word occurs for each value of a field of the documents."""
    options.refuse(["as_json"] * bool(out), "--out")
    rows = load_for(folder, None if cql.is_query(query) else query).trend(query, by, where)
    if out:
        save(out, [rows.to_arrow()])
    elif as_json:
        show_json(rows)
    else:
        highest = max((row.per_million for row in rows), default=0) or 1
        bars = ["\u2588" * round(_BAR * row.per_million / highest) for row in rows]
        show((row._replace(value=cell(row.value) or "(none)") for row in rows), notes=bars)
