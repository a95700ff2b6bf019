"""Cut UTF-8 bytes into tokens, and hash forms and documents. `corpus.tokens` states the rules."""

import numpy as np

from semrel_spark.kernels.jit import kernel, unsigned

# Character classes. A word is made of those from MARK upwards.
SPACE, NEWLINE, PUNCTUATION, JOINER, MARK, FORMAT, LETTER, DIGIT = range(8)

# Bytes that UTF-8 never uses, so no text can be mistaken for them.
DOCUMENT_BYTE, OPEN_BYTE, CLOSE_BYTE = 0xFF, 0xFE, 0xFD
PADDING = b"    "

HASH_BASE = 0x9E3779B97F4A7C15

_DOT, _COMMA, _PLUS, _SHARP, _LINE_FEED, _SPACE, _SMALL_A = b".,+#\n a"
_COLON, _SLASH, _SMALL_W, _OPENING, _CLOSING, _AT = b":/w()@"
_LONGEST_MAILBOX = 100  # bytes, up to the first dot of the domain
_NOT_IN_ADDRESS, _LONGEST_ADDRESS = tuple(b'"<>[]{}|'), 2000


@kernel
def _character(text: np.ndarray, at: int, classes: np.ndarray) -> tuple[int, int]:
    """The class and the width in bytes of the character at `at`."""
    lead = np.int64(text[unsigned(at)])
    if lead < 0x80:
        return classes[unsigned(lead)], 1
    if lead >= CLOSE_BYTE:
        return classes[0], 1
    width = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    code = lead & (0x7F >> width)
    for i in range(1, width):
        code = code << 6 | text[unsigned(at + i)] & 0x3F
    return classes[unsigned(code)], width


@kernel
def _abbreviation_end(text: np.ndarray, at: int, classes: np.ndarray) -> int:
    """The end of two or more dotted parts that start at `at`, else 0: `U.S.`, `Ph.D.`

    If a part has two or three letters, no word may follow directly, as it does in `www.bbc.com`.
    """
    parts = end = letters = 0
    is_plain, plain_end = True, 0
    while letters <= 3:
        kind, width = _character(text, at, classes)
        if letters and text[at] == _DOT:
            parts, is_plain, letters = parts + 1, is_plain and letters == 1, 0
            end = at + 1 if parts > 1 else 0
            plain_end = end if is_plain else plain_end
        elif kind == LETTER or (kind == MARK and letters):
            letters += kind == LETTER
        else:
            break
        at += width
    return end if end and _character(text, end, classes)[0] < LETTER else plain_end


@kernel
def _is_mailbox(text: np.ndarray, at: int, classes: np.ndarray) -> bool:
    """Whether the rest of a mail address follows: dotted words of ASCII, an `@`, and a dotted domain."""
    has_sign = False
    for i in range(at, at + _LONGEST_MAILBOX):
        if text[i] == _AT or text[i] == _DOT:
            if text[i + 1] >= 0x80 or classes[text[i + 1]] < LETTER:
                break
            if has_sign:
                return bool(text[i] == _DOT)
            has_sign = text[i] == _AT
        elif text[i] >= 0x80 or classes[text[i]] < JOINER:
            break
    return False


@kernel
def _address_end(text: np.ndarray, start: int, at: int, classes: np.ndarray) -> int:
    """The end of a web or mail address that begins with text[start:at], else 0. No punctuation ends one."""
    has_scheme = text[at] == _COLON and text[at + 1] == text[at + 2] == _SLASH
    is_www = text[at] == _DOT and at == start + 3 and text[start] == text[at - 2] == text[at - 1] == _SMALL_W
    if not (has_scheme or (is_www and classes[text[at + 1]] >= LETTER) or _is_mailbox(text, at, classes)):
        return 0
    end = brackets = 0
    while at - start < _LONGEST_ADDRESS:
        sign, (kind, width) = text[at], _character(text, at, classes)
        brackets += np.int64(sign == _OPENING) - (sign == _CLOSING)
        # Scripts of three bytes a letter, such as Chinese, may follow with no space.
        is_letter = kind >= LETTER and width <= 2
        if not is_letter and (kind <= NEWLINE or width > 1 or sign in _NOT_IN_ADDRESS or brackets < 0):
            break
        if is_letter or (sign in (_SLASH, _CLOSING) and end == at):
            end = at + width
        at += width
    return end


