"""The arguments and options that several commands share, as decorators."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from semrel_spark.errors import UserError

type Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

PATH = click.Path(path_type=Path, readable=False)

folder = click.argument("folder", metavar="DIR", help="A result folder: a path, or a URI such as s3://...")
target = click.argument("target", type=PATH, metavar="FILE", help="The file to write.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
min_count = click.option("--min-count", default=0, help="Leave out what is rarer.")
word_class = click.option("--class", "word_class", help="NOUN, VERB, ADJ, ADV or OTHER, in a tagged corpus.")
save_as = click.option(
    "--out", type=PATH, metavar="FILE", help="Save for a spreadsheet: .csv, or else with tabs."
)
where = click.option(
    "--where",
    multiple=True,
    metavar="CONDITION",
    help="Only these documents: genre=news, year>=2000, title~^A.",
)


def word(name: str) -> Decorator:
    return click.argument(name, help="A word or a phrase, in any of its forms.")


def limit(default: int) -> Decorator:
    return click.option(
        "-n", "--n", "--top", type=click.IntRange(1), default=default, help="How many to show."
    )


def refuse(names: Sequence[str], use: str) -> None:
    """Stop if any of these parameters was given, since it would be ignored."""
    context = click.get_current_context()
    for own in context.command.params:
        if own.name in names and context.get_parameter_source(own.name) is not ParameterSource.DEFAULT:
            raise UserError(f"{own.opts[0]} has no effect on {use}. Leave it out.")
