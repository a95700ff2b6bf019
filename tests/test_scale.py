"""What only large corpora need, tried on small ones."""

import json
import shutil

import numpy as np
import pyarrow as pa
import pytest

import semrel_spark
from semrel_spark.kernels import candidates
from semrel_spark.store import worker_cache
from tests import reference
from tests.conftest import random_corpus, tables
from tests.test_kernels import as_vectors, seeds, unpacked


@seeds
def test_with_room_for_all_candidates_the_search_is_exact(seed):
    rng = np.random.default_rng(seed)
    words, size, depth = int(rng.integers(2, 60)), int(rng.integers(1, 6)), int(rng.integers(1, 9))
    dense = rng.integers(100, 4000, (words, 40)) * (rng.random((words, 40)) < 0.2)
    vectors, products = as_vectors(dense), dense @ dense.T
    heaps = candidates.nearest(0, words, *vectors, *candidates.heaviest(*vectors, words), 10**5, words, size)
    assert unpacked(heaps) == reference.nearest(words, lambda a, b: -products[a, b], size, 0)

    spans, postings = candidates.heaviest(*vectors, depth)
    for column, own in enumerate(np.split(~postings & 0xFFFFFF, spans[1:-1])):
        best = sorted(np.flatnonzero(dense[:, column]), key=lambda word: -(dense[word, column] >> 6))
        assert own.tolist() == best[:depth]


def test_the_approximate_search_finds_the_nearest_whatever_the_partitions(build, speeches):
    texts, settings = list(speeches.values())[-60:], {"neighbours.exact_up_to": 0, "examples.count": 0}
    first = build(texts, settings, tiny=False)

    def again(changes):
        corpus = first.manifest["inputs"]["listed"][0]["uri"]
        return semrel_spark.build(corpus, first.root, lang="en", settings=settings | changes)

    other = again({"neighbours.exact_up_to": 1, "run.partitions": 5})
    assert other.table("neighbours") == first.table("neighbours")
    exact = again({"neighbours.exact_up_to": 10**6})
    found = [len(set(exact.similar(word)) & set(first.similar(word))) for word in exact.words[::10]]
    assert sum(found) >= 0.98 * sum(len(exact.similar(word)) for word in exact.words[::10])


def test_the_tree_takes_each_words_nearest_edges(build):
    limited = build(random_corpus(2), {"tree.max_edges": 400, "relations.find": False})
    fewer = build(random_corpus(2), {"neighbours.size": 400 // len(limited.words), "relations.find": False})
    assert tables(limited)["tree"] == tables(fewer)["tree"]


def test_a_large_thing_is_loaded_once_for_all_tasks(tmp_path, monkeypatch):
    monkeypatch.setattr(worker_cache, "_folder", [])
    loads = []

    @worker_cache.kept(lambda _: worker_cache.LARGE + 1)
    def load(source, size):
        loads.append((source, size))
        return np.arange(size), pa.array([source] * size)

    for source, size in (("a", 3), ("a", 0), ("a", 3), ("b", 3)):
        worker_cache.begin_task(str(tmp_path))
        numbers, texts = load(source, size)
        assert (numbers.tolist(), texts.to_pylist()) == (list(range(size)), [source] * size)
    assert loads == [("a", 3), ("a", 0), ("b", 3)] and len(list(tmp_path.glob("*/load/*/*"))) == 1


def test_every_run_leaves_metrics(reruns):
    def metrics():
        return json.loads((reruns.out / "metrics.json").read_text())

    result = reruns.run()
    assert (metrics()["outcome"], metrics()["statistics"]["entries"]) == ("published", len(result.words))
    reruns.run()
    assert (metrics()["outcome"], metrics()["exit_status"]) == ("unchanged", 0)
    with pytest.raises(semrel_spark.UserError):
        reruns.run({"vocabulary.min_count": 10**6})
    assert metrics()["exit_status"] == 2 and "fewer than two words" in metrics()["message"]
    assert metrics()["stages"]["corpus"] == {"seconds": 0, "rows": 12, "reused": True}
    shutil.rmtree(reruns.corpus)
    with pytest.raises(semrel_spark.UserError):
        reruns.run()
    assert metrics()["outcome"] == "failed" and "does not exist" in metrics()["message"]
