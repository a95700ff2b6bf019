"""The commands that give the explorer: as a folder, or from a server."""

import threading
from collections.abc import Sequence
from pathlib import Path

import click

from semrel_spark import load
from semrel_spark.cli import options
from semrel_spark.cli.output import progress, say
lazy from semrel_spark.report import server, site


@click.command()
@options.folder
@click.option("--out", type=options.PATH, help="The folder to write. Default: DIR/report.")
@click.option(
    "--senses",
    type=click.IntRange(0),
    default=500,
    help="Work out senses, with quotations, for this many of the commonest words.",
)
@click.option(
    "--words",
    type=click.IntRange(0),
    default=100000,
    help="Hold contexts, sketches and lines for this many of the commonest words.",
)
def report(folder: str, out: Path | None, senses: int, words: int) -> None:
    """Write an explorer that opens from disk in any browser, offline."""
    say(str(site.write_site(load(folder), out, senses, words)))


@click.command()
@options.folder
@click.option("--port", type=click.IntRange(0, 65535), default=8765, help="0 takes any that is free.")
@click.option("--host", default="127.0.0.1", help="Anyone who can reach this address can read the corpus.")
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="Another name by which browsers reach the server."
)
def serve(folder: str, port: int, host: str, allow_host: Sequence[str]) -> None:
    """Serve the explorer over the whole result, with full concordances."""
    with server.serving(load(folder), host, port, allow_host) as address:
        print(address, flush=True)
        progress("Open that address in a browser. Ctrl-C stops the server.")
        threading.Event().wait()
