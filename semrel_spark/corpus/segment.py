"""A segment of the token store: a stretch of tokens, as indices into its own dictionary of forms.

A token takes two bytes. Forms are numbered as they first occur, so only rare ones have a higher number. Their
tokens are stored as RARE, and listed apart with their offsets. Any range can be read by itself.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from semrel_spark.store import files
lazy from semrel_spark.kernels import loading  # queries need no Numba

RARE = 0xFFFF


class Rare(NamedTuple):
    """The tokens of a segment that are stored as RARE."""

    offsets: np.ndarray
    ids: np.ndarray

    @classmethod
    def of(cls, stored: pa.Table) -> Rare:
        return cls(*(column.to_numpy() for column in stored.columns))


class Segment(NamedTuple):
    uri: str  # its files are this plus .tokens, .forms and .documents; and if it has any, .rare and .arcs
    start: int  # in the stream
    size: int
    open_document: int  # where the last document before it started
    parsed: bool = False

    @property
    def end(self) -> int:
        return self.start + self.size

    def forms(self) -> pa.StringArray:
        return files.read_arrow(f"{self.uri}.forms")["form"].combine_chunks()

    def _narrow(self, start: int, end: int) -> np.ndarray:
        return np.frombuffer(files.read_range(f"{self.uri}.tokens", 2 * start, 2 * (end - start)), np.uint16)

    def _rare(self) -> Rare:
        return Rare.of(files.read_arrow(f"{self.uri}.rare"))

    def tokens(self, rows: slice = slice(None)) -> np.ndarray:
        start, end, _ = rows.indices(self.size)
        tokens = (narrow := self._narrow(start, end)).astype(np.int32)
        offsets, ids = _rare_among(narrow, start, self._rare)
        tokens[offsets] = ids
        return tokens

    def glued(self, rows: slice) -> np.ndarray:
        """For each of these tokens, whether no space came before it."""
        start, end, _ = rows.indices(self.size)
        packed = files.read_range(f"{self.uri}.tokens", 2 * self.size + start // 8, -(-end // 8) - start // 8)
        return np.unpackbits(np.frombuffer(packed, np.uint8))[start % 8 :][: end - start].view(np.bool_)

    def translate(self, rows: slice, mapping: np.ndarray, target: np.ndarray) -> None:
        """Fill `target` with what `mapping` gives for the forms of these tokens."""
        start, end, _ = rows.indices(self.size)
        translate(self._narrow(start, end), start, self._rare, mapping, target)


def _rare_among(narrow: np.ndarray, start: int, rare: Callable[[], Rare]) -> Rare:
    """Of some stored tokens, which begin at `start` in their segment. Offsets count from there."""
    if narrow.max(initial=0) < RARE:
        return Rare(*np.empty((2, 0), np.int32))
    offsets, ids = rare()
    own = slice(*np.searchsorted(offsets, np.array([start, start + len(narrow)], np.int32)))
    return Rare(offsets[own] - start, ids[own])


def translate(
    narrow: np.ndarray, start: int, rare: Callable[[], Rare], mapping: np.ndarray, target: np.ndarray
) -> None:
    """Fill `target` with what `mapping` gives for stored tokens, which begin at `start` in their segment."""
    loading.translate(narrow, mapping, target)
    offsets, ids = _rare_among(narrow, start, rare)
    target[offsets] = mapping[ids]


def write_tokens(uri: str, ids: np.ndarray, glued: np.ndarray) -> None:
    """A segment's tokens, and then a bit for each."""
    with files.writing(f"{uri}.tokens") as stream:
        stream.write(np.minimum(ids, RARE).astype(np.uint16))
        stream.write(np.packbits(glued))
    if len(rare := np.flatnonzero(ids >= RARE)):
        files.write_arrow(
            f"{uri}.rare", pa.table({"offset": rare.astype(np.int32), "id": ids[rare].astype(np.int32)})
        )
