"""Writes the manual's two pages of reference from the code. A test checks that they are current."""

import annotationlib
import inspect
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import semrel_spark
from semrel_spark.cli.main import app
from semrel_spark.query import explanations, result, stability
from semrel_spark.query.phraser import Phraser

DOCS = Path(__file__).parent.parent / "docs"
_NOTICE = "Generated from the code by `scripts/reference.py`."


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _spelt(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.metavar or parameter.name.upper())
    value = "" if parameter.is_flag else f" {parameter.metavar or 'VALUE'}"
    return ", ".join([*parameter.opts, *parameter.secondary_opts]) + value


def commands() -> Iterator[str]:
    yield f"# Commands\n\n{_NOTICE} `semrel COMMAND --help` says the same."
    for name, command in app.commands.items():
        arguments = (own for own in command.params if own.param_type_name == "argument")
        usage = " ".join(
            ["semrel", name, *(_spelt(own) if own.required else f"[{_spelt(own)}]" for own in arguments)]
        )
        yield f"\n## {name}\n\n`{usage}`\n\n{command.help}"
        if command.params:
            yield f"\n{_row('Parameter', 'Default', 'Meaning')}\n|---|---|---|"
        for own in command.params:
            default = own.to_info_dict()["default"]
            default = (
                "required" if own.required else "" if default is None or default is False else str(default)
            )
            yield _row(f"`{_spelt(own)}`", default, own.to_info_dict()["help"])


def _function(prefix: str, name: str, function: Callable[..., Any]) -> str:
    signature = inspect.signature(function, annotation_format=annotationlib.Format.STRING)
    text = re.sub(r"^\(self(, )?", "(", signature.format(quote_annotation_strings=False))
    text = re.sub(r"<function \S+ at \w+>", "...", text)
    return f"\n### {prefix}{name}\n\n`{name}{text}`\n\n{inspect.getdoc(function)}"


def _methods(prefix: str, kind: type) -> Iterator[str]:
    for name, member in vars(kind).items():
        if inspect.isfunction(member) and (name[0] != "_" or name == "__call__"):
            yield _function(prefix, name, member)


def python() -> Iterator[str]:
    yield f"# The Python interface\n\n{_NOTICE} The [tutorial](tutorial.md#from-python) has examples."
    yield "\n## The package"
    for name in semrel_spark.__all__:
        member = getattr(semrel_spark, name)
        yield (
            f"\n### {name}\n\n{inspect.getdoc(member)}"
            if isinstance(member, type)
            else _function("", name, member)
        )
    yield "\n## A result\n"
    yield "A word may be given in any of its forms. `result.words` is the vocabulary, commonest first."
    yield from _methods("result.", result.Result)
    yield "\n## A phraser"
    yield from _methods("phraser.", Phraser)
    yield "\n## Rows\n"
    yield "`Rows` is a list of named tuples, with `to_arrow()` and `to_pandas()`. `Lines` has a `total` too."
    yield f"\n{_row('Named tuple', 'Fields')}\n|---|---|"
    for name, kind in sorted((vars(result) | vars(explanations) | {"Stable": stability.Stable}).items()):
        if isinstance(kind, type) and hasattr(kind, "_fields"):
            yield _row(name, ", ".join(f"`{field}`" for field in kind._fields))


def pages() -> dict[Path, str]:
    return {DOCS / f"{page.__name__}.md": "\n".join(page()) + "\n" for page in (commands, python)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
