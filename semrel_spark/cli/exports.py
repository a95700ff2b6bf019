"""The commands that write files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from semrel_spark import load
from semrel_spark.cli.output import Conditions, Folder, Target, progress, refuse_options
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


def export(
    context: typer.Context,
    folder: Folder,
    kind: Annotated[str, typer.Argument(metavar="FORMAT", help=_FORMATS)],
    target: Target,
    table: Annotated[
        str | None, typer.Option(help="tsv, csv: neighbours (default), collocations, tree...")
    ] = None,
    raw: Annotated[
        bool, typer.Option("--raw", help="Tables and lists: for programs; no guard against formulas.")
    ] = False,
    word: Annotated[str | None, typer.Option(help="svg: the word to draw the subtree around.")] = None,
    n: Annotated[
        int | None,
        typer.Option("-n", "--n", min=1, help="Lines of svg (30); neighbours in graphml (10) or synonyms."),
    ] = None,
    dimensions: Annotated[int, typer.Option(min=1, help="word2vec: binary if FILE ends in .bin.")] = 300,
    min_count: Annotated[
        int, typer.Option(help="synonyms, phrases, frequencies: leave out rarer words.")
    ] = 0,
    forms: Annotated[
        bool, typer.Option("--forms", help="synonyms, frequencies: written forms instead of lemmas.")
    ] = False,
    accept: Annotated[Path | None, typer.Option(help="synonyms: rules that are always written.")] = None,
    reject: Annotated[Path | None, typer.Option(help="synonyms: rules that are never written.")] = None,
    confidence: Annotated[
        float | None, typer.Option(min=0, max=1, help="synonyms (0.6), review (0.25): the least.")
    ] = None,
    new: Annotated[
        bool, typer.Option("--new", help="synonyms, review: only what the run before lacked.")
    ] = False,
    stop_words: Annotated[
        bool, typer.Option("--stop-words", help="synonyms: for an analyser that has no stop filter.")
    ] = False,
    where: Conditions = None,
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
        "word2vec": lambda path: dense.word2vec(result, path, dimensions, path.suffix == ".bin"),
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
    refuse_options(
        context, [name for name, kinds in _OPTIONS.items() if kind not in kinds], f"the format {kind}"
    )
    if kind == "svg" and not word:
        raise UserError("Name the word to draw the subtree around with --word.")
    rules.check_apart(target, accept, reject)
    with replacing(target) as path:
        written = writers[kind](path)
    progress(f"Wrote {written} to {target}.")
