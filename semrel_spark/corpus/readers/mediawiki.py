"""The articles of a MediaWiki dump, without their templates, tables, references and pictures."""

from collections.abc import Iterable, Iterator
from typing import Any

from semrel_spark.corpus.readers import documents, wikitext
from semrel_spark.corpus.readers.source import Piece, Source

_NO_TEXT_SPACES = ("6", "14")  # files and categories


def articles(source: Source, elements: Iterable[Any]) -> Iterator[Piece]:
    """`elements` are the dump's `siteinfo` and its pages. Of a page's history, the last revision counts."""
    spaces, site = {"file", "image", "category"}, ""
    for element in elements:
        if element.tag.endswith("siteinfo"):
            site = (element.findtext("{*}base") or "").rpartition("/")[0]
            spaces |= {
                s.text.lower() for s in element.iter("{*}namespace") if s.get("key") in _NO_TEXT_SPACES
            }
        elif revisions := element.findall("{*}revision"):
            source.line_count += 1
            if (element.findtext("{*}ns") or "0") != "0" or element.find("{*}redirect") is not None:
                source.passed_over["filtered_rows"] += 1
                continue
            title, last = element.findtext("{*}title") or "", revisions[-1]
            fields = {
                "title": title,
                "date": last.findtext("{*}timestamp"),
                "url": site and f"{site}/{title.replace(' ', '_')}",
            }
            text = wikitext.prose(last.findtext("{*}text") or "", spaces)
            yield documents.whole(source, element.sourceline, text, element.findtext("{*}id"), fields)
