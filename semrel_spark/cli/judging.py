"""The commands that judge a whole result: against gold files, or against another result."""

from collections.abc import Sequence
from pathlib import Path

import click

from semrel_spark import load
from semrel_spark.cli import options
from semrel_spark.cli.output import say, show, show_json
from semrel_spark.errors import SemrelError, UserError
from semrel_spark.query.diff import compare


@click.command()
@options.folder
@click.option("--pairs", type=options.PATH, multiple=True, help="Rows of two words and a rating.")
@click.option("--categories", type=options.PATH, multiple=True, help="Rows of a word and its category.")
@click.option(
    "--outliers",
    type=options.PATH,
    multiple=True,
    help="A group, a blank line and outliers; or a folder of those.",
)
@click.option("--wordnet", type=options.PATH, multiple=True, help="A wordnet in WN-LMF XML.")
@options.as_json
def evaluate(
    folder: str,
    pairs: Sequence[Path],
    categories: Sequence[Path],
    outliers: Sequence[Path],
    wordnet: Sequence[Path],
    as_json: bool,
) -> None:
    """Score a result against gold files. Each option may be repeated."""
    from semrel_spark.evaluation import gold, scores
    from semrel_spark.evaluation.wordnet import Wordnet, precision

    if not (pairs or categories or outliers or wordnet):
        raise UserError("Give a gold file with --pairs, --categories, --outliers or --wordnet.")
    result = load(folder)
    found = [
        *(scores.pair_ratings(result, path.name, gold.read_pairs(path)) for path in pairs),
        *(scores.purity(result, path.name, gold.read_categories(path)) for path in categories),
        *(scores.outliers(result, path.name, gold.read_outlier_sets(path)) for path in outliers),
        *(precision(result, path.name, Wordnet(path)) for path in wordnet),
    ]
    (show_json if as_json else show)([score for scored in found for score in scored])


@click.command()
@click.argument("old", help="The earlier result.")
@click.argument("new", help="The later one.")
@options.limit(10)
@click.option("--old-run", help="A kept run of OLD, not its current one.")
@click.option("--new-run", help="A kept run of NEW.")
@click.option(
    "--max-change",
    type=click.FloatRange(0, 1),
    default=1.0,
    help="Fail if the change, from 0 to 1, is greater.",
)
@options.as_json
def diff(
    old: str, new: str, n: int, old_run: str | None, new_run: str | None, max_change: float, as_json: bool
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
