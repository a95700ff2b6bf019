"""Answers are lists of named tuples that also show and convert as tables."""

import html
import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import pyarrow as pa

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = 100


def cell(value: Any) -> str:
    """A value as people read it."""
    if isinstance(value, float):
        return (
            f"{value:,.0f}"
            if abs(value) >= 1000 or (value.is_integer() and abs(value) != 1)
            else f"{value:.3f}"
        )
    if isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, tuple):  # the words of one phrase
        return " ".join(map(cell, value))
    if isinstance(value, list):
        return ", ".join(map(cell, value))
    return "" if value is None else str(value)


def jsonable(value: Any) -> Any:
    """Named tuples as dictionaries, and None for a number that JSON lacks."""
    value = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


class Rows[Row: tuple[Any, ...]](list[Row]):
    def __init__(self, kind: type[Row], rows: Iterable[Row] = ()) -> None:
        super().__init__(rows)
        self.columns: tuple[str, ...] = kind._fields  # type: ignore[attr-defined]

    def to_arrow(self) -> pa.Table:
        return pa.table({name: [row[i] for row in self] for i, name in enumerate(self.columns)})

    def to_pandas(self) -> pd.DataFrame:
        return self.to_arrow().to_pandas()

    def _repr_html_(self) -> str:
        head = "".join(f"<th>{name}</th>" for name in self.columns)
        rows = (
            "".join(f'<td dir="auto">{html.escape(cell(value))}</td>' for value in row)
            for row in self[:_SHOWN]
        )
        more = f"<caption>The first {_SHOWN} of {len(self):,} rows</caption>" if len(self) > _SHOWN else ""
        return f"<table>{more}<tr>{head}</tr>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
