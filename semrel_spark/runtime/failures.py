"""Turning Spark's failures into messages."""

import contextlib
import re
from collections.abc import Iterator

from semrel_spark.errors import SemrelError, UserError


@contextlib.contextmanager
def plain_failures() -> Iterator[None]:
    """Report a known cause, from a task or from the driver, without the stack traces around it."""
    try:
        yield
    except SemrelError:
        raise
    except Exception as error:
        text = f"{type(error).__name__}: {error}"
        if found := re.search(r"^semrel_spark\.errors\.UserError: (.*)", text, re.MULTILINE):
            raise UserError(found[1]) from None
        if found := re.search(r"ModuleNotFoundError: No module named '([^'.]+)", text):
            raise UserError(
                f"The executors' Python lacks the library {found[1]}. Install semrel-spark on them, or "
                "pack an environment with scripts/pack-env.sh and pass it to scripts/submit.sh --env."
            ) from None
        if found := re.search(r"^.*(No space left on device|Disk quota exceeded).*", text, re.MULTILINE):
            raise SemrelError(
                f"The disk is full, and nothing was published. {found[0].strip()[:400]}"
            ) from None
        if found := re.search(r"Could not parse Master URL: .*|Master must either be .*", text):
            raise UserError(f"--master: {found[0]}") from None
        if isinstance(error, OSError):
            raise SemrelError(f"{error}") from None
        raise
