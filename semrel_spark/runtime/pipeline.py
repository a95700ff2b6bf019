"""The stages in order. Each gets only what it depends on, and is redone only if that has changed."""

from typing import cast

from semrel_spark.settings import Settings
from semrel_spark.stages import contexts, lexicon, merges, neighbours, ngrams, pairs, phrases, tree, vocabulary
from semrel_spark.runtime.workspace import Workspace
from semrel_spark.store.stream import Stream
from semrel_spark.store.tables import Output
from semrel_spark.text.language import Language


def run_stages(work: Workspace, text: Output, given: Settings, language: Language, protected: list[str]) -> Settings:
    """Everything after reading. Returns the settings with the thresholds that were chosen."""
    words = work.stage("lexicon", lexicon.run, text, language)
    stream = Stream(text, words)
    settings = given.for_corpus(words.facts["words"], text.facts["documents"])

    # One count of word sequences serves both the collocations and the phrases that are merged.
    uses = [settings.collocations, *([settings.phrases] if settings.phrases.merge else [])]
    least, longest = min(cast(int, use.min_count) for use in uses), max(use.max_words for use in uses)
    candidates = work.stage("ngrams", ngrams.run, stream, least, longest)
    used = work.stage("phrases", phrases.run, stream, candidates, language.code, settings.collocations.min_documents)
    merged = work.stage("merges", merges.run, words, used, language, settings.phrases, protected)
    entries = work.stage("vocabulary", vocabulary.run, stream, merged, settings.vocabulary)
    neighbours.check_size(entries.facts["rows"], settings.neighbours)
    counted = work.stage("pairs", pairs.run, stream, merged, entries, settings.window, language.code)
    best = work.stage("contexts", contexts.run, entries, counted, settings.contexts, settings.window.size)
    lists = neighbours.Lists(entries, best)
    distance = settings.neighbours.distance
    scaled = work.stage("scales", neighbours.scale, lists) if distance == "cosine" else None
    nearest = work.stage("neighbours", neighbours.run, lists, scaled, settings.neighbours)
    work.stage("tree", tree.run, lists.words, nearest, settings.tree.linkage, distance)
    return settings
