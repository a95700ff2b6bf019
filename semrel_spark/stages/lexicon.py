"""The lexicon: every distinct form is analysed once, and forms are grouped into terms (S&R, §3).

Forms are summed and analysed on the cluster. The driver then holds one row for each, to number them.
"""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus import analysis, case, hyphens, lexicon
from semrel_spark.corpus.language import PUNCTUATION, WORD, Language
from semrel_spark.corpus.segment import Segment
from semrel_spark.corpus.stream import BREAK, blank, segments
from semrel_spark.corpus.terms import describe_forms
from semrel_spark.corpus.tokens import hash_forms
from semrel_spark.engine.cluster import Blocks, Cluster, by_block
from semrel_spark.errors import UserError
from semrel_spark.method import grammar
from semrel_spark.store import files
from semrel_spark.store.facts import (
    CorpusFacts,
    LexiconFacts,
)
from semrel_spark.store.tables import Output, arrays, part_uris, write_part

MAX_FORMS = 50_000_000


def _shape_beside(
    corpus: Output[CorpusFacts], others: Iterable[Segment], end: int, language: Language
) -> int:
    """The shape of the token at one end, 0 or -1, of the first of these segments that has any."""
    for segment in others:
        if segment.size:
            at = end % segment.size
            token = blank(corpus, segment.tokens(slice(at, at + 1)), segment.start + at)
            return int(case.shapes_of(segment.forms().take(token), language)[0])
    return case.OPENER


def _count_forms(
    corpus: Output[CorpusFacts], language: Language, blocks: int, share: list[tuple[int, Segment]]
) -> Blocks:
    """Each form's uses, in the block of the forms that begin like it."""
    every = segments(corpus)
    for number, segment in share:
        forms, tokens = segment.forms(), blank(corpus, segment.tokens(), segment.start)
        before = _shape_beside(corpus, reversed(every[:number]), -1, language)
        after = _shape_beside(corpus, every[number + 1 :], 0, language)
        uses = case.count_uses(tokens, case.shapes_of(forms, language), before, after).astype(np.int32)
        uses[: BREAK + 1] = 0
        forms, uses = forms.filter(seen := uses @ np.ones(uses.shape[1], np.int32) > 0), uses[seen]
        prefixes = analysis.beginnings(forms, language)
        yield from by_block(
            (hash_forms(prefixes) % np.uint64(blocks)).astype(np.int64), blocks, forms, prefixes, uses
        )


def _analyse(out: str, language: Language, block: int, payloads: list[Any]) -> tuple[int, int]:
    """Returns the block's numbers of forms and of types."""
    names = case.Uses._fields
    rows = pa.concat_tables(
        pa.table([forms, prefixes, *uses.T], ["form", "prefix", *names]) for forms, prefixes, uses in payloads
    )
    read = rows["form"].combine_chunks()
    mended = hyphens.mend(read, np.sum(arrays(rows, *names), axis=0), language)
    files.write_arrow(
        f"{out}/mended/part-{block:05}",
        pa.table({"read": read, "form": mended}).filter(pc.not_equal(read, mended)),
    )
    forms, owners = (encoded := mended.dictionary_encode()).dictionary, encoded.indices.to_numpy()
    uses = np.column_stack([np.bincount(owners, own, len(forms)) for own in arrays(rows, *names)])
    samples = np.zeros(len(forms), np.int64)
    samples[owners] = np.arange(len(owners))
    table = analysis.analyse(
        forms, uses.astype(np.int64), rows["prefix"].combine_chunks().take(samples), language
    )
    files.write_arrow(f"{out}/analyses/part-{block:05}", table)
    return table.num_rows, lexicon.count_types(table)


def _sorted_forms(out: str) -> pa.Table:
    """All the analyses. Each column is let go once it is sorted, so that they are not held twice."""
    parts = pa.concat_tables(map(files.read_arrow, part_uris(f"{out}/analyses")))
    columns = dict(zip(parts.column_names, parts.columns, strict=True))
    del parts
    order = pc.sort_indices(columns["form"].combine_chunks())
    return pa.table({name: columns.pop(name).combine_chunks().take(order) for name in list(columns)})


