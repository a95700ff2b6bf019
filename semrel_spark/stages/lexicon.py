"""The lexicon: every distinct form is analysed once, and forms are grouped into terms (S&R, §3).

A *term* is what is counted: a lemma, a stem, a stop word or a punctuation mark. Forms are summed and
analysed on the cluster. The driver then holds one row for each distinct form, to number them.
"""

import functools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.errors import UserError
from semrel_spark.kernels import tally
from semrel_spark.store import files
from semrel_spark.store.manifest import STAGE_RECORD
from semrel_spark.store.stream import BREAK, Segment, segments
from semrel_spark.store.tables import Output, arrays, part_uris, write_part
from semrel_spark.tasks.cluster import Blocks, Cluster, by_block
from semrel_spark.text.language import PUNCTUATION, WORD, Analysis, Language
from semrel_spark.text.tokens import hash_forms

MAX_FORMS = 50_000_000
_MARKERS = ["", "\n"]  # the forms and terms DOCUMENT and BREAK
# Scripts written without spaces, and the mean token length above which they were not segmented.
_UNSPACED = {r"\p{Han}\p{Hiragana}\p{Katakana}": 3.5, r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}": 10}


class Terms(NamedTuple):
    kinds: np.ndarray
    counts: np.ndarray


@functools.lru_cache(maxsize=1)
def load_terms(lexicon: Output) -> Terms:
    return Terms(*arrays(lexicon.table("terms").read(["kind", "count"]), "kind", "count"))


@functools.lru_cache(maxsize=1)
def load_forms(lexicon: Output) -> pa.StringArray:
    """Forms as written, by id, without the lemma and tag that the corpus gave them."""
    forms = lexicon.table("forms").read(["form"])["form"].combine_chunks()
    return pc.replace_substring_regex(forms, "\t.*", "") if lexicon.facts["tagged"] else forms


def _forms_of(segment: Segment) -> pa.StringArray:
    return files.read_arrow(f"{segment.uri}.forms")["form"].combine_chunks()


def _in_lower_case(forms: pa.StringArray) -> np.ndarray:
    return np.array(pc.utf8_is_lower(pc.utf8_slice_codeunits(forms, 0, 1)))


def _count_forms(corpus: Output, blocks: int, share: list[tuple[int, Segment]]) -> Blocks:
    """Each form's count, and its count inside a sentence: after a word in lower case."""
    for number, segment in share:
        forms, before = _forms_of(segment), segments(corpus)[number - 1]
        inside = (
            number > 0
            and before.size > 0
            and _in_lower_case(_forms_of(before).take(before.column("token")[-1:]))[0]
        )
        counts = tally.count_after(
            segment.blank(segment.column("token").copy()), _in_lower_case(forms), bool(inside)
        )
        counts[: BREAK + 1] = 0
        forms, counts = forms.filter(counts[:, 0] > 0), counts[counts[:, 0] > 0]
        homes = hash_forms(forms, ignore_case=True) % np.uint64(blocks)  # `The` and `the` share a lemma
        yield from by_block(homes.astype(np.int64), blocks, forms, *counts.T)


def _earlier_analyses(out: str, key: str) -> str | None:
    """The folder of analyses that an earlier run made with the same language and code, if one is kept."""
    stages = out.rpartition("/")[0]
    folders = (f"{stages}/{name}" for name in files.listing(stages) if name.startswith("lexicon-"))
    finished = (folder for folder in folders if files.exists(f"{folder}/{STAGE_RECORD}"))
    return next((found for folder in finished if files.exists(found := f"{folder}/{key}")), None)


def _analyse(folder: str, earlier: str | None, language: Language, block: int, parts: list[Any]) -> int:
    rows = pa.concat_tables(pa.table(list(part), ["form", "count", "inside"]) for part in parts)
    summed = rows.group_by("form", use_threads=False).aggregate([("count", "sum"), ("inside", "sum")])
    summed = summed.rename_columns({"count_sum": "count", "inside_sum": "inside"})
    pieces = []
    if earlier:
        known = pa.concat_tables(map(files.read_arrow, part_uris(earlier)))
        found = pc.index_in(summed["form"], known["form"])
        pieces.append(known.take(found.drop_null()).select(Analysis._fields))
        summed = pa.concat_tables([summed.filter(found.is_valid()), summed.filter(found.is_null())])
    analyses = language.analyse_all(summed["form"][sum(map(len, pieces)) :].to_pylist())
    columns = {
        name: pa.array([analysis[i] for analysis in analyses], pa.int8() if name == "kind" else pa.string())
        for i, name in enumerate(Analysis._fields)
    }
    table = pa.concat_tables([*pieces, pa.table(columns)])
    for name in summed.column_names:
        table = table.append_column(name, summed[name])
    files.write_arrow(f"{folder}/part-{block:05}", table)
    return int(table.num_rows)


def _codes(strings: Any) -> np.ndarray:
    return np.asarray(pc.dictionary_encode(strings.combine_chunks()).indices, np.int64)


