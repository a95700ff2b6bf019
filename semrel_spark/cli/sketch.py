"""The command that shows a word's sketch, or two side by side."""

import shlex
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

import click
import pyarrow as pa

from semrel_spark.cli import options
from semrel_spark.cli.output import (
    say,
    show,
    show_json,
)
from semrel_spark.cli.queries import load_for
from semrel_spark.cli.saving import save
from semrel_spark.query import links
from semrel_spark.query.rows import Rows
from semrel_spark.query.sketch import RELATIONS_SHOWN, classes_shown

_LEGEND = "The text has no tags, so these are patterns, not grammar: _ is the word, and X its collocate."


def _show_relations(rows: Rows[Any], every: bool, a: str, b: str | None) -> None:
    groups = [list(own) for _, own in groupby(rows, attrgetter("relation"))]
    for own in groups[: None if every else RELATIONS_SHOWN]:
        if b is None:
            show(own, ["word", "count", "score", "form"], f"{own[0].relation}  ({own[0].relation_count:,})")
        else:
            named = (row._replace(side={"a": a, "b": b}.get(row.side, row.side)) for row in own)
            show(named, ["side", "word", "count_a", "count_b", "score_a", "score_b"], own[0].relation)
    if not groups:
        say("(none)")
    elif len(groups) > RELATIONS_SHOWN and not every:
        say(f"\n{len(groups) - RELATIONS_SHOWN} rarer relations are not shown; --all shows them.")


@click.command()
@options.folder
@options.word("word")
@click.argument("other", required=False, help="A word to compare it with.")
@options.limit(10)
@click.option("--all", "every", is_flag=True, help="Rare relations and word classes too.")
@options.word_class
@click.option("--relation", help="Only this relation.")
@click.option("--min-count", type=click.IntRange(1), help="Default: 1 to 3, by the corpus's size.")
@options.where
@options.save_as
@options.as_json
def sketch(
    folder: str,
    word: str,
    other: str | None,
    n: int,
    every: bool,
    word_class: str | None,
    relation: str | None,
    min_count: int | None,
    where: Sequence[str],
    out: Path | None,
    as_json: bool,
) -> None:
    """A word's collocates by word class and grammatical relation. With two words, what sets them apart."""
    result = load_for(folder, word, other, to_search=True)
    options.refuse(["as_json"] * bool(out), "--out")
    source, sketches = links.source(result), dict[str | None, Rows[Any]]()
    for own in [word_class.upper()] if word_class else classes_shown(result, word, where, every):
        if other is None:
            sketches[own] = result.sketch(word, n, word_class=own, min_count=min_count, where=where)
        else:
            sketches[own] = result.contrast(word, other, n, word_class=own, min_count=min_count, where=where)
    if relation is not None:
        shown = [row.relation for rows in sketches.values() for row in rows]
        if relation not in shown and other is None:  # its rows may only be too rare
            result.sketch(word, relation=relation, word_class=word_class, where=where)
        else:
            links.require_relation(shown, relation)
        for rows in sketches.values():
            rows[:] = [row for row in rows if row.relation == relation]
    if out:
        tables = (
            rows.to_arrow().add_column(0, "word_class", pa.repeat(own or "", len(rows)))
            for own, rows in sketches.items()
        )
        save(out, tables)
    elif as_json:
        show_json(
            {
                "source": source,
                "sketches": [{"word_class": own, "rows": rows} for own, rows in sketches.items()],
            }
        )
    else:
        say(f"Relations from {source}, ranked by logDice." + f"\n{_LEGEND}" * (source == links.POSITION))
        for own, rows in sketches.items():
            say(f"\n== {word}{f' and {other}' if other else ''}{f' as {own}' if own else ''}")
            _show_relations(rows, every, word, other)
        own, rows = next(iter(sketches.items()))
        if rows and other is None:
            narrowing = [
                *(["--class", own] if own else []),
                *(f"--where={condition}" for condition in where),
            ]
            command = [
                "lines",
                folder,
                word,
                "--relation",
                rows[0].relation,
                "--collocate",
                rows[0].word,
                *narrowing,
            ]
            say(f"\nThe lines of a row: semrel {shlex.join(command)}")
