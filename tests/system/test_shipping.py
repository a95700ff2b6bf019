"""Installs outside the checkout, and the jobs by spark-submit."""

import pyarrow.parquet as pq

import semrel_spark
from tests.conftest import tables
from tests.processes import ROOT, SUBMIT, call, install, run_arguments


def test_an_install_from_git_runs_the_main_job(corpus, clean, tmp_path):
    call(install(f"git+file://{ROOT}", tmp_path / "env"), *run_arguments(corpus, "out"), cwd=tmp_path)
    assert tables(semrel_spark.load(tmp_path / "out")) == clean
    kept = [own.suffix for own in tmp_path.glob("env/lib/*/site-packages/semrel-cache/*")]
    assert kept in ([".aot"], [".refused"])


def test_every_job_by_spark_submit(corpus, clean, tmp_path):
    out, source = tmp_path / "out", (corpus, "--lang", "en", "--out")
    call(SUBMIT, "--master", "local[1]", "collocations", *source, out)
    assert tables(semrel_spark.load(out))["collocations"] == clean["collocations"]
    call(SUBMIT, "run", *source, out)
    assert tables(semrel_spark.load(out)) == clean
    call(SUBMIT, "senses", out)
    result = semrel_spark.load(out)
    assert set(result.table("senses")["word"].to_pylist()) == set(result.words)
    assert "central_words" in call(SUBMIT, "graph", out, "--out", tmp_path / "graph", "--distance", "0.85")
    assert sorted(pq.read_table(tmp_path / "graph")["word"].to_pylist()) == sorted(result.words)
