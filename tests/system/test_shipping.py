"""Installs outside the checkout, and the jobs by spark-submit."""

import shutil
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import semrel_spark
from tests.conftest import tables
from tests.system.conftest import ROOT, SUBMIT, call, run_arguments

UV = shutil.which("uv") or Path(sys.executable).with_name("uv")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_the_main_job(corpus, clean, tmp_path, source):
    if source == "wheel":
        call(UV, "build", "--wheel", "--out-dir", tmp_path, ROOT)
    package = next(tmp_path.glob("*.whl"), f"git+file://{ROOT}")
    call(UV, "venv", "--python", sys.executable, tmp_path / "env")
    call(
        UV, "pip", "install", "--python", tmp_path / "env", "--constraints", ROOT / "constraints.txt", package
    )
    semrel = tmp_path / "env" / "bin" / "semrel"
    call(semrel, *run_arguments(corpus, "out"), cwd=tmp_path)
    call(semrel, "report", "out", "--senses", "0", cwd=tmp_path)
    assert (
        tables(semrel_spark.load(tmp_path / "out")) == clean
        and (tmp_path / "out/report/app/tree.js").exists()
    )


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
