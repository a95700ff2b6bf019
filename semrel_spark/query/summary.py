"""What a run read and found: the statistics of S&R's Tables 1 and 2, and the time of each stage."""

from typing import NamedTuple

from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored
from semrel_spark.store.facts import (
    CollocationFacts,
    ContextFacts,
    CorpusFacts,
    LexiconFacts,
    PairFacts,
    PhraseFacts,
    TreeFacts,
    VocabularyFacts,
)


class Statistic(NamedTuple):
    name: str
    value: int


class LeftOut(NamedTuple):
    name: str
    value: int
    why: str


class StageTime(NamedTuple):
    stage: str
    seconds: float
    rows: int
    reused: bool


def left_out(store: Stored) -> Rows[LeftOut]:
    """What the run did not count, of each kind that it met."""
    corpus, settings = store.facts(CorpusFacts), store.settings
    rare = store.facts(VocabularyFacts).too_few_documents if store.has_thesaurus else 0
    rows = [
        (
            "files passed over",
            store.manifest["inputs"]["passed_over"] + corpus.other_files,
            "They are hidden, or of no known format.",
        ),
        (
            "duplicate documents dropped",
            corpus.duplicates,
            "Another has the same text (text.drop_duplicates).",
        ),
        (
            "near-duplicate documents dropped",
            corpus.near_duplicates,
            "Another has most of their text (text.drop_repeats).",
        ),
        ("repeated paragraphs dropped", corpus.repeated_paragraphs, "Each counts once (text.drop_repeats)."),
        (
            "paragraphs of boilerplate dropped",
            corpus.boilerplate,
            "They follow a template (text.drop_repeats).",
        ),
        ("tokens in dropped paragraphs", corpus.paragraph_tokens, "Those of repeats and boilerplate."),
        ("bad records skipped", corpus.bad_records, "They could not be read (input.bad_records)."),
        ("rows filtered out", corpus.filtered_rows, "They do not meet input.where."),
        ("empty rows", corpus.empty_rows, "They hold no text."),
        (
            "phrases in too few documents",
            store.facts(PhraseFacts).too_few_documents,
            f"collocations.min_documents is {settings['collocations']['min_documents']}.",
        ),
        (
            "words in too few documents",
            rare,
            f"vocabulary.min_documents is {settings['vocabulary']['min_documents']}.",
        ),
    ]
    return Rows(LeftOut, (LeftOut(*row) for row in rows if row[1]))


def counted(store: Stored) -> Rows[Statistic]:
    corpus, lexicon = store.facts(CorpusFacts), store.facts(LexiconFacts)
    found = {
        "documents": corpus.documents,
        "tokens": lexicon.tokens,
        "words": lexicon.words,
        "types": lexicon.types,
        "lemmas": lexicon.lemmas,
        "lemmas seen 5 times or more": lexicon.lemmas_5,
        "lemmas seen 20 times or more": lexicon.lemmas_20,
        "collocations": store.facts(CollocationFacts).rows,
    }
    if store.has_thesaurus:
        vocabulary, pairs, tree = store.facts(VocabularyFacts), store.facts(PairFacts), store.facts(TreeFacts)
        least = store.settings["window"]["min_count"]
        found |= {
            "entries": vocabulary.rows,
            "entries that are phrases": vocabulary.phrases,
            "word pairs": pairs.distinct,
            **({f"word pairs seen {least} times or more": pairs.kept} if least > 1 else {}),
            "entries with contexts": store.facts(ContextFacts).words,
            "edges to neighbours": tree.edges,
            "joins in the dendrogram": tree.rows,
            "separate trees": tree.trees,
        }
    return Rows(Statistic, map(Statistic._make, found.items()))


def statistics(store: Stored) -> Rows[Statistic]:
    return Rows(Statistic, [*counted(store), *(Statistic(row.name, row.value) for row in left_out(store))])


def stage_times(store: Stored) -> Rows[StageTime]:
    stages = store.manifest["stages"].items()
    return Rows(
        StageTime,
        (StageTime(name, s["seconds"], store.stages[name].facts.rows, s["reused"]) for name, s in stages),
    )
