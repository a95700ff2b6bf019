"""Learnt phrases applied to new text, by the tokeniser, analyser and matcher that a build uses."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.sparse import csgraph

from semrel_spark.corpus.language import Language
from semrel_spark.corpus.readers.documents import encode_text, unescaped
from semrel_spark.corpus.stream import BREAK, DOCUMENT
from semrel_spark.corpus.terms import unseen_terms
from semrel_spark.corpus.tokens import DOCUMENT_MARK, tokenise
from semrel_spark.errors import UserError
from semrel_spark.method.merging import Matcher
from semrel_spark.query.stored import Stored
from semrel_spark.store.tables import lists

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_REMEMBERED = 500_000  # forms


def _as_text(value: object) -> str | None:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if str(value) not in ("None", "nan", "<NA>"):  # pandas has the last two for None
        raise UserError(f"A text must be one string, not {value!r}.")
    return None


@dataclass
class _Phrases:
    """Only the terms that phrases hold are numbered, from 1."""

    language: Language
    phrases: list[list[int]]  # strongest first
    by_form: dict[str, int]  # see `TermIndex.defaults`
    by_term: dict[str, int]
    _seen: dict[str, int] = field(default_factory=dict)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.phrases, max(map(max, self.phrases), default=0) + 1)

    def _term(self, form: str) -> int:
        for spelt in (form, self.language.key(form)):
            if spelt in self.by_form:
                return self.by_form[spelt]
        return next(
            (self.by_term[term] for term in unseen_terms(form, self.language)[:4] if term in self.by_term), 0
        )

    def merge(self, forms: list[str], ids: np.ndarray) -> np.ndarray:
        """For each token, -1 if it goes on with a phrase. `ids` are indices into `forms`."""
        if len(self._seen) > _REMEMBERED:
            self._seen.clear()
        for form in forms:
            if form not in self._seen:
                self._seen[form] = self._term(form)
        return self._matcher.merge(np.array([self._seen[form] for form in forms], np.int32)[ids])[0]

    def in_any_case(self, keys: list[str], terms: list[int]) -> _Phrases:
        """With one number for all terms that share a key. `keys` are of forms, and `terms` count those."""
        first = dict(zip(keys, terms, strict=True))
        size = max(terms, default=0) + 1
        shared = sparse.coo_array((np.ones(len(keys)), (terms, [first[key] for key in keys])), (size, size))
        number = csgraph.connected_components(shared, directed=False)[1].tolist()
        return _Phrases(
            self.language,
            [[number[term] for term in phrase] for phrase in self.phrases],
            *(
                {name: number[term] for name, term in own.items()}
                for own in (self.by_form | first, self.by_term)
            ),
        )


@dataclass
class Phraser:
    """Plain data, so it can be pickled."""

    _as_written: _Phrases
    _in_any_case: _Phrases
    _tokenised: bool  # whether text is cut at white space only

    @classmethod
    def of(cls, store: Stored) -> Phraser:
        phrases = store.stored("merges").read(["term_ids"])[0].to_pylist()
        index = store.term_index
        used = sorted({term for phrase in phrases for term in phrase})
        number = {term: i for i, term in enumerate(used, 1)}
        terms = index.terms.take(np.array(used, np.int64)).to_pylist()
        as_written = _Phrases(
            index.language,
            [[number[term] for term in phrase] for phrase in phrases],
            {form: number.get(term, 0) for form, term in index.defaults(used).items()},
            {row["term"]: number[row["term_id"]] for row in terms},
        )
        forms = index.forms_of(used).to_pydict()
        in_any_case = as_written.in_any_case(forms["key"], [number[term] for term in forms["term_id"]])
        return cls(as_written, in_any_case, store.settings["input"]["tokenised"])

    def apply(self, texts: Iterable[str | None]) -> pa.ListArray:
        """Each text's tokens as written, with the words of a phrase joined by spaces. None stays None.

        In a text that is all in lower case, as a search query may be, names are found without their capitals.
        """
        if isinstance(texts, str):
            raise UserError("`apply` takes a list of texts. For one text, call the phraser itself.")
        if hasattr(texts, "columns"):
            raise UserError("`apply` takes one column of a table. For a Spark DataFrame, use `transform`.")
        texts = [*map(_as_text, texts.to_pylist() if hasattr(texts, "to_pylist") else texts)]
        encoded = (encode_text(unescaped(text or "", self._tokenised), self._tokenised) for text in texts)
        ids, forms, _, _ = tokenise(
            [*(DOCUMENT_MARK + text for text in encoded), DOCUMENT_MARK],
            self._as_written.language.cutter,
        )
        forms = pc.replace_substring_regex(forms, "\t.*", "")
        units = self._as_written.merge(written := forms.to_pylist(), ids)
        if any(is_lower := [(text or "").islower() for text in texts]):
            own = np.array([False, *is_lower, False])[np.cumsum(ids == DOCUMENT)]
            units = np.where(own, self._in_any_case.merge(written, ids), units)
        shown = ids > BREAK
        opens = shown & (units >= 0)
        lengths = np.diff(np.flatnonzero(opens[shown]), append=shown.sum())
        tokens = pc.binary_join(lists(forms.take(ids[shown]), lengths), " ")
        offsets = np.cumsum(opens)[ids == DOCUMENT].astype(np.int32)
        return pa.ListArray.from_arrays(
            offsets, tokens, mask=pa.array([text is None for text in texts], pa.bool_())
        )

    def __call__(self, text: str) -> list[str]:
        """`apply` for one text."""
        return list(self.apply([text])[0].as_py() or ())

    def transform(self, frame: DataFrame, column: str = "text", output: str = "tokens") -> DataFrame:
        """A Spark DataFrame with one more column: `apply` of the text column."""
        from pyspark.sql import types

        if not hasattr(frame, "mapInArrow"):
            raise UserError("`transform` takes a Spark DataFrame. For a column of pandas, use `apply`.")
        if dict(frame.dtypes).get(column) != "string" or output in frame.columns:
            raise UserError(
                f"Expected a string column {column!r} and no column {output!r}, not {frame.dtypes}."
            )

        def add_tokens(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            return (batch.append_column(output, self.apply(batch[column].to_pylist())) for batch in batches)

        added = types.StructField(output, types.ArrayType(types.StringType()))
        return frame.mapInArrow(add_tokens, types.StructType([*frame.schema.fields, added]))
