"""The stages in order. Each gets only what it depends on, and is redone only if that has changed."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from semrel_spark.building.checks import find_model
from semrel_spark.building.fingerprints import code, fingerprint
from semrel_spark.building.snapshot import Snapshot
from semrel_spark.building.workspace import Workspace
from semrel_spark.corpus import batches
from semrel_spark.corpus.annotation import Model
from semrel_spark.corpus.catalogue import language_for, protected_phrases
from semrel_spark.corpus.cutting import Cutter
from semrel_spark.corpus.language import Language
from semrel_spark.corpus.stream import Stream, segments
from semrel_spark.errors import UserError
from semrel_spark.method import thresholds
from semrel_spark.method.classifier import model_text
from semrel_spark.method.evidence import Sources
from semrel_spark.method.neighbours import Lists
from semrel_spark.settings import Settings
from semrel_spark.stages import (
    collocations,
    contexts,
    corpus,
    dispersion,
    documents,
    examples,
    lexicon,
    merges,
    neighbours,
    ngrams,
    pairs,
    phrases,
    relations,
    scales,
    senses,
    tree,
    vocabulary,
    weighing,
)
from semrel_spark.store.facts import CorpusFacts, Facts
from semrel_spark.store.manifest import Manifest
from semrel_spark.store.tables import Output

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


class Named(NamedTuple):
    """What the settings name, loaded before Spark starts."""

    language: Language
    protected: list[str]
    model: Model | None  # that annotates
    judge: str  # the text of the model of relations

    @classmethod
    def by(cls, settings: Settings) -> Named:
        language = replace(language_for(settings.text), guessed_lemmas=bool(settings.input.annotate))
        return cls(
            language,
            protected_phrases(settings.phrases),
            find_model(settings),
            model_text(settings.relations.model),
        )


def _read(
    work: Workspace,
    snapshot: Snapshot,
    frame: DataFrame | None,
    settings: Settings,
    cutter: Cutter,
    model: Model | None,
) -> Output[CorpusFacts]:
    once = settings.text.drop_duplicates
    reading = settings.input, cutter, model, corpus.Cleaning(once, once and settings.text.drop_repeats)
    if frame is not None:
        return work.stage("corpus", corpus.from_frame, frame, *reading)
    # Batches of tokens outlive a change to any code but that which reads and tokenises.
    key = fingerprint(code(batches.__name__), settings.input, cutter, model)
    aids = {"key": key, "kept": work.finished(f"tokens/{key}"), "check_input": snapshot.check_unchanged}
    return work.stage("corpus", corpus.from_files, snapshot.files, *reading, **aids)


def run_stages(
    work: Workspace,
    snapshot: Snapshot,
    frame: DataFrame | None,
    given: Settings,
    named: Named,
) -> Settings:
    """The corpus is `frame`, or else the snapshot's files. Returns the settings as they were chosen."""
    language, protected, model, _ = named
    text = _read(work, snapshot, frame, given, language.cutter, model)
    if given.window.relations and not any(segment.parsed for segment in segments(text)):
        raise UserError("window.relations is true, but no sentence of the corpus has dependencies.")
    words = work.stage("lexicon", lexicon.run, text, language)
    stream = Stream(text, words)
    settings = thresholds.choose(given, words.facts.words, text.facts.documents)

    # What nothing waits for goes beside the other stages, and uses the cores that those leave idle.
    with ThreadPoolExecutor(1) as beside:
        quotes = settings.examples.count > 0 and not settings.run.collocations_only
        aside = [beside.submit(work.stage, "documents", documents.run, text, quotes)]
        # One count of word sequences serves both the collocations and the phrases that are merged.
        uses: list[Any] = [settings.collocations, *([settings.phrases] if settings.phrases.merge else [])]
        least, longest = int(min(use.min_count for use in uses)), max(use.max_words for use in uses)
        candidates = work.stage("ngrams", ngrams.run, stream, least, longest)
        spread = settings.collocations.min_count, settings.collocations.min_documents
        used = work.stage("phrases", phrases.run, stream, candidates, language.code, *spread)
        scoring: tuple[Any, ...] = used, settings.collocations, settings.triage
        aside.append(beside.submit(work.stage, "collocations", collocations.run, *scoring))
        merged = work.stage("merges", merges.run, words, used, language, settings.phrases, protected)
        if not settings.run.collocations_only:
            aside.append(_thesaurus(work, stream, merged, settings, named.judge, beside))
        work.stage("dispersion", dispersion.run, stream)  # on the cores that the tree leaves idle
        for stage in aside:
            stage.result()
    return settings


def _thesaurus(
    work: Workspace,
    stream: Stream,
    merged: Output[Facts],
    settings: Settings,
    judge: str,
    beside: ThreadPoolExecutor,
) -> Future[Output[Any]]:
    """Returns the tree, which may still be growing."""
    entries = work.stage("vocabulary", vocabulary.run, stream, merged, settings.vocabulary)
    neighbours.check_size(entries.facts.rows, settings.neighbours)
    counted = work.stage("pairs", pairs.run, stream, merged, entries, settings.window)
    best = work.stage("contexts", contexts.run, entries, counted, settings.contexts, settings.window.size)
    lists, distance = Lists(entries, best), settings.neighbours.distance
    scaled = work.stage("scales", scales.run, lists) if distance == "cosine" else None
    if scaled and settings.relations.find:
        close = work.stage("nearest", neighbours.run, "nearest", lists, scaled, settings.neighbours)
        judging = Sources(stream.lexicon, lists, close), judge, settings.relations.weigh
        kinds = work.stage("relations", relations.run, stream, merged, *judging)
        nearest = work.stage("neighbours", weighing.run, close, kinds, settings.neighbours.size)
    else:
        nearest = work.stage("neighbours", neighbours.run, "neighbours", lists, scaled, settings.neighbours)
    grown = beside.submit(work.stage, "tree", tree.run, lists.words, nearest, settings.tree, distance)
    if settings.examples.count:
        work.stage("examples", examples.run, stream, merged, entries, settings.examples.count)
    return grown


def with_senses(work: Workspace, manifest: Manifest) -> Manifest:
    """A finished run, with one more stage: the senses of all its entries."""
    stages = manifest["stages"]
    sources = [stages[name]["path"] for name in ("vocabulary", "contexts", "neighbours")]
    work.stage("senses", senses.run, sources, manifest=manifest)
    return manifest | {"stages": stages | {"senses": work.records["senses"]}}
