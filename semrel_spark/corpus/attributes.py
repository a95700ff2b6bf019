"""What later stages need to know of each form and term, as arrays by id."""

import functools
import json
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.language import STOP, WORD, Language
from semrel_spark.corpus.lexicon import codes
from semrel_spark.corpus.tokens import hash_forms
from semrel_spark.store.facts import LexiconFacts
from semrel_spark.store.tables import Output, arrays
from semrel_spark.store.worker_cache import kept

_kept = kept(lambda lexicon: 64 * lexicon.facts.rows)


class Terms(NamedTuple):
    kinds: np.ndarray
    counts: np.ndarray


@_kept
def load_terms(lexicon: Output[LexiconFacts]) -> Terms:
    return Terms(*arrays(lexicon.table("terms").read(["kind", "count"]), "kind", "count"))


@_kept
def load_whole_forms(lexicon: Output[LexiconFacts]) -> pa.StringArray:
    """By id. In a tagged corpus, each has its lemma and tag after tabs."""
    return lexicon.table("forms").read(["form"])["form"].combine_chunks()


@_kept
def _load_untagged_forms(lexicon: Output[LexiconFacts]) -> pa.StringArray:
    return pc.replace_substring_regex(load_whole_forms(lexicon), "\t.*", "")


def load_forms(lexicon: Output[LexiconFacts]) -> pa.StringArray:
    """Forms as written, by id, without the lemma and tag that the corpus gave them."""
    return (_load_untagged_forms if lexicon.facts.tagged else load_whole_forms)(lexicon)


@_kept
def load_written_ids(lexicon: Output[LexiconFacts]) -> np.ndarray:
    """By form: the first form that is written the same. They differ only in a tagged corpus."""
    return np.array(pc.index_in(forms := load_forms(lexicon), forms))


@functools.lru_cache(maxsize=1)
def load_language(lexicon: Output[LexiconFacts]) -> Language:
    return Language.from_json(json.loads(lexicon.read_file("language.json").to_pybytes()))


@_kept
def load_enders(lexicon: Output[LexiconFacts]) -> np.ndarray:
    """By term: whether a phrase may end in it. A stop word or a title may not."""
    terms, enders = lexicon.table("terms").read(["term"])[0], load_terms(lexicon).kinds == WORD
    dotted = np.flatnonzero(pc.ends_with(terms, "."))
    enders[dotted] &= ~np.array(
        [*map(load_language(lexicon).is_title, terms.take(dotted).to_pylist())], np.bool_
    )
    return enders


@_kept
def load_terms_in(lexicon: Output[LexiconFacts], *classes: str) -> np.ndarray:
    """By term: whether it is a stop word of one of these classes of `Wordlists`."""
    language = load_language(lexicon)
    listed = pa.array(
        [language.key(word) for name in classes for word in getattr(language.lists, name)], pa.string()
    )
    return np.array(pc.is_in(lexicon.table("terms").read(["term"])[0], listed)) & (
        load_terms(lexicon).kinds == STOP
    )


@_kept
def load_capitals(lexicon: Output[LexiconFacts]) -> np.ndarray:
    """By form: whether it begins with a capital."""
    return np.array(pc.utf8_is_upper(pc.utf8_slice_codeunits(load_forms(lexicon), 0, 1)))


@_kept
def load_spellings(lexicon: Output[LexiconFacts]) -> tuple[np.ndarray, np.ndarray]:
    """By form: a number that its other ways of capitalising share, and whether it is spelt as its lemma."""
    forms, terms = lexicon.table("forms").read(["key", "term_id"]), lexicon.table("terms").read(["term"])[0]
    lemmas = pc.utf8_lower(
        pc.replace_substring_regex(terms, "(.)/.*", r"\1") if lexicon.facts.tagged else terms
    )
    return codes(forms["key"]), np.array(pc.equal(forms["key"], lemmas.take(forms["term_id"])))


@_kept
def load_term_of(lexicon: Output[LexiconFacts]) -> np.ndarray:
    """By form: its term."""
    return arrays(lexicon.table("forms").read(["term_id"]), "term_id")[0]


@_kept
def load_form_counts(lexicon: Output[LexiconFacts]) -> np.ndarray:
    return arrays(lexicon.table("forms").read(["count"]), "count")[0]


@_kept
def load_tags(lexicon: Output[LexiconFacts]) -> pa.StringArray:
    """By form: the tag that the corpus gave it."""
    return pc.replace_substring_regex(load_whole_forms(lexicon), "^[^\t]*(?:\t[^\t]*\t([^\t]*).*)?", r"\1")


@_kept
def load_term_hashes(lexicon: Output[LexiconFacts]) -> np.ndarray:
    return hash_forms(lexicon.table("terms").read(["term"])[0].combine_chunks())
