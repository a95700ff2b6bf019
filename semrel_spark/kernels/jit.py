"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

# Indexing with an unsigned number spares Numba its check for negative indices.
unsigned: Any = numba.uint64


def kernel(function: F) -> F:
    """Compile on first use, and keep the machine code on disk if any cache folder is writable.

    Kernels check no bounds. `fastmath` stays off, so floats come out alike on every processor.
    """
    try:
        return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    except RuntimeError:  # a read-only package under an account with no home folder
        return cast(F, numba.njit(nogil=True, error_model="numpy")(function))
