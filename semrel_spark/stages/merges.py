"""The phrases that become single entries (S&R, §2.3), strongest first. This stage runs on the driver."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.language import Language
from semrel_spark.corpus.terms import TermIndex
from semrel_spark.corpus.tokens import words_of
from semrel_spark.engine.cluster import Cluster
from semrel_spark.method.phrases import Accepted, Phrase, Rule, by_precedence, pieces, strength
from semrel_spark.settings import PhraseSettings
from semrel_spark.store import files
from semrel_spark.store.facts import Facts, LexiconFacts, PhraseFacts
from semrel_spark.store.tables import Output, part_uris, write_part

_PROTECTED = 2.0  # stronger than any NPMI


def _accepted(phrases: Output[PhraseFacts], rule: Rule, language: Language) -> dict[Phrase, Accepted]:
    accepted, longer = {}, list[tuple[Phrase, int]]()
    for rows in map(files.read_arrow, part_uris(f"{phrases.folder}/rows")):
        common = rows.filter((pc.field("size") > 2) & (pc.field("count") >= rule.min_count / 2))
        longer += zip(map(tuple, common["term_ids"].to_pylist()), common["count"].to_pylist(), strict=True)
        rows = rows.filter(~np.any(list(rule.failures(rows).values()), axis=0))
        for row, own in zip(rows.to_pylist(), strength(rows).tolist(), strict=True):
            accepted[tuple(row["term_ids"])] = Accepted(own, row["count"], language.join(row["words"]))
    left_apart = pieces(accepted, longer) if rule.terms else ()
    return {phrase: own for phrase, own in accepted.items() if phrase not in left_apart}


def run(
    _: Cluster,
    out: str,
    lexicon: Output[LexiconFacts],
    phrases: Output[PhraseFacts],
    language: Language,
    settings: PhraseSettings,
    protected: list[str],
) -> Facts:
    accepted = _accepted(phrases, Rule.of(settings.model_dump()), language) if settings.merge else {}
    index = TermIndex(language, lexicon.table("forms"), lexicon.table("terms"))
    for line in protected:
        if all(
            terms := index.term_ids(words_of(line, language.cutter))
        ):  # with a word that the corpus lacks, it cannot occur
            accepted[tuple(terms)] = Accepted(_PROTECTED, 0, language.join(line.split()))

    ordered = by_precedence(accepted)
    columns = {
        "priority": np.arange(len(ordered)),
        "phrase": pa.array([accepted[phrase].label for phrase in ordered], pa.string()),
        "term_ids": pa.array(ordered, pa.list_(pa.int32())),
        "loose": pa.array([accepted[phrase].strength < settings.min_npmi for phrase in ordered], pa.bool_()),
    }
    return Facts(write_part(out, "merges", 0, columns))
