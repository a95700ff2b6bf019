"""Mistakes, reruns, publishing and comparing."""

import errno
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import semrel_spark
from semrel_spark import SemrelError, TemporaryError, UserError
from semrel_spark.building import publishing
from semrel_spark.building.run import add_senses
from semrel_spark.corpus.readers.source import InputFile, Source
from semrel_spark.engine.failures import plain_failures
from semrel_spark.query.diff import compare
from semrel_spark.settings import InputSettings
from tests.conftest import random_corpus, redone, tables, write_jsonl


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, [], "does not exist"),
        (b"", [], "corpus is empty"),
        (b'{"text": "the of and"}', [], "no words to count"),
        (b'{"text": "one word here"}', ["--preset", "paper"], "vocabulary.min_count is 20"),
        (b'{"text": "cat"}\n{"text": "dog"}', ["--set", "vocabulary.min_count=1"], "No word has a context"),
        (b"{}", ["--set", "window.sise=3"], "Did you mean window.size"),
        (b"{}", ["--set", "window.size=0"], "window.size cannot be 0"),
        (b"{}", ["--lang", "klingon"], "Unknown language"),
        (b"{}", ["--config", "absent.toml"], "absent.toml does not exist"),
        (b"{}", ["--set", "input.where={day=2020-01-01T10:00:00}"], "a value must be text, a number, a day"),
        (b"{}", ["--set", "input.delimiter=;"], "input.delimiter has no effect on jsonl"),
        (
            b"{}",
            ["--format", "vertical", "--set", "input.where={a=1}"],
            "input.where has no effect on vertical",
        ),
        (b"{}", ["--set", "text.tagged_entries=true"], "text.tagged_entries has no effect"),
        (b"{}", ["--preset", "paper", "--set", "contexts.topical=0.9"], "contexts.topical has no effect"),
        (b'{"text": "a"}', ["--set", "input.id_column=key"], "no field 'key'"),
        (b"{oops", [], "line 1: bad JSON"),
        (b'{"text": "\xe8"}', [], "--encoding"),
    ],
)
def test_a_mistake_is_one_message_and_no_result(cli, spark, tmp_path, content, options, message):
    if content is not None:
        (tmp_path / "a.jsonl").write_bytes(content)
    status, out, errors = cli(
        "run", tmp_path / "a.jsonl", "--out", tmp_path / "out", "--lang", "en", *options
    )
    assert (status, out) == (2, "") and message in errors.splitlines()[-1] and "Traceback" not in errors
    with pytest.raises(UserError):
        semrel_spark.load(tmp_path / "out")


@pytest.mark.parametrize(
    "setting", ["input.column=body", "input.where={day=12:00:00}", "input.document=line"]
)
def test_what_can_be_refused_is_refused_before_any_work(cli, tmp_path, setting):
    corpus = write_jsonl(tmp_path / "a.jsonl", ["some text"])
    assert cli("run", corpus, "--out", tmp_path / "out", "--lang", "en", "--set", setting)[0] == 2
    assert not (tmp_path / "out").exists()


def test_a_filter_by_day(cli, spark, tmp_path):
    (tmp_path / "a.csv").write_text("a.day,text\n2020-01-01,red fox\n2020-01-02,blue sky\n")
    options = (
        "--set",
        'input.where={"a.day"=2020-01-01}',
        "--set",
        "collocations.min_count=1",
        "--collocations-only",
    )
    assert cli("run", tmp_path / "a.csv", "--out", tmp_path / "out", "--lang", "en", *options)[0] == 0
    assert [row.words for row in semrel_spark.load(tmp_path / "out").collocations()] == [("red", "fox")]


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (TimeoutError(errno.ETIMEDOUT, "Connection timed out"), 75),
        (OSError(errno.EIO, "Input/output error"), 75),
        (OSError("AWS Error SERVICE_UNAVAILABLE during GetObject operation"), 75),
        (OSError("AWS Error ACCESS_DENIED during GetObject operation"), 2),
        (PermissionError(errno.EACCES, "Permission denied"), 2),
        (OSError(errno.ENOSPC, "No space left on device"), 1),
    ],
)
def test_the_exit_code_says_whether_to_retry(spark, error, status):
    def fail(_):
        raise error

    with pytest.raises(SemrelError) as in_task, plain_failures():
        spark.sparkContext.parallelize([0], 1).map(fail).collect()
    with (
        pytest.raises(SemrelError) as reading,
        Source(InputFile(__file__, 1, "text", ""), 0, 1, InputSettings()).open(),
    ):
        fail(None)
    assert in_task.value.exit_code == reading.value.exit_code == status


