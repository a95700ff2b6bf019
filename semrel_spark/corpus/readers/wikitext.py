"""The prose in MediaWiki's markup.

Templates, tables and references are a third of an article, and most of a parser's work. So they are cut out
first, and only the rest is parsed.
"""

import re
from collections.abc import Container
from typing import Any

lazy import mwparserfromhell
lazy from mwparserfromhell.nodes import Wikilink

_TAGS = (
    "ref|references|gallery|math|chem|score|timeline|imagemap|syntaxhighlight|source|table|mapframe|maplink"
    "|graph|hiero|inputbox|templatedata|nowiki"
)
# An element ends at its end tag, unless another of its name opens first. Then only its start tag goes.
_NO_PROSE = re.compile(
    rf"<!--.*?(?:-->|\Z)|<(?:{_TAGS})\b[^<>]*/\s*>|</ref>|__[A-Z]+__|\{{\{{(?P<apostrophe>'s?)\}}\}}"
    rf"|<(?P<tag>{_TAGS})\b[^<>]*>(?:(?P<content>[^<]*+(?:<(?!/?(?P=tag)\b[^<>]*+(?<!/))[^<]*+)*+)</(?P=tag)\s*>)?",
    re.DOTALL | re.IGNORECASE,
)
_EMPHASIS = re.compile("('{2,})")
_TEMPLATES = re.compile(r"\{\{|\}\}")
_TABLE_START = r"(?:[ :]|<[^<>\n]*>)*+\{\|"
_TABLES = re.compile(rf"^{_TABLE_START}|^ *\|\}}", re.MULTILINE)
# What is left of a table that a template opens or closes.
_TABLE_ROW = re.compile(rf"^(?: *[|!]|{_TABLE_START}).*", re.MULTILINE)
_BLOCK = re.compile(r"</?br\b[^<>]*>|(?=</?(?:blockquote|center|d[dlt]|div|hr|li|p|poem)\b)", re.IGNORECASE)
_NO_TAG = re.compile(r"<(?![^<>]*+>)")  # the parser would try each against the rest of the page
_DEFINITION = re.compile(r"^(;[^:\n\[<]*+):(?!//)", re.MULTILINE)
# Chinese and Serbian give a word in several scripts: `-{zh-cn:A; zh-tw:B}-`. A flag makes it a rule.
_VARIANTS = re.compile(r"-\{(?:[HT]\|[^{}]*+|(?:\w\|)?\s*+(?:[a-z-]+:([^;{}]*+)[^{}]*+|([^{}]*+)))\}-")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")
_MEDIA = re.compile(r"\.(jpe?g|png|svg|gif|tiff?|web[mp]|og[gva]|mp3|wav|mid|pdf|djvu)\s*$", re.IGNORECASE)


def _kept(found: re.Match[str]) -> str:
    """Of a match of `_NO_PROSE`: its literal text as entities, which no later step takes for markup."""
    is_literal = (found["tag"] or "").lower() == "nowiki"
    literal = found["content"] if is_literal else found["apostrophe"]
    return "".join(f"&#{ord(own)};" for own in literal or "")


def _outside(marks: re.Pattern[str], text: str) -> str:
    """Without what lies between an opening mark, which has a `{`, and its closing one."""
    opened, spans = list[int](), list[tuple[int, int]]()
    for mark in marks.finditer(text):
        if "{" in mark[0]:
            opened.append(mark.start())
        elif opened:
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, mark.end()))
    kept, at = [], 0
    for start, end in spans:
        kept += [text[at:start], " " * text[end : end + 1].isalnum()]
        at = end
    return "".join([*kept, text[at:]])


def _without_emphasis(line: str) -> str:
    """Two apostrophes are italics, three bold and five both. As in MediaWiki, any others are text."""
    parts = _EMPHASIS.split(line)
    runs = {at: len(parts[at]) for at in range(1, len(parts), 2)}
    for at, size in runs.items():
        parts[at] = "'" * (1 if size == 4 else max(size - 5, 0))
    italics, bolds = (sum(size >= 5 or size in own for size in runs.values()) for own in ((2,), (3, 4)))
    if italics % 2 and bolds % 2 and (threes := [at for at, size in runs.items() if size in (3, 4)]):
        # One bold is an apostrophe and italics: by preference, one after a word of one letter.
        parts[min(threes, key=lambda at: len(parts[at - 1].rpartition(" ")[2]) != 1)] += "'"
    parts[2] = re.sub("^!", "&#33;", parts[2])  # or `!Kung` in bold would open a table's cell
    return "".join(parts)


def _is_shown(node: Any, spaces: Container[str]) -> bool:
    """False for a picture, a category, or a link to the same article in another language."""
    if not isinstance(node, Wikilink) or (title := str(node.title)).find(":") < 1:
        return True
    space = title.partition(":")[0]
    is_translation = node.text is None and _LANGUAGE.fullmatch(space)
    return not (space.strip().lower() in spaces or is_translation or _MEDIA.search(title))


def prose(wikitext: str, spaces: Container[str]) -> str:
    """`spaces` are the namespaces of files and categories, in lower case."""
    lines = (_without_emphasis(line) if "''" in line else line for line in wikitext.split("\n"))
    text = _outside(_TABLES, _outside(_TEMPLATES, _NO_PROSE.sub(_kept, "\n".join(lines))))
    text = _DEFINITION.sub(r"\1\n", _BLOCK.sub(" ", _TABLE_ROW.sub("", text)))
    text = _NO_TAG.sub("&lt;", _VARIANTS.sub(r"\1\2", text))
    code = mwparserfromhell.parse(text, skip_style_tags=True)
    for part in [code, *(tag.contents for tag in code.filter_tags())]:
        part.nodes = [node for node in part.nodes if _is_shown(node, spaces)]
    return str(code.strip_code())
