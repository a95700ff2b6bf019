"""The command that lists phrases and collocates."""

from typing import Annotated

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
from semrel_spark.query.collocations import ORDERS
from semrel_spark.query.result import Result
from semrel_spark.store.facts import (
    LexiconFacts,
)


def _show_triage(result: Result, samples: int, as_json: bool) -> None:
    groups = result.triage(samples)
    excluded = sum(group.share for group in groups if group.excluded)
    bigrams = sum(group.size for group in groups)
    if as_json:
        show_json({"groups": groups, "share_excluded": excluded})
    else:
        show(groups)
        say(f"\n{excluded:.1%} of {bigrams:,} bigrams are excluded. Group 0 fits no group.")


def collocations(
    context: typer.Context,
    folder: Folder,
    word: Annotated[str | None, typer.Argument(help="Show the phrases and collocates of this word.")] = None,
    n: Limit = 20,
    measure: Annotated[str, typer.Option(help=f"Order by one of {', '.join(ORDERS)}.")] = "termhood",
    size: Annotated[int | None, typer.Option(min=2, help="Words in a phrase.")] = None,
    min_count: MinCount = 0,
    min_score: Annotated[float | None, typer.Option(help="Of the chosen measure.")] = None,
    group: Annotated[int | None, typer.Option(help="A group of the triage; 0 is the unclustered.")] = None,
    tags: Annotated[str | None, typer.Option(help='A pattern such as "ADJ NOUN"; * is any tag.')] = None,
    names: Annotated[bool | None, typer.Option(help="Only proper names, or none.")] = None,
    nested: Annotated[bool | None, typer.Option(help="Only what never stands alone, or none of it.")] = None,
    excluded: Annotated[bool | None, typer.Option("--excluded/--kept", help="By the triage.")] = None,
    where: Conditions = None,
    triage: Annotated[
        bool, typer.Option("--triage", help="Show the groups of bigrams, with samples.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Ranked phrases; for a word, also its collocates in the window and just left and right of it."""
    result = load(folder)
    only = {"size": size, "min_count": min_count, "min_score": min_score, "group": group, "tags": tags}
    if triage:
        refuse_options(
            context, [*only, "word", "measure", "names", "nested", "excluded", "where"], "--triage"
        )
        _show_triage(result, min(n, 4), as_json)
        return
    phrases = result.collocations(
        word, n=n, measure=measure, names=names, nested=nested, excluded=excluded, where=where, **only
    )
    columns = list(
        dict.fromkeys(["words", "count", "documents", measure, "npmi", "llr", "group", "name", "nested"])
    )
    columns += ["tags"] * result.facts(LexiconFacts).tagged
    if word is None:
        show_json(phrases) if as_json else show(phrases, columns)
        return
    measure = "llr" if measure == "termhood" else measure
    sides = ["left", "right"] + ["window"] * (
        not where and result.has_thesaurus and result.lookup(word) is not None
    )
    collocates = {
        side: result.collocates(word, side=side, measure=measure, min_count=min_count, n=n, where=where)
        for side in sides
    }
    if as_json:
        show_json({"phrases": phrases, **collocates})
        return
    show(phrases, columns)
    for side, rows in collocates.items():
        show(rows, title=f"{'In the' if side == 'window' else 'Just to the'} {side}, by {measure}")
