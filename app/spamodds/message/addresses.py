"""Bare addresses: those that a mail client would make clickable in a text.

The kernel reads UTF-8, and starts at each slash and dot. Its plain specification is in the tests.
"""

import string

import numpy as np
from numpy.typing import NDArray

from spamodds.compiled import kernel, step
from spamodds.message.limits import MAX_VALUE
from spamodds.message.spans import at, find, hex_digit, lower


def _byte_set(characters: str) -> NDArray[np.bool_]:
    return np.array([chr(byte) in characters for byte in range(256)])


_ENDS_ADDRESS = _byte_set(f'{string.whitespace}\x1c\x1d\x1e\x1f<>"[]{{}}|^`')
_IN_HOST = _byte_set(f"{string.ascii_letters}{string.digits}.-")
_IN_BRACKETS = _byte_set(f"{string.ascii_letters}{string.digits}_.:@-")
_JOINS_WWW = _byte_set("/.@=-")
_CLOSING_PUNCTUATION = _byte_set(".,;:!?'*")
_IS_ALPHANUMERIC = np.strings.isalnum(np.arange(1 << 16, dtype=np.uint32).view("U1"))
_IDEOGRAPHIC_COMMA, _IDEOGRAPHIC_STOP = map(ord, "、。")
_HTTP, _HTTPS, _FTP, _WWW = (int.from_bytes(word) for word in (b"http:", b"https:", b"ftp:", b"www"))
_LF, _SLASH, _DOT, _DASH, _COLON, _AT, _UNDERSCORE, _LOWER_A, _LOWER_Z = b"\n/.-:@_az"
_OPEN_BRACKET, _CLOSE_BRACKET, _OPEN_PAREN, _CLOSE_PAREN = b"[]()"
_LONGEST_HOST = 100


def find_addresses(text: str) -> list[str]:
    """Each address in a clean text, once, in order."""
    lines = _write_addresses(text.encode())
    return list(dict.fromkeys(lines.decode().split("\n")))[:-1] if lines else []


@step
def _continues_character(byte: int) -> bool:
    return byte & 0xC0 == 0x80


@step
def _character(text: bytes, position: int) -> int:
    """The code point that holds this byte. It is 0 outside the text, and past U+FFFF."""
    if not 0 <= position < len(text):
        return 0
    while _continues_character(at(text, position)):
        position -= 1
    lead = at(text, position)
    if lead < 0x80:
        return lead
    code = (lead & 0x1F) << 6 | at(text, position + 1) & 0x3F
    return code if lead < 0xE0 else code << 6 | at(text, position + 2) & 0x3F if lead < 0xF0 else 0


@step
def _in_word(text: bytes, position: int) -> bool:
    code = _character(text, position)
    return bool(_IS_ALPHANUMERIC[code]) or code == _UNDERSCORE


@step
def _before(text: bytes, position: int, length: int) -> int:
    """The bytes before a position, in lower case, as one number."""
    number = 0
    for place in range(max(position - length, 0), position):
        number = number << 8 | lower(at(text, place))
    return number


@step
def _end(text: bytes, position: int) -> int:
    while position < len(text) and not _ENDS_ADDRESS[at(text, position)]:
        if at(text, position) >= 0xE0 and _character(text, position) in (
            _IDEOGRAPHIC_COMMA,
            _IDEOGRAPHIC_STOP,
        ):
            break
        position += 1
    return position


@step
def _scheme_length(text: bytes, slash: int) -> int:
    last = _before(text, slash, 6)
    return 6 if last == _HTTPS else 5 if last % (1 << 40) == _HTTP else 4 if last % (1 << 32) == _FTP else 0


@step
def _into_host(text: bytes, start: int) -> int:
    """A place within the host after a scheme, or -1. It is past the brackets of an IPv6 address."""
    if not (_in_word(text, start) or _character(text, start) == _OPEN_BRACKET):
        return -1
    end = start + 1
    while end < len(text) and _IN_BRACKETS[at(text, end)]:
        end += 1
    is_closed = _character(text, end) == _CLOSE_BRACKET and _character(text, end + 1) in (_COLON, _SLASH)
    if is_closed and hex_digit(at(text, end - 1)) >= 0:
        return end + 1
    return -1 if text[start] == _OPEN_BRACKET else start


@step
def _follows_domain(text: bytes, slash: int) -> bool:
    start = slash
    while start > max(slash - 4, 0) and _LOWER_A <= at(text, start - 1) <= _LOWER_Z:
        start -= 1
    return slash - start >= 2 and _character(text, start - 1) == _DOT and _in_word(text, start - 2)


@step
def _host_start(text: bytes, slash: int) -> int:
    """Or the slash, where the host is only part of a word, a path or a mailbox."""
    start, earliest = slash, max(slash - _LONGEST_HOST, 0)
    while start > earliest and _IN_HOST[at(text, start - 1)]:
        start -= 1
    if start > earliest and (_in_word(text, start - 1) or text[start - 1] in (_SLASH, _AT)):
        return slash
    while text[start] in (_DOT, _DASH):
        start += 1
    return start


@step
def _next_with_slash(text: bytes, position: int) -> tuple[int, int]:
    """The span of the next `scheme://host` or `host.tld/path`. With none left, it starts at the end."""
    slash = find(text, _SLASH, position, len(text))
    while slash < len(text):
        position = slash + 1
        if _character(text, position) == _SLASH:
            scheme = _scheme_length(text, slash)
            position = _into_host(text, slash + 2) if scheme else -1
            if position >= 0:
                return slash - scheme, _end(text, position)
            position = slash + 1
        elif _follows_domain(text, slash) and _in_word(text, position):
            start, position = _host_start(text, slash), _end(text, position)
            if start < slash:
                return start, position
        slash = find(text, _SLASH, position, len(text))
    return slash, slash


@step
def _next_with_www(text: bytes, position: int) -> tuple[int, int]:
    dot = find(text, _DOT, position, len(text))
    while dot < len(text):
        if _before(text, dot, 3) == _WWW and _in_word(text, dot + 1):
            start = dot - 3
            if not (start and (_JOINS_WWW[at(text, start - 1)] or _in_word(text, start - 1))):
                return start, _end(text, dot)
        dot = find(text, _DOT, dot + 1, len(text))
    return dot, dot


@step
def _write(text: bytes, position: int, end: int, out: NDArray[np.uint8], size: int) -> int:
    """Append a line, without the punctuation of the sentence around the address."""
    characters = unopened = 0
    while position < end:
        byte = at(text, position)
        characters += not _continues_character(byte)
        if characters > MAX_VALUE:
            break
        unopened += int(byte == _CLOSE_PAREN) - int(byte == _OPEN_PAREN)
        out[np.uint64(size)] = byte
        position, size = position + 1, size + 1
    while _CLOSING_PUNCTUATION[out[size - 1]] or (unopened > 0 and out[size - 1] == _CLOSE_PAREN):
        size -= 1
        unopened *= out[size] != _CLOSE_PAREN
    out[size] = _LF
    return size + 1


@kernel
def _write_addresses(text: bytes) -> bytes:
    # Two addresses, one of each kind, may overlap.
    out, size = np.empty(2 * len(text) + 2, np.uint8), 0
    slash, slash_end = _next_with_slash(text, 0)
    www, www_end = _next_with_www(text, 0)
    while min(slash, www) < len(text):
        if slash <= www:
            size = _write(text, slash, slash_end, out, size)
            slash, slash_end = _next_with_slash(text, slash_end)
        else:
            size = _write(text, www, www_end, out, size)
            www, www_end = _next_with_www(text, www_end)
    return out[:size].tobytes()
