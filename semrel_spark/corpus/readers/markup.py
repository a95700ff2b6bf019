"""XML: TEI, MediaWiki's dumps, and any other. The first element tells which."""

import re
from collections.abc import Container, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

lazy from lxml import etree

from semrel_spark.corpus.readers import documents, mediawiki, plain, web, wikiextractor
from semrel_spark.corpus.readers.skipping import STRAY
from semrel_spark.corpus.readers.source import Piece, Source
from semrel_spark.corpus.wordlists import Words
from semrel_spark.corpus.wrapping import run_on
from semrel_spark.errors import UserError

_JOIN, _LINE = "\ue000", "\ue001"  # of private use; they stand for no space, and for a printed line's end
_ROOT = re.compile(r"<!--.*?-->|<([A-Za-z_][\w.:-]*)", re.DOTALL)
_PROLOGUE = 1 << 16  # characters, in which the first two elements are sought
_RECORDS = "doc document article item entry record page post review row DOC".split()
_FIELDS = "title author creator date pubDate published updated url link id guid DOCNO".split()
_BLOCKS = (*documents.HTML_BLOCKS, "para", "paragraph", "head", "heading", "title", "section", "sec")
_TEI_BLOCKS = (
    "p head l lg ab u sp item cell row div trailer label byline dateline salute signed stage castItem".split()
)
_TEI_LEFT_OUT = "teiHeader note fw del figDesc desc speaker rdg facsimile standOff linkGrp".split()
_TEI_APART = "s forename surname roleName addName nameLink q quote".split()
_FEEDS = ("rss", "feed", "RDF")  # whose texts are HTML
_WHOLE_STORY = ("{*}encoded", "{http://www.w3.org/2005/Atom}content")  # beside a summary of it
_TEI_FIELDS = {
    "title": ".//{*}titleStmt/{*}title",
    "author": ".//{*}titleStmt/{*}author",
    "date": ".//{*}sourceDesc//{*}date",
}
SAFELY = {"resolve_entities": "internal", "no_network": True, "remove_comments": True, "remove_pis": True}


def _any(names: list[str]) -> list[str]:
    return [f"{{*}}{name}" for name in names]


def _field(element: Any) -> str:
    return "".join(element.itertext())


def _flatten(element: Any, blocks: Container[str]) -> None:
    """Leave only the text of every element inside this one, unless it has one of these names."""
    tags = {inner.tag for inner in element.iterdescendants()}
    etree.strip_tags(element, *(tag for tag in tags if tag.rpartition("}")[2] not in blocks))


def _text(element: Any) -> str:
    """Every element inside this one parts paragraphs. A line end in the file is only a space."""
    return "\n".join([text.replace("\n", " ") for text in element.itertext() if not text.isspace()])


def _mend_lines(text: str, coordinators: Words) -> str:
    """Put together what the printed page has cut."""
    if _JOIN in text:
        text = "".join(part.strip(" \t") for part in text.split(_JOIN))
    if _LINE in text:
        lines = [line for part in text.split(_LINE) if (line := part.strip(" \t"))]
        text = "".join(run_on(*pair, coordinators) for pair in pairwise([*lines, "\n"]))
    return text


def _part_tokens(element: Any) -> None:
    """Tagged words, sentences and parts of a name may stand side by side with no space between them."""
    after_word = False
    for token in element.iter(*_any(["w", "pc"])):
        join, is_word = token.get("join"), token.tag.endswith("w")
        if token.text:
            token.text = (_JOIN if join in ("left", "both") else " " * (is_word and after_word)) + token.text
        if join in ("right", "both"):
            token.tail = _JOIN
        after_word = is_word
    for part in element.iter(*_any(_TEI_APART)):
        if not part.tail and part.getnext() is not None:
            part.tail = " "


