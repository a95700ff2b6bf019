"""What tasks load and keep: small things in each Python worker, large ones once for each executor.

A large thing is loaded by the first task that needs it, and written to the executor's local disk. Every
task then maps that file, so all cores share one copy, which the system may drop when memory is short.
"""

import fcntl
import functools
import shutil
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, cast

import pyarrow as pa
import xxhash

from semrel_spark.store import mapped

LARGE = 32 << 20  # bytes

_folder: list[Path] = []  # empty outside a task
_mapped: dict[Path, Any] = {}


def begin_task(folder: str) -> None:
    """`folder` is local, and goes when the executor does."""
    _folder[:] = [Path(folder, "semrel")]
    _mapped.clear()


def _shared(load: Callable[..., Any], *arguments: Hashable) -> Any:
    source, whole = (xxhash.xxh3_128_hexdigest(repr(own).encode()) for own in (arguments[0], arguments))
    path = _folder[0] / load.__name__ / source / whole
    if path not in _mapped:
        _folder[0].mkdir(exist_ok=True)
        with open(_folder[0] / f"{load.__name__}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.parent.exists():
                shutil.rmtree(path.parent.parent, ignore_errors=True)
                path.parent.mkdir(parents=True)
            if not path.exists():
                with open(draft := path.with_suffix(".draft"), "wb") as file:
                    mapped.write(file, load(*arguments))
                draft.rename(path)
                pa.default_memory_pool().release_unused()
            _mapped[path] = mapped.read(str(path))
    return _mapped[path]


def kept[F: Callable[..., Any]](size: Callable[[Any], float]) -> Callable[[F], F]:
    """Keep a loader's results until it is called with another first argument, the source.

    `size(source)` is about how many bytes they take.
    """

    def decorate(load: F) -> F:
        @functools.lru_cache(maxsize=1)
        def loader(source: Hashable) -> Callable[..., Any]:
            if _folder and size(source) > LARGE:
                return functools.partial(_shared, load, source)
            return functools.cache(functools.partial(load, source))

        return cast(F, functools.wraps(load)(lambda source, *rest: loader(source)(*rest)))

    return decorate
