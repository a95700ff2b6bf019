"""The neighbour graph as GraphML."""

import re
from pathlib import Path
from xml.sax.saxutils import escape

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


def graphml(result: Result, path: Path, n: int) -> str:
    firsts, seconds, distances, _ = result.nearest_pairs(n)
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
