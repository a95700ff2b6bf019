"""The same text in every format and every way of saving it; and what bad input is told."""

import bz2
import gzip
import lzma
import re
import unicodedata
from compression import zstd
from concurrent.futures import ThreadPoolExecutor

import pytest

import semrel_spark
from semrel_spark import UserError
from semrel_spark.corpus.readers import formats, source
from semrel_spark.corpus.readers.listing import list_inputs
from semrel_spark.corpus.tokens import tokenise, words_of
from semrel_spark.settings import InputSettings
from tests.conftest import NAMING_FILES, TINY, random_corpus, tables, write_jsonl
from tests.reading import read
from tests.writers import OTHER_WRITERS, TEXT_WRITERS, as_csv, as_parquet

DOCUMENTS = ['Příliš žluťoučký kůň , "řekl" ; on .', "# second < third\nnext paragraph"]


COMPRESSORS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress}


EXPECTED = [" ".join(" ".join(words_of(text)).split()) for text in DOCUMENTS]


@pytest.mark.parametrize("kind", TEXT_WRITERS)
def test_files_as_users_save_them(tmp_path, kind):
    clean, path = TEXT_WRITERS[kind](DOCUMENTS), tmp_path / f"corpus.{kind}"
    for saved in (clean, "\ufeff" + clean, clean.replace("\n", "\r\n"), f"\n{clean}\n\n", clean.rstrip("\n")):
        assert read(path, saved) == read(path, saved, task_bytes=7) == EXPECTED
    assert read(path, unicodedata.normalize("NFD", clean)) == EXPECTED
    for encoding in ("utf-16", "utf-16-be"):
        marked = ("\ufeff" * encoding.endswith("be") + clean).encode(encoding)
        assert read(path, marked) == read(path, marked, task_bytes=7) == EXPECTED
    for encoding in ("utf-16-le", "utf-32", "iso-8859-2"):
        assert read(path, clean.encode(encoding), encoding=encoding) == EXPECTED
        with pytest.raises(UserError, match=f"{path.name}.*--encoding"):
            read(path, clean.encode(encoding))
    for suffix, compress in COMPRESSORS.items():
        packed = compress(clean.encode())
        assert read(tmp_path / f"corpus.{kind}.{suffix}", packed) == EXPECTED
        with pytest.raises(UserError, match=f"{suffix} is truncated"):
            read(tmp_path / f"corpus.{kind}.{suffix}", packed[:-12])


def test_zstd_with_a_long_window(tmp_path):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    assert read(tmp_path / "a.txt.zst", packer.compress(b"from a pipe") + packer.flush()) == ["from a pipe"]


def test_spreadsheet_habits(tmp_path):
    for text in (
        as_csv(DOCUMENTS, ";"),
        as_csv(DOCUMENTS, header=("ID", "Text")),
        "My corpus\n\n" + as_csv(DOCUMENTS),
    ):
        assert read(tmp_path / "sheet.csv", text) == EXPECTED


def test_columns_of_tokens_and_row_filters(tmp_path):
    assert read(tmp_path / "a.parquet", as_parquet([["New York", "don't."]])) == ["New York don't."]
    rows = '{"body": "kept", "year": 2020}\n{"body": "gone", "year": 2021}\n'
    assert read(tmp_path / "a.jsonl", rows, column="body", where={"year": [2019, 2020]}) == ["kept"]


def test_spaces_after_a_vertical_row_are_no_part_of_its_tag(tmp_path):
    (tmp_path / "a.vert").write_text("dogs\tdog\tN  \n")
    (file,) = list_inputs([str(tmp_path)], "auto").files
    texts = (piece.text for piece in formats.pieces(source.Source(file, 0, file.size, InputSettings())))
    assert tokenise(texts).forms[2].as_py() == "dogs\tdog\tN"


def test_conllu_ranges_and_empty_nodes_are_no_tokens(tmp_path):
    rows = [("1-2", "del"), ("1", "de"), ("2", "el"), ("2.1", "ghost")]
    assert read(tmp_path / "a.conllu", "".join(f"{i}\t{word}" + "\t_" * 8 + "\n" for i, word in rows)) == [
        "de\t\t\tdel el\t\t\t"  # two words, of which the first is quoted as both
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "ok"}\n' * 40 + '{"text": \n', "a.jsonl, line 41: bad JSON"),
        ("a.jsonl", '{"body": "x"}', "no field 'text'.*input.column"),
        ("a.jsonl", '{"text": 5}', "neither text nor a list"),
        ("a.csv", 'id,text\n1,"open\n2,more\n', "line 2: bad quoting"),
        ("a.csv", "id,text\n1,one,two\n", "line 2: 3 fields"),
        ("a.conllu", "1\tword\n", "line 1: CoNLL-U has 10 fields"),
        ("a.txt", b"\x89PNG\0\0", "a.txt holds NUL bytes"),
        ("a.txt", "نص عربي".encode("windows-1256"), "a.txt, line 1.*--encoding"),
        ("a.parquet", b"not parquet", "a.parquet is truncated or damaged"),
    ],
)
def test_bad_input_is_named(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path / name, content, task_bytes=100, bad_records="stop")


def test_a_line_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_LINE", 100)
    with pytest.raises(UserError, match="line 2: longer than the limit of 100"):
        read(tmp_path / "a.txt", "fine\n" + "long " * 50)


