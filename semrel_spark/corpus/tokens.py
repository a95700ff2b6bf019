"""What a token is.

A word is a run of letters, digits and combining marks. A hyphen, apostrophe, underscore, ampersand or
middle dot inside it keeps it whole, as does a dot or comma between digits. It may end in `++` or `#`.
Dotted parts of up to three letters (`U.S.`, `Ph.D.`) are one word, and so is a web or mail address. Any other
visible character is a punctuation token. Invisible formatting characters, such as the soft hyphen, split
nothing. `cutting` then applies the rules of the language.
"""

import functools
import sys
import unicodedata
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from semrel_spark.corpus.cutting import Cutter, Tokens
from semrel_spark.corpus.spelling import INTONATION
from semrel_spark.errors import check_offsets
from semrel_spark.kernels import interning, scan

MAX_TOKEN = 10_000  # bytes
DOCUMENT_MARK = bytes([scan.DOCUMENT_BYTE])
_OPEN, _CLOSE = bytes([scan.OPEN_BYTE]), bytes([scan.CLOSE_BYTE])

_ANY_LANGUAGE = Cutter()

# Later rows win.
_CLASSES = (
    (scan.LETTER, r"\p{L}"),
    (scan.DIGIT, r"\p{N}"),
    (scan.MARK, r"\p{M}"),
    (scan.FORMAT, r"\p{Cf}" + INTONATION),
    (scan.JOINER, "-\u2010\u2011'\u2019_&\u00b7\u05f3\u05f4"),
    (scan.SPACE, r"\s\p{Cc}\u200b"),
    (scan.NEWLINE, r"\n\r\v\f\x85\u2028\u2029"),
)


@functools.cache
def _character_classes() -> np.ndarray:
    everything = np.arange(sys.maxunicode + 1, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    classes = np.full(len(everything), scan.PUNCTUATION, np.uint8)
    for kind, members in _CLASSES:
        for run in regex.finditer(f"[{members}]+", everything):
            classes[run.start() : run.end()] = kind
    return classes


def running_text(text: str) -> bytes:
    """Text for `tokenise` to split."""
    return unicodedata.normalize("NFC", text).encode()


@functools.lru_cache(maxsize=1 << 17)
def whole_token(word: str, lemma: str = "", tag: str = "", surface: str | None = None) -> bytes:
    """A token that the corpus has already cut out, for `tokenise` to keep as it is.

    Its lemma and tag follow after tabs, and then what is quoted for it, if that differs. A space inside it
    becomes a no-break space, because a plain space separates the words of a phrase.
    """
    if not word.isalnum():
        word = "\xa0".join(word.split())
    form = f"{word}\t{lemma}\t{tag}" if lemma or tag or surface is not None else word
    form += "" if surface is None else f"\t{surface}"
    return _OPEN + running_text(form) + _CLOSE if word else b""


def with_arc(token: bytes, label: str, distance: int) -> bytes:
    """A whole token with the arc to its head, `distance` tokens on. `tokenise` takes the arc off again."""
    return b"%s\n%s\n%d%s" % (token[:-1], running_text(label), distance, _CLOSE)


def _take_off_arcs(tokens: Tokens) -> Tokens:
    has_arc = np.array(pc.count_substring(tokens.forms, "\n")) == 2
    if not has_arc.any():
        return tokens
    fields = pc.split_pattern(pc.if_else(has_arc, tokens.forms, "\n\n0"), "\n")
    bare, labels, distances = (pc.list_element(fields, i) for i in range(3))
    forms = pc.if_else(has_arc, bare, tokens.forms).dictionary_encode()
    arcs = pa.table({"label": labels.dictionary_encode(), "distance": distances.cast(pa.int16())})
    return Tokens(forms.indices.to_numpy()[tokens.ids], forms.dictionary, tokens.glued, arcs.take(tokens.ids))


def tokenise(pieces: Iterable[bytes], cutter: Cutter = _ANY_LANGUAGE) -> Tokens:
    """Tokens of pieces made by the functions above, with DOCUMENT_MARK before each document."""
    text = np.frombuffer(b"".join([*pieces, scan.PADDING]), np.uint8)
    check_offsets(len(text), "bytes of text")
    data, offsets, glued, fixed = scan.scan(text, _character_classes())
    strings = pa.StringArray.from_buffers(len(glued), pa.py_buffer(offsets), pa.py_buffer(data))
    ids, firsts = interning.number(data, offsets)
    return _take_off_arcs(cutter.apply(Tokens(ids[2:], strings.take(firsts), glued[2:]), fixed[2:]))


def hash_forms(forms: pa.StringArray) -> np.ndarray:
    """A hash of each string that is the same in every process."""
    _, offsets, data = forms.buffers()
    bounds = np.frombuffer(offsets, np.int32)[forms.offset : forms.offset + len(forms) + 1]
    return scan.hash_strings(np.frombuffer(data, np.uint8), bounds)


def words_of(text: str, cutter: Cutter = _ANY_LANGUAGE) -> list[str]:
    """The tokens of a string, as written. A paragraph break is a line feed."""
    tokens = tokenise([running_text(text)], cutter)
    return [form.partition("\t")[0] for form in tokens.forms.take(tokens.ids).to_pylist()]


def readable(encoded: bytes) -> str:
    """Text made by the functions above, or its beginning, for a person to read."""
    words = regex.sub(b"\xfe([^\t\n\xfd]*)[^\xfd]*\xfd?", rb"\1", encoded)
    return regex.sub(r"\s*\n\s*", "\n", words.decode(errors="ignore")).strip()
