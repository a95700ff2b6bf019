"""The commands that write files."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click

from semrel_spark import load
from semrel_spark.cli import options
from semrel_spark.cli.output import progress
from semrel_spark.cli.saving import replacing
from semrel_spark.errors import UserError
lazy from semrel_spark.export import dense, graph, plots, rules, synonyms, tables, trees

_FORMATS = (
    "tsv, csv, newick, graphml, linkage, word2vec, svg, synonyms, review, scatter, phrases, frequencies"
)
# The formats that each option is for.
_OPTIONS = {
    "table": ("tsv", "csv"),
    "raw": ("tsv", "csv", "phrases", "frequencies", "review"),
    "min_count": ("synonyms", "review", "phrases", "frequencies"),
    "forms": ("synonyms", "frequencies"),
    "where": ("frequencies",),
    "word": ("svg",),
    "n": ("svg", "graphml", "synonyms"),
    "dimensions": ("word2vec",),
    **dict.fromkeys(("accept", "reject", "confidence", "new"), ("synonyms", "review")),
    "stop_words": ("synonyms",),
}


@click.command()
@options.folder
@click.argument("kind", metavar="FORMAT", help=_FORMATS)
@options.target
@click.option("--table", help="tsv, csv: neighbours (default), collocations, tree...")
@click.option("--raw", is_flag=True, help="Tables and lists: for programs; no guard against formulas.")
@click.option("--word", help="svg: the word to draw the subtree around.")
@click.option(
    "-n", "--n", type=click.IntRange(1), help="Lines of svg (30); neighbours in graphml (10) or synonyms."
)
@click.option(
    "--dimensions", type=click.IntRange(1), default=300, help="word2vec: binary if FILE ends in .bin."
)
@click.option(
    "--min-count", type=int, default=0, help="synonyms, phrases, frequencies: leave out rarer words."
)
@click.option("--forms", is_flag=True, help="synonyms, frequencies: written forms instead of lemmas.")
@click.option("--accept", type=options.PATH, help="synonyms: rules that are always written.")
@click.option("--reject", type=options.PATH, help="synonyms: rules that are never written.")
@click.option("--confidence", type=click.FloatRange(0, 1), help="synonyms (0.6), review (0.25): the least.")
@click.option("--new", is_flag=True, help="synonyms, review: only what the run before lacked.")
@click.option("--stop-words", is_flag=True, help="synonyms: for an analyser that has no stop filter.")
@options.where
def export(
    folder: str,
    kind: str,
    target: Path,
    table: str | None,
    raw: bool,
    word: str | None,
    n: int | None,
    dimensions: int,
    min_count: int,
    forms: bool,
    accept: Path | None,
    reject: Path | None,
    confidence: float | None,
    new: bool,
    stop_words: bool,
    where: Sequence[str],
) -> None:
    """Write a result in the format of another tool."""
    result = load(folder)
    name = table or ("neighbours" if result.has_thesaurus else "collocations")
    choice, review = (
        synonyms.Choice(confidence, n, min_count, new),
        partial(rules.Review.read, result, accept, reject),
    )
    writers: dict[str, Callable[[Path], str]] = {
        "tsv": lambda path: tables.write(result, path, name, "\t", raw),
        "csv": lambda path: tables.write(result, path, name, ",", raw),
        "newick": lambda path: trees.newick(result, path),
        "linkage": lambda path: trees.linkage(result, path),
        "svg": lambda path: trees.svg(result, path, word or "", n or 30),
        "graphml": lambda path: graph.graphml(result, path, n or 10),
        "word2vec": lambda path: dense.word2vec(result, path, dimensions, path.suffix.lower() == ".bin"),
        "synonyms": lambda path: synonyms.solr(result, path, choice, review(), forms, stop_words),
        "review": lambda path: synonyms.review_table(result, path, choice, review(), raw),
        **dict.fromkeys(
            ("phrases", "frequencies"),
            lambda path: tables.word_list(result, path, kind, raw, min_count, forms, where),
        ),
        "scatter": lambda path: plots.scatter(result, path),
    }
    if kind not in writers:
        raise UserError(f"Unknown format {kind!r}. Choose from {_FORMATS}.")
    options.refuse([name for name, kinds in _OPTIONS.items() if kind not in kinds], f"the format {kind}")
    if kind == "svg" and not word:
        raise UserError("Name the word to draw the subtree around with --word.")
    if kind == "svg" and target.suffix.lower() in (".png", ".pdf", ".jpg"):
        raise UserError(f"A subtree is drawn as SVG only, not as {target.suffix}. Name an .svg file.")
    rules.check_apart(target, accept, reject)
    with replacing(target) as path:
        written = writers[kind](path)
    progress(f"Wrote {written} to {target}.")
