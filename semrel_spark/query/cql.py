"""A subset of the Corpus Query Language: `[lemma="pay"] []{0,3} [word="attention|heed" & tag!="VERB"]`.

A query is a sequence of *elements*, each a set of forms with a number of repetitions. Every offset where it
matches is one hit, with its shortest match. No match crosses a paragraph.
"""

import re
import unicodedata
from typing import NamedTuple, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from semrel_spark.corpus.stream import BREAK
from semrel_spark.corpus.terms import field_of
from semrel_spark.errors import UserError
from semrel_spark.query.stored import Stored
from semrel_spark.query.text import Text
from semrel_spark.store.tables import ranges

LONGEST = 50  # tokens of a match

_STRING = r'"((?:[^"\\]|\\.)*)"(?:%([cl]{1,2}))?'
_REPEATS = {"": (1, 1), "?": (0, 1), "*": (0, LONGEST), "+": (1, LONGEST)}
_LETTERS = r"\pL\pM\pN_"
_POSIX = {
    "alpha": r"\pL\pM",
    "alnum": r"\pL\pM\pN",
    "upper": r"\p{Lu}",
    "lower": r"\p{Ll}",
    "word": _LETTERS,
    "digit": r"\p{Nd}",
    "punct": r"\pP\pS",
}
_DEEPEST = 20  # parentheses
_NAMED = 20  # tags
_AT_ONCE = 1 << 18  # starts


class Element(NamedTuple):
    allowed: np.ndarray  # by form
    least: int = 1
    most: int = 1


def is_query(typed: str) -> bool:
    """Anything else is a word or a phrase."""
    return bool(re.match(r'[\s(]*(\[\s*[\]!(\w]|"[^"]+")', typed))


def _for_any_script(pattern: str) -> str:
    """RE2 takes `\\w`, `\\b` and `[:alpha:]` to mean ASCII only."""
    pattern = re.sub(r"(?<=.)\[:(\w+):]", lambda found: _POSIX.get(found[1], found[0]), pattern)

    def widened(found: re.Match[str]) -> str:
        if found[0] in (r"\b", r"\B") or (found[0][0] == "[" and r"\W" in found[0]):
            raise UserError(
                rf"The query cannot use {found[0]}. A pattern matches one whole token, with no \b."
            )
        if found[0][0] == "[":
            return re.sub(r"\\.", lambda own: _LETTERS if own[0] == r"\w" else own[0], found[0])
        return {r"\w": f"[{_LETTERS}]", r"\W": f"[^{_LETTERS}]"}.get(found[0], found[0])

    return re.sub(r"\\.|\[(?:\\.|[^]\\])*]", widened, pattern)


