"""The commands that compare parts of a corpus."""

from typing import Annotated

import pyarrow as pa
import typer

from semrel_spark import load
from semrel_spark.cli.output import (
    AsJson,
    Conditions,
    Folder,
    Limit,
    MinCount,
    refuse_options,
    say,
    show,
    show_json,
)
from semrel_spark.cli.queries import load_for
from semrel_spark.cli.saving import SaveAs, save
from semrel_spark.query import cql
from semrel_spark.query.keywords import SMOOTHING, Comparison
from semrel_spark.query.rows import cell

_BAR = 30  # columns


def keywords(
    context: typer.Context,
    folder: Folder,
    other: Annotated[str | None, typer.Argument(help="Another result to compare with.")] = None,
    where: Conditions = None,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="CONDITION", help="The documents to compare with. Default: the rest."),
    ] = None,
    n: Limit = 20,
    smoothing: Annotated[float, typer.Option(help="1 favours rare words, 1000 common ones.")] = SMOOTHING,
    min_count: MinCount = 0,
    out: SaveAs = None,
    as_json: AsJson = False,
) -> None:
    """The words and terms that are typical of some documents, or of one result against another."""
    refuse_options(context, ["as_json"] * bool(out), "--out")
    result, reference = load(folder), load(other) if other else None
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


def trend(
    context: typer.Context,
    folder: Folder,
    query: Annotated[str, typer.Argument(metavar="WORD", help="A word, a phrase, or CQL.")],
    by: Annotated[
        str, typer.Option(metavar="FIELD", help="Such as genre, date.year, date.month or file.decade.")
    ],
    where: Conditions = None,
    out: SaveAs = None,
    as_json: AsJson = False,
) -> None:
    """How often a word occurs for each value of a field of the documents."""
    refuse_options(context, ["as_json"] * bool(out), "--out")
    rows = load_for(folder, None if cql.is_query(query) else query).trend(query, by, where)
    if out:
        save(out, [rows.to_arrow()])
    elif as_json:
        show_json(rows)
    else:
        highest = max((row.per_million for row in rows), default=0) or 1
        bars = ["\u2588" * round(_BAR * row.per_million / highest) for row in rows]
        show((row._replace(value=cell(row.value) or "(none)") for row in rows), notes=bars)