def _commonest(groups: np.ndarray, values: Any, counts: np.ndarray) -> np.ndarray:
    """For each of the groups 0, 1, ... the first row that has the group's commonest value."""
    _, firsts, pair = np.unique(groups << 32 | _codes(values), return_index=True, return_inverse=True)
    best = firsts[np.lexsort((firsts, -np.bincount(pair, counts), groups[firsts]))]
    return best[np.diff(groups[best], prepend=-1) > 0]


def _agree_on_folded_spellings(forms: pa.Table) -> pa.Table:
    """Spellings that fold alike all take the lemma of the commonest, so that they make one term."""
    keys = _codes(forms["key"])
    leaders = _commonest(keys, forms["spelling"], forms["count"].to_numpy())[keys]
    for name in ("lemma", "term", "kind"):
        forms = forms.set_column(forms.column_names.index(name), name, forms[name].take(leaders))
    return forms


def _spare_names(forms: pa.Table, language: Language) -> tuple[pa.Table, Language]:
    """English names are not inflected words: `Mars` is no plural of `mar`. They join the lemma table.

    A name has a capital in 98% of its uses inside a sentence, and in five at least. `Americans` is still
    a plural, because `American` is a name too, and not a much rarer one.
    """
    rows = forms.select(["form", "key", "term", "kind", "inside"]).filter(pc.field("inside") > 0)
    rows = rows.append_column("bare", pc.replace_substring_regex(rows["key"], "'s$", ""))
    rows = rows.append_column("capitals", pa.array(rows["inside"].to_numpy() * ~_in_lower_case(rows["form"])))
    uses = rows.group_by("bare", use_threads=False).aggregate([("capitals", "sum"), ("inside", "sum")])
    capitals, inside = arrays(uses, "capitals_sum", "inside_sum")
    uses = uses.filter((capitals >= 5) & (capitals >= 0.9 * inside)).to_pydict()
    capitalised = dict(
        zip(uses["bare"], zip(uses["capitals_sum"], uses["inside_sum"], strict=True), strict=True)
    )

    changed = (pc.field("term") != pc.field("bare")) & (pc.field("kind") == WORD)
    names: dict[str, str] = {}
    for row in rows.filter(changed & pc.field("bare").isin(pa.array(uses["bare"], pa.string()))).to_pylist():
        count, uses_inside = capitalised[row["bare"]]
        if count >= 0.98 * uses_inside and 5 * capitalised.get(row["term"], [0])[0] < count:
            names |= dict.fromkeys((row["bare"], f"{row['bare']}'s"), row["bare"])
    names = {key: name for key, name in sorted(names.items()) if key not in language.lemma_table}
    found = pc.index_in(forms["key"], pa.array(list(names), pa.string()))
    spared = pa.array(list(names.values()), pa.string()).take(found)
    for name in ("lemma", "term"):
        forms = forms.set_column(forms.column_names.index(name), name, pc.coalesce(spared, forms[name]))
    return forms, replace(language, lemma_table=names | dict(language.lemma_table))


def _terms(forms: pa.Table, language: Language, tagged: bool) -> tuple[pa.Table, np.ndarray]:
    """The terms by falling frequency, and each form's place among them."""
    kinds, counts = arrays(forms, "kind", "count")
    groups = np.unique(_codes(forms["term"]) * 4 + kinds, return_inverse=True)[1]
    # A stem is no word, so it is shown as its commonest form.
    shown = forms["spelling" if language.lemmatizer == "snowball" and not tagged else "lemma"]
    leaders = _commonest(groups, shown, counts)
    terms = forms.select(["term", "tag", "kind"]).take(leaders)
    labels = shown.take(leaders)
    if tagged:
        terms = terms.set_column(1, "tag", forms["tag"].take(_commonest(groups, forms["tag"], counts)))
    if tagged and language.tagged_entries:
        has_tag = pc.and_(pc.equal(terms["kind"], WORD), pc.not_equal(terms["tag"], ""))
        labels = pc.if_else(has_tag, pc.binary_join_element_wise(labels, terms["tag"], "/"), labels)
    terms = terms.append_column("label", labels)
    terms = terms.append_column("count", pa.array(np.bincount(groups, counts).astype(np.int64)))
    order = pc.sort_indices(terms, [("count", "descending"), ("term", "ascending"), ("kind", "ascending")])
    return terms.take(order), np.argsort(order.to_numpy())[groups]


