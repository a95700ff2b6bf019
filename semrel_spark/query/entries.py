"""From a word as typed to its entry, or to the reason why it has none."""

import math
import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.cutting import Cutter
from semrel_spark.corpus.language import PUNCTUATION, STOP, WORD
from semrel_spark.corpus.spelling import unaccented
from semrel_spark.corpus.terms import Match
from semrel_spark.errors import UnknownWord
from semrel_spark.method.phrases import PIECE, Rule
from semrel_spark.query.stored import Stored
from semrel_spark.store.facts import LexiconFacts
lazy from semrel_spark.corpus import tokens  # needs Numba

_NO_ENTRIES = "This result holds collocations only, so it has no entries."
_PUNCTUATION = re.compile(r"[.,:;!?/()]")


def _cut(typed: str, cutter: Cutter) -> list[str]:
    """Only punctuation needs the tokeniser, which is slow to load."""
    if _PUNCTUATION.search(typed):
        return tokens.words_of(typed, cutter)
    return [form.partition("\t")[0] for form in cutter.split(typed)]


def words_in(store: Stored, typed: str) -> list[str]:
    """The words of a query. One that the corpus lacks is cut as the corpus was, and at underscores."""
    index = store.term_index
    words = unicodedata.normalize("NFC", typed).encode(errors="replace").decode().split()
    found = []
    for word, matches in zip(words, index.matches(words), strict=True):
        if matches and matches[0].alike:
            found.append(word)
            continue
        pieces = word.replace("_", " ").split() or [word]
        if not store.settings["input"]["tokenised"]:
            pieces = [form for piece in pieces for form in _cut(piece, index.language.cutter)]
        found += pieces
    return found


def own_terms(store: Stored, entry: int) -> list[int]:
    starts, terms = store.entry_terms
    return list(terms[starts[entry] : starts[entry + 1]].tolist())


def terms_of(store: Stored, typed: str) -> list[int]:
    """The term of each word typed; 0 for one that the corpus lacks."""
    if store.has_thesaurus and (entry := find(store, typed)) is not None:
        return own_terms(store, entry)
    return store.term_index.term_ids(words_in(store, typed))


def known_terms(store: Stored, typed: str) -> list[int]:
    """`terms_of` words that the corpus must have, or those that a list of counts shows in this way."""
    if store.has_thesaurus and " " not in typed and (entry := store.id_of(typed)) is not None:
        return own_terms(store, entry)
    terms = _as_listed(store, typed) or _as_contracted(store, typed) or terms_of(store, typed)
    if len(terms) == 1 and not (store.has_thesaurus and store.id_of(typed) is not None):
        terms = [_as_labelled(store, typed, terms[0])]
    if not terms or not all(terms):
        raise unknown(store, typed)
    return terms


def _as_labelled(store: Stored, typed: str, matched: int) -> int:
    """The commonest term that is shown as `typed`, unless a commoner one has tokens that are written so."""
    index = store.term_index
    labelled = max(pc.index(index.labels, typed.encode(errors="replace").decode()).as_py(), 0)
    is_written = any(match.exact and match.term == matched for match in index.matches([typed])[0])
    return labelled if labelled and (labelled < matched or not is_written) else matched


def _as_contracted(store: Stored, typed: str) -> list[int]:
    """A tagger cuts words at or beside an apostrophe: `it` `'s`, `did` `n't`. The commonest such cut."""
    found = re.fullmatch("(\\w+)['\u2019]\\w+", typed)
    if not found or not store.facts(LexiconFacts).tagged:
        return []
    cuts = ([typed[:at], typed[at:]] for at in range(max(found.end(1) - 1, 1), found.end(1) + 2))

    def rarest(words: list[str]) -> int:
        return min(sum(match.alike for match in own) for own in store.term_index.matches(words))

    best = max([typed], *cuts, key=rarest)
    return store.term_index.term_ids(best) if len(best) > 1 else []


