"""The vocabulary: units that pass the thresholds become entries, commonest first (S&R, §3)."""

import functools
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from semrel_spark.corpus.attributes import load_terms
from semrel_spark.corpus.language import WORD
from semrel_spark.corpus.tokens import hash_forms
from semrel_spark.errors import UserError
from semrel_spark.method import thresholds
from semrel_spark.settings import VocabularySettings
from semrel_spark.store import files
from semrel_spark.store.facts import (
    Facts,
    LexiconFacts,
    VocabularyFacts,
)
from semrel_spark.store.tables import Output, arrays, write_part

_MAX_MARKERS = 20_000  # the commonest; the rest are numbers


class Vocabulary(NamedTuple):
    """Entries, and after them the *markers*: stop words and punctuation, which can only be contexts."""

    units: np.ndarray  # by id: the term, or the unit of the merged phrase
    counts: np.ndarray


@functools.lru_cache(maxsize=1)
def load_vocabulary(vocabulary: Output[VocabularyFacts]) -> Vocabulary:
    return Vocabulary(*arrays(files.read_arrow(f"{vocabulary.folder}/units.arrow"), "unit", "count"))


def _distinct(words: pa.ChunkedArray) -> list[str]:
    """Number homographs: a tagged corpus can give one written phrase two sets of lemmas."""
    uses: dict[str, int] = {}
    named = []
    for word in words.to_pylist():
        uses[word] = uses.get(word, 0) + 1
        named.append(word if uses[word] == 1 else f"{word} ({uses[word]})")
    return named


def write(
    out: str,
    lexicon: Output[LexiconFacts],
    merges: Output[Facts],
    counts: np.ndarray,
    documents: np.ndarray,
    settings: VocabularySettings,
) -> VocabularyFacts:
    """The tables `vocabulary`, `markers` and `left_out`, from each unit's count and number of documents."""
    min_count, min_documents = float(settings.min_count), float(settings.min_documents)
    kinds, running_counts = load_terms(lexicon)
    labels, merged = lexicon.table("terms").read(["term", "label", "tag"]), merges.table("merges").read()
    texts = pa.concat_arrays([labels["term"].combine_chunks(), merged["phrase"].combine_chunks()])
    frequent = counts + thresholds.lots(hash_forms(texts)) >= min_count
    units = np.flatnonzero(
        frequent & thresholds.in_enough_documents(documents, counts, min_documents, min_count)
    )
    if len(units) < 2:
        raise UserError(
            f"The thresholds leave fewer than two words: vocabulary.min_count is {settings.min_count} and "
            f"vocabulary.min_documents is {settings.min_documents}, but the commonest word has only "
            f"{counts.max():,} and {documents[counts.argmax()]:,}. Lower them, or add text."
        )
    if len(units) > settings.max_size:
        enough = np.sort(counts[units])[-settings.max_size - 1] + 1
        raise UserError(
            f"The vocabulary would have {len(units):,} entries, over vocabulary.max_size of "
            f"{settings.max_size:,}. Set vocabulary.min_count to {enough} or more."
        )

    words = units[units < len(kinds)]
    terms = labels.take(words).to_pydict()
    phrases = merged.take(units[len(words) :] - len(kinds)).to_pydict()
    entries = pa.table(
        {
            "unit": units,
            "word": terms["label"] + phrases["phrase"],
            "count": counts[units],
            "documents": documents[units],
            "term_ids": [[term] for term in words.tolist()] + phrases["term_ids"],
            "tag": terms["tag"] + [""] * len(phrases["phrase"]),
        }
    ).sort_by([("count", "descending"), ("word", "ascending"), ("unit", "ascending")])
    columns = {name: entries[name] for name in entries.column_names}
    write_part(
        out, "vocabulary", 0, columns | {"word_id": np.arange(len(units)), "word": _distinct(columns["word"])}
    )

    markers = np.flatnonzero((kinds != WORD) & (running_counts >= min_count))[:_MAX_MARKERS]
    columns = {"context_id": len(units) + np.arange(len(markers)), "count": running_counts[markers]}
    write_part(out, "markers", 0, columns | {"word": labels["label"].take(markers), "term_id": markers})
    by_id = {
        "unit": np.append(entries["unit"], markers),
        "count": np.append(entries["count"], columns["count"]),
    }
    files.write_arrow(f"{out}/units.arrow", pa.table(by_id))

    lost = np.setdiff1d(np.flatnonzero((kinds == WORD) & (running_counts >= min_count)), words)
    write_part(out, "left_out", 0, {"term_id": lost, "count": counts[lost], "documents": documents[lost]})
    return VocabularyFacts(
        rows=len(units),
        markers=len(markers),
        phrases=len(units) - len(words),
        positions=int(counts.sum()),
        too_few_documents=int(frequent.sum()) - len(units),
    )