def test_the_same_tables_from_every_format(spark, tmp_path):
    documents = [" ".join(text.replace("\n", ".").split()) for text in random_corpus(4, documents=8)]
    settings = {"run.task_bytes": 20_000, "examples.count": 0}
    contents = {kind: write(documents) for kind, write in (TEXT_WRITERS | OTHER_WRITERS).items()}
    inputs = [spark.createDataFrame([(text,) for text in documents], "text string").repartition(3)]
    for kind, content in contents.items():
        inputs.append(path := tmp_path / f"corpus.{kind}")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    by_paragraph = {tmp_path / "corpus.txt": {"input.document": "paragraph"}}

    def built(number, corpus):
        own = settings | by_paragraph.get(corpus, {})
        return tables(
            semrel_spark.build(corpus, tmp_path / f"out{number}", lang="en", settings=own), NAMING_FILES
        )

    with ThreadPoolExecutor(2) as pool:  # so small a build mostly waits
        first, *others = pool.map(built, range(len(inputs)), inputs)
    assert first["tree"] and all(other == first for other in others)


def test_any_file_name_in_nested_folders(cli, spark, tmp_path):
    names = ["_first.txt", ".dot.txt", "a:b [1] 100%.TXT", "deep/er/نص.txt"]
    for i, name in enumerate([*names, "picture.png"]):
        (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"shared words number{i}")
    status, out, _ = cli(
        "run", tmp_path / "in", "--out", tmp_path / "out", "--lang", "none", "--collocations-only"
    )
    assert status == 0 and "Read 4 text files" in out and "picture.png: unknown extension" in out
    assert semrel_spark.load(tmp_path / "out").collocations()[0].count == 4
    assert len(list_inputs([f"{tmp_path}/in/**/*.txt"], "auto").files) == 2


def test_bad_records_can_be_skipped_and_counted(spark, tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", ["good text", "x" * 20_000, "more text"])
    path.write_bytes(path.read_bytes() + b'{broken\n{"text": "\xff"}\n')
    with pytest.raises(UserError, match="a.jsonl, line 5: byte 0xFF.*misread"):
        semrel_spark.build(path, tmp_path / "out", lang="none")
    result = semrel_spark.build(
        path, tmp_path / "out", lang="none", settings=TINY | {"input.bad_records": "skip"}
    )
    assert dict(result.statistics())["bad records skipped"] == 3 and result.frequency("text") == 2
    assert [row[:2] for row in result.skipped()] == [("a.jsonl", 2), ("a.jsonl", 4), ("a.jsonl", 5)]


def test_a_skipped_csv_record_takes_all_its_lines_along(spark, tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(
        b'id,text\n1,"caf\xe9 one\nlost, lost"\n2,good text\n3,"lost\n\xe9\n\xe9"\n4,more text\n'
    )
    result = semrel_spark.build(
        path, tmp_path / "out", lang="none", settings=TINY | {"input.bad_records": "skip"}
    )
    assert dict(result.statistics())["bad records skipped"] == 2
    assert result.words == ["text", "good", "more"]


def test_a_filter_takes_whole_numbers_that_were_saved_as_floats(spark, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("year,text\n2019.0,good text\n,lost\n2019,more text\n2019.5,lost\n")
    settings = TINY | {"input.where": {"year": 2019}}
    result = semrel_spark.build(path, tmp_path / "out", lang="none", settings=settings)
    assert result.words == ["text", "good", "more"]


def test_tagged_input(spark, tmp_path):
    sentences = [
        "The/the/DET old/old/ADJ saw/saw/NOUN cut/cut/VERB",
        "We/we/PRON saw/see/VERB old/old/ADJ saws/saw/NOUN",
    ]
    sentences += [
        "They/they/PRON saw/saw/VERB old/old/ADJ wood/wood/NOUN",
        "old/old/ADJ wood/wood/NOUN cut/cut/VERB",
    ]
    text = "".join(
        "<s>\n" + sentence.replace("/", "\t").replace(" ", "\n") + "\n</s>\n" for sentence in sentences
    )
    (tmp_path / "a.vert").write_text(text)
    settings = TINY | {"text.tagged_entries": True, "phrases.merge": False, "text.stop_tags": ["DET", "PRON"]}
    result = semrel_spark.build(tmp_path / "a.vert", tmp_path / "out", lang="none", settings=settings)
    assert set(result.words) == {"old/ADJ", "saw/NOUN", "saw/VERB", "see/VERB", "cut/VERB", "wood/NOUN"}
    assert result.lookup("Saws") == "saw/NOUN"
    assert [word for word, _ in result.similar("wood", same_tag=True)] == ["saw/NOUN"]
    assert {row.words for row in result.collocations(tags="ADJ N")} == {("old", "saw"), ("old", "wood")}


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.parquet"])
def test_a_dry_run_estimates_from_a_sample(cli, tmp_path, speeches, name):
    texts = list(speeches.values())
    text = TEXT_WRITERS["jsonl"](texts).encode()
    (tmp_path / name).write_bytes({"l": text, "z": gzip.compress(text, 1), "t": as_parquet(texts)}[name[-1]])
    status, out, _ = cli("run", tmp_path / name, "--lang", "en", "--dry-run")
    assert status == 0 and "(stop word)" in out and list(tmp_path.iterdir()) == [tmp_path / name]
    expected = re.search(r"Expected words: about (\S+)", out)[1]
    assert int(expected.replace(",", "")) == pytest.approx(len(" ".join(texts).split()), rel=0.15)
