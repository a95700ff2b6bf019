"""Putting tokens back into words, as they were written."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.segment import Segment
from semrel_spark.corpus.stream import BREAK, Stream, overlaps, segments
from semrel_spark.store import files
from semrel_spark.store.facts import CorpusFacts
from semrel_spark.store.tables import Output

WIDTH = 14  # tokens on each side, at most
_PASSAGE = 60  # tokens
SENTENCE_ENDS = [*".!?\u061f\u3002\uff01\uff1f\u0964"]


def as_quoted(forms: pa.StringArray) -> pa.StringArray:
    """Forms as the text had them: see `tokens.whole_token`."""
    if not pc.any(pc.match_substring(forms, "\t")).as_py():
        return forms
    return pc.replace_substring_regex(pc.replace_substring_regex(forms, "^(.*\t){3}", ""), "\t.*", "")


def described(corpus: Output[CorpusFacts], own: Iterable[Segment]) -> Iterator[pa.Table]:
    """The documents that start in each of these segments: start, name, file, line and metadata."""
    origins = files.read_json(f"{corpus.folder}/origins.json")
    for segment in own:
        rows = files.read_arrow(f"{segment.uri}.documents").slice(1)
        names, before = (
            pa.array(column).take(rows["extent"])
            for column in zip(*origins["/".join(segment.uri.split("/")[-3:-1])], strict=True)
        )
        lines = rows["line"].to_numpy()
        yield pa.table(
            {
                "start": rows["start"].to_numpy() + segment.start,
                "name": rows["name"],
                "file": pc.binary_join_element_wise(names, rows["member"], ""),
                "line": (lines + before.to_numpy()) * (lines > 0),
                "metadata": rows["metadata"],
            }
        )


def _documents(stream: Stream, offsets: np.ndarray) -> pa.Array:
    """`names_of` the documents that hold these ascending offsets."""
    near = stream.overlaps(stream.document_at(int(offsets[0])), int(offsets[-1]) + 1)
    rows = pa.concat_tables(described(stream.corpus, (segment for _, segment, _, _ in near)))
    used, owners = np.unique(np.searchsorted(rows["start"], offsets, "right") - 1, return_inverse=True)
    return names_of(rows.take(used)).take(owners)


def names_of(documents: pa.Table) -> pa.Array:
    """Each document's own id, or else its file and line."""
    file = pc.list_element(pc.split_pattern(pc.utf8_reverse(documents["file"]), "/", max_splits=1), 0)
    line = pc.if_else(pc.equal(documents["line"], 0), None, documents["line"]).cast(pa.string())
    place = pc.binary_join_element_wise(pc.utf8_reverse(file), line, ":", null_handling="skip")
    return pc.if_else(pc.equal(documents["name"], ""), place, documents["name"]).combine_chunks()


def spacings(words: pa.Array) -> pa.Array:
    """Each of these words after a space, and then each without."""
    return pa.concat_arrays([pc.binary_join_element_wise("", words, " "), words])


def spell(spaced: pa.Array, rows: np.ndarray, glued: np.ndarray, lengths: np.ndarray) -> pa.Array:
    """Texts of these numbers of tokens, which are rows of some words' `spacings`.

    A text that follows a space begins with that space.
    """
    _, offsets, data = spaced.take(rows + glued * np.int32(len(spaced) // 2)).buffers()
    ends = np.frombuffer(offsets, np.int32)[np.append(0, np.cumsum(lengths))]
    return pa.StringArray.from_buffers(len(lengths), pa.py_buffer(ends), data)


def trimmed(before: pa.Array, match: pa.Array) -> dict[str, pa.Array]:
    """Neither begins with a space. That between them ends `before`."""
    gap = pc.if_else(pc.starts_with(match, " "), " ", "")
    before = pc.binary_join_element_wise(before, gap, "")
    return {"before": pc.utf8_ltrim(before, " "), "match": pc.utf8_ltrim(match, " ")}


def passage(corpus: Output[CorpusFacts], start: int, length: int) -> str:
    """The beginning of a stretch of the stream, even if it is dropped."""
    words: list[str] = []
    for _, segment, inside, _ in overlaps(segments(corpus), start, start + min(length, _PASSAGE)):
        forms = as_quoted(segment.forms().take(segment.tokens(inside))).to_pylist()
        words += (" " * (not glued) + form for form, glued in zip(forms, segment.glued(inside), strict=True))
    return "".join(words).lstrip() + " \u2026" * (length > _PASSAGE)


def quote(stream: Stream, written: pa.StringArray, offsets: np.ndarray, lengths: np.ndarray) -> pa.Table:
    """For matches at ascending offsets, `lengths` tokens long: before, match, after and document.

    `written` are the forms by id. A quotation stays inside its sentence. A text that follows a space begins
    with that space.
    """
    span = int(offsets[0]) - WIDTH, int(offsets[-1]) + WIDTH + int(lengths.max())
    around = (offsets - span[0])[:, None] + np.arange(-WIDTH, WIDTH + lengths.max())
    ids, glued = stream.load(*span, "form_id")[around].ravel(), stream.glued(*span)[around].ravel()
    used = pa.array(ids).dictionary_encode()
    forms, rows = as_quoted(written.take(used.dictionary)), used.indices.to_numpy()
    ends_sentence, spaced = np.array(pc.is_in(forms, pa.array(SENTENCE_ENDS)))[rows], spacings(forms)

    def text(at: np.ndarray, wanted: np.ndarray) -> pa.Array:
        at = at[wanted]
        return spell(spaced, rows[at], glued[at], wanted.sum(axis=1))

    starts = np.arange(WIDTH, around.size, around.shape[1])[:, None]
    before, after = starts + np.arange(-WIDTH, 0), starts + lengths[:, None] + np.arange(WIDTH)
    inside = starts + np.arange(lengths.max())
    stops_before = (ids[before] <= BREAK) | ends_sentence[before]
    stops_after = ids[after] <= BREAK
    stops_after[:, 1:] |= ends_sentence[after[:, :-1]]
    return pa.table(
        {
            "before": text(before, ~np.logical_or.accumulate(stops_before[:, ::-1], axis=1)[:, ::-1]),
            "match": text(inside, inside < starts + lengths[:, None]),
            "after": text(after, ~np.logical_or.accumulate(stops_after, axis=1)),
            "document": _documents(stream, offsets),
        }
    )
