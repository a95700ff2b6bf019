"""The command that shows concordances and examples."""

import shutil
from collections.abc import Sequence
from typing import Annotated

import typer
lazy from rich import cells

from semrel_spark.cli.output import (
    AsJson,
    Conditions,
    Folder,
    plain,
    progress,
    refuse_options,
    say,
    show_json,
)
from semrel_spark.cli.queries import load_for, show_examples
from semrel_spark.cli.saving import SaveAs, save
from semrel_spark.errors import UserError
from semrel_spark.query import concordance, cql, examples, search
from semrel_spark.query.concordance import Line

WordClass = Annotated[
    str | None, typer.Option("--class", help="NOUN, VERB, ADJ, ADV or OTHER, in a tagged corpus.")
]
_NAME = 18  # columns for a document


def _show_centred(lines: Sequence[Line]) -> None:
    side = max((shutil.get_terminal_size((140, 0)).columns - _NAME - 16) // 2, 20)
    for before, match, after, document in (map(plain, line) for line in lines):
        name = cells.set_cell_size(document[-_NAME:], _NAME)
        left = cells.set_cell_size(before[::-1], side)[::-1]
        right = cells.set_cell_size(f"[{match}]{after}", max(side + 12, len(match) + 2))
        say(f"{name}  {left}{right}".rstrip())


def lines(
    context: typer.Context,
    folder: Folder,
    query: Annotated[str, typer.Argument(help="A word, a phrase, or a query in CQL.")],
    n: Annotated[
        int | None, typer.Option("-n", "--n", "--top", min=1, help="50; 5 examples; all with --out.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Show every line.")] = False,
    sort: Annotated[str | None, typer.Option(help="left, right or match.")] = None,
    sample: Annotated[
        bool, typer.Option("--sample", help="Lines from all over, the same each time.")
    ] = False,
    seed: Annotated[int | None, typer.Option(help="Another sample.")] = None,
    best: Annotated[bool, typer.Option("--examples", help="Whole sentences that suit a dictionary.")] = False,
    where: Conditions = None,
    near: Annotated[str | None, typer.Option(help="With a context: river, 'the _', '_ & navy'.")] = None,
    alone: Annotated[bool, typer.Option("--alone", help="Not inside a longer entry.")] = False,
    relation: Annotated[str | None, typer.Option(help="In this relation of the sketch.")] = None,
    collocate: Annotated[str | None, typer.Option(help="With this collocate of the sketch.")] = None,
    word_class: WordClass = None,
    sense: Annotated[int | None, typer.Option(min=1, help="In this sense, by its number.")] = None,
    form: Annotated[str | None, typer.Option(help="Only where the word is written so.")] = None,
    out: SaveAs = None,
    as_json: AsJson = False,
) -> None:
    """A concordance: every use of a word, a phrase or a pattern, with the text around it."""
    result = load_for(folder, None if cql.is_query(query) else query, to_search=True)
    concordance.require_quotations(result)
    refuse_options(context, ["every", "sort", "sample", "seed"] * best, "--examples")
    refuse_options(context, ["n"] * every, "--all")
    refuse_options(context, ["as_json"] * bool(out), "--out")
    if (sample or seed is not None) and not n and (every or out):
        raise UserError("Give the size of the sample with -n.")
    only = search.Search(where, near, alone, relation, collocate, word_class, sense, form)
    listed, seed = n or (None if every or out else 50), 0 if sample and seed is None else seed
    found, total = search.first(result, query, only, None if best or sort or seed is not None else listed)
    if best:
        tables = iter([examples.best(result, found, n or 5).to_arrow()])
    else:
        tables = concordance.batches(result, found, listed, sort, seed)
    if out:
        save(out, tables)
        return
    shown = concordance.as_lines(tables, total)
    if as_json:
        show_json({"total": shown.total, "lines": shown})
        return
    show_examples(shown) if best else _show_centred(shown)
    progress(f"{len(shown):,} of {shown.total:,} line{'s' * (shown.total != 1)}.")
