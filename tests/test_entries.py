"""What becomes an entry, how a query finds it, and the frequency lists."""

import csv
import json
import random

import pytest

from semrel_spark import UnknownWord


@pytest.fixture(scope="module")
def small(build):
    rng = random.Random(0)
    filler = [f"{a}{b}x" for a in "bcdfgk" for b in "aeiou"]
    sentences = [
        "we met Dr. Ames there",
        "they are in Turkey now",
        "he ate a turkey",
        "a café",
        "cars break down",
        "she is in charge of it",
        "the harbour master",
        "the harbour",
    ]
    documents = [f"{' '.join(rng.choices(filler, k=30))}, {own}." for own in sentences for _ in range(10)]
    return build(documents, {"phrases.min_count": 10, "collocations.min_count": 5})


def test_no_phrase_ends_in_a_title(small):
    listed = {" ".join(row.words): row.count for row in small.collocations(n=None)}
    assert listed["Dr. Ames"] == 10 and not [phrase for phrase in listed if phrase.endswith(("Dr", "Dr."))]


def test_a_spelling_of_two_entries_offers_both(small, cli):
    assert (small.lookup("Turkey"), small.lookup("turkey")) == ("Turkey", "turkey")
    assert small.homographs("turkey") == ["Turkey"]
    assert "See also: Turkey" in cli("similar", small.root, "turkey")[2]


def test_queries_without_accents_or_with_underscores(small):
    assert small.lookup("harbour_master") == "harbour master"
    with pytest.raises(UnknownWord, match="Did you mean café"):
        small.similar("cafe")


def test_merging_hides_no_count(small, cli):
    (row,) = (row for row in small.frequencies(n=None) if row.word == "harbour")
    assert (row.count, row.in_phrases, row.documents, small.frequency("harbour")) == (20, 10, 20, 10)
    assert "seen 20 times, 10 of them inside longer phrases" in cli("why", small.root, "harbour")[1]


def test_prepositions_and_particles_are_among_a_words_collocations(small):
    assert ("break", "down") in [row.words for row in small.collocations("break")]
    assert (("in", "charge", "of"), 10) in [row[:2] for row in small.collocations("charge")]


def test_every_common_form_finds_an_entry_that_counts_it(real):
    forms, terms = real.table("forms").to_pylist(), real.table("terms")["kind"].to_pylist()
    common = [row for row in forms if row["count"] >= 20 and terms[row["term_id"]] == 0]
    real.term_index.matches([row["form"] for row in common])
    entry_terms = real.table("vocabulary")["term_ids"].to_pylist()
    found = [(row, entry) for row in common if (entry := real.lookup(row["form"]))]
    assert len(found) > 0.97 * len(common)  # the others hardly occur outside phrases
    assert [row["form"] for row, entry in found if entry_terms[real.ids[entry]] != [row["term_id"]]] == []


def test_whole_terms_are_entries_and_fragments_are_not(real):
    assert {"United States", "Great Britain", "fiscal year", "Social Security", "private sector"} <= set(
        real.words
    )
    assert "men and women" not in real.words
    assert "phrases.terms" in real.why_missing("men and women")


def test_a_phrase_is_shown_in_its_dictionary_form(build):
    documents = ["do české republiky"] * 6 + ["v české republice"] * 4 + ["to je česká republika"] * 3
    result = build(documents, {"run.collocations_only": True}, lang="cs")
    assert [(row.words, row.count) for row in result.collocations()] == [(("česká", "republika"), 13)]


def test_frequency_lists(real, cli, tmp_path):
    first = json.loads(cli("frequencies", real.root, "--json")[1])[0]
    words = dict(real.statistics())["words"]
    assert first["word"] == "the" and first["stop_word"]
    assert first["per_million"] == pytest.approx(first["count"] * 1e6 / words)
    assert sum(row.count for row in real.frequencies("forms", None)) == words
    assert {"army", "Army", "armies"} <= dict(real.forms("armies")).keys()

    assert cli("export", real.root, "phrases", tmp_path / "terms.csv")[0] == 0
    with (tmp_path / "terms.csv").open(encoding="utf-8-sig") as file:
        rows = {row["phrase"]: row for row in csv.DictReader(file)}
    assert int(rows["United States"]["count"]) >= real.frequency("United States")


def test_a_phrase_that_nearly_always_runs_on_is_a_fragment(build):
    filler = [f"{a}{b}x" for a in "bcdfgk" for b in "aeiou"]
    others = [f"{' '.join(random.Random(n).choices(filler, k=40))}, an eye, {n}." for n in range(400)]
    result = build(others + ["it is seen with the naked eye."] * 20, {"phrases.min_count": 20})
    assert "seen with the naked" not in result.words
    assert "runs on into the same longer phrase" in result.why_missing("seen with the naked")
