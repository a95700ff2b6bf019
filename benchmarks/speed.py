"""Time semrel beside a gensim pipeline on one corpus: whole processes, stage by stage, and as ratios.

In a fresh installation, the first variant also pays for compiling. Leave the machine idle.
"""

import argparse
import json
import math
import shlex
import sys
import tempfile
from pathlib import Path

import semrel_spark
from benchmarks.processes import SEMREL, Measured, measure
from benchmarks.rival import pipeline
from benchmarks.tables import same_tables

_RUN = [*SEMREL, "run"]
VARIANTS = {
    "tuned": _RUN,
    "paper": [*_RUN, "--preset", "paper"],
    "collocations": [*_RUN, "--collocations-only"],
    "one-core": ["taskset", "-c", "0", *_RUN],
    "submit": [str(Path(__file__).parent.parent / "scripts" / "submit.sh"), "run"],
    "own-session": [sys.executable, "-m", "benchmarks.own_session"],
    "confined": _RUN,
}


def _line(name: str, seconds: float, rest: str) -> None:
    print(f"{name:<14}{seconds:7.1f} s  {rest}", flush=True)


def _steps(seconds: dict[str, float]) -> None:
    print(" " * 16 + ", ".join(f"{name} {value:.1f}" for name, value in seconds.items()), flush=True)


def _glove(build: Path, corpus: Path, language: str, scratch: Path) -> float:
    """Only `cooccur` is timed. It is handed lemmas without stop words, and a vocabulary."""
    measure([*pipeline(corpus, language), "--lemmas", scratch / "lemmas"])
    enter, tools = f"cd {shlex.quote(str(scratch))}", shlex.quote(str(build.resolve()))
    measure(["sh", "-c", f"{enter} && {tools}/vocab_count -min-count 20 < lemmas > vocab.txt"])
    options = "-vocab-file vocab.txt -window-size 20 -distance-weighting 0 -memory 8"
    return measure(["sh", "-c", f"{enter} && {tools}/cooccur {options} < lemmas > pairs"]).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of .jsonl or .txt files")
    parser.add_argument("--lang", required=True)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=["tuned", "paper", "collocations"])
    parser.add_argument("--glove", type=Path, help="GloVe's build folder: time cooccur beside paper's pairs")
    parser.add_argument("--mllib", action="store_true", help="give MLlib's Word2Vec ten minutes")
    parser.add_argument("--cgroup", help="for `confined`: the folder of a control group that limits memory")
    parser.add_argument("--alone", action="store_true", help="without gensim, and so without ratios")
    parser.add_argument("--keep", type=Path, help="a new folder for the results and gensim's vectors")
    args = parser.parse_args()
    if "confined" in args.variants and not args.cgroup:
        parser.error("the variant `confined` needs --cgroup")
    join = ["sh", "-c", 'echo $$ > "$0/cgroup.procs" && exec "$@"', args.cgroup]
    source = [args.corpus, "--lang", args.lang]

    with tempfile.TemporaryDirectory() as scratch:
        if args.keep:
            args.keep.mkdir(parents=True)
        folder = args.keep or Path(scratch)
        rival, steps = Measured(math.nan, 0, ""), {"lemmas": math.nan, "phrases": math.nan}
        if not args.alone:
            vectors = "--vectors", folder / "gensim.npz"
            rival = measure([*pipeline(args.corpus, args.lang), *vectors])
            _line("gensim", rival.seconds, f"{rival.gigabytes:4.1f} GB")
            _steps(steps := json.loads(rival.output))
        for name in args.variants:
            start = [*join * (name == "confined"), *VARIANTS[name]]
            ours = measure([*start, *source, "--out", folder / name])
            manifest = semrel_spark.load(folder / name).manifest
            stages = {"spark": manifest["spark_seconds"]} | {
                n: s["seconds"] for n, s in manifest["stages"].items()
            }
            millions = manifest["stages"]["lexicon"]["facts"]["words"] / 1e6
            theirs = steps["lemmas"] + steps["phrases"] if name == "collocations" else rival.seconds
            against = "gensim's lemmas and phrases" if name == "collocations" else "gensim"
            ratio = "" if args.alone else f"; {theirs / ours.seconds:.2f} times as fast as {against}"
            rate = f"{ours.seconds / millions:.2f} s per million words"
            _line(name, ours.seconds, f"{ours.gigabytes:4.1f} GB  {rate}{ratio}")
            _steps(stages | {"the build alone": manifest["seconds"]})
            if name == "paper" and args.glove:
                seconds = _glove(args.glove, args.corpus, args.lang, Path(scratch))
                _line(
                    "GloVe cooccur",
                    seconds,
                    f"the stage pairs is {seconds / stages['pairs']:.2f} times as fast",
                )
            if name not in ("tuned", "paper", "collocations") and (folder / "tuned").exists():
                print(" " * 16 + f"same tables as tuned: {same_tables(folder / 'tuned', folder / name)}")
        if args.mllib:
            spark = measure([sys.executable, "-m", "benchmarks.mllib", *source], limit=600)
            _line(
                "MLlib",
                spark.seconds,
                f"{spark.gigabytes:4.1f} GB  gensim is {spark.seconds / rival.seconds:.2f} times as fast",
            )


if __name__ == "__main__":
    main()
