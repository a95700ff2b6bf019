"""Reading: each task turns its share of the input into a batch of tokens. Then repeats are dropped."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from semrel_spark.corpus import annotation, repeats
from semrel_spark.corpus.assembly import Assembly
from semrel_spark.corpus.batches import Batch, Extent, Plan, deal, read_extents, split, write_batch
from semrel_spark.corpus.cutting import Cutter
from semrel_spark.corpus.readers import parquet
from semrel_spark.corpus.readers.source import InputFile, Source
from semrel_spark.corpus.stream import BATCH_RECORD, Shard, cut
from semrel_spark.engine.cluster import Blocks, Cluster, by_block, each_partition, joined
from semrel_spark.settings import InputSettings
from semrel_spark.store import files
from semrel_spark.store.checksums import write_record
from semrel_spark.store.facts import CorpusFacts
from semrel_spark.store.manifest import root_of
from semrel_spark.store.tables import part_uris

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


_MOST_HELPERS = 3  # more would only wait for the reader


class Cleaning(NamedTuple):
    """What counts once."""

    duplicates: bool
    repeats: bool


def _finish(root: str, batches: list[Batch]) -> list[Batch]:
    """A batch counts only once its record is written."""
    for batch in batches:
        write_record(f"{root}/{batch.path}/{BATCH_RECORD}", asdict(batch))
    return batches


def _claim(batch: Batch, wanted: set[Extent]) -> bool:
    """Take a kept batch's extents off the list, if all are wanted: removed text must not stay on."""
    extents = {reading.extent for reading in batch.readings}
    if is_wanted := extents <= wanted:
        wanted -= extents
    return is_wanted


def _find(
    cluster: Cluster,
    folder: str,
    size: int,
    listing: Callable[[Shard], tuple[np.ndarray, ...]],
    finding: Callable[..., pa.Table],
) -> pa.Table:
    """One aggregation by hash, which is the first column of `listing`."""
    blocks = cluster.blocks(size / 4)

    def emit(shard: Shard) -> Blocks:
        columns = listing(shard)
        return by_block((columns[0] >> 20) % blocks, blocks, *columns)

    def write(block: int, payloads: list[Any]) -> None:
        files.write_arrow(f"{folder}/part-{block:05}", finding(*joined(payloads)))

    cluster.aggregate(emit, cut(size, cluster.tasks(size)), blocks, write)
    return pa.concat_tables(map(files.read_arrow, part_uris(folder)))


def _assemble(
    cluster: Cluster, out: str, batches: list[Batch], settings: InputSettings, cleaning: Cleaning
) -> CorpusFacts:
    corpus, work = Assembly(out, batches, settings.bad_records == "auto"), f"{out}/work"
    if cleaning.duplicates:
        corpus.drop_duplicates()
    if cleaning.repeats:
        samples = partial(repeats.document_samples, corpus.search(f"{work}/all"))
        shared = _find(cluster, f"{work}/documents", corpus.size, samples, repeats.shared_samples)
        corpus.drop_documents(*repeats.near_duplicates(shared))

        search = corpus.search(f"{work}/left")
        steps = partial(repeats.paragraph_keys, search), partial(repeats.recurring_keys, search)
        corpus.drop_paragraphs(
            repeats.repeated_paragraphs(_find(cluster, f"{work}/paragraphs", corpus.size, *steps))
        )
        files.delete(work)
    return corpus.write()


def from_files(
    cluster: Cluster,
    out: str,
    inputs: list[InputFile],
    settings: InputSettings,
    cutter: Cutter,
    model: annotation.Model | None,
    cleaning: Cleaning,
    *,
    key: str,
    kept: Iterable[dict[str, Any]],
    check_input: Callable[[], None],
) -> CorpusFacts:
    """`key` stands for the reading code and settings, and `kept` are the records of batches made under it."""
    root, task_bytes = root_of(out), cluster.settings.task_bytes
    plan = Plan(root, key, cutter, 2 * task_bytes, model)
    task_bytes = min(task_bytes, annotation.TASK_BYTES) if model else task_bytes
    wanted = {extent for file in inputs for extent in split(file, settings.encoding, task_bytes)}
    batches = [batch for batch in map(Batch.from_record, kept) if _claim(batch, wanted)]
    if wanted:
        shares = list(deal(sorted(wanted), task_bytes, cluster.cores))
        if (
            len(shares) < cluster.cores and not model
        ):  # a file that cannot be split: its task takes the idle cores
            plan = plan._replace(
                segment_bytes=task_bytes // 2, helpers=min(cluster.cores // len(shares), _MOST_HELPERS)
            )
        try:
            fresh = cluster.each(partial(read_extents, plan, settings), shares)
        finally:
            check_input()  # also after a failure: a file that is being written looks damaged
        batches += _finish(root, fresh)

    batches.sort(key=lambda batch: batch.readings[0].extent)
    facts = _assemble(cluster, out, batches, settings, cleaning)
    read = sum(extent.end - extent.start for extent in wanted)
    return replace(facts, bytes_read=read, bytes_reused=sum(file.size for file in inputs) - read)


def from_frame(
    cluster: Cluster,
    out: str,
    frame: DataFrame,
    settings: InputSettings,
    cutter: Cutter,
    model: annotation.Model | None,
    cleaning: Cleaning,
) -> CorpusFacts:
    """A batch for each partition of a DataFrame."""
    plan = Plan(root_of(out), "frame", cutter, 2 * cluster.settings.task_bytes, model)

    def read_partition(number: int, rows: Iterable[pa.RecordBatch]) -> Batch:
        file = InputFile(f"DataFrame partition {number}", 0, "parquet", "")
        source = Source(file, 0, 0, settings, cutter.lists.coordinators)
        return write_batch(plan, [(source, parquet.read_batches(source, rows))])

    columns = parquet.columns_to_read(frame.limit(0).toArrow().schema, settings, "The DataFrame")
    batches = each_partition(frame.select(*(f"`{name}`" for name in columns)), read_partition)
    return _assemble(cluster, out, _finish(plan.root, batches), settings, cleaning)
