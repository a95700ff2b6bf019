"""`metrics.json`: how the last run into a folder ended and what it took, for a scheduler to read."""

import contextlib
import time
from datetime import UTC, datetime
from typing import Self

from semrel_spark.building.workspace import Workspace
from semrel_spark.errors import SemrelError
from semrel_spark.query import summary
from semrel_spark.query.stored import Stored
from semrel_spark.store import files
from semrel_spark.store.manifest import FOLDER_TAG

METRICS = "metrics.json"


class Metrics:
    """Enter it around a whole run. It writes only into a folder that a run has claimed."""

    def __init__(self, root: str) -> None:
        self._root, self._began = root, time.perf_counter()
        self._work: Workspace | None = None

    @property
    def seconds(self) -> float:
        return round(time.perf_counter() - self._began, 2)

    def follow(self, work: Workspace) -> None:
        """A run that is killed can write nothing, so it is on record as unfinished from its start."""
        self._work = work
        self._write("unfinished", None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error is None:
            self._write("published" if self._work and self._work.records else "unchanged", 0)
        elif isinstance(error, Exception):
            with contextlib.suppress(OSError, SemrelError):  # the storage may be what failed
                if files.exists(f"{self._root}/{FOLDER_TAG}"):
                    self._write("failed", getattr(error, "exit_code", 1), str(error)[:2000])

    def _write(self, outcome: str, status: int | None, message: str = "") -> None:
        stages = {
            name: {
                "seconds": 0 if own["reused"] else own["seconds"],
                "rows": own["facts"]["rows"],
                "reused": own["reused"],
            }
            for name, own in (self._work.records.items() if self._work else ())
        }
        metrics = {
            "run": self._work and self._work.run_id,
            "outcome": outcome,
            "exit_status": status,
            "message": message,
            "finished": None if status is None else datetime.now(UTC).isoformat(timespec="seconds"),
            "seconds": self.seconds,
            "stages": stages,
            "statistics": dict(summary.statistics(Stored(self._root))) if status == 0 else {},
        }
        files.write_json(f"{self._root}/{METRICS}", metrics)
