"""The neighbour graph as GraphML."""

import re
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np

from semrel_spark.query.result import Result

_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="label" for="node" attr.name="label" attr.type="string"/>
<key id="count" for="node" attr.name="count" attr.type="long"/>
<key id="distance" for="edge" attr.name="distance" attr.type="double"/>
<graph edgedefault="undirected">
"""


def xml_text(text: str) -> str:
    """XML cannot hold control characters, even escaped, so they are spelt out."""
    return _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], text)


def nearest_pairs(result: Result, n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Pairs with one among the other's `n` nearest: lower id, higher id, distance, and if mutual."""
    starts, neighbours, distances = result.graph
    owners = np.repeat(np.arange(len(result.words)), np.diff(starts))
    near = np.flatnonzero(np.arange(len(owners)) - starts[owners] < n)
    keys = np.minimum(owners[near], neighbours[near]) << 32 | np.maximum(owners[near], neighbours[near])
    keys, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    return keys >> 32, keys & 0xFFFFFFFF, distances[near[firsts]], counts == 2


def graphml(result: Result, path: Path, n: int) -> str:
    firsts, seconds, distances, _ = nearest_pairs(result, n)
    with path.open("w", encoding="utf-8") as file:
        file.write(_HEAD)
        file.writelines(
            f'<node id="{i}"><data key="label">{escape(xml_text(word))}</data>'
            f'<data key="count">{count}</data></node>\n'
            for i, (word, count) in enumerate(zip(result.words, result.counts.tolist(), strict=True))
        )
        file.writelines(
            f'<edge source="{a}" target="{b}"><data key="distance">{distance!r}</data></edge>\n'
            for a, b, distance in zip(firsts.tolist(), seconds.tolist(), distances.tolist(), strict=True)
        )
        file.write("</graph>\n</graphml>\n")
    return f"{len(result.words):,} words and {len(firsts):,} edges"
