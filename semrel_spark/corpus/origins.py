"""Where each extent of the token store came from, and what was skipped in it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from semrel_spark.corpus.batches import Batch
from semrel_spark.corpus.readers import skipping
from semrel_spark.corpus.readers.skipping import RECORDS, Skip
from semrel_spark.corpus.readers.source import InputFile


class Origin(NamedTuple):
    file: str  # from the folder that holds all the input
    lines_before: int


def origins(batches: Sequence[Batch]) -> dict[str, list[Origin]]:
    """By batch, for each of its extents. The extents of one file must come in order."""
    uris = [reading.extent.file.uri for batch in batches for reading in batch.readings]
    folders = zip(
        *(uri.split("/")[:-1] for uri in (min(uris, default=""), max(uris, default=""))), strict=False
    )
    shared = sum(len(name) + 1 for name, _ in takewhile(lambda names: names[0] == names[1], folders))
    lines: Counter[str] = Counter()
    found: dict[str, list[Origin]] = {batch.path: [] for batch in batches}
    for batch in batches:
        for reading in batch.readings:
            file = reading.extent.file
            found[batch.path].append(Origin(file.uri[shared:], lines[file.uri]))
            if file.format not in ("parquet", "zip"):  # those number their own records
                lines[file.uri] += reading.tally.get(RECORDS, 0)
    return found


class Skipped(NamedTuple):
    file: InputFile
    name: str
    skip: Skip  # with its line in the whole file

    def describe(self) -> str:
        return self.skip.describe(self.file.uri, self.file.counted)


def skipped(batches: Sequence[Batch]) -> list[Skipped]:
    by_batch = origins(batches)
    return sorted(
        Skipped(reading.extent.file, name, skip._replace(line=skip.line and skip.line + before))
        for batch in batches
        for reading, (name, before) in zip(batch.readings, by_batch[batch.path], strict=True)
        for skip in reading.skipped
    )


def check_skipped(batches: Sequence[Batch], listed: Sequence[Skipped]) -> None:
    """Stop if one file, or all together, has too many bad records."""
    tallies: defaultdict[InputFile, Counter[str]] = defaultdict(Counter)
    for reading in (reading for batch in batches for reading in batch.readings if listed):
        tallies[reading.extent.file].update(reading.tally)
    for file in sorted({own.file for own in listed}):
        skipping.check(tallies[file], ((own.skip.kind, own.describe()) for own in listed if own.file == file))
    skipping.check_strays(tallies.values(), ((own.skip.kind, own.describe()) for own in listed))
