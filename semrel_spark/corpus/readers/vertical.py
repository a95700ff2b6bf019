"""The vertical format of Manatee and CWB: a token on each line, and structure in XML-like tags."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from semrel_spark.corpus.readers import documents
from semrel_spark.corpus.readers.source import Piece, Source
from semrel_spark.corpus.tokens import whole_token
from semrel_spark.settings import InputSettings

_STRUCTURE = re.compile(r"\s*(?:<(/?)([A-Za-z_][\w.:-]*)( [^\t]*)?/?>|<[?!][^\t]*>)\s*")
_ATTRIBUTE = re.compile(r"""([\w.:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_DECLARATION = re.compile(r"\s*<!--\s*#vrt positional-attributes:(.*?)-->")
_DOCUMENTS = ("doc", "text", "speech")
_BREAKS = ("p", "s", "head", "sentence", "paragraph")
_NO_VALUE = re.compile(r"[-_|]?|<unknown>|__UNDEF__|@\w+@")
_WORD_CLASS = re.compile(r"(?<=.)-[a-zA-Z]$")


class _Columns(NamedTuple):
    word: int
    lemma: int  # -1 if there is none
    tag: int


def _named(names: list[str]) -> _Columns:
    choices = ("word",), ("lemma", "lempos"), ("tag", "pos", "upos", "msd")
    word, lemma, tag = (next((names.index(n) for n in own if n in names), -1) for own in choices)
    return _Columns(max(word, 0), lemma, tag)


def _columns(head: list[str], rows: list[list[str]], settings: InputSettings) -> _Columns:
    """As the settings or the file say. Or else the lemma is the column that looks like the words."""
    if settings.vertical_columns != "auto":
        return _named(list(settings.vertical_columns))
    for declared in filter(None, map(_DECLARATION.match, head[:20])):
        return _named([name.rstrip("/") for name in declared[1].split()])
    lowered = [[cell.casefold().lstrip("|") for cell in row] for row in rows]
    columns = range(1, min(map(len, rows), default=3))
    alike = [i for i in columns if sum(row[i][:2] == row[0][:2] for row in lowered) >= len(rows) / 2]
    if not alike:
        return _Columns(0, -1, 1) if len(columns) == 1 else _Columns(0, 1, 2)
    # A column of normalised words, before that of lemmas, is nearly always the word itself.
    same = [sum(row[i] == row[0] for row in lowered) for i in alike]
    is_norm = alike[:2] == [1, 2] and same[0] >= 0.95 * len(rows) and same[0] >= same[1] > same[0] / 4
    return _Columns(0, alike[is_norm], next((i for i in columns if i not in alike), -1))


def read(source: Source) -> Iterator[Piece]:
    head, lines = source.head_and_lines()
    opened = {found[2].lower() for found in map(_STRUCTURE.fullmatch, head) if found and found[2]}
    if len(opened.intersection(_DOCUMENTS)) > 1 and not source.unsplit():  # a `<text>` needs its `<doc>`
        return
    tokens = [line.strip() for line in head if line.lstrip()[:1].isalpha()]
    is_spaced = sum(" " in line and "\t" not in line for line in tokens) > len(tokens) / 2
    separator = None if is_spaced else "\t"
    rows = [line.split(separator) for line in tokens]
    word, lemma, tag = _columns(head, rows, source.settings)
    # Sketch Engine's `lempos` ends in a letter for the word class: `dog-n`.
    has_class = (
        sum(bool(_WORD_CLASS.search(row[lemma])) for row in rows if 0 <= lemma < len(row)) > len(rows) / 2
    )

    def value(fields: list[str], column: int) -> str:
        if not 0 <= column < len(fields) or _NO_VALUE.fullmatch(fields[column]):
            return ""
        return documents.without_entities(fields[column])

    @functools.lru_cache(maxsize=1 << 17)  # most lines have been seen before
    def token(line: str) -> bytes | None:
        fields = documents.without_colours(line).strip(" \n").split(separator)
        if word >= len(fields):
            return None
        own = value(fields, lemma).strip("|").partition("|")[0]  # the first of a set: `|se|såg|`
        own = _WORD_CLASS.sub("", own) if has_class else own
        return whole_token.__wrapped__(documents.without_entities(fields[word]), own, value(fields, tag))

    space, around = b" ", dict[str, dict[str, str]]()  # the attributes of the documents that are open
    for number, line in lines:
        if line[0] in "< \t" and (structure := _STRUCTURE.fullmatch(line)):
            name = (structure[2] or "").lower()
            if name in _DOCUMENTS:
                fields = {
                    key: documents.without_entities(a or b)
                    for key, a, b in _ATTRIBUTE.findall(structure[3] or "")
                }
                around.pop(name, None)
                around |= {} if structure[1] else {name: fields}
                fields = {key: own for outer in around.values() for key, own in outer.items()}
                yield documents.opening(source, number, fields.pop("id", None), fields)
            elif name in _BREAKS:
                yield Piece(number, b"\n")
            elif name == "g":
                space = b""
        elif not line.strip():
            yield Piece(number, b"\n")
        elif (text := token(line)) is None:
            source.reject(number, f"the word should be in column {word + 1}. Check input.vertical_columns.")
        else:
            yield Piece(number, space + text)
            space = b" "
