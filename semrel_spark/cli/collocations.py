"""The command that lists phrases and collocates."""

from collections.abc import Sequence

import click

from semrel_spark import load
from semrel_spark.cli import options
from semrel_spark.cli.output import (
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


@click.command()
@options.folder
@click.argument("word", required=False, help="Show the phrases and collocates of this word.")
@options.limit(20)
@click.option("--measure", default="termhood", help=f"Order by one of {', '.join(ORDERS)}.")
@click.option("--size", type=click.IntRange(2), help="Words in a phrase.")
@options.min_count
@click.option("--min-score", type=float, help="Of the chosen measure.")
@click.option("--group", type=int, help="A group of the triage; 0 is the unclustered.")
@click.option("--tags", help='A pattern such as "ADJ NOUN"; * is any tag.')
@click.option("--names/--no-names", default=None, help="Only proper names, or none.")
@click.option("--nested/--no-nested", default=None, help="Only what never stands alone, or none of it.")
@click.option("--excluded/--kept", default=None, help="By the triage.")
@options.where
@click.option("--triage", is_flag=True, help="Show the groups of bigrams, with samples.")
@options.as_json
def collocations(
    folder: str,
    word: str | None,
    n: int,
    measure: str,
    size: int | None,
    min_count: int,
    min_score: float | None,
    group: int | None,
    tags: str | None,
    names: bool | None,
    nested: bool | None,
    excluded: bool | None,
    where: Sequence[str],
    triage: bool,
    as_json: bool,
) -> None:
    """Ranked phrases; for a word, also its collocates in the window and just left and right of it."""
    result = load(folder)
    only = {"size": size, "min_count": min_count, "min_score": min_score, "group": group, "tags": tags}
    if triage:
        options.refuse([*only, "word", "measure", "names", "nested", "excluded", "where"], "--triage")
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
