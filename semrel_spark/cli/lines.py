"""The command that shows concordances and examples."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import click
lazy from rich import cells

from semrel_spark.cli import options
from semrel_spark.cli.output import (
    plain,
    progress,
    say,
    show_json,
)
from semrel_spark.cli.queries import load_for, show_examples
from semrel_spark.cli.saving import save
from semrel_spark.errors import UserError
from semrel_spark.query import concordance, cql, examples, search
from semrel_spark.query.concordance import Line

_NAME = 18  # columns for a document


def _show_centred(lines: Sequence[Line]) -> None:
    side = max((shutil.get_terminal_size((140, 0)).columns - _NAME - 16) // 2, 20)
    for before, match, after, document in (map(plain, line) for line in lines):
        name = cells.set_cell_size(document[-_NAME:], _NAME)
        left = cells.set_cell_size(before[::-1], side)[::-1]
        right = cells.set_cell_size(f"[{match}]{after}", max(side + 12, len(match) + 2))
        say(f"{name}  {left}{right}".rstrip())


@click.command()
@options.folder
@click.argument("query", help="A word, a phrase, or a query in CQL.")
@click.option("-n", "--n", "--top", type=click.IntRange(1), help="50; 5 examples; all with --out.")
@click.option("--all", "every", is_flag=True, help="Show every line.")
@click.option("--sort", help="left, right or match.")
@click.option("--sample", is_flag=True, help="Lines from all over, the same each time.")
@click.option("--seed", type=int, help="Another sample.")
@click.option("--examples", "best", is_flag=True, help="Whole sentences that suit a dictionary.")
@options.where
@click.option("--near", help="With a context: river, 'the _', '_ & navy'.")
@click.option("--alone", is_flag=True, help="Not inside a longer entry.")
@click.option("--relation", help="In this relation of the sketch.")
@click.option("--collocate", help="With this collocate of the sketch.")
@options.word_class
@click.option("--sense", type=click.IntRange(1), help="In this sense, by its number.")
@click.option("--form", help="Only where the word is written so.")
@options.save_as
@options.as_json
def lines(
    folder: str,
    query: str,
    n: int | None,
    every: bool,
    sort: str | None,
    sample: bool,
    seed: int | None,
    best: bool,
    where: Sequence[str],
    near: str | None,
    alone: bool,
    relation: str | None,
    collocate: str | None,
    word_class: str | None,
    sense: int | None,
    form: str | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """A concordance: every use of a word, a phrase or a pattern, with the text around it."""
    result = load_for(folder, None if cql.is_query(query) else query, to_search=True)
    concordance.require_quotations(result)
    options.refuse(["every", "sort", "sample", "seed"] * best, "--examples")
    options.refuse(["n"] * every, "--all")
    options.refuse(["as_json"] * bool(out), "--out")
    if (sample or seed is not None) and not n and (every or out):
        raise UserError("Give the size of the sample with -n.")
    only = search.Search(where or None, near, alone, relation, collocate, word_class, sense, form)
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
