"""Holds the compiled kernel to a plain specification."""

import string
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamodds.features import FAMILIES, Extractor
from spamodds.features.alphabets import TERMS
from spamodds.features.kernel import GIVEN, MOST_BITS, PAIRS, TOKENS
from spamodds.message import Message

MASK = (1 << 64) - 1
MIX, EDGE, LAST = 0x9E3779B97F4A7C15, 0x2545F4914F6CDD1D, "\U00020000"
UNSPACED = [
    "\u0e00\u0eff",
    "\u1000\u109f",
    "\u1780\u17ff",
    "\u3040\u30ff",
    "\u3400\u9fff",
    "\uf900\ufaff",
    LAST * 2,
]


def is_blank(character):
    return character.isspace() or character < " "


def lower(character):
    return " " if is_blank(character) else character.lower()[0] if character.isupper() else character


def tokens(passage, alphabet):
    found, open_to = [], set()
    for character in passage:
        spaced = not any(first <= character <= last for first, last in UNSPACED)
        glue = alphabet == TERMS and character in ".-_"
        if is_blank(character) or (alphabet == TERMS and character in string.punctuation and not glue):
            open_to = set()
            continue
        is_mark = unicodedata.category(character)[0] == "M"
        role = "mark" if is_mark else "letter" if glue or (spaced and character.isalnum()) else "single"
        if role not in open_to:
            found.append("")
        found[-1] += "0" if character.isdecimal() else lower(character)
        open_to = {"mark", "letter"} if role == "letter" or (is_mark and spaced) else {"mark"}
    return found


def token_hash(token):
    hashed = 0
    for character in token:
        value = (ord(character) + 1) * MIX & MASK
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 & MASK
        value = (value ^ value >> 27) * 0x94D049BB133111EB & MASK
        hashed = (hashed * 9 + (value ^ value >> 31)) & MASK
    return hashed


def buckets(family, passage):
    found = list(map(ord, passage)) if family.method == GIVEN else hashed_buckets(family, passage)
    return found if family.repeats else list(dict.fromkeys(found))


def hashed_buckets(family, passage):
    passage = "".join(min(character, LAST) for character in passage)
    hashes = [token_hash(token) for token in tokens(passage, family.alphabet)]
    if family.method == TOKENS or not hashes:
        keys = hashes
    elif family.method == PAIRS:
        keys = [(a >> 29 | a << 35) + b for a, b in zip([EDGE, *hashes], [*hashes, EDGE], strict=True)]
    else:
        codes = [ord(lower(character)) for character in f" {passage} "]
        keys = [a << 42 | b << 21 | c for a, b, c in zip(codes, codes[1:], codes[2:], strict=False)]
    return [(key * MIX & MASK) >> 64 - family.bits for key in keys]


def specified_rows(names, messages):
    for message in messages:
        first = 0
        for family in map(FAMILIES.get, names):
            yield [first + bucket for bucket in buckets(family, family.read(message))]
            first += 1 << family.bits


def rows(matrix):
    return [
        matrix.indices[start:end].tolist()
        for start, end in zip(matrix.indptr, matrix.indptr[1:], strict=False)
    ]


TEXT = ["words", "pairs", "trigrams"]
MAIL = ["subject-trigrams", "body-words", "body-pairs", "header-pairs", "structure-terms"]
texts = st.text(
    st.sampled_from("aAb 19.-@!\n\0£İß漢字かกั़ि\U0001f600\U00020001\ud800") | st.characters(), max_size=60
)
mails = st.builds(
    Message, subject=texts, text=texts, structure=texts, headers=st.lists(st.tuples(texts, texts), max_size=3)
)


@given(st.lists(texts, max_size=5))
def test_texts_give_the_specified_matrix(messages):
    assert rows(Extractor(TEXT).extract(messages)) == list(specified_rows(TEXT, messages))


def test_a_long_batch_gives_the_specified_matrix_once_the_stamps_have_come_round():
    messages = ["again and again"] * 400
    messages[::85] = ["a text that recurs exactly as its stamps do"] * 5
    messages.append(" ".join(map(chr, range(0x4E00, 0x6000))))
    assert rows(Extractor(TEXT).extract(messages)) == list(specified_rows(TEXT, messages))


def test_every_family_fits_the_set_of_columns():
    assert max(family.bits for family in FAMILIES.values()) <= MOST_BITS


@given(st.lists(mails, max_size=3))
def test_mails_give_the_specified_matrix(messages):
    assert rows(Extractor(MAIL).extract(messages)) == list(specified_rows(MAIL, messages))


@given(texts)
def test_every_entry_is_described_by_words_of_the_text(text):
    extractor = Extractor(TEXT)
    described = list(extractor.describe(text))
    assert sorted(feature.column for feature in described) == sorted(extractor.extract([text]).indices)
    assert all(feature.words and feature.words in text for feature in described)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Win £500, NOW!", {"Win", "£", "500", ",", "NOW", "!"}),
        ("पुरस्कार लॉटरी", {"पुरस्कार", "लॉटरी"}),
        ("免费iPhone", {"免", "费", "iPhone"}),
        ("กินข้าว", {"กิ", "น", "ข้", "า", "ว"}),
    ],
)
def test_words(text, words):
    assert {feature.words for feature in Extractor(["words"]).describe(text)} == words


def test_numbers_of_one_shape_and_words_of_any_case_are_one_feature():
    assert len(Extractor(["words"]).extract(["0906 1234 Free FREE free"]).indices) == 2


@given(st.lists(texts, max_size=4))
def test_given_columns_stand_beside_hashed_ones(messages):
    names = ["text-word-counts", "words", "text-word-presence", "text-length", "text-script"]
    extractor = Extractor(names)
    assert rows(extractor.extract(messages)) == list(specified_rows(names, messages))
    for text in messages:
        described = [feature.column for feature in extractor.describe(text)]
        assert sorted(described) == sorted(extractor.extract([text]).indices)
