"""The stage outputs in a result folder: making one, or reusing one that is still as it was written.

Nothing is ever changed in place. Each attempt at a stage has a folder of its own, which counts only
once its record is written. So a killed run leaves only litter, and two runs cannot mix their work.
"""

import dataclasses
import time
import uuid
from collections.abc import Callable, Container, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

from semrel_spark.building.fingerprints import code, fingerprint
from semrel_spark.corpus.stream import BATCH_RECORD
from semrel_spark.engine.cluster import Cluster
from semrel_spark.store import checksums, files
from semrel_spark.store.facts import Facts
from semrel_spark.store.manifest import STAGE_RECORD, StageRecord
from semrel_spark.store.schemas import SCHEMAS
from semrel_spark.store.tables import Output

type Progress = Callable[[str], None]

# Folders of stages that serve only to read the tokens, and that tell much of the order of their words.
TOKEN_AIDS = ("maps", "merged")


def record_of(path: str) -> str:
    """The file that lists the contents of a stage output or a batch of tokens."""
    return f"{path}/{STAGE_RECORD if path.startswith('stages/') else BATCH_RECORD}"


class Workspace:
    def __init__(self, root: str, cluster: Cluster, progress: Progress) -> None:
        self.root, self.cluster, self._progress = root, cluster, progress
        self.run_id = f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}-{uuid.uuid4().hex[:6]}"
        self.records: dict[str, StageRecord] = {}
        self._found: dict[str, tuple[Any, Any]] = {}  # by path: its record, and its checksums now

    def _checksums(self, path: str) -> checksums.Checksums:
        """Of the files that a folder holds now. Hidden ones are drafts, or were left by a file manager."""
        folder = f"{self.root}/{path}"
        sizes = {
            f"{folder}/{name}": info.size
            for name, info in files.listing(folder, recursive=True).items()
            if info.is_file and f"{path}/{name}" != record_of(path) and not info.base_name.startswith(".")
        }
        found = self.cluster.each_file(checksums.of_file, sizes)
        return {uri.removeprefix(f"{folder}/"): found[uri] for uri in sizes}

    def intact(self, path: str, may_lack: Container[str] = ()) -> Any:
        """The record of a stage output or a batch of tokens, if the folder is as it says; else None."""
        if path not in self._found:
            record = checksums.record_if_intact(f"{self.root}/{record_of(path)}")
            self._found[path] = record, record and self._checksums(path)
        record, present = self._found[path]
        if record:
            listed = record["checksums"].items()
            if present != {
                n: own for n, own in listed if n in present or n.partition("/")[0] not in may_lack
            }:
                self._progress(f"{self.root}/{path} is damaged, and will not be used.")
                self._found[path] = record, present = None, None
        return record

    def finished(self, prefix: str) -> Iterator[Any]:
        """The records of the intact folders whose paths begin like this, such as `stages/lexicon-`."""
        area = prefix.partition("/")[0]
        paths = (f"{area}/{name}" for name in files.listing(f"{self.root}/{area}"))
        return filter(None, (self.intact(path) for path in paths if path.startswith(prefix)))

    def stage[F: Facts](
        self, name: str, compute: Callable[..., F], *arguments: Any, **aids: Any
    ) -> Output[F]:
        """`compute(cluster, folder, *arguments, **aids)`, unless the same code has had the same arguments.

        `aids` are left out of that comparison, so they must have no say in what is computed.
        """
        prefix = f"stages/{name}-{fingerprint(code(compute.__module__), arguments)}"
        usable: Iterable[StageRecord] = (
            found for found in self.finished(prefix) if all(map(self.intact, found["facts"].get("needs", ())))
        )
        if record := next(iter(usable), None):
            self._progress(f"{name:<13}unchanged")
            self.records[name] = record | {"reused": True}
            return Output.of(self.root, name, record)

        path = f"{prefix}-{uuid.uuid4().hex[:6]}"
        start, waited = time.perf_counter(), self.cluster.session.seconds
        facts = compute(self.cluster, f"{self.root}/{path}", *arguments, **aids)
        pa.default_memory_pool().release_unused()
        written = self._checksums(path)
        start += self.cluster.session.seconds - waited  # Spark's start is reported apart
        tables = [file.partition("/")[0] for file in written]
        record = {
            "path": path,
            "seconds": round(time.perf_counter() - start, 2),
            "facts": dataclasses.asdict(facts),
            "parts": {table: tables.count(table) for table in SCHEMAS if table in tables},
            "checksums": written,
        }
        checksums.write_record(f"{self.root}/{path}/{STAGE_RECORD}", record)
        self._progress(f"{name:<13}{record['seconds']:6.1f} s {facts.rows:>13,} rows")
        self.records[name] = record | {"reused": False}
        return Output.of(self.root, name, record)
