"""Time each query command as a whole process, and `similar` once loaded."""

import argparse
import statistics
import subprocess
import timeit
from pathlib import Path

import semrel_spark
from benchmarks.processes import SEMREL


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path)
    parser.add_argument("a", help="an inflected form, which takes longer to look up than an entry")
    parser.add_argument("b")
    parser.add_argument("--where", default="name~7$", help="the documents whose keywords are timed")
    args = parser.parse_args()
    a, b = args.a, args.b
    for name, *rest in (
        *([name, a] for name in ("similar", "contexts", "tree", "senses", "clusters", "collocations", "why")),
        *([name, a] for name in ("lines", "sketch")),
        ["lines", a, "--examples"],
        ["lines", a, "--near", b],
        ["similar", a, "--stability"],
        ["sketch", a, b],
        ["trend", a, "--by", "file"],
        ["keywords", "--where", args.where],
        *([name, a, b] for name in ("path", "why")),
        ["clusters", "--count", "2000"],
        ["collocations"],
        ["collocations", "--triage"],
        ["why", "xqzt"],
    ):
        command = [*SEMREL, name, args.result, *rest]
        times = timeit.repeat(lambda command=command: subprocess.check_output(command), number=1, repeat=3)  # type: ignore[misc]
        print(f"{statistics.median(times):.2f} s  {name} {' '.join(rest)}", flush=True)
    result = semrel_spark.load(args.result)
    words = result.words[:: len(result.words) // 20]
    result.similar(a)
    each = timeit.timeit(lambda: [result.similar(word) for word in words], number=50) / 50 / len(words)
    print(f"result.similar takes {each * 1000:.3f} ms once loaded")


if __name__ == "__main__":
    main()
