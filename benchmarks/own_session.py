"""A build as a notebook makes it: from a DataFrame, on a session that has Spark's own defaults."""

import argparse
import os
import sys

import semrel_spark


def main() -> None:
    from pyspark.sql import SparkSession

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a folder of .jsonl files")
    parser.add_argument("--lang", required=True)
    parser.add_argument("--out", required=True)
    args = parser.parse_args()
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    with SparkSession.builder.config("spark.ui.enabled", "false").getOrCreate() as spark:
        frame = spark.read.schema("id string, text string").json(os.path.abspath(args.corpus))
        semrel_spark.build(frame, args.out, lang=args.lang)


if __name__ == "__main__":
    main()
