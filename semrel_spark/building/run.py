"""A whole run: check, read, compute, publish."""

import contextlib
import os
import platform
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa

from semrel_spark.building import checks, pipeline, publishing
from semrel_spark.building.fingerprints import code, fingerprint, version
from semrel_spark.building.leases import lease
from semrel_spark.building.metrics import Metrics
from semrel_spark.building.snapshot import Snapshot
from semrel_spark.building.workspace import TOKEN_AIDS, Progress, Workspace
from semrel_spark.corpus.readers.listing import Inputs, list_inputs
from semrel_spark.engine import jvm
from semrel_spark.engine.cluster import Cluster
from semrel_spark.engine.failures import plain_failures
from semrel_spark.engine.session import LazySession, adopt_storage
from semrel_spark.errors import Damaged, SemrelError, TemporaryError
from semrel_spark.query import diff, standing
from semrel_spark.query.stored import Stored
from semrel_spark.settings import RunSettings, Settings
from semrel_spark.store import files
from semrel_spark.store.facts import Facts
from semrel_spark.store.manifest import FORMAT_VERSION, InputSummary, Manifest, read_manifest
from semrel_spark.store.tables import write_part

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

_LISTED = 1000  # files named in the manifest; the corpus stage keeps the whole list
_RECORDED = "semrel-spark pyspark numba numpy pyarrow scikit-learn simplemma pystemmer regex".split()


def _describe_inputs(inputs: Inputs | None) -> InputSummary:
    found, passed_over = inputs or ([], {})
    return {
        "files": len(found),
        "bytes": sum(file.size for file in found),
        "formats": dict(Counter(file.kind for file in found)),
        "listed": [{"uri": file.uri, "size": file.size} for file in found[:_LISTED]],
        "passed_over": len(passed_over),
        "passed_over_listed": dict(list(passed_over.items())[:_LISTED]),
    }


@contextlib.contextmanager
def _workspace(
    root: str, settings: RunSettings, spark: SparkSession | None, master: str | None, progress: Progress
) -> Iterator[Workspace]:
    with LazySession(spark, master, partial(checks.check_executors, root), progress) as session:
        work = Workspace(root, Cluster(session, settings), progress)
        publishing.claim(root)
        with lease(root, work.run_id):
            try:
                yield work
            finally:
                if not settings.keep_tokens and files.listing(f"{root}/tokens"):
                    progress(
                        f"{root}/tokens still holds the text, since this run did not finish or another is "
                        "going on. The next run that finishes alone deletes it."
                    )


def _is_intact(work: Workspace, manifest: Manifest, needs_tokens: bool) -> bool:
    """Whether all that a run published is as it was written. Its tokens may have been deleted on purpose."""
    batches = manifest["stages"]["corpus"]["facts"]["needs"]
    kept = [path for path in batches if needs_tokens or files.exists(f"{work.root}/{path}")]
    stages, may_lack = (stage["path"] for stage in manifest["stages"].values()), () if kept else TOKEN_AIDS
    return all(work.intact(path, may_lack) for path in [*kept, *stages])


def _as_of_now(manifest: Manifest, settings: RunSettings, inputs: Inputs | None) -> Manifest:
    """A run with nothing to do may still pass over other files, or delete the tokens."""
    run = manifest["settings"]["run"] | {"keep_tokens": settings.keep_tokens}
    return manifest | {"settings": manifest["settings"] | {"run": run}, "inputs": _describe_inputs(inputs)}


def _check_change(
    work: Workspace, old: Manifest, new: Manifest, settings: RunSettings, progress: Progress
) -> None:
    root, limit = work.root, settings.max_change
    try:
        change = diff.change(Stored(root, manifest=old), Stored(root, manifest=new))
    except Damaged:
        progress("The published result is damaged, so it is replaced without the check of run.max_change.")
        return
    if change > limit:
        publishing.record(root, new)
        publishing.restore(root, old)
        has_text = settings.keep_tokens or old["settings"]["run"]["keep_tokens"]
        publishing.prune(root, work.run_id, settings.model_copy(update={"keep_tokens": has_text}))
        raise SemrelError(
            f"Not published: the result changed by {change:.3f}, over run.max_change of {limit}. "
            f"Look at it with `semrel diff {root} {root} --new-run {new['run']}`. "
            "To publish it, run again with a higher limit."
        )


