"""How each candidate phrase is used: in how many documents, written how, and inside what.

A phrase is a candidate that does not end in a stop word. The rows go on to `collocations`, which
scores them, and to `merges`, which picks those that become entries.
"""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark import measures
from semrel_spark.kernels import tally, trie
from semrel_spark.stages.lexicon import load_forms, load_terms
from semrel_spark.stages.ngrams import load_level
from semrel_spark.store import files
from semrel_spark.store.stream import Shard, Stream
from semrel_spark.store.tables import Output, arrays, lists
from semrel_spark.tasks import spread
from semrel_spark.tasks.cluster import Blocks, Cluster, by_block, joined
from semrel_spark.text.language import WORD
from semrel_spark.text.phrases import walk


def _observe(stream: Stream, ngrams: Output, blocks: int, shard: Shard) -> Blocks:
    is_word = load_terms(stream.lexicon).kinds == WORD
    longest = ngrams.facts["longest"]
    levels = {length: load_level(ngrams.folder, length) for length in range(2, longest + 1)}
    span = (shard.start - longest, shard.end + 2 * longest + 1)
    end = longest + shard.end - shard.start
    terms, forms = stream.load(*span), stream.load(*span, "form_id")
    at_word = is_word[terms]
    found = {}
    starts = trie.select(terms, is_word, 0, end + longest)
    for length, places, nodes in walk(terms, starts, [level.table for level in levels.values()]):
        if length > 1:
            whole = at_word[places + (length - 1)]
            found[length] = places[whole], nodes[whole]

    from_here = np.zeros(len(terms), np.uint8)  # the longest phrase that starts at each place
    for length, (places, _) in found.items():
        from_here[places] = length
    from_before = tally.longest_reach(from_here)
    counter = spread.Spread(stream, shard, terms, longest)
    payloads: list[dict[int, Any]] = [{} for _ in range(blocks)]
    for length, (places, nodes) in found.items():
        own = slice(*np.searchsorted(places, [longest, end]))
        places, nodes, size = places[own], nodes[own], len(levels[length].keys)
        free = (from_here[places] == length) & (from_before[places] < length)
        # A piece of boilerplate is in no longer phrase, if that would be too long; but its like overlap it.
        clear = free.copy()
        for shift in range(1, length - 1):
            clear &= (from_here[places - shift] < length) & (from_here[places + shift] < length)
        examples, counts = tally.variants(forms, places, nodes, size, length)
        written = forms[places[examples, None] + np.arange(length)]
        for (block, tallies), (_, ways) in zip(
            counter.count(blocks, places, nodes, size, free, clear),
            by_block(nodes[examples] % blocks, blocks, nodes[examples], written, counts),
            strict=True,
        ):
            payloads[block][length] = tallies, ways
    return enumerate(payloads)


def _name_counts(rows: np.ndarray, capitals: np.ndarray, counts: np.ndarray, language: str) -> np.ndarray:
    """How often each phrase is written as a name, given which words of each variant have a capital."""
    both_ends = np.bincount(rows, counts * (capitals[:, 0] & capitals[:, -1]))
    if language == "en":
        return both_ends
    # Elsewhere only a name's first word need have a capital, but then it nearly always does.
    first = np.bincount(rows, counts * capitals[:, 0])
    return np.where(first >= 0.95 * np.bincount(rows, counts), first, both_ends)


def _weakest_split(terms: np.ndarray, lexicon: Output, ngrams: Output) -> tuple[np.ndarray, np.ndarray]:
    """The counts of each phrase's two parts, cut before the word where they are least bound to each other.

    `entire united states` looks strong as `entire united` + `states`, but not as `entire` + `united states`.
    """
    kinds, counts = load_terms(lexicon)
    phrases, length = terms.shape
    text = np.column_stack([terms, np.zeros(phrases, terms.dtype)]).ravel()
    levels = [load_level(ngrams.folder, n) for n in range(2, length)]
    heads, tails = np.zeros((2, phrases, length), np.int64)  # by the place of the cut
    for n, places, nodes in walk(
        text, trie.select(text, kinds == WORD, 0, len(text)), [x.table for x in levels]
    ):
        found = (counts if n == 1 else levels[n - 2].counts)[nodes]
        rows, offsets = np.divmod(places, length + 1)
        heads[rows[offsets == 0], n] = found[offsets == 0]
        tails[rows[offsets == length - n], length - n] = found[offsets == length - n]
    cuts = np.arange(phrases), np.argmax(heads.astype(np.float64) * tails, axis=1)
    return heads[cuts], tails[cuts]


