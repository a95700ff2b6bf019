"""One check of the numbers that a user gives, for the command line and for Python alike."""

import functools
import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from types import FunctionType
from typing import Any

from semrel_spark.errors import UserError

_LARGEST = 2**31 - 1
_COUNTS = ("n", "shown", "samples", "lines", "count", "max_size", "min_count", "size", "sense", "seed")
_RANGES = {
    **dict.fromkeys(("distance", "smoothing"), (0, math.inf)),
    **dict.fromkeys(("confidence", "min_confidence", "max_change"), (0, 1)),
    "min_score": (-math.inf, math.inf),
}


def check(arguments: Mapping[str, Any]) -> None:
    """A parameter's name says what it may be, in every query. None leaves it open."""
    for name, value in arguments.items():
        if name in _COUNTS and value is not None:
            if not (isinstance(value, Integral) and 0 <= int(value) <= _LARGEST):
                raise UserError(f"{name} must be a whole number from 0 to {_LARGEST:,}, not {value!r}.")
        elif name in _RANGES and value is not None:
            low, high = _RANGES[name]
            if not (isinstance(value, Real) and low <= float(value) <= high):
                raise UserError(f"{name} must be a number from {low} to {high}, not {value!r}.")


def _checking(method: Callable[..., Any]) -> Callable[..., Any]:
    names = method.__code__.co_varnames[: method.__code__.co_argcount]

    @functools.wraps(method)
    def checked_first(*values: Any, **named: Any) -> Any:
        check(dict(zip(names, values, strict=False)) | named)
        return method(*values, **named)

    return checked_first


def checked[T: type](cls: T) -> T:
    """Make each public method of a class `check` its arguments."""
    for name, member in list(vars(cls).items()):
        if isinstance(member, FunctionType) and not name.startswith("_"):
            setattr(cls, name, _checking(member))
    return cls
