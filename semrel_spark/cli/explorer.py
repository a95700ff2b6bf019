"""The commands that give the explorer: as a folder, or from a server."""

import threading
from pathlib import Path
from typing import Annotated

import typer

from semrel_spark import load
from semrel_spark.cli.output import Folder, progress, say
lazy from semrel_spark.report import server, site


def report(
    folder: Folder,
    out: Annotated[Path | None, typer.Option(help="The folder to write. Default: DIR/report.")] = None,
    senses: Annotated[
        int,
        typer.Option(min=0, help="Work out senses, with quotations, for this many of the commonest words."),
    ] = 500,
    words: Annotated[
        int,
        typer.Option(min=0, help="Hold contexts, sketches and lines for this many of the commonest words."),
    ] = 100_000,
) -> None:
    """Write an explorer that opens from disk in any browser, offline."""
    say(str(site.write_site(load(folder), out, senses, words)))


def serve(
    folder: Folder,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8765,
    host: Annotated[
        str, typer.Option(help="Anyone who can reach this address can read the corpus.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name by which browsers reach the server."),
    ] = None,
) -> None:
    """Serve the explorer over the whole result, with full concordances."""
    with server.serving(load(folder), host, port, allow_host or ()) as address:
        print(address, flush=True)
        progress("Open that address in a browser. Ctrl-C stops the server.")
        threading.Event().wait()
