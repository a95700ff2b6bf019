"""Choosing documents by their metadata, with no rebuild.

A choice is given as `{"genre": "news"}`, or as conditions such as `["genre=news", "year>=2000"]`. It becomes
a mask by document id, with a last element, always false, that answers for the id -1.
"""

import json
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy from pyarrow import json as arrow_json

from semrel_spark.corpus.fields import passes
from semrel_spark.errors import UserError
from semrel_spark.query.stored import Stored

type Where = Mapping[str, Any] | Sequence[str] | None

_CONDITION = re.compile(r"(.+?)\s*(!=|<>|<=|>=|==?|<|>|~)\s*(.*)", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_DATE = re.compile(r"\d{4}(?!\d)([-/.T :]\d\d?(?!\d))*")  # from the year down, as far as it goes
_OWN_FIELDS = ("file", "name")
# FIELD.year and the like: what to take from the field, and what to add to that.
_PERIODS = {"year": (r"\d{4}", ""), "month": (r"\d{4}-\d\d", ""), "decade": (r"\d{3}(?=\d)", "0")}
_NAMED = 20


def _stored_field(store: Stored, name: str) -> pa.ChunkedArray | None:
    records = store.documents_table["metadata"]
    lines = pc.binary_join(
        pa.LargeListArray.from_arrays([0, len(records)], records.combine_chunks().cast(pa.large_string())),
        pa.scalar("\n", pa.large_string()),
    )[0].as_buffer()
    options = arrow_json.ParseOptions(
        pa.schema({name.encode(errors="replace").decode(): pa.string()}), unexpected_field_behavior="ignore"
    )
    block = arrow_json.ReadOptions(block_size=(1 << 20) + 2 * pc.max(pc.binary_length(records)).as_py())
    values = arrow_json.read_json(pa.BufferReader(lines), block, options)[0]
    if values.null_count < len(values):
        return values
    return store.documents_table[name] if name in _OWN_FIELDS else None


def fields(store: Stored) -> list[str]:
    """The names of the fields that the first documents have."""
    records = pc.unique(store.documents_table["metadata"][:10_000]).to_pylist()
    return sorted({*_OWN_FIELDS, *(own for record in records for own in json.loads(record))})


def field(store: Stored, name: str) -> tuple[list[str | None], np.ndarray]:
    """The distinct values of a field, and each document's index among them. None stands for no value."""
    stem, _, period = name.rpartition(".")
    if is_period := (values := _stored_field(store, name)) is None and period in _PERIODS:
        values = _stored_field(store, stem)
    if values is None:
        raise UserError(f"No document has a field {name!r}. They have {', '.join(fields(store)[:_NAMED])}.")
    encoded = values.combine_chunks().dictionary_encode("encode")
    distinct = encoded.dictionary.to_pylist()
    if is_period:
        pattern, ending = _PERIODS[period]
        distinct = [
            found[0] + ending if (found := re.search(pattern, own or "")) else None for own in distinct
        ]
    return distinct, encoded.indices.to_numpy()


def _is_among(options: Any) -> Callable[[str], bool]:
    """A list in the metadata is stored with `; ` between its items, and any of them may match."""
    is_one = isinstance(options, str) or not isinstance(options, Iterable)
    options = [
        own.item() if isinstance(own, np.generic) else own for own in ([options] if is_one else options)
    ]
    return lambda value: any(passes(own, options) for own in (value, *value.split("; ")))


def sort_key(value: str) -> tuple[float, str]:
    return (float(value), "") if _NUMBER.fullmatch(value) else (np.inf, value)


def _is_in_order(order: Callable[[Any, Any], bool], bound: str, value: str) -> bool:
    """A number or a date is in no order with anything else: `unknown` is no later than 2000."""
    if _NUMBER.fullmatch(value) and _NUMBER.fullmatch(bound):
        return order(float(value), float(bound))
    if (date := _DATE.match(value)) and _DATE.fullmatch(bound):
        own, wanted = ([*map(int, re.findall(r"\d+", text))] for text in (date[0], bound))
        return order(own[: len(wanted)], wanted)  # so `date<=2019` takes in all of that year
    is_text = not any(kind.fullmatch(text) for kind in (_NUMBER, _DATE) for text in (value, bound))
    return is_text and order(value[: len(bound)], bound)


def _test(sign: str, given: str) -> Callable[[str], bool]:
    if sign == "~":
        try:
            return lambda value, pattern=re.compile(given): bool(pattern.search(value))  # type: ignore[misc]
        except re.error as error:
            raise UserError(f"{given!r} is not a regular expression: {error}.") from None
    if sign in _ORDERS:
        return partial(_is_in_order, _ORDERS[sign], given.strip("'\""))
    texts = [given, *map(str.strip, given.split(","))]
    is_among = _is_among([*texts, *(int(own) for own in texts if re.fullmatch(r"-?[1-9]\d{0,17}", own))])
    return is_among if sign in ("=", "==") else lambda value: not is_among(value)


def _conditions(where: Mapping[str, Any] | Sequence[str]) -> list[tuple[str, Callable[[str], bool]]]:
    if isinstance(where, Mapping):
        return [(name, _is_among(options)) for name, options in where.items()]
    found = []
    for condition in [where] if isinstance(where, str) else where:
        if not (parts := _CONDITION.fullmatch(condition.strip())):
            raise UserError(
                f"{condition!r} is no condition. Write one as genre=news, year>=2000 or title~^A."
            )
        found.append((parts[1], _test(parts[2], parts[3])))
    return found


def choose(store: Stored, where: Where) -> np.ndarray | None:
    """The documents that count and meet every condition; None if there is no condition."""
    if not where:
        return None
    chosen = counted(store)
    for name, test in _conditions(where):
        values, owners = field(store, name)
        if not (passing := np.array([value is not None and test(value) for value in values])).any():
            some = sorted({value for value in values if value}, key=sort_key)
            shown = ", ".join(value[:40] for value in some[:_NAMED]) + ", \u2026" * (len(some) > _NAMED)
            raise UserError(f"No document has such a {name}. Its values are {shown or 'all empty'}.")
        chosen[:-1] &= passing[owners]
    if not chosen.any():
        raise UserError("No document that counts meets all these conditions.")
    return chosen


def counted(store: Stored) -> np.ndarray:
    """The choice of every document that was not dropped."""
    return np.append(store.documents_table["copy_of"].is_null(), False)