def _as_listed(store: Stored, typed: str) -> list[int]:
    """In a tagged corpus, a form may have several terms. Those of the commonest collocation written so."""
    if not store.facts(LexiconFacts).tagged or len(words := words_in(store, typed)) < 2:
        return []
    rows = store.stored("collocations").read(["words", "count", "term_ids"])
    rows = rows.filter(pc.equal(pc.binary_join(rows["words"], " "), " ".join(words)))
    return max(((row["count"], row["term_ids"]) for row in rows.to_pylist()), default=(0, []))[1]


def _entries_of(store: Stored, choices: list[list[int]]) -> list[int]:
    """The entries made of one of these terms for each word. Those of earlier choices come first."""
    starts, terms = store.entry_terms
    entries = np.flatnonzero(np.diff(starts) == len(choices))
    for offset, own in enumerate(choices):
        entries = entries[np.isin(terms[starts[entries] + offset], own)]
    return sorted(
        entries.tolist(),
        key=lambda entry: sum(map(list.index, choices, own_terms(store, entry), strict=True)),
    )


def readings(store: Stored, matches: list[Match]) -> list[int]:
    """The terms that one typed word may stand for. A rare way of writing may stand for another: `paris`."""
    if len(matches) > 1 and (best := matches[0]).exact:
        is_common = best.exact >= store.settings["vocabulary"]["min_count"]
        if is_common or store.term_index.kind(best.term) != WORD:
            return [best.term]
    return [match.term for match in matches]


def find(store: Stored, typed: str) -> int | None:
    """The entry that counts most tokens of a form."""
    if (entry := store.id_of(typed)) is not None:
        return entry
    matches = store.term_index.matches(words_in(store, typed))
    choices = (
        [readings(store, *matches)]
        if len(matches) == 1
        else [[match.term for match in own] for own in matches]
    )
    return next(iter(_entries_of(store, choices)), None)


def homographs(store: Stored, typed: str) -> list[int]:
    """The other entries that a spelling belongs to, in any letter case: as a form, or as their lemma."""
    index, found = store.term_index, find(store, typed)
    choices = [[match.term for match in own] for own in index.matches(words_in(store, typed))]
    if len(choices) == 1:
        same = pc.is_in(store.common_terms, pa.array([typed, index.language.key(typed)]))
        choices[0] += np.flatnonzero(same).tolist()
    return [entry for entry in _entries_of(store, choices) if entry != found]


def require(store: Stored, typed: str) -> int:
    if (word := find(store, typed)) is None:
        raise unknown(store, typed)
    return word


def _phrases_with(store: Stored, term: int) -> list[str]:
    """The three commonest entries that hold a term."""
    starts, held = store.entry_terms
    return [store.words[i] for i in np.searchsorted(starts, np.flatnonzero(held == term)[:3], "right") - 1]


def offers(store: Stored, typed: str) -> list[str]:
    """Entries that may be meant by a word that has none."""
    if not store.has_thesaurus or not typed.strip():
        return []
    terms = terms_of(store, typed)
    set_aside = len(terms) == 1 and terms[0] and store.term_index.kind(terms[0]) != WORD
    near = [store.words[entry] for entry in homographs(store, typed)]
    if not set_aside:
        phrases = _phrases_with(store, terms[0]) if len(terms) == 1 else []
        near += phrases or near_spellings(store, typed)
    return list(dict.fromkeys(near))


def unknown(store: Stored, typed: str) -> UnknownWord:
    near = offers(store, typed)
    return UnknownWord(why_missing(store, typed) + f" Did you mean {', '.join(near)}?" * bool(near))


