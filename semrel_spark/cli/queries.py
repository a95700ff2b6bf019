"""The commands that answer questions about words."""

from collections.abc import Sequence

import click

from semrel_spark import load
from semrel_spark.cli import options
from semrel_spark.cli.output import (
    progress,
    say,
    show,
    show_json,
    tree_lines,
)
from semrel_spark.query import concordance, entries, relations
from semrel_spark.query.concordance import Line
from semrel_spark.query.dendrogram import Branch, Step
from semrel_spark.query.result import Link, Result
from semrel_spark.query.rows import cell
from semrel_spark.query.summary import stage_times

_LONGEST_CLIMB = 12


def load_for(folder: str, *words: str | None, to_search: bool = False) -> Result:
    """The result. If a word asked about belongs to more than one entry, that is said first."""
    result = load(folder)
    if to_search and result.has_text:
        result.text.read_ahead()
    for word in filter(None, words):
        if result.has_thesaurus and (entry := result.lookup(word)) and (others := result.homographs(word)):
            progress(f"{word!r} is taken as {entry!r}. See also: {', '.join(others)}")
    return result


@click.command()
@options.folder
@click.option("--forms", is_flag=True, help="Forms as written, not entries.")
@options.limit(50)
@options.min_count
@options.where
@options.as_json
def frequencies(
    folder: str, forms: bool, n: int, min_count: int, where: Sequence[str], as_json: bool
) -> None:
    """The commonest words, stop words included. `semrel export DIR frequencies FILE` writes them all."""
    rows = load(folder).frequencies("forms" if forms else "entries", n, min_count, where)
    show_json(rows) if as_json else show(
        rows, [name for name in rows.columns if name != "in_phrases" or not (forms or where)]
    )


@click.command()
@options.folder
@options.word("word")
@options.limit(10)
@click.option("--same-tag", is_flag=True, help="Only words of the same part of speech.")
@click.option("--stability", is_flag=True, help="How often each stays when the documents are resampled.")
@options.as_json
def similar(folder: str, word: str, n: int, same_tag: bool, stability: bool, as_json: bool) -> None:
    """The nearest words."""
    options.refuse(["same_tag"] * stability, "--stability")
    result = load_for(folder, word)
    rows: Sequence[object]
    if stability:
        rows = result.stability(word, n)
    else:
        rows = nearest = result.similar(word, n, same_tag=same_tag)
        if "relations" in result.tables:
            rows = relations.labelled(result, entries.require(result, word), list(nearest))
    (show_json if as_json else show)(rows)


@click.command()
@options.folder
@options.word("word")
@options.limit(20)
@click.option("--kind", default="window", help="window, place or coordination.")
@options.as_json
def contexts(folder: str, word: str, n: int, kind: str, as_json: bool) -> None:
    """A word's most characteristic contexts."""
    rows = load_for(folder, word).contexts(word, n, kind)
    show_json(rows) if as_json else show(rows, ["pattern", "count", "score"])


