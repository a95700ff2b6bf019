"""Which phrases become single entries (S&R, §2.3), and the text with those phrases merged."""

import functools
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark import measures
from semrel_spark.settings import PhraseSettings
from semrel_spark.stages.lexicon import load_terms
from semrel_spark.stages.phrases import counts_of, weakest_counts_of
from semrel_spark.store import files
from semrel_spark.store.stream import DOCUMENT, Shard, Stream
from semrel_spark.store.tables import Output, part_uris, write_part
from semrel_spark.tasks.cluster import Cluster
from semrel_spark.text.language import WORD, Language
from semrel_spark.text.phrases import Merger
from semrel_spark.text.terms import TermIndex
from semrel_spark.text.tokens import words_of

Phrase = tuple[int, ...]


def _accepted(
    phrases: Output, settings: PhraseSettings, language: Language
) -> dict[Phrase, tuple[float, int, str]]:
    """Each phrase that passes the thresholds, with its NPMI, count and spelling."""
    accepted = {}
    for rows in map(files.read_arrow, part_uris(f"{phrases.folder}/rows") if settings.merge else ()):
        rows = rows.filter(
            (pc.field("count") >= settings.min_count) & (pc.field("size") <= settings.max_words)
        )
        # Rounded, so that the last bit of a logarithm cannot decide anything.
        npmi, pmi = measures.npmi(weakest_counts_of(rows)).round(9), measures.pmi(counts_of(rows)).round(9)
        rows = rows.append_column("npmi", pa.array(npmi)).filter(
            (npmi >= settings.min_npmi) & (pmi >= settings.min_mi)
        )
        for row in rows.select(["term_ids", "npmi", "count", "words"]).to_pylist():
            accepted[tuple(row["term_ids"])] = (
                row["npmi"],
                row["count"],
                language.spelling(" ".join(row["words"])),
            )
    return accepted


def run(
    _: Cluster,
    out: str,
    lexicon: Output,
    phrases: Output,
    language: Language,
    settings: PhraseSettings,
    protected: list[str],
) -> dict[str, Any]:
    accepted = _accepted(phrases, settings, language)
    index = TermIndex(language, lexicon.table("forms"), lexicon.table("terms"))
    for line in protected:
        if all(terms := index.term_ids(words_of(line))):  # with a word that the corpus lacks, it cannot occur
            accepted[tuple(terms)] = 2.0, 0, language.spelling(" ".join(line.split()))

    def precedence(phrase: Phrase) -> tuple[Any, ...]:
        # A phrase is as strong as the strongest that it contains, and then wins by length:
        # otherwise `united states` would always keep `united states army` from forming.
        parts = (phrase[i:j] for i in range(len(phrase)) for j in range(i + 2, len(phrase) + 1))
        strength = max(
            accepted[part][0] for part in parts if part in accepted and (accepted[part][1] or part == phrase)
        )
        return -strength, -len(phrase), -accepted[phrase][1], accepted[phrase][2], phrase

    ordered = sorted(accepted, key=precedence)
    columns = {
        "priority": np.arange(len(ordered)),
        "phrase": pa.array([accepted[phrase][2] for phrase in ordered], pa.string()),
        "term_ids": pa.array(ordered, pa.list_(pa.int32())),
    }
    return {"rows": write_part(out, "merges", 0, columns)}


@functools.lru_cache(maxsize=1)
def _load_merger(lexicon: Output, merges: Output) -> tuple[Merger, np.ndarray]:
    kinds = load_terms(lexicon).kinds
    phrases = merges.table("merges").read(["term_ids"])["term_ids"].to_pylist()
    # The last element answers for -1, the words inside a merged phrase.
    return Merger(phrases, len(kinds)), np.concatenate(
        [kinds == WORD, np.ones(len(phrases), np.bool_), [False]]
    )


class MergedText(NamedTuple):
    units: np.ndarray  # terms and merged phrases, with -1 for a phrase's words after its first
    low: int  # the shard is units[low:high]
    high: int
    is_position: np.ndarray  # by unit: words and phrases take a position in a window


def merged_text(stream: Stream, merges: Output, shard: Shard, reach: int) -> MergedText:
    """A shard and at least `reach` positions on each side, merged as the whole stream would be."""
    merger, is_position = _load_merger(stream.lexicon, merges)

    def settled(units: np.ndarray, contested: np.ndarray) -> bool:
        """Whether a margin, given from its outer end, suffices."""
        if (units[1:] == DOCUMENT).any():
            return True
        # Text farther out has no say beyond a word that no phrase competes for.
        quiet = np.flatnonzero(~contested[merger.longest + 1 :]) + merger.longest + 1
        return len(quiet) > 0 and bool(is_position[units[quiet[0] :]].sum() >= reach)

    margin = 64 + 8 * reach
    while True:
        terms = stream.load(shard.start - margin, shard.end + margin)
        terms[0] = terms[-1] = DOCUMENT
        units, contested = merger.merge(terms)
        if all(settled(units[side], contested[side]) for side in (slice(margin), slice(-1, -margin - 1, -1))):
            return MergedText(units, margin, len(units) - margin, is_position)
        margin *= 16
