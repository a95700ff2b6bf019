"""The commands that judge a whole result: against gold files, or against another result."""

from pathlib import Path
from typing import Annotated

import typer

from semrel_spark import load
from semrel_spark.cli.output import AsJson, Folder, Limit, say, show, show_json
from semrel_spark.errors import SemrelError, UserError
from semrel_spark.query.diff import compare

Files = list[Path] | None


def evaluate(
    folder: Folder,
    pairs: Annotated[Files, typer.Option(help="Rows of two words and a rating.")] = None,
    categories: Annotated[Files, typer.Option(help="Rows of a word and its category.")] = None,
    outliers: Annotated[
        Files, typer.Option(help="A group, a blank line and outliers; or a folder of those.")
    ] = None,
    wordnet: Annotated[Files, typer.Option(help="A wordnet in WN-LMF XML.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score a result against gold files. Each option may be repeated."""
    from semrel_spark.evaluation import gold, scores
    from semrel_spark.evaluation.wordnet import Wordnet, precision

    if not (pairs or categories or outliers or wordnet):
        raise UserError("Give a gold file with --pairs, --categories, --outliers or --wordnet.")
    result = load(folder)
    found = [
        *(scores.pair_ratings(result, path.name, gold.read_pairs(path)) for path in pairs or ()),
        *(scores.purity(result, path.name, gold.read_categories(path)) for path in categories or ()),
        *(scores.outliers(result, path.name, gold.read_outlier_sets(path)) for path in outliers or ()),
        *(precision(result, path.name, Wordnet(path)) for path in wordnet or ()),
    ]
    (show_json if as_json else show)([score for scored in found for score in scored])


def diff(
    old: Annotated[str, typer.Argument(help="The earlier result.")],
    new: Annotated[str, typer.Argument(help="The later one.")],
    n: Limit = 10,
    old_run: Annotated[str | None, typer.Option(help="A kept run of OLD, not its current one.")] = None,
    new_run: Annotated[str | None, typer.Option(help="A kept run of NEW.")] = None,
    max_change: Annotated[
        float, typer.Option(min=0, max=1, help="Fail if the change, from 0 to 1, is greater.")
    ] = 1.0,
    as_json: AsJson = False,
) -> None:
    """Words and phrases gained and lost, and the words whose neighbours moved most."""
    found = compare(load(old, old_run), load(new, new_run), n)
    if as_json:
        show_json(found)
    else:
        say(f"Change: {found.change:.3f}")
        for name, total in found.totals.items():
            show(getattr(found, name), title=f"{name.replace('_', ' ').capitalize()}: {total:,}")
        if any(None in row for name in found.totals for row in getattr(found, name)):
            say("\nA blank count is under that result's thresholds. It keeps no tokens to count it in.")
        show(found.moved, ["word", "overlap", "expected", "old_neighbours", "new_neighbours"], "Moved most")
    if found.change > max_change:
        raise SemrelError(f"The change of {found.change:.3f} is over {max_change}.")