@kernel
def scan(text: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The tokens' bytes end to end; their offsets; whether each touches the one before; and if it came whole.

    `text` is valid UTF-8 apart from the three bytes above, ends in PADDING, and is under 2 GiB. A document
    start becomes the empty token, and a run of line ends one line feed. What lies between OPEN_BYTE
    and CLOSE_BYTE is one token as it stands. The output opens with an extra document start and line
    feed, so that these two get the first ids of a dictionary.
    """
    size = len(text) - 4
    data = np.empty(size + 9, np.uint8)  # with the room that `interning` needs
    offsets = np.empty(size + 3, np.int32)
    glued = np.empty(size + 2, np.bool_)
    fixed = np.empty(size + 2, np.bool_)
    data[0] = _LINE_FEED
    offsets[0], offsets[1], offsets[2] = 0, 0, 1
    count, used, at = 2, 1, 0
    touching = after_break = False
    while at < size:
        start = at
        # Most tokens are ASCII letters and then a space.
        while unsigned((text[unsigned(at)] | 32) - _SMALL_A) < 26:
            data[unsigned(used + at - start)] = text[unsigned(at)]
            at += 1
        if text[unsigned(at)] == _SPACE and at > start:
            glued[unsigned(count)], fixed[unsigned(count)] = touching, False
            used, count, at = used + at - start, count + 1, at + 1
            offsets[unsigned(count)] = used
            touching = after_break = False
            continue
        at = start
        lead = text[unsigned(at)]
        kind, width = _character(text, at, classes)
        at += width
        end = at
        if kind >= LETTER:
            while True:
                following, width = _character(text, at, classes)
                if following >= MARK:
                    kind = following
                elif following == SPACE:
                    break
                else:
                    sign = text[unsigned(at)]
                    beyond = _character(text, at + width, classes)[0]
                    in_number = kind == DIGIT and beyond == DIGIT and sign in (_DOT, _COMMA)
                    if not (in_number or (following == JOINER and beyond >= LETTER)):
                        suffix = 1 if sign == _SHARP else 2 if sign == _PLUS == text[at + 1] else 0
                        if kind == LETTER and _character(text, at + suffix, classes)[0] < LETTER:
                            at += suffix
                        break
                at += width
            if text[unsigned(at)] in (_DOT, _COLON, _AT):
                at = max(at, _abbreviation_end(text, start, classes), _address_end(text, start, at, classes))
            end = at
        elif lead == DOCUMENT_BYTE:
            end = start
        elif lead == OPEN_BYTE:
            start = at
            while text[unsigned(at)] != CLOSE_BYTE:
                at += 1
            end = at
            at += 1
        elif kind == FORMAT:
            continue
        elif kind == SPACE or (kind == NEWLINE and after_break):
            touching = False
            continue
        if kind == NEWLINE:
            data[unsigned(used)] = _LINE_FEED
            used += 1
        else:
            for i in range(start, end):
                data[unsigned(used)] = text[unsigned(i)]
                used += 1
        after_break = kind == NEWLINE or lead == DOCUMENT_BYTE
        glued[unsigned(count)] = touching and not after_break
        fixed[unsigned(count)] = lead == OPEN_BYTE
        count += 1
        offsets[unsigned(count)] = used
        touching = not after_break
    return data[:used], offsets[: count + 1], glued[:count], fixed[:count]


@kernel
def hash_strings(data: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each string."""
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for i in range(len(hashes)):
        value = unsigned(1)
        for at in range(offsets[i], offsets[i + 1]):
            value = (value ^ unsigned(data[at])) * unsigned(HASH_BASE)
            value ^= value >> unsigned(29)
        hashes[i] = value
    return hashes


@kernel
def hash_documents(tokens: np.ndarray, hashes: np.ndarray, documents: int) -> tuple[np.ndarray, np.ndarray]:
    """The hash and length, without breaks, of what precedes the first document and of each document.

    Token 0 starts a document and token 1 is a break. The hash is a polynomial in HASH_BASE, so the
    hashes of two stretches of a document can be joined.
    """
    sums = np.zeros(documents + 1, np.uint64)
    lengths = np.zeros(documents + 1, np.int64)
    document = 0
    for token in tokens:
        if token == 0:
            document += 1
        elif token > 1:
            sums[document] = sums[document] * unsigned(HASH_BASE) + hashes[unsigned(token)]
            lengths[document] += 1
    return sums, lengths
