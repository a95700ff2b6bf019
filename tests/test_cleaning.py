"""Hard-wrapped text, near-duplicates, repeated paragraphs and boilerplate."""

import random
import textwrap

import pytest

import semrel_spark
from tests.conftest import NAMING_FILES, tables
from tests.reading import read
from tests.test_real_files import BOOK


def paragraphs_of(text):
    return [" ".join(line.split()) for line in text.split("\n") if line.strip()]


@pytest.fixture(scope="module")
def texts(speeches):
    return ["\n".join(paragraphs_of(text)) for text in list(speeches.values())[-60::2]]


def test_wrapping_changes_no_table(build, texts):
    wrapped = [
        "\n\n".join(textwrap.fill(line, width) for line in text.split("\n"))
        for text, width in zip(texts[:9], [40, 64, 100] * 3, strict=True)
    ]
    first, second = (build(own, tiny=False) for own in (texts[:9], wrapped))
    assert tables(first, ["examples", *NAMING_FILES]) == tables(second, ["examples", *NAMING_FILES])


def test_a_wrapped_file_reads_the_same_however_it_is_split(tmp_path, texts):
    lines = "\n".join(texts).split("\n")
    wrapped = "\r\n\r\n".join(textwrap.fill(line, 70, break_on_hyphens=False) for line in lines)
    expected = read(tmp_path / "a.txt", "\n".join(lines), document="file", breaks=True)
    assert read(tmp_path / "a.txt", wrapped, document="file", breaks=True, task_bytes=100_000) == expected


def test_a_sentence_or_a_verse_on_each_line_stays(tmp_path, texts):
    sentences = texts[0].replace(". ", ".\n").split("\n")
    bare = [line.lower().strip(".") for line in sentences]
    verse = [line.capitalize() for line in textwrap.wrap(texts[0], 45)]
    for lines in (sentences, bare, verse):
        path, text = tmp_path / "a.txt", "\n".join(lines)
        assert read(path, text, breaks=True) == read(path, text, breaks=True, unwrap=False)


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("en", "The trav-\neller saw pre-\nand post-war art.", "The traveller saw pre - and post-war art ."),
        ("nl", "De in-\nen uitvoer is ge-\ndaald.", "De in - en uitvoer is gedaald ."),
    ],
)
def test_a_hyphen_before_the_languages_own_conjunction_cuts_no_word(tmp_path, lang, text, expected):
    assert read(tmp_path / "a.txt", text, lang=lang) == [expected]


@pytest.mark.parametrize("after", ["", BOOK])
def test_a_title_that_opens_no_book_is_text(tmp_path, after):
    text = f"{BOOK}to hear about new eBooks.\nTitle: Notes\n\nKept.\n{after}"
    (found,) = read(tmp_path / "a.txt", text, document="file")
    assert found == "The mill . Title : Notes Kept ." + " The mill ." * bool(after)


def counts(result):
    return {row.word: row.count for row in result.frequencies("forms", None)}


@pytest.fixture(scope="module")
def dirty(texts):
    rng = random.Random(0)
    words = texts[0].split()
    edited = " ".join(word for word in texts[1].split(" ") if rng.random() > 0.01)
    return [
        f"{text}\nShare this\nAll rights in this page are reserved by its publisher.\n"
        f"Page {i} was last changed by {rng.choice(words)} at {rng.randrange(999)} hours, and since then it has been "
        f"seen {rng.randrange(999)} times by the readers of this site, who are asked to write in with any remarks that they "
        "may have on its wording, its spelling or its layout, and to be patient while they wait for an answer."
        for i, text in enumerate(texts)
    ] + [edited]


def test_repeated_text_counts_once(build, cli, dirty):
    result = build(dirty, tiny=False)
    found = counts(result)
    assert (found["publisher"], found["spelling"], found["Share"]) == (1, 1, 1)
    assert [(row.document_id, row.copy_of) for row in result.documents() if row.copy_of is not None] == [
        (30, 1)
    ]
    reported = dict(result.statistics())
    assert (
        reported["near-duplicate documents dropped"] == 1
        and reported["paragraphs of boilerplate dropped"] >= 29
    )
    shown = cli("removed", result.root)[1]
    assert all(
        text in shown
        for text in ("corpus.jsonl:31 repeats corpus.jsonl:2", "All rights in this", "last changed by")
    )


def test_without_examples_no_dropped_text_is_quoted(build, dirty):
    result = build(dirty, {"run.collocations_only": True}, tiny=False)
    assert set(result.table("repeats")["text"].to_pylist()) == {""}


def test_repeated_paragraphs_against_a_set(build):
    rng = random.Random(1)
    pool = [" ".join(f"w{rng.randrange(500)}" for _ in range(rng.randrange(1, 20))) for _ in range(150)]
    documents = ["\n".join(rng.choices(pool, k=3)) for _ in range(200)]
    documents = [text for text in dict.fromkeys(documents) if len(text.split()) < 50]
    settings = {"run.collocations_only": True, "run.partitions": 5, "run.task_bytes": 3000}
    lines = [line.split() for text in documents for line in text.split("\n")]
    expected = sum(len(line) for line in lines if len(line) < 8) + sum(
        map(len, {(*x,) for x in lines if len(x) >= 8})
    )
    assert sum(counts(build(documents, settings, lang="none", tiny=False)).values()) == expected


def test_cleaning_depends_on_neither_partitions_nor_order(spark, tmp_path, dirty):
    built = []
    for order, settings in ((1, {}), (-1, {"run.partitions": 7, "run.task_bytes": 30_000})):
        path = tmp_path / f"{order}.txt"
        path.write_text("\n\n".join(dirty[::order]))
        settings |= {"input.document": "paragraph", "run.collocations_only": True}
        built.append(semrel_spark.build(path, tmp_path / f"out{order}", lang="en", settings=settings))
    assert tables(built[0], NAMING_FILES) == tables(built[1], NAMING_FILES)