class _Parser:
    def __init__(self, store: Stored, typed: str) -> None:
        self._store, self._typed, self._at = (
            store,
            unicodedata.normalize("NFC", typed).encode(errors="replace").decode().strip(),
            0,
        )

    def _take(self, pattern: str) -> re.Match[str] | None:
        if found := re.compile(rf"\s*(?:{pattern})").match(self._typed, self._at):
            self._at = found.end()
        return found

    def _fail(self, expected: str) -> NoReturn:
        rest = self._typed[self._at :].strip()
        raise UserError(f"The query needs {expected} {f'at {rest[:30]!r}' if rest else 'at its end'}.")

    def _matching(self, attribute: str, pattern: str, flags: str | None) -> np.ndarray:
        store, text, any_case = self._store, self._store.text, "c" in (flags or "")
        if "l" in (flags or ""):
            pattern = re.escape(pattern.replace('\\"', '"')).replace("\\ ", " ")
        values = field_of(text.forms, ("word", "lemma", "tag").index(attribute))
        if attribute == "lemma":
            values = pc.if_else(pc.equal(values, ""), store.term_index.labels.take(text.term_of), values)
        if pattern.isalnum() and not any_case:
            return np.array(pc.equal(values, pattern))
        try:  # a space inside a token is stored as a no-break space
            pc.match_substring_regex(values[:1], pattern)  # or `a)|(b` would undo the brackets put around it
            whole = f"^(?:{_for_any_script(pattern).replace(' ', '\xa0')})$"
            found = np.array(pc.match_substring_regex(values, whole, ignore_case=any_case))
        except pa.ArrowInvalid as error:
            raise UserError(f"The query cannot use the pattern {pattern!r}. {error}") from None
        if " " in pattern and "[" not in pattern and not found.any():
            raise UserError(f'No token has a space as in {pattern!r}. Quote each word by itself: "a" "b".')
        return found

    def _test(self, depth: int) -> np.ndarray:
        if depth > _DEEPEST:
            self._fail("fewer parentheses")
        if self._take("!"):
            return ~self._test(depth + 1)
        if self._take(r"\("):
            found = self._either(depth + 1)
            return found if self._take(r"\)") else self._fail("a closing parenthesis")
        test = self._take(rf"(word|lemma|tag)\s*(!?)=\s*{_STRING}") or self._fail(
            'word, lemma or tag, as in word="x",'
        )
        if test[1] == "tag":
            self._store.require_tags()
        found = self._matching(test[1], test[3], test[4])
        if test[1] == "tag" and not test[2] and not found.any():
            tags = filter(None, pc.unique(self._store.term_index.column("tag"))[:_NAMED].to_pylist())
            raise UserError(f"No token has a tag like {test[3]!r}. Common tags are {', '.join(tags)}.")
        return np.asarray(found ^ bool(test[2]))

    def _either(self, depth: int) -> np.ndarray:
        found = np.zeros(len(self._store.text.term_of), np.bool_)
        while True:
            both = self._test(depth)
            while self._take("&"):
                both &= self._test(depth)
            found |= both
            if not self._take(r"\|"):
                return found

    def _element(self) -> Element:
        if word := self._take(_STRING):
            allowed = self._matching("word", word[1], word[2])
        elif self._take(r"\[\s*\]"):
            allowed = np.ones(len(self._store.text.term_of), np.bool_)
        elif self._take(r"\["):
            allowed = self._either(0)
            self._take(r"\]") or self._fail("&, | or ]")
        else:
            self._fail('a token, such as [lemma="x"], "x" or [],')
        if counted := self._take(r"\{\s*(\d{1,9})\s*(?:(,)\s*(\d{0,9})\s*)?\}"):
            least, most = int(counted[1]), int(counted[3] or (LONGEST if counted[2] else counted[1]))
            if not least <= most <= LONGEST:
                raise UserError(
                    f"The query cannot repeat {counted[0].strip()}: a match has up to {LONGEST} tokens."
                )
            return Element(allowed, least, most)
        return Element(allowed, *_REPEATS[sign[0].strip() if (sign := self._take("[?*+]")) else ""])

    def elements(self) -> list[Element]:
        found: list[Element] = []
        while self._at < len(self._typed) and len(found) <= LONGEST:
            found.append(self._element())
        return found


def parse(store: Stored, typed: str) -> list[Element]:
    return _Parser(store, typed).elements()


def around(offsets: np.ndarray, first: int, last: int) -> np.ndarray:
    """Every offset from `first` to `last` tokens after any of these ascending ones, once."""
    lows = offsets + first
    lows[1:] = np.maximum(lows[1:], offsets[:-1] + last + 1)
    return ranges(lows, offsets + last + 1 - lows)


def _match(text: Text, elements: list[Element], starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A *state* is a start and the length matched so far, as `start << 6 | length`."""
    states = starts << 6
    for allowed, least, most in elements:
        reached = [states] * (least == 0)
        for times in range(1, most + 1):
            forms = text.forms_at((states >> 6) + (states & 63))
            states = states[allowed[forms] & (forms > BREAK) & (states & 63 < LONGEST)] + 1
            if times >= least:
                states = np.setdiff1d(states, reached[0], True) if reached else states
                reached = [np.sort(np.concatenate([*reached, states]), kind="stable")]
        states = reached[0]
    states = states[np.diff(states >> 6, prepend=-LONGEST - 1) > 0]
    return states >> 6, (states >> 6) + (states & 63)


def find(store: Stored, elements: list[Element]) -> tuple[np.ndarray, np.ndarray]:
    """The ascending offsets at which matches start, and those just after their ends."""
    text, needed = store.text, [i for i, element in enumerate(elements) if element.least]
    if not needed or max(len(elements), sum(element.least for element in elements)) > LONGEST:
        raise UserError(f"A query must ask for at least 1 token, and at most {LONGEST}.")
    rarest = needed[0]
    if len(needed) > 1:
        rarest = min(needed, key=lambda i: text.form_counts[elements[i].allowed].sum())
    wanted = elements[rarest].allowed.copy()
    wanted[: BREAK + 1] = False
    anchors = text.scan(wanted)
    if len(elements) == 1 == elements[0].least:
        return anchors, anchors + 1
    least, most = np.sum([(0, 0), *(element[1:] for element in elements[:rarest])], axis=0).tolist()
    starts = around(anchors, -min(most, LONGEST), -least)
    found = [_match(text, elements, own) for own in np.array_split(starts, len(starts) // _AT_ONCE + 1)]
    return np.concatenate([own[0] for own in found]), np.concatenate([own[1] for own in found])