def _tei(coordinators: Words, element: Any) -> tuple[str, dict[str, Any]]:
    """The text as an editor would have it read: without notes, and with the later of two choices."""
    header = next(element.iterchildren("{*}teiHeader"), None)
    found = {} if header is None else {name: header.find(path) for name, path in _TEI_FIELDS.items()}
    fields = {name: _field(own).strip() or own.get("when") for name, own in found.items() if own is not None}
    for choice in element.iter("{*}choice"):
        etree.strip_elements(choice, *_any(["sic", "orig", "abbr"]), with_tail=False)
    etree.strip_elements(element, *_any(_TEI_LEFT_OUT), with_tail=False)
    for mark in element.iter(*_any(["lb", "pb", "cb"])):
        mark.text = _JOIN if mark.get("break") == "no" else _LINE
    _part_tokens(element)
    _flatten(element, _TEI_BLOCKS)
    return _mend_lines(_text(element), coordinators), fields


def _generic(element: Any) -> tuple[str, dict[str, Any]]:
    """An element is a paragraph, unless it stands inside running text. A few names mark metadata."""
    fields = {etree.QName(name).localname: value for name, value in element.attrib.items()}
    if not (element.text or "").strip():
        for child in list(element.iterchildren(*_any(_FIELDS))):
            fields[name := etree.QName(child).localname] = _field(child)
            if name != "title":
                child.clear(keep_tail=True)
    for running in element.xpath("descendant-or-self::*[* and text()[normalize-space()]]"):
        _flatten(running, _BLOCKS)
    return _text(element), fields


def _outermost(stream: Any, names: list[str]) -> Iterator[Any]:
    """The elements with these names, and then the root with what is left. Each is freed after its use."""
    parsed = etree.iterparse(stream, tag=(tags := _any(names)), **SAFELY)
    for _, element in parsed:
        if (parent := element.getparent()) is not None and next(element.iterancestors(*tags), None) is None:
            yield element
            element.clear(keep_tail=True)
            if (
                (before := element.getprevious()) is not None
                and before.tag == element.tag
                and not (before.tail or "").strip()
            ):
                parent.remove(before)
    yield parsed.root


def _of_record(element: Any) -> tuple[str, dict[str, Any]]:
    text, fields = _generic(element)
    return documents.unescaped(text, tokenised=False), fields


def _of_feed(element: Any) -> tuple[str, dict[str, Any]]:
    if any(element.findtext(name, "").strip() for name in _WHOLE_STORY):
        etree.strip_elements(element, "{*}description", "{*}summary", with_tail=False)
    markup, fields = _generic(element)
    page = markup.replace("\n", "<p>").encode()
    return web.page(page, "text/html; charset=utf-8", "utf-8", main=False)[0], fields


def _documents(source: Source, stream: Any, root: str, is_tei: bool) -> Iterator[Piece]:
    if root == "mediawiki":
        yield from mediawiki.articles(source, _outermost(stream, ["page", "siteinfo"]))
        return
    extract = partial(_tei, source.coordinators) if is_tei else _of_feed if root in _FEEDS else _of_record
    has_text = False
    for element in _outermost(stream, ["TEI", "TEI.2"] if is_tei else _RECORDS):
        source.line_count += 1
        try:
            text, fields = extract(element)
        except web.Unreadable as reason:
            source.reject(element.sourceline, str(reason), STRAY)
            continue
        name = fields.pop("id", element.get("{http://www.w3.org/XML/1998/namespace}id"))
        if text.strip():
            has_text = True
            yield documents.whole(source, element.sourceline, text, name, fields)
    if not has_text:
        source.reject(0, "this XML has no text between its tags. Attributes are not read as text.", STRAY)


def read(source: Source) -> Iterator[Piece]:
    head = source.head(keep_rejected=True, size=_PROLOGUE)
    tags = (found[1].rpartition(":")[2] for found in _ROOT.finditer("".join(head)[:_PROLOGUE]) if found[1])
    root = next(tags, "")
    is_tei = root in ("TEI", "TEI.2", "teiCorpus") or next(tags, "") == "teiHeader"
    if wikiextractor.begins(head) or root == "html":
        yield from (web.read_html if root == "html" else plain.read)(source)
    elif any(map(str.strip, head)):
        with source.open() as stream:
            try:
                yield from _documents(source, stream, root, is_tei)
            except etree.XMLSyntaxError as error:
                raise UserError(
                    f"{source.file.uri} is not well-formed XML, or is past a parser's limit: {error.msg}. "
                    "Mend it, or for loose markup pass --format html."
                ) from None