def test_no_java(tmp_path):
    write_jsonl(tmp_path / "a.jsonl", ["some text"])
    command = [sys.executable, "-m", "semrel_spark", "run", "a.jsonl", "--out", "out", "--lang", "en"]
    done = subprocess.run(command, cwd=tmp_path, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert (
        done.returncode == 2
        and done.stderr.startswith("semrel: Spark needs Java")
        and not (tmp_path / "out").exists()
    )


def test_an_old_java_is_refused(tmp_path):
    (java := tmp_path / "java").write_text("#!/bin/sh\necho 'openjdk full version \"17.0.9+9\"' >&2")
    java.chmod(0o755)
    write_jsonl(tmp_path / "a.jsonl", ["some text"])
    command = [sys.executable, "-m", "semrel_spark", "run", "a.jsonl", "--out", "out", "--lang", "en"]
    done = subprocess.run(command, cwd=tmp_path, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 2 and re.match("semrel: Spark needs Java 25.*17.0.9", done.stderr)


def test_a_folder_of_other_files_is_left_alone(cli, tmp_path):
    corpus = write_jsonl(tmp_path / "a.jsonl", ["some text"])
    status, _, errors = cli("run", corpus, "--out", tmp_path, "--lang", "en")
    assert status == 2 and "not a result" in errors and list(tmp_path.iterdir()) == [corpus]


def test_only_what_changed_is_redone(reruns, tmp_path):
    first = reruns.run()
    assert reruns.run().manifest == first.manifest
    assert redone(reruns.run({"tree.linkage": "single"})) == {"tree"}
    assert redone(reruns.run({"contexts.topical": 0.9})) == {
        "contexts",
        "scales",
        "nearest",
        "neighbours",
        "tree",
        "relations",
    }

    repeated = [*random_corpus(2, documents=2), "pax vox " * 30, "bamx " + "pax vox " * 30]
    added = write_jsonl(reruns.corpus / "3.jsonl", repeated)
    assert reruns.run().stages["corpus"].facts.bytes_read == added.stat().st_size
    (reruns.corpus / "1.jsonl").unlink()
    (reruns.out / "notes.txt").write_text("mine")
    updated = reruns.run({"run.keep_runs": 1})
    assert tables(updated) == tables(fresh := reruns.run(out=tmp_path / "fresh"))
    assert updated.stages["corpus"].facts.stream_size == fresh.stages["corpus"].facts.stream_size
    assert (
        len(os.listdir(reruns.out / "stages")) == len(updated.stages) and (reruns.out / "notes.txt").exists()
    )

    (reruns.corpus / "notes.doc").write_text("of no known format")
    for _ in range(2):
        idle = reruns.run({"run.keep_tokens": False})
    assert idle.manifest["run"] == updated.manifest["run"] and idle.manifest["inputs"]["passed_over"] == 1
    assert os.listdir(reruns.out / "tokens") == [] and not list(reruns.out.glob("stages/*/maps"))
    for query in (idle.lines, idle.sketch):
        with pytest.raises(UserError, match="built with run.keep_tokens=false"):
            query(idle.words[0])
    shutil.move(reruns.out, tmp_path / "moved")
    assert semrel_spark.load(tmp_path / "moved").words == semrel_spark.load(tmp_path / "fresh").words


def test_the_old_result_outlives_a_failed_run_which_then_resumes(reruns):
    before = tables(reruns.run())
    reruns.add(3)
    seen = []

    def interrupt(line):
        seen.append(tables(semrel_spark.load(reruns.out)) == before)
        if line.startswith("pairs"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        semrel_spark.build(reruns.corpus, reruns.out, lang="en", progress=interrupt)
    assert all(seen) and tables(semrel_spark.load(reruns.out)) == before
    assert redone(reruns.run()) == set(
        "contexts scales nearest relations neighbours tree examples dispersion".split()
    )


def test_a_refused_run_does_not_take_the_place_of_the_last_result(reruns):
    first = reruns.run()
    reruns.add(3)
    with pytest.raises(SemrelError, match="Not published"):
        reruns.run({"run.max_change": 0.001})
    reruns.run()
    assert tables(semrel_spark.load(reruns.out, first.manifest["run"])) == tables(first)


def test_an_open_result_outlives_its_pruning(reruns):
    opened = reruns.run()
    word = opened.words[0]
    reruns.add(3)
    reruns.run({"run.keep_runs": 1})
    assert opened.similar(word) and opened.contexts(word) and opened.lookup(word.upper()) == word


def test_two_runs_on_one_folder(reruns, tmp_path):
    settings = [{"window.size": size, "run.keep_runs": 1} for size in (2, 3)]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(reruns.run, settings))
    published = semrel_spark.load(reruns.out)
    assert tables(published) == tables(
        reruns.run({"window.size": published.settings["window"]["size"]}, tmp_path / "b")
    )


def test_a_limit_on_change_stops_publishing(reruns, cli):
    first = reruns.run()
    reruns.add(3)
    with pytest.raises(SemrelError, match=r"Not published.*--new-run (\S+)`") as stopped:
        reruns.run({"run.max_change": 0.001, "run.keep_runs": 1})
    assert semrel_spark.load(reruns.out).manifest == first.manifest
    status, out, _ = cli(
        "diff", reruns.out, reruns.out, "--new-run", str(stopped.value).split("--new-run ")[1].split("`")[0]
    )
    assert status == 0 and "Moved most" in out
    assert redone(reruns.run({"run.max_change": 0.9})) == set()


def test_a_planted_change_of_meaning_is_found(build, speeches):
    texts = list(speeches.values())
    planted = {"nav": "zeppelin", "tar": "navy"}
    pattern = re.compile(r"\b(navy|navies|tariffs?)\b", re.IGNORECASE)
    swapped = [pattern.sub(lambda found: planted[found[0][:3].lower()], text) for text in texts[1::2]]
    old, new = (build(half, {"examples.count": 0}, tiny=False) for half in (texts[::2], swapped))
    found = compare(old, new)
    assert "navy" in [row.word for row in found.moved[:3]]
    assert found.words_gained[0].word == "zeppelin" and found.words_lost[0].word == "tariff"
    assert 0 < found.change < 1 and compare(old, old)[:2] == (0, dict.fromkeys(found.totals, 0))


def test_the_job_gives_the_senses_that_a_query_gives(reruns):
    reruns.run()
    add_senses(reruns.out)
    result = semrel_spark.load(reruns.out)
    stored = [
        (row["word"], row["share"], row["neighbours"], row["contexts"])
        for row in result.table("senses").to_pylist()
    ]
    assert stored == [(word, *sense) for word in result.words for sense in result.senses(word)]


def test_a_run_takes_no_table_away_unless_told_to(reruns):
    reruns.run()
    add_senses(reruns.out)
    with pytest.raises(UserError, match="holds a thesaurus"):
        reruns.run({"run.collocations_only": True})
    reruns.add(3)
    result = reruns.run()
    assert result.table("senses")["word"].unique().to_pylist() == result.words
    assert redone(reruns.run({"tree.linkage": "single"})) == {"tree"}
    assert "senses" not in reruns.run({"tree.linkage": "single", "run.drop_tables": True}).tables
    assert not reruns.run({"run.collocations_only": True, "run.drop_tables": True}).has_thesaurus


def test_a_file_is_known_by_its_content(reruns):
    first, path = reruns.run(), reruns.corpus / "1.jsonl"
    status = path.stat()
    os.utime(path)
    assert reruns.run().manifest == first.manifest
    path.write_text(path.read_text().replace("pax", "pex"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert reruns.run().lookup("pex")


@pytest.mark.parametrize("moment", ["spark", "pairs"])
def test_an_input_that_is_rewritten_during_a_run_is_not_published(reruns, moment):
    path = reruns.corpus / "1.jsonl"
    original = path.read_text()

    def rewrite(line):
        if line.startswith(moment):
            path.write_text(original.replace("pax", "pex"))

    with pytest.raises(TemporaryError, match="1.jsonl changed during the run"):
        semrel_spark.build(reruns.corpus, reruns.out, lang="en", progress=rewrite)
    assert not (reruns.out / "semrel.json").exists()
    path.write_text(original)
    assert reruns.run().lookup("pex") is None


def test_a_diff_counts_what_lies_under_a_threshold(build):
    filler = [f"plain word{i % 3} here" for i in range(30)]
    settings = {"collocations.min_count": 5, "vocabulary.min_count": 5, "phrases.merge": False}
    old_text, new_text = (
        ["salt marsh"] * 4 + ["red fox"] * 2,
        ["salt marsh"] * 5 + ["red fox", "blue sky"] * 20,
    )
    old, new = (
        build(filler + old_text + ["dusk"] * 5, settings),
        build(filler + new_text + ["dusk"] * 4, settings),
    )
    found = compare(old, new)
    assert [row[:3] for row in found.phrases_gained] == [("blue sky", 0, 20), ("red fox", 2, 20)]
    assert {("salt marsh", 4, 5), ("dusk", 5, 4)} <= {row[:3] for row in found.crossed_a_threshold}
    assert not found.words_lost
    shutil.rmtree(f"{old.root}/tokens")
    assert ("salt marsh", None, 5) in [
        row[:3] for row in compare(semrel_spark.load(old.root), new).crossed_a_threshold
    ]


def test_nothing_moves_between_a_result_and_itself(real):
    assert not compare(real, real).moved


def test_tokens_that_were_not_kept_come_back_when_asked_for(reruns):
    settings = {"run.collocations_only": True}
    assert not reruns.run(settings | {"run.keep_tokens": False}).has_text
    assert reruns.run(settings).has_text


def test_the_callers_session_is_left_as_it_was(reruns, spark):
    before = spark.conf.getAll
    reruns.run({"run.collocations_only": True})
    assert {key: spark.conf.get(key) for key in before} == before
    assert spark.conf.get("spark.sql.adaptive.enabled") == "true" and spark.range(3).count() == 3


@pytest.mark.parametrize("folder", sorted(Path(__file__).parent.glob("results/format-*.zip")))
def test_a_result_of_an_earlier_release_opens_whole(folder, tmp_path):
    shutil.unpack_archive(folder, tmp_path)
    result = semrel_spark.load(tmp_path)
    assert all(tables(result).values())
    assert (
        result.similar("Cats", 1)[0].word == "dog"
        and result.why("cat", "dog").shared
        and result.path("cat", "dog")
    )
    assert result.collocations(n=1) and result.senses("cat") and result.examples("cat")
    if result.manifest["format_version"] > 1:
        assert result.lines("cat", near="garden", where={"year": 2001}) and result.sketch("cat")
        assert result.relations()


def test_of_equal_documents_the_first_is_quoted_after_a_rerun_too(reruns, tmp_path):
    settings = {"text.drop_duplicates": False}
    for name in ("0", "z"):
        (reruns.corpus / f"{name}.txt").write_text(f"w{name}x pax vox. " * 30)
    reruns.run(settings)
    (reruns.corpus / "m.txt").write_text("wzx pax vox.\n" * 30)
    result = reruns.run(settings)
    assert tables(result) == tables(reruns.run(settings, tmp_path / "fresh"))
    quoted = result.table("examples").to_pylist()
    assert all(result.lookup(row["match"]) == result.words[row["word_id"]] for row in quoted)


def test_a_run_with_nothing_to_do_leaves_a_later_result_published(reruns):
    first = reruns.run().manifest
    later = reruns.run({"tree.linkage": "single"}).manifest
    publishing.restore(str(reruns.out), first)
    assert semrel_spark.load(reruns.out).manifest == later