def _show_climb(steps: list[Step], whole: bool) -> None:
    hidden = range(_LONGEST_CLIMB // 2, len(steps) - _LONGEST_CLIMB // 2 if not whole else 0)
    for i, step in enumerate(steps):
        if i not in hidden:
            say(f"{step.direction:>5} {cell(step.height):>6}  {Branch(0, step.size, step.words, []).label}")
        elif i == hidden[0]:
            say(f"{'':14}… {len(hidden):,} more joins")


def _show_chain(links: list[Link], whole: bool) -> None:
    ends = _LONGEST_CLIMB
    shown = [
        link for i, link in enumerate(links) if whole or link.weakest or not ends <= i < len(links) - ends
    ]
    some = (
        f" ({len(shown)} of {len(links):,} links; --all shows every one)" if len(shown) < len(links) else ""
    )
    show(shown, title=f"Word to word{some}")


@click.command()
@options.folder
@options.word("a")
@options.word("b")
@click.option("--all", "whole", is_flag=True, help="Do not shorten long climbs.")
@options.as_json
def path(folder: str, a: str, b: str, whole: bool, as_json: bool) -> None:
    """How two words are joined in the dendrogram, and the evidence for each link."""
    result = load_for(folder, a, b)
    steps, links = result.path(a, b), result.chain(a, b)
    if as_json:
        show_json({"steps": steps, "chain": links})
    elif not steps:
        say(f"There is no path: {a} and {b} are in separate trees.")
    else:
        top = next(i for i, step in enumerate(steps) if step.direction == "top")
        _show_climb(steps[:top], whole)
        say(f"{'top':>5} {cell(steps[top].height):>6}  ── they meet among {steps[top].size:,} words")
        _show_climb(steps[top + 1 :], whole)
        _show_chain(links, whole)


@click.command()
@options.folder
@options.word("word")
@options.limit(25)
@options.as_json
def tree(folder: str, word: str, n: int, as_json: bool) -> None:
    """The dendrogram around a word. A line shows the height at which it joins those above."""
    result = load_for(folder, word)
    branch = result.subtree(word, n)
    if as_json:
        show_json(branch)
    else:
        for height, line in tree_lines(branch, result.lookup(word) or word):
            say(f"{height:>6} {line}")


@click.command()
@options.folder
@click.argument("word", required=False, help="Show only the cluster around this word.")
@click.option("--count", type=int, help="Cut the tree into this many clusters.")
@click.option("--distance", type=float, help="Cut it at this height.")
@click.option("--max-size", type=int, help="Cut it into clusters up to this size (default 100).")
@click.option("-n", "--n", "--top", type=click.IntRange(1), help="Show only the largest.")
@click.option("--communities", is_flag=True, help="Those of `semrel graph`, not a cut of the tree.")
@options.as_json
def clusters(
    folder: str,
    word: str | None,
    count: int | None,
    distance: float | None,
    max_size: int | None,
    n: int | None,
    communities: bool,
    as_json: bool,
) -> None:
    """Flat clusters, each labelled by its most central words."""
    result = load_for(folder, word)
    if communities:
        options.refuse(["count", "distance", "max_size"], "communities")
        topics = result.communities(word)[:n]
        show_json(topics) if as_json else show(topics, ["size", "words" if word else "central_words"])
        return
    if count is None and distance is None and max_size is None:
        max_size = 100
    if word is None:
        rows = result.clusters(count=count, distance=distance, max_size=max_size)[:n]
        show_json(rows) if as_json else show(rows, ["size", "height", "label"])
        return
    found = result.cluster(word, count=count, distance=distance, max_size=max_size)
    if as_json:
        show_json(found)
    else:
        say(f"{cell(found.label)}: {found.size:,} words up to height {cell(found.height)}\n")
        say(cell(found.words))


@click.command()
@options.folder
@options.word("word")
@options.limit(10)
@click.option("--grammar", is_flag=True, help="Only the groups of like collocates.")
@options.as_json
def senses(folder: str, word: str, n: int, grammar: bool, as_json: bool) -> None:
    """The senses of a word by topic, with neighbours, contexts and examples; and then by grammar."""
    result = load_for(folder, word)
    found = [] if grammar else result.senses(word, n)
    if as_json:
        show_json(result.uses(word) if grammar else found)
        return
    for number, sense in enumerate(found, 1):
        say(
            f"{number}. {sense.share:4.0%}  neighbours  {cell(sense.neighbours)}\n"
            f"{'':9}contexts    {cell(sense.contexts)}"
        )
        if result.quotes_unasked:
            show_examples(result.examples(word, 2, sense=number), indent=9)
    if grammar or result.is_quick_to_search:
        uses = (use._replace(collocates=use.collocates[:n]) for use in result.uses(word, 3 * n))
        show(uses, ["relation", "count", "form", "collocates"], "By grammar: collocates that are alike")


def show_examples(examples: Sequence[Line], title: str = "", indent: int = 2) -> None:
    if examples and title:
        say(f"\n{title}")
    for before, match, after, document in examples:
        say(f"{'':{indent}}{before}[{match}]{after}  ({document})")


def _why_one(result: Result, word: str, as_json: bool) -> None:
    entry = result.lookup(word) if result.has_thesaurus else None
    others = result.homographs(word) if result.has_thesaurus else []
    forms, examples = (result.forms(entry), result.examples(entry)) if entry else ((), ())
    if entry:
        total, alone = sum(form.count for form in forms), result.frequency(entry)
        reason = f"{word!r} is the entry {entry!r}, seen {total:,} times"
        reason += f", {total - alone:,} of them inside longer phrases." if total > alone else "."
        reason += f" This spelling also belongs to: {', '.join(others)}." if others else ""
    else:
        reason = str(entries.unknown(result, word))
    if as_json:
        show_json(
            {"entry": entry, "reason": reason, "homographs": others, "forms": forms, "examples": examples}
        )
        return
    say(reason)
    if entry and " " not in entry:  # of a phrase, only the total is stored
        show(forms, title="Forms")
    show_examples(examples, f"Examples of {entry}")


def _why_defined(result: Result, relation: relations.Relation, as_json: bool) -> None:
    query = f"{relation.b} ( {relation.a} )"
    lines = result.lines(query, 3) if result.quotes_unasked else concordance.Lines((), 0)
    if as_json:
        show_json({"relation": relation, "definitions": lines})
    else:
        say(f"{relation.a} is short for {relation.b}, with confidence {cell(relation.confidence)}")
        show_examples(lines, f"Defined so {lines.total:,} times")


@click.command()
@options.folder
@options.word("a")
@click.argument("b", required=False, help="A word to compare it with.")
@options.limit(10)
@options.as_json
def why(folder: str, a: str, b: str | None, n: int, as_json: bool) -> None:
    """Why two words are near; or, for one word, its forms, or why it is not in the vocabulary."""
    if b is None:
        _why_one(load(folder), a, as_json)
        return
    result = load_for(folder, a, b)
    if relation := relations.defined(result, a, b):
        _why_defined(result, relation, as_json)
        return
    found, relation = result.why(a, b, n), result.relation(a, b)
    patterns = result.patterns(a, b) if result.is_quick_to_search else ()
    if as_json:
        show_json(found._asdict() | {"relation": relation, "patterns": patterns})
        return
    say(f"{found.a} and {found.b}: distance {cell(found.distance)}")
    if relation:
        which = f" ({relation.b} is the broader)" * (relation.kind == "broader")
        say(f"Kind: {relation.kind}{which}, with confidence {cell(relation.confidence)}")
    if (by_contexts := result.distance(a, b, by_contexts=True)) != found.distance:
        say(f"By their contexts alone, the distance would be {cell(by_contexts)}")
    if patterns:
        show(patterns, title="Together in the text")
    part = "share of the similarity" if result.by_cosine else "rank difference"
    show(found.shared, title=f"Shared contexts (part: {part})")
    for word, rows in ((found.a, found.only_a), (found.b, found.only_b)):
        show(rows, ["pattern", "count", "score"], f"Only {word}")
    show_examples(found.examples_a, f"Examples of {found.a}")
    show_examples(found.examples_b, f"Examples of {found.b}")


@click.command()
@options.folder
@options.as_json
def info(folder: str, as_json: bool) -> None:
    """The statistics of a result and the time of each stage. With --json, the whole record of its run."""
    result = load(folder)
    if as_json:
        show_json(result.manifest)
    else:
        show(result.statistics(), header=False)
        show(stage_times(result), title=f"Run {result.manifest['run']}, preset {result.settings['preset']}")
