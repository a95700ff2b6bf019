"""What a run read and found: the statistics of S&R's Tables 1 and 2, and the time of each stage."""

from typing import NamedTuple

from semrel_spark.query.rows import Rows
from semrel_spark.query.stored import Stored


class Statistic(NamedTuple):
    name: str
    value: int


class StageTime(NamedTuple):
    stage: str
    seconds: float
    rows: int
    reused: bool


def statistics(store: Stored) -> Rows[Statistic]:
    facts = {name: stage.facts for name, stage in store.stages.items()}
    corpus, lexicon, inputs = facts["corpus"], facts["lexicon"], store.manifest["inputs"]
    set_aside = {
        "files passed over": inputs["passed_over"],
        "duplicate documents dropped": corpus["duplicates"],
        "bad records skipped": corpus.get("bad_records"),
        "rows filtered out": corpus.get("filtered_rows"),
        "empty rows": corpus.get("empty_rows"),
        "phrases in too few documents": facts["phrases"]["too_few_documents"],
        "words in too few documents": facts.get("vocabulary", {}).get("too_few_documents"),
    }
    found = {
        "documents": corpus["documents"],
        "tokens": lexicon["tokens"],
        "words": lexicon["words"],
        "types": lexicon["types"],
        "lemmas": lexicon["lemmas"],
        "lemmas seen 5 times or more": lexicon["lemmas_5"],
        "lemmas seen 20 times or more": lexicon["lemmas_20"],
        "collocations": facts["collocations"]["rows"],
    }
    if store.has_thesaurus:
        least = store.settings["window"]["min_count"]
        found |= {
            "entries": facts["vocabulary"]["rows"],
            "entries that are phrases": facts["vocabulary"]["phrases"],
            "word pairs": facts["pairs"]["distinct"],
            **({f"word pairs seen {least} times or more": facts["pairs"]["kept"]} if least > 1 else {}),
            "entries with contexts": facts["contexts"]["words"],
            "edges to neighbours": facts["tree"]["edges"],
            "merges in the dendrogram": facts["tree"]["rows"],
            "separate trees": facts["tree"]["trees"],
        }
    every = found | {name: value for name, value in set_aside.items() if value}
    return Rows(Statistic, map(Statistic._make, every.items()))


def stage_times(store: Stored) -> Rows[StageTime]:
    stages = store.manifest["stages"].items()
    return Rows(
        StageTime, (StageTime(name, s["seconds"], s["facts"]["rows"], s["reused"]) for name, s in stages)
    )
