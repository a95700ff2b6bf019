"""The articles of a MediaWiki dump, without their templates, tables, references and pictures."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from semrel_spark.corpus.readers import documents
from semrel_spark.corpus.readers.source import Piece, Source

_TAGS = "ref|references|gallery|math|chem|score|timeline|imagemap|syntaxhighlight|source|table"
_NO_PROSE = re.compile(
    rf"<!--.*?(?:-->|\Z)|<(?:{_TAGS})\b[^<>]*/>|<({_TAGS})\b[^<>]*>.*?(?:</\1\s*>|\Z)|__[A-Z]+__|'{{2,}}",
    re.DOTALL | re.IGNORECASE,
)
_BRACES = re.compile(r"\{\{|\}\}|^[ :]*\{\||^ *\|\}(?!\})", re.MULTILINE)
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")
_NO_TEXT_SPACES = ("6", "14")  # files and categories


def _outside_braces(text: str) -> str:
    """Templates and tables are a third of an article, and most of the parser's work."""
    kept, start, opened = [], 0, list[int]()
    for mark in _BRACES.finditer(text):
        if "{" in mark[0]:
            opened.append(mark.start())
        elif opened:
            begin = opened.pop()
            if not opened:
                kept.append(text[start:begin])
                start = mark.end()
    return "".join([*kept, text[start:]])


def _prose(wikitext: str, spaces: set[str]) -> str:
    import mwparserfromhell
    from mwparserfromhell.nodes import Wikilink

    def is_shown(node: Any) -> bool:
        space, colon, _ = str(node.title).partition(":") if isinstance(node, Wikilink) else ("", "", "")
        return not colon or not (space.strip().lower() in spaces or _LANGUAGE.fullmatch(space))

    code = mwparserfromhell.parse(_outside_braces(_NO_PROSE.sub("", wikitext.replace("<br", " <br"))))
    for part in [code, *(tag.contents for tag in code.filter_tags())]:
        part.nodes = list(filter(is_shown, part.nodes))
    return str(code.strip_code())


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
            text = _prose(last.findtext("{*}text") or "", spaces)
            yield documents.whole(source, element.sourceline, text, element.findtext("{*}id"), fields)