def _publish(work: Workspace, manifest: Manifest, settings: Settings, progress: Progress) -> None:
    """Replace whatever is published by now, which another run may have changed since this one began."""
    if previous := publishing.last_published(work.root):
        checks.check_tables_stay(work.root, previous, settings)
        manifest["replaces"] = previous["run"]
        if settings.run.max_change < 1:
            _check_change(work, previous, manifest, settings.run, progress)
        if "senses" in previous["stages"] and not settings.run.drop_tables:
            manifest = pipeline.with_senses(work, manifest)
        manifest["held"] = standing.held_over(Stored(work.root, manifest=manifest))
        old, new = previous["stages"], manifest["stages"]
        is_current = (
            "communities" in old
            and "neighbours" in new
            and old["neighbours"]["path"] == new["neighbours"]["path"]
        )
        if is_current and work.intact(old["communities"]["path"]):
            new["communities"] = old["communities"] | {"reused": True}
        if gone := sorted(previous["stages"].keys() - manifest["stages"].keys()):
            progress(f"After this run the result no longer has: {', '.join(gone)}.")
    publishing.publish(work.root, manifest)


def build(
    source: Sequence[str] | DataFrame,
    out: str | os.PathLike[str],
    settings: Settings,
    *,
    spark: SparkSession | None = None,
    master: str | None = None,
    progress: Progress = lambda line: None,
) -> str:
    """Build and publish a result; return its URI. Whatever can be checked is, before Spark starts."""
    adopt_storage(spark)
    with Metrics(root := files.normalise(out)) as metrics, plain_failures():
        named = pipeline.Named.by(settings)
        inputs = list_inputs(source, settings.input.format) if isinstance(source, Sequence) else None
        checks.check_input(inputs.files if inputs else None, settings)
        publishing.check_destination(root)
        checks.check_tables_stay(root, previous := publishing.last_published(root), settings)
        if spark is None and "pyspark" not in sys.modules and "PYSPARK_GATEWAY_PORT" not in os.environ:
            jvm.find_java()
        if idle := settings.skipped():
            progress(f"A run for collocations only has no use for {', '.join(idle)}.")

        with _workspace(root, settings.run, spark, master, progress) as work:
            metrics.follow(work)
            snapshot = Snapshot(work.cluster, inputs.files if inputs else [])
            frame = None if isinstance(source, Sequence) else source
            contents = settings.model_dump(exclude={"run"}) | {"only": settings.run.collocations_only}
            identity = fingerprint(code(pipeline.__name__), snapshot.files, frame, contents, named)
            drops_senses = previous and settings.run.drop_tables and "senses" in previous["stages"]
            if (
                previous
                and previous["fingerprint"] == identity
                and not drops_senses
                and _is_intact(work, previous, settings.run.keep_tokens)
            ):
                progress("The input, the settings and the code have not changed: nothing to do.")
                publishing.restore(root, _as_of_now(previous, settings.run, inputs))
            else:
                chosen = pipeline.run_stages(work, snapshot, frame, settings, named)
                snapshot.check_unchanged()
                manifest: Manifest = {
                    "format_version": FORMAT_VERSION,
                    "run": work.run_id,
                    "replaces": None,
                    "published": False,
                    "fingerprint": identity,
                    "finished": datetime.now(UTC).isoformat(timespec="seconds"),
                    "seconds": metrics.seconds,
                    "versions": {name: version(name) for name in _RECORDED}
                    | {"python": platform.python_version(), "code": code(pipeline.__name__)},
                    "settings": chosen.model_dump(),
                    "inputs": _describe_inputs(inputs),
                    "spark_seconds": round(work.cluster.session.seconds, 2),
                    "stages": dict(work.records),
                }
                _publish(work, manifest, settings, progress)
            publishing.prune(root, work.run_id, settings.run)
    return root


def _extend(store: Stored, work: Workspace, stage: str) -> None:
    """Publish a finished result again, with a stage that `work` has just made."""
    if read_manifest(store.root)["run"] != store.manifest["run"]:
        raise TemporaryError(
            f"Another run was published meanwhile, so these {stage} are out of date. Run again."
        )
    stages = store.manifest["stages"] | {stage: work.records[stage]}
    publishing.publish(store.root, store.manifest | {"run": work.run_id, "stages": stages})


def add_senses(
    path: str | os.PathLike[str],
    *,
    spark: SparkSession | None = None,
    master: str | None = None,
    progress: Progress = lambda line: None,
) -> None:
    """Add the table `senses` to a finished result. Later builds keep it up to date."""
    adopt_storage(spark)
    store = Stored(path)
    store.stored("neighbours")
    with plain_failures(), _workspace(store.root, RunSettings(), spark, master, progress) as work:
        pipeline.with_senses(work, store.manifest)
        if work.records["senses"]["reused"] and "senses" in store.stages:
            progress("This result has its senses already: nothing to do.")
        else:
            _extend(store, work, "senses")


def add_communities(store: Stored, table: pa.Table) -> None:
    """Add the table `communities` to a finished result. It stays for as long as the neighbours do."""

    def write(_: Cluster, out: str, rows: pa.Table) -> Facts:
        return Facts(write_part(out, "communities", 0, {name: rows[name] for name in rows.column_names}))

    with _workspace(store.root, RunSettings(), None, None, lambda line: None) as work:
        work.stage("communities", write, table)
        _extend(store, work, "communities")
