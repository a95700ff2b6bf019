"""The files inside zip and tar archives."""

import tarfile
import zipfile
from collections.abc import Iterator
from typing import IO, Any, Self

from semrel_spark.corpus.readers.source import Source
from semrel_spark.errors import UserError

type Entry = tuple[str, int, IO[bytes]]  # name, size, content


def _plain(name: str) -> str:
    """Without steps such as `./` and `../`, which would look like hidden folders."""
    return "/".join(step for step in name.split("/") if step.strip("."))


def _zip(source: Source, stream: IO[bytes]) -> Iterator[Entry]:
    """A byte range stands for the files that start in it."""
    with zipfile.ZipFile(stream) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        source.budget.spend(sum(entry.file_size for entry in entries))
        for entry in entries:
            if source.start <= entry.header_offset < source.end:
                if entry.flag_bits & 1:
                    raise UserError(f"{source.file.uri} is locked with a password. Unpack it first.")
                with archive.open(entry) as content:
                    yield _plain(entry.filename), entry.file_size, content


class _CheckedHeader(tarfile.TarInfo):
    """With `ignore_zeros`, `tarfile` would pass over a damaged header, and so lose a file."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.InvalidHeaderError as error:  # type: ignore[attr-defined]
            raise tarfile.ReadError(error) from None


def _tar(source: Source, stream: IO[bytes]) -> Iterator[Entry]:
    # With ignore_zeros, archives that were joined end to end are all read.
    options: dict[str, Any] = {"ignore_zeros": True, "stream": True, "tarinfo": _CheckedHeader}
    with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16, **options) as archive:
        end = None
        while entry := archive.next():
            end = archive.offset
            if entry.isfile() and (content := archive.extractfile(entry)):
                source.budget.spend(entry.size * (entry.issparse() or not source.file.compression))
                yield _plain(entry.name.encode(errors="replace").decode()), entry.size, content
        if archive.offset == end:
            raise tarfile.ReadError("it lacks the zeros that end an archive")


DAMAGE = (zipfile.BadZipFile, tarfile.TarError, NotImplementedError)
ENTRIES = {"zip": _zip, "tar": _tar}
