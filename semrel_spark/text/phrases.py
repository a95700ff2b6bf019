"""Finding known word sequences in text, and merging accepted phrases into single units."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from semrel_spark.kernels import trie


def walk(
    terms: np.ndarray, starts: np.ndarray, tables: Iterable[np.ndarray]
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """For each length from 1 on: where sequences of the trie start, and their nodes."""
    nodes = terms[starts]
    yield 1, starts, nodes
    for length, table in enumerate(tables, 1):
        starts, nodes = trie.follow(terms, starts, nodes, length, table)
        yield length + 1, starts, nodes


class Merger:
    """Replaces phrases in text by units: phrase `i`, of those given strongest first, is `term_count + i`.

    Where two overlap the stronger wins. Where a phrase overlaps itself the leftmost does.
    """

    def __init__(self, phrases: Sequence[Sequence[int]], term_count: int) -> None:
        self.term_count = term_count
        self.longest = max(map(len, phrases), default=1)
        self._opens = np.zeros(term_count, np.bool_)
        self._opens[[phrase[0] for phrase in phrases]] = True
        rows: list[dict[int, int]] = [{} for _ in range(self.longest - 1)]
        ends: dict[tuple[int, int], int] = {}
        for number, (node, *rest) in enumerate(phrases):
            for level, term in zip(rows, rest, strict=False):
                node = level.setdefault(node << 32 | term, len(level))
            ends.setdefault((len(rest) - 1, node), number)
        self._tables = [trie.index_keys(np.fromiter(level, np.int64)) for level in rows]
        self._phrase_at = [np.full(len(level), -1, np.int64) for level in rows]
        for (depth, node), number in ends.items():
            self._phrase_at[depth][node] = number
        self._lengths = np.array([len(phrase) for phrase in phrases], np.int64)

    def merge(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """See `trie.claim`. The last term must be one that no phrase holds."""
        matches = [np.empty(0, np.int64)]
        for length, starts, nodes in walk(
            terms, trie.select(terms, self._opens, 0, len(terms)), self._tables
        ):
            if length > 1:
                numbers = self._phrase_at[length - 2][nodes]
                matches.append((numbers << 32 | starts)[numbers >= 0])
        ordered = np.sort(np.concatenate(matches))
        numbers = ordered >> 32
        return trie.claim(terms, ordered & 0xFFFFFFFF, self._lengths[numbers], numbers + self.term_count)
