"""The compiled kernel: code points to hashed columns. Its plain specification is in the tests.

No loop here branches on the text, since one mispredicted branch costs as much as a whole word.
Indexes are unsigned, which spares Numba's check for negative ones.
"""

from typing import Any

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from spamodds.compiled import kernel, step, whole_strides
from spamodds.features.alphabets import BLANK, LAST, LOWER_CASE_SHIFT, OPENINGS
from spamodds.hashing import MIX

Array = NDArray[Any]

TOKENS, PAIRS, TRIGRAMS, GIVEN = range(4)
"""The methods by which a family makes features of a passage. With `GIVEN`, each code point is a column."""

PASSAGE, ALPHABET, METHOD, BITS, FIRST_COLUMN, REPEATS = range(6)
"""The columns of a plan, which has a row for each family."""

HASHES, STARTS, CHARACTERS = range(3)
"""The rows of a scan. Tokens and characters count from 1, with an edge or a blank at each end."""

RADIX = u64(9)
EDGE = u64(0x2545F4914F6CDD1D)

MOST_BITS = 24
"""Of a family. The rest of a 32-bit entry in the set of columns is its stamp."""

_SPACE = ord(" ")
_STRIDE, _SHORT_STRIDE = 8, 4
_STAMPS = u64((1 << 32 - MOST_BITS) - 1)
_ZERO, _ONE, _TWO = u64(0), u64(1), u64(2)
_BUCKET, _CODE_POINT = u64((1 << MOST_BITS) - 1), u64((1 << 21) - 1)


@step
def _scan(codes: Array, traits: Array, spellings: Array, scan: Array, note_starts: bool) -> u64:
    """Fill `scan` from one passage, and return the number of tokens."""
    hashes, starts, characters = scan[HASHES], scan[STARTS], scan[CHARACTERS]
    count, hashed, before = _ZERO, _ZERO, u64(BLANK)
    for position in range(len(codes)):
        code = min(u64(codes[u64(position)]), u64(LAST))
        trait = u64(traits[code])
        # All ones if the character joins the token, which is also minus one.
        joins = u64(np.int32(np.uint32(trait << (before & u64(OPENINGS)))) >> 31)
        hashed = (hashed & joins) * RADIX + spellings[code]
        if note_starts:
            starts[count + _ONE] = position
        count += _ONE + joins
        hashes[count] = hashed
        # A blank is a token that is taken back at once.
        count -= (trait & u64(BLANK)) >> _ONE
        characters[u64(position) + _ONE] = before = trait
    hashes[0] = hashes[count + _ONE] = EDGE
    starts[0], starts[count + _ONE] = 0, len(codes)
    characters[0] = characters[u64(len(codes) + 1)] = traits[_SPACE]
    return count


@step
def _count(method: int, characters: int, tokens: u64) -> u64:
    """Return how many features a method finds in a scanned passage, repeats included."""
    if tokens == 0:
        return _ZERO
    return u64(characters) if method == TRIGRAMS else tokens + u64(method == PAIRS)


@step
def _lower(trait: u64) -> u64:
    return trait >> u64(LOWER_CASE_SHIFT) & _CODE_POINT


@step
def _bucket(method: int, number: u64, scan: Array, shift: u64) -> u64:
    if method == TRIGRAMS:
        row = scan[CHARACTERS]
        key = (
            _lower(row[number]) << u64(42)
            | _lower(row[number + _ONE]) << u64(21)
            | _lower(row[number + _TWO])
        )
    elif method == PAIRS:
        first = scan[HASHES, number]
        key = (first >> u64(29) | first << u64(35)) + scan[HASHES, number + _ONE]
    else:
        key = scan[HASHES, number + _ONE]
    return u64(key * MIX >> shift)


@step
def _append(
    codes: Array, tokens: u64, scan: Array, family: Array, seen: Array, stamp: u64, indices: Array, start: u64
) -> u64:
    """Append each feature's column to `indices`, once unless the family counts repeats. Return the end."""
    shift, first, repeats = u64(64 - family[BITS]), u64(family[FIRST_COLUMN]), u64(family[REPEATS])
    method = family[METHOD]
    if method == GIVEN:
        found = u64(len(codes))
        for number in range(found):
            indices[start + number] = first + u64(codes[number])
    else:
        found = _count(method, len(codes), tokens)
        # A loop over whole strides has no remainder to mispredict. What it writes past `found` is ignored.
        for number in range(whole_strides(found, _STRIDE)):
            indices[start + number] = first + _bucket(method, u64(number), scan, shift)
    if repeats:
        return start + found
    # This padding repeats the first column, and so is dropped.
    for number in range(u64(_SHORT_STRIDE - 1)):
        indices[start + found + number] = indices[start]
    return start + _drop_repeats(indices[start:], whole_strides(found, _SHORT_STRIDE), seen, stamp)


