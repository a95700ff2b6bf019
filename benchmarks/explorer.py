"""Time `semrel report` beside the build, and then the page in Chromium, from disk and served."""

import argparse
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import semrel_spark
from benchmarks.processes import SEMREL, measure

# The page times itself, from the key that submits a search: until the neighbours show, and until all does.
_SEARCH = """async (word) => {
    const start = performance.now(), times = [];
    document.querySelector("#query").value = word;
    document.querySelector("#search").requestSubmit();
    for (const heading of ["h1", "[data-ready] h1"]) {
        while (document.querySelector(heading)?.textContent !== word) await new Promise(setTimeout);
        times.push(performance.now() - start);
    }
    return times;
}"""


def _page(name: str, address: str, words: list[str]) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        tab = browser.new_page()
        tab.wait_for_timeout(2000)  # the browser's own start
        start = time.perf_counter()
        tab.goto(address)
        tab.wait_for_selector("[data-ready]")
        print(f"{name}: opens in {time.perf_counter() - start:.2f} s")
        tab.wait_for_timeout(1000)  # the time to type a word
        columns = zip(*(tab.evaluate(_SEARCH, word) for word in words), strict=True)
        for part, times in zip(("neighbours", "whole page"), columns, strict=True):
            print(f"  a word's {part}: median {statistics.median(times):.0f} ms, most {max(times):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--lang", required=True)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as out:
        built = measure([*SEMREL, "run", args.corpus, "--lang", args.lang, "--out", out])
        report = measure([*SEMREL, "report", out])
        size = sum(file.stat().st_size for file in Path(out, "report").rglob("*"))
        share = report.seconds / built.seconds
        print(f"build {built.seconds:.1f} s; report {report.seconds:.1f} s, or {share:.2f} of it")
        print(f"  {report.gigabytes:.1f} GB of memory, and {size / 1e6:.0f} MB on disk")
        result, rng = semrel_spark.load(out), random.Random(0)
        words = list({result.words[int(len(result.words) ** rng.uniform(0.3, 1)) - 1]: 0 for _ in range(20)})
        _page("from disk", Path(report.output.strip()).as_uri(), words)
        with subprocess.Popen(
            [*SEMREL, "serve", out, "--port", "0"], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                _page("served", next(iter(server.stdout or ())).strip(), words)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