def near_spellings(store: Stored, typed: str, n: int = 5) -> list[str]:
    """Entries that have this form but for its accents, and then those whose spelling is nearest."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    forms, bare = store.term_index.forms, unaccented(typed)
    keys = forms["key"].filter(pc.equal(pc.utf8_length(forms["key"]), len(bare)))
    accented = (
        key for key in keys.filter(pc.invert(pc.string_is_ascii(keys))).to_pylist() if unaccented(key) == bare
    )
    entries = [entry for key in dict.fromkeys(accented) if (entry := find(store, key)) is not None]
    found = process.extract(
        typed,
        store.words,
        scorer=OSA.distance,
        processor=unaccented,
        score_cutoff=1 + (len(bare) > 5),
        limit=n,
    )
    return [*(store.words[entry] for entry in sorted(entries)), *(word for word, *_ in found)][:n]


def _asked(threshold: float) -> str:
    """A threshold with a fraction lets only some words pass at the whole number below it."""
    return f"{math.ceil(threshold)}" + f", and takes only some words with {int(threshold)}" * bool(
        threshold % 1
    )


def why_missing(store: Stored, typed: str) -> str:
    """The stage and the threshold that kept a word or phrase out of the vocabulary."""
    terms = terms_of(store, typed)
    if not terms:
        return "No word was given."
    if not all(terms):
        return f"{words_in(store, typed)[terms.index(0)]!r} does not occur in the corpus."
    if len(terms) > 1:
        return _why_not_merged(store, typed, terms)
    left = store.stored("left_out").rows_of(terms).to_pylist() if store.has_thesaurus else []
    term = store.term_index.term(terms[0])
    return (
        f"{typed!r} {why_left_out(store, term['kind'], term['count'], any(map(str.isalpha, typed)), *left)}"
    )


def why_left_out(
    store: Stored, kind: int, count: int, has_letter: bool, left: dict[str, int] | None = None
) -> str:
    """Of a term that is no entry, as a sentence without its subject. `left` is its row of `left_out`."""
    if kind == PUNCTUATION:
        return "is punctuation, which the lexicon stage sets aside."
    if kind == STOP:
        name, setting = ("stop word", "text.stop_list") if has_letter else ("number", "text.keep_numbers")
        return f"is a {name}, which the lexicon stage sets aside. See {setting}."
    limits, seen = store.settings["vocabulary"], f"occurs {count:,} time{'s' * (count != 1)}"
    if not store.has_thesaurus:
        return f"{seen}. {_NO_ENTRIES}"
    if left and left["count"] >= limits["min_count"]:
        outside = " outside merged phrases" * (left["count"] < count)
        return (
            f"{seen}, but{outside} in only {left['documents']:,} document{'s' * (left['documents'] != 1)}. "
            f"The vocabulary stage asks for {_asked(limits['min_documents'])} (vocabulary.min_documents)."
        )
    if left:
        such = f" such as {', '.join(phrases)}" if (phrases := _phrases_with(store, left["term_id"])) else ""
        seen += f", but only {left['count']:,} outside merged phrases{such}"
    return f"{seen}. The vocabulary stage asks for {_asked(limits['min_count'])} (vocabulary.min_count)."


def _why_not_merged(store: Stored, typed: str, terms: list[int]) -> str:
    settings = store.settings["phrases"]
    if not store.has_thesaurus:
        return _NO_ENTRIES
    if terms in store.stored("merges").read(["term_ids"])[0].to_pylist():
        return (
            f"{typed!r} is merged as a phrase, but the vocabulary stage found it too rare "
            "outside other phrases (vocabulary.min_count, vocabulary.min_documents)."
        )
    if not settings["merge"]:
        return f"{typed!r} is a phrase, and this run merged none (phrases.merge)."
    if len(rows := store.collocation_rows(pa.array([terms])).drop_null()):
        row = store.stored("collocations").take(np.array(rows, np.int64))
        count = row["count"][0].as_py()
        reason = next(
            (reason for reason, fails in Rule.of(settings).failures(row).items() if fails[0]), PIECE
        )
        return f"{typed!r} occurs {count:,} times, but the merges stage left its words apart: {reason}."
    return (
        f"{typed!r} is no candidate of the phrases stage: it is too rare (collocations.min_count, "
        "collocations.min_documents), too long (collocations.max_words), or begins or ends with a stop word."
    )
