"""The commands that list kinds of relation, and fit their model to a user's review."""

from pathlib import Path

import click

from semrel_spark import load
from semrel_spark.cli import options
from semrel_spark.cli.output import progress, show, show_json
from semrel_spark.cli.queries import load_for
from semrel_spark.cli.saving import replacing, save
from semrel_spark.query.relations import KINDS
lazy from semrel_spark.export import rules
lazy from semrel_spark.query import retraining


@click.command()
@options.folder
@click.argument("word", required=False, help="Show only the pairs of this word.")
@click.option("--kind", help=f"One of {', '.join(KINDS)}.")
@options.limit(30)
@click.option("--confidence", type=click.FloatRange(0, 1), default=0, help="Leave out what is less sure.")
@options.save_as
@options.as_json
def relations(
    folder: str,
    word: str | None,
    kind: str | None,
    n: int,
    confidence: float,
    out: Path | None,
    as_json: bool,
) -> None:
    """Synonyms, variants, abbreviations, opposites, broader words (b) and sisters, most confident first."""
    options.refuse(["as_json"] * bool(out), "--out")
    rows = load_for(folder, word).relations(kind, n, word=word, min_confidence=confidence)
    save(out, [rows.to_arrow()]) if out else (show_json if as_json else show)(rows)


@click.command()
@options.folder
@options.target
@click.option("--accept", type=options.PATH, required=True, help="Rules of words that mean the same.")
@click.option("--reject", type=options.PATH, required=True, help="Rules of words that do not.")
def retrain(folder: str, target: Path, accept: Path, reject: Path) -> None:
    """Fit the model of relations to the synonyms that you have reviewed."""
    result = load(folder)
    rules.check_apart(target, accept, reject)
    model, accepted, rejected = retraining.retrain(result, *rules.Review.read(result, accept, reject)[-2:])
    with replacing(target) as path:
        path.write_text(model.to_json())
    progress(
        f"Fitted to {accepted:,} accepted and {rejected:,} rejected pairs. Set relations.model to {target}."
    )
