"""Ways of writing one word that a reader takes as the same.

`plain` gives the spelling that is shown. `folding` goes further, for counting only. Both keep letter case.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from operator import methodcaller

_JOINING_CONTROLS = "\u200c\u200d"  # part of the spelling in Persian and Indic scripts
INTONATION = "\u055b\u055c\u055e"  # Armenian puts its `?` and `!` inside the word
_TYPOGRAPHY = str.maketrans("\u2019\u02bc\u2010\u2011", "''--", INTONATION)
# Ligatures, the long s, presentation forms, wide and narrow forms, and mathematical letters.
_COMPATIBLE = re.compile(
    "[\u0132\u0133\u013f\u0140\u017f\ufb00-\ufdef\ufe80-\ufefc\uff10-\uff5a\uff66-\uff9f\U0001d400-\U0001d7ff]+"
)
_STRESS = re.compile("(?<=[\u0400-\u04ff])[\u0300\u0301]")  # what NFC leaves apart is no letter of its own
_LATIN, _CYRILLIC = re.compile("[A-Za-z]"), re.compile("[\u0400-\u04ff]")
_TWINS = "aceiopxyABCEHIKMOPTX", "асеіорхуАВСЕНІКМОРТХ"  # Latin, Cyrillic
_TO_CYRILLIC, _TO_LATIN = str.maketrans(*_TWINS), str.maketrans(*reversed(_TWINS))
_DOTLESS_I = str.maketrans("I\u0130", "\u0131i")
# Vietnamese has two ways to place a tone on `oa`, `oe` and `uy` at the end of a syllable.
_TONE = re.compile("(?i)(o(?=[ae])|(?<!q)u(?=y))([aey])([\u0300\u0301\u0303\u0309\u0323])(?![^\\W\\d])")

_PERSIAN_LETTERS = str.maketrans("\u0643\u064a\u0649", "\u06a9\u06cc\u06cc")  # for Arabic kaf and yeh
_LETTERS = {
    "ro": str.maketrans("şţŞŢ", "șțȘȚ"),  # the comma below, for the cedilla
    "fa": _PERSIAN_LETTERS,
    "ur": _PERSIAN_LETTERS,
    "he": str.maketrans("\"'", "\u05f4\u05f3"),  # gershayim and geresh
}
_ARABIC_MARKS = "".join(map(chr, [*range(0x610, 0x61B), 0x640, *range(0x64B, 0x660), 0x670]))
_HEBREW_MARKS = "".join(c for c in map(chr, range(0x591, 0x5C8)) if unicodedata.category(c) == "Mn")
_FOLDS: dict[str, Mapping[int, int | str | None]] = {
    "ar": str.maketrans("\u0622\u0623\u0625\u0671", "\u0627" * 4, _ARABIC_MARKS + _JOINING_CONTROLS),
    "fa": str.maketrans("", "", _ARABIC_MARKS + _JOINING_CONTROLS),
    "ur": str.maketrans("", "", _ARABIC_MARKS),
    "he": str.maketrans("", "", _HEBREW_MARKS),
    "ru": str.maketrans("ёЁ", "еЕ"),
    "fr": str.maketrans({"œ": "oe", "Œ": "Oe"}),
}


def _one_script(word: str) -> str:
    """A word of Latin and Cyrillic letters, in the one script that can spell it all."""
    choices = (word.translate(_TO_CYRILLIC), _LATIN), (word.translate(_TO_LATIN), _CYRILLIC)
    return next((spelt for spelt, other in choices if not other.search(spelt)), word)


def plain(written: str, code: str) -> str:
    """Without invisible characters, ligatures, stress marks or letters that only look right."""
    if not written.isalpha():
        written = "".join(c for c in written if c in _JOINING_CONTROLS or unicodedata.category(c) != "Cf")
        written = written.strip(_JOINING_CONTROLS).translate(_TYPOGRAPHY)
    written = _COMPATIBLE.sub(lambda found: unicodedata.normalize("NFKC", found[0]).replace(" ", ""), written)
    if code == "vi":
        written = _TONE.sub(r"\1\3\2", unicodedata.normalize("NFD", written))
    written = unicodedata.normalize("NFC", written.replace("\u02bc", "'"))
    if _CYRILLIC.search(written):
        written = _STRESS.sub("", written)
        if written.isalpha() and _LATIN.search(written):
            written = _one_script(written)
    return written.translate(_LETTERS[code]) if code in _LETTERS else written


def _turkish_lower(word: str) -> str:
    return word.translate(_DOTLESS_I).lower()


def lowering(code: str) -> Callable[[str], str]:
    return _turkish_lower if code in ("tr", "az") else str.lower


def folding(code: str) -> Callable[[str], str]:
    """Drops what writers often leave out: vowel signs, hamza on alef, the dots of ё, the tie of œ."""
    return methodcaller("translate", _FOLDS[code]) if code in _FOLDS else str


def unaccented(word: str) -> str:
    """As typed on a keyboard that lacks the language's letters."""
    if word.isascii():
        return word.lower()
    return "".join(c for c in unicodedata.normalize("NFD", word.casefold()) if not unicodedata.combining(c))
