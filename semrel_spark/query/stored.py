"""A result's tables and vocabulary, read when first needed. Every query starts from here."""

import itertools
import json
import os
from functools import cached_property, partial
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.language import Language
from semrel_spark.corpus.terms import TermIndex
from semrel_spark.errors import UserError
from semrel_spark.method.weighing import weighed_pairs
from semrel_spark.query.text import Text
from semrel_spark.store import files
from semrel_spark.store.facts import (
    STAGE_OF,
    Facts,
    LexiconFacts,
)
from semrel_spark.store.manifest import Manifest, read_manifest
from semrel_spark.store.schemas import SCHEMAS
from semrel_spark.store.tables import Output, StoredTable, arrays

type Graph = tuple[np.ndarray, np.ndarray, np.ndarray]

_READ_SINGLY = 12
_QUICK = 200_000_000  # tokens


class Stored:
    def __init__(
        self, path: str | os.PathLike[str], run: str | None = None, *, manifest: Manifest | None = None
    ) -> None:
        self.root = files.normalise(path)
        self.manifest = manifest or read_manifest(self.root, run)
        self.settings: dict[str, Any] = self.manifest["settings"]
        self.stages = {
            name: Output.of(self.root, name, stage) for name, stage in self.manifest["stages"].items()
        }
        self.tables = {name: stage.table(name) for stage in self.stages.values() for name in stage.parts}
        if "://" not in self.root:
            for table in self.tables.values():
                table.hold()
        self._asked, self._graphs = itertools.count(), dict[str, Graph]()
        # Read now, as the tables are held: a later run may prune it.
        self._language = self.stages["lexicon"].read_file("language.json").to_pybytes()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, as for another process, opens the same run again."""
        return partial(type(self), manifest=self.manifest), (self.root,)

    def facts[F: Facts](self, kind: type[F]) -> F:
        """What a stage found, as in `facts(LexiconFacts).words`."""
        return cast(F, self.stages[STAGE_OF[kind]].facts)

    def stored(self, name: str) -> StoredTable:
        if name in self.tables:
            return self.tables[name]
        if self.settings["run"]["collocations_only"] and name not in ("documents", "repeats", "skipped"):
            raise UserError(f"{self.root} holds collocations only. Run again without --collocations-only.")
        if self.manifest["format_version"] < 2 and name in SCHEMAS:
            raise UserError(f"{self.root} has format 1, with no table {name!r}. Build it again for that.")
        raise UserError(f"{self.root} has no table {name!r}. It has {', '.join(sorted(self.tables))}.")

    def require_tags(self) -> None:
        if not self.facts(LexiconFacts).tagged:
            raise UserError("This corpus has no tags. CoNLL-U, vertical files and --annotate can give them.")

    @property
    def has_thesaurus(self) -> bool:
        return "tree" in self.tables

    @property
    def by_cosine(self) -> bool:
        return bool(self.settings["neighbours"]["distance"] == "cosine")

    @cached_property
    def labels(self) -> pa.Array:
        """`words`, in Arrow."""
        return self.stored("vocabulary").read(["word"])[0].combine_chunks()

    @cached_property
    def words(self) -> list[str]:
        """The vocabulary, in id order: commonest first. A phrase has spaces."""
        return list(self.labels.to_numpy(zero_copy_only=False))

    def id_of(self, word: str) -> int | None:
        """`ids.get`. For the first few words, a search is quicker than making that dictionary."""
        if not isinstance(word, str):
            raise UserError(f"Expected a word or a phrase as one string, not {word!r}.")
        if "ids" in vars(self) or next(self._asked) >= _READ_SINGLY:
            return self.ids.get(word)
        found = np.flatnonzero(pc.equal(self.labels.cast(pa.binary()), word.encode(errors="surrogatepass")))
        return int(found[0]) if len(found) else None

    @cached_property
    def ids(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def counts(self) -> np.ndarray:
        return arrays(self.stored("vocabulary").read(["count"]), "count")[0]

    @cached_property
    def scales(self) -> np.ndarray:
        return arrays(self.stored("scales").read(["scale"]), "scale")[0]

    @cached_property
    def tags(self) -> list[str]:
        return list(self.stored("vocabulary").read(["tag"])[0].to_pylist())

    @cached_property
    def context_words(self) -> list[str]:
        """By context id: the entries, then the stop words and punctuation."""
        return self.words + self.stored("markers").read(["word"])[0].to_pylist()

    @cached_property
    def entry_terms(self) -> tuple[np.ndarray, np.ndarray]:
        """The terms of each entry, in compressed rows."""
        terms = self.stored("vocabulary").read(["term_ids"])[0]
        return np.append(0, np.cumsum(pc.list_value_length(terms))), pc.list_flatten(terms).to_numpy()

    @cached_property
    def common_terms(self) -> pa.ChunkedArray:
        """The terms by id, as far as the rarest that an entry holds."""
        return self.stored("terms").rows_of(np.arange(self.entry_terms[1].max() + 1), ["term_id", "term"])[
            "term"
        ]

    @cached_property
    def term_index(self) -> TermIndex:
        return TermIndex(
            Language.from_json(json.loads(self._language)), self.stored("forms"), self.stored("terms")
        )

    @cached_property
    def text(self) -> Text:
        """The token store. Raises `UserError`, with the reason, if the result has none."""
        return Text(self)

    @property
    def has_text(self) -> bool:
        try:
            return bool(self.text)
        except UserError:
            return False

    @property
    def is_quick_to_search(self) -> bool:
        """Whether a search of the text takes so little time that an answer can include one unasked."""
        return "://" not in self.root and self.has_text and self.text.size <= _QUICK

    @property
    def may_quote(self) -> bool:
        return bool(self.settings["examples"]["count"])

    @property
    def quotes_unasked(self) -> bool:
        """Whether an answer may search the text for lines to show with it."""
        return self.may_quote and self.is_quick_to_search

    @cached_property
    def documents_table(self) -> pa.Table:
        """A row for each document id, in order."""
        if "documents" not in self.tables:
            raise UserError(f"{self.root} has format 1, which keeps no metadata. Build it again for that.")
        return self.stored("documents").read().sort_by("document_id")

    def _neighbours_table(self, by_contexts: bool) -> str:
        return "nearest" if by_contexts and "nearest" in self.tables else "neighbours"

    def _graph_of(self, table: str) -> Graph:
        if table not in self._graphs:
            columns = ["word_id", "neighbour_id", "distance"]
            owners, neighbours, distances = arrays(self.stored(table).read(columns), *columns)
            starts = np.searchsorted(owners, np.arange(len(self.words) + 1, dtype=np.int32))
            self._graphs[table] = starts, neighbours, distances
        return self._graphs[table]

    @property
    def graph(self) -> Graph:
        """Neighbours and their distances, nearest first, in compressed rows."""
        return self._graph_of("neighbours")

    @property
    def graph_by_contexts(self) -> Graph:
        """`graph` before kinds had a say. It is steadier from one corpus to the next."""
        return self._graph_of(self._neighbours_table(by_contexts=True))

    @cached_property
    def weighed(self) -> tuple[np.ndarray, np.ndarray]:
        """The pairs whose kind has changed their distance: see `method.weighing.weighed_pairs`."""
        if "relations" not in self.tables:
            return np.empty(0, np.int64), np.empty(0)
        return weighed_pairs(self.stored("relations").read(["a_id", "b_id", "distance"]))

    def neighbours_of(self, word: int, *, by_contexts: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """A word's row of either graph. The first few words are read by themselves, and then all at once."""
        table = self._neighbours_table(by_contexts)
        if table not in self._graphs and next(self._asked) < _READ_SINGLY:
            rows = self.stored(table).rows_of([word])
            return rows["neighbour_id"].to_numpy(), rows["distance"].to_numpy()
        starts, neighbours, distances = self._graph_of(table)
        own = slice(starts[word], starts[word + 1])
        return neighbours[own], distances[own]

    def nearest_pairs(self, n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Pairs with one among the other's `n` nearest: lower id, higher id, distance, and if mutual."""
        starts, neighbours, distances = self.graph
        owners = np.repeat(np.arange(len(self.words)), np.diff(starts))
        near = np.flatnonzero(np.arange(len(owners)) - starts[owners] < n)
        keys = np.minimum(owners[near], neighbours[near]) << 32 | np.maximum(owners[near], neighbours[near])
        keys, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
        return keys >> 32, keys & 0xFFFFFFFF, distances[near[firsts]], counts == 2

    def collocation_rows(self, phrases: pa.Array | pa.ChunkedArray) -> pa.Array:
        """For lists of terms, their rows in the table `collocations`; null for one that is not there."""

        def keys(terms: pa.Array) -> pa.Array:
            return pc.binary_join(terms.cast(pa.list_(pa.string())), " ")

        listed = self.stored("collocations").read(["term_ids"])[0]
        firsts = pc.list_element(listed, 0)
        near = pc.indices_nonzero(
            pc.is_in(firsts, pc.list_element(phrases, 0).cast(firsts.type)).combine_chunks()
        )
        return near.take(pc.index_in(keys(phrases), keys(listed.take(near))))