def _describe(
    out: str, lexicon: Output, ngrams: Output, language: str, min_documents: int, block: int, parts: list[Any]
) -> tuple[int, int]:
    stored = lexicon.table("forms").read(["form", "term_id"])
    forms, term_of = load_forms(lexicon), stored["term_id"].to_numpy()
    has_capital = pc.utf8_is_upper(pc.utf8_slice_codeunits(forms, 0, 1)).to_numpy(zero_copy_only=False)
    term_counts = load_terms(lexicon).counts
    pieces = []
    for length in parts[0]:
        nodes, totals = spread.total([part[length][0] for part in parts])
        owners, written, counts = joined(part[length][1] for part in parts)
        # Form ids follow code points, so a tie between two ways of writing goes to the lower.
        order = np.lexsort((*written.T[::-1], owners))
        rows, written = np.searchsorted(nodes, owners[order]), written[order]
        firsts = np.flatnonzero(np.diff(np.column_stack([rows, written]), axis=0, prepend=-1).any(axis=1))
        rows, written, counts = rows[firsts], written[firsts], np.add.reduceat(counts[order], firsts)
        usual = written[np.lexsort((-counts, rows))[np.searchsorted(rows, np.arange(len(nodes)))]]

        keys = load_level(ngrams.folder, length).keys[nodes]
        beginnings = term_counts if length == 2 else load_level(ngrams.folder, length - 1).counts
        left, right = beginnings[keys >> 32], term_counts[keys & 0xFFFFFFFF]
        lengths = np.full(len(nodes), length, np.int8)
        tags = pa.repeat("", len(nodes))
        if lexicon.facts["tagged"]:
            each = pc.replace_substring_regex(
                stored["form"].combine_chunks().take(usual.ravel()), "^(.*\t|.*)", ""
            )
            tags = pc.binary_join(lists(each, lengths), " ")
        piece = {
            "words": lists(forms.take(usual.ravel()), lengths),
            "term_ids": lists(term_of[usual.ravel()], lengths),
            "tags": tags,
            "size": lengths,
            **dict(zip(("count", "documents", "free_count", "clear_count"), totals.T, strict=True)),
            "left_count": left,
            "right_count": right,
            "total": measures.table(totals[:, 0], left, right, lexicon.facts["words"]).total.astype(np.int64),
            **dict(
                zip(
                    ("head_count", "tail_count"), _weakest_split(term_of[usual], lexicon, ngrams), strict=True
                )
            ),
            "name_count": _name_counts(rows, has_capital[written], counts, language).astype(np.int64),
        }
        pieces.append(pa.table(piece))
    every = pa.concat_tables(pieces)
    table = every.filter(pc.field("documents") >= min_documents)
    files.write_arrow(f"{out}/rows/part-{block:05}", table)
    return table.num_rows, every.num_rows - table.num_rows


def counts_of(phrases: pa.Table) -> measures.Table:
    """Each phrase as its last word against the words before it."""
    return measures.table(*arrays(phrases, "count", "left_count", "right_count", "total"))


def weakest_counts_of(phrases: pa.Table) -> measures.Table:
    return measures.table(*arrays(phrases, "count", "head_count", "tail_count", "total"))


def run(
    cluster: Cluster, out: str, stream: Stream, ngrams: Output, language: str, min_documents: int
) -> dict[str, Any]:
    observe = partial(_observe, stream, ngrams, cluster.blocks(stream.size / 2))
    describe = partial(_describe, out, stream.lexicon, ngrams, language, min_documents)
    rows, narrow = map(sum, zip(*cluster.aggregate(observe, cluster.shards(stream), describe), strict=True))
    return {"rows": rows, "too_few_documents": narrow}
