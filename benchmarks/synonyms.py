"""The share of a result's synonym candidates that WordNet confirms."""

import argparse
from pathlib import Path

import semrel_spark
from benchmarks.wordnet import synsets
from semrel_spark.export.synonyms import candidates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path)
    parser.add_argument("wordnet", type=Path, help="the folder that holds index.noun")
    args = parser.parse_args()
    result, known = semrel_spark.load(args.result), synsets(args.wordnet)
    for nearest, min_count in ((2, 0), (1, 0), (2, 500)):
        pairs = [(result.words[a], result.words[b]) for a, b in candidates(result, nearest, min_count)]
        judged = [bool(known[a] & known[b]) for a, b in pairs if a in known and b in known]
        print(
            f"-n {nearest} --min-count {min_count}: {len(pairs):,} candidates; WordNet has both words of "
            f"{len(judged):,}, and {sum(judged) / len(judged):.1%} of those share a synset"
        )


if __name__ == "__main__":
    main()
