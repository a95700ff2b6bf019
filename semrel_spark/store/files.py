"""Reading and writing by URI. Driver, tasks and queries all reach storage through this module."""

import contextlib
import functools
import json
import os
import re
import uuid
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from pyarrow import fs

from semrel_spark.errors import UserError, explain
from semrel_spark.store import hadoop

_RENAMING = ("local", "py::hdfs")


def normalise(location: str | os.PathLike[str]) -> str:
    """An absolute local path, or a URI whose scheme Arrow knows. Paths are never percent-decoded."""
    text = os.fspath(location)
    scheme, is_uri, rest = re.sub("^(hdfs|file):/(?!/)", r"\1:///", text).partition("://")
    if not is_uri or scheme == "file":
        return os.path.abspath(os.path.expanduser(rest if is_uri else text))
    return f"{'s3' if scheme in ('s3a', 's3n') else scheme}://{rest.rstrip('/')}"


@functools.cache
def _remote(scheme: str, authority: str, _given: frozenset[tuple[str, str]]) -> tuple[fs.FileSystem, str]:
    """The file system, and the path of its root. It is opened anew if the session's settings change."""
    root = f"{scheme}://{authority}/"
    try:
        if scheme == "hdfs":
            from semrel_spark.store import hdfs

            return hdfs.connect(authority), ""
        if scheme == "s3" and (options := hadoop.s3_options(authority)):
            if not options.keys() & {"endpoint_override", "region"}:
                options["region"] = fs.FileSystem.from_uri(root)[0].region
            return fs.S3FileSystem(**options), authority
        return fs.FileSystem.from_uri(root)
    except OSError as error:
        raise explain(error, f"Cannot open {root}") from None
    except ValueError as error:
        raise UserError(f"Cannot open {root}: {error}") from None


def locate(uri: str) -> tuple[fs.FileSystem, str]:
    """The file system of a normalised URI, and the path within it."""
    scheme, is_uri, rest = uri.partition("://")
    if not is_uri:
        return fs.LocalFileSystem(), uri
    authority, _, path = rest.partition("/")
    system, base = _remote(scheme, authority, frozenset(hadoop.given.items()))
    return system, f"{base.rstrip('/')}/{path}"


def info(uri: str) -> fs.FileInfo:
    system, path = locate(uri)
    return system.get_file_info(path)


def stamp(uri: str) -> tuple[int | None, ...]:
    """A few numbers that change whenever the file is written. Only compare those taken on one machine."""
    if "://" not in uri:
        with contextlib.suppress(FileNotFoundError):
            status = os.stat(uri)
            return status.st_size, status.st_mtime_ns, status.st_ctime_ns  # no program can set the last
    found = info(uri)
    return found.size, found.mtime_ns


def exists(uri: str) -> bool:
    return bool(info(uri).type != fs.FileType.NotFound)


def listing(uri: str, *, recursive: bool = False) -> dict[str, fs.FileInfo]:
    """What a folder holds, by sorted relative path; nothing if it does not exist."""
    system, path = locate(uri)
    selector = fs.FileSelector(path, allow_not_found=True, recursive=recursive)
    try:
        found = system.get_file_info(selector)
    except FileNotFoundError:  # another run made the folder just as it was found missing
        found = system.get_file_info(selector)
    return {item.path[len(path) :].lstrip("/"): item for item in sorted(found, key=lambda e: e.path)}


def open_file(uri: str) -> pa.NativeFile:
    """Open for random access. Local files are mapped, so that only the bytes in use are read."""
    system, path = locate(uri)
    return pa.memory_map(path) if system.type_name == "local" else system.open_input_file(path)


def open_stream(uri: str) -> pa.NativeFile:
    """Open to read from start to end. Unlike a mapped file, it is safe from a program that truncates it."""
    system, path = locate(uri)
    return system.open_input_stream(path, compression=None)


def read_range(uri: str, start: int, size: int) -> pa.Buffer:
    """Only these bytes are fetched."""
    with open_file(uri) as file:
        file.seek(start)
        return file.read_buffer(size)


def read_bytes(uri: str) -> bytes:
    with open_stream(uri) as stream:
        return bytes(stream.read())


@contextlib.contextmanager
def writing(uri: str) -> Iterator[pa.NativeFile]:
    """A stream to a file that appears whole or not at all.

    An object store does that with one upload. Only true file systems go through a rename.
    """
    system, path = locate(uri)
    if system.type_name not in _RENAMING:
        yield (content := pa.BufferOutputStream())
        with system.open_output_stream(path, compression=None) as stream:
            stream.write(content.getvalue())
        return
    folder, draft = path.rpartition("/")[0], f".partial-{uuid.uuid4().hex}"
    system.create_dir(folder)
    try:
        with system.open_output_stream(f"{folder}/{draft}", compression=None, buffer_size=1 << 18) as stream:
            yield stream
        system.move(f"{folder}/{draft}", path)
    except BaseException:
        delete(f"{uri.rpartition('/')[0]}/{draft}")
        raise


def write_bytes(uri: str, content: bytes) -> None:
    with writing(uri) as stream:
        stream.write(content)


def delete(uri: str) -> None:
    """Remove a file or a whole folder, if it is there."""
    system, path = locate(uri)
    with contextlib.suppress(FileNotFoundError):
        kind = system.get_file_info(path).type
        if kind == fs.FileType.Directory:
            system.delete_dir(path)
        elif kind == fs.FileType.File:
            system.delete_file(path)


def read_json(uri: str) -> Any:
    return json.loads(read_bytes(uri))


def write_json(uri: str, value: Any) -> None:
    write_bytes(uri, json.dumps(value, indent=1, ensure_ascii=False).encode(errors="backslashreplace"))


def read_user_text(location: str | os.PathLike[str], purpose: str) -> str:
    """A small file that the user named, such as a stop list. It is UTF-8 unless it has a byte-order mark."""
    from w3lib.encoding import read_bom

    try:
        content = read_bytes(normalise(location))
        return content.decode(read_bom(content)[0] or "utf-8").removeprefix("\ufeff")
    except FileNotFoundError:
        raise UserError(f"{purpose}: {location} does not exist.") from None
    except OSError as error:
        raise explain(error, f"{purpose}: cannot read {location}") from None
    except UnicodeDecodeError as error:
        raise UserError(
            f"{purpose}: {location} is not UTF-8 (byte {error.start}). Save it as UTF-8."
        ) from None


def write_arrow(uri: str, table: pa.Table, *, compress: bool = False) -> None:
    """Write working data in Arrow's own file format, which loads without decoding unless it is compressed."""
    options = pa.ipc.IpcWriteOptions(compression="zstd" if compress else None, use_threads=False)
    with writing(uri) as stream, pa.ipc.new_file(stream, table.schema, options=options) as writer:
        writer.write_table(table.combine_chunks())


def arrow_in(content: pa.Buffer) -> pa.Table:
    return pa.ipc.open_file(content, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()


def read_arrow(uri: str) -> pa.Table:
    with open_file(uri) as source:
        return arrow_in(source.read_buffer())