def _write_traits(out: str, forms: pa.Table, terms: pa.Table, language: Language) -> None:
    terms = terms.select(["term", "label", "tag", "kind"]).combine_chunks()
    traits = (
        grammar.traits(describe_forms(pa.chunked_array([own["form"]]), terms.take(own["term_id"])), language)
        for own in forms.to_batches(1 << 17)
    )
    files.write_arrow(f"{out}/traits.arrow", pa.table({"traits": np.concatenate([*traits])}))


def _number(out: str, language: Language, types: int) -> LexiconFacts:
    forms = _sorted_forms(out)
    with ThreadPoolExecutor(1) as beside:
        checked = beside.submit(lexicon.check_analysis, forms)
        form_columns, term_columns, tagged = lexicon.number(forms, language)
        checked.result()
        written = beside.submit(_write_traits, out, pa.table(form_columns), pa.table(term_columns), language)
        write_part(out, "terms", 0, term_columns)
        write_part(out, "forms", 0, form_columns)
        files.write_arrow(f"{out}/forms.arrow", pa.table(form_columns).select(["form", "term_id"]))
        written.result()

    kinds, counts = arrays(pa.table(term_columns), "kind", "count")
    if not (kinds == WORD).any():
        raise UserError(
            "The corpus has no words to count: it holds only stop words, numbers and punctuation."
        )
    lemma_counts = counts[kinds == WORD]
    return LexiconFacts(
        rows=forms.num_rows,
        tagged=tagged,
        tokens=int(counts.sum()),
        words=int(counts[kinds != PUNCTUATION].sum()),
        types=types,
        lemmas=len(lemma_counts),
        lemmas_5=int((lemma_counts >= 5).sum()),
        lemmas_20=int((lemma_counts >= 20).sum()),
    )


def _write_maps(out: str, share: list[tuple[int, Segment]]) -> None:
    known = files.read_arrow(f"{out}/forms.arrow")
    terms = known["term_id"].to_numpy()
    local = [segment.forms() for _, segment in share]
    # A form that occurs only in dropped documents has no id, and is never asked for.
    read = pa.chunked_array(local)
    if len(mended := pa.concat_tables(map(files.read_arrow, part_uris(f"{out}/mended")))):
        read = pc.coalesce(mended["form"].take(pc.index_in(read, mended["read"])), read)
    # The few are hashed and the many looked up, so memory does not grow with the whole lexicon.
    encoded = read.combine_chunks().dictionary_encode()
    rows = pc.index_in(known["form"], encoded.dictionary).combine_chunks()
    by_row = np.zeros(len(encoded.dictionary), np.int32)
    by_row[rows.drop_null().to_numpy()] = np.flatnonzero(rows.is_valid())
    ids = by_row[encoded.indices.to_numpy()]
    for (number, _), own in zip(
        share, np.split(ids, np.cumsum([len(forms) for forms in local])), strict=False
    ):
        files.write_arrow(f"{out}/maps/{number}", pa.table({"form_id": own, "term_id": terms[own]}))


def run(cluster: Cluster, out: str, corpus: Output[CorpusFacts], language: Language) -> LexiconFacts:
    numbered = list(enumerate(segments(corpus)))
    tasks = min(cluster.tasks(corpus.facts.stream_size / 2), len(numbered))
    shares = [numbered[i::tasks] for i in range(tasks)]
    blocks = cluster.blocks(corpus.facts.stream_size / 2)
    counting = partial(_count_forms, corpus, language, blocks)
    forms, types = np.sum(
        cluster.aggregate(counting, shares, blocks, partial(_analyse, out, language)), axis=0
    )
    if forms > MAX_FORMS:
        raise UserError(f"The corpus has {forms:,} distinct forms; the limit is {MAX_FORMS:,}.")
    facts = _number(out, language, int(types))
    pa.default_memory_pool().release_unused()
    files.write_json(f"{out}/language.json", language.to_json())
    cluster.each(partial(_write_maps, out), shares)
    for name in ("forms.arrow", "analyses", "mended"):
        files.delete(f"{out}/{name}")
    return facts
