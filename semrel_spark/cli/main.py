"""The `semrel` command. Its exit codes are those of `errors`."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib.abc import MetaPathFinder
from typing import Any

import click

from semrel_spark.cli import (
    building,
    collocations,
    corpus,
    explorer,
    exports,
    judging,
    lines,
    queries,
    relations,
    sketch,
    subcorpora,
)
from semrel_spark.cli.output import progress
from semrel_spark.engine.stopping import stop_on_signals
from semrel_spark.errors import SemrelError, explain
from semrel_spark.query.arguments import check

_QUERIES = (
    queries.similar,
    relations.relations,
    queries.contexts,
    queries.path,
    queries.tree,
    queries.clusters,
    queries.senses,
    queries.why,
    lines.lines,
    sketch.sketch,
    collocations.collocations,
    queries.frequencies,
    subcorpora.keywords,
    subcorpora.trend,
    corpus.documents,
    corpus.removed,
    queries.info,
)
_PANELS = {
    "Build (these start Spark)": (
        building.run,
        building.demo,
        building.prepare,
        building.all_senses,
        building.graph,
    ),
    "Ask": _QUERIES,
    "Judge and take away": (
        judging.evaluate,
        judging.diff,
        explorer.report,
        explorer.serve,
        exports.export,
        relations.retrain,
    ),
}


class _InPanels(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for panel, commands in _PANELS.items():
            with formatter.section(panel):
                formatter.write_dl([(str(own.name), own.get_short_help_str(120)) for own in commands])


def _checking(command: click.Command) -> click.Command:
    """The same command, with its numbers checked before it runs."""
    callback: Any = command.callback

    def checked_first(**given: Any) -> None:
        check(given)
        callback(**given)

    command.callback = checked_first
    return command


app = _InPanels(
    commands=[_checking(command) for commands in _PANELS.values() for command in commands],
    help="Related words, a dendrogram of the vocabulary, and collocations from a large corpus.",
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 110},
)


def execute(arguments: Sequence[str]) -> None:
    """Run one command, and exit. An error with a known cause is one message."""
    try:
        try:
            app(list(arguments), prog_name="semrel")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # the reader has had enough, as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except (SemrelError, OSError) as error:
        known = explain(error) if isinstance(error, OSError) else error
        progress(f"semrel: {known}")
        sys.exit(known.exit_code)


class _WithoutPandas(MetaPathFinder):
    """Arrow imports pandas if it can, which takes longer than most queries do."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # cron gives no locale
    if arguments and arguments[0] in [
        command.name for command in (*_QUERIES, explorer.report, explorer.serve)
    ]:
        sys.meta_path.insert(0, _WithoutPandas())
    gc.set_threshold(100_000)  # imports make many objects, and little garbage
    atexit.register(gc.freeze)  # collecting garbage on the way out only takes time
    stop_on_signals()
    execute(arguments)
