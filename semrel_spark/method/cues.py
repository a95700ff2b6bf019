"""Counting what stands between two close words: `X or Y`, `X such as Y`, `from X to Y`.

The words that serve as *cues* are in each language's `Wordlists`. A language that lacks them still has its
punctuation, conjunctions, prepositions and auxiliaries.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.attributes import load_language, load_term_of, load_terms
from semrel_spark.corpus.language import STOP
from semrel_spark.corpus.quoting import SENTENCE_ENDS
from semrel_spark.corpus.stream import BREAK, Shard, Stream
from semrel_spark.kernels import relations, tally, windows
from semrel_spark.method.evidence import Sources
from semrel_spark.method.merging import merged_text
from semrel_spark.method.vocabulary import load_vocabulary
from semrel_spark.store.facts import Facts, LexiconFacts
from semrel_spark.store.tables import Output
from semrel_spark.store.worker_cache import kept

_REACH = relations.GAP + 2  # positions beyond a shard
_AT_ONCE = 1 << 19  # words; the kernel makes room for far more cues than it finds


@kept(lambda lexicon: lexicon.facts.rows)
def _load_classes(lexicon: Output[LexiconFacts]) -> np.ndarray:
    """By term: the cue that it is, or EDGE if it ends a sentence."""
    language, keys = load_language(lexicon), lexicon.table("forms").read(["key"])[0]
    lists = language.lists
    listed = {  # later rows win
        relations.PREPOSITION: lists.adpositions,
        relations.COPULA: lists.auxiliaries,
        relations.FRAMING: lists.framing,
        relations.COMMA: ",\u060c\u3001\uff0c",
        relations.SLASH: "/",
        relations.AND: [*lists.coordinators, "&"],
        relations.OR: lists.alternatives,
        relations.CONTRAST: lists.contrasting,
        relations.BRACKET: "(\uff08",
        relations.OTHER: lists.remaining,
        relations.EXAMPLE: lists.instancing,
        relations.NAMING: lists.naming,
        relations.FILLER: "\"'\u201c\u201d\u201e\xab\xbb",
        windows.EDGE: SENTENCE_ENDS,
    }
    by_key = {language.key(word): cue for cue, words in listed.items() for word in words}
    found = pc.index_in(keys, pa.array(by_key, pa.string())).combine_chunks()
    classes = np.where(load_terms(lexicon).kinds == STOP, relations.FILLER, relations.CONTENT).astype(np.int8)
    classes[load_term_of(lexicon)[np.flatnonzero(found.is_valid())]] = np.array([*by_key.values()])[
        found.drop_null()
    ]
    classes[: BREAK + 1] = windows.EDGE
    return classes


def count(
    stream: Stream, merges: Output[Facts], sources: Sources, shard: Shard
) -> tuple[np.ndarray, np.ndarray]:
    """The ascending keys of `relations.cues` in a shard, and their counts."""
    lexicon, vocabulary, pairs = stream.lexicon, sources.lists.vocabulary, sources.pairs
    entries = load_vocabulary(vocabulary).units[: sources.lists.words]
    merged = merged_text(stream, merges, vocabulary, shard, _REACH)
    classes, words = np.full(len(merged.is_position), relations.CONTENT, np.int8), len(entries)
    classes[: len(_load_classes(lexicon))] = _load_classes(lexicon)
    codes = np.where(classes == windows.EDGE, windows.EDGE, words + classes.astype(np.int32))
    codes[entries], codes[-1] = np.arange(words), windows.EDGE - 1  # the last is the rest of a phrase
    text, low, high = windows.recode(merged.units, codes, merged.low, merged.high)
    by_code = np.append(classes[entries], np.arange(relations.CONTENT + 1, dtype=np.int8))
    starts = np.flatnonzero(text[low:high].view(np.uint32) < words) + low
    text = np.append(text, np.full(_REACH, windows.EDGE, np.int32))
    chunks = np.array_split(starts, len(starts) // _AT_ONCE + 1)
    keys = np.concatenate(
        [relations.cues(text, own, by_code, pairs.sketches, pairs.table).copy() for own in chunks]
    )
    return tally.sum_runs(np.sort(keys), np.empty(0, np.int64))
