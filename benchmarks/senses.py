"""How well senses are told apart, with no labelled data but WordNet's sense counts.

    python -m benchmarks.senses RESULT CORPUS WORDNET_DICT PSEUDO_RESULT

RESULT was built from CORPUS. Pairs of unrelated words of like frequency are merged into pseudo-words by a
lemma table, and the corpus is built again into PSEUDO_RESULT. A sense *matches* an original if at least 8
of its 10 neighbours are nearer to that word than to the other, in RESULT. Words that have one sense in
WordNet should stay whole.
"""

import argparse
import random
import tempfile
from collections import Counter
from pathlib import Path

import semrel_spark
from benchmarks.wordnet import synsets
from semrel_spark.query.result import Result

WORDS = 100
LEAST_COUNT, MOST_COUNT = 200, 20_000


def choose(result: Result, known: dict[str, set[str]], seed: int) -> tuple[list[tuple[str, str]], list[str]]:
    """Pairs to merge, and other words with one sense."""
    rng = random.Random(seed)
    pool = [
        w
        for w in result.words
        if w in known and " " not in w and len(w) > 2 and LEAST_COUNT <= result.frequency(w) <= MOST_COUNT
    ]
    pairs: list[tuple[str, str]] = []
    while len(pairs) < WORDS:
        at = rng.randrange(len(pool) - 1)
        a, b = pool[at : at + 2]
        if result.distance(a, b) > 0.99:
            pairs.append((a, b))
            del pool[at : at + 2]
    return pairs, rng.sample([word for word in pool if len(known[word]) == 1], WORDS)


def lemma_table(result: Result, pairs: list[tuple[str, str]]) -> str:
    lines = []
    for pair in pairs:
        forms = result.term_index.forms_of(result.term_index.term_ids(pair))["key"].to_pylist()
        lines += [f"{form} {'_'.join(pair)}" for form in sorted(set(forms))]
    return "\n".join(lines)


def comes_apart(result: Result, pseudo: Result, a: str, b: str) -> bool:
    matched = set()
    for sense in pseudo.senses(f"{a}_{b}"):
        known = [word for word in sense.neighbours if word in result.ids]
        votes = Counter(min((a, b), key=lambda original: result.distance(original, word)) for word in known)
        matched |= {word for word, count in votes.items() if count >= 0.8 * len(known)}
    return len(matched) == 2


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("result", "corpus", "wordnet", "pseudo_result"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    result = semrel_spark.load(args.result)
    pairs, single = choose(result, synsets(args.wordnet), args.seed)
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch, "lemmas.txt")
        table.write_text(lemma_table(result, pairs), "utf-8")
        settings = {"text.lemma_table": str(table), "examples.count": 0}
        pseudo = semrel_spark.build(args.corpus, args.pseudo_result, lang="en", settings=settings)
    apart = sum(comes_apart(result, pseudo, *pair) for pair in pairs)
    split = sum(len(result.senses(word)) > 1 for word in single)
    print(f"Of {WORDS} pseudo-words {apart} come apart. Of {WORDS} words with one sense {split} are split.")


if __name__ == "__main__":
    main()
