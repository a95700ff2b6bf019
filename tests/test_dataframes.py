"""The counting kernels, held against plain Spark SQL."""

import shutil
from pathlib import Path

import pytest
from pyspark.sql import Window
from pyspark.sql import functions as F

import semrel_spark
from tests.conftest import random_corpus

SIZE, LEAST = 3, 2
DOCUMENTS = [" ".join(filter(str.isalpha, text.lower().split())) for text in random_corpus(3, documents=8)]


def in_order():
    return Window.partitionBy("document").orderBy("position")


@pytest.fixture(scope="module")
def result(build):
    settings = {
        "window.size": SIZE,
        "phrases.merge": False,
        "collocations.min_count": LEAST,
        "run.partitions": 3,
    }
    return build(DOCUMENTS, settings | {"collocations.max_words": 3}, lang="none", preset="paper")


@pytest.fixture(scope="module")
def words(spark):
    texts = spark.createDataFrame(enumerate(DOCUMENTS), "document int, text string")
    return texts.select("document", F.posexplode(F.split("text", " ")).alias("position", "word"))


def test_pair_counts(spark, result, words):
    around = F.collect_list("word").over(in_order().rowsBetween(-SIZE, SIZE))
    pairs = words.withColumn("around", around).select("word", F.explode("around").alias("context"))
    expected = pairs.where("word != context").groupBy("word", "context").count().collect()
    found = semrel_spark.pair_counts(spark, result).select("word", "context", "count").collect()
    assert sorted(found) == sorted(expected) and len(found) > 1000


def test_ngram_counts(spark, result, words):
    runs = [F.collect_list("word").over(in_order().rowsBetween(0, n)) for n in (1, 2)]
    grams = words.select(F.array(*runs).alias("runs")).select(F.posexplode("runs").alias("n", "words"))
    expected = grams.where("size(words) = n + 2").groupBy("words").count().where(F.col("count") >= LEAST)
    found = semrel_spark.ngram_counts(spark, result).select("words", "count").collect()
    assert sorted(found) == sorted(expected.collect()) and len(found) > 100


def test_a_result_of_format_1_gives_frames(spark, tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "results/format-1.zip", tmp_path)
    old = semrel_spark.load(tmp_path)
    assert semrel_spark.ngram_counts(spark, old).count() == len(old.table("collocations")) > 0
    assert semrel_spark.pair_counts(spark, old).count() == len(old.table("pairs"))