def check_analysis(forms: pa.Table) -> None:
    """Refuse text that would be counted as nonsense. `forms` has an `Analysis` and a count in each row."""
    words = forms.filter(pc.not_equal(forms["kind"], PUNCTUATION))
    counts, lengths = words["count"].to_numpy(), pc.utf8_length(words["key"]).to_numpy()
    foreign = np.flatnonzero(~pc.string_is_ascii(words["key"]).to_numpy())
    for script, longest in _UNSPACED.items():
        rows = foreign[pc.match_substring_regex(words["key"].take(foreign), f"^[{script}]").to_numpy()]
        characters = counts[rows] @ lengths[rows]
        if characters > 0.3 * (counts @ lengths) and characters > longest * counts[rows].sum():
            raise UserError(
                "This text is in a script written without spaces, and is not cut into words: "
                f"{words['key'][int(rows[np.argmax(lengths[rows])])].as_py()[:30]!r}. Run a word "
                "segmenter over it first, and give the words separated by spaces or as a column of tokens."
            )
    tags = pc.count_distinct(words["tag"]).as_py()
    if tags > 20 and tags > 2 * pc.count_distinct(words["lemma"]).as_py():
        raise UserError(
            "The corpus has far more tags than lemmas, so these columns seem to be swapped. "
            """Try --set 'input.vertical_columns=["word","tag","lemma"]'."""
        )


def _count_types(forms: pa.Table) -> int:
    return int(pc.count_distinct(forms["key"].filter(pc.not_equal(forms["kind"], PUNCTUATION))).as_py())


def _write_maps(out: str, share: list[tuple[int, Segment]]) -> None:
    lexicon = files.read_arrow(f"{out}/forms.arrow")
    terms = lexicon["term_id"].to_numpy()
    local = [_forms_of(segment) for _, segment in share]
    # A form that occurs only in dropped documents has no id, and is never asked for.
    ids = pc.index_in(pa.chunked_array(local), lexicon["form"]).fill_null(0).to_numpy()
    for (number, _), own in zip(
        share, np.split(ids, np.cumsum([len(forms) for forms in local])), strict=False
    ):
        files.write_arrow(f"{out}/maps/{number}", pa.table({"form_id": own, "term_id": terms[own]}))


def run(cluster: Cluster, out: str, corpus: Output, language: Language, key: str) -> dict[str, Any]:
    """`key` stands for the language and the code: analyses made under it are kept for the next run."""
    numbered = list(enumerate(segments(corpus)))
    tasks = min(cluster.tasks(corpus.facts["stream_size"] / 2), len(numbered))
    shares = [numbered[i::tasks] for i in range(tasks)]
    blocks = cluster.blocks(corpus.facts["stream_size"] / 4)
    counting = partial(_count_forms, corpus, blocks)
    sizes = cluster.aggregate(
        counting, shares, partial(_analyse, f"{out}/{key}", _earlier_analyses(out, key), language)
    )
    if sum(sizes) > MAX_FORMS:
        raise UserError(f"The corpus has {sum(sizes):,} distinct forms; the limit is {MAX_FORMS:,}.")

    forms = pa.concat_tables(map(files.read_arrow, part_uris(f"{out}/{key}")))
    with ThreadPoolExecutor(1) as beside:
        checked = beside.submit(check_analysis, forms)
        types = beside.submit(_count_types, forms)
        forms = forms.combine_chunks().sort_by("form")
        checked.result()
    tagged = bool(pc.any(pc.match_substring(forms["form"], "\t")).as_py())
    if language.code == "ar" and not tagged:
        forms = _agree_on_folded_spellings(forms)
    if language.code == "en" and not tagged:
        forms, language = _spare_names(forms, language)
    terms, places = _terms(forms, language, tagged)

    def after_markers(column: Any, markers: list[Any]) -> pa.ChunkedArray:
        return pa.chunked_array([pa.array(markers, column.type), *column.chunks])

    term_columns = {name: after_markers(terms[name], _MARKERS) for name in ("term", "label")} | {
        "term_id": np.arange(terms.num_rows + 2),
        "tag": after_markers(terms["tag"], ["", ""]),
        "kind": after_markers(terms["kind"], [PUNCTUATION] * 2),
        "count": after_markers(terms["count"], [0, 0]),
    }
    form_columns = {name: after_markers(forms[name], _MARKERS) for name in ("form", "key")} | {
        "term_id": np.append([0, 1], places + 2).astype(np.int32),
        "count": after_markers(forms["count"], [0, 0]),
    }
    write_part(out, "terms", 0, term_columns)
    write_part(out, "forms", 0, form_columns)
    files.write_json(f"{out}/language.json", language.to_json())
    files.write_arrow(f"{out}/forms.arrow", pa.table(form_columns).select(["form", "term_id"]))
    cluster.each(partial(_write_maps, out), shares)
    files.delete(f"{out}/forms.arrow")

    kinds, counts = arrays(terms, "kind", "count")
    if not (kinds == WORD).any():
        raise UserError(
            "The corpus has no words to count: it holds only stop words, numbers and punctuation."
        )
    lemma_counts = counts[kinds == WORD]
    return {
        "rows": forms.num_rows,
        "tagged": tagged,
        "tokens": int(counts.sum()),
        "words": int(counts[kinds != PUNCTUATION].sum()),
        "types": types.result(),
        "lemmas": len(lemma_counts),
        "lemmas_5": int((lemma_counts >= 5).sum()),
        "lemmas_20": int((lemma_counts >= 20).sum()),
    }
