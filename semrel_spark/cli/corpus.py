"""The commands that show what was read and what was left out."""

from collections.abc import Sequence

import click

from semrel_spark import load
from semrel_spark.cli import options
from semrel_spark.cli.output import say, show, show_json


@click.command()
@options.folder
@options.limit(20)
@options.where
@options.as_json
def documents(folder: str, n: int, where: Sequence[str], as_json: bool) -> None:
    """The first documents, with their metadata. `semrel export --table documents` writes them all."""
    rows = load(folder).documents(n, where)
    if as_json:
        show_json(rows)
        return
    for row in rows:
        dropped = "" if row.copy_of is None else f", dropped as a copy of {row.copy_of}"
        say(f"{row.document_id}. {row.label}: {row.tokens:,} tokens{dropped}")
        for name, value in row.metadata.items():
            say(f"    {name}: {value}")


@click.command()
@options.folder
@options.limit(10)
@options.as_json
def removed(folder: str, n: int, as_json: bool) -> None:
    """Examples of the repeated text that was dropped, and the records that could not be read."""
    result = load(folder)
    repeats, skipped = result.removed(n), result.skipped(n)
    if as_json:
        show_json({"repeats": repeats, "skipped": skipped})
        return
    say("Duplicate and near-duplicate documents")
    copies = [f"{row.document} repeats {row.text}" for row in repeats if row.kind == "duplicate"]
    say("\n".join(copies) or "(none)")
    show(
        (r for r in repeats if r.kind == "repeated paragraph"),
        ["times", "document", "text"],
        "Repeated paragraphs",
    )
    show((r for r in repeats if r.kind == "boilerplate"), ["document", "text"], "Boilerplate")
    show(skipped, title="Records that could not be read")