@step
def _drop_repeats(columns: Array, count: u64, seen: Array, stamp: u64) -> u64:
    """Move the first mention of each of `count` columns to the front, and return how many there are.

    `seen` is a hash set. It is seldom cleared, since what has another `stamp` counts as empty.
    """
    mask, kept = _slots(count) - _ONE, _ZERO
    for number in range(count):
        column = u64(columns[number])
        entry, slot = stamp << u64(MOST_BITS) | column & _BUCKET, column & mask
        difference = seen[slot] ^ entry
        # One comparison, nearly always false, for "taken, and by another column".
        while difference - _ONE < _BUCKET:
            slot = slot + (column >> u64(7) | _ONE) & mask
            difference = seen[slot] ^ entry
        seen[slot], columns[kept] = entry, column
        kept += u64(difference != 0)
    return kept


@step
def _slots(features: u64) -> u64:
    slots = u64(8192)
    while slots < u64(4) * features:
        slots <<= _ONE
    return slots


@kernel
def fill(codes: Array, lengths: Array, plan: Array, traits: Array, spellings: Array) -> tuple[Array, Array]:
    """Return the CSR `indptr` and `indices` of a matrix with a row for each message and family.

    `codes` holds every passage end to end, and `lengths[message, passage]` their lengths.
    """
    longest = room = 0
    for message in range(len(lengths)):
        for family in range(len(plan)):
            length = lengths[message, plan[family, PASSAGE]]
            longest = max(longest, length)
            room += length + 1
    indptr = np.zeros(len(lengths) * len(plan) + 1, np.int64)
    indices = np.empty(room + _STRIDE, np.uint32)
    scan = np.empty((3, longest + 3 + _STRIDE), np.uint64)
    seen = np.zeros(np.int64(_slots(u64(longest + _SHORT_STRIDE))), np.uint32)
    _fill_rows(codes, lengths, plan, traits, spellings, scan, seen, indptr, indices)
    return indptr, indices[: indptr[-1]]


@step
def _fill_rows(
    codes: Array,
    lengths: Array,
    plan: Array,
    traits: Array,
    spellings: Array,
    scan: Array,
    seen: Array,
    indptr: Array,
    indices: Array,
) -> None:
    row = offset = 0
    end = tokens = stamp = _ZERO
    for message in range(len(lengths)):
        passage, current = -1, codes[:0]
        for family in plan:
            # Neighbouring families that read one passage share its scan.
            if family[PASSAGE] != passage:
                passage = family[PASSAGE]
                current = codes[offset : offset + lengths[message, passage]]
                offset += len(current)
                tokens = _scan(current, traits[family[ALPHABET]], spellings, scan, False)
            if stamp == _STAMPS:
                for slot in range(len(seen)):
                    seen[slot] = 0
                stamp = _ZERO
            stamp += _ONE
            end = _append(current, tokens, scan, family, seen, stamp, indices, end)
            row += 1
            indptr[row] = end


@kernel
def locate(
    codes: Array, family: Array, traits: Array, spellings: Array, row: Array, offset: int, spans: Array
) -> None:
    """Fill `spans` with the start and end, plus `offset`, of the tokens behind each column of a `row`."""
    scan = np.empty((3, len(codes) + 2), np.uint64)
    alphabet, method, shift = traits[family[ALPHABET]], family[METHOD], u64(64 - family[BITS])
    tokens = _scan(codes, alphabet, spellings, scan, True)
    starts, first = scan[STARTS], u64(family[FIRST_COLUMN])
    entry, last = _ZERO, _ONE
    # Each entry first notes its last token.
    for number in range(_count(method, len(codes), tokens)):
        if entry == u64(len(row)):
            break
        if method == TRIGRAMS:
            last += u64((last < tokens) & (starts[last + _ONE] == number))
        else:
            last = number + _ONE
        spans[entry, 1] = last
        entry += u64(row[entry] == first + _bucket(method, u64(number), scan, shift))
    measured = end = _ZERO
    for span in spans:
        last = u64(span[1])
        if measured != last:
            measured, end = last, starts[min(last, tokens) + _ONE]
            end -= u64(alphabet[min(codes[end - _ONE], LAST)] & BLANK != 0)  # mostly there is one, or none
            while alphabet[min(codes[end - _ONE], LAST)] & BLANK:
                end -= _ONE
        span[0], span[1] = starts[max(last - u64(method == PAIRS), _ONE)] + u64(offset), end + u64(offset)


@kernel
def digest_spans(codes: Array, spans: Array, traits: Array, longest: int) -> Array:
    """Hash the first `longest` characters of each span, whatever their letter case and blanks."""
    digests = np.empty(len(spans), np.uint64)
    for number in range(len(spans)):
        digest, before = EDGE, _ZERO
        for position in range(spans[number, 0], min(spans[number, 1], spans[number, 0] + longest)):
            code = u64(codes[position])
            character = _lower(u64(traits[code])) if code < LAST else code
            if not character == before == _SPACE:
                digest = (digest ^ digest >> u64(32) ^ character) * MIX
            before = character
        digests[number] = digest
    return digests
