"""Turning Spark's failures into messages, and telling those that are worth a retry."""

import builtins
import contextlib
import errno
import re
from collections.abc import Iterator

from semrel_spark.errors import SemrelError, TemporaryError, UserError, explain

_OURS = {"UserError": UserError, "Damaged": UserError, "TemporaryError": TemporaryError}
_LOST = (
    "ExecutorLostFailure|FetchFailed|Python worker exited unexpectedly|SparkContext (was|has been) shut ?down"
    "|Py4JNetworkError|Py4JError: An error occurred|Master removed our application"
)


def _known_cause(text: str) -> SemrelError | None:
    """A task's exception reaches the driver only as text, inside Spark's own."""
    if found := re.search(r"^semrel_spark\.errors\.(\w+): (.*)", text, re.MULTILINE):
        return _OURS.get(found[1], SemrelError)(found[2])
    if found := re.search(r"ModuleNotFoundError: No module named '([^'.]+)", text):
        return UserError(
            f"The executors' Python lacks the library {found[1]}. Before your session starts, set "
            "PYSPARK_PYTHON to a Python that has semrel-spark. On a cluster, you can pack one with "
            "scripts/pack-env.sh and pass it to scripts/submit.sh --env."
        )
    if found := re.search(r"^.*(No space left on device|Disk quota exceeded).*", text, re.MULTILINE):
        return explain(OSError(errno.ENOSPC, found[0].strip()[:400]))
    if found := re.search(r"Could not parse Master URL: .*|Master must either be .*", text):
        return UserError(f"--master: {found[0]}")
    if found := re.search(r"Application application_\w+ failed .*(\n.*Diagnostics: .*)?", text):
        return TemporaryError(f"YARN could not start the job: {' '.join(found[0].split())[:600]}")
    for name, number, message in re.findall(r"^(\w+Error): (?:\[Errno (\d+)] )?(.*)", text, re.MULTILINE):
        if issubclass(getattr(builtins, name, object), OSError):
            return explain(OSError(int(number), message) if number else OSError(message))
    if found := re.search(f"({_LOST}).*", text):
        return TemporaryError(f"Spark lost a process: {found[0][:400]} (This may pass: try again.)")
    return None


@contextlib.contextmanager
def plain_failures() -> Iterator[None]:
    """Report a known cause, from a task or from the driver, without the stack traces around it."""
    try:
        yield
    except SemrelError:
        raise
    except Exception as error:
        if cause := _known_cause(f"{type(error).__name__}: {error}"):
            raise cause from None
        if isinstance(error, OSError):
            raise explain(error) from None
        raise
